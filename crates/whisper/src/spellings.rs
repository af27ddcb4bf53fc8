//! The ways to write one phrase, as a graph of tokens.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::vocabulary::Token;

/// The parts of a phrase, in order. A token that could be in several takes the latest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// What may come before the phrase, such as "Um,".
    #[default]
    LeadIn,
    /// A first word that people slur, such as "hey".
    Greeting,
    Name,
}

/// One place in a phrase, and each text that may fill it. An empty text makes it optional.
pub struct Slot {
    pub part: Part,
    pub texts: Vec<String>,
}

/// The ways to write one phrase. Where one spelling begins another, the shorter stands for both.
///
/// Spellings share their endings, so the size is the sum of the slots' choices and not their product.
#[derive(Clone, Default)]
pub struct Spellings {
    pub(crate) next: BTreeMap<Token, Arc<Spellings>>,
    /// The part of the token that led here.
    pub(crate) part: Part,
    pub(crate) complete: bool,
}

impl Spellings {
    pub(crate) fn new(slots: &[(Part, Vec<Vec<Token>>)]) -> Self {
        slots.iter().rfold(Self { complete: true, ..Self::default() }, |rest, (part, choices)| {
            let mut any = Self::default();
            for tokens in choices {
                any.merge(&tokens.iter().rfold(rest.clone(), |rest, &token| rest.after(token, *part)));
            }
            any
        })
    }

    fn after(self, token: Token, part: Part) -> Self {
        Self { next: [(token, Arc::new(Self { part, ..self }))].into(), ..Self::default() }
    }

    fn merge(&mut self, other: &Self) {
        self.part = self.part.max(other.part);
        self.complete |= other.complete;
        for (&token, theirs) in &other.next {
            let ours = self.next.entry(token).or_insert_with(|| theirs.clone());
            if !Arc::ptr_eq(ours, theirs) {
                Arc::make_mut(ours).merge(theirs);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all(spellings: &Spellings) -> Vec<Vec<Token>> {
        if spellings.complete {
            return vec![vec![]];
        }
        let after =
            |(&token, rest): (&Token, &Arc<_>)| all(rest).into_iter().map(move |rest| [vec![token], rest].concat());
        spellings.next.iter().flat_map(after).collect()
    }

    #[test]
    fn a_token_that_is_both_lead_in_and_greeting_keeps_both_paths() {
        let spellings = Spellings::new(&[
            (Part::LeadIn, vec![vec![], vec![1], vec![2]]),
            (Part::Greeting, vec![vec![1]]),
            (Part::Name, vec![vec![7], vec![8, 9]]),
        ]);
        let expected: [&[Token]; 6] = [&[1, 1, 7], &[1, 1, 8, 9], &[1, 7], &[1, 8, 9], &[2, 1, 7], &[2, 1, 8, 9]];
        assert_eq!(all(&spellings), expected);
        assert!(spellings.next[&1].part == Part::Greeting && spellings.next[&2].part == Part::LeadIn);
    }
}
