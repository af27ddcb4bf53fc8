//! Snoozing and taking back, which are the same for timers, alarms and reminders.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use clark_language::{Language, say_duration, say_time, snooze_request};
use clark_pack::{Permit, Phrase, Site, ToolError, TypedTool};
use clark_protocol::{Category, Effect, TurnId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::alarms::alarm::{Alarm, Kind, Stage};
use crate::book::Book;
use crate::phrases::Heard;
use crate::schedule::Schedule;
use crate::timers::tools::length_in_seconds;
use crate::words::{failure, given};
use crate::{alarms, timers};

const USUAL_SNOOZE: Duration = Duration::from_mins(10);
/// For this long after a reminder, "in five minutes" and the like are about it.
const JUST_TOLD: Duration = Duration::from_mins(2);

pub async fn phrase(heard: &Heard<'_>) -> Option<Phrase> {
    let request = snooze_request(heard.text)?;
    let book = heard.book().await;
    let is_fresh = |alarm: &Alarm| {
        alarm.ring.is_some() || (alarm.stage == Stage::Told && alarm.next + JUST_TOLD > book.now.timestamp())
    };
    let fits = book.timers.iter().any(|timer| timer.ring.is_some()) || book.alarms.iter().any(is_fresh);
    let duration = request.length.map(|length| say_duration(length, Language::English));
    let snoozing = Snoozing { duration, key: None };
    // With nothing to put off, "remind me again" asks for a new reminder.
    let is_plain = !snoozing.keys(&book).is_empty() || heard.sentence.words().iter().any(|word| word == "snooze");
    (fits || (request.is_explicit && is_plain)).then(|| Phrase::call::<Snooze>(snoozing))
}

pub struct Snooze(pub Arc<Schedule>);

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Snoozing {
    pub duration: Option<String>,
    // The one whose button was pressed.
    #[schemars(skip)]
    pub key: Option<String>,
}

impl Snoozing {
    /// All that rings; or else the reminder that was told last; or else what is already snoozed.
    fn keys(&self, book: &Book) -> Vec<String> {
        let timers = book.timers.iter().filter(|timer| timer.ring.is_some()).map(|timer| timer.key.clone());
        let at = |stage| book.alarms.iter().filter(move |alarm| alarm.stage == stage).map(|alarm| alarm.key.clone());
        let told_last = book.alarms.iter().rfind(|alarm| alarm.stage == Stage::Told).map(|alarm| alarm.next);
        let told = book
            .alarms
            .iter()
            .filter(|it| it.stage == Stage::Told && (self.key.is_some() || Some(it.next) == told_last));
        let ranks: [Vec<_>; 3] = [
            timers.chain(at(Stage::Ringing)).collect(),
            told.map(|it| it.key.clone()).collect(),
            at(Stage::Snoozed).collect(),
        ];
        let wanted =
            |keys: Vec<String>| keys.into_iter().filter(|key| self.key.as_ref().is_none_or(|it| it == key)).collect();
        ranks.into_iter().map(wanted).find(|keys: &Vec<_>| !keys.is_empty()).unwrap_or_default()
    }
}

#[async_trait]
impl TypedTool for Snooze {
    const NAME: &'static str = "snooze";
    const DESCRIPTION: &'static str = "Put off what is ringing, or the reminder just given.";
    const CUES: &'static str = "snooze later again hoãn báo_lại nhắc_lại";
    const IS_URGENT: bool = true;
    type Arguments = Snoozing;

    fn plan(&self, _: &Snoozing, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::LocalWrite, "what is ringing")])
    }

    async fn run(&self, snoozing: Snoozing, permit: Permit) -> Result<String, ToolError> {
        let (asked, language) = (permit.asked(), Language::of(&permit.asked().text));
        let length = given(&snoozing.duration).map(|text| length_in_seconds(text, language)).transpose()?;
        let length = length.map_or(USUAL_SNOOZE, Duration::from_secs);
        let snooze = |book: &mut Book| {
            let (keys, until) = (snoozing.keys(book), &book.now + length);
            if keys.is_empty() {
                return Err(failure(language, "There's nothing to snooze.", "Không có gì để báo lại."));
            }
            let mut is_reminder = true;
            for timer in book.timers.iter_mut().filter(|timer| keys.contains(&timer.key)) {
                timer.run_for(length, book.now.timestamp(), &asked.turn);
                is_reminder = false;
            }
            for alarm in book.alarms.iter_mut().filter(|alarm| keys.contains(&alarm.key)) {
                alarm.check_owner(asked, language)?;
                alarm.snooze(&until, book.now.timestamp());
                is_reminder &= alarm.kind == Kind::Reminder;
            }
            let (length, time) = (say_duration(length, language), say_time(until.time(), language));
            Ok(match is_reminder {
                true => language.either(
                    format!("I'll remind you again in {length}, at {time}."),
                    format!("Tôi sẽ nhắc lại sau {length}, lúc {time}."),
                ),
                false => language.either(
                    format!("Snoozed for {length}, until {time}."),
                    format!("Sẽ báo lại sau {length}, lúc {time}."),
                ),
            })
        };
        self.0.edit(asked, snooze).await
    }
}

pub struct TakeBack(pub Arc<Schedule>);

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Taking {
    #[schemars(with = "String")]
    pub turn: TurnId,
}

#[async_trait]
impl TypedTool for TakeBack {
    const NAME: &'static str = "take_back_clock";
    const DESCRIPTION: &'static str = "Undo the last change to timers, alarms or reminders.";
    const FOR_MODEL: bool = false;
    type Arguments = Taking;

    fn plan(&self, _: &Taking, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::LocalWrite, "your timers, alarms and reminders")])
    }

    async fn run(&self, taking: Taking, permit: Permit) -> Result<String, ToolError> {
        let language = Language::of(&permit.asked().text);
        let too_late = || failure(language, "It's too late to take that back.", "Đã quá muộn để hoàn tác.");
        let (mut was, is) = self.0.take_back(&taking.turn).await?.ok_or_else(too_late)?;
        let old: Vec<_> = was.items().collect();
        let only_removed = is.items().all(|record| old.contains(&record));
        is.items().for_each(|record| was.remove(&record.key));
        Ok(match (was.timers.as_slice(), was.alarms.as_slice()) {
            ([_, ..], []) if only_removed => timers::wording::cancelled(&was.timers, language),
            ([], [_, ..]) if only_removed => alarms::wording::cancelled(&was.alarms, &was.now, language),
            _ => language.either("Okay, it's back as it was.", "Đã trở lại như cũ.").into(),
        })
    }
}
