//! `clark say`

use std::path::PathBuf;
use std::sync::mpsc::sync_channel;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clark_audio::{Capture, Device, DeviceState, Endpoint, EndpointEvent, Sound, SoundId};
use clark_protocol::MAX_INPUT_BYTES;
use clark_speech::Synthesizer;
use clark_voice::read_aloud;

use super::show_progress;
use crate::home::Home;
use crate::settings::Settings;
use crate::{endpoints, engines};

/// Time for the sound server to play what it has been handed.
const DRAIN: Duration = Duration::from_millis(150);
const NOTHING_TO_SAY: &str = "there is nothing in that text to say";

pub async fn say(home: &Home, text: String, output: Option<PathBuf>) -> Result<()> {
    ensure!(text.len() <= MAX_INPUT_BYTES, "that text is over the limit of {MAX_INPUT_BYTES} bytes; say it in parts");
    let other_format = |file: &&PathBuf| file.extension().is_some_and(|ending| !ending.eq_ignore_ascii_case("wav"));
    if let Some(file) = output.as_ref().filter(other_format) {
        bail!("speech is written as WAV, so {} should end in .wav", file.display());
    }
    let settings = Settings::load(home)?;
    let voice = engines::voice(&settings, &show_progress).await?;
    let Some(file) = output else { return play(&settings, &voice, &text) };
    let mut samples = Vec::new();
    read_aloud(&voice, &settings.spoken_language(), &text, |slice| samples.extend_from_slice(slice))?;
    ensure!(!samples.is_empty(), NOTHING_TO_SAY);
    Ok(clark_audio::write_wav(&file, &Sound { rate: voice.rate(), samples })?)
}

fn play(settings: &Settings, voice: &dyn Synthesizer, text: &str) -> Result<()> {
    const LAST: SoundId = SoundId(u64::MAX);
    let (sender, events) = sync_channel(64);
    let on_event = move |event| {
        if matches!(event, EndpointEvent::Speaker(_) | EndpointEvent::Played(LAST)) {
            let _ = sender.try_send(event);
        }
    };
    let mut device = Device::start(endpoints::devices(settings, Capture::Closed), Box::new(on_event));
    let next = || match events.recv()? {
        EndpointEvent::Speaker(DeviceState::Missing { why }) => {
            bail!("{why}. To write the speech to a file, add -o FILE.wav.")
        }
        event => Ok(event),
    };
    next()?;
    let mut count = 0;
    read_aloud(voice, &settings.spoken_language(), text, |slice| {
        count += 1;
        device.play(SoundId(count), Sound { rate: voice.rate(), samples: slice.to_vec() });
    })?;
    ensure!(count > 0, NOTHING_TO_SAY);
    let silence = vec![0.0; (DRAIN.as_secs_f32() * voice.rate() as f32) as usize];
    device.play(LAST, Sound { rate: voice.rate(), samples: silence });
    while !matches!(next()?, EndpointEvent::Played(_)) {}
    Ok(())
}
