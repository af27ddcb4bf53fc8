//! Clark's few wordless sounds, synthesised as struck notes.

use std::f32::consts::{PI, TAU};

use crate::Sound;

const RATE: u32 = 48_000;
/// Long enough not to click, short enough to sound struck.
const ATTACK_SECONDS: f32 = 0.005;

/// Overtones, each as a multiple of the pitch and a strength.
type Timbre = &'static [(f32, f32)];
const SOFT: Timbre = &[(1.0, 1.0), (2.0, 0.12)];
/// Strong between 2 and 4 kHz, where small speakers are loud and ears are keen.
const BELL: Timbre = &[(1.0, 1.0), (2.0, 0.5), (2.76, 0.45), (4.07, 0.15)];

/// A soft rising fifth: Clark is listening.
pub fn wake() -> Sound {
    strike(&[(0.0, 659.3), (0.07, 987.8)], SOFT, 0.22, 0.2)
}

/// A softer tick: Clark is still at work.
pub fn working() -> Sound {
    strike(&[(0.0, 523.3)], SOFT, 0.12, 0.1)
}

/// A bell that carries across a room.
pub fn ring() -> Sound {
    strike(&[(0.0, 880.0), (0.14, 1108.7), (0.28, 1318.5)], BELL, 1.1, 0.8)
}

/// Each note is a start in seconds and a pitch. All of them have died away after `seconds`.
fn strike(notes: &[(f32, f32)], timbre: Timbre, seconds: f32, peak: f32) -> Sound {
    let note = |age: f32, life: f32, pitch: f32| {
        let attack = (age / ATTACK_SECONDS).clamp(0.0, 1.0);
        let release = (0.5 * PI * age / life).cos();
        // Higher overtones die sooner, as in any struck thing.
        let overtone = |&(multiple, strength): &(f32, f32)| {
            strength * (-2.5 * multiple.sqrt() * age.max(0.0) / life).exp() * (TAU * pitch * multiple * age).sin()
        };
        attack * release * timbre.iter().map(overtone).sum::<f32>()
    };
    let mut samples: Vec<f32> = (0..(seconds * RATE as f32) as usize)
        .map(|index| index as f32 / RATE as f32)
        .map(|time| notes.iter().map(|&(start, pitch)| note(time - start, seconds - start, pitch)).sum())
        .collect();
    let loudest = samples.iter().fold(0.0, |loudest, sample| sample.abs().max(loudest));
    samples.iter_mut().for_each(|sample| *sample *= peak / loudest);
    Sound { rate: RATE, samples }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cues_have_their_lengths_and_levels_and_no_click_at_either_end() {
        for (sound, millis, level) in
            [(working(), 50..200, 0.05..0.15), (wake(), 100..250, 0.15..0.3), (ring(), 900..1200, 0.7..1.0)]
        {
            assert!(millis.contains(&sound.duration().as_millis()));
            assert!(level.contains(&sound.samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))));
            assert!(sound.samples[0].abs() < 1e-3 && sound.samples.last().unwrap().abs() < 1e-3);
        }
    }
}
