//! The Memory tab's requests.

use axum::Json;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};

use super::html;
use super::patches::Patch;
use crate::gateway::{Rejection, Shared};

pub async fn show(State(gateway): Shared) -> Result<Json<[Patch; 1]>, Rejection> {
    let mut memories = Vec::new();
    for memory in gateway.assistant.conductor.memories().await? {
        memories.push((gateway.assistant.surroundings.store.chat_of(memory.source.clone()).await?, memory));
    }
    Ok(Json([Patch::fixed("memory-body", html::memory(&memories))]))
}

pub async fn forget(State(gateway): Shared, id: Result<Path<i64>, PathRejection>) -> Result<(), Rejection> {
    Ok(gateway.assistant.conductor.forget(id?.0).await?)
}
