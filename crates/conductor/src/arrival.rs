//! What a message does to a reply that is under way. When unsure, it interrupts.

use std::sync::LazyLock;

use clark_language::{Grammar, Sentence};

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(&[include_str!("arrival.grammar")]));

pub const STEERING_NOTE: &str = "(Said while you were at the request before. Carry on with that, minding this.)";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arrival {
    Interrupts,
    /// It adds to the request, which carries on once its running tool has ended.
    Steers,
    /// The reply goes on in the background.
    Beside,
}

pub fn of(text: &str) -> Arrival {
    match Sentence::new(text) {
        Some(sentence) if GRAMMAR.accepts("beside", &sentence) => Arrival::Beside,
        Some(sentence) if GRAMMAR.accepts("steering", &sentence) || is_going_on(text) => Arrival::Steers,
        _ => Arrival::Interrupts,
    }
}

pub fn is_going_on(text: &str) -> bool {
    Sentence::new(text).is_some_and(|sentence| GRAMMAR.accepts("going_on", &sentence))
}
