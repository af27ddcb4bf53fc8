//! Whole conversations as the person knows them: listing, reading and deleting.

use std::fmt;
use std::time::Duration;

use clark_protocol::{ConversationId, Message, TurnId};
use jiff::Timestamp;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::turns::select;
use crate::{Result, Store, StoreError};

/// Turns deleted in one transaction, so that requests are answered in between.
const DELETED_AT_ONCE: u32 = 50;
const LOG_TRIES: usize = 300;
/// Keeps a program's id apart from the names of the running conversation's parts.
const OTHER: &str = "id:";

/// A conversation's name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", from = "String")]
pub enum Chat {
    /// The running conversation, since its last fresh start.
    Current,
    /// A part of it that the turn at this position ended.
    Earlier(i64),
    /// A program's or a task's.
    Other(ConversationId),
}

impl From<String> for Chat {
    fn from(name: String) -> Self {
        match (name.parse(), name.strip_prefix(OTHER)) {
            (Ok(number), _) => Self::Earlier(number),
            _ if name == "current" => Self::Current,
            (_, id) => Self::Other(ConversationId::new(id.unwrap_or(&name))),
        }
    }
}

impl fmt::Display for Chat {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Current => write!(out, "current"),
            Self::Earlier(number) => write!(out, "{number}"),
            Self::Other(id) => write!(out, "{OTHER}{id}"),
        }
    }
}

