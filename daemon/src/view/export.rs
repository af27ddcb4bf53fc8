//! A widget as a file.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use clark_conductor::Widget;
use clark_protocol::WidgetId;

use super::{html, patches};
use crate::gateway::{Gateway, Rejection, Shared};

async fn find(gateway: &Gateway, id: &WidgetId) -> Result<Widget, Rejection> {
    let widget = gateway.assistant.conductor.board().get(id).await?;
    widget.ok_or_else(|| Rejection::new(StatusCode::NOT_FOUND, "That widget is gone."))
}

pub async fn csv(State(gateway): Shared, Path(id): Path<WidgetId>) -> Result<Vec<u8>, Rejection> {
    let Widget { view, state, .. } = find(&gateway, &id).await?;
    let csv = patches::aside(move || view.csv(&state)).await.flatten();
    csv.ok_or_else(|| Rejection::new(StatusCode::NOT_FOUND, "That widget has no rows to export."))
}

/// As bytes, so that it is only ever saved, and never shown from this origin.
pub async fn page(State(gateway): Shared, Path(id): Path<WidgetId>) -> Result<Vec<u8>, Rejection> {
    let (widget, now) = (find(&gateway, &id).await?, gateway.assistant.surroundings.clock.now());
    let page = patches::aside(move || html::exported(&widget, &now).into_string().into_bytes()).await;
    page.ok_or_else(|| Rejection::new(StatusCode::INTERNAL_SERVER_ERROR, "That widget could not be drawn."))
}
