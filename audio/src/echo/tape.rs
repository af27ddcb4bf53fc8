//! The last few seconds of a signal, by position.

use std::collections::VecDeque;
use std::f32::consts::PI;

use crate::{FRAME, RATE};

const KEPT: usize = 4 * RATE as usize;
/// Reading between samples looks this far to each side.
const REACH: usize = 16;

#[derive(Default)]
pub(super) struct Tapes {
    pub reference: Tape,
    pub microphone: Tape,
    /// The power of the microphone's background noise.
    pub floor: f32,
}

/// Positions count samples from the start. Whatever is not on the tape reads as silence.
#[derive(Default)]
pub(super) struct Tape {
    samples: VecDeque<f32>,
    end: i64,
}

impl Tape {
    pub fn end(&self) -> i64 {
        self.end
    }

    pub fn record(&mut self, samples: &[f32]) {
        self.samples.extend(samples);
        self.samples.drain(..self.samples.len().saturating_sub(KEPT));
        self.end += samples.len() as i64;
    }

    /// The `length` samples before `end`.
    pub fn before(&self, end: i64, length: usize) -> impl Iterator<Item = f32> {
        let kept = self.samples.len() as i64;
        let start = end - length as i64 - (self.end - kept);
        let lost = std::iter::repeat_n(0.0, (-start).max(0) as usize);
        lost.chain(self.samples.range(start.clamp(0, kept) as usize..).copied())
            .chain(std::iter::repeat(0.0))
            .take(length)
    }

    /// The frame before a position that may lie between samples, by windowed-sinc interpolation.
    pub fn frame_before(&self, end: f64) -> [f32; FRAME] {
        let weights: [f32; 2 * REACH] = std::array::from_fn(|tap| {
            let angle = PI * ((tap + 1) as f32 - REACH as f32 - (end - end.floor()) as f32);
            let sinc = if angle.abs() < 1e-6 { 1.0 } else { angle.sin() / angle };
            sinc * (0.5 + 0.5 * (angle / REACH as f32).cos())
        });
        let around: Vec<f32> = self.before(end.floor() as i64 + REACH as i64, FRAME + 2 * REACH - 1).collect();
        std::array::from_fn(|at| around[at..].iter().zip(weights).map(|(sample, weight)| sample * weight).sum())
    }

    /// The mean square of the `length` samples before `end`.
    pub fn power(&self, end: i64, length: usize) -> f32 {
        self.before(end, length).map(|sample| sample * sample).sum::<f32>() / length as f32
    }

    /// The power of the quietest stretch of this length that is still on the tape.
    pub fn quietest(&self, length: usize) -> f32 {
        let ends = (0..self.samples.len() / length).map(|back| self.end - (back * length) as i64);
        ends.map(|end| self.power(end, length)).reduce(f32::min).unwrap_or(0.0)
    }
}
