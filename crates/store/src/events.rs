//! The numbered events, by which a client resumes after a gap.

use clark_protocol::{ConversationId, Message, TurnId};
use serde::Serialize;
use tokio::sync::watch;

use crate::turns::message;
use crate::{Result, Store};

#[derive(Clone, Debug, Serialize)]
pub struct StoredEvent {
    #[serde(skip)]
    pub seq: i64,
    pub conversation: ConversationId,
    pub turn: TurnId,
    #[serde(flatten)]
    pub change: Change,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Change {
    /// `replaces` is the earlier turn that held the first half of this one's request.
    Message { message: Message, replaces: Option<TurnId> },
    /// The reply was cut short after this many bytes.
    Heard { offset: Option<u32> },
}

impl Store {
    pub async fn events_after(&self, seq: i64, count: u32) -> Result<Vec<StoredEvent>> {
        self.run(move |db| {
            db.prepare_cached(
                "SELECT author, class, parts, seq, kind, conversation, turn, replaces, heard FROM events
                 JOIN messages ON messages.id = message JOIN turns ON turns.id = turn
                 WHERE seq > ? ORDER BY seq LIMIT ?",
            )?
            .query_map((seq, count), |row| {
                let replaces = row.get::<_, Option<String>>("replaces")?.map(TurnId::new);
                Ok(StoredEvent {
                    seq: row.get("seq")?,
                    conversation: ConversationId::new(row.get::<_, String>("conversation")?),
                    turn: TurnId::new(row.get::<_, String>("turn")?),
                    change: match row.get_ref("kind")?.as_str()? {
                        "heard" => Change::Heard { offset: row.get("heard")? },
                        _ => Change::Message { message: message(row)?, replaces },
                    },
                })
            })?
            .collect()
        })
        .await
    }

    pub async fn last_seq(&self) -> Result<i64> {
        self.run(|db| db.query_one("SELECT coalesce(max(seq), 0) FROM events", [], |row| row.get(0))).await
    }

    pub fn watch_events(&self) -> watch::Receiver<()> {
        self.messages_added.subscribe()
    }
}
