//! Making and measuring test tones.

use std::f64::consts::TAU;

use clark_audio::Sound;

pub fn tone(pitch: f64, rate: u32, seconds: f64) -> Sound {
    let length = (seconds * f64::from(rate)) as usize;
    Sound {
        rate,
        samples: (0..length).map(|at| 0.5 * (TAU * pitch * at as f64 / f64::from(rate)).sin() as f32).collect(),
    }
}

/// The pitch and amplitude of the tone in 16 kHz sound. Both are medians over the audible 50 ms
/// blocks, so that a dropout on a busy machine changes neither.
fn measure(samples: &[i16]) -> (f64, f64) {
    let (mut pitches, mut amplitudes) = (Vec::new(), Vec::new());
    for block in samples.chunks_exact(800) {
        let amplitude = (block.iter().map(|&sample| f64::from(sample).powi(2)).sum::<f64>() / 400.0).sqrt() / 32768.0;
        let rises: Vec<usize> = (1..block.len()).filter(|&at| block[at - 1] < 0 && block[at] >= 0).collect();
        if let ([first, .., last], true) = (&rises[..], amplitude > 0.02) {
            pitches.push(16_000.0 * (rises.len() - 1) as f64 / (last - first) as f64);
            amplitudes.push(amplitude);
        }
    }
    let median = |mut values: Vec<f64>| {
        values.sort_by(f64::total_cmp);
        values.get(values.len() / 2).copied().unwrap_or(0.0)
    };
    (median(pitches), median(amplitudes))
}

/// Whether it is a tone of this pitch at half of full scale.
pub fn is_tone(samples: &[i16], pitch: f64) -> bool {
    let found = measure(samples);
    (found.0 / pitch - 1.0).abs() < 0.005 && (found.1 - 0.5).abs() < 0.06
}

#[track_caller]
pub fn assert_tone(samples: &[i16], pitch: f64, case: &str) {
    assert!(is_tone(samples, pitch), "{case}: {:?}", measure(samples));
}
