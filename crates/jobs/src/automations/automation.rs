//! An automation as it is stored.

use std::path::PathBuf;

use clark_language::{Language, When};
use clark_pack::{Mandate, Record};
use clark_protocol::TurnId;
use jiff::Timestamp;
use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::conditions::Conditions;
use crate::tasks::Makers;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Automation {
    /// Never used again, so that what an old one set in motion is not taken for a new one's.
    pub number: u64,
    pub trigger: Trigger,
    pub conditions: Conditions,
    pub action: Action,
    /// It is deleted once it has run.
    pub is_once: bool,
    pub is_vietnamese: bool,
    pub made_by: TurnId,
    pub is_paused: bool,
    pub last: Option<Timestamp>,
    /// Only a schedule has one.
    pub next: Option<Timestamp>,
    /// `next` on the wall clock, if the schedule goes by that. It is what stays true in another time zone.
    pub reading: Option<DateTime>,
    /// When it answered signals in the last hour.
    pub recent: Vec<Timestamp>,
    /// The signal that it did not act on, for the person to run.
    pub offered: Option<Occurrence>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    Schedule(When),
    /// With no name, any timer.
    Timer {
        name: Option<String>,
    },
    Folder(Watch),
    Webhook(Hook),
    /// `event` is such as `push` or `issues.opened`. With none, any event.
    Github {
        hook: Hook,
        event: Option<String>,
    },
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Watch {
    /// With links resolved.
    pub folder: PathBuf,
    /// A changed file counts, and not only a new one.
    pub changes: bool,
}

/// It has no `Debug`, so that the secret cannot reach a log.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Hook {
    pub id: String,
    pub secret: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// With no text, it says only what happened.
    Remind {
        text: Option<String>,
    },
    Task {
        goal: String,
        folder: PathBuf,
        mandate: Mandate,
    },
}

/// One signal, for one automation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Occurrence {
    pub automation: u64,
    pub at: Timestamp,
    /// A sentence for the person. It and the payload are outside text.
    pub summary: Option<String>,
    /// For a task's model.
    pub payload: Option<String>,
    pub files: Vec<PathBuf>,
    pub makers: Makers,
}

impl Automation {
    const PREFIX: &str = "automation/";

    pub fn key(&self) -> String {
        format!("{}{}", Self::PREFIX, self.number)
    }

    pub fn record(&self) -> Record {
        Record { key: self.key(), value: json!(self), due: self.next, ringing: None }
    }

    pub fn of(record: &Record) -> Option<Self> {
        record.key.starts_with(Self::PREFIX).then(|| Self::deserialize(&record.value).ok())?
    }

    pub fn language(&self) -> Language {
        if self.is_vietnamese { Language::Vietnamese } else { Language::English }
    }

    pub fn hook(&self) -> Option<&Hook> {
        match &self.trigger {
            Trigger::Webhook(hook) | Trigger::Github { hook, .. } => Some(hook),
            _ => None,
        }
    }
}

impl Occurrence {
    const PREFIX: &str = "signal/";

    pub fn record(&self) -> Record {
        let key = format!("{}{}", Self::PREFIX, TurnId::random());
        Record { key, value: json!(self), due: Some(self.at), ringing: None }
    }

    pub fn of(record: &Record) -> Option<Self> {
        record.key.starts_with(Self::PREFIX).then(|| Self::deserialize(&record.value).ok())?
    }
}
