//! The [`Pack`] trait, and the [`Host`] handle that a pack gets.

mod clock;
mod host;
mod news;
mod tool;

use std::sync::Arc;

use async_trait::async_trait;
use clark_protocol::TurnId;
use clark_widgets::View;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

pub use clark_effects::*;
pub use clark_store::{Record, Store, StoreError};
pub use clock::{ManualClock, SystemClock, WallClock};
pub use host::{Host, Lifetime, Surroundings};
pub use news::{AUTOMATIONS, INBOX, News, Signal};
pub use tool::{Nothing, TypedTool, tool};

/// What a pack makes of a sentence, with no model.
#[derive(Clone, Debug, PartialEq)]
pub enum Phrase {
    /// Call one of its tools, through the gate; the result is the answer.
    Call { tool: &'static str, arguments: Value },
    /// Ask for what is missing. `state` comes back with the next sentence, if that comes soon.
    Ask { question: String, state: Value },
}

impl Phrase {
    pub fn call<T: TypedTool<Arguments: Serialize>>(arguments: T::Arguments) -> Self {
        Self::Call { tool: T::NAME, arguments: json!(arguments) }
    }
}

/// A widget whose values stay with its pack, and are read each time that it is drawn.
pub struct LiveView {
    pub view: View,
    /// When the person last added to it. The newest widget has the focus.
    pub at: Timestamp,
}

/// One line of the answer to "what can you do?": a topic and something to say, in each language.
pub struct Ability {
    pub english: [&'static str; 2],
    pub vietnamese: [&'static str; 2],
}

/// An ability: tools, host phrases, and what to do when one of its records falls due.
#[async_trait]
pub trait Pack: Send + Sync {
    /// Also the name that its records are stored under.
    fn name(&self) -> &'static str;

    fn tools(&self) -> Vec<Arc<dyn Tool>>;

    fn abilities(&self) -> &'static [Ability] {
        &[]
    }

    /// Captures a sentence only when it accounts for all of it. It is given drafts too, so it only reads.
    /// `asked` is the state of this pack's question, if the sentence follows one.
    async fn phrase(&self, sentence: &str, asked: Option<&Value>) -> Option<Phrase>;

    /// Whether its phrases are also a widget's, as "tick off milk" is. The widget that has the focus then comes first.
    fn defers_to_focus(&self) -> bool {
        false
    }

    /// The call that takes back what `turn` did, if this pack can: the answer to "cancel that". It only reads.
    async fn take_back(&self, _turn: &TurnId) -> Option<Phrase> {
        None
    }

    /// What it keeps on the screen just now. It is asked again whenever its records change.
    async fn live_view(&self) -> Result<Option<LiveView>, StoreError> {
        Ok(None)
    }

    /// Whether it has work running that Stop would end.
    fn is_working(&self) -> bool {
        false
    }

    /// The record's time has come, perhaps long ago. Unless this removes or reschedules it, it comes again.
    async fn due(&self, _record: Record) -> Result<(), StoreError> {
        Ok(())
    }

    /// The time zone may differ from the one in which its records were scheduled. Nothing has fallen due since.
    async fn follow_zone(&self) -> Result<(), StoreError> {
        Ok(())
    }

    /// Its records are a backup's. What has happened in the world since may have been dealt with already.
    async fn restored(&self) -> Result<(), StoreError> {
        Ok(())
    }

    /// The person has stopped this record's ringing.
    async fn dismiss(&self, _record: Record) -> Result<(), StoreError> {
        Ok(())
    }
}
