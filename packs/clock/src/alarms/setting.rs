//! The tools that set alarms and reminders.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use clark_language::{Language, Purpose, TimePhrase, Unsettled, When};
use clark_pack::{Permit, Site, ToolError, TypedTool};
use clark_protocol::{Category, Effect, Input};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::alarm::{Alarm, Kind, Stage};
use super::wording;
use crate::book::Book;
use crate::schedule::Schedule;
use crate::words::{daemon_caveat, failure, given, pieces};

const MOST_ALARMS: usize = 500;
/// Programs and automations are counted apart, so that they cannot use up the room.
const MOST_FROM_OTHERS: usize = 50;
const LONGEST_TEXT: usize = 500;
const SHORTEST_REPEAT: Duration = Duration::from_mins(1);
const SHORTEST_REPEAT_FROM_OTHERS: Duration = Duration::from_hours(1);

pub fn touches(category: Category) -> Vec<Effect> {
    vec![Effect::new(category, "your alarms and reminders")]
}

pub fn read_time(text: &str, language: Language) -> Result<TimePhrase, ToolError> {
    TimePhrase::parse(text).ok_or_else(|| {
        failure(
            language,
            "I need a time such as \"in 20 minutes\", \"tomorrow at 7 am\" or \"every Monday at 9 am\".",
            "Tôi cần thời gian như \"20 phút nữa\", \"7 giờ sáng mai\" hoặc \"9 giờ sáng thứ Hai hằng tuần\".",
        )
    })
}

/// Refuses a time that cannot be kept.
pub fn checked(when: Result<When, Unsettled>, language: Language) -> Result<When, ToolError> {
    let when = when.map_err(|why| ToolError::Failed(wording::unsettled(why, language).into()))?;
    if when.interval().is_some_and(|interval| interval < SHORTEST_REPEAT) {
        return Err(failure(
            language,
            "It can repeat once a minute at most.",
            "Chỉ có thể lặp lại tối đa mỗi phút một lần.",
        ));
    }
    Ok(when)
}

/// Puts it in the book, in place of any that is just the same.
pub fn add(book: &mut Book, alarm: Option<Alarm>, language: Language) -> Result<Alarm, ToolError> {
    let alarm = alarm.ok_or_else(|| ToolError::Failed(wording::unsettled(Unsettled::Past, language).into()))?;
    // An alarm sounds through quiet hours, so nothing but the person may make one that keeps coming back.
    let nags = alarm.when.interval().is_some_and(|interval| interval < SHORTEST_REPEAT_FROM_OTHERS);
    if !alarm.is_persons && (nags || (alarm.kind == Kind::Alarm && alarm.when.repeats())) {
        return Err(failure(
            language,
            "Only the person can set a repeating alarm, or a reminder for more often than hourly.",
            "Chỉ người dùng mới có thể đặt báo thức lặp lại, hoặc lời nhắc dày hơn mỗi giờ.",
        ));
    }
    let (said, now) = (alarm.when.say(&book.now, language), &book.now);
    book.alarms.retain(|it| {
        (it.kind, it.stage, &it.text, it.next, it.is_persons)
            != (alarm.kind, Stage::Waiting, &alarm.text, alarm.next, alarm.is_persons)
            || it.when.say(now, language) != said
    });
    let most = if alarm.is_persons { MOST_ALARMS } else { MOST_FROM_OTHERS };
    if book.alarms.iter().filter(|it| it.stage == Stage::Waiting && it.is_persons == alarm.is_persons).count() >= most {
        return Err(failure(
            language,
            &format!("You already have {most} alarms and reminders. Cancel one first."),
            &format!("Bạn đã có {most} báo thức và lời nhắc. Hãy hủy bớt một cái trước."),
        ));
    }
    book.alarms.push(alarm.clone());
    Ok(alarm)
}

