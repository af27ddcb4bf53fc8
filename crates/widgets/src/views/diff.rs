//! What changed between two texts.

use super::code::settle_source;
use super::prelude::*;

/// Comparing costs the product of the two lengths.
const MOST_LINES: usize = 2000;
const CONTEXT: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Diff {
    #[serde(alias = "old")]
    before: Option<String>,
    #[serde(alias = "new")]
    after: Option<String>,
    /// A unified diff, in place of the two texts.
    #[serde(alias = "diff")]
    patch: Option<String>,
}

impl Values for Diff {
    fn settle(&mut self) -> Result<(), Fault> {
        let has_texts = self.before.is_some() || self.after.is_some();
        require(has_texts != self.patch.is_some(), "", "give either before and after, or a unified patch")?;
        [("before", &mut self.before), ("after", &mut self.after), ("patch", &mut self.patch)]
            .into_iter()
            .try_for_each(|(path, text)| text.as_mut().map_or(Ok(()), |text| settle_source(path, text, MOST_LINES)))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Change {
    Kept,
    Removed,
    Added,
    /// No line of either text: a patch's header, or a stand-in for kept lines.
    Aside,
}

type Line<'a> = (Change, &'a str);

impl Change {
    fn sign(self) -> &'static str {
        match self {
            Self::Removed => "-",
            Self::Added => "+",
            Self::Kept | Self::Aside => " ",
        }
    }
}

/// By the longest common subsequence.
fn compare<'a>(old: &[&'a str], new: &[&'a str]) -> Vec<Line<'a>> {
    let mut common = vec![vec![0u16; new.len() + 1]; old.len() + 1];
    for i in (0..old.len()).rev() {
        for j in (0..new.len()).rev() {
            common[i][j] =
                if old[i] == new[j] { common[i + 1][j + 1] + 1 } else { common[i + 1][j].max(common[i][j + 1]) };
        }
    }
    let (mut i, mut j, mut lines) = (0, 0, Vec::new());
    while i < old.len() || j < new.len() {
        let line = match (old.get(i), new.get(j)) {
            (Some(old), Some(new)) if old == new => (Change::Kept, *old),
            (Some(old), new) if new.is_none() || common[i + 1][j] >= common[i][j + 1] => (Change::Removed, *old),
            _ => (Change::Added, new[j]),
        };
        i += usize::from(line.0 != Change::Added);
        j += usize::from(line.0 != Change::Removed);
        lines.push(line);
    }
    lines
}

fn near_changes<'a>(lines: &[Line<'a>]) -> Vec<Line<'a>> {
    let is_near = |at: usize| {
        lines[at.saturating_sub(CONTEXT)..lines.len().min(at + CONTEXT + 1)].iter().any(|line| line.0 != Change::Kept)
    };
    let mut shown: Vec<Line> =
        (0..lines.len()).map(|at| if is_near(at) { lines[at] } else { (Change::Aside, "⋯") }).collect();
    shown.dedup_by(|a, b| a.0 == Change::Aside && b.0 == Change::Aside);
    shown
}

fn read_patch(patch: &str) -> Vec<Line<'_>> {
    let lines: Vec<&str> = patch.lines().collect();
    // A removed line may itself begin with dashes, so a file's header is known by coming as a pair.
    let is_header =
        |at: usize| lines[at].starts_with("--- ") && lines.get(at + 1).is_some_and(|next| next.starts_with("+++ "));
    let read = |(at, &line): (usize, &&'_ str)| match line.split_at_checked(1) {
        _ if is_header(at) || (at > 0 && is_header(at - 1)) => (Change::Aside, 0),
        Some(("+", _)) => (Change::Added, 1),
        Some(("-", _)) => (Change::Removed, 1),
        Some((" ", _)) => (Change::Kept, 1),
        _ => (if line.is_empty() { Change::Kept } else { Change::Aside }, 0),
    };
    lines.iter().enumerate().map(read).zip(&lines).map(|((change, sign), &line)| (change, &line[sign..])).collect()
}

/// The line in three: the words that it begins with like `other`, those that differ, and those that it ends with.
fn differing<'a>(line: &'a str, other: &str) -> [&'a str; 3] {
    let words = |text| str::split_inclusive(text, |c: char| !c.is_alphanumeric());
    let shared = |pair: (&str, &str)| (pair.0 == pair.1).then_some(pair.0.len());
    let start: usize = words(line).zip(words(other)).map_while(shared).sum();
    let end: usize = words(&line[start..]).rev().zip(words(&other[start..]).rev()).map_while(shared).sum();
    let middle = line[start..line.len() - end].trim_end();
    [&line[..start], middle, &line[start + middle.len()..]]
}

/// The line that this one replaces or is replaced by, where one stands for one.
fn counterpart<'a>(lines: &[Line<'a>], at: usize) -> Option<&'a str> {
    let first = if lines[at].0 == Change::Added { at.checked_sub(1)? } else { at };
    let is = |at: usize, change| lines.get(at).is_some_and(|line| line.0 == change);
    let is_pair = is(first, Change::Removed) && is(first + 1, Change::Added);
    let is_alone = !is(first.wrapping_sub(1), Change::Removed) && !is(first + 2, Change::Added);
    (is_pair && is_alone).then(|| lines[if first == at { at + 1 } else { first }].1)
}

fn tally(lines: &[Line], change: Change) -> usize {
    lines.iter().filter(|line| line.0 == change).count()
}

impl Diff {
    fn lines(&self) -> Vec<Line<'_>> {
        let [old, new] =
            [&self.before, &self.after].map(|text| text.iter().flat_map(|text| text.lines()).collect::<Vec<_>>());
        self.patch.as_deref().map_or_else(|| near_changes(&compare(&old, &new)), read_patch)
    }
}

impl Widget for Diff {
    fn text(&self, _: &Part, _: Timestamp) -> String {
        lines(self.lines().iter().map(|(change, line)| format!("{} {line}", change.sign())))
    }

    fn summary(&self, _: &Part, _: Timestamp) -> String {
        let lines = self.lines();
        match (tally(&lines, Change::Added), tally(&lines, Change::Removed)) {
            (0, 0) => "Nothing changed.".to_owned(),
            (added, removed) => format!("{} added and {removed} removed.", count(added, "line")),
        }
    }

    fn html(&self, _: &Part, _: &Canvas) -> Markup {
        let lines = self.lines();
        html! {
            p.v-changes {
                span.v-good { (tally(&lines, Change::Added)) " added" }
                span.v-bad { (tally(&lines, Change::Removed)) " removed" }
            }
            div.v-source tabindex="0" role="group" aria-label="Changes" {
                @for (at, &(change, line)) in lines.iter().enumerate() {
                    div.v-line.v-added[change == Change::Added].v-removed[change == Change::Removed]
                        .v-comment[change == Change::Aside] {
                        span.v-gutter { (change.sign()) }
                        code {
                            @if let Some([start, middle, end]) =
                                counterpart(&lines, at).map(|other| differing(line, other)) {
                                (start) mark { (middle) } (end)
                            } @else {
                                (line)
                            }
                        }
                    }
                }
            }
        }
    }

    fn values(&self, _: &Part) -> Value {
        json(self)
    }
}
