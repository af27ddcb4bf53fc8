//! The ear on the room's clips, in the clips' own time.

use std::path::Path;
use std::time::Instant;

use super::*;

/// At speaking level, and cut to its first and last audible frame, as the room plays it.
pub fn clip(name: &str) -> Vec<f32> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/room/clips").join(name);
    let samples = clark_audio::read_recording(&path.with_extension("flac")).unwrap();
    let peak = samples.iter().map(|sample| f32::from(*sample).abs()).fold(0.0, f32::max);
    let samples: Vec<f32> = samples.iter().map(|sample| f32::from(*sample) * 0.5 / peak).collect();
    let audible =
        |frame: &[f32]| frame.iter().map(|sample| sample * sample).sum::<f32>() / FRAME as f32 > 0.006f32.powi(2);
    let (first, last) =
        (samples.chunks(FRAME).position(audible).unwrap(), samples.chunks(FRAME).rposition(audible).unwrap());
    samples[first * FRAME..samples.len().min((last + 1) * FRAME)].to_vec()
}

const LEAD: usize = 2 * RATE as usize;

/// The sound in a faint hiss, a frame at a time.
pub fn frames(sound: &[f32], gain: f32) -> impl Iterator<Item = (Frame, Moment)> {
    let mut seed = 1u32;
    sound.as_chunks::<FRAME>().0.iter().zip(1..).map(move |(frame, count)| {
        let samples = frame.map(|sample| {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            ((sample + (seed as f32 / u32::MAX as f32 - 0.5) * 0.0016) * gain * 32767.0) as i16
        });
        (Frame { samples, quieted: samples, at: Instant::now(), near_playback: false }, FRAME_TIME * count)
    })
}

/// The edges that an ear finds in the sound, between two silences, with the time that each was reported.
fn edges(sound: &[f32], gain: f32) -> Vec<(Moment, Edge)> {
    let (mut ear, padded) = (Ear::new(None), [&vec![0.0; LEAD], sound, &vec![0.0; LEAD]].concat());
    frames(&padded, gain).filter_map(|(frame, at)| Some((at, ear.push(&frame, at)?))).collect()
}

#[test]
fn speech_is_dated_from_its_first_sound_and_its_end_is_known_at_once_however_quiet() {
    for (number, gain) in (1..=12).flat_map(|number| [(number, 1.0), (number, 0.1)]) {
        let sound = clip(&format!("questions/{number:02}"));
        let (start, end) = (duration_of(LEAD), duration_of(LEAD + sound.len()));
        let found = edges(&sound, gain);
        let [(noticed, Edge::Speech { since }), .., (known, Edge::Pause { .. })] = found[..] else {
            panic!("{found:?}")
        };
        assert!(since.abs_diff(start) < PRE_ROLL / 2 && noticed < start + PRE_ROLL, "{number} at {gain}: {found:?}");
        assert!(known.abs_diff(end) <= FRAME_TIME * 15, "{number} at {gain}: {known:?}, not {end:?}");
    }
}

#[test]
fn a_click_and_a_steady_hum_are_not_speech() {
    let hum = (0..5 * RATE).map(|at| 0.1 * (at as f32 * 100.0 * std::f32::consts::TAU / RATE as f32).sin());
    assert_eq!(edges(&[0.9, -0.9, 0.5], 1.0), []);
    assert_eq!(edges(&hum.collect::<Vec<_>>(), 1.0), []);
}
