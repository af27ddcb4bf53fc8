//! SQLite and its migrations. One thread owns the connection, and calls run in the order made.

mod backup;
mod cards;
mod column;
mod conversations;
mod events;
mod history;
mod ledger;
mod memories;
mod records;
mod search;
mod turns;
mod widgets;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::Connection;
use rusqlite_migration::{M, Migrations};
use tokio::sync::{mpsc, oneshot, watch};

pub use cards::StoredCard;
pub use conversations::EarlierConversation;
pub use events::{Change, StoredEvent};
pub use history::{Chat, ListedChat, PastTurn};
pub use ledger::{Audited, Basis, Begun, Entry, Outcome};
pub use memories::Memory;
pub use records::Record;
pub use search::{Found, Search};
pub use turns::{Claim, Ending, Pending, StoredTurn, TurnState};
pub use widgets::{NewWidget, StoredWidget};

const MIGRATIONS: &[M] = &[
    M::up(include_str!("migrations/001.sql")),
    M::up(include_str!("migrations/002.sql")),
    M::up(include_str!("migrations/003.sql")),
    M::up(include_str!("migrations/004.sql")),
];

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("another Clark is using {0}")]
    InUse(PathBuf),
    #[error("{0} was written by a newer Clark and has been left untouched; upgrade Clark to open it")]
    Newer(PathBuf),
    #[error("cannot open {path}: {cause}")]
    Open { path: PathBuf, cause: Box<dyn std::error::Error + Send + Sync> },
    #[error("the database failed: {0}")]
    Sqlite(#[from] rusqlite::Error),
    #[error(
        "another program is reading the database, so what was deleted is still in its log; close it and delete again"
    )]
    LogHeld,
    #[error("the database has closed")]
    Closed,
}

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

type Job = Box<dyn FnOnce(&mut Connection) + Send>;

#[derive(Clone)]
pub struct Store {
    jobs: mpsc::Sender<Job>,
    records_changed: watch::Sender<()>,
    messages_added: watch::Sender<()>,
    deleted: watch::Sender<()>,
    /// The kernel releases it however the process ends, so it is never stale.
    _lock: Arc<File>,
}

impl Store {
    /// Keeps every other process from opening the database in `folder`, until the file is dropped.
    pub fn lock(folder: &Path) -> Result<File> {
        let failed = |cause| StoreError::Open { path: folder.join("clark.db"), cause };
        let lock = File::create(folder.join("clark.lock")).map_err(|e| failed(e.into()))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => StoreError::InUse(folder.into()),
            TryLockError::Error(e) => failed(e.into()),
        })?;
        Ok(lock)
    }

    /// Opens the database in `folder` for this process alone.
    pub fn open(folder: &Path) -> Result<Self> {
        let (path, lock) = (folder.join("clark.db"), Self::lock(folder)?);
        let failed = |cause| StoreError::Open { path: path.clone(), cause };
        let mut db = Connection::open(&path).map_err(|e| failed(e.into()))?;
        let version: u32 =
            db.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(|e| failed(e.into()))?;
        if version as usize > MIGRATIONS.len() {
            return Err(StoreError::Newer(path));
        }
        // FULL syncs the log at each commit, so what is acknowledged survives a power cut.
        db.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;
             PRAGMA temp_store = MEMORY",
        )
        .map_err(|e| failed(e.into()))?;
        db.set_prepared_statement_cache_capacity(96);
        Migrations::from_slice(MIGRATIONS).to_latest(&mut db).map_err(|e| failed(e.into()))?;
        ledger::close_unknown(&mut db).map_err(|e| failed(e.into()))?;

        let (jobs, mut queue) = mpsc::channel::<Job>(256);
        let serve = move || {
            while let Some(job) = queue.blocking_recv() {
                records::write_back(&mut db);
                job(&mut db);
            }
        };
        std::thread::Builder::new().name("store".into()).spawn(serve).map_err(|e| failed(e.into()))?;
        Ok(Self {
            jobs,
            records_changed: watch::Sender::new(()),
            messages_added: watch::Sender::new(()),
            deleted: watch::Sender::new(()),
            _lock: Arc::new(lock),
        })
    }

    /// Runs `work` as one transaction.
    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        self.on_connection(|db| {
            let together = db.transaction()?;
            let value = work(&together)?;
            together.commit().map(|()| value)
        })
        .await
    }

    async fn on_connection<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let (done, result) = oneshot::channel();
        let job = move |db: &mut Connection| drop(done.send(work(db)));
        self.jobs.send(Box::new(job)).await.map_err(|_| StoreError::Closed)?;
        Ok(result.await.map_err(|_| StoreError::Closed)??)
    }
}
