//! Boxes and arrows.

mod draw;
mod place;

use super::prelude::*;

const MOST_NODES: usize = 40;
const MOST_EDGES: usize = 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Diagram {
    /// Once settled, this also holds those that only an edge names.
    #[serde(default, deserialize_with = "items")]
    nodes: Vec<Node>,
    #[serde(alias = "links")]
    edges: Vec<Edge>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Node {
    id: Text,
    #[serde(default, alias = "text", alias = "name")]
    label: Option<Text>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Edge {
    #[serde(alias = "source")]
    from: Text,
    #[serde(alias = "target")]
    to: Text,
    #[serde(default, alias = "text")]
    label: Option<Text>,
}

impl Item for Node {
    const MAIN: &'static str = "id";
    const SECOND: &'static str = "label";
}

impl Node {
    fn name(&self) -> &str {
        self.label.as_ref().unwrap_or(&self.id)
    }
}

impl Values for Diagram {
    fn settle(&mut self) -> Result<(), Fault> {
        at_most("edges", self.edges.len(), MOST_EDGES)?;
        at_most("nodes", self.nodes.len(), MOST_NODES)?;
        for (at, node) in self.nodes.iter().enumerate() {
            require(self.find(&node.id) == Some(at), &format!("nodes[{at}].id"), "another node has this id")?;
        }
        for id in self.edges.iter().flat_map(|edge| [&edge.from, &edge.to]) {
            if self.find(id).is_none() {
                self.nodes.push(Node { id: id.clone(), label: None });
            }
        }
        at_most("nodes", self.nodes.len(), MOST_NODES)
    }
}

impl Diagram {
    fn find(&self, id: &str) -> Option<usize> {
        let by_id = self.nodes.iter().position(|node| *node.id == *id);
        by_id.or_else(|| self.nodes.iter().position(|node| node.name() == id))
    }

    fn ends(&self, edge: &Edge) -> Option<(usize, usize)> {
        self.find(&edge.from).zip(self.find(&edge.to))
    }

    fn outline(&self) -> String {
        let edges: Vec<_> =
            self.edges.iter().filter_map(|edge| Some((self.ends(edge)?, edge.label.as_deref()))).collect();
        let name = |at: usize| one_line(self.nodes[at].name());
        let alone = (0..self.nodes.len()).filter(|&at| edges.iter().all(|((from, to), _)| *from != at && *to != at));
        let arrows = edges.iter().map(|&((from, to), label)| noted(&format!("{} → {}", name(from), name(to)), label));
        lines(arrows.chain(alone.map(name)))
    }

    fn gist(&self) -> String {
        let ends: Vec<(usize, usize)> = self.edges.iter().filter_map(|edge| self.ends(edge)).collect();
        let ranks = place::ranks(self.nodes.len(), &ends);
        let name =
            |rank| ranks.iter().position(|&it| it == rank).map(|at| brief(self.nodes[at].name())).unwrap_or_default();
        let said = match self.nodes.len() {
            nodes if nodes > 1 && !ends.is_empty() => {
                format!("{nodes} boxes, leading from {} to {}.", name(0), name(nodes - 1))
            }
            _ => format!("It shows {}.", some_of(self.nodes.iter().map(Node::name))),
        };
        unless_empty(&self.nodes, said)
    }
}

impl Widget for Diagram {
    fn text(&self, _: &Part, _: Timestamp) -> String {
        self.outline()
    }

    fn summary(&self, _: &Part, _: Timestamp) -> String {
        self.gist()
    }

    fn html(&self, _: &Part, canvas: &Canvas) -> Markup {
        self.draw(canvas)
            .unwrap_or_else(|| html! { p.v-plain { (self.outline()) } (when_empty(&self.nodes, "Nothing to draw")) })
    }

    fn values(&self, _: &Part) -> Value {
        json(self)
    }
}
