//! An alarm or reminder as it is stored, and what happens when its time comes.

use std::time::Duration;

use clark_language::{Language, When, when_clock_reads};
use clark_pack::{News, Record, ToolError};
use clark_protocol::{Author, Input};
use jiff::civil::{Date, DateTime};
use jiff::{Timestamp, ZonedDateTime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::wording;
use crate::book::{Book, Ring};
use crate::words::failure;

/// How long a reminder that has been told can still be snoozed.
const TOLD_LASTS: Duration = Duration::from_mins(15);
/// Added to the key of an alarm for the one occurrence of it that is ringing, told or snoozed.
const OCCURRENCE: &str = "/now";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Alarm,
    Reminder,
}

/// When its time comes, that occurrence becomes a record of its own. So stopping or snoozing it never touches the repeat.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Waiting,
    Ringing,
    Told,
    Snoozed,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Alarm {
    #[serde(skip)]
    pub key: String,
    #[serde(skip)]
    pub ring: Option<Ring>,
    pub kind: Kind,
    pub stage: Stage,
    /// What to be reminded of, or an alarm's name.
    pub text: Option<String>,
    pub when: When,
    pub next: Timestamp,
    /// `next` on the wall clock. It is what stays true in another time zone, where a day that has rung must not again.
    reading: DateTime,
    /// Days on which a repeat is left out.
    pub skipped: Vec<Date>,
    pub language: Language,
    pub is_persons: bool,
    pub changed: Timestamp,
}

impl Alarm {
    /// `None` if its time never comes.
    pub fn new(
        kind: Kind,
        text: Option<String>,
        when: When,
        asked: &Input,
        language: Language,
        book: &Book,
    ) -> Option<Self> {
        let next = when.next_after(&book.now)?;
        Some(Self {
            key: book.free_key(&format!("alarm/{}", asked.turn)),
            ring: None,
            kind,
            stage: Stage::Waiting,
            text,
            when,
            next: next.timestamp(),
            reading: next.datetime(),
            skipped: Vec::new(),
            language,
            is_persons: asked.author == Author::Person,
            changed: book.now.timestamp(),
        })
    }

    pub fn from_record(record: &Record, now: &ZonedDateTime) -> Option<Self> {
        let stored = Self::deserialize(&record.value).ok()?;
        let next =
            if stored.when.is_wall_clock() { when_clock_reads(stored.reading, now.time_zone())? } else { stored.next };
        Some(Self { key: record.key.clone(), ring: Ring::of(record), next, ..stored })
    }

    pub fn to_record(&self) -> Record {
        let due = if self.stage == Stage::Told { self.next + TOLD_LASTS } else { self.next };
        Ring::record(self.ring.as_ref(), &self.key, json!(self), Some(due))
    }

    pub fn next_in(&self, now: &ZonedDateTime) -> ZonedDateTime {
        self.next.to_zoned_datetime(now.time_zone().clone())
    }

    pub fn occurrence_key(&self) -> String {
        if self.stage == Stage::Waiting { format!("{}{OCCURRENCE}", self.key) } else { self.key.clone() }
    }

    /// A program that could move or cancel the person's alarm could make them miss it.
    pub fn check_owner(&self, asked: &Input, language: Language) -> Result<(), ToolError> {
        if self.is_persons && asked.author != Author::Person {
            return Err(failure(
                language,
                "Only the person can change an alarm or reminder that they set.",
                "Chỉ người đã đặt mới có thể thay đổi báo thức hoặc lời nhắc này.",
            ));
        }
        Ok(())
    }

    fn first_after(&self, after: &ZonedDateTime) -> Option<ZonedDateTime> {
        let mut next = self.when.next_after(after)?;
        while self.skipped.contains(&next.date()) {
            next = self.when.next_after(&next.end_of_day().ok()?)?;
        }
        Some(next)
    }

    /// Makes it wait for its first time after this one. `None` if there is none.
    pub fn advance(&mut self, after: &ZonedDateTime) -> Option<()> {
        let next = self.first_after(after)?;
        (self.next, self.reading) = (next.timestamp(), next.datetime());
        Some(())
    }

    pub fn snooze(&mut self, until: &ZonedDateTime, now: Timestamp) {
        *self = Self { changed: now, ..self.occurrence(Stage::Snoozed, until.timestamp()) };
    }

    fn occurrence(&self, stage: Stage, at: Timestamp) -> Self {
        let (key, when) = (self.occurrence_key(), When::at(at));
        Self { key, stage, when, next: at, ring: None, skipped: Vec::new(), changed: at, ..self.clone() }
    }

    /// The occurrence that is still worth acting on as it comes, if any is. Earlier ones collapse into it.
    fn fresh_time(&self, now: &ZonedDateTime) -> Option<Timestamp> {
        let stale = now - Ring::STALE_AFTER;
        let first = if self.next > stale.timestamp() { Some(self.next_in(now)) } else { self.first_after(&stale) };
        let times = std::iter::successors(first, |last| self.first_after(last));
        times.take_while(|time| time <= now).last().map(|time| time.timestamp())
    }
}

pub fn fall_due(book: &mut Book) {
    let (now, moment) = (book.now.clone(), book.now.timestamp());
    let is_due = |alarm: &mut Alarm| alarm.to_record().due.is_some_and(|due| due <= moment);
    for mut alarm in book.alarms.extract_if(.., is_due).collect::<Vec<_>>() {
        let fresh = alarm.fresh_time(&now);
        let occurrence = match (alarm.stage, alarm.kind, fresh) {
            (Stage::Told, ..) => None,
            (Stage::Ringing, ..) | (_, Kind::Alarm, None) => {
                book.news.push(News::Notice(wording::missed(&alarm, &now)));
                None
            }
            (_, Kind::Alarm, Some(at)) => {
                // A ring that this one takes over from keeps its end, or an alarm for every minute would never give up.
                let ringing =
                    book.alarms.iter().find(|it| it.key == alarm.occurrence_key()).and_then(|it| it.ring.as_ref());
                let until = ringing.map_or(moment + Ring::LASTS, |ring| ring.until);
                let ring = Some(Ring { words: wording::ringing(&alarm, at, &now), until });
                Some(Alarm { ring, ..alarm.occurrence(Stage::Ringing, at) })
            }
            (_, Kind::Reminder, _) => {
                book.news.push(News::Notice(wording::told(&alarm, fresh, &now)));
                Some(alarm.occurrence(Stage::Told, moment))
            }
        };
        if let Some(occurrence) = occurrence {
            book.remove(&occurrence.key);
            book.alarms.push(occurrence);
        }
        if alarm.when.repeats() && alarm.advance(&now).is_some() {
            alarm.skipped.retain(|day| *day >= now.date());
            book.alarms.push(alarm);
        }
    }
}
