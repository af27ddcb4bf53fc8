//! The one open change, as it is stored.

use clark_pack::{Host, Record, StoreError};
use clark_widgets::View;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::{Mutex, MutexGuard};

const KEY: &str = "change";
const MOST_NAMED_FILES: usize = 8;

#[derive(Serialize, Deserialize)]
pub struct Change {
    /// The top folder of the person's repository.
    pub project: String,
    pub worktree: String,
    /// The commit that it started from.
    pub base: String,
    pub shown: Option<Shown>,
}

#[derive(Serialize, Deserialize)]
pub struct Shown {
    pub snapshot: Snapshot,
    pub view: View,
    /// In RFC 3339.
    pub at: String,
}

/// The worktree at one moment. A git tree is named by its content, so later edits cannot alter it.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Snapshot {
    pub tree: String,
    /// Those that differ from the base, relative to the project.
    pub files: Vec<String>,
}

pub struct Desk {
    pub host: Host,
    busy: Mutex<()>,
}

impl Desk {
    pub fn new(host: Host) -> Self {
        Self { host, busy: Mutex::new(()) }
    }

    /// Held by a tool while it runs, since background work may call one too.
    pub async fn occupy(&self) -> MutexGuard<'_, ()> {
        self.busy.lock().await
    }

    pub async fn open(&self) -> Result<Option<Change>, StoreError> {
        Ok(self.host.records().await?.pop().and_then(|record| serde_json::from_value(record.value).ok()))
    }

    pub async fn save(&self, change: &Change) -> Result<(), StoreError> {
        let record = Record { key: KEY.into(), value: json!(change), due: None, ringing: None };
        self.host.change(Vec::new(), vec![record]).await
    }

    pub async fn close(&self) -> Result<(), StoreError> {
        self.host.change(vec![KEY.into()], Vec::new()).await
    }
}

/// Few enough to be spoken.
pub fn name_files(files: &[String]) -> String {
    match files.split_at_checked(MOST_NAMED_FILES) {
        Some((named, more)) if !more.is_empty() => format!("{} (+{})", named.join(", "), more.len()),
        _ => files.join(", "),
    }
}
