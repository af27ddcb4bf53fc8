//! Finds the prose in Markdown as it streams.
//!
//! A Markdown parser needs a whole block before it can say what the block is, and speech cannot wait
//! for that. This holds back only the few characters that may still turn out to be a mark. Emphasis
//! marks pass through, since only the word around them tells `2*3` from `*3*`.

use std::sync::LazyLock;

use regex::Regex;

use super::{among, regex};

/// Anything still undecided at this length was no mark after all.
const LONGEST_MARK: usize = 300;

/// Elements whose content is not for the person.
const HIDDEN_TAGS: &str = "think thinking thought reasoning tool_call script style";
const UNSAYABLE_TAGS: &str = "pre table";
const BLOCK_TAGS: &str = "br p div li ul ol hr h1 h2 h3 h4 details summary blockquote";
const INLINE_TAGS: &str = "a b i u em strong span sub sup code kbd mark img";

pub enum Piece {
    /// A character and its offset in the reply.
    Prose(char, usize),
    /// Code or a table.
    Unsayable,
}

#[derive(Clone)]
enum Mode {
    LineStart {
        indent: usize,
    },
    Prose,
    LinkTarget {
        depth: usize,
    },
    /// The rest of a line of a table or of indented code.
    SkippedLine,
    /// Inside a code block, where `run` counts the marks that start this line.
    Fence {
        mark: char,
        length: usize,
        run: Option<usize>,
    },
    Hidden {
        closer: String,
    },
}

/// What came before this line, which decides whether an indent means code.
#[derive(Clone, Copy, PartialEq)]
enum Above {
    Nothing,
    Paragraph,
    Gap,
    List,
}

pub struct Markup {
    mode: Mode,
    above: Above,
    next_item: u32,
    /// The last character of prose.
    previous: char,
    /// Undecided text, and its offset in the reply.
    held: String,
    at: usize,
    out: Vec<Piece>,
}

impl Markup {
    pub fn starting_at(at: usize) -> Self {
        let mode = Mode::LineStart { indent: 0 };
        Self { mode, above: Above::Nothing, next_item: 1, previous: '\n', held: String::new(), at, out: Vec::new() }
    }

    pub fn push(&mut self, c: char) -> Vec<Piece> {
        let mut held = std::mem::take(&mut self.held);
        held.push(c);
        while let Some(used) = held.chars().next().and_then(|first| self.step(first, &held)) {
            held.drain(..used);
            self.at += used;
        }
        self.held = held;
        std::mem::take(&mut self.out)
    }

    /// Deals with the start of `text` and returns how many bytes that took, or `None` to wait for more.
    fn step(&mut self, first: char, text: &str) -> Option<usize> {
        match &mut self.mode {
            &mut Mode::LineStart { indent } => return self.line_start(indent, first, text),
            Mode::Prose => return self.prose(first, text),
            Mode::Hidden { closer } if text.eq_ignore_ascii_case(closer) => {
                self.mode = if self.previous == '\n' { Mode::LineStart { indent: 0 } } else { Mode::Prose };
                return Some(text.len());
            }
            Mode::Hidden { closer } if closer.starts_with(&text.to_ascii_lowercase()) => return None,
            Mode::Fence { length, run: Some(run), .. } if *run >= *length => self.mode = Mode::SkippedLine,
            Mode::Fence { run, .. } if first == '\n' => *run = Some(0),
            Mode::Fence { mark, run: Some(run), .. } if first == *mark => *run += 1,
            Mode::Fence { run, .. } if !" \t>".contains(first) => *run = None,
            Mode::LinkTarget { depth } if first == '(' => *depth += 1,
            Mode::LinkTarget { depth: 1 } if first == ')' => self.mode = Mode::Prose,
            Mode::LinkTarget { depth } if first == ')' => *depth -= 1,
            _ => {}
        }
        if first == '\n' {
            // Even skipped lines end, so that what came before them is said without delay.
            self.emit('\n', 0);
            if matches!(self.mode, Mode::SkippedLine | Mode::LinkTarget { .. }) {
                self.mode = Mode::LineStart { indent: 0 };
            }
        }
        Some(first.len_utf8())
    }

    fn emit(&mut self, c: char, offset: usize) -> usize {
        self.out.push(Piece::Prose(c, self.at + offset));
        self.previous = c;
        c.len_utf8()
    }

    fn skip(&mut self, mode: Mode) -> Option<usize> {
        self.out.push(Piece::Unsayable);
        self.mode = mode;
        Some(0)
    }

    fn line_start(&mut self, indent: usize, first: char, text: &str) -> Option<usize> {
        let marker = match first {
            ' ' | '\t' | '\r' | '>' | '\n' => {
                let width = if first == '\t' { 4 } else { 1 };
                self.mode = Mode::LineStart { indent: if " \t".contains(first) { indent + width } else { 0 } };
                if first == '\n' && self.above == Above::Paragraph {
                    self.above = Above::Gap;
                }
                return Some(1);
            }
            _ if indent >= 4 && self.above == Above::Gap => return self.skip(Mode::SkippedLine),
            '|' => return self.skip(Mode::SkippedLine),
            '~' if run_of('~', text)? >= 3 => {
                return self.skip(Mode::Fence { mark: '~', length: run_of('~', text)?, run: None });
            }
            '#' => spaced(run_of('#', text)?, text)?,
            '-' | '*' | '+' | '•' => spaced(first.len_utf8(), text)?,
            '0'..='9' => self.item_number(text)?,
            _ => 0,
        };
        if marker > 0 && first != '#' {
            self.above = Above::List;
        } else {
            if indent == 0 || self.above != Above::List {
                self.above = Above::Paragraph;
            }
            self.mode = Mode::Prose;
        }
        // What follows a list's marker is as good as indented under it.
        if let Mode::LineStart { indent } = &mut self.mode {
            *indent += marker;
        }
        Some(marker)
    }

