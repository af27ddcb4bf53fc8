//! One of each view, about a lighthouse tea room that does not exist.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::{SignedDuration, Span, Timestamp, ZonedDateTime};
use serde_json::Value;

use crate::{Timer, View};

/// `@3@` in the samples is the date three days on.
const LAST_DAY: i32 = 20;

/// Every view and every kind of chart, with dates near `now`.
pub fn samples(now: &ZonedDateTime) -> Vec<View> {
    let picture = STANDARD.encode(include_bytes!("lighthouse.png"));
    let dated = (0..=LAST_DAY).fold(include_str!("samples.json").to_owned(), |text, days| {
        text.replace(&format!("@{days}@"), &now.date().saturating_add(Span::new().days(days)).to_string())
    });
    let samples: Vec<(String, Value)> =
        serde_json::from_str(&dated.replace("@picture@", &picture)).expect("the samples are part of the program");
    let timer = |name: &str, seconds, left| Timer {
        name: Some(name.to_owned()),
        seconds,
        ends: now.timestamp().checked_add(SignedDuration::from_secs(left)).unwrap_or(Timestamp::MAX),
        ringing: false,
        paused: None,
        buttons: Vec::new(),
    };
    let view = |(name, values): &(String, Value)| match name.as_str() {
        "timer" => View::timers(vec![timer("Scones", 1080, 754), timer("Oolong", 300, 137)]),
        name => View::parse(name, values).expect("the samples are part of the program"),
    };
    samples.iter().map(view).collect()
}
