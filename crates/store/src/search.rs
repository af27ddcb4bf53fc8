//! Finding messages by their words. Accents, case and English endings make no difference.

use std::collections::HashMap;
use std::ops::Range;

use clark_protocol::{Author, ConversationId, TurnId};
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, named_params};
use serde::{Deserialize, Serialize};

use crate::column::{Millis, Name};
use crate::conversations::OPENED_AT;
use crate::history::{Chat, chat_of};
use crate::turns::{message, select};
use crate::{Result, Store, StoredTurn};

/// Only this many of the newest matches are ranked, so that a common word costs no more than a rare one.
const RANKED: u32 = 2000;
/// The same, for each word of a request whose earlier mentions are wanted.
const LOOKED_BACK: usize = 100;

#[derive(Clone, Default)]
pub struct Search {
    /// A message must have them all. With none, the latest messages are found.
    pub words: Vec<String>,
    pub during: Option<Range<Timestamp>>,
    /// The person's words, or else Clark's.
    pub by_person: Option<bool>,
    /// For a search that a model may read: this conversation's turns alone, and none that is withheld.
    pub only_in: Option<ConversationId>,
    pub most: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Found {
    pub conversation: Chat,
    pub turn: TurnId,
    pub at: Timestamp,
    pub author: Author,
    pub text: String,
}

impl Store {
    /// The best match by BM25 comes first. Earlier searches, and repeats, are not found.
    pub async fn search(&self, search: Search) -> Result<Vec<Found>> {
        self.run(move |db| {
            let Search { words, during, by_person, only_in, most } = search;
            let during = during.unwrap_or(Timestamp::UNIX_EPOCH..Timestamp::MAX);
            let Some((first, last)) = messages_during(db, &during)? else { return Ok(Vec::new()) };
            let matches = if words.is_empty() {
                "SELECT id AS hit, 0 AS score FROM messages WHERE :words = '' AND id BETWEEN :first AND :last ORDER BY id"
            } else {
                "SELECT rowid AS hit, bm25(search) AS score FROM search
                 WHERE search MATCH :words AND rowid BETWEEN :first AND :last ORDER BY rowid"
            };
            let query = format!(
                "SELECT author, class, parts, turn, at, conversation, position
                 FROM ({matches} DESC LIMIT {RANKED}) CROSS JOIN messages ON messages.id = hit CROSS JOIN turns ON turns.id = turn
                 WHERE at >= :from AND at < :until AND NOT opens
                   AND (:person IS NULL OR author IN ('model', 'host') != :person)
                   AND (:only IS NULL OR (conversation = :only AND NOT withheld))
                   AND NOT EXISTS (SELECT 1 FROM quotes WHERE quotes.turn = turns.id)
                   AND instr(parts, '\"type\":\"text\"')
                 ORDER BY score, hit DESC LIMIT :most"
            );
            let given = named_params! {
                ":words": query_of(&words, " "), ":first": first, ":last": last, ":most": most, ":person": by_person,
                ":from": Millis(during.start), ":until": Millis(during.end), ":only": only_in.as_ref().map(|it| it.as_str()),
            };
            db.prepare_cached(&query)?
                .query_map(given, |row| {
                    let (Name(author), Millis(at)) = (row.get("author")?, row.get("at")?);
                    Ok(Found {
                        conversation: chat_of(db, row.get("conversation")?, row.get("position")?)?,
                        turn: TurnId::new(row.get::<_, String>("turn")?),
                        text: message(row)?.text().trim().into(),
                        author,
                        at,
                    })
                })?
                .collect()
        })
        .await
    }

