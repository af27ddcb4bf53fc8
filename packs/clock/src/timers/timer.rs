//! A timer as it is stored, how it ends, and how one is picked out from the others.

use std::time::Duration;

use clark_language::{Language, parse_duration};
use clark_pack::{News, Record, Signal};
use clark_protocol::TurnId;
use jiff::{Timestamp, ZonedDateTime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::wording;
use crate::book::{Book, Ring};
use crate::words::{given, keep_named};

/// A timer that ended long ago rings only briefly.
const STALE_RINGS_FOR: Duration = Duration::from_secs(30);

#[derive(Clone, Serialize, Deserialize)]
pub struct Timer {
    #[serde(skip)]
    pub key: String,
    #[serde(skip)]
    pub ring: Option<Ring>,
    pub name: Option<String>,
    /// As set, whatever has been added since.
    pub seconds: u64,
    /// The record's own `due` moves on when it starts to ring. While it is paused, this is as if it resumed now.
    pub ends: Timestamp,
    /// The time that is left.
    #[serde(default)]
    pub paused: Option<Duration>,
    /// When it was last changed, and the time that it then had in all.
    #[serde(default)]
    pub changed: Option<(Timestamp, Duration)>,
    /// It was asked for as an alarm: "wake me in 20 minutes".
    #[serde(default)]
    pub is_alarm: bool,
    /// It rings in the language that it was set in.
    pub language: Language,
    /// The turn that last set it running.
    pub set_by: TurnId,
}

impl Timer {
    pub fn from_record(record: &Record, now: &ZonedDateTime) -> Option<Self> {
        let stored = Self::deserialize(&record.value).ok()?;
        let ends = stored.paused.map_or(Ok(stored.ends), |left| now.timestamp().checked_add(left)).ok()?;
        Some(Self { key: record.key.clone(), ring: Ring::of(record), ends, ..stored })
    }

    pub fn to_record(&self) -> Record {
        // A paused timer's end moves with the clock, and its record must not.
        let ends = self.changed.filter(|_| self.paused.is_some()).map_or(self.ends, |(at, _)| at);
        let due = self.paused.is_none().then_some(self.ends);
        Ring::record(self.ring.as_ref(), &self.key, json!(Self { ends, ..self.clone() }), due)
    }

    pub fn length(&self) -> Duration {
        Duration::from_secs(self.seconds)
    }

    /// With the time that was added or taken off.
    pub fn whole_length(&self) -> Duration {
        self.changed.map_or(self.length(), |(_, whole)| whole)
    }

    pub fn left(&self, now: Timestamp) -> Duration {
        self.ends.duration_since(now).try_into().unwrap_or_default()
    }

    /// Starts it afresh.
    pub fn run_for(&mut self, length: Duration, now: Timestamp, turn: &TurnId) {
        (self.ring, self.paused, self.changed) = (None, None, Some((now, length)));
        (self.ends, self.set_by) = (now + length, turn.clone());
    }
}

/// A running timer starts to ring, and a ringing one gives up.
pub fn fall_due(Book { now, timers, news, .. }: &mut Book) {
    let moment = now.timestamp();
    for timer in timers.extract_if(.., |timer| timer.ring.as_ref().is_some_and(|ring| ring.until <= moment)) {
        news.push(News::Notice(wording::missed(&timer, now)));
    }
    for timer in
        timers.iter_mut().filter(|timer| timer.ring.is_none() && timer.paused.is_none() && timer.ends <= moment)
    {
        let late = moment.duration_since(timer.ends).unsigned_abs();
        let until = moment + if late > Ring::STALE_AFTER { STALE_RINGS_FOR } else { Ring::LASTS };
        timer.ring = Some(Ring { words: wording::ringing(timer, late), until });
        news.push(News::Signal(Signal {
            kind: "timer".into(),
            name: timer.name.clone(),
            cause: Some(timer.set_by.clone()),
        }));
    }
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Which {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration: Option<String>,
    // The timers chosen in answer to "Which one?". Only a host phrase knows keys.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub keys: Option<Vec<String>>,
}

impl Which {
    pub fn keyed(keys: Vec<String>) -> Self {
        Self { keys: Some(keys), ..Self::default() }
    }

    pub fn select(&self, timers: &[Timer]) -> Vec<Timer> {
        let mut timers = timers.to_vec();
        if let Some(keys) = &self.keys {
            timers.retain(|timer| keys.contains(&timer.key));
        }
        if let Some(length) = given(&self.duration).map(parse_duration) {
            timers.retain(|timer| length.map(whole_seconds) == Some(timer.seconds));
        }
        if let Some(wanted) = given(&self.name) {
            keep_named(&mut timers, wanted, |timer| timer.name.as_deref());
        }
        timers
    }
}

pub fn whole_seconds(length: Duration) -> u64 {
    length.as_secs_f64().round() as u64
}
