//! A diagram as SVG, flowing downwards.

use std::collections::BTreeMap;

use layout::core::geometry::Point;

use super::Diagram;
use super::place::{Placed, place, ranks};
use crate::views::prelude::*;

const LINE_LETTERS: usize = 18;
const LINE_HEIGHT: f64 = 20.0;
/// Generous for the page's type at the size that the styles give it.
const LETTER_WIDTH: f64 = 8.6;
/// The straight end of a line, which its arrowhead sits on.
const STEM: f64 = 7.0;

/// A node, or the label of an edge, which takes a place in the layout like one.
struct Shape {
    lines: Vec<String>,
    size: Point,
}

impl Shape {
    fn new(text: &str, padding: Point) -> Self {
        let mut lines: Vec<String> = Vec::new();
        for word in clip(text, 90).split_whitespace() {
            match lines.last_mut().filter(|line| line.chars().count() + word.chars().count() < LINE_LETTERS) {
                Some(line) => *line += &format!(" {word}"),
                None => lines.push(word.to_owned()),
            }
        }
        // East Asian letters and emoji are twice as wide.
        let width = |line: &String| line.chars().map(|c| if c >= '\u{2e80}' { 2 } else { 1 }).sum::<usize>();
        let letters = lines.iter().map(width).max().unwrap_or(0).max(2);
        let size = Point::new((letters as f64 * LETTER_WIDTH).round(), lines.len().max(1) as f64 * LINE_HEIGHT);
        Self { lines, size: size.add(padding) }
    }
}

/// Edges drawn as one line from an upper node to a lower: the unlabelled ones, or the labelled ones that go one way.
#[derive(Default)]
struct Bundle<'a> {
    labels: Vec<&'a str>,
    points_down: bool,
    points_up: bool,
    /// Its place in the layout: one link, or two with its label between them.
    links: std::ops::Range<usize>,
}

impl Diagram {
    pub(super) fn draw(&self, canvas: &Canvas) -> Option<Markup> {
        let ends: Vec<(usize, usize)> = self.edges.iter().map(|edge| self.ends(edge)).collect::<Option<_>>()?;
        let ranks = ranks(self.nodes.len(), &ends);
        let mut texts: Vec<String> = self.nodes.iter().map(|node| node.name().to_owned()).collect();
        let mut bundles: BTreeMap<((usize, usize), Option<bool>), Bundle> = BTreeMap::new();
        for (edge, &(from, to)) in self.edges.iter().zip(&ends) {
            if from == to {
                texts[from] += &format!(" ↻ {}", edge.label.as_deref().unwrap_or_default());
                continue;
            }
            let is_down = ranks[from] < ranks[to];
            let label = edge.label.as_deref().filter(|label| !label.trim().is_empty());
            let pair = if is_down { (from, to) } else { (to, from) };
            let bundle = bundles.entry((pair, label.map(|_| is_down))).or_default();
            bundle.labels.extend(label);
            *(if is_down { &mut bundle.points_down } else { &mut bundle.points_up }) = true;
        }
        let mut shapes: Vec<Shape> = texts.iter().map(|text| Shape::new(text, Point::new(28.0, 24.0))).collect();
        let mut links = Vec::new();
        for (&((upper, lower), _), bundle) in &mut bundles {
            let start = links.len();
            if bundle.labels.is_empty() {
                links.push((upper, lower));
            } else {
                links.extend([(upper, shapes.len()), (shapes.len(), lower)]);
                shapes.push(Shape::new(&bundle.labels.join(" / "), Point::new(10.0, 0.0)));
            }
            bundle.links = start..links.len();
        }
        let placed = place(&shapes.iter().map(|shape| shape.size).collect::<Vec<_>>(), &links)?;
        let sheet = Geometry { shapes, links, placed };
        let (frame, head) = (sheet.frame(), canvas.id("head"));
        let marker = |is_pointed: bool| is_pointed.then(|| format!("url(#{head})"));
        Some(html! {
            div.v-scroll {
                svg.v-diagram.v-fits[frame[2] <= 420.0].v-shrinks[frame[2] <= 950.0] width=(frame[2]) height=(frame[3])
                    role="img" aria-label=(self.gist())
                    viewBox=(frame.map(|number| number.to_string()).join(" ")) {
                    marker id=(head) viewBox="0 0 10 10" refX="7" refY="5" markerWidth="6" markerHeight="6"
                        orient="auto-start-reverse" {
                        path d="M0 0L10 5L0 10Z" {}
                    }
                    @for bundle in bundles.values() {
                        path.v-edge d=(bundle.links.clone().map(|link| sheet.route(link)).collect::<String>())
                            marker-start=[marker(bundle.points_up)] marker-end=[marker(bundle.points_down)] {}
                    }
                    @for at in 0..sheet.shapes.len() {
                        @let is_start = !sheet.links.iter().any(|link| link.1 == at);
                        g.(if at < self.nodes.len() { "v-step" } else { "v-via" }).v-start[is_start] {
                            (sheet.draw_shape(at))
                        }
                    }
                }
            }
        })
    }
}

