//! Fetching and loading the speech engines.

use std::sync::Arc;

use anyhow::Result;
use clark_models::{Library, OnProgress, Progress};
use clark_speech::{EmbeddedHearing, EmbeddedVoice, HearingOptions};
use clark_voice::Hearing;
use tokio::task::spawn_blocking;

use crate::settings::Settings;

pub async fn hearing(settings: &Settings, on_progress: OnProgress<'_>) -> Result<Hearing> {
    let folder = Library::from_env()?.whisper(settings.whisper(), on_progress).await?;
    let options =
        HearingOptions { language: settings.heard_language(), wake_phrase: settings.wake_phrase().map(Into::into) };
    let engine = spawn_blocking(move || EmbeddedHearing::load(&folder, options)).await??;
    Ok(Hearing { wake: engine.wake_scorer(), recognizer: Arc::new(engine) })
}

pub async fn voice(settings: &Settings, on_progress: OnProgress<'_>) -> Result<EmbeddedVoice> {
    let file = Library::from_env()?.voice(&voice_name(settings).await?, on_progress).await?;
    let speed = settings.speed();
    Ok(spawn_blocking(move || EmbeddedVoice::load(&file)).await??.paced_by(move || speed))
}

pub async fn voice_name(settings: &Settings) -> Result<String> {
    match settings.given("voice") {
        Some(name) => Ok(name.into()),
        None => Ok(Library::from_env()?.voice_for(&settings.spoken_language()).await?),
    }
}

/// Whether trying again later may help, as when the network is down.
pub fn may_pass(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(clark_models::ModelsError::is_transient)
}

pub fn percent(progress: &Progress) -> u64 {
    progress.done * 100 / progress.total.max(1)
}

pub fn describe(progress: &Progress) -> String {
    format!("downloading {}, {}% of {} MB", progress.file, percent(progress), progress.total.div_ceil(1_000_000))
}
