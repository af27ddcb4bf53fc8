//! The tools that set, list and cancel timers.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use clark_language::Language::{self, English, Vietnamese};
use clark_language::{Sentence, parse_duration};
use clark_pack::{Host, Lifetime, Permit, Site, ToolError, TypedTool};
use clark_protocol::{Category, Effect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::schedule::{MOST_TIMERS, Schedule};
use crate::timer::{self, Timer, Which, whole_seconds};
use crate::wording;

const MOST_DAYS: u64 = 7;
const LONGEST_NAME: usize = 40;

enum Refusal {
    Unreadable,
    TooShort,
    TooLong,
    LongName,
    TooMany,
}

impl Refusal {
    fn said_in(self, language: Language) -> ToolError {
        ToolError::Failed(match (self, language) {
            (Self::Unreadable, English) => "I need a length with its unit, such as 5 minutes.".into(),
            (Self::Unreadable, Vietnamese) => "Tôi cần thời lượng kèm đơn vị, ví dụ 5 phút.".into(),
            (Self::TooShort, English) => "A timer has to run for at least one second.".into(),
            (Self::TooShort, Vietnamese) => "Hẹn giờ phải dài ít nhất một giây.".into(),
            (Self::TooLong, English) => format!("A timer can run for {MOST_DAYS} days at most."),
            (Self::TooLong, Vietnamese) => format!("Hẹn giờ chỉ dài tối đa {MOST_DAYS} ngày."),
            (Self::LongName, English) => format!("A timer's name can have {LONGEST_NAME} characters at most."),
            (Self::LongName, Vietnamese) => format!("Tên hẹn giờ chỉ dài tối đa {LONGEST_NAME} ký tự."),
            (Self::TooMany, English) => format!("You already have {MOST_TIMERS} timers. Cancel one first."),
            (Self::TooMany, Vietnamese) => format!("Bạn đã có {MOST_TIMERS} hẹn giờ. Hãy hủy bớt một cái trước."),
        })
    }
}

pub struct SetTimer(pub Arc<Schedule>);

// The length is text, since a small model copies "1 hour 5 minutes" more surely than it multiplies.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Setting {
    pub duration: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

impl Setting {
    fn seconds(&self) -> Result<u64, Refusal> {
        let is_negative = |text: Sentence| {
            text.words().first().is_some_and(|word| ["minus", "negative", "âm"].contains(&word.as_str()))
        };
        match parse_duration(&self.duration) {
            None if Sentence::new(&self.duration).is_some_and(is_negative) => Err(Refusal::TooShort),
            None => Err(Refusal::Unreadable),
            Some(length) if length < Duration::from_secs(1) => Err(Refusal::TooShort),
            Some(length) if length > Duration::from_hours(24 * MOST_DAYS) => Err(Refusal::TooLong),
            Some(length) => Ok(whole_seconds(length)),
        }
    }

    /// Without the word "timer", which every answer adds.
    fn name(&self) -> Result<Option<String>, Refusal> {
        let given = self.name.as_deref().unwrap_or_default();
        if given.chars().nth(LONGEST_NAME).is_some() {
            return Err(Refusal::LongName);
        }
        let words = given.split(|c: char| c.is_whitespace() || c.is_control());
        let name: Vec<_> = words.filter(|word| !word.is_empty() && !word.eq_ignore_ascii_case("timer")).collect();
        Ok(Some(name.join(" ")).filter(|name| name.contains(char::is_alphanumeric)))
    }
}

#[async_trait]
impl TypedTool for SetTimer {
    const NAME: &'static str = "set_timer";
    const DESCRIPTION: &'static str = "Start a timer. duration is like \"1 hour 5 minutes\".";
    type Arguments = Setting;

    fn plan(&self, _: &Setting, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(touches(Category::LocalWrite))
    }

    async fn run(&self, setting: Setting, permit: Permit) -> Result<String, ToolError> {
        let language = Language::of(&permit.asked().text);
        let refuse = |refusal: Refusal| refusal.said_in(language);
        let (name, seconds) = (setting.name().map_err(refuse)?, setting.seconds().map_err(refuse)?);
        let timer = self.0.set(name, seconds, permit.asked()).await?.ok_or_else(|| refuse(Refusal::TooMany))?;
        let caveat = match (self.0.host.lifetime(), language) {
            (Lifetime::Daemon, _) => "",
            (Lifetime::OneMessage, English) => " It needs the daemon running to ring: start it with `clark`.",
            (Lifetime::OneMessage, Vietnamese) => " Chuông chỉ reo khi daemon đang chạy: hãy chạy `clark`.",
        };
        Ok(wording::set(&timer) + caveat)
    }
}

pub struct ListTimers(pub Host);

#[async_trait]
impl TypedTool for ListTimers {
    const NAME: &'static str = "list_timers";
    const DESCRIPTION: &'static str = "Time left on timers.";
    type Arguments = Which;

    fn plan(&self, _: &Which, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(touches(Category::Read))
    }

    async fn run(&self, which: Which, permit: Permit) -> Result<String, ToolError> {
        let (now, language) = (self.0.now().timestamp(), Language::of(&permit.asked().text));
        let timers = timer::load(&self.0).await?;
        Ok(match which.select(timers.clone()).as_slice() {
            [] => wording::not_found(&which, &timers, now, language),
            chosen => wording::status(chosen, now, language),
        })
    }
}

pub struct CancelTimer(pub Arc<Schedule>);

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Cancelling {
    #[serde(flatten)]
    pub which: Which,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub all: Option<bool>,
}

impl Cancelling {
    /// The timers that are meant, or else those to choose from.
    pub fn resolve(&self, timers: Vec<Timer>) -> Result<Vec<Timer>, Vec<Timer>> {
        let mut chosen = self.which.select(timers);
        if self.all == Some(true) || self.which.keys.is_some() {
            return Ok(chosen);
        }
        // While any of them rings, that is the one meant.
        if chosen.iter().any(|timer| timer.ringing) {
            chosen.retain(|timer| timer.ringing);
        } else if chosen.len() > 1 {
            return Err(chosen);
        }
        Ok(chosen)
    }
}

#[async_trait]
impl TypedTool for CancelTimer {
    const NAME: &'static str = "cancel_timer";
    const DESCRIPTION: &'static str = "Cancel a timer, or all.";
    type Arguments = Cancelling;

    fn plan(&self, _: &Cancelling, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(touches(Category::LocalWrite))
    }

    async fn run(&self, cancelling: Cancelling, permit: Permit) -> Result<String, ToolError> {
        let (now, language) = (self.0.host.now().timestamp(), Language::of(&permit.asked().text));
        let choose = |timers: Vec<Timer>| match cancelling.resolve(timers.clone()) {
            Ok(chosen) if !chosen.is_empty() => Ok(chosen),
            Ok(_) => Err(ToolError::Failed(wording::not_found(&cancelling.which, &timers, now, language))),
            Err(options) => Err(ToolError::Failed(wording::which_one(&options, now, language))),
        };
        Ok(wording::cancelled(&self.0.cancel(choose).await?, language))
    }
}

fn touches(category: Category) -> Vec<Effect> {
    vec![Effect::new(category, "your timers")]
}
