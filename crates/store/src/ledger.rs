//! The ledger of effects, whose entry is durable before its effect starts, and the audit of how each ended.

use clark_protocol::{Category, TurnId};
use jiff::Timestamp;
use rusqlite::{Connection, Params};
use serde::{Deserialize, Serialize};

use crate::column::{Json, Millis, Name};
use crate::{Result, Store};

pub struct Entry {
    pub turn: TurnId,
    pub tool: String,
    pub categories: Vec<Category>,
    pub basis: Basis,
}

pub struct Begun(i64);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Unasked,
    Approved,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Succeeded,
    Failed,
    Stopped,
    /// Clark went down while it ran. It is never tried again.
    Unknown,
    Asked,
    Refused,
}

#[derive(Clone, Debug)]
pub struct Audited {
    pub at: Timestamp,
    pub tool: String,
    pub categories: Vec<Category>,
    pub basis: Basis,
    pub outcome: Outcome,
}

impl Store {
    pub async fn begin_effect(&self, Entry { turn, tool, categories, basis }: Entry) -> Result<Begun> {
        self.run(move |db| {
            let row = (turn.as_str(), tool, Millis(Timestamp::now()), Json(categories), Name(basis));
            db.prepare_cached("INSERT INTO ledger (turn, tool, at, categories, basis) VALUES (?, ?, ?, ?, ?)")?
                .insert(row)
                .map(Begun)
        })
        .await
    }

    pub async fn end_effect(&self, Begun(id): Begun, outcome: Outcome) -> Result<()> {
        self.run(move |db| close(db, "id = ?2", (Name(outcome), id))).await
    }

    /// Records a call that did not run.
    pub async fn audit(&self, Entry { tool, categories, basis, .. }: Entry, outcome: Outcome) -> Result<()> {
        let insert = "INSERT INTO audit (at, tool, categories, basis, outcome) VALUES (?, ?, ?, ?, ?)";
        let row = (Millis(Timestamp::now()), tool, Json(categories), Name(basis), Name(outcome));
        self.run(move |db| db.execute(insert, row).map(drop)).await
    }

    /// The latest first.
    pub async fn audited(&self, count: u32) -> Result<Vec<Audited>> {
        self.run(move |db| {
            db.prepare("SELECT at, tool, categories, basis, outcome FROM audit ORDER BY id DESC LIMIT ?")?
                .query_map([count], |row| {
                    let (Millis(at), tool, Json(categories), Name(basis), Name(outcome)) = row.try_into()?;
                    Ok(Audited { at, tool, categories, basis, outcome })
                })?
                .collect()
        })
        .await
    }

    /// Whether the turn began any effect, whatever came of it.
    pub async fn began_effects(&self, turn: TurnId) -> Result<bool> {
        self.run(move |db| db.prepare_cached("SELECT 1 FROM ledger WHERE turn = ?")?.exists([turn.as_str()])).await
    }
}

/// When the database is opened, nothing that it lists as running still is.
pub(crate) fn close_unknown(db: &mut Connection) -> rusqlite::Result<()> {
    let together = db.transaction()?;
    close(&together, "outcome IS NULL", [Name(Outcome::Unknown)])?;
    together.commit()
}

/// `?1` is the outcome.
fn close(db: &Connection, filter: &str, params: impl Params + Copy) -> rusqlite::Result<()> {
    let copy =
        "INSERT INTO audit (at, tool, categories, basis, outcome) SELECT at, tool, categories, basis, ?1 FROM ledger";
    db.prepare_cached(&format!("{copy} WHERE {filter}"))?.execute(params)?;
    db.prepare_cached(&format!("UPDATE ledger SET outcome = ?1 WHERE {filter}"))?.execute(params).map(drop)
}
