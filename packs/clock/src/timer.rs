//! A timer as it is stored, and how one is picked out from the others.

use std::time::Duration;

use clark_language::{Language, Sentence, parse_duration};
use clark_pack::{Host, Record, StoreError};
use clark_protocol::TurnId;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Clone, Serialize, Deserialize)]
pub struct Timer {
    #[serde(skip)]
    pub key: String,
    #[serde(skip)]
    pub ringing: bool,
    pub name: Option<String>,
    pub seconds: u64,
    /// The record's own `due` moves on when it starts to ring.
    #[serde(with = "rfc3339")]
    pub ends: Timestamp,
    /// It rings in the language that it was set in.
    #[serde(with = "StoredLanguage")]
    pub language: Language,
    pub set_by: TurnId,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Language", rename_all = "lowercase")]
enum StoredLanguage {
    English,
    Vietnamese,
}

mod rfc3339 {
    use jiff::Timestamp;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(time: &Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(time)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Timestamp, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl Timer {
    pub fn from_record(record: &Record) -> Option<Self> {
        let stored = Self::deserialize(&record.value).ok()?;
        Some(Self { key: record.key.clone(), ringing: record.ringing.is_some(), ..stored })
    }

    pub fn to_record(&self) -> Record {
        Record { key: self.key.clone(), value: json!(self), due: Some(self.ends), ringing: None }
    }

    pub fn length(&self) -> Duration {
        Duration::from_secs(self.seconds)
    }
}

/// The first to end comes first.
pub async fn load(host: &Host) -> Result<Vec<Timer>, StoreError> {
    let mut timers: Vec<Timer> = host.records().await?.iter().filter_map(Timer::from_record).collect();
    timers.sort_by_key(|timer| timer.ends);
    Ok(timers)
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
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
    /// Small models fill optional fields with empty text.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref().map(str::trim).filter(|name| !name.is_empty())
    }

    pub fn duration(&self) -> Option<&str> {
        self.duration.as_deref().filter(|duration| !duration.trim().is_empty())
    }

    /// "Egg" finds "boiled eggs", unless a timer has just that name.
    pub fn select(&self, mut timers: Vec<Timer>) -> Vec<Timer> {
        if let Some(keys) = &self.keys {
            timers.retain(|timer| keys.contains(&timer.key));
        }
        if let Some(length) = self.duration().map(parse_duration) {
            timers.retain(|timer| length.map(whole_seconds) == Some(timer.seconds));
        }
        if let Some(wanted) = self.name().map(stems) {
            let name = |timer: &Timer| stems(timer.name.as_deref().unwrap_or_default());
            timers.retain(|timer| !wanted.is_empty() && wanted.iter().all(|stem| name(timer).contains(stem)));
            if timers.iter().any(|timer| name(timer) == wanted) {
                timers.retain(|timer| name(timer) == wanted);
            }
        }
        timers
    }
}

pub fn whole_seconds(length: Duration) -> u64 {
    length.as_secs_f64().round() as u64
}

fn stems(name: &str) -> Vec<String> {
    let Some(sentence) = Sentence::new(name) else { return Vec::new() };
    let words = sentence.words().iter().filter(|word| !matches!(word.as_str(), "the" | "my" | "timer"));
    words.map(|word| word.trim_end_matches(['s', '\'']).trim_end_matches('e').to_owned()).collect()
}
