//! Everything that the pack keeps, read from its records and written back to them.

use std::time::Duration;

use clark_pack::{Host, News, Record, StoreError};
use jiff::{Timestamp, ZonedDateTime};
use serde_json::Value;

use crate::alarms::alarm::{Alarm, Stage};
use crate::timers::timer::Timer;

/// No event tells of a change of time zone, so while there are alarms one record falls due this often.
const ZONE_CHECK_SECONDS: i64 = 5 * 60;
const ZONE_CHECK: &str = "zone";

/// What a timer or an alarm is announcing, and when it gives up.
#[derive(Clone, PartialEq)]
pub struct Ring {
    pub words: String,
    pub until: Timestamp,
}

impl Ring {
    pub const LASTS: Duration = Duration::from_mins(5);
    /// What came longer ago than this is old news.
    pub const STALE_AFTER: Duration = Duration::from_mins(15);

    pub fn of(record: &Record) -> Option<Self> {
        Some(Self { words: record.ringing.clone()?, until: record.due? })
    }

    pub fn record(ring: Option<&Self>, key: &str, value: Value, due: Option<Timestamp>) -> Record {
        let (due, ringing) = (ring.map(|ring| ring.until).or(due), ring.map(|ring| ring.words.clone()));
        Record { key: key.into(), value, due, ringing }
    }
}

pub struct Book {
    /// To the millisecond, as the store keeps due times.
    pub now: ZonedDateTime,
    /// The first to end comes first, and paused ones last.
    pub timers: Vec<Timer>,
    /// Soonest first.
    pub alarms: Vec<Alarm>,
    /// To be stored with the changes.
    pub news: Vec<News>,
}

impl Book {
    pub async fn load(host: &Host) -> Result<Self, StoreError> {
        Ok(Self::of(&host.records().await?, host.now()))
    }

    pub fn of(records: &[Record], now: ZonedDateTime) -> Self {
        let now = &now - Duration::from_nanos(now.subsec_nanosecond() as u64 % 1_000_000);
        let mut timers: Vec<_> = records.iter().filter_map(|record| Timer::from_record(record, &now)).collect();
        let mut alarms: Vec<_> = records.iter().filter_map(|record| Alarm::from_record(record, &now)).collect();
        timers.sort_by_key(|timer| (timer.paused.is_some(), timer.ends));
        alarms.sort_by_key(|alarm| alarm.next);
        Self { now, timers, alarms, news: Vec::new() }
    }

    pub fn records(&self) -> Vec<Record> {
        let check = (self.now.timestamp().as_second() / ZONE_CHECK_SECONDS + 1) * ZONE_CHECK_SECONDS;
        let check = Ring::record(None, ZONE_CHECK, Value::Null, Timestamp::from_second(check).ok());
        let check = self.alarms.iter().any(|alarm| alarm.stage == Stage::Waiting).then_some(check);
        self.items().chain(check).collect()
    }

    /// The records of the timers and alarms alone.
    pub fn items(&self) -> impl Iterator<Item = Record> {
        self.timers.iter().map(Timer::to_record).chain(self.alarms.iter().map(Alarm::to_record))
    }

    pub fn remove(&mut self, key: &str) {
        self.timers.retain(|timer| timer.key != key);
        self.alarms.retain(|alarm| alarm.key != key);
    }

    /// A key that begins with `stem` and that nothing has.
    pub fn free_key(&self, stem: &str) -> String {
        let taken: Vec<_> = self.timers.iter().map(|it| &it.key).chain(self.alarms.iter().map(|it| &it.key)).collect();
        (0..=taken.len()).map(|count| format!("{stem}/{count}")).find(|key| !taken.contains(&key)).unwrap_or_default()
    }
}
