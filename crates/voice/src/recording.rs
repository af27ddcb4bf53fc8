//! Recordings through the listening pipeline. The end of the file is the end of the turn, so there is no
//! turn-taking to do, and the clock is the recording's own.

use std::time::{Duration, Instant};

use clark_audio::{FRAME, Frame, RATE};
use clark_speech::{Cancel, HearingError, Opening};

use crate::Hearing;
use crate::ear::{Ear, Edge, FRAME_TIME, PRE_ROLL};
use crate::machine::{Moment, Span};

/// A longer silence separates two utterances, and is not transcribed.
const BETWEEN_UTTERANCES: Duration = Duration::from_millis(2500);
const TAIL: Duration = Duration::from_millis(300);

/// What the ear found in a recording.
pub struct Recording<'a> {
    hearing: &'a Hearing,
    samples: &'a [i16],
    utterances: Vec<Span>,
    wake: Option<Moment>,
}

impl<'a> Recording<'a> {
    pub fn listen(hearing: &'a Hearing, samples: &'a [i16]) -> Result<Self, HearingError> {
        let mut found = Self { hearing, samples, utterances: Vec::new(), wake: None };
        let mut ear = Ear::new(hearing.wake_window());
        let whole = samples.as_chunks::<FRAME>().0.iter().copied();
        // Silence follows the last word, as it would in a room.
        let frames = whole.chain(std::iter::repeat_n([0; FRAME], 50));
        for (count, samples) in (1..).zip(frames) {
            let frame = Frame { samples, quieted: samples, at: Instant::now(), near_playback: false };
            if let Some(edge) = ear.push(&frame, FRAME_TIME * count) {
                found.mark(edge);
            }
            for span in ear.wake_candidates() {
                if let (None, Some(scorer)) = (found.wake, &hearing.wake)
                    && scorer.wakes(&ear.sound_with_pre_roll(span), &Cancel::new())?
                {
                    found.wake = Some(span.from);
                }
            }
            ear.forget(None);
        }
        Ok(found)
    }

    pub fn has_wake_phrase(&self) -> bool {
        self.wake.is_some()
    }

    /// All the speech, the wake phrase included.
    pub fn text(&self) -> Result<String, HearingError> {
        self.transcribe(self.utterances.iter().copied(), Opening::Unknown)
    }

    /// What follows the wake phrase, or all the speech if there is none.
    pub fn request(&self) -> Result<String, HearingError> {
        let Some(wake) = self.wake else { return self.text() };
        let after = self.utterances.iter().filter(|span| span.to > wake);
        self.transcribe(after.map(|span| Span { from: span.from.max(wake), ..*span }), Opening::WakePhrase)
    }

    fn mark(&mut self, edge: Edge) {
        match (edge, self.utterances.last_mut()) {
            (Edge::Speech { since }, Some(last)) if since < last.to + BETWEEN_UTTERANCES => {}
            (Edge::Speech { since }, _) => self.utterances.push(Span { from: since, to: since }),
            (Edge::Pause { since }, last) => last.into_iter().for_each(|last| last.to = since),
        }
    }

    fn transcribe(&self, spans: impl Iterator<Item = Span>, mut opening: Opening) -> Result<String, HearingError> {
        let index = |at: Moment| ((at.as_secs_f64() * f64::from(RATE)) as usize).min(self.samples.len());
        let mut texts = Vec::new();
        for span in spans {
            let mut recognition = self.hearing.recognizer.open(std::mem::replace(&mut opening, Opening::Unknown));
            recognition.push(&self.samples[index(span.from.saturating_sub(PRE_ROLL))..index(span.to + TAIL)]);
            texts.push(recognition.finish(&Cancel::new())?.text);
        }
        texts.retain(|text| !text.is_empty());
        Ok(texts.join(" "))
    }
}
