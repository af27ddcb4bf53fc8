//! The packs' records, which are also the schedule.

use jiff::Timestamp;
use rusqlite::Params;
use serde_json::Value;
use tokio::sync::watch;

use crate::column::{Json, Millis};
use crate::{Result, Store};

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub key: String,
    pub value: Value,
    /// When its pack is next called about it.
    pub due: Option<Timestamp>,
    /// What to announce, for as long as it rings.
    pub ringing: Option<String>,
}

impl Store {
    /// Removes and writes records of one pack, all or nothing.
    pub async fn change_records(&self, pack: &'static str, remove: Vec<String>, put: Vec<Record>) -> Result<()> {
        self.run(move |db| {
            for key in remove {
                db.prepare_cached("DELETE FROM records WHERE pack = ? AND key = ?")?.execute((pack, key))?;
            }
            for Record { key, value, due, ringing } in put {
                db.prepare_cached("REPLACE INTO records (pack, key, value, due, ringing) VALUES (?, ?, ?, ?, ?)")?
                    .execute((pack, key, Json(value), due.map(Millis), ringing))?;
            }
            Ok(())
        })
        .await?;
        self.records_changed.send_replace(());
        Ok(())
    }

    /// One pack's records, soonest first.
    pub async fn records(&self, pack: &'static str) -> Result<Vec<Record>> {
        Ok(self.select("pack = ? ORDER BY due, key", [pack]).await?.into_iter().map(|(_, record)| record).collect())
    }

    /// The records due by `now`, oldest first, each with its pack's name.
    pub async fn due_records(&self, now: Timestamp) -> Result<Vec<(String, Record)>> {
        self.select("due <= ? ORDER BY due", [Millis(now)]).await
    }

    pub async fn next_due_after(&self, now: Timestamp) -> Result<Option<Timestamp>> {
        Ok(self.select("due > ? ORDER BY due LIMIT 1", [Millis(now)]).await?.pop().and_then(|(_, record)| record.due))
    }

    /// The records that ring, each with its pack's name.
    pub async fn ringing_records(&self) -> Result<Vec<(String, Record)>> {
        self.select("ringing IS NOT NULL", []).await
    }

    pub fn watch_records(&self) -> watch::Receiver<()> {
        self.records_changed.subscribe()
    }

    async fn select(
        &self,
        filter: &'static str,
        params: impl Params + Send + 'static,
    ) -> Result<Vec<(String, Record)>> {
        self.run(move |db| {
            db.prepare_cached(&format!("SELECT pack, key, value, due, ringing FROM records WHERE {filter}"))?
                .query_map(params, |row| {
                    let (pack, key, Json(value), due, ringing): (_, _, _, Option<Millis>, _) = row.try_into()?;
                    Ok((pack, Record { key, value, due: due.map(|due| due.0), ringing }))
                })?
                .collect()
        })
        .await
    }
}
