//! Turns frame readings into the edges of speech.

use std::time::Duration;

use clark_audio::Reading;

use super::FRAME_TIME;
use crate::machine::{Input, Moment};

/// Speech stands this many dB above the room.
const ABOVE_NOISE: f32 = 7.0;
/// A sound this many dB under the speech's own peak is breath or reverberation.
const BELOW_PEAK: f32 = 32.0;
/// After a pause shorter than this, the same voice is only going on.
const BREATH: Duration = Duration::from_millis(250);
/// An onset is dated back over the soft sounds before it, this far at most.
const LONGEST_LEAD_IN: Duration = Duration::from_millis(500);
/// A lead-in survives this many frames of quiet, as between a consonant and its vowel.
const LEAD_IN_HOLE: u32 = 8;
const FRAMES_TO_PAUSE: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edge {
    Speech { since: Moment },
    Pause { since: Moment },
}

impl From<Edge> for Input {
    fn from(edge: Edge) -> Self {
        match edge {
            Edge::Speech { since } => Self::Speech { since },
            Edge::Pause { since } => Self::Pause { since },
        }
    }
}

/// The levels that speech must reach, so that quieter voices can be ignored.
#[derive(Clone, Copy, Debug)]
pub struct Floors {
    pub to_start: f32,
    pub to_go_on: f32,
}

impl Floors {
    pub const NONE: Self = Self { to_start: f32::NEG_INFINITY, to_go_on: f32::NEG_INFINITY };
}

#[derive(Default)]
pub struct Segmenter {
    state: State,
    /// The recent peak level of the speech, which sinks slowly.
    peak: f32,
    last_speech: Option<Moment>,
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Quiet,
    /// There is sound, not yet known to be speech.
    Stirring {
        since: Moment,
        voiced: u32,
        loud: u32,
        quiet: u32,
    },
    Talking {
        quiet: u32,
    },
}

impl Segmenter {
    pub fn push(&mut self, reading: &Reading, at: Moment, floors: Floors) -> Option<Edge> {
        let Reading { level, noise, voice, stirring, near_playback } = *reading;
        let going_on = self.last_speech.is_some_and(|last| at - last < BREATH);
        let tail = if going_on { self.peak - BELOW_PEAK } else { f32::NEG_INFINITY };
        let sounding = level > (noise + ABOVE_NOISE).max(floors.to_go_on).max(tail);

        let (since, voiced, loud, quiet) = match self.state {
            State::Talking { quiet } => return self.go_on(sounding && voice >= 0.45, quiet, level, at),
            State::Quiet if sounding && (stirring || voice >= 0.5) => (at.saturating_sub(FRAME_TIME), 0, 0, 0),
            State::Quiet => return None,
            State::Stirring { since, voiced, loud, quiet } => (since, voiced, loud, quiet),
        };
        let since = since.max(at.saturating_sub(LONGEST_LEAD_IN));
        let is_voiced = sounding && voice >= 0.5;
        let voiced = if is_voiced { voiced + 1 } else { 0 };
        let loud = loud + u32::from(is_voiced && (going_on || level > floors.to_start));
        let quiet = if sounding && (stirring || is_voiced) { 0 } else { quiet + 1 };

        // What is left of Clark's own voice comes in short bursts, so more is asked for near playback.
        let needed = match (going_on, near_playback) {
            (true, _) => 2,
            (false, false) => 4,
            (false, true) => 5,
        };
        if voiced >= needed && loud >= 2 {
            self.state = State::Talking { quiet: 0 };
            self.peak = if going_on { self.peak.max(level) } else { level };
            self.last_speech = Some(at);
            return Some(Edge::Speech { since });
        }
        self.state = if quiet > LEAD_IN_HOLE { State::Quiet } else { State::Stirring { since, voiced, loud, quiet } };
        None
    }

    fn go_on(&mut self, is_speech: bool, quiet: u32, level: f32, at: Moment) -> Option<Edge> {
        if is_speech {
            (self.peak, self.last_speech) = ((self.peak - 0.03).max(level), Some(at));
        }
        let quiet = if is_speech { 0 } else { quiet + 1 };
        if quiet < FRAMES_TO_PAUSE {
            self.state = State::Talking { quiet };
            return None;
        }
        self.state = State::Quiet;
        self.last_speech.map(|since| Edge::Pause { since })
    }
}
