//! From frames to what the turn machine is told: the edges of speech, and where a wake phrase might be.

mod segmenter;
mod spotter;
mod tape;
#[cfg(test)]
pub mod tests;
mod voices;

use std::ops::Range;
use std::time::Duration;

use clark_audio::{Detector, FRAME, Frame, RATE};

use crate::machine::{Company, Focus, Moment, Span};
pub use segmenter::Edge;
use segmenter::{Floors, Segmenter};
use spotter::Spotter;
use tape::{Tape, Taped};
use voices::{Talk, Voices};

pub const FRAME_TIME: Duration = duration_of(FRAME);
/// Sound from before an onset that is kept with it, so that the first word is whole.
pub const PRE_ROLL: Duration = Duration::from_millis(250);
/// How much sound is held when no utterance needs more.
const MEMORY: Duration = Duration::from_secs(10);
/// A voice this many dB over the talk so far is a new voice.
const JUMP: f32 = 2.5;
/// How far a loud syllable may lie behind the start of its word.
const JUMP_LEAD_IN: Duration = Duration::from_millis(100);
const BETWEEN_JUMPS: Duration = Duration::from_millis(700);
const MURMUR: Range<Duration> = Duration::from_millis(120)..Duration::from_millis(1200);
const AFTER_MURMUR: Duration = Duration::from_millis(200);

pub const fn duration_of(samples: usize) -> Duration {
    Duration::from_micros(samples as u64 * 1_000_000 / RATE as u64)
}

pub struct Ear {
    detector: Detector,
    level: f32,
    tape: Tape,
    anyone: Segmenter,
    /// Follows only the voices that the focus admits.
    focused: Segmenter,
    focus: Focus,
    voices: Voices,
    /// None with an open microphone.
    spotter: Option<Spotter>,
    /// The level of the talk going on, and when that was last measured.
    talk: (Option<Talk>, Moment),
    last_jump: Moment,
    /// When anyone's latest run of speech began, and when it paused.
    burst: Option<(Moment, Option<Moment>)>,
}

impl Ear {
    /// `wake_window` is how many samples the wake scorer wants.
    pub fn new(wake_window: Option<usize>) -> Self {
        Self {
            detector: Detector::default(),
            level: f32::NEG_INFINITY,
            tape: Tape::default(),
            anyone: Segmenter::default(),
            focused: Segmenter::default(),
            focus: Focus::Anyone,
            voices: Voices::default(),
            spotter: wake_window.map(|samples| Spotter::new(duration_of(samples).saturating_sub(PRE_ROLL))),
            talk: (None, Moment::ZERO),
            last_jump: Moment::ZERO,
            burst: None,
        }
    }

    pub fn push(&mut self, frame: &Frame, at: Moment) -> Option<Edge> {
        // Frames that arrive in a burst can carry the same time.
        let at = at.max(self.tape.end() + Duration::from_micros(1));
        let reading = self.detector.read(frame);
        self.level = reading.level;
        self.tape.push(Taped { at, samples: frame.samples, reading, addressed: false });

        if let Some(edge) = self.anyone.push(&reading, at, Floors::NONE) {
            self.spotter.iter_mut().for_each(|spotter| spotter.edge(edge));
            self.burst = match (edge, self.burst) {
                (Edge::Speech { since }, burst) => Some((burst.map_or(since, |(from, _)| from), None)),
                (Edge::Pause { since }, burst) => burst.map(|(from, _)| (from, Some(since))),
            };
        }
        if let Some(spotter) = &mut self.spotter {
            if at >= self.talk.1 + Duration::from_millis(250) {
                self.talk = (voices::talk_before(&self.tape, at.saturating_sub(BETWEEN_JUMPS)), at);
            }
            // Inside continuous talk there is no silence to mark an onset, but a nearer voice is louder.
            if self.talk.0.is_some_and(|talk| reading.level > talk.ceiling + JUMP)
                && at >= self.last_jump + BETWEEN_JUMPS
            {
                self.last_jump = at;
                spotter.suspect(at.saturating_sub(JUMP_LEAD_IN));
            }
        }
        self.focused.push(&reading, at, self.voices.floors(self.focus))
    }

    /// A word or two of anyone's that has just ended, at whatever level.
    pub fn murmur(&mut self) -> Option<Span> {
        let now = self.tape.end();
        let (from, to) = self.burst.take_if(|(_, to)| to.is_some_and(|to| now >= to + AFTER_MURMUR))?;
        to.filter(|to| MURMUR.contains(&(*to - from))).map(|to| Span { from, to })
    }

    /// Of the latest frame, in dB below full scale.
    pub fn level(&self) -> f32 {
        self.level
    }

    pub fn set_focus(&mut self, focus: Focus) {
        self.focus = focus;
    }

    /// The stretches that are ready to be scored for the wake phrase.
    pub fn wake_candidates(&mut self) -> Vec<Span> {
        let now = self.tape.end();
        self.spotter.as_mut().map(|spotter| spotter.ripe(now)).unwrap_or_default()
    }

    /// The same without waiting for more sound, because the speech is about to be transcribed.
    pub fn all_wake_candidates(&mut self) -> Vec<Span> {
        let now = self.tape.end();
        self.spotter.as_mut().map(|spotter| spotter.flush(now)).unwrap_or_default()
    }

    /// This stretch opened with the wake phrase: it shows how loud the person is.
    pub fn woke(&mut self, span: Span) -> Company {
        self.spotter.iter_mut().for_each(Spotter::clear);
        let before = span.from.saturating_sub(JUMP_LEAD_IN);
        let others = voices::talk_before(&self.tape, before);
        self.voices = Voices { person: voices::loudness_among(self.tape.frames(span), others), others };
        self.tape.mark_addressed(span);
        self.voices.company()
    }

    /// The person is about to speak, from who knows where.
    pub fn expect_anyone(&mut self) {
        self.voices = Voices::default();
    }

    /// This stretch was a request.
    pub fn addressed(&mut self, span: Span) {
        self.voices.person = voices::loudness(self.tape.frames(span)).or(self.voices.person);
        self.tape.mark_addressed(span);
    }

    /// The sound of `span`, and the time of its last frame.
    pub fn sound(&self, span: Span) -> (Vec<i16>, Moment) {
        (self.tape.samples(span), self.tape.frames(span).next_back().map_or(span.from, |frame| frame.at))
    }

    pub fn sound_with_pre_roll(&self, span: Span) -> Vec<i16> {
        self.tape.samples(Span { from: span.from.saturating_sub(PRE_ROLL), ..span })
    }

    /// Lets go of old sound, except from `needed` on.
    pub fn forget(&mut self, needed: Option<Moment>) {
        let recent = self.tape.end().saturating_sub(MEMORY);
        self.tape.forget_before(needed.map_or(recent, |needed| needed.saturating_sub(PRE_ROLL).min(recent)));
    }
}
