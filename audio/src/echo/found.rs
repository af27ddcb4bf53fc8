//! Cancelling an echo whose place in the playback is known.

use super::filter::{Filter, Filtered, LEAD};
use super::follow::Follower;
use super::locate::{Sighting, WINDOW};
use super::tape::Tapes;
use super::{JITTER, noise};
use crate::FRAME;

/// A new filter first hears this many frames of noise, as if through a bare delay. That gives it a
/// fair guess at the frequencies which a chime, or the first syllable, has not shown it.
const PRIMING: usize = 100;
const PRIMING_LEVEL: f32 = 0.05;
/// Then it goes several times over this many frames of the real past.
const REHEARSAL: usize = 70;
const REHEARSALS: usize = 6;
/// A filter is replaced when it has misfitted for about 150 ms.
const MISFIT_STEP: f32 = 0.05;
const STALE: f32 = 0.5;
/// It is also replaced when playback is this many decibels richer, as when speech follows a bell.
const BETTER_LESSON: f32 = 20.0;
/// Making one takes as long as five seconds of cancelling, so it serves at least this many frames.
const SHORTEST_SERVICE: u32 = 50;

pub(super) struct Found {
    filter: Filter,
    follower: Follower,
    /// How far the echo was behind the clock when it was last seen.
    delay: i64,
    /// The share of recent frames that the filter misfitted.
    misfit: f32,
    served: u32,
    /// The richest playback that a filter has been trained on.
    lesson: f32,
    hush: Hush,
}

impl Found {
    pub fn new(tapes: &Tapes, now: i64, Sighting { place, richness }: Sighting) -> Self {
        let filter = trained_filter(tapes, place);
        Self {
            filter,
            follower: Follower::new(place),
            delay: now - place as i64,
            misfit: 0.0,
            served: 0,
            lesson: richness,
            hush: Hush::default(),
        }
    }

    pub fn delay(&self) -> i64 {
        self.delay
    }

    pub fn follower(&self) -> &Follower {
        &self.follower
    }

    /// One frame passes, with or without playback.
    pub fn step(&mut self, now: i64) {
        self.follower.step();
        // A stream dropped out. The count of samples says roughly for how long.
        if (now - self.delay - self.follower.place() as i64).abs() > JITTER {
            self.follower.jump((now - self.delay) as f64);
        }
    }

    /// Takes a place that the search is sure of.
    pub fn seen_at(&mut self, tapes: &Tapes, now: i64, Sighting { place, richness }: Sighting) {
        self.delay = now - place as i64;
        if !self.follower.expects(place) {
            // The filter may fit again as it is.
            self.misfit = 0.0;
            return self.follower.jump(place);
        }
        self.follower.correct(place);
        if (self.misfit > STALE || richness > self.lesson + BETTER_LESSON) && self.served >= SHORTEST_SERVICE {
            self.lesson = self.lesson.max(richness);
            (self.filter, self.misfit, self.served) = (trained_filter(tapes, self.follower.place()), 0.0, 0);
        }
    }

    pub fn cancel(&mut self, tapes: &Tapes, heard: &[f32; FRAME]) -> Filtered {
        let mut filtered = self.filter.process(&tapes.reference.frame_before(self.follower.place() + LEAD), heard);
        self.misfit += MISFIT_STEP * (f32::from(self.filter.misfits()) - self.misfit);
        self.served = self.served.saturating_add(1);
        if self.hush.covers(&self.filter) {
            // AEC3 would take what it cannot explain for the person.
            let hiss = noise(tapes.floor.sqrt(), tapes.microphone.end() as u32);
            filtered.suppressed.iter_mut().zip(hiss).for_each(|(sample, hiss)| *sample = hiss);
        }
        filtered
    }
}

/// Outlasts a misfit by up to 300 ms, because an echo that has slipped later goes on
/// after the filter expects nothing more.
#[derive(Default)]
struct Hush {
    frames: u32,
    /// The most that the filter left during the misfit. Anything 6 dB louder is a person.
    ceiling: f32,
}

impl Hush {
    const LONGEST: u32 = 30;

    fn covers(&mut self, filter: &Filter) -> bool {
        if filter.misfits() {
            *self = Self { frames: Self::LONGEST.min(self.frames + 3), ceiling: self.ceiling.max(filter.left()) };
        } else if self.frames > 0 && filter.left() <= 4.0 * self.ceiling {
            self.frames -= 1;
        } else {
            *self = Self::default();
            return false;
        }
        true
    }
}

/// A filter that is ready for the microphone's latest frame.
fn trained_filter(tapes: &Tapes, place: f64) -> Filter {
    let past = |frames: usize, lead: f64| {
        let back = (frames * FRAME) as f64;
        let heard = tapes.microphone.frame_before(tapes.microphone.end() as f64 - back);
        (tapes.reference.frame_before(place + lead - back), heard)
    };
    let (mut played, mut heard, mut both) = (f32::EPSILON, 0.0, 0.0);
    for (x, y) in (0..WINDOW / FRAME).map(|frames| past(frames, 0.0)).flat_map(|(x, y)| x.into_iter().zip(y)) {
        (played, heard, both) = (played + x * x, heard + y * y, both + x * y);
    }
    // The correlation misses the room's tail, and the ratio of levels counts the person too.
    let gain = ((both / played).abs() * (heard / played).sqrt()).sqrt().copysign(both);

    let mut filter = Filter::aligned();
    let hiss: Vec<f32> = noise(PRIMING_LEVEL, 1).take(PRIMING * FRAME + LEAD as usize).collect();
    for (ahead, behind) in hiss[LEAD as usize..].as_chunks().0.iter().zip(hiss.as_chunks().0) {
        filter.process(ahead, &behind.map(|sample| sample * gain));
    }
    let rehearsal: Vec<_> = (1..=REHEARSAL).rev().map(|frames| past(frames, LEAD)).collect();
    for (played, heard) in rehearsal.iter().cycle().take(REHEARSALS * REHEARSAL) {
        filter.process(played, heard);
    }
    filter
}
