//! The ledger of effects. An entry is durable before its effect starts.

use clark_protocol::TurnId;
use jiff::Timestamp;
use serde::Serialize;

use crate::column::{Millis, Name};
use crate::{Result, Store};

pub struct LedgerEntry(i64);

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Succeeded,
    Failed,
}

impl Store {
    pub async fn begin_effect(&self, turn: TurnId, tool: String) -> Result<LedgerEntry> {
        self.run(move |db| {
            let row = (turn.as_str(), tool, Millis(Timestamp::now()));
            db.prepare_cached("INSERT INTO ledger (turn, tool, at) VALUES (?, ?, ?)")?.insert(row).map(LedgerEntry)
        })
        .await
    }

    pub async fn end_effect(&self, entry: LedgerEntry, outcome: Outcome) -> Result<()> {
        self.run(move |db| db.execute("UPDATE ledger SET outcome = ? WHERE id = ?", (Name(outcome), entry.0)).map(drop))
            .await
    }

    /// Whether the turn began any effect, whatever came of it.
    pub async fn began_effects(&self, turn: TurnId) -> Result<bool> {
        self.run(move |db| db.prepare_cached("SELECT 1 FROM ledger WHERE turn = ?")?.exists([turn.as_str()])).await
    }
}