    /// Messages between the conversation's fresh start and a position that share the rarest of these words, best first.
    /// Each comes as its turn and its place in it.
    pub async fn related(
        &self,
        conversation: ConversationId,
        before: i64,
        words: Vec<String>,
        most: usize,
    ) -> Result<Vec<(StoredTurn, usize)>> {
        self.run(move |db| {
            let opened: i64 =
                db.prepare_cached(&format!("SELECT {OPENED_AT}"))?.query_one([conversation.as_str()], |row| row.get(0))?;
            let ids = first_message_from(db, opened)?..first_message_from(db, before)?;
            let mut scores: Vec<_> = scores(db, &words, ids)?.into_iter().collect();
            scores.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
            let mut found = Vec::new();
            for &(id, _) in scores.iter().take(most).take_while(|(_, score)| *score >= scores[0].1 / 2.0) {
                let filter = "id = (SELECT turn FROM messages WHERE id = ?) AND conversation = ? AND position > ? AND position < ?
                              AND NOT EXISTS (SELECT 1 FROM quotes WHERE quotes.turn = turns.id)";
                let Some(turn) = select(db, filter, (id, conversation.as_str(), opened, before))?.pop() else { continue };
                let place: u32 = db
                    .prepare_cached("SELECT count(*) FROM messages WHERE turn = ? AND id < ?")?
                    .query_one((turn.input.turn.as_str(), id), |row| row.get(0))?;
                found.push((turn, place as usize));
            }
            Ok(found)
        })
        .await
    }

    /// Records that `turn` looks at history, and quotes these others.
    pub async fn quote(&self, turn: TurnId, sources: Vec<TurnId>) -> Result<()> {
        self.run(move |db| {
            let insert = "INSERT OR IGNORE INTO quotes SELECT own.id, other.id FROM turns own, turns other
                          WHERE own.id = ? AND other.id = ?";
            let mut insert = db.prepare_cached(insert)?;
            sources.iter().chain([&turn]).try_for_each(|it| insert.execute([turn.as_str(), it.as_str()]).map(drop))
        })
        .await
    }
}

/// `bm25()` counts every use of a word, which is too slow for each turn. How far back its latest uses reach says as well
/// how rare it is.
fn scores(db: &Connection, words: &[String], ids: Range<i64>) -> rusqlite::Result<HashMap<i64, f64>> {
    let latest =
        "SELECT rowid FROM search WHERE search MATCH ? AND rowid >= ? AND rowid < ? ORDER BY rowid DESC LIMIT ?";
    let mut scores = HashMap::new();
    for word in words {
        let hits: Vec<i64> = db
            .prepare_cached(latest)?
            .query_map((query_of(&[word], ""), ids.start, ids.end, LOOKED_BACK as u32), |row| row.get(0))?
            .collect::<Result<_, _>>()?;
        let reach = ids.end - hits.get(LOOKED_BACK - 1).unwrap_or(&ids.start);
        let rarity = (1.0 + reach as f64 / hits.len() as f64).ln();
        hits.into_iter().for_each(|id| *scores.entry(id).or_default() += rarity);
    }
    Ok(scores)
}

/// Each word is a quoted string, so none is read as an operator.
pub(crate) fn query_of(words: &[impl AsRef<str>], between: &str) -> String {
    let quoted = |word: &str| format!("\"{}\"", word.replace(['"', '\0'], " ").replace(['đ', 'Đ'], "d"));
    words.iter().map(|word| quoted(word.as_ref())).collect::<Vec<_>>().join(between)
}

/// The request of the first turn at or after a position, or else one past the last message.
pub(crate) fn first_message_from(db: &Connection, position: i64) -> rusqlite::Result<i64> {
    let query = "SELECT coalesce(
        (SELECT min(id) FROM messages WHERE turn = (SELECT id FROM turns WHERE position >= ? ORDER BY position LIMIT 1)),
        (SELECT max(id) + 1 FROM messages), 0)";
    db.prepare_cached(query)?.query_one([position], |row| row.get(0))
}

/// The first and last message to look at. An open end is left open, in case the clock has been set back.
fn messages_during(db: &Connection, during: &Range<Timestamp>) -> rusqlite::Result<Option<(i64, i64)>> {
    let edge = |pick: &str, order: &str| {
        let turn =
            format!("SELECT id FROM turns WHERE at >= ? AND at < ? ORDER BY at {order}, position {order} LIMIT 1");
        db.prepare_cached(&format!("SELECT id FROM messages WHERE turn = ({turn}) ORDER BY id {pick} LIMIT 1"))?
            .query_one([Millis(during.start), Millis(during.end)], |row| row.get(0))
            .optional()
    };
    let first = if during.start == Timestamp::UNIX_EPOCH { Some(0) } else { edge("ASC", "ASC")? };
    let last = if during.end == Timestamp::MAX { Some(i64::MAX) } else { edge("DESC", "DESC")? };
    Ok(first.zip(last))
}
