//! What short phrases mean in English and Vietnamese. Pure.
//!
//! No function takes a language: both are understood at once, typed or as a recogniser writes them.

mod answer;
mod aside;
mod completeness;
mod control;
mod duration;
mod grammar;
mod number;
mod sentence;
mod when;

pub use answer::{Asked, Response, respond};
pub use aside::{Aside, aside, starts_afresh};
pub use completeness::{Completeness, completeness};
pub use control::{
    MuteRequest, Snooze, is_backchannel, is_dismissal, is_filler, is_retraction, is_stop, is_unmute, mute_request,
    snooze_request, sounds_like_stop,
};
pub use duration::{parse_duration, say_duration};
pub use grammar::{Grammar, MOVING_ON, Match};
pub use number::parse_number;
pub use sentence::{Language, Sentence, as_written, fold, say_list};
pub use when::{
    Purpose, TimePhrase, Unsettled, When, parse_time_of_day, say_day, say_moment, say_time, say_weekday,
    when_clock_reads,
};
