//! The settings pane's requests.

use axum::Json;
use axum::extract::rejection::JsonRejection;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use clark_models::Library;
use clark_protocol::{Event, Notice};
use clark_voice::Control;

use super::patches::{Patch, aside};
use super::{Tab, html};
use crate::endpoints::device_id;
use crate::gateway::{Rejection, Shared};
use crate::status::Condition;

/// Of which the Control tab lists those that ran unasked.
const AUDITED: u32 = 200;

pub async fn show(State(gateway): Shared) -> Result<Json<Vec<Patch>>, Rejection> {
    let (settings, status) = (gateway.endpoints.config.get(), gateway.endpoints.status.borrow().clone());
    let audit = gateway.assistant.surroundings.store.audited(AUDITED).await?;
    let machine = gateway.assistant.conductor.gate().machine.clone();
    let drawn = aside(move || {
        let voices = Library::from_env().into_iter().flat_map(|library| {
            library.list().into_iter().map(|(name, _)| name).filter(move |name| library.find_voice(name).is_some())
        });
        let general = html::settings(&settings, &status, &clark_audio::list_devices(), voices.collect());
        let control =
            html::control(&settings, machine.sandbox.kind(), &machine.vault.list().unwrap_or_default(), &audit);
        vec![Patch::fixed("settings-body", general), Patch::fixed("control-body", control)]
    });
    Ok(Json(drawn.await.unwrap_or_default()))
}

pub async fn change(
    State(gateway): Shared,
    Path(key): Path<String>,
    value: Result<Json<String>, JsonRejection>,
) -> Result<(), Rejection> {
    let (Json(value), config) = (value?, gateway.endpoints.config.clone());
    let changed =
        aside(move || config.apply(&key, &value).map_err(|error| html::sentence(&format!("{error:#}")))).await;
    let changed = changed.unwrap_or_else(|| Err("That could not be saved.".into()));
    changed.map_err(|why| Rejection::new(StatusCode::UNPROCESSABLE_ENTITY, why))
}

/// Speaks a sentence as an answer would be, so it tries the speaker too.
pub async fn preview(State(gateway): Shared, Query(tab): Query<Tab>) -> Result<(), Rejection> {
    let (nearest, status) = (tab.nearest(&gateway), gateway.endpoints.status.borrow().clone());
    let mut needed =
        [("voice", &status.voice)].into_iter().chain((nearest == device_id()).then_some(("speaker", &status.speaker)));
    if let Some((name, _)) = needed.find(|(_, condition)| !matches!(condition, Condition::Ready(_))) {
        let why = format!("The {name} is not ready.");
        return Err(Rejection::new(StatusCode::CONFLICT, why));
    }
    let text = match &*gateway.endpoints.config.get().spoken_language() {
        "en" => "Hello, I'm Clark. This is how I sound.",
        "vi" => "Xin chào, tôi là Clark. Đây là giọng của tôi.",
        // Each voice reads digits in its own language.
        _ => "1, 2, 3, 4, 5.",
    };
    if let Some(controls) = gateway.endpoints.controls(&nearest) {
        controls.send(Control::Conductor(Event::Notice(Notice { text: text.into() }))).await;
    }
    Ok(())
}
