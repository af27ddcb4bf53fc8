//! The packs' records, which are also the schedule.

use jiff::Timestamp;
use rusqlite::{Connection, ErrorCode, Params};
use serde_json::Value;
use tokio::sync::watch;

use crate::column::{Json, Millis};
use crate::{Result, Store, StoreError};

/// A temporary table takes the place of the stored one in every query that names it.
const IN_MEMORY: &str = "CREATE TEMP TABLE records (pack, key, value, due, ringing, PRIMARY KEY (pack, key));
    INSERT INTO temp.records SELECT pack, key, value, due, ringing FROM main.records";

/// Stores the records again, if they are being held in memory and there is room now.
pub(crate) fn write_back(db: &mut Connection) {
    let is_held = db.prepare_cached("SELECT 1 FROM temp.sqlite_schema").and_then(|mut any| any.exists([]));
    let back = "DELETE FROM main.records; INSERT INTO main.records SELECT * FROM temp.records";
    if is_held == Ok(true) && db.transaction().and_then(|it| it.execute_batch(back).and_then(|()| it.commit())).is_ok()
    {
        let _ = db.execute_batch("DROP TABLE temp.records");
    }
}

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
    /// Removes records of one pack and writes records of any, all or nothing. If the disk is full they are held in memory until it
    /// is not, so that an alarm still rings and can be silenced. New requests are refused meanwhile.
    pub async fn change_records(
        &self,
        pack: &'static str,
        remove: Vec<String>,
        put: Vec<(&'static str, Record)>,
    ) -> Result<()> {
        let change = move |db: &Connection| {
            for key in &remove {
                db.prepare_cached("DELETE FROM records WHERE pack = ? AND key = ?")?.execute((pack, key))?;
            }
            for (pack, Record { key, value, due, ringing }) in &put {
                db.prepare_cached("REPLACE INTO records (pack, key, value, due, ringing) VALUES (?, ?, ?, ?, ?)")?
                    .execute((pack, key, Json(value), due.map(Millis), ringing))?;
            }
            Ok(())
        };
        match self.run(change.clone()).await {
            Err(StoreError::Sqlite(error)) if error.sqlite_error_code() == Some(ErrorCode::DiskFull) => {
                self.run(move |db| db.execute_batch(IN_MEMORY).and_then(|()| change(db))).await?
            }
            other => other?,
        }
        self.touch_records();
        Ok(())
    }

    /// Tells those who watch the records to look again.
    pub fn touch_records(&self) {
        self.records_changed.send_replace(());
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
