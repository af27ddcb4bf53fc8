//! Sending a message and reading a conversation.

use axum::extract::rejection::{JsonRejection, PathRejection, QueryRejection};
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::{Extension, Json};
use clark_protocol::{Author, ConversationId, EndpointId, Grounds, Input, Manner, Message, Reply, TurnId};
use futures::{Stream, StreamExt, stream};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Problem, Rejection, Shared};

const MOST_ID_BYTES: usize = 200;
const MOST_TURNS: u32 = 1000;

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewMessage {
    /// Any text of up to 200 bytes. A message sent again with the same id is handled once, and its answer replayed.
    pub id: Option<String>,
    pub text: String,
    /// `typed` unless the text is a transcript.
    pub manner: Option<Manner>,
    /// The folder to work in, whose project is a workspace for this request. Only the person can give one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
}

/// Send a message and stream its reply.
///
/// The response starts only once the message is on disk. The reply goes on if the caller leaves.
#[utoipa::path(
    post,
    path = "/conversations/{id}/messages/stream",
    params(("id" = String, Path, description = "`main` is the conversation that speech uses; any other starts one of its own")),
    request_body = NewMessage,
    responses(
        (status = OK, description = "Events named by their `type`, from `accepted` to `done`", body = Reply, content_type = "text/event-stream"),
        (status = CONFLICT, description = "The id belongs to a different message", body = Problem),
        (status = "default", description = "Refused", body = Problem),
    ),
    security(("bearer" = [])),
)]
pub async fn send(
    State(gateway): Shared,
    Extension(author): Extension<Author>,
    conversation: Result<Path<String>, PathRejection>,
    message: Result<Json<NewMessage>, JsonRejection>,
) -> Result<Sse<impl Stream<Item = Result<Event, axum::Error>>>, Rejection> {
    let Json(NewMessage { id, text, manner, folder }) = message?;
    if folder.is_some() && author != Author::Person {
        return Err(Rejection::new(StatusCode::FORBIDDEN, "Only the person can choose a folder to work in."));
    }
    let input = Input {
        turn: id.map(checked).transpose()?.map_or_else(TurnId::random, TurnId::new),
        conversation: ConversationId::new(checked(conversation?.0)?),
        manner: manner.unwrap_or(Manner::Typed),
        grounds: Box::new(Grounds { folder, ..Grounds::default() }),
        ..Input::typed(EndpointId::new("http"), author, text)
    };
    let mut replies = gateway.assistant.conductor.connect().ask(input).await;
    let first = replies.next().await;
    if let Some(Reply::Refused(refusal)) = first {
        return Err(refusal.into());
    }
    let events = stream::iter(first).chain(replies).map(|reply| {
        let data = serde_json::to_value(reply).map_err(axum::Error::new)?;
        Event::default().event(data["type"].as_str().unwrap_or_default()).json_data(&data)
    });
    Ok(Sse::new(events).keep_alive(KeepAlive::default()))
}

pub fn checked(id: String) -> Result<String, Rejection> {
    if id.is_empty() || id.len() > MOST_ID_BYTES {
        return Err(Rejection::new(StatusCode::BAD_REQUEST, format!("An id must be 1 to {MOST_ID_BYTES} bytes long.")));
    }
    Ok(id)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Window {
    /// How many of the latest turns: 50 unless given, 1,000 at most.
    turns: Option<u32>,
}

#[derive(Serialize, ToSchema)]
pub struct ListedMessage {
    turn: TurnId,
    #[serde(flatten)]
    message: Message,
}

/// The messages of the latest turns, oldest first.
#[utoipa::path(
    get,
    path = "/conversations/{id}/messages",
    params(("id" = String, Path), Window),
    responses((status = OK, description = "The messages", body = [ListedMessage]), (status = "default", description = "Refused", body = Problem)),
    security(("bearer" = [])),
)]
pub async fn list(
    State(gateway): Shared,
    conversation: Result<Path<String>, PathRejection>,
    window: Result<Query<Window>, QueryRejection>,
) -> Result<Json<Vec<ListedMessage>>, Rejection> {
    let count = window?.turns.unwrap_or(50);
    if count > MOST_TURNS {
        return Err(Rejection::new(StatusCode::BAD_REQUEST, format!("Ask for {MOST_TURNS} turns at most.")));
    }
    let turns = gateway.assistant.surroundings.store.recent_turns(ConversationId::new(conversation?.0), count).await?;
    let listed = turns.into_iter().flat_map(|turn| {
        turn.messages.into_iter().map(move |message| ListedMessage { turn: turn.input.turn.clone(), message })
    });
    Ok(Json(listed.collect()))
}
