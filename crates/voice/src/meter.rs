//! How loud the microphone and the voice are. It is read only while someone is looking, so it wakes nobody.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// In dB below full scale: a quiet room, and a raised voice near the microphone.
const QUIETEST: f32 = -60.0;
const LOUDEST: f32 = -12.0;
/// How far the microphone's reading may sink in a frame, so that a slow reader still sees each syllable.
const FALL: u8 = 3;

/// Each reading runs from 0 to 100.
#[derive(Clone, Default)]
pub struct Meter(Arc<[AtomicU8; 2]>);

impl Meter {
    pub fn microphone(&self) -> u8 {
        self.0[0].load(Relaxed)
    }

    pub fn voice(&self) -> u8 {
        self.0[1].load(Relaxed)
    }

    pub(crate) fn hear(&self, decibels: f32) {
        self.0[0].store(scaled(decibels).max(self.microphone().saturating_sub(FALL)), Relaxed);
    }

    pub(crate) fn go_deaf(&self) {
        self.0[0].store(0, Relaxed);
    }

    pub(crate) fn speak(&self, decibels: f32) {
        self.0[1].store(scaled(decibels), Relaxed);
    }
}

fn scaled(decibels: f32) -> u8 {
    (100.0 * (decibels - QUIETEST) / (LOUDEST - QUIETEST)).clamp(0.0, 100.0) as u8
}
