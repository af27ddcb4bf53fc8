//! The ways to write one phrase, as a tree of tokens.

use std::collections::BTreeMap;

use crate::vocabulary::Token;

/// One way to write a phrase, in three consecutive parts. The first two may be empty.
pub struct Spelling {
    /// What may come before the phrase, such as "Um,".
    pub lead_in: String,
    /// A first word that people slur, such as "hey".
    pub greeting: String,
    pub name: String,
}

/// Which part of a [`Spelling`] a token is in. A token that is in several takes the latest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    #[default]
    LeadIn,
    Greeting,
    Name,
}

/// The ways to write one phrase. Where one spelling begins another, the shorter stands for both.
#[derive(Default)]
pub struct Spellings {
    pub(crate) next: BTreeMap<Token, Spellings>,
    pub(crate) part: Part,
    pub(crate) complete: bool,
}

impl Spellings {
    pub(crate) fn insert(&mut self, tokens: &[(Token, Part)]) {
        let mut node = self;
        for &(token, part) in tokens {
            node = node.next.entry(token).or_default();
            node.part = node.part.max(part);
        }
        node.complete = true;
    }
}
