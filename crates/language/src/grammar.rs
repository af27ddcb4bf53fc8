//! Phrases as data: a small grammar over words.
//!
//! A grammar is a list of `name = pattern;` rules, and `#` starts a comment.
//!
//! | Pattern | Matches |
//! |---|---|
//! | `stop it` | these words, as [`Sentence`] spells them |
//! | `a \| b`, `(a)`, `[a]`, `a*`, `a+` | a choice, a group, an option, repeats |
//! | `{a b c}` | one of these words |
//! | `_`, `~ing` | any word, a longer word with this ending |
//! | `!a`, `.` | no words, where `a` does not come next; the end |
//! | `$name` | an earlier rule, or the built-in `$number`, `$duration` and `$time_phrase` |
//!
//! Rules cannot recur, and matching follows every reading at once, so no sentence makes it backtrack.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::iter::Peekable;
use std::ops::Range;
use std::sync::Arc;

use crate::Sentence;
use crate::duration::leading_duration;
use crate::number::{Parsed, leading_number};
use crate::sentence::MOST_WORDS;
use crate::when::phrase_lengths;

/// Bit `n` is set when a reading has taken `n` words.
type Places = u128;

enum Node {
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

/// The words being matched. Reading a time is slow and a rule may try the same place many times, so each is read once.
struct Words<'a> {
    all: &'a [String],
    time_phrases: OnceCell<Vec<OnceCell<Places>>>,
}

impl<'a> Words<'a> {
    fn new(all: &'a [String]) -> Self {
        Self { all, time_phrases: OnceCell::new() }
    }

    fn time_phrases_from(&self, at: usize) -> Places {
        let known = self.time_phrases.get_or_init(|| vec![OnceCell::new(); self.all.len() + 1]);
        *known[at].get_or_init(|| phrase_lengths(&self.all[at..]))
    }
}

pub struct Grammar {
    rules: HashMap<&'static str, Arc<Node>>,
}

/// Which words each rule took.
pub struct Match<'a> {
    words: &'a [String],
    parts: Vec<(&'static str, Range<usize>)>,
}

impl Match<'_> {
    pub fn has(&self, rule: &str) -> bool {
        self.all(rule).next().is_some()
    }

    pub fn get(&self, rule: &str) -> Option<String> {
        self.all(rule).next()
    }

    /// From left to right.
    pub fn all(&self, rule: &str) -> impl Iterator<Item = String> {
        self.places(rule).map(|place| self.words[place].join(" "))
    }

    /// Where in the sentence the rule's words are, from left to right.
    pub fn places(&self, rule: &str) -> impl Iterator<Item = Range<usize>> {
        self.parts.iter().rev().filter(move |(name, _)| *name == rule).map(|(_, place)| place.clone())
    }
}

impl Grammar {
    /// Reads the sources in order, after the shared rules of address and politeness (`manners.grammar`).
    ///
    /// # Panics
    /// On a malformed source: it is part of the program.
    pub fn new(sources: &[&'static str]) -> Self {
        let built_in = [
            ("number", Node::Value(leading_number)),
            ("duration", Node::Value(leading_duration)),
            ("time_phrase", Node::TimePhrase),
        ];
        let mut grammar = Self { rules: built_in.into_iter().map(|(name, node)| (name, Arc::new(node))).collect() };
        let sources = [include_str!("grammars/manners.grammar")].into_iter().chain(sources.iter().copied());
        let mut tokens = sources.flat_map(str::lines).flat_map(tokens).peekable();
        while let Some(name) = tokens.next() {
            assert_eq!(tokens.next(), Some("="), "`{name}` does not begin a rule");
            let node = grammar.choice(&mut tokens, ";");
            assert!(grammar.rules.insert(name, Arc::new(node)).is_none(), "`{name}` is defined twice");
        }
        grammar
    }

    /// Whether the rule accounts for the whole sentence.
    pub fn accepts(&self, rule: &str, sentence: &Sentence) -> bool {
        self.rule(rule).reaches(&Words::new(sentence.words()), 0, sentence.words().len())
    }

    /// Of several readings it takes the first choice written, and gives later parts as many words as it can.
    pub fn read<'a>(&self, rule: &str, sentence: &'a Sentence) -> Option<Match<'a>> {
        let (rule, words) = (self.rule(rule), Words::new(sentence.words()));
        rule.reaches(&words, 0, words.all.len()).then(|| {
            let mut found = Match { words: words.all, parts: Vec::new() };
            rule.trace(&words, 0, words.all.len(), &mut found);
            found
        })
    }

    /// The most words that the rule can take from the start, if it can take any.
    pub fn leading(&self, rule: &str, words: &[String]) -> Option<usize> {
        let words = Words::new(&words[..words.len().min(MOST_WORDS)]);
        each(self.rule(rule).ends(&words, 1)).last().filter(|&length| length > 0)
    }

    fn rule(&self, name: &str) -> &Arc<Node> {
        self.rules.get(name).unwrap_or_else(|| panic!("there is no rule `{name}`"))
    }

    fn choice(&self, tokens: &mut Peekable<impl Iterator<Item = &'static str>>, close: &str) -> Node {
        let mut choices = Vec::new();
        loop {
            let mut items = Vec::new();
            while tokens.peek().is_some_and(|&token| token != close && token != "|") {
                items.push(self.item(tokens));
            }
            choices.push(Node::Sequence(items));
            if tokens.next().expect("a rule is left open") == close {
                return Node::Choice(choices);
            }
        }
    }

    fn item(&self, tokens: &mut Peekable<impl Iterator<Item = &'static str>>) -> Node {
        let optional = |node| Node::Choice(vec![node, Node::Sequence(Vec::new())]);
        let token = tokens.next().expect("a rule is left open");
        let node = match (token, token.strip_prefix('$'), token.strip_prefix('~')) {
            ("(", ..) => self.choice(tokens, ")"),
            ("[", ..) => optional(self.choice(tokens, "]")),
            ("{", ..) => Node::OneOf(tokens.take_while(|&token| token != "}").collect()),
            ("!", ..) => Node::Not(Box::new(self.item(tokens))),
            ("_", ..) => Node::Any,
            (".", ..) => Node::End,
            (_, Some(name), _) => Node::Rule(name, self.rule(name).clone()),
            (.., Some(ending)) => Node::Ending(ending),
            _ if token.contains(MARKS) => panic!("`{token}` is out of place"),
            _ => Node::Word(token),
        };
        match tokens.next_if(|&token| token == "*" || token == "+") {
            Some("*") => optional(Node::Repeat(Box::new(node))),
            Some(_) => Node::Repeat(Box::new(node)),
            None => node,
        }
    }
}

