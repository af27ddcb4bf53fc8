//! The daemon's state, and the hotkey.

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use clark_clock::TimerInfo;
use clark_protocol::{Author, EndpointId};

use super::{Problem, Rejection, Shared};
use crate::endpoints::device_id;
use crate::status::Status;

/// What works, what Clark is doing, and how long recent turns took.
#[utoipa::path(
    get,
    path = "/status",
    responses((status = OK, description = "The status", body = Status), (status = "default", description = "Refused", body = Problem)),
    security(("bearer" = [])),
)]
pub async fn status(State(gateway): Shared) -> Json<Status> {
    Json(gateway.endpoints.status.borrow().clone())
}

/// The running timers: `name` (or null), `seconds` as set, `due`, `ringing` and `paused`.
#[utoipa::path(
    get,
    path = "/timers",
    responses((status = OK, description = "Soonest first", body = [Object]), (status = "default", description = "Refused", body = Problem)),
    security(("bearer" = [])),
)]
pub async fn timers(State(gateway): Shared) -> Result<Json<Vec<TimerInfo>>, Rejection> {
    Ok(Json(gateway.assistant.timers().await?))
}

/// The inbox: what is `waiting` on the person, then the `notices`, newest first.
#[utoipa::path(
    get,
    path = "/inbox",
    responses((status = OK, description = "The inbox", body = Object), (status = "default", description = "Refused", body = Problem)),
    security(("bearer" = [])),
)]
pub async fn inbox(State(gateway): Shared) -> Result<Json<clark_inbox::Contents>, Rejection> {
    Ok(Json(gateway.assistant.inbox.contents().await?))
}

/// Listen for one request without the wake phrase. It takes the person's token.
#[utoipa::path(
    post,
    path = "/listen",
    responses((status = NO_CONTENT, description = "Listening"), (status = "default", description = "Refused", body = Problem)),
    security(("bearer" = [])),
)]
pub async fn listen(State(gateway): Shared, Extension(author): Extension<Author>) -> Result<StatusCode, Rejection> {
    if author != Author::Person {
        return Err(Rejection::new(StatusCode::FORBIDDEN, "Only the person can make Clark listen."));
    }
    let listening = gateway.endpoints.push_to_talk(&device_id()).await;
    listening.map_err(|why| Rejection::new(StatusCode::CONFLICT, why))?;
    Ok(StatusCode::NO_CONTENT)
}

/// Stop every reply, command, task and ring.
#[utoipa::path(
    post,
    path = "/stop",
    responses((status = NO_CONTENT, description = "Stopped"), (status = "default", description = "Refused", body = Problem)),
    security(("bearer" = [])),
)]
pub async fn stop(State(gateway): Shared) -> Result<StatusCode, Rejection> {
    gateway.assistant.conductor.stop_everything(EndpointId::new("http")).await?;
    Ok(StatusCode::NO_CONTENT)
}
