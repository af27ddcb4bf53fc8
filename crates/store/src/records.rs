//! The packs' records, which are also the schedule.

use jiff::Timestamp;
use rusqlite::{Connection, ErrorCode, Params, ffi};
use serde_json::Value;
use tokio::sync::watch;

use crate::column::{Json, Millis};
use crate::{Result, Store, StoreError};

/// A temporary table takes the place of the stored one in every query that names it.
const IN_MEMORY: &str = "CREATE TEMP TABLE records (pack, key, value, due, ringing, PRIMARY KEY (pack, key));
    INSERT INTO temp.records SELECT pack, key, value, due, ringing FROM main.records";
/// Only what differs, so that a little room is enough.
const BACK: &str = "DELETE FROM main.records WHERE (pack, key) NOT IN (SELECT pack, key FROM temp.records);
    REPLACE INTO main.records SELECT * FROM temp.records EXCEPT SELECT * FROM main.records";

tokio::task_local! {
    static MAY_HOLD: ();
}

fn is_held(db: &Connection) -> rusqlite::Result<bool> {
    db.prepare_cached("SELECT 1 FROM temp.sqlite_schema WHERE name = 'records'")?.exists([])
}

/// Stores the records again, if they are being held in memory and there is room now.
pub(crate) fn write_back(db: &mut Connection) {
    if is_held(db) == Ok(true)
        && db.transaction().and_then(|it| it.execute_batch(BACK).and_then(|()| it.commit())).is_ok()
    {
        let _ = db.execute_batch("DROP TABLE temp.records");
    }
}

/// A record whose value names a turn as the one that it `quotes` is deleted with that turn. So is news of a request
/// that the inbox has yet to file.
pub(crate) fn drop_orphans(db: &Connection) -> rusqlite::Result<usize> {
    let quoted = "coalesce(json_extract(value, '$.quotes'), json_extract(value, '$.on_request.turn'))";
    db.execute(
        &format!("DELETE FROM records WHERE {quoted} IS NOT NULL AND {quoted} NOT IN (SELECT id FROM turns)"),
        [],
    )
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
    /// If the disk is full, what `work` does to records is held in memory until it is not, so that an alarm still
    /// rings and can be silenced. It is not for a change that is acknowledged as kept: a crash would lose it.
    pub async fn even_if_full<T>(work: impl Future<Output = T>) -> T {
        MAY_HOLD.scope((), work).await
    }

    /// Removes records of one pack and writes records of any, all or nothing. Outside [`Self::even_if_full`],
    /// success means that the change is on disk.
    pub async fn change_records(
        &self,
        pack: &'static str,
        remove: Vec<String>,
        put: Vec<(&'static str, Record)>,
    ) -> Result<()> {
        let may_hold = MAY_HOLD.try_with(|()| ()).is_ok();
        let change = move |db: &Connection| {
            if !may_hold && is_held(db)? {
                let full = ffi::Error::new(ffi::SQLITE_FULL);
                return Err(rusqlite::Error::SqliteFailure(full, Some("database or disk is full".into())));
            }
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
            Err(StoreError::Sqlite(error)) if may_hold && error.sqlite_error_code() == Some(ErrorCode::DiskFull) => {
                self.run(move |db| {
                    if !is_held(db)? {
                        db.execute_batch(IN_MEMORY)?;
                    }
                    change(db)
                })
                .await?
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

    pub async fn record(&self, pack: &'static str, key: String) -> Result<Option<Record>> {
        Ok(self.select("pack = ? AND key = ?", (pack, key)).await?.pop().map(|(_, record)| record))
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