    /// Only a number in sequence marks an item: "42. That is the answer" starts with its answer.
    fn item_number(&mut self, text: &str) -> Option<usize> {
        let digits = text.find(|c: char| !c.is_ascii_digit()).or((text.len() > 3).then_some(0))?;
        let number = text[..digits].parse::<u32>().ok().filter(|&number| number == 1 || number == self.next_item);
        let Some(number) = number.filter(|_| text[digits..].starts_with(['.', ')'])) else { return Some(0) };
        let marker = spaced(digits + 1, text)?;
        if marker > 0 {
            self.next_item = number + 1;
        }
        Some(marker)
    }

    fn prose(&mut self, first: char, text: &str) -> Option<usize> {
        let used = match first {
            '`' if self.previous.is_alphabetic() && text[1..].chars().next()?.is_alphabetic() => self.emit('\'', 0),
            '`' => self.code(text)?,
            '<' => self.tag(text)?,
            '[' => reference(text)?,
            ']' if text[1..].chars().next()? == '(' => {
                self.mode = Mode::LinkTarget { depth: 1 };
                2
            }
            ']' if text[1..].starts_with('[') => settled(text[1..].find(']'), text)?.map_or(1, |end| end + 2),
            ']' => 1,
            '!' if self.previous.is_whitespace() && text[1..].chars().next()? == '[' => 1,
            '\n' => {
                self.mode = Mode::LineStart { indent: 0 };
                self.emit('\n', 0)
            }
            _ => self.emit(first, 0),
        };
        Some(used)
    }

    fn code(&mut self, text: &str) -> Option<usize> {
        static PLAIN: LazyLock<Regex> = LazyLock::new(|| regex(r"^[\pL\pN]+(?:[ ._+-][\pL\pN]+){0,2}$"));
        let ticks = run_of('`', text)?;
        let Some(length) = settled(text[ticks..].find(&text[..ticks]), text)? else {
            if ticks >= 3 {
                self.skip(Mode::Fence { mark: '`', length: ticks, run: None });
            }
            return Some(ticks);
        };
        let code = &text[ticks..ticks + length];
        if code.len() <= 30 && PLAIN.is_match(code) {
            for (offset, c) in code.char_indices() {
                self.emit(c, ticks + offset);
            }
        } else {
            self.out.push(Piece::Unsayable);
        }
        Some(length + 2 * ticks)
    }

    fn tag(&mut self, text: &str) -> Option<usize> {
        let inside = text[1..].strip_prefix('/').unwrap_or(&text[1..]);
        let length = settled(inside.find(|c: char| !c.is_ascii_alphanumeric() && c != '_'), text)?.unwrap_or(0);
        let name = inside[..length].to_ascii_lowercase();
        let known = [HIDDEN_TAGS, UNSAYABLE_TAGS, BLOCK_TAGS, INLINE_TAGS].iter().any(|tags| among(&name, tags));
        let end =
            if known && inside[length..].starts_with(['>', ' ', '/']) { settled(text.find('>'), text)? } else { None };
        let Some(end) = end else { return Some(self.emit('<', 0)) };
        let opens = !text.starts_with("</") && !text[..end].ends_with('/');
        let hidden = Mode::Hidden { closer: format!("</{name}>") };
        if among(&name, BLOCK_TAGS) {
            self.emit('\n', 0);
        } else if opens && among(&name, UNSAYABLE_TAGS) {
            self.skip(hidden);
        } else if opens && among(&name, HIDDEN_TAGS) {
            self.mode = hidden;
        }
        Some(end + 1)
    }
}

/// The outcome of a search in `text`, once more text could not change it.
fn settled(found: Option<usize>, text: &str) -> Option<Option<usize>> {
    (found.is_some() || text.ends_with('\n') || text.len() >= LONGEST_MARK).then_some(found)
}

/// How many `mark`s `text` starts with, once that is known.
fn run_of(mark: char, text: &str) -> Option<usize> {
    Some(settled(text.find(|c| c != mark), text)?.unwrap_or(text.len()))
}

/// The length of a marker of `length` bytes with its space, or 0 if no space follows.
fn spaced(length: usize, text: &str) -> Option<usize> {
    Some(if " \t".contains(text[length..].chars().next()?) { length + 1 } else { 0 })
}

/// The length of a footnote or a tick box (`[1]`, `[^2]`, `[x]`), else of the bracket alone.
fn reference(text: &str) -> Option<usize> {
    let end = settled(text[1..].find(|c: char| !c.is_ascii_digit() && !"^ xX".contains(c)), text)?;
    let Some(end) = end.filter(|&end| end <= 3 && text[1 + end..].starts_with(']')) else { return Some(1) };
    // The closing bracket stays, since a link's target may follow it.
    Some(1 + end)
}
