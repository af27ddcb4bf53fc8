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

mod node;
mod opening;

use std::collections::HashMap;
use std::iter::Peekable;
use std::ops::Range;
use std::sync::Arc;

use crate::Sentence;
use crate::duration::leading_duration;
use crate::number::leading_number;
use crate::sentence::MOST_WORDS;
use node::{Node, Pattern, Words, each};

/// A source whose rule `moving_on` begins a sentence that is no answer to Clark's question.
pub const MOVING_ON: &str = include_str!("../grammars/moving_on.grammar");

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
            ("number", Pattern::Value(leading_number)),
            ("duration", Pattern::Value(leading_duration)),
            ("time_phrase", Pattern::TimePhrase),
        ];
        let mut grammar =
            Self { rules: built_in.into_iter().map(|(name, node)| (name, Arc::new(node.into()))).collect() };
        let sources = [include_str!("../grammars/manners.grammar")].into_iter().chain(sources.iter().copied());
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

    /// For each word, whether the rule takes it alone.
    pub(crate) fn takes_each(&self, rule: &str, words: &[String]) -> Vec<bool> {
        let (rule, words) = (self.rule(rule), Words::new(words));
        (0..words.all.len()).map(|at| rule.reaches(&words, at, at + 1)).collect()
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
            choices.push(unless_alone(items, Pattern::Sequence));
            if tokens.next().expect("a rule is left open") == close {
                return unless_alone(choices, Pattern::Choice);
            }
        }
    }

    fn item(&self, tokens: &mut Peekable<impl Iterator<Item = &'static str>>) -> Node {
        let optional = |node| Pattern::Choice(vec![node, Pattern::Sequence(Vec::new()).into()]).into();
        let token = tokens.next().expect("a rule is left open");
        let node = match (token, token.strip_prefix('$'), token.strip_prefix('~')) {
            ("(", ..) => self.choice(tokens, ")"),
            ("[", ..) => optional(self.choice(tokens, "]")),
            ("{", ..) => Pattern::OneOf(tokens.take_while(|&token| token != "}").collect()).into(),
            ("!", ..) => Pattern::Not(Box::new(self.item(tokens))).into(),
            ("_", ..) => Pattern::Any.into(),
            (".", ..) => Pattern::End.into(),
            (_, Some(name), _) => Pattern::Rule(name, self.rule(name).clone()).into(),
            (.., Some(ending)) => Pattern::Ending(ending).into(),
            _ if token.contains(MARKS) => panic!("`{token}` is out of place"),
            _ => Pattern::Word(token).into(),
        };
        match tokens.next_if(|&token| token == "*" || token == "+") {
            Some("*") => optional(Pattern::Repeat(Box::new(node)).into()),
            Some(_) => Pattern::Repeat(Box::new(node)).into(),
            None => node,
        }
    }
}

/// A sequence or a choice of one is that one, which saves a step in each match.
fn unless_alone(nodes: Vec<Node>, group: fn(Vec<Node>) -> Pattern) -> Node {
    <[Node; 1]>::try_from(nodes).map_or_else(|nodes| group(nodes).into(), |[only]| only)
}

const MARKS: [char; 13] = ['(', ')', '[', ']', '{', '}', '|', '*', '+', '!', '.', '=', ';'];

fn tokens(line: &'static str) -> impl Iterator<Item = &'static str> {
    let code = line.split_once('#').map_or(line, |(code, _)| code);
    let pieces = code.split_whitespace().flat_map(|text| text.split_inclusive(MARKS));
    pieces
        .flat_map(|piece| <[_; 2]>::from(piece.split_at(piece.trim_end_matches(MARKS).len())))
        .filter(|token| !token.is_empty())
}
