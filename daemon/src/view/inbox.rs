//! Clicks in the inbox. What they change comes back through the feed.

use axum::Json;
use axum::extract::State;
use axum::extract::rejection::JsonRejection;

use crate::gateway::{Rejection, Shared};

pub async fn dismiss(State(gateway): Shared, ids: Result<Json<Vec<String>>, JsonRejection>) -> Result<(), Rejection> {
    Ok(gateway.assistant.inbox.dismiss_notices(&ids?.0).await.map(drop)?)
}

pub async fn undo(State(gateway): Shared) -> Result<(), Rejection> {
    Ok(gateway.assistant.inbox.bring_back(None).await.map(drop)?)
}
