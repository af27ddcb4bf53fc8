//! Voice detection: how loud each frame is, and how much it sounds like speech.

use std::collections::VecDeque;

use webrtc_vad::{SampleRate, Vad, VadMode};

use crate::{FRAME, Frame};

/// The frame size that earshot takes.
const WINDOW: usize = 256;
/// The noise floor is the quietest stretch of this many frames...
const NOISE_STRETCH: usize = 10;
/// ...among this many of the latest stretches.
const NOISE_STRETCHES: usize = 30;
/// Levels are in dB below full scale. Digital silence counts as this.
const SILENCE: f32 = -80.0;

#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub level: f32,
    /// The level of the room when nobody speaks.
    pub noise: f32,
    /// From 0 to 1, by earshot. Dependable, but some tens of milliseconds late.
    pub voice: f32,
    /// By WebRTC's detector. The first to notice an onset, but it takes half of all noise for one.
    pub stirring: bool,
    pub near_playback: bool,
}

pub struct Detector {
    early: Vad,
    sure: Box<earshot::Detector>,
    unread: Vec<i16>,
    voice: f32,
    stretch: Vec<f32>,
    stretches: VecDeque<f32>,
}

impl Default for Detector {
    fn default() -> Self {
        Self {
            early: Vad::new_with_rate_and_mode(SampleRate::Rate16kHz, VadMode::VeryAggressive),
            sure: earshot::Detector::default_boxed(),
            unread: Vec::with_capacity(WINDOW + FRAME),
            voice: 0.0,
            stretch: Vec::with_capacity(NOISE_STRETCH),
            stretches: VecDeque::with_capacity(NOISE_STRETCHES),
        }
    }
}

impl Detector {
    pub fn read(&mut self, frame: &Frame) -> Reading {
        self.unread.extend_from_slice(&frame.quieted);
        if self.unread.len() >= WINDOW {
            self.voice = self.sure.predict_i16(&self.unread[..WINDOW]);
            self.unread.drain(..WINDOW);
        }
        let level = level(&frame.samples);
        Reading {
            level,
            noise: self.noise(level),
            voice: self.voice,
            stirring: self.early.is_voice_segment(&frame.quieted) == Ok(true),
            near_playback: frame.near_playback,
        }
    }

    fn noise(&mut self, level: f32) -> f32 {
        self.stretch.push(level);
        if self.stretch.len() == NOISE_STRETCH {
            if self.stretches.len() == NOISE_STRETCHES {
                self.stretches.pop_front();
            }
            self.stretches.push_back(self.stretch.drain(..).sum::<f32>() / NOISE_STRETCH as f32);
        }
        // A recording may open on a word, which must not be taken for the room.
        let assumed = if self.stretches.len() < NOISE_STRETCHES / 3 { -60.0 } else { 0.0 };
        self.stretches.iter().copied().fold(assumed, f32::min)
    }
}

/// Measured about the mean, since cheap microphones add a constant offset.
fn level(samples: &[i16; FRAME]) -> f32 {
    let scaled = samples.map(|sample| f32::from(sample) / 32768.0);
    let mean = scaled.iter().sum::<f32>() / FRAME as f32;
    let power = scaled.iter().map(|sample| (sample - mean).powi(2)).sum::<f32>() / FRAME as f32;
    (10.0 * power.log10()).max(SILENCE)
}
