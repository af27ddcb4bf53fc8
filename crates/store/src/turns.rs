//! Turns and their messages.

use clark_protocol::{
    AnsweredBy, CardAnswer, CardId, ConversationId, DataClass, EndpointId, Grounds, Input, Message, TurnId, WidgetId,
};
use jiff::Timestamp;
use rusqlite::{Connection, Params, Row};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::column::{Json, Millis, Name};
use crate::{Result, Store, cards, widgets};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnState {
    /// Being answered, or cut off by a crash.
    Open,
    /// Waiting for a model.
    Kept,
    Done,
}

/// A question that a pack asked, with what it needs to understand the answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pending {
    pub pack: String,
    pub state: Value,
}

/// A change that only one request can make. It is stored with that request, or neither is.
#[derive(Clone)]
pub enum Claim {
    Card { id: CardId, answer: CardAnswer },
    Widget { id: WidgetId, revision: u32, state: String },
}

pub enum Ending {
    Kept,
    Done(AnsweredBy, Option<Pending>),
}

#[derive(Clone, Debug)]
pub struct StoredTurn {
    /// Rises with each turn.
    pub position: i64,
    pub input: Input,
    pub at: Timestamp,
    /// It started the conversation afresh.
    pub opens: bool,
    /// It may hold something that was forgotten, so no model is shown it.
    pub is_withheld: bool,
    pub state: TurnState,
    pub answered_by: Option<AnsweredBy>,
    pub pending: Option<Pending>,
    /// The request, then everything that answers it.
    pub messages: Vec<Message>,
}

impl Store {
    /// Makes the request durable. The turn that it replaces goes, unless that one had effects to account for.
    /// Returns false, having stored nothing, if another request came first to its claim.
    pub async fn begin_turn(&self, input: Input, at: Timestamp, claim: Option<Claim>) -> Result<bool> {
        self.add(move |db| {
            let replaces = input.replaces.as_ref().map(TurnId::as_str);
            let is_first = match &claim {
                Some(Claim::Card { id, answer }) => cards::answer(db, id, answer, &input.turn, replaces)?,
                Some(Claim::Widget { id, revision, state }) => {
                    // In the ledger, so that the turn is kept to account for the change even if it is replaced.
                    let entry = "INSERT INTO ledger (turn, tool, at, outcome) VALUES (?, 'widget', ?, 'succeeded')";
                    widgets::change(db, id, *revision, state)?
                        && db.execute(entry, (input.turn.as_str(), Millis(at)))? == 1
                }
                None => true,
            };
            if !is_first {
                return Ok(false);
            }
            if let Some(old) = &input.replaces {
                let unless_it_acted =
                    "DELETE FROM turns WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM ledger WHERE turn = ?1)";
                db.execute(unless_it_acted, [old.as_str()])?;
                cards::take_back_answer(db, old)?;
            }
            let Input { turn, conversation, endpoint, manner, .. } = &input;
            db.prepare_cached(
                "INSERT INTO turns (id, conversation, endpoint, manner, replaces, at, folder, follows, agreed_to)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            )?
            .execute((
                turn.as_str(),
                conversation.as_str(),
                endpoint.as_str(),
                Name(manner),
                replaces,
                Millis(at),
                &input.grounds.folder,
                input.grounds.follows.as_ref().map(TurnId::as_str),
                &input.grounds.agreed_to,
            ))?;
            insert(db, turn, &[Message::request(&input)]).map(|()| true)
        })
        .await
    }

    pub async fn add_messages(&self, turn: TurnId, messages: Vec<Message>) -> Result<()> {
        self.add(move |db| insert(db, &turn, &messages)).await
    }

    pub async fn end_turn(&self, turn: TurnId, last: Vec<Message>, ending: Ending) -> Result<()> {
        let (state, by, pending) = match ending {
            Ending::Kept => (TurnState::Kept, None, None),
            Ending::Done(by, pending) => (TurnState::Done, Some(Name(by)), pending.map(Json)),
        };
        self.add(move |db| {
            db.prepare_cached("UPDATE turns SET state = ?, answered_by = ?, pending = ? WHERE id = ?")?.execute((
                Name(state),
                by,
                pending,
                turn.as_str(),
            ))?;
            insert(db, &turn, &last)
        })
        .await
    }

    /// A kept request is about to be answered. What was heard of the excuse no longer applies.
    pub async fn reopen_turn(&self, turn: TurnId) -> Result<bool> {
        let reopen = "UPDATE turns SET state = 'open', heard = NULL WHERE id = ? AND state = 'kept'";
        self.run(move |db| Ok(db.execute(reopen, [turn.as_str()])? == 1)).await
    }

    /// Sets the class of the turn's request.
    pub async fn classify(&self, turn: TurnId, class: DataClass) -> Result<()> {
        let request = "UPDATE messages SET class = ? WHERE id = (SELECT min(id) FROM messages WHERE turn = ?)";
        self.run(move |db| db.execute(request, (Name(class), turn.as_str())).map(drop)).await
    }

    pub async fn set_heard(&self, turn: TurnId, offset: usize) -> Result<()> {
        self.add(move |db| {
            db.execute("UPDATE turns SET heard = ? WHERE id = ?", (offset as i64, turn.as_str()))?;
            let event = "INSERT INTO events (kind, message) SELECT 'heard', id FROM messages WHERE turn = ? ORDER BY id LIMIT 1";
            db.execute(event, [turn.as_str()]).map(drop)
        })
        .await
    }

    pub async fn turn(&self, id: TurnId) -> Result<Option<StoredTurn>> {
        self.run(move |db| Ok(select(db, "id = ?", [id.as_str()])?.pop())).await
    }

    /// Up to `count` of the conversation's latest turns, oldest first.
    pub async fn recent_turns(&self, conversation: ConversationId, count: u32) -> Result<Vec<StoredTurn>> {
        self.run(move |db| latest(db, "conversation = ?", count, [conversation.as_str()])).await
    }

    /// The turns that are open or kept, oldest first.
    pub async fn unanswered_turns(&self) -> Result<Vec<StoredTurn>> {
        self.run(|db| select(db, "state != 'done' ORDER BY position", [])).await
    }

    /// Runs `work`, and tells those who watch the conversations.
    pub(crate) async fn add<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let result = self.run(work).await?;
        self.messages_added.send_replace(());
        Ok(result)
    }
}

