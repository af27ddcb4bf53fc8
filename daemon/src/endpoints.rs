//! Joins each microphone and speaker, the computer's own or a browser's, to the conductor.

use std::collections::HashMap;

use anyhow::Result;
use clark_audio::{Capture, Device, DeviceChoice, Endpoint};
use clark_protocol::EndpointId;
use clark_voice::{Control, Controls, Floor, Meter, OnEvent, Phase, Report, Said, Voice};
use tokio::sync::watch;

use crate::assistant::Assistant;
use crate::loading::{Engines, return_free_memory};
use crate::settings::{Config, Settings};
use crate::status::{Condition, Status};

pub fn devices(settings: &Settings, capture: Capture) -> DeviceChoice {
    let named = |key| settings.given(key).map(Into::into);
    DeviceChoice { microphone: named("microphone"), speaker: named("speaker"), capture }
}

pub fn device_id() -> EndpointId {
    EndpointId::new("device")
}

/// One endpoint as it is now.
#[derive(Clone)]
pub struct Presence {
    pub controls: Controls,
    pub meter: Meter,
    pub phase: Option<Phase>,
    pub microphone: Condition,
    pub caption: Option<String>,
    pub said: Option<Said>,
}

#[derive(Clone)]
pub struct Endpoints {
    pub assistant: Assistant,
    pub config: Config,
    pub engines: Engines,
    pub floor: Floor,
    pub status: watch::Sender<Status>,
    pub present: watch::Sender<HashMap<EndpointId, Presence>>,
}

/// Takes its endpoint off the list, however the connection ends.
struct Listed<'a>(&'a Endpoints, &'a EndpointId);

impl Drop for Listed<'_> {
    fn drop(&mut self) {
        self.0.present.send_modify(|present| drop(present.remove(self.1)));
    }
}

impl Endpoints {
    pub fn start<E: Endpoint + 'static>(
        &self,
        id: &EndpointId,
        open: impl FnOnce(OnEvent) -> E,
    ) -> std::io::Result<Voice> {
        let language = self.config.get().spoken_language();
        Voice::start(clark_voice::Settings { endpoint: id.clone(), language, floor: self.floor.clone() }, open)
    }

    /// Runs the computer's own devices. They can ring from the start, and hear and speak as each engine arrives.
    pub async fn attend_device(&self) -> Result<()> {
        let (id, mut settings) = (device_id(), self.config.get());
        let voice = self.start(&id, |on_event| Device::start(devices(&settings, Capture::Closed), on_event))?;
        let controls = voice.controls.clone();
        let follow_choice = async {
            loop {
                self.config.changed(&settings, &["microphone", "speaker"]).await;
                settings = self.config.get();
                let choice = devices(&settings, Capture::Closed);
                controls.send(Control::Devices(Box::new(|on_event| Box::new(Device::start(choice, on_event))))).await;
            }
        };
        tokio::select! {
            attended = self.attend(&id, voice) => attended,
            never = follow_choice => never,
        }
    }

    /// Runs one endpoint until the future is dropped.
    pub async fn attend(&self, id: &EndpointId, voice: Voice) -> Result<()> {
        let Voice { controls, mut commands, mut reports, meter } = voice;
        // Before the engines, so that a muted microphone is never opened, even for an instant.
        let mut records = self.assistant.surroundings.store.watch_records();
        let mut is_muted = self.assistant.is_muted().await?;
        self.set_muted(is_muted, &controls).await;

        let mut connection = self.assistant.conductor.connect().with_news();
        let microphone = Condition::Starting;
        let presence =
            Presence { controls: controls.clone(), meter, phase: None, microphone, caption: None, said: None };
        self.present.send_modify(|present| drop(present.insert(id.clone(), presence)));
        let _listed = Listed(self, id);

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
                self.take_report(id, report);
            }
        };
        let follow_mute = async {
            while records.changed().await.is_ok() {
                if self.assistant.is_muted().await.is_ok_and(|now| now != is_muted) {
                    is_muted = !is_muted;
                    self.set_muted(is_muted, &controls).await;
                }
            }
        };
        tokio::join!(
            carry,
            show,
            follow_mute,
            relay(self.engines.hearing.subscribe(), &controls, |hearing| Some(Control::Hearing(hearing))),
            relay(self.engines.speaking.subscribe(), &controls, |voice| voice.map(Control::Speaking)),
            relay(self.config.watch(), &controls, |settings| Some(Control::Language(settings.spoken_language()))),
        );
        Ok(())
    }

    pub fn controls(&self, id: &EndpointId) -> Option<Controls> {
        Some(self.present.borrow().get(id)?.controls.clone())
    }

    /// The status, with `state` and the microphone as they are at this endpoint.
    pub fn status_at(&self, id: &EndpointId) -> Status {
        let mut status = self.status.borrow().clone();
        if let Some(Presence { phase, microphone, caption, .. }) = self.present.borrow().get(id).cloned() {
            status.change(|status| (status.phase, status.microphone, status.caption) = (phase, microphone, caption));
        }
        status
    }

    /// The error says why it cannot.
    pub async fn push_to_talk(&self, id: &EndpointId) -> Result<(), String> {
        let status = self.status_at(id);
        let controls = self.controls(id).filter(|_| !status.muted && matches!(status.microphone, Condition::Ready(_)));
        controls.ok_or_else(|| status.headline())?.send(Control::PushToTalk).await;
        Ok(())
    }

    async fn set_muted(&self, is_muted: bool, controls: &Controls) {
        controls.send(Control::Muted(is_muted)).await;
        self.status.send_modify(|status| status.change(|status| status.muted = is_muted));
    }

    fn take_report(&self, id: &EndpointId, report: Report) {
        if report == Report::Phase(Phase::Asleep) {
            tokio::task::spawn_blocking(return_free_memory);
        }
        self.present.send_modify(|present| {
            let Some(presence) = present.get_mut(id) else { return };
            match report.clone() {
                Report::Phase(phase) => (presence.phase, presence.caption) = (Some(phase), None),
                Report::Microphone(device) => presence.microphone = device.into(),
                Report::Caption(text) => presence.caption = Some(text),
                Report::Said(said) => presence.said = said,
                Report::Speaker(_) | Report::Timed(_) => {}
            }
        });
        let is_for_status = match report {
            Report::Said(_) => false,
            Report::Timed(_) => true,
            _ => *id == device_id(),
        };
        if is_for_status {
            self.status.send_modify(|status| status.change(|status| status.take_report(report)));
        }
    }
}

/// Tells a voice of a value, now and whenever it changes.
async fn relay<T: Clone>(mut value: watch::Receiver<T>, controls: &Controls, control: fn(T) -> Option<Control>) {
    value.mark_changed();
    while value.changed().await.is_ok() {
        let now = value.borrow_and_update().clone();
        if let Some(control) = control(now) {
            controls.send(control).await;
        }
    }
}