impl From<Chat> for String {
    fn from(chat: Chat) -> Self {
        chat.to_string()
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ListedChat {
    pub name: Chat,
    pub began: Timestamp,
    pub turns: u32,
    /// The start of its first request.
    pub title: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PastTurn {
    pub position: i64,
    pub at: Timestamp,
    pub messages: Vec<Message>,
}

/// The conversation, and the positions that it lies after and up to.
type Extent = (String, i64, i64);
const IN_EXTENT: &str = "conversation = ?1 AND position > ?2 AND position <= ?3";

impl Store {
    /// The one that began last comes first.
    pub async fn chats(&self) -> Result<Vec<ListedChat>> {
        self.run(|db| {
            let earlier =
                "SELECT CAST(position AS TEXT) FROM turns INDEXED BY turns_opening WHERE conversation = ?1 AND opens";
            let others =
                |side| format!("SELECT DISTINCT '{OTHER}' || conversation FROM turns WHERE conversation {side} ?1");
            let names =
                format!("SELECT 'current' UNION ALL {earlier} UNION ALL {} UNION ALL {}", others("<"), others(">"));
            let mut chats = Vec::new();
            for name in
                db.prepare(&names)?.query_map([ConversationId::main().as_str()], |row| row.get::<_, String>(0))?
            {
                let name = Chat::from(name?);
                let extent = extent(db, &name)?;
                let first = select(db, &format!("{IN_EXTENT} ORDER BY position LIMIT 1"), extent.clone())?.pop();
                let Some(first) = first else { continue };
                let count = format!("SELECT count(*) FROM turns WHERE {IN_EXTENT}");
                let turns = db.prepare_cached(&count)?.query_one(extent, |row| row.get(0))?;
                let title = first.input.text.chars().take(80).collect();
                chats.push((first.position, ListedChat { name, began: first.at, turns, title }));
            }
            chats.sort_by_key(|(position, _)| -position);
            Ok(chats.into_iter().map(|(_, chat)| chat).collect())
        })
        .await
    }

    /// Up to `count` of its turns after a position, oldest first.
    pub async fn read_chat(&self, chat: Chat, after: i64, count: u32) -> Result<Vec<PastTurn>> {
        self.run(move |db| {
            let (id, start, end) = extent(db, &chat)?;
            let turns =
                select(db, &format!("{IN_EXTENT} ORDER BY position LIMIT ?4"), (id, start.max(after), end, count))?;
            Ok(turns
                .into_iter()
                .map(|it| PastTurn { position: it.position, at: it.at, messages: it.messages })
                .collect())
        })
        .await
    }

    /// Deletes one conversation or all, with the tasks that it started and the turns that quote it, and leaves no word of
    /// them in the files. `sparing` is the turn that asked. Returns how many of its own turns went.
    pub async fn delete_chat(&self, chat: Option<Chat>, sparing: Option<TurnId>) -> Result<usize> {
        // What is said from now on is kept.
        let (id, start, end) = self
            .run(move |db| {
                let last: i64 = db.query_one("SELECT coalesce(max(position), 0) FROM turns", [], |row| row.get(0))?;
                let extent = chat.map(|chat| extent(db, &chat)).transpose()?;
                Ok(extent.map_or((None, 0, last), |(id, start, end)| (Some(id), start, end.min(last))))
            })
            .await?;
        let mut deleted = 0;
        loop {
            let given = (id.clone(), start, end, sparing.as_ref().map(TurnId::to_string), DELETED_AT_ONCE);
            match self.add(move |db| delete_some(db, given)).await? {
                0 => break,
                count => deleted += count,
            }
        }
        self.run(crate::records::drop_orphans).await?;
        self.after_deleting().await.map(|()| deleted)
    }

    /// Changes whenever a turn or a memory has been deleted.
    pub fn watch_deletions(&self) -> watch::Receiver<()> {
        self.deleted.subscribe()
    }

    /// The database overwrites what it deletes, but its log holds the earlier pages until it is emptied.
    pub(crate) async fn after_deleting(&self) -> Result<()> {
        self.deleted.send_replace(());
        // A backup that is being copied holds the log. Waiting inside SQLite would hold up every request.
        let empty_log = |db: &mut Connection| {
            let usual: u32 = db.pragma_query_value(None, "busy_timeout", |row| row.get(0))?;
            db.busy_timeout(Duration::ZERO)?;
            let is_held = db.query_one("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>("busy"));
            db.busy_timeout(Duration::from_millis(usual.into())).and(is_held)
        };
        for _ in 0..LOG_TRIES {
            if !self.on_connection(empty_log).await? {
                return Ok(());
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Err(StoreError::LogHeld)
    }
}

fn delete_some(db: &Connection, given: (Option<String>, i64, i64, Option<String>, u32)) -> rusqlite::Result<usize> {
    let conversation = if given.0.is_some() { "conversation = ?1" } else { "?1 IS NULL" };
    let some = format!(
        "SELECT id FROM turns WHERE {conversation} AND position > ?2 AND position <= ?3 AND id IS NOT ?4 ORDER BY position LIMIT ?5"
    );
    let ids: Vec<String> = db.prepare_cached(&some)?.query_map(given, |row| row.get(0))?.collect::<Result<_, _>>()?;
    let with_its_echoes = "WITH RECURSIVE gone (id) AS (
            VALUES (?)
            UNION SELECT turn FROM gone JOIN quotes ON source = gone.id
            UNION SELECT turns.id FROM gone JOIN turns ON follows = gone.id AND endpoint = 'task')
        DELETE FROM turns WHERE id IN gone";
    ids.iter().try_for_each(|id| db.prepare_cached(with_its_echoes)?.execute([id]).map(drop))?;
    Ok(ids.len())
}

/// It is empty if there is no such conversation.
fn extent(db: &Connection, chat: &Chat) -> rusqlite::Result<Extent> {
    let main = ConversationId::main().to_string();
    let mark_up_to = |position: i64| {
        let query = "SELECT coalesce(max(position), 0) FROM turns INDEXED BY turns_opening
                     WHERE conversation = ? AND opens AND position <= ?";
        db.prepare_cached(query)?.query_one((&main, position), |row| row.get::<_, i64>(0))
    };
    Ok(match *chat {
        Chat::Current => (main.clone(), mark_up_to(i64::MAX)?, i64::MAX),
        Chat::Earlier(end) if mark_up_to(end)? == end => (main.clone(), mark_up_to(end - 1)?, end),
        Chat::Earlier(_) => (main, 0, 0),
        Chat::Other(ref id) => (id.to_string(), 0, i64::MAX),
    })
}

pub(crate) fn chat_of(db: &Connection, conversation: String, position: i64) -> rusqlite::Result<Chat> {
    let id = ConversationId::new(conversation);
    if id != ConversationId::main() {
        return Ok(Chat::Other(id));
    }
    let end =
        "SELECT min(position) FROM turns INDEXED BY turns_opening WHERE conversation = ? AND opens AND position >= ?";
    let end: Option<i64> = db.prepare_cached(end)?.query_one((id.as_str(), position), |row| row.get(0))?;
    Ok(end.map_or(Chat::Current, Chat::Earlier))
}