async fn set(
    schedule: &Schedule,
    asked: &Input,
    purpose: Purpose,
    times: Vec<&String>,
    text: Option<&str>,
    language: Option<Language>,
) -> Result<String, ToolError> {
    let language = language.unwrap_or_else(|| Language::of(&asked.text));
    if text.is_some_and(|text| text.chars().nth(LONGEST_TEXT).is_some()) {
        return Err(failure(
            language,
            &format!("Its text can have {LONGEST_TEXT} characters at most."),
            &format!("Nội dung chỉ dài tối đa {LONGEST_TEXT} ký tự."),
        ));
    }
    let text = text.map(|text| pieces(text).collect::<Vec<_>>().join(" "));
    let kind = if purpose == Purpose::Reminder { Kind::Reminder } else { Kind::Alarm };
    let times = times.into_iter().map(|time| read_time(time, language)).collect::<Result<Vec<_>, _>>()?;
    let set = |book: &mut Book| {
        let mut made = Vec::new();
        for time in TimePhrase::shared(&times) {
            let when = checked(time.resolve(&book.now, purpose), language)?;
            let alarm = Alarm::new(kind, text.clone(), when, asked, language, book);
            made.push(add(book, alarm, language)?);
        }
        Ok(wording::set(&made, &book.now, language))
    };
    Ok(schedule.edit(asked, set).await? + daemon_caveat(&schedule.host, language))
}

pub struct SetAlarm(pub Arc<Schedule>);

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct AlarmSetting {
    pub when: String,
    pub name: Option<String>,
    // The other times in the same sentence. A model calls again.
    #[serde(default)]
    #[schemars(skip)]
    pub also: Vec<String>,
    #[serde(default)]
    #[schemars(skip)]
    pub is_for_waking: bool,
    // That of the request, since an answer such as "7:30" has none.
    #[schemars(skip)]
    pub language: Option<Language>,
}

impl AlarmSetting {
    pub fn purpose(&self) -> Purpose {
        if self.is_for_waking { Purpose::Waking } else { Purpose::Alarm }
    }
}

#[async_trait]
impl TypedTool for SetAlarm {
    const NAME: &'static str = "set_alarm";
    const DESCRIPTION: &'static str =
        "Set an alarm. when is like \"tomorrow at 7 am\" or \"every weekday at 6:30 am\".";
    const CUES: &'static str = "be_up sleep oversleep alarm wake get_up báo_thức đánh_thức dậy";
    type Arguments = AlarmSetting;

    fn plan(&self, _: &AlarmSetting, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(touches(Category::LocalWrite))
    }

    async fn run(&self, setting: AlarmSetting, permit: Permit) -> Result<String, ToolError> {
        let times = [&setting.when].into_iter().chain(&setting.also).collect();
        set(&self.0, permit.asked(), setting.purpose(), times, given(&setting.name), setting.language).await
    }
}

pub struct SetReminder(pub Arc<Schedule>);

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ReminderSetting {
    pub when: String,
    pub text: String,
    #[schemars(skip)]
    pub language: Option<Language>,
}

#[async_trait]
impl TypedTool for SetReminder {
    const NAME: &'static str = "set_reminder";
    const DESCRIPTION: &'static str =
        "Say text later. when is like \"in 2 hours\", \"Friday at 5 pm\" or \"every day at 9 am\".";
    const CUES: &'static str = "ping make_sure bảo_tôi remind reminder forget notify alert nudge nhắc quên";
    type Arguments = ReminderSetting;

    fn plan(&self, _: &ReminderSetting, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(touches(Category::LocalWrite))
    }

    async fn run(
        &self,
        ReminderSetting { when, text, language }: ReminderSetting,
        permit: Permit,
    ) -> Result<String, ToolError> {
        if pieces(&text).next().is_none() {
            return Err(ToolError::Failed(wording::about_what(Language::of(&permit.asked().text)).into()));
        }
        set(&self.0, permit.asked(), Purpose::Reminder, vec![&when], Some(&text), language).await
    }
}
