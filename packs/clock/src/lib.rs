//! The time, the date and timers, in English and Vietnamese, with no model.

mod calendar;
mod face;
mod phrases;
mod schedule;
mod timer;
mod timer_tools;
mod wording;

use std::sync::Arc;

use async_trait::async_trait;
use clark_pack::{Host, LiveView, Pack, Phrase, Record, StoreError, Tool, tool};
use clark_protocol::TurnId;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use calendar::{GetDate, GetTime};
use phrases::Phrases;
use schedule::Schedule;
use timer_tools::{CancelTimer, ListTimers, SetTimer};

pub const NAME: &str = "clock";

pub struct Clock {
    schedule: Arc<Schedule>,
    phrases: Phrases,
}

impl Clock {
    pub fn new(host: Host) -> Self {
        Self { phrases: Phrases::new(host.clone()), schedule: Arc::new(Schedule::new(host)) }
    }
}

#[async_trait]
impl Pack for Clock {
    fn name(&self) -> &'static str {
        NAME
    }

    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        let host = &self.schedule.host;
        vec![
            tool(GetTime(host.clone())),
            tool(GetDate(host.clone())),
            tool(SetTimer(self.schedule.clone())),
            tool(ListTimers(host.clone())),
            tool(CancelTimer(self.schedule.clone())),
        ]
    }

    async fn phrase(&self, sentence: &str, asked: Option<&Value>) -> Option<Phrase> {
        self.phrases.read(sentence, asked).await
    }

    async fn take_back(&self, turn: &TurnId) -> Option<Phrase> {
        let timers = timer::load(&self.schedule.host).await.ok()?;
        let keys: Vec<_> = timers.into_iter().filter(|timer| timer.set_by == *turn).map(|timer| timer.key).collect();
        (!keys.is_empty()).then(|| phrases::cancel(keys))
    }

    async fn live_view(&self) -> Result<Option<LiveView>, StoreError> {
        Ok(face::of(timer::load(&self.schedule.host).await?))
    }

    async fn due(&self, record: Record) -> Result<(), StoreError> {
        self.schedule.fall_due(record.key).await
    }

    async fn dismiss(&self, record: Record) -> Result<(), StoreError> {
        self.schedule.dismiss(record.key).await
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimerInfo {
    pub name: Option<String>,
    /// As set.
    pub seconds: u64,
    /// When it ends or ended, in RFC 3339.
    pub due: String,
    pub ringing: bool,
}

/// The first to end comes first.
pub async fn timers(host: &Host) -> Result<Vec<TimerInfo>, StoreError> {
    let info = |timer: timer::Timer| TimerInfo {
        due: timer.ends.to_string(),
        name: timer.name,
        seconds: timer.seconds,
        ringing: timer.ringing,
    };
    Ok(timer::load(host).await?.into_iter().map(info).collect())
}
