//! Entering and removing secrets. A value goes from here to the vault, and nowhere else.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use clark_conductor::Purpose;
use clark_protocol::{CardAnswer, CardId, ConversationId, EndpointId, Gesture};
use clark_secrets::{SecretError, Vault};

use super::html;
use super::patches::aside;
use crate::gateway::{Gateway, Rejection, Shared};

pub async fn enter(
    State(gateway): Shared,
    Path(card): Path<CardId>,
    Json(value): Json<String>,
) -> Result<(), Rejection> {
    let conductor = &gateway.assistant.conductor;
    let open = conductor.open_card(&ConversationId::main()).await?.filter(|open| open.card.id == card);
    let Some(Purpose::Secret(about)) = open.as_ref().and_then(Purpose::of) else {
        return Err(Rejection::new(StatusCode::CONFLICT, "That card has closed, so nothing was saved."));
    };
    with_vault(&gateway, move |vault| vault.put(about, &value)).await?;
    Ok(conductor.click(EndpointId::new("view"), Gesture::Answer { card, answer: CardAnswer::Yes }).await?)
}

pub async fn remove(State(gateway): Shared, Path(name): Path<String>) -> Result<(), Rejection> {
    with_vault(&gateway, move |vault| vault.remove(&name).map(drop)).await
}

async fn with_vault(
    gateway: &Gateway,
    work: impl FnOnce(&Vault) -> Result<(), SecretError> + Send + 'static,
) -> Result<(), Rejection> {
    let machine = gateway.assistant.conductor.gate().machine.clone();
    let done = aside(move || work(&machine.vault).map_err(|error| html::sentence(&error.to_string()))).await;
    done.unwrap_or_else(|| Err("That could not be saved.".into()))
        .map_err(|why| Rejection::new(StatusCode::UNPROCESSABLE_ENTITY, why))
}
