//! The computer's own microphone and speaker.
//!
//! Each side has a keeper thread, which opens its stream and opens it again when it fails, since
//! any call into a sound system can hang. The streams' callbacks copy through rings to one worker
//! thread, which does all signal processing and sends all events.

mod catalog;
mod keeper;
#[cfg(target_os = "linux")]
mod pulse;
mod remote;
mod stream;
mod worker;

use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle, Thread};

pub use catalog::{DeviceList, list_devices};
pub use remote::Line;

use self::catalog::Side;
use self::keeper::{Keeper, Wish};
use self::worker::{Message, Worker};
use crate::{Endpoint, EndpointEvent, Outlook, Sound, SoundId};

/// The worker empties its mailbox at once, so this fills only if `on_event` never returns.
const MAILBOX: usize = 4096;

/// Whether the microphone starts open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Capture {
    #[default]
    Open,
    Closed,
}

/// Devices by any part of a name from [`list_devices`], in any case. `None` follows the default.
#[derive(Clone, Debug, Default)]
pub struct DeviceChoice {
    pub microphone: Option<String>,
    pub speaker: Option<String>,
    pub capture: Capture,
}

/// Dropping it closes both sides, and no event follows.
pub struct Device {
    keepers: Vec<Keeper>,
    listening: Wish,
    sounding: Wish,
    mailbox: Mailbox,
    worker: Option<JoinHandle<()>>,
}

impl Device {
    /// Returns at once. `on_event` learns each side's state as soon as that is known, and again at
    /// every change. It runs on the processing thread, so it should be quick.
    pub fn start(choice: DeviceChoice, on_event: Box<dyn FnMut(EndpointEvent) + Send>) -> Self {
        let mut device = Self::without_streams(choice.capture, on_event);
        device.keepers = vec![
            Keeper::start(Side::Microphone, choice.microphone, device.listening.clone(), device.mailbox.clone()),
            Keeper::start(Side::Speaker, choice.speaker, device.sounding.clone(), device.mailbox.clone()),
        ];
        device
    }

    fn without_streams(capture: Capture, on_event: Box<dyn FnMut(EndpointEvent) + Send>) -> Self {
        let (sender, messages) = mpsc::sync_channel(MAILBOX);
        let (listening, sounding) = (Wish::new(capture), Wish::new(Capture::Open));
        let wishes = (listening.clone(), sounding.clone());
        let worker = spawn("clark-audio", move || Worker::new(wishes.0, wishes.1, on_event).run(&messages));
        let mailbox = Mailbox { sender, worker: worker.thread().clone() };
        Self { keepers: Vec::new(), listening, sounding, mailbox, worker: Some(worker) }
    }
}

impl Endpoint for Device {
    fn play(&mut self, id: SoundId, sound: Sound) {
        self.mailbox.post(Message::Play(id, sound));
    }

    fn cue(&mut self, sound: Sound) {
        self.mailbox.post(Message::Cue(sound));
    }

    fn pause(&mut self) {
        self.mailbox.post(Message::Pause);
    }

    fn resume(&mut self) {
        self.mailbox.post(Message::Resume);
    }

    fn clear(&mut self) {
        self.mailbox.post(Message::Clear);
    }

    fn expect(&mut self, outlook: Outlook) {
        self.mailbox.post(Message::Expect(outlook));
    }

    fn close_microphone(&mut self) {
        self.listening.ask(Capture::Closed);
    }

    fn open_microphone(&mut self) {
        self.listening.ask(Capture::Open);
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.keepers.iter().for_each(Keeper::stop);
        self.mailbox.post(Message::Stop);
        if let Some(worker) = self.worker.take().filter(|worker| worker.thread().id() != thread::current().id()) {
            // A panic in `on_event` has been printed already.
            let _ = worker.join();
        }
    }
}

/// The worker sleeps parked, not on the channel, so that callbacks can wake it without a lock.
#[derive(Clone)]
struct Mailbox {
    sender: SyncSender<Message>,
    worker: Thread,
}

impl Mailbox {
    fn post(&self, message: Message) {
        if self.sender.send(message).is_ok() {
            self.worker.unpark();
        }
    }
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> JoinHandle<()> {
    thread::Builder::new().name(name.into()).spawn(work).expect("the system can start a thread")
}
