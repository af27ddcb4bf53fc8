//! The time, the date, timers, alarms and reminders, in English and Vietnamese, with no model.

mod alarms;
mod book;
mod calendar;
mod face;
mod phrases;
mod places;
mod schedule;
mod second_thoughts;
mod timers;
mod words;

use std::sync::Arc;

use async_trait::async_trait;
use clark_language::{Grammar, Sentence};
use clark_pack::{Ability, Host, LiveView, Pack, Phrase, Record, StoreError, Tool, tool};
use clark_protocol::TurnId;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use alarms::changing::ChangeAlarm;
use alarms::setting::{SetAlarm, SetReminder};
use alarms::which::ListAlarms;
use book::Book;
use calendar::{GetDate, GetTime};
use phrases::Heard;
use schedule::{LastChange, Schedule};
use second_thoughts::{Snooze, TakeBack, Taking};
use timers::changing::ChangeTimer;
use timers::timer::Timer;
use timers::tools::{CancelTimer, ListTimers, SetTimer};

pub const NAME: &str = "clock";

pub struct Clock {
    schedule: Arc<Schedule>,
    grammar: Grammar,
}

impl Clock {
    pub fn new(host: Host) -> Self {
        places::prepare();
        Self { grammar: phrases::grammar(), schedule: Arc::new(Schedule::new(host)) }
    }
}

#[async_trait]
impl Pack for Clock {
    fn name(&self) -> &'static str {
        NAME
    }

    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        let (host, schedule) = (&self.schedule.host, &self.schedule);
        vec![
            tool(GetTime(host.clone())),
            tool(GetDate(host.clone())),
            tool(SetTimer(schedule.clone())),
            tool(ListTimers(host.clone())),
            tool(CancelTimer(schedule.clone())),
            tool(ChangeTimer(schedule.clone())),
            tool(SetAlarm(schedule.clone())),
            tool(SetReminder(schedule.clone())),
            tool(ListAlarms(host.clone())),
            tool(ChangeAlarm(schedule.clone())),
            tool(Snooze(schedule.clone())),
            tool(TakeBack(schedule.clone())),
        ]
    }

    fn abilities(&self) -> &'static [Ability] {
        &[
            Ability {
                english: ["Timers", "Set a pasta timer for 10 minutes"],
                vietnamese: ["Hẹn giờ", "Hẹn giờ 10 phút"],
            },
            Ability {
                english: ["Alarms", "Wake me at 7 every weekday"],
                vietnamese: ["Báo thức", "Đặt báo thức 6 giờ sáng mai"],
            },
            Ability {
                english: ["Reminders", "Remind me to call Mom at 5"],
                vietnamese: ["Lời nhắc", "Nhắc tôi gọi cho mẹ lúc 5 giờ chiều"],
            },
            Ability {
                english: ["The time", "What time is it in Tokyo?"],
                vietnamese: ["Xem giờ", "Ở Tokyo bây giờ là mấy giờ?"],
            },
        ]
    }

    async fn phrase(&self, text: &str, asked: Option<&Value>) -> Option<Phrase> {
        let sentence = Sentence::new(text)?.without_fillers();
        Heard { text, sentence, grammar: &self.grammar, host: &self.schedule.host }.phrase(asked).await
    }

    async fn take_back(&self, turn: &TurnId) -> Option<Phrase> {
        let host = &self.schedule.host;
        let last = LastChange::among(&host.records().await.ok()?, host.now().timestamp())?;
        (last.turn == *turn).then(|| Phrase::call::<TakeBack>(Taking { turn: last.turn }))
    }

    async fn live_view(&self) -> Result<Option<LiveView>, StoreError> {
        Ok(face::of(Book::load(&self.schedule.host).await?))
    }

    async fn due(&self, record: Record) -> Result<(), StoreError> {
        self.schedule.fall_due(record).await
    }

    async fn dismiss(&self, record: Record) -> Result<(), StoreError> {
        self.schedule.dismiss(&record.key).await
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimerInfo {
    pub name: Option<String>,
    /// As set.
    pub seconds: u64,
    /// When it ends or ended, in RFC 3339. For a paused one, when it would end if it resumed now.
    pub due: String,
    pub ringing: bool,
    #[serde(default)]
    pub paused: bool,
}

/// The first to end comes first.
pub async fn timers(host: &Host) -> Result<Vec<TimerInfo>, StoreError> {
    let info = |timer: Timer| TimerInfo {
        due: timer.ends.to_string(),
        name: timer.name,
        seconds: timer.seconds,
        ringing: timer.ring.is_some(),
        paused: timer.paused.is_some(),
    };
    Ok(Book::load(host).await?.timers.into_iter().map(info).collect())
}
