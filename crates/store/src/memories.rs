//! What Clark has been told to remember, and keeping what it has forgotten from the model.

use clark_protocol::TurnId;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension};

use crate::column::Millis;
use crate::history::{Chat, chat_of};
use crate::search::{first_message_from, query_of};
use crate::{Result, Store};

/// A fact may have been told this many turns before it was stored.
const TOLD_BEFORE: i64 = 32;

#[derive(Clone, Debug, PartialEq)]
pub struct Memory {
    pub id: i64,
    pub text: String,
    pub at: Timestamp,
    pub source: TurnId,
}

impl Store {
    /// Newest first.
    pub async fn memories(&self) -> Result<Vec<Memory>> {
        self.run(|db| {
            db.prepare_cached("SELECT id, text, at, source FROM memories ORDER BY id DESC")?
                .query_map([], |row| {
                    let (id, text, Millis(at), source): (_, _, _, String) = row.try_into()?;
                    Ok(Memory { id, text, at, source: TurnId::new(source) })
                })?
                .collect()
        })
        .await
    }

    /// None if the turn has been deleted.
    pub async fn chat_of(&self, turn: TurnId) -> Result<Option<Chat>> {
        self.run(move |db| place(db, &turn)?.map(|(id, position)| chat_of(db, id, position)).transpose()).await
    }

    /// It takes the place of the same sentence, and of what the turn that `source` replaces had stored.
    pub async fn remember(&self, text: String, at: Timestamp, source: TurnId, replaces: Option<TurnId>) -> Result<()> {
        self.run(move |db| {
            let replaces = replaces.as_ref().map(TurnId::as_str);
            db.execute("DELETE FROM memories WHERE text = ? COLLATE NOCASE OR source = ?", (&text, replaces))?;
            db.execute("INSERT INTO memories (text, at, source) VALUES (?, ?, ?)", (text, Millis(at), source.as_str()))
        })
        .await?;
        self.touch_records();
        Ok(())
    }

    /// Deletes each memory, given with its telling words. Withholds `turns`, and every other that may give one away.
    pub async fn forget(&self, memories: Vec<(Memory, Vec<String>)>, turns: Vec<TurnId>) -> Result<()> {
        self.run(move |db| {
            for (memory, words) in &memories {
                db.prepare_cached("DELETE FROM memories WHERE id = ?")?.execute([memory.id])?;
                withhold(db, &memory.source)?;
                withhold_mentions(db, memory, words)?;
            }
            turns.iter().try_for_each(|turn| withhold(db, turn))
        })
        .await?;
        self.touch_records();
        self.after_deleting().await
    }

    pub async fn withhold(&self, turn: TurnId) -> Result<()> {
        self.run(move |db| withhold(db, &turn)).await
    }
}

fn place(db: &Connection, turn: &TurnId) -> rusqlite::Result<Option<(String, i64)>> {
    let query = "SELECT conversation, position FROM turns WHERE id = ?";
    db.prepare_cached(query)?.query_one([turn.as_str()], |row| row.try_into()).optional()
}

fn withhold(db: &Connection, turn: &TurnId) -> rusqlite::Result<()> {
    db.prepare_cached("UPDATE turns SET withheld = 1 WHERE id = ?")?.execute([turn.as_str()]).map(drop)
}

/// A message gives a memory away if it has all of its words, or one that first came up with it, as a name or a number does.
/// So does a later answer with any of them, if it drew on something confidential.
fn withhold_mentions(db: &Connection, memory: &Memory, words: &[String]) -> rusqlite::Result<()> {
    if words.is_empty() {
        return Ok(());
    }
    let told = "SELECT coalesce((SELECT position FROM turns WHERE id = ?), (SELECT position FROM turns WHERE at <= ? ORDER BY at DESC), 0)";
    let told: i64 =
        db.prepare_cached(told)?.query_one((memory.source.as_str(), Millis(memory.at)), |row| row.get(0))?;
    let told = first_message_from(db, told - TOLD_BEFORE)?;
    let mut queries = vec![format!("({})", query_of(words, " "))];
    for word in words.iter().map(|word| query_of(&[word], "")) {
        if !db.prepare_cached("SELECT 1 FROM search WHERE search MATCH ? AND rowid < ?")?.exists((&word, told))? {
            queries.push(word);
        }
    }
    let mentions = "UPDATE turns SET withheld = 1 WHERE NOT withheld AND id IN (
        SELECT turn FROM messages WHERE id IN (SELECT rowid FROM search WHERE search MATCH ?1)
        UNION SELECT turn FROM messages WHERE class IN ('confidential', 'secret')
            AND id IN (SELECT rowid FROM search WHERE search MATCH ?2 AND rowid >= ?3))";
    db.prepare_cached(mentions)?.execute((queries.join(" OR "), query_of(words, " OR "), told)).map(drop)
}
