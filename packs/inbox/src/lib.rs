//! What waits on the person, notices, and quiet hours.

mod desktop;
mod hours;
mod notices;
mod phrases;
mod quiet;
mod tools;
mod wording;

use std::sync::Arc;

use async_trait::async_trait;
use clark_language::Language;
use clark_pack::{Ability, Host, INBOX, Pack, Phrase, Record, StoreError, Tool, tool};
use clark_protocol::TurnId;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use desktop::Desktop;
pub use hours::QuietHours;
use notices::Notice;

/// What the daemon lends this pack.
#[async_trait]
pub trait Desk: Send + Sync {
    /// The most pressing first.
    async fn waiting(&self) -> Result<Vec<Waiting>, StoreError>;
    fn quiet_hours(&self) -> Option<QuietHours>;
    /// The error is a clause.
    fn set_quiet_hours(&self, hours: Option<QuietHours>) -> Result<(), String>;
    /// For what is said unasked.
    fn language(&self) -> Language;
    /// Opens the inbox in the views that are open.
    fn show(&self);
}

/// It leaves the inbox by being answered, and cannot be dismissed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waiting {
    pub kind: WaitingKind,
    pub text: String,
    pub at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WaitingKind {
    Approval,
    Question,
    /// Kept for want of a model.
    Request,
}

impl WaitingKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Approval => "Waiting for your approval",
            Self::Question => "Waiting for your answer",
            Self::Request => "Kept until I have a model",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contents {
    pub waiting: Vec<Waiting>,
    /// Newest first.
    pub notices: Vec<Listed>,
    /// How many notices undoing would bring back.
    pub dismissed: usize,
    pub is_quiet: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    pub id: String,
    pub text: String,
    pub at: Timestamp,
}

/// Clones are the same inbox.
#[derive(Clone)]
pub struct Inbox(Arc<Shared>);

struct Shared {
    host: Host,
    desk: Arc<dyn Desk>,
    changing: tokio::sync::Mutex<()>,
}

impl Inbox {
    pub fn new(host: Host, desk: Arc<dyn Desk>) -> Self {
        Self(Arc::new(Shared { host, desk, changing: Default::default() }))
    }

    pub async fn contents(&self) -> Result<Contents, StoreError> {
        let all = self.notices().await?;
        let latest = notices::latest_dismissal(&all).cloned();
        let (shown, dismissed): (Vec<_>, Vec<_>) = all.into_iter().partition(|notice| notice.dismissed.is_none());
        Ok(Contents {
            waiting: self.0.desk.waiting().await?,
            notices: shown.into_iter().map(|Notice { id, text, at, .. }| Listed { id, text, at }).collect(),
            dismissed: dismissed.iter().filter(|notice| notice.dismissed == latest).count(),
            is_quiet: self.is_quiet().await?,
        })
    }

    fn now(&self) -> Timestamp {
        self.0.host.now().timestamp()
    }
}

#[async_trait]
impl Pack for Inbox {
    fn name(&self) -> &'static str {
        INBOX
    }

    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        vec![
            tool(tools::Read(self.clone())),
            tool(tools::Dismiss(self.clone())),
            tool(tools::BringBack(self.clone())),
            tool(quiet::SetQuiet(self.clone())),
        ]
    }

    fn abilities(&self) -> &'static [Ability] {
        &[
            Ability { english: ["Inbox", "What did I miss?"], vietnamese: ["Hộp thư", "Tôi đã bỏ lỡ gì?"] },
            Ability {
                english: ["Quiet hours", "Don't disturb me for an hour"],
                vietnamese: ["Giờ yên lặng", "Đừng làm phiền tôi trong một tiếng"],
            },
        ]
    }

    async fn phrase(&self, sentence: &str, asked: Option<&Value>) -> Option<Phrase> {
        phrases::read(self, sentence, asked).await
    }

    async fn take_back(&self, turn: &TurnId) -> Option<Phrase> {
        phrases::take_back(self, turn).await
    }

    async fn due(&self, record: Record) -> Result<(), StoreError> {
        self.fall_due(record.key).await
    }
}
