//! Widgets: a view's values, and what the person has done with it. Both are JSON that the store does not read.

use clark_protocol::{ConversationId, TurnId, WidgetId};
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Params};

use crate::column::Millis;
use crate::conversations::OPENED_AT;
use crate::{Result, Store};

#[derive(Clone, Debug)]
pub struct StoredWidget {
    pub id: WidgetId,
    pub turn: TurnId,
    pub conversation: ConversationId,
    pub at: Timestamp,
    /// Rises when the values change.
    pub edition: u32,
    /// Rises when the values or the state change.
    pub revision: u32,
    /// None until something has been done.
    pub state: Option<String>,
    pub is_pinned: bool,
    pub is_sample: bool,
}

pub struct NewWidget {
    /// A widget of the same conversation, which takes these values and stays the same instance.
    pub replaces: Option<WidgetId>,
    pub turn: TurnId,
    pub conversation: ConversationId,
    pub at: Timestamp,
    pub view: String,
    pub is_sample: bool,
}

impl Store {
    /// Each one's id, or None if the widget to replace is not there.
    pub async fn put_widgets(&self, widgets: Vec<NewWidget>) -> Result<Vec<Option<WidgetId>>> {
        self.run(move |db| widgets.into_iter().map(|widget| put(db, widget)).collect()).await
    }

    pub async fn widget(&self, id: WidgetId) -> Result<Option<StoredWidget>> {
        self.run(move |db| Ok(select(db, "id = ?", [id.as_str()])?.pop())).await
    }

    pub async fn widget_view(&self, id: WidgetId) -> Result<Option<String>> {
        let query = "SELECT view FROM views WHERE widget = ?";
        self.run(move |db| db.prepare_cached(query)?.query_one([id.as_str()], |row| row.get(0)).optional()).await
    }

    pub async fn widgets_of(&self, turn: TurnId) -> Result<Vec<StoredWidget>> {
        self.run(move |db| select(db, "turn = ? ORDER BY id", [turn.as_str()])).await
    }

    pub async fn pinned_widgets(&self) -> Result<Vec<StoredWidget>> {
        self.run(|db| select(db, "pinned ORDER BY id", [])).await
    }

    /// The one shown last, unless the conversation has been started afresh since.
    pub async fn newest_widget(&self, conversation: ConversationId) -> Result<Option<StoredWidget>> {
        let filter = format!(
            "id = (SELECT id FROM widgets WHERE conversation = ?1 ORDER BY at DESC, id DESC LIMIT 1)
             AND (SELECT position FROM turns WHERE turns.id = turn) > {OPENED_AT}"
        );
        self.run(move |db| Ok(select(db, &filter, [conversation.as_str()])?.pop())).await
    }

    /// Whether the widget was still at that revision.
    pub async fn change_widget(&self, id: WidgetId, revision: u32, state: String) -> Result<bool> {
        self.run(move |db| change(db, &id, revision, &state)).await
    }

    pub async fn remove_widget(&self, id: WidgetId) -> Result<()> {
        self.run(move |db| db.execute("DELETE FROM widgets WHERE id = ?", [id.as_str()]).map(drop)).await
    }

    pub async fn pin_widget(&self, id: WidgetId, is_pinned: bool) -> Result<()> {
        let update = "UPDATE widgets SET pinned = ? WHERE id = ?";
        self.run(move |db| db.execute(update, (is_pinned, id.as_str())).map(drop)).await
    }
}

pub(crate) fn change(db: &Connection, id: &WidgetId, revision: u32, state: &str) -> rusqlite::Result<bool> {
    let update = "UPDATE widgets SET state = ?, revision = revision + 1 WHERE id = ? AND revision = ?";
    Ok(db.prepare_cached(update)?.execute((state, id.as_str(), revision))? == 1)
}

fn put(db: &Connection, widget: NewWidget) -> rusqlite::Result<Option<WidgetId>> {
    let (turn, conversation, at) = (widget.turn.as_str(), widget.conversation.as_str(), Millis(widget.at));
    let id: Option<i64> = match &widget.replaces {
        Some(id) => db.query_one(
            "UPDATE widgets SET turn = ?, at = ?, edition = edition + 1, revision = revision + 1, state = NULL, sample = ?
             WHERE id = ? AND conversation = ? RETURNING id",
            (turn, at, widget.is_sample, id.as_str(), conversation),
            |row| row.get(0),
        ),
        None => db.query_one(
            "INSERT INTO widgets (turn, conversation, at, sample) VALUES (?, ?, ?, ?) RETURNING id",
            (turn, conversation, at, widget.is_sample),
            |row| row.get(0),
        ),
    }
    .optional()?;
    let Some(id) = id else { return Ok(None) };
    db.execute("REPLACE INTO views (widget, view) VALUES (?, ?)", (id, widget.view))?;
    Ok(Some(WidgetId::new(id.to_string())))
}

fn select(db: &Connection, filter: &str, params: impl Params) -> rusqlite::Result<Vec<StoredWidget>> {
    db.prepare_cached(&format!("SELECT * FROM widgets WHERE {filter}"))?
        .query_map(params, |row| {
            Ok(StoredWidget {
                id: WidgetId::new(row.get::<_, i64>("id")?.to_string()),
                turn: TurnId::new(row.get::<_, String>("turn")?),
                conversation: ConversationId::new(row.get::<_, String>("conversation")?),
                at: row.get::<_, Millis>("at")?.0,
                edition: row.get("edition")?,
                revision: row.get("revision")?,
                state: row.get("state")?,
                is_pinned: row.get("pinned")?,
                is_sample: row.get("sample")?,
            })
        })?
        .collect()
}
