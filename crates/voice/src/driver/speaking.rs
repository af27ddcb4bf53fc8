//! The driver's side toward the speaker.

use std::sync::Arc;

use clark_audio::SoundId;
use clark_protocol::{Command, Event, Reply, Revision, TurnId};
use clark_speech::Synthesizer;

use super::{Driver, Synthesis};
use crate::machine::{Input, Phase, Timings};
use crate::report::{Report, Said};
use crate::speech::Speech;
use crate::synthesis::{self, Made};

impl Driver {
    pub(super) fn set_voice(&mut self, voice: Option<Arc<dyn Synthesizer>>) {
        let start = |voice| Synthesis::Ready(synthesis::start(voice, self.messages.clone()));
        self.synthesis = voice.map_or(Synthesis::Unavailable, start);
    }

    pub(super) fn on_conductor(&mut self, event: Event) {
        match event {
            Event::Reply { turn, revision, reply } if self.answering() == Some(&(turn.clone(), revision)) => {
                self.on_reply(reply)
            }
            Event::Hush { from } if from != self.settings.endpoint => self.inputs.push_back(Input::Hush),
            Event::Reply { .. } | Event::Hush { .. } => {}
            Event::Notice(notice) => self.inputs.push_back(Input::Notice(notice.text)),
            Event::Ringing(all) => self.inputs.push_back(Input::Ringing(all.into_iter().map(|it| it.text).collect())),
        }
    }

    fn answering(&self) -> Option<&(TurnId, Revision)> {
        self.speech.as_ref()?.answers.as_ref()
    }

    pub(super) fn show_speech(&mut self) {
        let is_audible = self.phase == Phase::Speaking;
        self.meter
            .speak(self.speech.as_ref().and_then(Speech::level).filter(|_| is_audible).unwrap_or(f32::NEG_INFINITY));
        let said = self.speech.as_ref().and_then(Speech::said);
        if said != self.said {
            self.said = said.clone();
            self.report(Report::Said(said));
        }
    }

    fn on_reply(&mut self, reply: Reply) {
        let now = self.now();
        let Some(speech) = &mut self.speech else { return };
        match reply {
            Reply::Accepted | Reply::View { .. } => {}
            Reply::Card { .. } => speech.reads_card = true,
            Reply::Delta { text } => {
                self.stopwatch.first_words.get_or_insert(now);
                speech.write(&text);
            }
            Reply::Working => self.inputs.extend((!speech.is_sounding()).then_some(Input::Working)),
            Reply::Delayed { reason } => speech.interject(reason),
            Reply::Done(_) => speech.end(),
            Reply::Refused(refusal) => {
                speech.write(&format!(" {}", refusal.reason));
                speech.end();
            }
        }
    }

    pub(super) fn begin_speech(&mut self, answering: Option<(TurnId, Revision)>) -> &mut Speech {
        self.speeches += 1;
        (self.stopwatch.first_words, self.stopwatch.synthesised) = (None, None);
        self.speech.insert(Speech::new(self.speeches, &self.settings.language, answering))
    }

    pub(super) fn announce(&mut self, text: &str) {
        let speech = self.begin_speech(None);
        speech.write(text);
        speech.end();
        self.release();
    }

    pub(super) fn release(&mut self) {
        for (id, sound) in self.speech.as_mut().map(Speech::release).unwrap_or_default() {
            self.endpoint.play(id, sound);
        }
    }

    pub(super) fn cut(&mut self) {
        self.endpoint.clear();
        if let Some(Said { turn, offset }) = self.speech.take().and_then(|speech| speech.said()) {
            self.outbox.push(Command::Heard { turn, offset });
        }
    }

    pub(super) fn on_made(&mut self, id: u64, made: Made) {
        let now = self.now();
        if let Some(speech) = self.speech.as_mut().filter(|speech| speech.id() == id) {
            self.stopwatch.synthesised.get_or_insert(now);
            if let Some((id, sound)) = speech.take(made) {
                self.endpoint.play(id, sound);
            }
        }
    }

    pub(super) fn on_started(&mut self, id: SoundId) {
        if self.speech.as_ref().is_some_and(|speech| speech.is_first(id)) {
            self.inputs.push_back(Input::Audible);
            if self.answering().is_some() {
                self.report(Report::Timed(self.stopwatch.stop(self.now())));
            }
        }
    }

    /// Starts the next chunk if one is wanted, and notices when everything has been said.
    pub(super) fn keep_speaking(&mut self) {
        let Some(speech) = &mut self.speech else { return };
        while !matches!(self.synthesis, Synthesis::Loading)
            && let Some(job) = speech.next_job()
        {
            if !matches!(&self.synthesis, Synthesis::Ready(jobs) if jobs.try_send(job).is_ok()) {
                speech.take(Made::ChunkDone);
            }
        }
        if let Some(ending) = speech.ending(Timings::DEFAULT.last_syllable) {
            self.speech = None;
            self.inputs.push_back(Input::Spoken { ending });
        }
    }
}
