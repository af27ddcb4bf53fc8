//! Typed messages, and what `/` and `@` can go on to.

use axum::Json;
use axum::extract::rejection::JsonRejection;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use clark_conductor::COMMANDS;
use clark_protocol::{Author, EndpointId, Input, Reply, TurnId};
use futures::StreamExt;
use serde::{Deserialize, Serialize};

use super::references;
use crate::gateway::messages::{NewMessage, checked};
use crate::gateway::{Rejection, Shared};

/// Returns once the message is stored. Its reply comes through the feed, to every tab alike.
pub async fn send(State(gateway): Shared, message: Result<Json<NewMessage>, JsonRejection>) -> Result<(), Rejection> {
    let Json(NewMessage { id, text, .. }) = message?;
    let notes = references::resolve(&gateway.assistant.surroundings.store, &text).await;
    let input = Input {
        turn: id.map(checked).transpose()?.map_or_else(TurnId::random, TurnId::new),
        notes: notes.map_err(|why| Rejection::new(StatusCode::UNPROCESSABLE_ENTITY, why))?,
        ..Input::typed(EndpointId::new("view"), Author::Person, text)
    };
    match gateway.assistant.conductor.connect().ask(input).await.next().await {
        Some(Reply::Refused(refusal)) => Err(refusal.into()),
        _ => Ok(()),
    }
}

#[derive(Deserialize)]
pub struct Typed {
    /// From the `/` or `@` to the caret.
    word: String,
}

#[derive(Serialize)]
pub struct Suggestion {
    /// What takes the word's place.
    pub insert: String,
    pub label: String,
    pub about: String,
}

pub async fn suggest(
    State(gateway): Shared,
    Query(Typed { word }): Query<Typed>,
) -> Result<Json<Vec<Suggestion>>, Rejection> {
    if let Some(start) = word.strip_prefix('@') {
        return Ok(Json(references::suggest(&gateway.assistant.surroundings.store, start).await?));
    }
    let commands = COMMANDS.into_iter().filter(|(name, _)| name.starts_with(&word.to_lowercase()));
    Ok(Json(
        commands
            .map(|(name, about)| Suggestion { insert: name.into(), label: name.into(), about: about.into() })
            .collect(),
    ))
}
