//! `clark doctor`: tries each part for real, downloads nothing, and says how to fix what fails.

use std::process::ExitCode;
use std::sync::mpsc::sync_channel;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};
use clark_audio::{Capture, Detector, Device, DeviceState, EndpointEvent};
use clark_models::Library;

use super::client::{Client, Daemon};
use super::print;
use crate::chat_model::{self, Choice};
use crate::home::Home;
use crate::settings::Settings;
use crate::status::Condition;
use crate::{assistant, endpoints, engines};

const LISTEN_FOR: Duration = Duration::from_secs(2);
/// In dB below full scale. No room is this quiet through a working microphone, and no voice is this loud.
const DEAD: f32 = -78.0;
const CLIPPING: f32 = -3.0;
const NOT_DOWNLOADED: &str = "is not downloaded yet. Run `clark` while online, and it will be.";

pub async fn doctor(home: &Home) -> Result<ExitCode> {
    let mut code = ExitCode::SUCCESS;
    let mut report = |name: &str, finding: Result<String>| match finding {
        Ok(detail) => print(format!("ok    {name:<11} {detail}")),
        Err(error) => {
            code = ExitCode::FAILURE;
            print(format!("FIX   {name:<11} {error:#}"))
        }
    };
    let loaded = Settings::load(home);
    let settings = loaded.as_ref().cloned().unwrap_or_default();
    report("Settings", loaded.map(|_| home.config().display().to_string()))?;

    let (found, is_muted) = match Client::open(home).await {
        Ok(client) => (Ok(describe(home, &client)), client.is_muted().await.unwrap_or(true)),
        Err(error) => (Err(error), true),
    };
    report("Database", found)?;

    let sound = Sound::check(&settings, if is_muted { Capture::Closed } else { Capture::Open });
    let names = clark_audio::list_devices();
    report("Speaker", device(sound.speaker, &names.speakers, "CLARK_SPEAKER"))?;
    report("Microphone", device(sound.microphone, &names.microphones, "CLARK_MICROPHONE"))?;
    if let Some(loudest) = sound.loudest {
        report("Level", level(loudest))?;
    }
    report("Sandbox", sandbox(home))?;
    report("Hearing", hearing(&settings).await)?;
    report("Voice", speaking(&settings).await)?;
    report("Model", model(&settings).await)?;
    if let Some(daemon) = Daemon::find(home)? {
        report("Daemon", running(&daemon).await)?;
    }
    Ok(code)
}

fn describe(home: &Home, client: &Client) -> String {
    match client {
        Client::Daemon(daemon) => format!("{}, in use by the daemon at {}", home.folder().display(), daemon.address),
        Client::Alone(_) => format!("{}; the daemon is not running", home.folder().display()),
    }
}

/// The daemon may have other settings or devices than this shell.
async fn running(daemon: &Daemon) -> Result<String> {
    let status = daemon.status().await?;
    for (name, condition) in status.parts() {
        if let Condition::Unavailable(why) = condition {
            bail!("{name}: {why} (If that is fine above, restart `clark`.)");
        }
    }
    Ok(status.headline())
}

#[derive(Default)]
struct Sound {
    microphone: Option<DeviceState>,
    speaker: Option<DeviceState>,
    loudest: Option<f32>,
}

impl Sound {
    fn check(settings: &Settings, capture: Capture) -> Self {
        let (sender, events) = sync_channel(1024);
        let _device =
            Device::start(endpoints::devices(settings, capture), Box::new(move |event| drop(sender.try_send(event))));
        let (mut found, mut detector, end) = (Self::default(), Detector::default(), Instant::now() + LISTEN_FOR);
        while let Some(event) =
            end.checked_duration_since(Instant::now()).and_then(|left| events.recv_timeout(left).ok())
        {
            match event {
                EndpointEvent::Microphone(state) => found.microphone = Some(state),
                EndpointEvent::Speaker(state) => found.speaker = Some(state),
                EndpointEvent::Frame(frame) => {
                    found.loudest = Some(detector.read(&frame).level.max(found.loudest.unwrap_or(f32::MIN)))
                }
                EndpointEvent::Started(_) | EndpointEvent::Played(_) => {}
            }
        }
        found
    }
}

fn device(state: Option<DeviceState>, names: &[String], setting: &str) -> Result<String> {
    let why = match state {
        Some(DeviceState::Ready { name }) => return Ok(name),
        Some(DeviceState::Closed) => bail!("Not opened, because Clark is muted or cannot tell. Run `clark unmute`."),
        Some(DeviceState::Silent) => bail!("It is muted by the system. Unmute it in the sound settings."),
        Some(DeviceState::Missing { why }) => why,
        None => "it did not open in time; restart the sound server".into(),
    };
    ensure!(!names.is_empty(), "{why}. Clark picks it up by itself.");
    bail!("{why}. {setting} can name one of: {}.", names.join(", "))
}

fn level(loudest: f32) -> Result<String> {
    ensure!(loudest > DEAD, "The microphone gives only silence. Unmute it and raise its volume in the sound settings.");
    ensure!(
        loudest < CLIPPING,
        "The microphone is overloaded ({loudest:.0} dB). Lower its volume in the sound settings."
    );
    Ok(format!("loudest sound {loudest:.0} dB; talk during this check to see that your voice passes -45 dB"))
}

fn sandbox(home: &Home) -> Result<String> {
    let kind = assistant::machine(home)?.sandbox.kind();
    ensure!(kind != clark_sandbox::Kind::None, "None works here, so every command asks first. Install bubblewrap.");
    Ok(kind.name().into())
}

async fn hearing(settings: &Settings) -> Result<String> {
    let name = settings.whisper();
    ensure!(Library::from_env()?.find_whisper(name).is_some(), "{name} {NOT_DOWNLOADED}");
    engines::hearing(settings, &drop).await.map(|_| name.into())
}

async fn speaking(settings: &Settings) -> Result<String> {
    let name = engines::voice_name(settings).await?;
    ensure!(Library::from_env()?.find_voice(&name).is_some(), "{name} {NOT_DOWNLOADED}");
    engines::voice(settings, &drop).await.map(|_| name)
}

async fn model(settings: &Settings) -> Result<String> {
    let choice = Choice::of(settings);
    if let Choice::Embedded(name) = &choice {
        ensure!(choice.is_at_hand(), "{name} is not on this computer. {}", chat_model::HOW_TO_GET_ONE);
    }
    let model = choice.open(&drop).await.map_err(|error| anyhow!("{error} {}", chat_model::HOW_TO_GET_ONE))?;
    model.check().await?;
    Ok(model.name().into())
}
