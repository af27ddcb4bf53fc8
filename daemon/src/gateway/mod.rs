//! The HTTP API, on loopback. Each route is declared once, for the router and the OpenAPI document alike.

mod error;
mod events;
pub mod guard;
mod history;
mod hooks;
pub mod messages;
mod state;

use std::sync::Arc;

use anyhow::Result;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::middleware::{from_fn, from_fn_with_state};
use axum::routing::get;
use axum::serve::ListenerExt;
use axum::{Json, Router};
use clark_protocol::{Author, MAX_INPUT_BYTES};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Info, OpenApi, Paths};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::assistant::Assistant;
use crate::endpoints::Endpoints;
use crate::home::{Holder, Home};
use crate::screens::Screens;
use crate::view;
pub use error::{Problem, Rejection};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// JSON may spend six bytes on one byte of text.
const MOST_BODY_BYTES: usize = 6 * MAX_INPUT_BYTES + 1024;

pub struct Gateway {
    pub assistant: Assistant,
    pub endpoints: Endpoints,
    pub screens: Screens,
    pub view_token: String,
    tokens: [(Author, String); 3],
}

pub type Shared = axum::extract::State<Arc<Gateway>>;

impl Gateway {
    pub fn new(home: &Home, endpoints: Endpoints, screens: Screens) -> Result<Self> {
        let view_token = home.token(Holder::View)?;
        let tokens = [
            (Author::Person, home.token(Holder::CommandLine)?),
            (Author::Person, view_token.clone()),
            (Author::Program, home.token(Holder::Program)?),
        ];
        Ok(Self { assistant: endpoints.assistant.clone(), endpoints, screens, view_token, tokens })
    }

    pub async fn serve(self, listener: TcpListener) -> std::io::Result<()> {
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        axum::serve(listener, router(Arc::new(self))).await
    }
}

fn router(gateway: Arc<Gateway>) -> Router {
    // The fallback is behind the token too, so that a stranger cannot tell which routes exist.
    let guarded = OpenApiRouter::new()
        .routes(routes!(messages::send))
        .routes(routes!(messages::list))
        .routes(routes!(history::list))
        .routes(routes!(history::search))
        .routes(routes!(history::read, history::delete))
        .routes(routes!(events::follow))
        .routes(routes!(state::status))
        .routes(routes!(state::timers))
        .routes(routes!(state::inbox))
        .routes(routes!(state::listen))
        .routes(routes!(state::stop))
        .routes(routes!(hooks::list))
        .routes(routes!(hooks::secret))
        .merge(view::signed_in_routes().route_layer(from_fn(guard::check_person)).into())
        .fallback(async || Rejection::new(StatusCode::NOT_FOUND, "There is no such route. See /openapi.json."))
        .layer(from_fn_with_state(gateway.clone(), guard::check_token));
    let (router, mut document) = OpenApiRouter::with_openapi(OpenApi::new(Info::new("Clark", VERSION), Paths::new()))
        .routes(routes!(health))
        .routes(routes!(discovery))
        .merge(guarded)
        .split_for_parts();
    // A signature stands in for the token and for the Host check, so that a tunnel can reach it.
    let (signed, its_document) = OpenApiRouter::new().routes(routes!(hooks::receive)).split_for_parts();
    document.merge(its_document);
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("bearer", bearer);
    router
        .route("/openapi.json", get(Json(document)))
        .merge(view::open_routes())
        .layer(DefaultBodyLimit::max(MOST_BODY_BYTES))
        .layer(from_fn(guard::check_host_and_origin))
        .merge(signed.layer(DefaultBodyLimit::max(clark_jobs::MOST_HOOK_BYTES)))
        .with_state(gateway)
}

/// Whether the daemon is up.
#[utoipa::path(get, path = "/health", responses((status = OK, description = "It is up", body = Object)))]
async fn health() -> Json<Value> {
    Json(json!({ "status": "ok" }))
}

/// What this is, and how to talk to it.
#[utoipa::path(get, path = "/.well-known/clark.json", responses((status = OK, description = "Discovery", body = Object)))]
async fn discovery() -> Json<Value> {
    Json(json!({
        "name": "Clark",
        "version": VERSION,
        "openapi": "/openapi.json",
        "authentication": { "scheme": "bearer", "token_file": "$CLARK_HOME/token" },
        "messages": "/conversations/main/messages/stream",
        "events": "/events",
    }))
}
