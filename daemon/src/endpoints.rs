//! Joins this computer's microphone and speaker to the conductor.

use std::time::Duration;

use anyhow::Result;
use clark_audio::{Capture, Device, DeviceChoice};
use clark_models::{OnProgress, Progress};
use clark_protocol::EndpointId;
use clark_voice::{Control, Controls, Phase, Report, Voice, Waking};
use tokio::sync::watch;

use crate::assistant::Assistant;
use crate::engines;
use crate::settings::Settings;
use crate::status::{Condition, Status};

const RETRY_DOWNLOAD: Duration = Duration::from_secs(30);

pub fn devices(settings: &Settings, capture: Capture) -> DeviceChoice {
    DeviceChoice { microphone: settings.microphone.clone(), speaker: settings.speaker.clone(), capture }
}

/// It can ring from the start. It hears and speaks as each engine arrives.
pub async fn start(settings: Settings, assistant: &Assistant, status: &watch::Sender<Status>) -> Result<Controls> {
    let Voice { controls, mut commands, mut reports } = Voice::start(
        clark_voice::Settings {
            endpoint: EndpointId::new("device"),
            language: settings.spoken_language(),
            waking: if settings.wake_phrase().is_some() { Waking::ByPhrase } else { Waking::OpenMicrophone },
        },
        |on_event| Device::start(devices(&settings, Capture::Closed), on_event),
    )?;
    // Before the engines, so that a muted microphone is never opened, even for an instant.
    let mut records = assistant.surroundings.store.watch_records();
    set_muted(assistant.is_muted().await?, &controls, status).await;

    let mut connection = assistant.conductor.connect().with_news();
    let (assistant, status, result) = (assistant.clone(), status.clone(), controls.clone());
    tokio::spawn(async move {
        let carry = async {
            loop {
                tokio::select! {
                    Some(command) = commands.recv() => connection.send(command).await,
                    () = controls.forward(async { Control::Conductor(connection.next().await) }) => {}
                }
            }
        };
        let show = async {
            while let Some(report) = reports.recv().await {
                if report == Report::Phase(Phase::Asleep) {
                    tokio::task::spawn_blocking(return_free_memory);
                }
                status.send_modify(|status| status.change(|status| status.take_report(report)));
            }
        };
        let follow_mute = async {
            while records.changed().await.is_ok() {
                if let Ok(is_muted) = assistant.is_muted().await {
                    set_muted(is_muted, &controls, &status).await;
                }
            }
        };
        tokio::join!(carry, show, follow_mute, load_engines(&settings, &controls, &status));
    });
    Ok(result)
}

async fn set_muted(is_muted: bool, controls: &Controls, status: &watch::Sender<Status>) {
    if status.borrow().muted != is_muted {
        controls.send(Control::Muted(is_muted)).await;
        status.send_modify(|status| status.change(|status| status.muted = is_muted));
    }
}

async fn load_engines(settings: &Settings, controls: &Controls, status: &watch::Sender<Status>) {
    let hearing = async {
        let part = Part { status, field: |status| &mut status.hearing };
        let on_progress: OnProgress = &|progress| part.downloading(&progress);
        loop {
            match engines::hearing(settings, on_progress).await {
                Ok(hearing) => break controls.send(Control::Hearing(hearing)).await,
                Err(error) => part.failed(&error).await,
            }
        }
        part.set(Condition::Ready(settings.whisper().into()));
    };
    let speaking = async {
        let part = Part { status, field: |status| &mut status.voice };
        let on_progress: OnProgress = &|progress| part.downloading(&progress);
        loop {
            let voice = engines::voice(settings, on_progress).await;
            controls.send(Control::Speaking(voice.as_ref().ok().cloned())).await;
            match voice {
                Ok(_) => break,
                Err(error) => part.failed(&error).await,
            }
        }
        part.set(Condition::Ready(engines::voice_name(settings).await.unwrap_or_default()));
    };
    tokio::join!(hearing, speaking);
    tokio::task::spawn_blocking(return_free_memory);
}

/// glibc keeps the engines' freed working memory for ever unless it is asked.
fn return_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointers and may be called from any thread at any time.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// One engine's line in the status.
struct Part<'a> {
    status: &'a watch::Sender<Status>,
    field: fn(&mut Status) -> &mut Condition,
}

impl Part<'_> {
    fn set(&self, condition: Condition) {
        self.status.send_modify(|status| status.change(|status| *(self.field)(status) = condition));
    }

    fn downloading(&self, progress: &Progress) {
        self.set(Condition::Downloading(engines::describe(progress)));
    }

    /// Returns when it is worth trying again, which may be never.
    async fn failed(&self, error: &anyhow::Error) {
        self.set(Condition::Unavailable(error.to_string()));
        if engines::may_pass(error) { tokio::time::sleep(RETRY_DOWNLOAD).await } else { std::future::pending().await }
    }
}
