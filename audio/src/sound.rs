//! Sound on its way in and on its way out.

use std::time::{Duration, Instant};

/// Samples a second of everything that Clark hears.
pub const RATE: u32 = 16_000;
/// Samples in a [`Frame`]: 10 ms.
pub const FRAME: usize = 160;

/// Ten milliseconds from a microphone.
#[derive(Clone, Debug)]
pub struct Frame {
    /// For words: the echo canceller's linear output while it is at work.
    pub samples: [i16; FRAME],
    /// For voice detection: the same moment with what is left of the echo suppressed. Equal to
    /// `samples` while there is no echo.
    pub quieted: [i16; FRAME],
    /// When the last sample was captured.
    pub at: Instant,
    /// Playback or its tail could be reaching the microphone.
    pub near_playback: bool,
}

/// Mono sound, with full scale at 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Sound {
    pub rate: u32,
    pub samples: Vec<f32>,
}

impl Sound {
    pub fn duration(&self) -> Duration {
        duration_of(self.samples.len(), self.rate)
    }
}

/// The caller's name for a queued sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SoundId(pub u64);

pub(crate) fn duration_of(samples: usize, rate: u32) -> Duration {
    Duration::from_secs(samples as u64).checked_div(rate).unwrap_or_default()
}

/// The size of full scale in PCM16.
pub(crate) const FULL_SCALE: f32 = 32_768.0;

pub(crate) fn to_pcm16(sample: f32) -> i16 {
    // The cast saturates.
    (sample * FULL_SCALE).round() as i16
}

/// One NaN or infinity would stay in a filter's memory for ever.
pub(crate) fn in_range(sample: f32) -> f32 {
    if sample.is_finite() { sample.clamp(-1.0, 1.0) } else { 0.0 }
}
