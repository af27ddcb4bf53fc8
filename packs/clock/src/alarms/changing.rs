//! The tool that cancels, skips and moves alarms and reminders.

use std::sync::Arc;

use async_trait::async_trait;
use clark_language::{Language, Unsettled, When};
use clark_pack::{Permit, Site, ToolError, TypedTool};
use clark_protocol::{Category, Effect, Input};
use jiff::civil::Date;
use jiff::{SignedDuration, ZonedDateTime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::alarm::{Alarm, Stage};
use super::setting::{add, checked, read_time, touches};
use super::which::{CUES, Which};
use super::wording;
use crate::book::Book;
use crate::schedule::Schedule;
use crate::words::{MOST_SPOKEN, failure, given};

pub struct ChangeAlarm(pub Arc<Schedule>);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Cancel,
    Skip,
    Move,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Changing {
    pub action: Action,
    #[serde(flatten)]
    pub which: Which,
    pub all: Option<bool>,
    pub to: Option<String>,
    // Seconds later, in place of `to`.
    #[schemars(skip)]
    pub by: Option<i32>,
}

impl Changing {
    pub fn new(action: Action, which: Which) -> Self {
        Self { action, which, all: None, to: None, by: None }
    }

    /// Those that are meant, or else those to choose from.
    pub fn resolve(&self, book: &Book) -> Result<Vec<Alarm>, Vec<Alarm>> {
        let mut chosen = self.which.select(book);
        if self.action != Action::Cancel {
            chosen.retain(|alarm| alarm.ring.is_none());
        }
        if self.all == Some(true) || self.which.keys.is_some() {
            return Ok(chosen);
        }
        // What has just rung is the one meant, rather than the repeat that it came from.
        if self.action == Action::Cancel && chosen.iter().any(|alarm| alarm.stage != Stage::Waiting) {
            chosen.retain(|alarm| alarm.stage != Stage::Waiting);
        }
        if chosen.len() > 1 { Err(chosen) } else { Ok(chosen) }
    }

    fn apply(&self, book: &mut Book, asked: &Input, language: Language) -> Result<String, ToolError> {
        let chosen = match self.resolve(book) {
            Ok(chosen) if !chosen.is_empty() => chosen,
            Ok(_) => return Err(ToolError::Failed(wording::not_found(&self.which, book, language))),
            Err(options) => return Err(ToolError::Failed(wording::which_one(&options, &book.now, language))),
        };
        let (days, now) = (self.which.days(book), book.now.clone());
        let (mut said, mut cancelled) = (Vec::new(), Vec::new());
        for mut alarm in chosen {
            alarm.check_owner(asked, language)?;
            book.remove(&alarm.key);
            alarm.changed = now.timestamp();
            // "Cancel tomorrow's alarm" leaves the other days alone.
            let is_one_of_many =
                alarm.when.repeats() && (self.action == Action::Skip || self.which.next || !days.is_empty());
            match self.action {
                Action::Move => said.push(self.moved(alarm, is_one_of_many, book, asked, language)?),
                _ if is_one_of_many => {
                    let left_out = skip(&mut alarm, &days, &now, language)?;
                    said.push(wording::skipped(&alarm, &left_out, days.len(), &now, language));
                    book.alarms.push(alarm);
                }
                _ => {
                    book.remove(&alarm.occurrence_key());
                    cancelled.push(alarm);
                }
            }
        }
        if said.len() > MOST_SPOKEN {
            said = vec![wording::changed_many(said.len(), self.which.kind, language)];
        }
        said.extend((!cancelled.is_empty()).then(|| wording::cancelled(&cancelled, &now, language)));
        Ok(said.join(" "))
    }

    fn moved(
        &self,
        mut alarm: Alarm,
        is_one_of_many: bool,
        book: &mut Book,
        asked: &Input,
        language: Language,
    ) -> Result<String, ToolError> {
        let (now, days) = (book.now.clone(), self.which.days(book));
        let from = occurrence_on(&alarm, &days, &now);
        let to = match (self.by, given(&self.to)) {
            (Some(seconds), _) => {
                let shifted = &from + SignedDuration::from_secs(seconds.into());
                let is_series = alarm.when.repeats() && !is_one_of_many;
                shifted.strftime(if is_series { "%H:%M" } else { "%Y-%m-%dT%H:%M" }).to_string()
            }
            (None, Some(to)) => to.to_owned(),
            (None, None) => return Err(ToolError::Failed(wording::unsettled(Unsettled::NoTime, language).into())),
        };
        let old = if is_one_of_many { When::at(from.timestamp()) } else { alarm.when.clone() };
        let when = checked(read_time(&to, language)?.moving(&old, &from, &now), language)?;
        let is_exception = alarm.when.repeats() && !when.repeats();
        if is_exception {
            skip(&mut alarm, &days, &now, language)?;
            book.alarms.push(alarm.clone());
        }
        let mut moved = Alarm::new(alarm.kind, alarm.text, when, asked, alarm.language, book);
        if let Some(moved) = moved.as_mut().filter(|moved| moved.when.repeats()) {
            moved.skipped = alarm.skipped;
            moved.advance(&now);
        }
        let moved = add(book, moved, language)?;
        Ok(wording::moved(&moved, is_exception, &now, language))
    }
}

/// Its first time on one of these days, or else its next.
fn occurrence_on(alarm: &Alarm, days: &[Date], now: &ZonedDateTime) -> ZonedDateTime {
    let next = alarm.next_in(now);
    let eve = days.first().filter(|day| **day > next.date()).and_then(|day| {
        day.yesterday().and_then(|eve| eve.to_zoned_datetime(now.time_zone().clone())?.end_of_day()).ok()
    });
    eve.and_then(|eve| alarm.when.next_after(&eve)).unwrap_or(next)
}

/// Leaves out these days, or else the next time. Returns the first time left out.
fn skip(alarm: &mut Alarm, days: &[Date], now: &ZonedDateTime, language: Language) -> Result<ZonedDateTime, ToolError> {
    let (next, left_out) = (alarm.next_in(now), occurrence_on(alarm, days, now));
    alarm.skipped.extend(days);
    if days.is_empty() && alarm.when.interval().is_none() {
        alarm.skipped.push(next.date());
    }
    alarm.skipped.sort();
    alarm.skipped.dedup();
    if days.is_empty() || days.contains(&next.date()) {
        alarm.advance(&next).ok_or_else(|| failure(language, "It has no later time.", "Không còn lần nào sau đó."))?;
    }
    Ok(left_out)
}

#[async_trait]
impl TypedTool for ChangeAlarm {
    const NAME: &'static str = "change_alarm";
    const DESCRIPTION: &'static str =
        "Cancel, skip once or move an alarm or reminder. name and when say which; to is its new time.";
    const CUES: &'static str = CUES;
    type Arguments = Changing;

    fn plan(&self, _: &Changing, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(touches(Category::LocalWrite))
    }

    async fn run(&self, changing: Changing, permit: Permit) -> Result<String, ToolError> {
        let asked = permit.asked();
        self.0.edit(asked, |book| changing.apply(book, asked, Language::of(&asked.text))).await
    }
}
