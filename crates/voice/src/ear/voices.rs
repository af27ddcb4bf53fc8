//! Telling the person from other voices, by level.

use std::time::Duration;

use super::segmenter::Floors;
use super::tape::{Tape, Taped};
use crate::machine::{Company, Focus, Moment, Span};

/// How far back to look for other people's talk.
const SURVEY: Duration = Duration::from_secs(6);
/// This many frames of speech in the survey mean that others were talking. A word or two is less.
const TALK_FRAMES: usize = 100;
/// The person must be this many dB louder than the others to be told from them.
const DISTINCT: f32 = 4.0;
/// How many dB under the person's loud syllables a voice may be, and still start a turn or carry one on.
const INTERJECTION: f32 = 6.0;
const RESUMPTION: f32 = 12.0;

/// The level of the louder syllables in a stretch of speech.
pub fn loudness<'a>(frames: impl Iterator<Item = &'a Taped>) -> Option<f32> {
    percentile(speech_levels(frames), 90)
}

/// The level that other people's talk just before `moment` stayed under, if there was any.
pub fn ceiling(tape: &Tape, moment: Moment) -> Option<f32> {
    let before = tape.frames(Span { from: moment.saturating_sub(SURVEY), to: moment });
    let levels = speech_levels(before.filter(|frame| !frame.addressed));
    if levels.len() < TALK_FRAMES { None } else { percentile(levels, 98) }
}

fn speech_levels<'a>(frames: impl Iterator<Item = &'a Taped>) -> Vec<f32> {
    frames.filter(|frame| frame.reading.voice >= 0.5).map(|frame| frame.reading.level).collect()
}

fn percentile(mut levels: Vec<f32>, percent: usize) -> Option<f32> {
    let rank = levels.len().checked_sub(1)? * percent / 100;
    Some(*levels.select_nth_unstable_by(rank, f32::total_cmp).1)
}

/// What is known of who is in the room.
#[derive(Default)]
pub struct Voices {
    pub person: Option<f32>,
    pub others: Option<f32>,
}

impl Voices {
    pub fn company(&self) -> Company {
        match (self.person, self.others) {
            (_, None) => Company::Alone,
            (Some(person), Some(others)) if person >= others + DISTINCT => Company::Background,
            _ => Company::Crowd,
        }
    }

    pub fn floors(&self, focus: Focus) -> Floors {
        let (Some(person), Focus::Request | Focus::Interjection) = (self.person, focus) else { return Floors::NONE };
        let above_others = match self.others {
            Some(others) if self.company() == Company::Background => others + 1.5,
            _ => f32::NEG_INFINITY,
        };
        let margin = if focus == Focus::Request { RESUMPTION } else { INTERJECTION };
        Floors { to_start: (person - margin).max(above_others), to_go_on: above_others }
    }
}