/// Adds nothing to a turn that has been replaced meanwhile.
fn insert(db: &Connection, turn: &TurnId, messages: &[Message]) -> rusqlite::Result<()> {
    for Message { author, class, parts, .. } in messages {
        let added = db
            .prepare_cached(
                "INSERT INTO messages (turn, author, class, parts) SELECT id, ?, ?, ? FROM turns WHERE id = ?",
            )?
            .execute((Name(author), Name(class), Json(parts), turn.as_str()))?;
        if added == 1 {
            db.prepare_cached("INSERT INTO events (kind, message) VALUES ('message', last_insert_rowid())")?
                .execute([])?;
        }
    }
    Ok(())
}

pub(crate) fn message(row: &Row) -> rusqlite::Result<Message> {
    let (Name(author), Name(class), Json(parts)) = row.try_into()?;
    Ok(Message { author, class, parts, heard: None })
}

/// The last `count` turns that pass `filter`, oldest first.
pub(crate) fn latest(
    db: &Connection,
    filter: &str,
    count: u32,
    params: impl Params,
) -> rusqlite::Result<Vec<StoredTurn>> {
    let mut turns = select(db, &format!("{filter} ORDER BY position DESC LIMIT {count}"), params)?;
    turns.reverse();
    Ok(turns)
}

pub(crate) fn select(db: &Connection, filter: &str, params: impl Params) -> rusqlite::Result<Vec<StoredTurn>> {
    let columns = "position, id, conversation, endpoint, manner, at, opens, withheld, state, answered_by, heard, pending, folder, follows, agreed_to";
    db.prepare_cached(&format!("SELECT {columns} FROM turns WHERE {filter}"))?
        .query_map(params, |row| {
            let id: String = row.get("id")?;
            let mut messages: Vec<Message> = db
                .prepare_cached("SELECT author, class, parts FROM messages WHERE turn = ? ORDER BY id")?
                .query_map([&id], message)?
                .collect::<rusqlite::Result<_>>()?;
            let (request, reply) = messages.split_first_mut().ok_or(rusqlite::Error::QueryReturnedNoRows)?;
            if let Some(heard) = row.get::<_, Option<u32>>("heard")? {
                mark_heard(reply, heard as usize);
            }
            Ok(StoredTurn {
                position: row.get("position")?,
                input: Input {
                    turn: TurnId::new(id),
                    conversation: ConversationId::new(row.get::<_, String>("conversation")?),
                    endpoint: EndpointId::new(row.get::<_, String>("endpoint")?),
                    author: request.author,
                    manner: row.get::<_, Name<_>>("manner")?.0,
                    text: request.text(),
                    replaces: None,
                    notes: request.notes().map(Into::into).collect(),
                    gesture: None,
                    grounds: Box::new(Grounds {
                        folder: row.get("folder")?,
                        follows: row.get::<_, Option<String>>("follows")?.map(TurnId::new),
                        agreed_to: row.get("agreed_to")?,
                    }),
                },
                at: row.get::<_, Millis>("at")?.0,
                opens: row.get("opens")?,
                is_withheld: row.get("withheld")?,
                state: row.get::<_, Name<_>>("state")?.0,
                answered_by: row.get::<_, Option<Name<_>>>("answered_by")?.map(|by| by.0),
                pending: row.get::<_, Option<Json<_>>>("pending")?.map(|pending| pending.0),
                messages,
            })
        })?
        .collect()
}

/// The offset counts through the whole reply, which may be several messages.
fn mark_heard(reply: &mut [Message], mut heard: usize) {
    for message in reply {
        let length = message.text().len();
        message.heard = (heard < length).then_some(heard);
        heard = heard.saturating_sub(length);
    }
}
