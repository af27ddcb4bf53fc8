//! What people say to steer the conversation rather than to ask for something.

use std::sync::LazyLock;
use std::time::Duration;

use crate::{Grammar, Sentence, parse_duration};

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(&[include_str!("grammars/control.grammar")]));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MuteRequest {
    UntilLifted,
    For(Duration),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Snooze {
    pub length: Option<Duration>,
    /// It says "snooze" or "again", so it is about what rang even once that has stopped. "Five more minutes" may not be.
    pub is_explicit: bool,
}

/// The whole sentence only asks Clark to stop or to drop it.
pub fn is_stop(text: &str) -> bool {
    is("stop", text)
}

/// What a recogniser makes of a clipped "stop". It means nothing unless there is something to stop.
pub fn sounds_like_stop(text: &str) -> bool {
    is("misheard_stop", text)
}

/// A stop that also takes the last request back: "cancel that", "never mind".
pub fn is_retraction(text: &str) -> bool {
    is("retraction", text)
}

pub fn is_unmute(text: &str) -> bool {
    is("unmute", text)
}

/// What people say to something that is ringing. Every stop is one.
pub fn is_dismissal(text: &str) -> bool {
    is("dismissal", text)
}

/// Only a sign of listening: "mm-hm", "yeah", laughter.
pub fn is_backchannel(text: &str) -> bool {
    is("backchannel", text)
}

/// Only a sound of hesitation, which asks for nothing.
pub fn is_filler(text: &str) -> bool {
    is("hesitation", text)
}

pub(crate) fn fillers_among(words: &[String]) -> Vec<bool> {
    GRAMMAR.takes_each("hesitation", words)
}

pub fn mute_request(text: &str) -> Option<MuteRequest> {
    let sentence = Sentence::new(text)?;
    match GRAMMAR.read("mute", &sentence)?.get("duration") {
        Some(length) => parse_duration(&length).filter(|length| !length.is_zero()).map(MuteRequest::For),
        None => Some(MuteRequest::UntilLifted),
    }
}

/// What people say to put off something that is ringing.
pub fn snooze_request(text: &str) -> Option<Snooze> {
    let sentence = Sentence::new(text)?;
    let found = GRAMMAR.read("snooze", &sentence)?;
    let minutes = || found.get("bare_minutes").map(|count| format!("{count} minutes"));
    let length = found.get("duration").or_else(minutes).and_then(|length| parse_duration(&length));
    Some(Snooze { length, is_explicit: found.has("putting_off") })
}

fn is(rule: &str, text: &str) -> bool {
    Sentence::new(text).is_some_and(|sentence| GRAMMAR.accepts(rule, &sentence))
}
