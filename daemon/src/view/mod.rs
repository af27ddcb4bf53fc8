//! The companion view: HTML drawn here and pushed to a page that holds no state of its own.

mod assets;
mod clicks;
mod composer;
mod export;
mod feed;
mod html;
mod inbox;
mod memory;
mod news;
mod patches;
mod references;
mod secrets;
mod settings;
mod socket;
mod state;

use std::sync::Arc;

use axum::extract::State;
use axum::extract::rejection::JsonRejection;
use axum::http::StatusCode;
use axum::routing::{delete, get, post, put};
use axum::{Json, Router};
use clark_protocol::EndpointId;
use serde::Deserialize;

use crate::gateway::{Gateway, Rejection, Shared};

/// The empty page and its files hold nothing of the person's. The other two check a secret themselves.
pub fn open_routes() -> Router<Arc<Gateway>> {
    assets::routes().route("/view/session", post(sign_in)).route("/view/voice", get(socket::connect))
}

pub fn signed_in_routes() -> Router<Arc<Gateway>> {
    Router::new()
        .route("/view/links", post(link))
        .route("/view/feed", get(feed::follow))
        .route("/view/earlier", get(patches::earlier))
        .route("/view/messages", post(composer::send))
        .route("/view/suggestions", get(composer::suggest))
        .route("/view/clicks", post(clicks::click))
        .route("/view/listen", post(clicks::listen))
        .route("/view/widgets/{id}/focus", post(clicks::focus))
        .route("/view/widgets/{id}/pinned", put(clicks::pin))
        .route("/view/widgets/{id}/csv", get(export::csv))
        .route("/view/widgets/{id}/html", get(export::page))
        .route("/view/inbox/dismissal", post(inbox::dismiss).delete(inbox::undo))
        .route("/view/memories", get(memory::show))
        .route("/view/memories/{id}", delete(memory::forget))
        .route("/view/settings", get(settings::show))
        .route("/view/settings/{key}", put(settings::change))
        .route("/view/cards/{id}/secret", put(secrets::enter))
        .route("/view/secrets/{name}", delete(secrets::remove))
        .route("/view/preview", post(settings::preview))
}

/// A page's own name for itself, which lasts until it is reloaded.
#[derive(Deserialize)]
pub struct Tab {
    tab: u32,
}

impl Tab {
    fn endpoint(&self) -> EndpointId {
        EndpointId::new(format!("browser-{}", self.tab))
    }

    /// The tab itself if its microphone is on, and else the computer's own devices.
    fn nearest(&self, gateway: &Gateway) -> EndpointId {
        let is_on = gateway.endpoints.present.borrow().contains_key(&self.endpoint());
        if is_on { self.endpoint() } else { crate::endpoints::device_id() }
    }
}

async fn link(State(gateway): Shared) -> Result<Json<String>, Rejection> {
    gateway.screens.link().map(Json).map_err(|error| Rejection::new(StatusCode::SERVICE_UNAVAILABLE, error.to_string()))
}

/// Trades a link's code for the view's token. The page keeps that in its own origin's storage: a cookie would go
/// to every other port of this machine too.
async fn sign_in(State(gateway): Shared, code: Result<Json<String>, JsonRejection>) -> Result<Json<String>, Rejection> {
    if gateway.screens.redeem(&code?.0) {
        return Ok(Json(gateway.view_token.clone()));
    }
    Err(Rejection::new(StatusCode::UNAUTHORIZED, "That link has been used or has expired."))
}
