//! Copying the database while it is in use, and making a copy fit to take its place.

use std::path::Path;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::types::Value;
use rusqlite::{Connection, OpenFlags, ffi, params_from_iter};

use crate::{Result, Store};

/// It is not created if it is not there.
fn open_beside(folder: &Path) -> rusqlite::Result<Connection> {
    Connection::open_with_flags(folder.join("clark.db"), OpenFlags::SQLITE_OPEN_READ_WRITE)
}

impl Store {
    /// Copies the database in one folder to another, as it is at one moment. It reads through a connection of its
    /// own, so whoever has the store open goes on writing. It blocks.
    pub fn copy(from: &Path, to: &Path) -> Result<()> {
        let (source, mut copy) = (open_beside(from)?, Connection::open(to.join("clark.db"))?);
        // A copy that is cut short is thrown away.
        copy.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
        // In one step, since each write between two steps would start it again.
        match Backup::new(&source, &mut copy)?.step(-1)? {
            StepResult::Done => Ok(()),
            _ => Err(rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_BUSY), None).into()),
        }
    }

    /// Opens a copy, migrated. None if no Clark wrote it, or if a page or an index of it is unsound.
    pub async fn open_if_sound(folder: &Path) -> Result<Option<Self>> {
        let version = open_beside(folder)?.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0));
        if !version.is_ok_and(|version| version > 0) {
            return Ok(None);
        }
        let store = Self::open(folder)?;
        let found =
            store.run(|db| db.query_one("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0))).await?;
        Ok((found == "ok").then_some(store))
    }

    /// Takes from the database in `folder` what must not go back in time: the numbers of events, by which clients
    /// resume, and the records of `pack`. That one may be damaged, and then gives nothing.
    pub async fn carry_over(&self, folder: &Path, pack: &'static str) -> Result<()> {
        let read = || -> rusqlite::Result<(i64, Vec<[Value; 5]>)> {
            let db = open_beside(folder)?;
            let seq =
                db.query_one("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'events'", [], |row| {
                    row.get(0)
                })?;
            let mut select = db.prepare("SELECT pack, key, value, due, ringing FROM records WHERE pack = ?")?;
            let records = select.query_map([pack], |row| <(_, _, _, _, _)>::try_from(row).map(Into::into))?;
            Ok((seq, records.collect::<Result<_, _>>()?))
        };
        let (seq, records) = read().unwrap_or_default();
        self.run(move |db| {
            if db.execute("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = 'events'", [seq])? == 0 {
                db.execute("INSERT INTO sqlite_sequence VALUES ('events', ?)", [seq])?;
            }
            let insert = "REPLACE INTO records (pack, key, value, due, ringing) VALUES (?, ?, ?, ?, ?)";
            records.iter().try_for_each(|record| db.execute(insert, params_from_iter(record)).map(drop))
        })
        .await
    }

    /// Leaves everything in the one file, which can then be moved. Every later call fails.
    pub async fn close(&self) -> Result<()> {
        self.on_connection(|db| {
            db.execute_batch("PRAGMA journal_mode = DELETE")?;
            std::mem::replace(db, Connection::open_in_memory()?).close().map_err(|(_, error)| error)
        })
        .await
    }
}
