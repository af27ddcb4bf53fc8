//! The pieces of the page, each drawn from what is stored now.

use axum::Json;
use axum::extract::{Query, State};
use clark_conductor::{Exchange, Place, Widget};
use clark_protocol::{ConversationId, WidgetId};
use clark_store::{StoreError, StoredTurn};
use maud::Markup;
use serde::{Deserialize, Serialize};

use super::html;
use crate::gateway::{Gateway, Rejection, Shared};

/// Turns sent at a time, however long the history is.
pub const WINDOW: u32 = 30;

/// Makes the element with this id be as `html`, or removes it.
#[derive(Clone, PartialEq, Serialize)]
pub struct Patch {
    id: String,
    /// The element that it belongs in, at the place that its `data-order` gives. None if it is always on the page.
    into: Option<String>,
    html: Option<String>,
}

impl Patch {
    pub fn fixed(id: &str, html: Markup) -> Self {
        Self { id: id.into(), into: None, html: Some(html.into_string()) }
    }

    pub fn remove(id: String) -> Self {
        Self { id, into: None, html: None }
    }
}

/// Runs drawing that may take long off the workers. None if it panicked.
pub async fn aside<T: Send + 'static>(draw: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    tokio::task::spawn_blocking(draw).await.ok()
}

pub async fn turn(gateway: &Gateway, stored: &StoredTurn, live: Option<&Exchange>) -> Result<Patch, StoreError> {
    let id = &stored.input.turn;
    let card = gateway.assistant.surroundings.store.card_of(id.clone()).await?;
    let is_open = card.is_some() && gateway.assistant.conductor.open_card(&ConversationId::main()).await? == card;
    let present =
        gateway.endpoints.present.borrow().values().find_map(|it| it.said.clone().filter(|it| it.turn == *id));
    let markup = html::turn(&html::Turn {
        stored,
        so_far: live.map(Exchange::text),
        said: present.map(|said| said.offset),
        card: card.as_ref().map(|card| (card, is_open)),
        model: &gateway.endpoints.status.borrow().model,
    });
    Ok(Patch { id: html::turn_id(id), into: Some("turns".into()), html: Some(markup.into_string()) })
}

pub async fn widget(gateway: &Gateway, id: &WidgetId) -> Result<Patch, StoreError> {
    Ok(match gateway.assistant.conductor.board().get(id).await? {
        Some(widget) => drawn(gateway, widget).await,
        None => Patch::remove(html::widget_id(id)),
    })
}

pub async fn drawn(gateway: &Gateway, widget: Widget) -> Patch {
    let into = match &widget.place {
        Place::Turn(turn) => html::widgets_id(turn),
        Place::Pinned | Place::Live => "shelf".into(),
    };
    let (id, now) = (html::widget_id(&widget.id), gateway.assistant.surroundings.clock.now());
    let tiles = gateway.endpoints.config.get().map_tiles().map(|(tiles, _)| tiles.to_owned());
    let html = aside(move || html::widget(&widget, &now, tiles.as_deref()).into_string()).await;
    Patch { id, into: Some(into), html }
}

/// The turns, then their widgets, then the button for what comes before `from`.
pub async fn window(gateway: &Gateway, turns: &[StoredTurn], from: i64) -> Result<Vec<Patch>, StoreError> {
    let (store, under_way) = (&gateway.assistant.surroundings.store, gateway.assistant.conductor.under_way());
    let mut patches = Vec::new();
    for stored in turns {
        let live = under_way.iter().find(|exchange| exchange.input().turn == stored.input.turn);
        patches.push(turn(gateway, stored, live).await?);
        for stored in store.widgets_of(stored.input.turn.clone()).await? {
            patches.push(widget(gateway, &stored.id).await?);
        }
    }
    let first = turns.first().map_or(from, |turn| turn.position);
    let is_more = !store.turns_before(ConversationId::main(), first, 1).await?.is_empty();
    patches.push(Patch::fixed("earlier", html::earlier(is_more)));
    Ok(patches)
}

#[derive(Deserialize)]
pub struct Before {
    before: Option<i64>,
}

pub async fn earlier(
    State(gateway): Shared,
    Query(Before { before }): Query<Before>,
) -> Result<Json<Vec<Patch>>, Rejection> {
    let before = before.unwrap_or(i64::MAX);
    let turns = gateway.assistant.surroundings.store.turns_before(ConversationId::main(), before, WINDOW).await?;
    Ok(Json(window(&gateway, &turns, before).await?))
}
