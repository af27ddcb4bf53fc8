//! Telling the person from other voices, by level.

use std::time::Duration;

use super::segmenter::Floors;
use super::tape::{Tape, Taped};
use crate::machine::{Company, Focus, Moment, Span};

/// How far back to look for other people's talk.
const SURVEY: Duration = Duration::from_secs(6);
/// This many frames of speech in the survey mean that others were talking. A word or two is less.
const TALK_FRAMES: usize = 100;
/// This many mean that they hardly stopped.
const CROWD_FRAMES: usize = 380;
const SYLLABLE_FRAMES: usize = 12;
/// The person must be this many dB louder than the others to be told from them.
const DISTINCT: f32 = 4.0;
/// How many dB under the person's loud syllables a voice may be, and still start a turn or carry one on.
const INTERJECTION: f32 = 6.0;
const RESUMPTION: f32 = 12.0;

/// The level of the louder syllables in a stretch of speech.
pub fn loudness<'a>(frames: impl Iterator<Item = &'a Taped>) -> Option<f32> {
    percentile(speech_levels(frames), 90)
}

/// The same for a wake phrase, whose stretch may be mostly other people's talk.
pub fn loudness_among<'a>(frames: impl Iterator<Item = &'a Taped>, others: Option<Talk>) -> Option<f32> {
    let levels = speech_levels(frames);
    let above: Vec<_> =
        levels.iter().copied().filter(|level| others.is_some_and(|talk| *level > talk.ceiling)).collect();
    if above.len() >= SYLLABLE_FRAMES { percentile(above, 75) } else { percentile(levels, 90) }
}

#[derive(Clone, Copy)]
pub struct Talk {
    /// The level that it stayed under.
    pub ceiling: f32,
    is_constant: bool,
}

/// The talk just before `moment` that was not addressed to Clark, if there was any.
pub fn talk_before(tape: &Tape, moment: Moment) -> Option<Talk> {
    let before = tape.frames(Span { from: moment.saturating_sub(SURVEY), to: moment });
    let levels = speech_levels(before.filter(|frame| !frame.addressed));
    let count = levels.len();
    percentile(levels, 98)
        .filter(|_| count >= TALK_FRAMES)
        .map(|ceiling| Talk { ceiling, is_constant: count >= CROWD_FRAMES })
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
    pub others: Option<Talk>,
}

impl Voices {
    pub fn company(&self) -> Company {
        match (self.person, self.others) {
            (_, None) => Company::Alone,
            (Some(person), Some(others)) if person >= others.ceiling + DISTINCT => Company::Background,
            (_, Some(Talk { is_constant: true, .. })) => Company::Crowd,
            (_, Some(_)) => Company::Sporadic,
        }
    }

    pub fn floors(&self, focus: Focus) -> Floors {
        let (Some(person), Focus::Request | Focus::Interjection) = (self.person, focus) else { return Floors::NONE };
        let margin = if focus == Focus::Request { RESUMPTION } else { INTERJECTION };
        match self.others.filter(|_| self.company() == Company::Background) {
            // Over the others' loudest syllables, which a few seconds' survey may have missed, and yet within
            // the person's reach. Once started, speech may sink further, or its last words would be lost.
            Some(Talk { ceiling, .. }) => Floors {
                to_start: (person - 3.0).min(ceiling + 6.0).max(person - margin),
                to_go_on: (person - 9.0).clamp(ceiling - 1.0, ceiling + 3.0),
            },
            None => Floors { to_start: person - margin, ..Floors::NONE },
        }
    }
}
