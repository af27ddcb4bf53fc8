//! Matching a pattern against words.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::sync::Arc;

use super::Match;
use super::opening::{Mark, Opening};
use crate::number::Parsed;
use crate::when::phrase_lengths;

/// Bit `n` is set when a reading has taken `n` words.
type Places = u128;

pub enum Pattern {
    Word(&'static str),
    OneOf(HashSet<&'static str>),
    Ending(&'static str),
    Any,
    End,
    Value(fn(&[String]) -> Option<Parsed>),
    TimePhrase,
    Rule(&'static str, Arc<Node>),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Repeat(Box<Node>),
    Not(Box<Node>),
}

pub struct Node {
    pattern: Pattern,
    opening: Opening,
}

impl From<Pattern> for Node {
    fn from(pattern: Pattern) -> Self {
        let opening = match &pattern {
            Pattern::Word(word) => Opening::word(word),
            Pattern::OneOf(class) => class.iter().map(|word| Opening::word(word)).fold(Opening::NEVER, Opening::or),
            Pattern::Ending(_) | Pattern::Any | Pattern::Value(_) | Pattern::TimePhrase => Opening::ANY_WORD,
            Pattern::End | Pattern::Not(_) => Opening::NO_WORDS,
            Pattern::Rule(_, node) => node.opening,
            Pattern::Repeat(node) => node.opening,
            Pattern::Sequence(items) => items.iter().map(|item| item.opening).fold(Opening::NO_WORDS, Opening::then),
            Pattern::Choice(choices) => choices.iter().map(|choice| choice.opening).fold(Opening::NEVER, Opening::or),
        };
        Self { pattern, opening }
    }
}

/// The words being matched. Reading a time is slow and a rule may try the same place many times, so each is read once.
pub struct Words<'a> {
    pub all: &'a [String],
    marks: Vec<Mark>,
    time_phrases: OnceCell<Vec<OnceCell<Places>>>,
}

impl<'a> Words<'a> {
    pub fn new(all: &'a [String]) -> Self {
        Self { all, marks: all.iter().map(|word| Mark::of(word)).collect(), time_phrases: OnceCell::new() }
    }

    fn time_phrases_from(&self, at: usize) -> Places {
        let known = self.time_phrases.get_or_init(|| vec![OnceCell::new(); self.all.len() + 1]);
        *known[at].get_or_init(|| phrase_lengths(&self.all[at..]))
    }
}

pub fn each(mut places: Places) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (places != 0).then(|| places.trailing_zeros() as usize)?;
        places &= places - 1;
        Some(place)
    })
}

impl Node {
    /// Where this node can end, begun at any of `from`.
    #[inline]
    pub fn ends(&self, words: &Words, from: Places) -> Places {
        let may_begin = |at: usize| words.marks.get(at).is_some_and(|&mark| self.opening.allows(mark));
        match each(from).any(may_begin) || (self.opening.may_be_empty && from != 0) {
            true => self.follow(words, from),
            false => 0,
        }
    }

    fn follow(&self, words: &Words, from: Places) -> Places {
        let step = |length: &dyn Fn(usize) -> Option<usize>| {
            each(from).filter_map(|at| Some(at + length(at)?)).fold(0, |ends, end| ends | 1 << end)
        };
        let one =
            |fits: &dyn Fn(&str) -> bool| step(&|at| words.all.get(at).is_some_and(|word| fits(word)).then_some(1));
        match &self.pattern {
            Pattern::Word(expected) => one(&|word| word == *expected),
            Pattern::OneOf(class) => one(&|word| class.contains(word)),
            Pattern::Ending(ending) => one(&|word| word.len() > ending.len() + 1 && word.ends_with(ending)),
            Pattern::Any => (from & !(1 << words.all.len())) << 1,
            Pattern::End => from & 1 << words.all.len(),
            Pattern::Value(parse) => step(&|at| parse(&words.all[at..]).map(|(_, used)| used)),
            Pattern::TimePhrase => each(from).fold(0, |ends, at| ends | words.time_phrases_from(at) << at),
            Pattern::Rule(_, node) => node.ends(words, from),
            Pattern::Sequence(items) => items
                .iter()
                .try_fold(from, |places, item| Some(item.ends(words, places)).filter(|&ends| ends != 0))
                .unwrap_or(0),
            Pattern::Choice(choices) => choices.iter().fold(0, |ends, choice| ends | choice.ends(words, from)),
            Pattern::Not(node) => step(&|at| (node.ends(words, 1 << at) == 0).then_some(0)),
            Pattern::Repeat(node) => {
                let (mut ends, mut fresh) = (0, from);
                while fresh != 0 {
                    fresh = node.ends(words, fresh) & !ends;
                    ends |= fresh;
                }
                ends
            }
        }
    }

    pub fn reaches(&self, words: &Words, start: usize, end: usize) -> bool {
        self.ends(words, 1 << start) >> end & 1 == 1
    }

    /// Records the rules of one reading from `start` to `end`, right to left.
    pub fn trace(&self, words: &Words, start: usize, mut end: usize, found: &mut Match) {
        match &self.pattern {
            Pattern::Rule(name, node) => {
                found.parts.push((name, start..end));
                node.trace(words, start, end, found);
            }
            Pattern::Choice(choices) => {
                if let Some(choice) = choices.iter().find(|choice| choice.reaches(words, start, end)) {
                    choice.trace(words, start, end, found);
                }
            }
            Pattern::Sequence(items) => {
                let mut places = 1 << start;
                let starts: Vec<Places> = items
                    .iter()
                    .map(|item| {
                        let next = item.ends(words, places);
                        std::mem::replace(&mut places, next)
                    })
                    .collect();
                for (item, starts) in items.iter().zip(starts).rev() {
                    end = item.trace_last(words, starts, end, found);
                }
            }
            Pattern::Repeat(node) => {
                let starts = self.ends(words, 1 << start) | 1 << start;
                while end > start {
                    end = node.trace_last(words, starts & ((1 << end) - 1), end, found);
                }
            }
            _ => {}
        }
    }

    /// Traces this node back from `end` to the earliest of `starts` that leads there, which it returns.
    fn trace_last(&self, words: &Words, starts: Places, end: usize, found: &mut Match) -> usize {
        let start = each(starts).find(|&start| self.reaches(words, start, end)).expect("the reading was accepted");
        self.trace(words, start, end, found);
        start
    }
}
