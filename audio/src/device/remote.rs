//! A microphone and a speaker at the far end of a connection. They get the same processing as the computer's own.

use std::time::Instant;

use super::catalog::Side;
use super::keeper::{Report, Wish};
use super::stream::Link;
use super::worker::Message;
use super::{Capture, Device, Mailbox};
use crate::capture::{self, Intake};
use crate::playback::{self, Renderer};
use crate::sound::FULL_SCALE;
use crate::{EndpointEvent, RATE};

/// The connection's end. Both directions are mono PCM16 at [`RATE`], in real time.
pub struct Line {
    name: String,
    mailbox: Mailbox,
    listening: Wish,
    /// None until sound comes, and again once it has stopped.
    intake: Option<Intake>,
    renderer: Renderer,
}

impl Device {
    /// Its microphone starts closed, and is ready once it is opened and sound arrives.
    pub fn remote(name: &str, on_event: Box<dyn FnMut(EndpointEvent) + Send>) -> (Self, Line) {
        let device = Self::without_streams(Capture::Closed, on_event);
        let (renderer, outlet) = playback::link(RATE).expect("Clark's own rate is a usable one");
        let (mailbox, listening) = (device.mailbox.clone(), device.listening.clone());
        let line = Line { name: name.into(), mailbox, listening, intake: None, renderer };
        line.report(Side::Speaker, Report::Opened { name: name.into(), link: Link::Speaker(Box::new(outlet)) });
        (device, line)
    }
}

impl Line {
    pub fn hear(&mut self, samples: &[i16]) {
        if !self.listening.is_open() {
            return self.end_capture(Report::Closed);
        }
        if self.intake.is_none() {
            let (intake, listener) = capture::link(RATE, 1).expect("Clark's own rate is a usable one");
            let link = Link::Microphone(Box::new(listener));
            self.report(Side::Microphone, Report::Opened { name: self.name.clone(), link });
            self.intake = Some(intake);
        }
        if let Some(intake) = &mut self.intake {
            intake.take(samples.iter().map(|&sample| f32::from(sample) / FULL_SCALE), Instant::now());
            self.mailbox.worker.unpark();
        }
    }

    /// No sound has come for a while.
    pub fn stalled(&mut self) {
        let lost = Report::Lost(format!("no sound is coming from {}", self.name));
        self.end_capture(if self.listening.is_open() { lost } else { Report::Closed });
    }

    /// Fills `samples` with what is to be played next, silence included.
    pub fn play(&mut self, samples: &mut [i16]) {
        if self.renderer.render(samples, 1) {
            self.mailbox.worker.unpark();
        }
    }

    fn end_capture(&mut self, report: Report) {
        if self.intake.take().is_some() {
            self.report(Side::Microphone, report);
        }
    }

    fn report(&self, side: Side, report: Report) {
        self.mailbox.post(Message::Report(side, report));
    }
}
