//! The processing thread: it feeds the speaker, makes frames, and sends every event.

use std::sync::mpsc::Receiver;
use std::thread;
use std::time::{Duration, Instant};

use super::Capture;
use super::catalog::Side;
use super::keeper::{Report, Wish};
use super::stream::Link;
use crate::capture::Listener;
use crate::echo::EchoCanceller;
use crate::playback::Playback;
use crate::{DeviceState, EndpointEvent, Outlook, Sound, SoundId};

/// Sounds wait this long for a speaker that is being opened, so that a change of format costs a
/// short gap and not the rest of the reply.
const SPEAKER_PATIENCE: Duration = Duration::from_secs(4);
/// An open, silent speaker costs a third of all idle work, and keeps the sound card and Bluetooth awake.
const REST_AFTER: Duration = Duration::from_secs(2);

pub(super) enum Message {
    Play(SoundId, Sound),
    Cue(Sound),
    Pause,
    Resume,
    Clear,
    Expect(Outlook),
    Report(Side, Report),
    Stop,
}

#[derive(Clone, Copy)]
enum Speaker {
    Awaited {
        until: Instant,
    },
    Open,
    /// Closed because it is not needed.
    Resting,
    Absent,
}

impl Speaker {
    fn awaited() -> Self {
        Self::Awaited { until: Instant::now() + SPEAKER_PATIENCE }
    }
}

pub(super) struct Worker {
    events: Events,
    listening: Wish,
    microphone: Option<(String, Box<Listener>)>,
    speaker: Speaker,
    sounding: Wish,
    outlook: Outlook,
    last_needed: Instant,
    playback: Playback,
    echo: EchoCanceller,
}

impl Worker {
    pub fn new(listening: Wish, sounding: Wish, on_event: Box<dyn FnMut(EndpointEvent) + Send>) -> Self {
        Self {
            events: Events { send: on_event, microphone: None, speaker: None },
            listening,
            microphone: None,
            speaker: Speaker::awaited(),
            sounding,
            outlook: Outlook::Sound,
            last_needed: Instant::now(),
            playback: Playback::default(),
            echo: EchoCanceller::default(),
        }
    }

    pub fn run(mut self, messages: &Receiver<Message>) {
        loop {
            // Before the messages too, since the need may have lasted through a long sleep.
            self.mind_speaker();
            for message in messages.try_iter() {
                match message {
                    Message::Play(id, sound) => self.playback.play(id, sound),
                    Message::Cue(sound) => self.playback.cue(sound),
                    Message::Pause => self.playback.pause(),
                    Message::Resume => self.playback.resume(),
                    Message::Clear => self.playback.clear(),
                    Message::Expect(outlook) => self.outlook = outlook,
                    Message::Report(side, report) => self.note(side, report),
                    Message::Stop => return self.playback.clear(),
                }
            }
            self.mind_speaker();
            self.speak();
            self.listen();
            match self.speaker {
                Speaker::Awaited { until } => thread::park_timeout(until.saturating_duration_since(Instant::now())),
                Speaker::Open => thread::park_timeout(REST_AFTER),
                Speaker::Resting | Speaker::Absent => thread::park(),
            }
        }
    }

    fn note(&mut self, side: Side, report: Report) {
        // Another stream is another clock, and perhaps another place in the room.
        if side == Side::Microphone {
            if self.microphone.take().is_some() {
                self.echo = EchoCanceller::default();
            }
        } else {
            self.playback.detach(&mut self.events.send);
            self.speaker = match report {
                Report::Opened { .. } => Speaker::Open,
                Report::Lost(_) => Speaker::awaited(),
                Report::Unavailable(_) => Speaker::Absent,
                Report::Closed => Speaker::Resting,
            };
            match report {
                // After a rest the room is the same, and the canceller follows the small change of delay.
                Report::Opened { .. } => {}
                Report::Lost(_) | Report::Unavailable(_) => self.echo.forget(),
                Report::Closed => return,
            }
        }
        let state = match report {
            Report::Opened { name, link } => {
                match link {
                    Link::Microphone(listener) => self.microphone = Some((name.clone(), listener)),
                    Link::Speaker(outlet) => self.playback.attach(*outlet),
                }
                DeviceState::Ready { name }
            }
            Report::Lost(why) | Report::Unavailable(why) => DeviceState::Missing { why },
            Report::Closed => DeviceState::Closed,
        };
        self.events.state(side, state);
    }

    /// Has the speaker open while it is needed. A missing one is still looked for.
    fn mind_speaker(&mut self) {
        if self.outlook == Outlook::Sound || !self.playback.is_empty() {
            self.last_needed = Instant::now();
        }
        let is_needed = self.last_needed.elapsed() < REST_AFTER;
        match self.speaker {
            Speaker::Resting if is_needed => self.speaker = Speaker::awaited(),
            Speaker::Open | Speaker::Resting if !is_needed => return self.sounding.ask(Capture::Closed),
            _ => {}
        }
        self.sounding.ask(Capture::Open);
    }

    fn speak(&mut self) {
        if matches!(self.speaker, Speaker::Awaited { until } if until <= Instant::now()) {
            self.speaker = Speaker::Absent;
        }
        match self.speaker {
            Speaker::Open => self.playback.advance(&mut self.events.send),
            Speaker::Absent => self.playback.skip(&mut self.events.send),
            Speaker::Awaited { .. } | Speaker::Resting => {}
        }
    }

    fn listen(&mut self) {
        let Some((name, listener)) = &mut self.microphone else {
            return self.playback.drop_reference();
        };
        let was_silent = listener.is_silent();
        // In this order, whatever the microphone could have heard is in the reference.
        listener.gather();
        self.echo.played(self.playback.reference());

        if listener.is_silent() != was_silent {
            let state = if was_silent { DeviceState::Ready { name: name.clone() } } else { DeviceState::Silent };
            self.events.state(Side::Microphone, state);
        }
        while let Some(heard) = listener.next_frame() {
            self.echo.clean(heard, &mut |frame| {
                // Muting holds from the moment that it is asked for, even if closing takes longer.
                if self.listening.is_open() {
                    (self.events.send)(EndpointEvent::Frame(frame));
                }
            });
        }
    }
}

struct Events {
    send: Box<dyn FnMut(EndpointEvent) + Send>,
    microphone: Option<DeviceState>,
    speaker: Option<DeviceState>,
}

impl Events {
    /// Tells a state only if it is new.
    fn state(&mut self, side: Side, state: DeviceState) {
        let (told, event) = match side {
            Side::Microphone => (&mut self.microphone, EndpointEvent::Microphone(state.clone())),
            Side::Speaker => (&mut self.speaker, EndpointEvent::Speaker(state.clone())),
        };
        if told.as_ref() != Some(&state) {
            *told = Some(state);
            (self.send)(event);
        }
    }
}
