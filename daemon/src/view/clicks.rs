//! What the person does with a pointer or the keyboard, apart from typing.

use axum::Json;
use axum::extract::rejection::JsonRejection;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use clark_protocol::{EndpointId, Gesture, WidgetId};

use super::Tab;
use crate::gateway::{Rejection, Shared};

pub async fn click(State(gateway): Shared, gesture: Result<Json<Gesture>, JsonRejection>) -> Result<(), Rejection> {
    Ok(gateway.assistant.conductor.click(EndpointId::new("view"), gesture?.0).await?)
}

pub async fn focus(State(gateway): Shared, Path(id): Path<WidgetId>) {
    gateway.assistant.conductor.board().turn_to(id);
}

pub async fn pin(
    State(gateway): Shared,
    Path(id): Path<WidgetId>,
    Json(is_pinned): Json<bool>,
) -> Result<(), Rejection> {
    Ok(gateway.assistant.conductor.board().pin(id, is_pinned).await?)
}

pub async fn listen(State(gateway): Shared, Query(tab): Query<Tab>) -> Result<(), Rejection> {
    let listening = gateway.endpoints.push_to_talk(&tab.nearest(&gateway)).await;
    listening.map_err(|why| Rejection::new(StatusCode::CONFLICT, why))
}
