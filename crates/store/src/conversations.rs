//! Starting a conversation afresh, and reading what came before. A mark on one turn is all that divides them.

use clark_protocol::{ConversationId, TurnId};

use crate::turns::{latest, select};
use crate::{Result, Store, StoredTurn};

/// The position at which conversation `?1` was last started afresh.
pub(crate) const OPENED_AT: &str =
    "coalesce((SELECT max(position) FROM turns INDEXED BY turns_opening WHERE conversation = ?1 AND opens), 0)";

/// What lies between two fresh starts.
pub struct EarlierConversation {
    /// The position of the turn that ended it.
    pub number: i64,
    pub first: StoredTurn,
}

impl Store {
    pub async fn start_afresh(&self, turn: TurnId) -> Result<()> {
        self.add(move |db| db.execute("UPDATE turns SET opens = 1 WHERE id = ?", [turn.as_str()]).map(drop)).await
    }

    /// Up to `count` of the latest turns since the last fresh start, oldest first.
    pub async fn current_turns(&self, conversation: ConversationId, count: u32) -> Result<Vec<StoredTurn>> {
        let filter = format!("conversation = ?1 AND position > {OPENED_AT}");
        self.run(move |db| latest(db, &filter, count, [conversation.as_str()])).await
    }

    /// Up to `count` of the turns just before a position, oldest first.
    pub async fn turns_before(
        &self,
        conversation: ConversationId,
        position: i64,
        count: u32,
    ) -> Result<Vec<StoredTurn>> {
        self.run(move |db| latest(db, "conversation = ? AND position < ?", count, (conversation.as_str(), position)))
            .await
    }

    /// Up to `count` of them, latest first.
    pub async fn earlier_conversations(&self, id: ConversationId, count: u32) -> Result<Vec<EarlierConversation>> {
        self.run(move |db| {
            let openings = "SELECT position FROM turns INDEXED BY turns_opening WHERE conversation = ? AND opens
                            ORDER BY position DESC LIMIT ?";
            let mut marks: Vec<i64> = db
                .prepare(openings)?
                .query_map((id.as_str(), count + 1), |row| row.get(0))?
                .collect::<Result<_, _>>()?;
            marks.push(0);
            let mut found = Vec::new();
            for (&number, &start) in marks.iter().zip(&marks[1..]).take(count as usize) {
                let first = "conversation = ? AND position > ? AND position < ? ORDER BY position LIMIT 1";
                let first = select(db, first, (id.as_str(), start, number))?.pop();
                found.extend(first.map(|first| EarlierConversation { number, first }));
            }
            Ok(found)
        })
        .await
    }
}
