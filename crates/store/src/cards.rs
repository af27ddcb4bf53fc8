//! Question cards. Only a conversation's latest can be answered.

use clark_protocol::{Author, Card, CardAnswer, CardId, ConversationId, TurnId};
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Params};
use serde_json::Value;

use crate::column::{Json, Millis, Name};
use crate::{Result, Store};

#[derive(Clone, Debug, PartialEq)]
pub struct StoredCard {
    pub card: Card,
    pub turn: TurnId,
    pub conversation: ConversationId,
    /// Whose request led to the question.
    pub asker: Author,
    pub at: Timestamp,
    /// Bytes of the turn's reply before the question was read out.
    pub read_from: u32,
    /// What a card of the host's own is for.
    pub purpose: Option<Value>,
    /// The turn that last read it out again.
    pub read_in: Option<TurnId>,
    /// The options still in play.
    pub among: Vec<usize>,
    /// With the turn that gave it.
    pub answer: Option<(CardAnswer, TurnId)>,
}

impl Store {
    pub async fn add_card(&self, stored: StoredCard) -> Result<()> {
        let StoredCard { card, turn, conversation, asker, at, read_from, among, purpose, .. } = stored;
        self.add(move |db| {
            let insert = "INSERT INTO cards (id, turn, conversation, asker, at, card, read_from, among, purpose)
                          VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
            let (id, turn, conversation) = (card.id.as_str(), turn.as_str(), conversation.as_str());
            db.execute(
                insert,
                (
                    id,
                    turn,
                    conversation,
                    Name(asker),
                    Millis(at),
                    Json(&card),
                    read_from,
                    Json(among),
                    purpose.map(Json),
                ),
            )
            .map(drop)
        })
        .await
    }

    pub async fn reread_card(&self, id: CardId, among: Vec<usize>, turn: TurnId) -> Result<()> {
        let update = "UPDATE cards SET among = ?, read_in = ? WHERE id = ?";
        self.add(move |db| db.execute(update, (Json(among), turn.as_str(), id.as_str())).map(drop)).await
    }

    pub async fn dismiss_card(&self, id: CardId, turn: TurnId) -> Result<()> {
        self.add(move |db| answer(db, &id, &CardAnswer::Dismissed, &turn, None).map(drop)).await
    }

    pub async fn latest_card(&self, conversation: ConversationId) -> Result<Option<StoredCard>> {
        self.run(move |db| select(db, "conversation = ?", [conversation.as_str()])).await
    }

    pub async fn card_of(&self, turn: TurnId) -> Result<Option<StoredCard>> {
        self.run(move |db| select(db, "turn = ?", [turn.as_str()])).await
    }
}

/// Whether this answer is the first. A request that was cut in two may replace the answer of its own first half,
/// but not an approval, which is used at once.
pub(crate) fn answer(
    db: &Connection,
    id: &CardId,
    answer: &CardAnswer,
    turn: &TurnId,
    replaces: Option<&str>,
) -> rusqlite::Result<bool> {
    let update = "UPDATE cards SET answer = ?, answered_in = ? WHERE id = ? AND (answer IS NULL OR (answered_in = ? AND purpose IS NULL))";
    Ok(db.execute(update, (Json(answer), turn.as_str(), id.as_str(), replaces))? == 1)
}

pub(crate) fn take_back_answer(db: &Connection, given_in: &TurnId) -> rusqlite::Result<()> {
    db.execute(
        "UPDATE cards SET answer = NULL, answered_in = NULL WHERE answered_in = ? AND purpose IS NULL",
        [given_in.as_str()],
    )
    .map(drop)
}

fn select(db: &Connection, filter: &str, params: impl Params) -> rusqlite::Result<Option<StoredCard>> {
    db.prepare_cached(&format!("SELECT * FROM cards WHERE {filter} ORDER BY position DESC LIMIT 1"))?
        .query_one(params, |row| {
            let answer = row.get::<_, Option<Json<_>>>("answer")?.map(|answer| answer.0);
            Ok(StoredCard {
                card: row.get::<_, Json<_>>("card")?.0,
                turn: TurnId::new(row.get::<_, String>("turn")?),
                conversation: ConversationId::new(row.get::<_, String>("conversation")?),
                asker: row.get::<_, Name<_>>("asker")?.0,
                at: row.get::<_, Millis>("at")?.0,
                read_from: row.get("read_from")?,
                purpose: row.get::<_, Option<Json<_>>>("purpose")?.map(|purpose| purpose.0),
                read_in: row.get::<_, Option<String>>("read_in")?.map(TurnId::new),
                among: row.get::<_, Json<_>>("among")?.0,
                answer: answer.zip(row.get::<_, Option<String>>("answered_in")?.map(TurnId::new)),
            })
        })
        .optional()
}
