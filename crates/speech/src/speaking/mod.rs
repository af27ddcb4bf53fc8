//! Text to sound: a [`Script`] decides what is said, and a [`Synthesizer`] says it.
//!
//! A reply passes through `markup` (what is prose), `words`, `reader` (how each phrase is said) and
//! `chunker` (where to cut). Each stage takes one item at a time and never sees the deltas, which is
//! why the words spoken cannot depend on them.

mod chunker;
mod english;
mod markup;
mod other_languages;
mod reader;
mod script;
mod synthesizer;
mod words;

pub use chunker::Chunk;
pub use script::Script;
pub use synthesizer::{EmbeddedVoice, SpeakingError, Synthesizer};

#[derive(Clone, Copy, PartialEq)]
enum Language {
    English,
    Vietnamese,
    Other,
}

impl Language {
    /// From a tag such as `en`, `en-GB` or `vi_VN`.
    fn from_tag(tag: &str) -> Self {
        match tag.to_ascii_lowercase().split(['-', '_']).next() {
            Some("en") => Self::English,
            Some("vi") => Self::Vietnamese,
            _ => Self::Other,
        }
    }
}

/// Whether `word` is in `list`, whose words are separated by white space.
fn among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == word)
}

fn is_capitalised(word: &str) -> bool {
    word.chars().find(|c| c.is_alphanumeric()).is_some_and(char::is_uppercase)
}

fn has_digit(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit())
}

fn regex(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("patterns are constants")
}
