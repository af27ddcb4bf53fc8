//! Automations, and the webhooks that set them off.

use std::time::Duration;

use axum::Extension;
use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::PathRejection;
use axum::extract::{FromRequest, Path, Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use clark_jobs::{AutomationInfo, Delivery, HookError, MOST_HOOK_BYTES, Receipt};
use clark_protocol::Author;
use serde_json::json;

use super::{Problem, Rejection, Shared, guard};

/// GitHub itself gives up after ten seconds.
const TIME_TO_SEND: Duration = Duration::from_secs(30);

/// Set off an automation.
///
/// It takes no token, and is the one route that answers through a tunnel or a proxy. `clark automations hook NUMBER`
/// prints its address and secret. A 2xx is sent only once the delivery is on disk.
#[utoipa::path(
    post,
    path = "/hooks/{id}",
    params(
        ("id" = String, Path, description = "The hook's id"),
        ("X-Hub-Signature-256" = String, Header, description = "`sha256=` and the HMAC-SHA256 of the raw body, in hex"),
        ("Idempotency-Key" = Option<String>, Header, description = "The same when a delivery is sent again"),
        ("X-GitHub-Delivery" = Option<String>, Header, description = "GitHub's name for the same"),
        ("X-GitHub-Event" = Option<String>, Header, description = "Needed by an automation that waits for GitHub"),
    ),
    request_body(content = String, description = "JSON, text, or a form with `payload`; at most 5 MiB", content_type = "*/*"),
    responses(
        (status = ACCEPTED, description = "`status` is `accepted`", body = Object),
        (status = OK, description = "`status` is `duplicate`, `ignored`, `paused` or `pong`", body = Object),
        (status = UNAUTHORIZED, description = "No such hook, or a wrong signature", body = Problem),
        (status = "default", description = "Refused", body = Problem),
    ),
)]
pub async fn receive(
    State(gateway): Shared,
    id: Result<Path<String>, PathRejection>,
    request: Request,
) -> Result<Response, Rejection> {
    let (automations, Path(id)) = (gateway.assistant.conductor.automations(), id?);
    // To a stranger it is like any route that does not exist, and their body is never read.
    if !automations.has_hook(&id).await? {
        return Ok(guard::unauthorised());
    }
    let headers = request.headers().clone();
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).map(String::from);
    let (signature, event) = (header("x-hub-signature-256").unwrap_or_default(), header("x-github-event"));
    let sent_as = header("x-github-delivery").or(header("idempotency-key")).filter(|id| !id.is_empty());
    let body = tokio::time::timeout(TIME_TO_SEND, Bytes::from_request(request, &())).await;
    let body = body.map_err(|_| Rejection::new(StatusCode::REQUEST_TIMEOUT, "The body took too long to arrive."))?;
    let body = body.map_err(|rejection| match rejection.status() {
        status @ StatusCode::PAYLOAD_TOO_LARGE => {
            Rejection::new(status, format!("A hook takes at most {MOST_HOOK_BYTES} bytes."))
        }
        status => Rejection::new(status, rejection.body_text()),
    })?;
    let receipt = automations.receive(&id, Delivery { signature, id: sent_as, event, body: body.into() }).await?;
    let status = if receipt == Receipt::Accepted { StatusCode::ACCEPTED } else { StatusCode::OK };
    Ok((status, Json(json!({ "status": receipt }))).into_response())
}

impl From<HookError> for Rejection {
    fn from(error: HookError) -> Self {
        let status = match error {
            HookError::Unknown | HookError::Signature => StatusCode::UNAUTHORIZED,
            HookError::NotGithub => StatusCode::BAD_REQUEST,
            HookError::Busy => StatusCode::TOO_MANY_REQUESTS,
            HookError::Store(_) => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self::new(status, error.to_string())
    }
}

/// The automations: `number`, `when`, `then`, `categories`, `paused`, `last_run`, `next_run` and `hook`.
#[utoipa::path(
    get,
    path = "/automations",
    responses((status = OK, description = "By number", body = [Object]), (status = "default", description = "Refused", body = Problem)),
    security(("bearer" = [])),
)]
pub async fn list(State(gateway): Shared) -> Result<Json<Vec<AutomationInfo>>, Rejection> {
    Ok(Json(gateway.assistant.conductor.automations().list().await?))
}

/// The secret of an automation's webhook. It takes the person's token.
#[utoipa::path(
    get,
    path = "/automations/{id}/secret",
    params(("id" = u64, Path, description = "The automation's number")),
    responses((status = OK, description = "The secret, as a JSON string", body = String, content_type = "application/json"), (status = "default", description = "Refused", body = Problem)),
    security(("bearer" = [])),
)]
pub async fn secret(
    State(gateway): Shared,
    Extension(author): Extension<Author>,
    number: Result<Path<u64>, PathRejection>,
) -> Result<Json<String>, Rejection> {
    if author != Author::Person {
        return Err(Rejection::new(StatusCode::FORBIDDEN, "Only the person can read a hook's secret."));
    }
    let secret = gateway.assistant.conductor.automations().secret(number?.0).await?;
    secret.map(Json).ok_or_else(|| Rejection::new(StatusCode::NOT_FOUND, "No automation of that number has a hook."))
}
