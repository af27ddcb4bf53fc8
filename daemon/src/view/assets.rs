//! The empty page, and the files that it loads. All are built into the binary.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::header;
use axum::response::{Html, IntoResponse};
use axum::routing::get;

use super::html;
use crate::gateway::{Gateway, Shared};

macro_rules! web {
    ($($name:literal),*) => {
        [$((concat!("/", $name), include_str!(concat!("../../web/", $name)))),*]
    };
}

pub const TOKENS: &str = include_str!("../../web/tokens.css");
pub const FRAME_STYLE: &str = include_str!("../../web/widget.css");
const STYLES: [(&str, &str); 8] = web![
    "tokens.css",
    "page.css",
    "orb.css",
    "conversation.css",
    "widget.css",
    "dock.css",
    "settings.css",
    "inbox.css"
];
/// Those that the page needs before it can show anything.
pub const MODULES: [(&str, &str); 12] = web![
    "main.js",
    "api.js",
    "clicks.js",
    "composer.js",
    "dom.js",
    "inbox.js",
    "microphone.js",
    "orb.js",
    "patch.js",
    "scroll.js",
    "settings.js",
    "timers.js"
];
const OTHERS: [(&str, &str); 4] = web!["pcm.js", "worker.js", "icon.svg", "manifest.webmanifest"];

pub fn routes() -> Router<Arc<Gateway>> {
    let styles: String = STYLES.iter().map(|(_, text)| *text).chain([clark_widgets::CSS]).collect();
    let files = MODULES.into_iter().chain(OTHERS).map(|(path, text)| (path, text.to_owned()));
    files.chain([("/style.css", styles)]).fold(Router::new().route("/", get(page)), |router, (path, text)| {
        let kind = match path.rsplit('.').next() {
            Some("js") => "text/javascript; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "application/manifest+json",
        };
        let headers = [
            (header::CONTENT_TYPE, kind),
            (header::CACHE_CONTROL, "no-cache"),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ];
        router.route(path, get((headers, text)))
    })
}

async fn page(State(gateway): Shared) -> impl IntoResponse {
    let settings = gateway.endpoints.config.get();
    let tiles = settings.map_tiles().map(|(_, origin)| origin).unwrap_or_default();
    let policy = format!(
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: {tiles}; connect-src 'self'; \
         manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    );
    let headers = [
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::CACHE_CONTROL, "no-cache".into()),
        (header::REFERRER_POLICY, "strict-origin".into()),
    ];
    (headers, Html(html::shell(&settings.theme(), &tiles).into_string()))
}
