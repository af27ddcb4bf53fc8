//! What a sentence means as the answer to a question card.

mod attempt;
mod choice;
mod consent;
mod label;
mod piece;
mod place;
mod set;
mod sound;
mod term;

use std::sync::LazyLock;

use crate::{Grammar, Sentence, is_filler, is_retraction, is_stop};
use choice::Card;

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    Grammar::new(&[
        include_str!("../grammars/word_classes.grammar"),
        include_str!("../grammars/card.grammar"),
        include_str!("../grammars/consent.grammar"),
        include_str!("../grammars/choice.grammar"),
    ])
});

/// What the open card asks for. A card of more than 64 options is never answered in words.
#[derive(Clone, Copy, Debug)]
pub enum Asked<'a> {
    /// `among` holds the indices still in play after a clarifying question, and all of them at first.
    /// Numbers and ordinals always mean the numbers on the card, and an answer may name an option outside `among`.
    One {
        options: &'a [String],
        among: &'a [usize],
    },
    Many {
        options: &'a [String],
    },
    YesOrNo,
    /// Free text.
    Anything,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Response {
    /// Ascending indices: exactly one for [`Asked::One`], and perhaps none for [`Asked::Many`].
    Chose(Vec<usize>),
    Yes,
    No,
    /// The sentence is the free text that was asked for.
    Words,
    /// "Yes, but only the old ones": nothing is approved, and the words go to the agent.
    Qualified,
    /// Ask again, among these options. If only one is left, "yes" then chooses it.
    Unsure(Vec<usize>),
    Repeat,
    Cancel,
    Stop,
    /// A new request. The card stays open.
    Unrelated,
}

/// It never guesses: `Chose`, `Yes` and `No` account for the whole sentence.
pub fn respond(asked: &Asked, said: &str) -> Response {
    let Some(sentence) = Sentence::new(said) else {
        return if matches!(asked, Asked::Anything) { Response::Words } else { Response::Unrelated };
    };
    let steering = steering(said, &sentence);
    let choose = |card: Option<Card>, count: usize| match (card, steering.clone()) {
        (Some(card), Some(steering)) if GRAMMAR.accepts("reserved", &sentence) || !card.has_label(said) => steering,
        (Some(card), _) => card.respond(said, &sentence),
        (None, steering) => steering.unwrap_or_else(|| Response::Unsure((0..count).collect())),
    };
    match *asked {
        Asked::One { options, among } => choose(Card::one(options, among), options.len()),
        Asked::Many { options } => choose(Card::many(options), options.len()),
        Asked::YesOrNo => match (consent::verdict(said, &sentence), steering) {
            (Some(verdict), _) => verdict,
            _ if GRAMMAR.accepts("agreed_cancel", &sentence) => Response::Unsure(Vec::new()),
            (_, steering) => steering.unwrap_or_else(|| consent::short_of_a_verdict(&sentence)),
        },
        Asked::Anything => steering.unwrap_or_else(|| free_text(said, &sentence)),
    }
}

fn steering(said: &str, sentence: &Sentence) -> Option<Response> {
    if is_retraction(said) || GRAMMAR.accepts("cancel", sentence) {
        Some(Response::Cancel)
    } else if is_stop(said) {
        Some(Response::Stop)
    } else {
        GRAMMAR.accepts("repeat", sentence).then_some(Response::Repeat)
    }
}

fn free_text(said: &str, sentence: &Sentence) -> Response {
    if is_filler(said) || said.chars().all(|c| c.is_whitespace() || ".…".contains(c)) {
        Response::Unsure(Vec::new())
    } else if GRAMMAR.accepts("for_the_assistant", sentence) {
        Response::Unrelated
    } else {
        Response::Words
    }
}
