//! The driver's side toward the microphone.

use clark_audio::{DeviceState, Frame};
use clark_speech::Transcript;

use super::{Driver, Listener};
use crate::ear::{Ear, Edge};
use crate::machine::{Heard, Input, Purpose, Span, Ticket, Waking};
use crate::report::Report;
use crate::transcriber::{Hearing, Transcriber};

/// Below this mean probability, words are as likely made up from a noise as heard.
const SURE: f32 = 0.55;

impl Driver {
    pub(super) fn set_hearing(&mut self, hearing: Option<Hearing>) {
        self.go_deaf();
        let is_open = hearing.as_ref().is_some_and(|hearing| hearing.wake.is_none());
        self.machine.set_waking(if is_open { Waking::OpenMicrophone } else { Waking::ByPhrase });
        self.listener = hearing.map(|hearing| {
            let transcriber = Transcriber::start(hearing.clone(), self.messages.clone());
            Listener { ear: Ear::new(hearing.wake_window()), hearing, transcriber }
        });
        self.set_muted(self.is_muted);
    }

    pub(super) fn set_muted(&mut self, is_muted: bool) {
        self.is_muted = is_muted;
        if is_muted || self.listener.is_none() {
            self.endpoint.close_microphone();
            self.go_deaf();
        } else {
            self.endpoint.open_microphone();
        }
    }

    pub(super) fn on_microphone(&mut self, state: DeviceState) {
        if !matches!(state, DeviceState::Ready { .. }) {
            self.go_deaf();
        }
        self.report(Report::Microphone(state));
    }

    /// Forgets all sound. The next microphone may be another one, at another level.
    fn go_deaf(&mut self) {
        if let Some(listener) = &mut self.listener {
            listener.transcriber.cancel_wakes();
            listener.ear = Ear::new(listener.hearing.wake_window());
        }
        self.meter.go_deaf();
        self.inputs.push_back(Input::Deaf);
    }

    pub(super) fn push_to_talk(&mut self) {
        if let Some(listener) = self.listener.as_mut().filter(|_| !self.is_muted) {
            self.settings.floor.seize(&self.settings.endpoint);
            listener.ear.expect_anyone();
            self.inputs.push_back(Input::PushToTalk);
        }
    }

    pub(super) fn on_frame(&mut self, frame: &Frame) {
        let Some(Listener { ear, transcriber, .. }) = self.listener.as_mut().filter(|_| !self.is_muted) else { return };
        let at = frame.at.saturating_duration_since(self.epoch);
        ear.set_focus(self.machine.focus(at));
        let (edge, murmur, candidates) = (ear.push(frame, at), ear.murmur(), ear.wake_candidates());
        self.meter.hear(ear.level());
        // What is heard during another endpoint's turn is that turn, or its answer.
        if self.settings.floor.is_anothers(&self.settings.endpoint) {
            transcriber.cancel_wakes();
            self.inputs.extend(edge.filter(|edge| matches!(edge, Edge::Pause { .. })).map(Input::from));
        } else {
            self.inputs.extend(edge.map(Input::from).into_iter().chain(murmur.map(Input::Murmur)));
            for span in candidates.into_iter().filter(|span| self.machine.wants_wake(span.from)) {
                transcriber.score_wake(ear, span);
            }
        }
        ear.forget(self.machine.needs_sound_from());
    }

    pub(super) fn on_woke(&mut self, span: Span) {
        if let Some(listener) = self.listener.as_mut().filter(|_| self.machine.wants_wake(span.from) && !self.is_muted)
        {
            listener.transcriber.cancel_wakes();
            self.inputs.push_back(Input::Woke { at: span.from, company: listener.ear.woke(span) });
        }
    }

    pub(super) fn transcribe(&mut self, ticket: Ticket, span: Span, after_wake: bool, purpose: Purpose) {
        let Some(Listener { ear, transcriber, .. }) = &mut self.listener else { return };
        // Queued first, so that a wake phrase is known for one before its words come back as a request.
        if purpose == Purpose::Draft {
            for span in ear.all_wake_candidates().into_iter().filter(|span| self.machine.wants_wake(span.from)) {
                transcriber.score_wake(ear, span);
            }
        }
        if !transcriber.transcribe(ear, ticket, span, after_wake, purpose) {
            self.on_words(ticket, None);
        }
    }

    pub(super) fn on_words(&mut self, ticket: Ticket, transcript: Option<Transcript>) {
        self.stopwatch.transcribed = self.now();
        let heard = match transcript {
            Some(Transcript { text, .. }) if self.speech.as_ref().is_some_and(|speech| speech.echoes(&text)) => {
                Heard::Echo(text)
            }
            Some(Transcript { text, confidence }) if confidence < SURE && !text.is_empty() => Heard::Doubtful(text),
            Some(Transcript { text, .. }) => Heard::Text(text),
            None => Heard::Failed,
        };
        self.inputs.push_back(Input::Words { ticket, heard });
    }
}
