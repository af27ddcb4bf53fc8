//! Where a diagram's boxes and arrows go. `layout-rs` places them; nothing that it draws is used.
//!
//! That crate panics on an empty graph, mishandles loops and repeated edges, and searches for cycles in exponential
//! time. So it is given a graph that has none of them, in an order that makes each search end at once.

use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::{Point, Position};
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;

/// The room around each box.
const HALO: (f64, f64) = (32.0, 38.0);
/// Untangling more links than this can take half a second, so they stay in the order given.
const MOST_UNTANGLED: usize = 40;

pub(super) struct Placed {
    /// The middle of each box.
    pub boxes: Vec<Point>,
    /// For each link, the points that it passes between its two boxes, from top to bottom.
    pub bends: Vec<Vec<Point>>,
}

/// A rank for each node such that as many links as a depth-first walk can manage lead to a higher one.
pub(super) fn ranks(nodes: usize, links: &[(usize, usize)]) -> Vec<usize> {
    fn visit(node: usize, links: &[(usize, usize)], seen: &mut [bool], finished: &mut Vec<usize>) {
        if !std::mem::replace(&mut seen[node], true) {
            links.iter().filter(|link| link.0 == node).for_each(|link| visit(link.1, links, seen, finished));
            finished.push(node);
        }
    }
    let (mut seen, mut finished, mut ranks) = (vec![false; nodes], Vec::new(), vec![0; nodes]);
    (0..nodes).for_each(|node| visit(node, links, &mut seen, &mut finished));
    finished.iter().rev().enumerate().for_each(|(rank, &node)| ranks[node] = rank);
    ranks
}

/// `links` are distinct and form no cycle. `None` if the library gives up on them.
pub(super) fn place(sizes: &[Point], links: &[(usize, usize)]) -> Option<Placed> {
    if sizes.is_empty() {
        return None;
    }
    let ranks = ranks(sizes.len(), links);
    let mut order: Vec<usize> = (0..links.len()).collect();
    order.sort_by_key(|&link| ranks[links[link].0]);
    // Its own assertions about overlap can still fail on a tangled graph.
    let attempt = std::panic::catch_unwind(|| {
        let mut graph = VisualGraph::new(Orientation::TopToBottom);
        graph.dag.set_validate(false);
        let add = |&size: &Point| {
            let mut element =
                Element::create(ShapeKind::new_box(""), StyleAttr::simple(), Orientation::LeftToRight, size);
            element.pos = Position::new(Point::zero(), size, Point::zero(), Point::new(HALO.0, HALO.1));
            graph.add_node(element)
        };
        let handles: Vec<_> = sizes.iter().map(add).collect();
        for &link in &order {
            graph.add_edge(Arrow::default(), handles[links[link].0], handles[links[link].1]);
        }
        let mut routes = Routes(Vec::new());
        graph.do_it(false, links.len() > MOST_UNTANGLED, false, &mut routes);
        let mut bends = vec![Vec::new(); links.len()];
        order.iter().zip(routes.0).for_each(|(&link, route)| bends[link] = route);
        Placed { boxes: handles.iter().map(|&handle| graph.pos(handle).center()).collect(), bends }
    });
    attempt.ok()
}

struct Routes(Vec<Vec<Point>>);

impl RenderBackend for Routes {
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _: bool,
        _: (bool, bool),
        _: &StyleAttr,
        _: Option<String>,
        _: &str,
    ) {
        self.0.push(path[1..path.len() - 1].iter().map(|&(_, point)| point).collect());
    }

    fn draw_rect(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>, _: Option<ClipHandle>) {}

    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_text(&mut self, _: Point, _: &str, _: &StyleAttr) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
