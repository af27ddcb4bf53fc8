//! `clark hear`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clark_voice::{Hearing, Recording};
use serde_json::json;

use super::{print, print_json, show_progress};
use crate::home::Home;
use crate::settings::Settings;
use crate::{Format, engines};

/// A file that cannot be read is reported, and the rest are still heard.
pub async fn hear(home: &Home, files: Vec<PathBuf>, format: Format) -> Result<ExitCode> {
    let hearing = engines::hearing(&Settings::load(home)?, &show_progress).await?;
    let mut code = ExitCode::SUCCESS;
    for path in files {
        let file = path.display().to_string();
        match listen(&hearing, &path) {
            Ok((woke, text)) if format.json => print_json(&json!({ "file": file, "woke": woke, "text": text }))?,
            Ok((woke, text)) => print(format!("{file}\t{}\t{text}", if woke { "woke" } else { "asleep" }))?,
            Err(error) => {
                eprintln!("clark: {error}");
                code = ExitCode::FAILURE;
            }
        }
    }
    Ok(code)
}

fn listen(hearing: &Hearing, path: &Path) -> Result<(bool, String)> {
    let samples = clark_audio::read_recording(path)?;
    let recording = Recording::listen(hearing, &samples)?;
    let text = recording.text()?;
    let open_microphone_heard = hearing.wake.is_none() && !text.is_empty();
    Ok((recording.has_wake_phrase() || open_microphone_heard, text))
}
