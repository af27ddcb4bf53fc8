//! Yes and no.

use unicode_normalization::char::is_combining_mark;

use super::{GRAMMAR, Response};
use crate::Sentence;

/// A shorter sentence that means nothing here is more likely a misheard answer than a new subject.
const FEWEST_UNRELATED_WORDS: usize = 5;

/// `Yes` or `No`, if the sentence says that and nothing else.
pub(super) fn verdict(said: &str, sentence: &Sentence) -> Option<Response> {
    if said.contains(['?', '？', '¿']) || GRAMMAR.accepts("double_negative", sentence) {
        None
    } else if GRAMMAR.accepts("no", sentence) {
        Some(Response::No)
    } else {
        (is_plain(said) && GRAMMAR.accepts("yes", sentence)).then_some(Response::Yes)
    }
}

/// A sentence drops quotation marks, emoji and a trailing-off, and any of them can undo a yes.
fn is_plain(said: &str) -> bool {
    let is_plain =
        |c: char| c.is_alphanumeric() || c.is_whitespace() || is_combining_mark(c) || ".,!;:'’-–—%".contains(c);
    said.chars().all(is_plain) && !said.trim_end().ends_with("..")
}

pub(super) fn short_of_a_verdict(sentence: &Sentence) -> Response {
    let is = |rule| GRAMMAR.accepts(rule, sentence);
    if is("conditional") && !is("hedged") {
        Response::Qualified
    } else if is("muddle") || (is("double_negative") && !is("request")) {
        Response::Unsure(Vec::new())
    } else if is("qualified") && !is("hedged") {
        Response::Qualified
    } else if is("for_the_assistant") {
        Response::Unrelated
    } else if is("hedged") {
        Response::Unsure(Vec::new())
    } else if is("request") || (sentence.words().len() >= FEWEST_UNRELATED_WORDS && !is("has_verdict")) {
        Response::Unrelated
    } else {
        Response::Unsure(Vec::new())
    }
}
