//! An outline whose branches fold.

use super::prelude::*;
use crate::names::is_everything;

const MOST_NODES: usize = 2000;
const MOST_DEPTH: usize = 12;
/// A larger tree opens with only its top level unfolded.
const MOST_UNFOLDED: usize = 40;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tree {
    #[serde(deserialize_with = "items", alias = "items")]
    nodes: Vec<Node>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Node {
    #[serde(alias = "label", alias = "name", alias = "title")]
    text: Text,
    #[serde(default)]
    note: Option<Text>,
    #[serde(default, deserialize_with = "items", skip_serializing_if = "Vec::is_empty")]
    children: Vec<Node>,
}

impl Item for Node {
    const SECOND: &'static str = "children";
}

impl Values for Tree {
    fn settle(&mut self) -> Result<(), Fault> {
        let rows = self.rows(&Part::default());
        at_most("nodes", rows.len(), MOST_NODES)?;
        require(
            rows.iter().all(|row| row.depth < MOST_DEPTH),
            "nodes",
            &format!("a tree has at most {MOST_DEPTH} levels"),
        )
    }
}

/// A node in reading order. Its place in that order is its number.
struct Row<'a> {
    node: &'a Node,
    depth: usize,
    parent: Option<usize>,
    is_folded: bool,
    is_hidden: bool,
}

impl Row<'_> {
    fn is_branch(&self) -> bool {
        !self.node.children.is_empty()
    }
}

impl Tree {
    fn rows(&self, part: &Part) -> Vec<Row<'_>> {
        let mut rows: Vec<Row> = Vec::new();
        let mut waiting: Vec<_> = self.nodes.iter().rev().map(|node| (node, 0, None)).collect();
        while let Some((node, depth, parent)) = waiting.pop() {
            waiting.extend(node.children.iter().rev().map(|child| (child, depth + 1, Some(rows.len()))));
            rows.push(Row { node, depth, parent, is_folded: false, is_hidden: false });
        }
        for at in 0..rows.len() {
            rows[at].is_folded =
                rows[at].is_branch() && part.flag(at, rows.len() > MOST_UNFOLDED && rows[at].depth > 0);
            rows[at].is_hidden = rows[at].parent.is_some_and(|parent| rows[parent].is_folded || rows[parent].is_hidden);
        }
        rows
    }
}

/// Draws the nodes whose numbers begin at `next`.
fn draw(nodes: &[Node], rows: &[Row], next: &mut usize, canvas: &Canvas) -> Markup {
    html! {
        ul {
            @for node in nodes {
                @let at = std::mem::replace(next, *next + 1);
                @let is_open = !(rows[at].is_folded && canvas.is_live());
                @let label = entry(&node.text, &node.note);
                li {
                    @if node.children.is_empty() {
                        div.v-node { span.v-leaf {} (label) }
                    } @else {
                        @let label = html! {
                            span.v-chevron {} (label) @if !is_open { small { (node.children.len()) } }
                        };
                        @let children = draw(&node.children, rows, next, canvas);
                        @let fold = Verb::Fold { items: vec![at], folded: is_open };
                        (canvas.toggle("v-node v-branch", is_open, fold, label))
                        @if is_open { (children) }
                    }
                }
            }
        }
    }
}

impl Widget for Tree {
    fn text(&self, part: &Part, _: Timestamp) -> String {
        lines(self.rows(part).iter().filter(|row| !row.is_hidden).map(|row| {
            let mark = match (row.is_branch(), row.is_folded) {
                (false, _) => '·',
                (true, false) => '▾',
                (true, true) => '▸',
            };
            format!("{}{mark} {}", "  ".repeat(row.depth), noted(&row.node.text, row.node.note.as_deref()))
        }))
    }

    fn summary(&self, part: &Part, _: Timestamp) -> String {
        let names = |nodes: &[Node]| some_of(nodes.iter().map(|node| &node.text));
        let top = match self.nodes.as_slice() {
            [root] if !root.children.is_empty() => format!("{} holds {}", brief(&root.text), names(&root.children)),
            nodes => format!("At the top: {}", names(nodes)),
        };
        unless_empty(&self.nodes, format!("{top}. {} in all.", count(self.rows(part).len(), "item")))
    }

    fn html(&self, part: &Part, canvas: &Canvas) -> Markup {
        html! {
            div.v-tree { (draw(&self.nodes, &self.rows(part), &mut 0, canvas)) }
            (when_empty(&self.nodes, "Nothing here"))
        }
    }

    fn values(&self, _: &Part) -> Value {
        json(self)
    }

    fn act(&self, part: &mut Part, verb: &Verb) -> Result<Done, ActionError> {
        let Verb::Fold { items, folded } = verb else { return Err(ActionError::NotOffered) };
        let mut rows = self.rows(part);
        if items.is_empty() || !items.iter().all(|&at| rows.get(at).is_some_and(Row::is_branch)) {
            return Err(ActionError::Missing);
        }
        for &item in items {
            // Unfolding a branch also unfolds those that hide it.
            let mut next = Some(item);
            while let Some(at) = next {
                if std::mem::replace(&mut rows[at].is_folded, *folded) != *folded {
                    part.flip(at);
                }
                next = rows[at].parent.filter(|_| !folded);
            }
        }
        let names = || items.iter().map(|&at| &rows[at].node.text);
        let (english, vietnamese) = if *folded { ("Collapsed", "thu gọn") } else { ("Expanded", "mở rộng") };
        Ok(Done::Changed(
            format!("{english} {}.", some_of(names())),
            format!("Đã {vietnamese} {}.", some_of_in_vietnamese(names())),
        ))
    }

    fn understand(&self, part: &Part, request: &Request) -> Option<Verb> {
        let (Request::Fold(said) | Request::Unfold(said)) = request else { return None };
        let rows = self.rows(part);
        let branches: Vec<Choice> =
            rows.iter().enumerate().filter(|(_, row)| row.is_branch()).map(|(at, row)| (at, &*row.node.text)).collect();
        let items = if is_everything(said) {
            branches.iter().map(|branch| branch.0).collect()
        } else {
            vec![Names::new(&branches).find(said)?]
        };
        (!items.is_empty()).then_some(Verb::Fold { items, folded: matches!(request, Request::Fold(_)) })
    }
}
