//! Takes Clark's own sound out of what the microphone hears.
//!
//! AEC3 does the cancelling. On its own it loses its footing when the delay jumps or the two clocks
//! drift, and it quietens the person even when there is no echo. So this module finds the echo by
//! correlation, hands AEC3 a reference that is resampled to stay lined up with it, and leaves AEC3
//! out when nothing plays or nothing comes back.

mod filter;
mod follow;
mod found;
mod locate;
mod splice;
mod tape;
#[cfg(test)]
mod tests;

use self::filter::Filter;
use self::follow::SAME_PLACE;
use self::found::Found;
use self::locate::{Locator, SPAN, Sighting, WINDOW};
use self::splice::Splice;
use self::tape::Tapes;
use crate::capture::Heard;
use crate::sound::to_pcm16;
use crate::{FRAME, Frame, RATE};

const MILLISECOND: i64 = RATE as i64 / 1000;
/// How long a room rings.
const TAIL: i64 = 300 * MILLISECOND;
/// The delay that is allowed for until the echo has been found.
const LONGEST_DELAY: i64 = 450 * MILLISECOND;
/// How far the two streams' callbacks may wobble against each other.
const JITTER: i64 = 40 * MILLISECOND;
const SEARCH_EVERY: i64 = 6 * FRAME as i64;
/// A sample of playback below this (-80 dBFS) is silence.
const AUDIBLE: f32 = 1e-4;
/// A microphone at its quietest, and 15 dB below the playback, holds no echo...
const NO_ECHO: f32 = 0.03;
/// ...unless one of this many last searches found it.
const SEARCHES_TO_GIVE_UP: u32 = 8;

/// What is known of the way from the speaker to the microphone.
#[derive(Default)]
enum Path {
    #[default]
    Untried,
    /// AEC3 looks for the delay by itself meanwhile.
    Sought(Box<Filter>),
    Found(Box<Found>),
    /// Headphones, or a speaker that is turned down. The search goes on.
    Absent,
}

#[derive(Default)]
pub(crate) struct EchoCanceller {
    tapes: Tapes,
    clock: Clock,
    /// Where in the reference its latest sound ends.
    sound_ends: Option<i64>,
    path: Path,
    locator: Locator,
    /// The place that the last search found. Chance does not find the same one twice.
    last_place: Option<f64>,
    empty_searches: u32,
    splice: Splice,
}

impl EchoCanceller {
    /// Takes all that went to the speaker, silence included, at 16 kHz.
    pub fn played(&mut self, samples: &[f32]) {
        if let Some(last) = samples.iter().rposition(|sample| sample.abs() > AUDIBLE) {
            self.sound_ends = Some(self.tapes.reference.end() + last as i64);
        }
        self.tapes.reference.record(samples);
    }

    /// Starts afresh with another speaker.
    pub fn forget(&mut self) {
        (self.path, self.sound_ends, self.clock) = (Path::Untried, None, Clock::default());
    }

    /// Emits one frame for each one heard, but one call late while it is cancelling.
    pub fn clean(&mut self, heard: Heard, emit: &mut dyn FnMut(Frame)) {
        self.tapes.microphone.record(&heard.samples);
        let now = self.clock.step(self.tapes.reference.end());
        let delay = match &mut self.path {
            Path::Found(found) => {
                found.step(now);
                found.delay()
            }
            Path::Absent => 0,
            Path::Untried | Path::Sought(_) => LONGEST_DELAY,
        };
        let near_playback = self.sound_ends.is_some_and(|end| now < end + delay + TAIL);
        if near_playback && matches!(self.path, Path::Untried) {
            self.path = Path::Sought(Box::new(Filter::searching()));
        }
        if near_playback && self.tapes.microphone.end() % SEARCH_EVERY == 0 {
            self.search(now);
        }

        let filtered = match &mut self.path {
            Path::Sought(filter) if near_playback => {
                filter.process(&self.tapes.reference.frame_before(now as f64), &heard.samples)
            }
            Path::Found(found) if near_playback => found.cancel(&self.tapes, &heard.samples),
            _ => {
                self.splice.release(emit);
                let samples = heard.samples.map(to_pcm16);
                return emit(Frame { samples, quieted: samples, at: heard.at, near_playback });
            }
        };
        self.splice.filtered(heard, filtered, emit);
    }

    fn search(&mut self, now: i64) {
        self.tapes.floor = self.tapes.microphone.quietest(WINDOW / 2);
        let expected = match &self.path {
            Path::Found(found) => Some(found.follower().place()),
            _ => None,
        };
        let latest = self.tapes.reference.end().min(now + SPAN as i64 - LONGEST_DELAY);
        let sighting = self.locator.locate(&self.tapes, latest, expected);
        let last_place = std::mem::replace(&mut self.last_place, sighting.map(|sighting| sighting.place));
        let Some(sighting @ Sighting { place, .. }) = sighting else {
            self.empty_searches = self.empty_searches.saturating_add(1);
            if self.empty_searches >= SEARCHES_TO_GIVE_UP && self.nothing_comes_back(now) {
                self.path = Path::Absent;
            }
            return;
        };
        self.empty_searches = 0;
        let twice = last_place.is_some_and(|last| (place - last - SEARCH_EVERY as f64).abs() < SAME_PLACE);
        match &mut self.path {
            Path::Found(found) if twice || found.follower().expects(place) => found.seen_at(&self.tapes, now, sighting),
            _ if twice => self.path = Path::Found(Box::new(Found::new(&self.tapes, now, sighting))),
            _ => {}
        }
    }

    /// The microphone is quiet, though playback was loud at every possible delay.
    fn nothing_comes_back(&self, now: i64) -> bool {
        let Tapes { reference, microphone, floor } = &self.tapes;
        let heard = microphone.power(microphone.end(), WINDOW);
        let mut delays = (0..=LONGEST_DELAY).step_by(50 * MILLISECOND as usize);
        heard <= 3.0 * floor && delays.all(|delay| heard < NO_ECHO * reference.power(now - delay, WINDOW))
    }
}

/// Where playback had got to when the microphone's latest frame was captured. It counts frames, so
/// it is steady however the callbacks wobble, and it slips only to stay just behind the reference.
#[derive(Default)]
struct Clock {
    now: Option<i64>,
    /// The least that the reference has been ahead in this round, and the round's age in frames.
    round: Option<(i64, u32)>,
}

impl Clock {
    const FRAMES_A_ROUND: u32 = 50;

    fn step(&mut self, written: i64) -> i64 {
        let mut now = self.now.map_or(written, |now| written.min(now + FRAME as i64));
        let ahead = written - now;
        let (least, age) = self.round.map_or((ahead, 0), |(least, age)| (least.min(ahead), age + 1));
        self.round = (age < Self::FRAMES_A_ROUND).then_some((least, age));
        if self.round.is_none() && least > FRAME as i64 {
            now += least;
        }
        *self.now.insert(now)
    }
}

/// White noise, the same for the same seed.
fn noise(deviation: f32, mut seed: u32) -> impl Iterator<Item = f32> {
    std::iter::repeat_with(move || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed as f32 / u32::MAX as f32 - 0.5) * 12f32.sqrt() * deviation
    })
}