const MARKS: [char; 13] = ['(', ')', '[', ']', '{', '}', '|', '*', '+', '!', '.', '=', ';'];

fn tokens(line: &'static str) -> impl Iterator<Item = &'static str> {
    let code = line.split_once('#').map_or(line, |(code, _)| code);
    let pieces = code.split_whitespace().flat_map(|text| text.split_inclusive(MARKS));
    pieces
        .flat_map(|piece| <[_; 2]>::from(piece.split_at(piece.trim_end_matches(MARKS).len())))
        .filter(|token| !token.is_empty())
}

fn each(mut places: Places) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (places != 0).then(|| places.trailing_zeros() as usize)?;
        places &= places - 1;
        Some(place)
    })
}

impl Node {
    /// Where this node can end, begun at any of `from`.
    fn ends(&self, words: &Words, from: Places) -> Places {
        if from == 0 {
            return 0;
        }
        let step = |length: &dyn Fn(usize) -> Option<usize>| {
            each(from).filter_map(|at| Some(at + length(at)?)).fold(0, |ends, end| ends | 1 << end)
        };
        let one =
            |fits: &dyn Fn(&str) -> bool| step(&|at| words.all.get(at).is_some_and(|word| fits(word)).then_some(1));
        match self {
            Self::Word(expected) => one(&|word| word == *expected),
            Self::OneOf(class) => one(&|word| class.contains(word)),
            Self::Ending(ending) => one(&|word| word.len() > ending.len() + 1 && word.ends_with(ending)),
            Self::Any => (from & !(1 << words.all.len())) << 1,
            Self::End => from & 1 << words.all.len(),
            Self::Value(parse) => step(&|at| parse(&words.all[at..]).map(|(_, used)| used)),
            Self::TimePhrase => each(from).fold(0, |ends, at| ends | words.time_phrases_from(at) << at),
            Self::Rule(_, node) => node.ends(words, from),
            Self::Sequence(items) => items
                .iter()
                .try_fold(from, |places, item| Some(item.ends(words, places)).filter(|&ends| ends != 0))
                .unwrap_or(0),
            Self::Choice(choices) => choices.iter().fold(0, |ends, choice| ends | choice.ends(words, from)),
            Self::Not(node) => step(&|at| (node.ends(words, 1 << at) == 0).then_some(0)),
            Self::Repeat(node) => {
                let (mut ends, mut fresh) = (0, from);
                while fresh != 0 {
                    fresh = node.ends(words, fresh) & !ends;
                    ends |= fresh;
                }
                ends
            }
        }
    }

    fn reaches(&self, words: &Words, start: usize, end: usize) -> bool {
        self.ends(words, 1 << start) >> end & 1 == 1
    }

    /// Records the rules of one reading from `start` to `end`, right to left.
    fn trace(&self, words: &Words, start: usize, mut end: usize, found: &mut Match) {
        match self {
            Self::Rule(name, node) => {
                found.parts.push((name, start..end));
                node.trace(words, start, end, found);
            }
            Self::Choice(choices) => {
                if let Some(choice) = choices.iter().find(|choice| choice.reaches(words, start, end)) {
                    choice.trace(words, start, end, found);
                }
            }
            Self::Sequence(items) => {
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
            Self::Repeat(node) => {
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
