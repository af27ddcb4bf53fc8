//! Signals for this crate's unit tests.

use std::f64::consts::TAU;

/// At half of full scale.
pub fn tone(pitch: f64, rate: u32, length: usize) -> Vec<f32> {
    (0..length).map(|at| 0.5 * (TAU * pitch * at as f64 / f64::from(rate)).sin() as f32).collect()
}

pub fn power(samples: &[f32]) -> f32 {
    samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32
}
