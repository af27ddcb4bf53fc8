//! What a pack makes known beyond itself. It is stored with the change that caused it, as a record that is due at once
//! for the pack that deals with it, so a crash neither loses it nor makes it twice.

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
        let pack = if matches!(self, Self::Notice(_)) { INBOX } else { AUTOMATIONS };
        (pack, Record { key: format!("news/{}", TurnId::random()), value: json!(self), due: Some(now), ringing: None })
    }

    pub fn of(record: &Record) -> Option<Self> {
        Self::deserialize(&record.value).ok().filter(|_| record.key.starts_with("news/"))
    }
}
