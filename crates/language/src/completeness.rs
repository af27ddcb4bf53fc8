//! Whether a speaker who has paused has finished.

use std::sync::LazyLock;

use crate::{Grammar, Sentence, is_filler, is_stop};

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    Grammar::new(&[include_str!("grammars/word_classes.grammar"), include_str!("grammars/completeness.grammar")])
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completeness {
    Finished,
    /// It asks for a thing and says no more about it, so a detail may follow: "make me a coffee".
    Extendable,
    /// It could stand alone, but often goes on.
    Unsure,
    /// It cannot stand alone.
    Unfinished,
}

/// Judges by the words. Recognisers put full stops and question marks on fragments, so those count for nothing.
/// Text too long to read is `Unsure`.
pub fn completeness(text: &str) -> Completeness {
    let Some(sentence) = Sentence::new(text) else { return Completeness::Unsure };
    let ending = text.trim_end_matches(|c: char| c.is_whitespace() || "\"”".contains(c));
    let trails_off = ending.ends_with("..") || ending.ends_with(['…', ',', '-', '–', '—', ':']);
    if trails_off || is_filler(text) {
        Completeness::Unfinished
    } else if is_stop(text) || GRAMMAR.accepts("finished", &sentence) {
        Completeness::Finished
    } else if GRAMMAR.accepts("unfinished", &sentence) {
        Completeness::Unfinished
    } else if GRAMMAR.accepts("unsure", &sentence) {
        Completeness::Unsure
    } else if GRAMMAR.accepts("extendable", &sentence) {
        Completeness::Extendable
    } else {
        Completeness::Finished
    }
}