struct Geometry {
    shapes: Vec<Shape>,
    links: Vec<(usize, usize)>,
    placed: Placed,
}

impl Geometry {
    /// Left, top, width and height.
    fn frame(&self) -> [f64; 4] {
        let boxes = self.shapes.iter().zip(&self.placed.boxes);
        let corners = boxes.flat_map(|(shape, middle)| [-0.5, 0.5].map(|half| middle.add(shape.size.scale(half))));
        let points: Vec<Point> = corners.chain(self.placed.bends.iter().flatten().copied()).collect();
        let ((left, right), (top, foot)) = (extent(points.iter().map(|it| it.x)), extent(points.iter().map(|it| it.y)));
        [left - 4.0, top - 4.0, right - left + 8.0, foot - top + 8.0].map(f64::round)
    }

    /// Leaves the foot of one box and meets the top of the next, upright at both, and a little towards where it goes.
    fn route(&self, link: usize) -> String {
        let ((upper, lower), bends) = (self.links[link], &self.placed.bends[link]);
        let port = |at: usize, towards: Point, side: f64| {
            let (middle, size) = (self.placed.boxes[at], self.shapes[at].size);
            let reach = if size.y > LINE_HEIGHT * self.shapes[at].lines.len() as f64 { size.x * 0.3 } else { 0.0 };
            Point::new(
                middle.x + ((towards.x - middle.x) * 0.3).clamp(-reach, reach),
                middle.y + side * (size.y / 2.0 + 3.0),
            )
        };
        let start = port(upper, bends.first().copied().unwrap_or(self.placed.boxes[lower]), 1.0);
        let end = port(lower, bends.last().copied().unwrap_or(self.placed.boxes[upper]), -1.0);
        // Straight past the boxes of each row that it crosses.
        let passes = bends.iter().flat_map(|bend| {
            let row = self.shapes.iter().zip(&self.placed.boxes).filter(|(_, middle)| (middle.y - bend.y).abs() < 2.0);
            let half = row.map(|(shape, _)| shape.size.y / 2.0 - 8.0).fold(0.0, f64::max);
            [Point::new(bend.x, bend.y - half), Point::new(bend.x, bend.y + half)]
        });
        let points: Vec<Point> = [start].into_iter().chain(passes).chain([end.sub(Point::new(0.0, STEM))]).collect();
        let curves = points.windows(2).map(|pair| {
            let (from, to, between) = (pair[0], pair[1], (pair[0].y + pair[1].y) / 2.0);
            format!("C{:.1} {between:.1} {:.1} {between:.1} {:.1} {:.1}", from.x, to.x, to.x, to.y)
        });
        format!("M{:.1} {:.1}{}v{STEM}", start.x, start.y, curves.collect::<String>())
    }

    fn draw_shape(&self, at: usize) -> Markup {
        let (Shape { lines, size }, middle) = (&self.shapes[at], self.placed.boxes[at]);
        html! {
            rect x=((middle.x - size.x / 2.0).round()) y=((middle.y - size.y / 2.0).round()) width=(size.x)
                height=(size.y) rx="12" {}
            @for (row, line) in lines.iter().enumerate() {
                text x=(middle.x.round())
                    y=((middle.y + (row as f64 + 0.5 - lines.len() as f64 / 2.0) * LINE_HEIGHT).round()) {
                    (line)
                }
            }
        }
    }
}
