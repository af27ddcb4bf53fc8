//! Listing, searching, reading and deleting conversations.

use axum::Extension;
use axum::Json;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use clark_protocol::Author;
use clark_store::{Chat, Found, ListedChat, PastTurn};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{Problem, Rejection, Shared};
use crate::history::{self, Sought};

/// Every conversation, the latest first.
#[utoipa::path(
    get,
    path = "/history",
    responses((status = OK, description = "Each one's `name`, `began`, `turns` and `title`", body = [Object])),
    security(("bearer" = [])),
)]
pub async fn list(State(gateway): Shared) -> Result<Json<Vec<ListedChat>>, Rejection> {
    Ok(Json(gateway.assistant.surroundings.store.chats().await?))
}

/// Messages that have all these words, the best match first.
#[utoipa::path(
    get,
    path = "/search",
    params(Sought),
    responses(
        (status = OK, description = "Each one's `conversation`, `turn`, `at`, `author` and `text`", body = [Object]),
        (status = "default", description = "Refused", body = Problem),
    ),
    security(("bearer" = [])),
)]
pub async fn search(
    State(gateway): Shared,
    sought: Result<Query<Sought>, QueryRejection>,
) -> Result<Json<Vec<Found>>, Rejection> {
    let surroundings = &gateway.assistant.surroundings;
    let search = sought?.0.search(surroundings).map_err(|why| Rejection::new(StatusCode::BAD_REQUEST, why))?;
    Ok(Json(surroundings.store.search(search).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Page {
    /// The `position` of the last turn that has been read.
    after: Option<i64>,
}

/// The next 200 turns of a conversation, oldest first.
#[utoipa::path(
    get,
    path = "/history/{name}",
    params(("name" = String, Path), Page),
    responses(
        (status = OK, description = "Each one's `position`, `at` and `messages`", body = [Object]),
        (status = "default", description = "Refused", body = Problem),
    ),
    security(("bearer" = [])),
)]
pub async fn read(
    State(gateway): Shared,
    name: Result<Path<String>, PathRejection>,
    page: Result<Query<Page>, QueryRejection>,
) -> Result<Json<Vec<PastTurn>>, Rejection> {
    let store = &gateway.assistant.surroundings.store;
    Ok(Json(store.read_chat(name?.0.into(), page?.after.unwrap_or(0), history::PAGE).await?))
}

/// Delete a conversation for good, or with the name `all` every one. Only the person can.
#[utoipa::path(
    delete,
    path = "/history/{name}",
    params(("name" = String, Path)),
    responses(
        (status = OK, description = "How many turns were deleted", body = usize, content_type = "application/json"),
        (status = "default", description = "Refused", body = Problem),
    ),
    security(("bearer" = [])),
)]
pub async fn delete(
    State(gateway): Shared,
    Extension(author): Extension<Author>,
    name: Result<Path<String>, PathRejection>,
) -> Result<Json<usize>, Rejection> {
    if author != Author::Person {
        return Err(Rejection::new(StatusCode::FORBIDDEN, "Only the person can delete a conversation."));
    }
    let (store, chat): (_, Option<Chat>) = (gateway.assistant.surroundings.store.clone(), history::chosen(name?.0));
    // It is finished even if the caller leaves.
    let deleting = tokio::spawn(async move { store.delete_chat(chat, None).await });
    Ok(Json(deleting.await.map_err(|error| Rejection::new(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))??))
}
