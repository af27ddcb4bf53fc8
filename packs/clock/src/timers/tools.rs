//! The tools that set, list and cancel timers.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use clark_language::Language::{self, English, Vietnamese};
use clark_language::{Sentence, parse_duration};
use clark_pack::{Host, Permit, Site, ToolError, TypedTool};
use clark_protocol::{Category, Effect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::timer::{Timer, Which, whole_seconds};
use super::wording;
use crate::book::Book;
use crate::schedule::Schedule;
use crate::words::{daemon_caveat, pieces};

pub const CUES: &str = "count_down timer countdown minute second hour hẹn_giờ đếm_ngược phút giây tiếng";
const MOST_TIMERS: usize = 100;
const MOST_DAYS: u64 = 7;
pub const LONGEST: Duration = Duration::from_hours(24 * MOST_DAYS);
const LONGEST_NAME: usize = 40;

pub enum Refusal {
    Unreadable,
    TooShort,
    TooLong,
    LongName,
    TooMany,
    NotThatMuch,
}

impl Refusal {
    pub fn said_in(self, language: Language) -> ToolError {
        ToolError::Failed(match (self, language) {
            (Self::Unreadable, English) => "I need a length with its unit, such as 5 minutes.".into(),
            (Self::Unreadable, Vietnamese) => "Tôi cần thời lượng kèm đơn vị, ví dụ 5 phút.".into(),
            (Self::TooShort, English) => "A timer has to run for at least one second.".into(),
            (Self::TooShort, Vietnamese) => "Hẹn giờ phải dài ít nhất một giây.".into(),
            (Self::TooLong, English) => format!("A timer can run for {MOST_DAYS} days at most."),
            (Self::TooLong, Vietnamese) => format!("Hẹn giờ chỉ dài tối đa {MOST_DAYS} ngày."),
            (Self::NotThatMuch, English) => "The timer doesn't have that much left, so I haven't changed it.".into(),
            (Self::NotThatMuch, Vietnamese) => "Hẹn giờ không còn nhiều như vậy, nên tôi chưa thay đổi gì.".into(),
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
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[schemars(skip)]
    pub is_alarm: bool,
}

pub fn length_in_seconds(text: &str, language: Language) -> Result<u64, ToolError> {
    let is_negative =
        |text: Sentence| text.words().first().is_some_and(|word| ["minus", "negative", "âm"].contains(&word.as_str()));
    let refusal = match parse_duration(text) {
        None if Sentence::new(text).is_some_and(is_negative) => Refusal::TooShort,
        None => Refusal::Unreadable,
        Some(length) if length < Duration::from_secs(1) => Refusal::TooShort,
        Some(length) if length > LONGEST => Refusal::TooLong,
        Some(length) => return Ok(whole_seconds(length)),
    };
    Err(refusal.said_in(language))
}

impl Setting {
    /// Without the word "timer", which every answer adds.
    fn name(&self) -> Result<Option<String>, Refusal> {
        let given = self.name.as_deref().unwrap_or_default();
        if given.chars().nth(LONGEST_NAME).is_some() {
            return Err(Refusal::LongName);
        }
        let name: Vec<_> = pieces(given).filter(|word| !word.eq_ignore_ascii_case("timer")).collect();
        Ok(Some(name.join(" ")).filter(|name| name.contains(char::is_alphanumeric)))
    }
}

#[async_trait]
impl TypedTool for SetTimer {
    const NAME: &'static str = "set_timer";
    const DESCRIPTION: &'static str = "Start a timer. duration is like \"1 hour 5 minutes\".";
    const CUES: &'static str = CUES;
    type Arguments = Setting;

    fn plan(&self, _: &Setting, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(touches(Category::LocalWrite))
    }

    async fn run(&self, setting: Setting, permit: Permit) -> Result<String, ToolError> {
        let language = Language::of(&permit.asked().text);
        let refuse = |refusal: Refusal| refusal.said_in(language);
        let (name, seconds) = (setting.name().map_err(refuse)?, length_in_seconds(&setting.duration, language)?);
        let set = |book: &mut Book| {
            if book.timers.len() >= MOST_TIMERS {
                return Err(refuse(Refusal::TooMany));
            }
            let (set_by, ends) = (permit.asked().turn.clone(), book.now.timestamp() + Duration::from_secs(seconds));
            let (key, is_alarm) = (book.free_key(&set_by.to_string()), setting.is_alarm);
            let timer =
                Timer { key, ring: None, name, seconds, ends, paused: None, changed: None, is_alarm, language, set_by };
            let answer = wording::set(&timer, &book.now);
            book.timers.push(timer);
            Ok(answer)
        };
        Ok(self.0.edit(permit.asked(), set).await? + daemon_caveat(&self.0.host, language))
    }
}

pub struct ListTimers(pub Host);

#[async_trait]
impl TypedTool for ListTimers {
    const NAME: &'static str = "list_timers";
    const DESCRIPTION: &'static str = "Time left on timers.";
    const CUES: &'static str = CUES;
    type Arguments = Which;

    fn plan(&self, _: &Which, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(touches(Category::Read))
    }

    async fn run(&self, which: Which, permit: Permit) -> Result<String, ToolError> {
        let (now, language) = (self.0.now().timestamp(), Language::of(&permit.asked().text));
        let timers = Book::load(&self.0).await?.timers;
        Ok(match which.select(&timers).as_slice() {
            [] => wording::not_found(&which, &timers, now, language),
            chosen => wording::status(chosen, now, language),
        })
    }
}

pub struct CancelTimer(pub Arc<Schedule>);

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Choosing {
    #[serde(flatten)]
    pub which: Which,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub all: Option<bool>,
}

impl Choosing {
    /// The timers that are meant, or else those to choose from. Any that the request `suits` come before the rest.
    pub fn resolve(&self, timers: &[Timer], suits: impl Fn(&Timer) -> bool) -> Result<Vec<Timer>, Vec<Timer>> {
        let mut chosen = self.which.select(timers);
        if self.all == Some(true) || self.which.keys.is_some() {
            return Ok(chosen);
        }
        if chosen.iter().any(&suits) {
            chosen.retain(suits);
        }
        if chosen.len() > 1 && chosen.iter().any(|timer| timer.ring.is_none()) { Err(chosen) } else { Ok(chosen) }
    }

    pub fn pick(
        &self,
        book: &Book,
        suits: impl Fn(&Timer) -> bool,
        language: Language,
    ) -> Result<Vec<Timer>, ToolError> {
        let now = book.now.timestamp();
        match self.resolve(&book.timers, suits) {
            Ok(chosen) if !chosen.is_empty() => Ok(chosen),
            Ok(_) => Err(ToolError::Failed(wording::not_found(&self.which, &book.timers, now, language))),
            Err(options) => Err(ToolError::Failed(wording::which_one(&options, now, language))),
        }
    }
}

#[async_trait]
impl TypedTool for CancelTimer {
    const NAME: &'static str = "cancel_timer";
    const DESCRIPTION: &'static str = "Cancel a timer, or all.";
    const CUES: &'static str = CUES;
    type Arguments = Choosing;

    fn plan(&self, _: &Choosing, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(touches(Category::LocalWrite))
    }

    async fn run(&self, choosing: Choosing, permit: Permit) -> Result<String, ToolError> {
        let language = Language::of(&permit.asked().text);
        let cancel = |book: &mut Book| {
            let chosen = choosing.pick(book, |timer| timer.ring.is_some(), language)?;
            chosen.iter().for_each(|timer| book.remove(&timer.key));
            Ok(wording::cancelled(&chosen, language))
        };
        self.0.edit(permit.asked(), cancel).await
    }
}

pub fn touches(category: Category) -> Vec<Effect> {
    vec![Effect::new(category, "your timers")]
}
