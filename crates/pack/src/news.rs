//! What a pack makes known beyond itself. It is stored with the change that caused it, as a record that is due at once
//! for the pack that deals with it, so a crash neither loses it nor makes it twice.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use clark_protocol::TurnId;
use clark_store::Record;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub const AUTOMATIONS: &str = "automations";
pub const INBOX: &str = "inbox";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum News {
    /// For the person. It is spoken unless the hours are quiet, and kept in the inbox.
    Notice(String),
    /// A notice that quotes a request, and so is deleted with its turn. An answer is spoken in quiet hours too.
    OnRequest { turn: TurnId, text: String, is_answer: bool },
    /// Spoken unless the hours are quiet, and not kept.
    Passing(String),
    /// For automations.
    Signal(Signal),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signal {
    /// Such as `timer`.
    pub kind: String,
    pub name: Option<String>,
    /// The turn that set it in motion, by which an automation knows a signal of its own making.
    pub cause: Option<TurnId>,
}

impl News {
    pub(crate) fn into_record(self, now: Timestamp) -> (&'static str, Record) {
        /// Keeps the news of one millisecond in order.
        static MADE: AtomicU64 = AtomicU64::new(0);
        let pack = if matches!(self, Self::Signal(_)) { AUTOMATIONS } else { INBOX };
        let key = format!("news/{:012}-{}", MADE.fetch_add(1, Relaxed), TurnId::random());
        (pack, Record { key, value: json!(self), due: Some(now), ringing: None })
    }

    /// What it says to the person.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Notice(text) | Self::OnRequest { text, .. } | Self::Passing(text) => Some(text),
            Self::Signal(_) => None,
        }
    }

    pub fn of(record: &Record) -> Option<Self> {
        Self::deserialize(&record.value).ok().filter(|_| record.key.starts_with("news/"))
    }
}
