//! A simulated room: playback comes back late, with a tail, perhaps on a drifting clock.

use std::process::Command;
use std::time::{Duration, Instant};

use realfft::RealFftPlanner;

use super::*;
use crate::cues;
use crate::resample::Resampler;
use crate::sound::FULL_SCALE;
use crate::testing::power;

const SECOND: usize = RATE as usize;
const REPLIES: [&str; 3] = [
    "The capital of France is Paris. It lies on the Seine, and about two million people live there.",
    "Sure. I set a timer for ten minutes, and I will ring when it is done. Anything else?",
    "Tomorrow will be cloudy in the morning, with some rain later on, so take an umbrella with you.",
];

/// Cut to start at its first sound.
fn speech(voice: &str, text: &str, peak: f32) -> Vec<f32> {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert!(Command::new("espeak-ng").args(["-v", voice, "-w"]).arg(file.path()).arg(text).status().unwrap().success());
    let samples = crate::read_recording(file.path()).unwrap();
    let gain = peak / samples.iter().map(|&sample| f32::from(sample).abs()).fold(0.0, f32::max);
    samples.iter().map(|&sample| f32::from(sample) * gain).skip_while(|sample| sample.abs() < 0.02 * peak).collect()
}

/// Adds a tail that is 6 dB below the direct sound and dies away in 200 ms.
fn reverberate(sound: &[f32], gain: f32) -> Vec<f32> {
    let mut response = noise(1.0, 1).take(SECOND / 5).collect::<Vec<_>>();
    response.iter_mut().enumerate().for_each(|(at, tap)| *tap *= (-34.5 * at as f32 / SECOND as f32).exp());
    let size = (power(&response) * response.len() as f32).sqrt();
    response[0] = 2.0 * size;
    let length = (sound.len() + SECOND).next_power_of_two();
    let mut planner = RealFftPlanner::new();
    let (forward, inverse) = (planner.plan_fft_forward(length), planner.plan_fft_inverse(length));
    let [mut product, response] = [sound, &response].map(|signal| {
        let (mut padded, mut spectrum) = (signal.to_vec(), forward.make_output_vec());
        padded.resize(length, 0.0);
        forward.process(&mut padded, &mut spectrum).unwrap();
        spectrum
    });
    product.iter_mut().zip(response).for_each(|(bin, tap)| *bin *= tap * gain / (5f32.sqrt() * size * length as f32));
    let mut output = inverse.make_output_vec();
    inverse.process(&mut product, &mut output).unwrap();
    output.truncate(sound.len());
    output
}

struct Scene {
    playback: Vec<f32>,
    person: Vec<f32>,
    /// From each second on: the echo's gain, and its delay in milliseconds.
    paths: Vec<(f32, f32, usize)>,
    drift_ppm: i32,
}

struct Outcome {
    microphone: Vec<i16>,
    samples: Vec<i16>,
    quieted: Vec<i16>,
    near_playback: Vec<bool>,
}

fn at(seconds: f32) -> usize {
    (seconds * SECOND as f32) as usize
}

fn add(track: &mut [f32], seconds: f32, sound: &[f32]) {
    track[at(seconds)..].iter_mut().zip(sound).for_each(|(to, from)| *to += from);
}

impl Scene {
    /// Replies of about six seconds start at 1, 11 and 21 s.
    fn new(gain: f32) -> Self {
        let mut playback = vec![0.0; 30 * SECOND];
        for (text, start) in REPLIES.iter().zip([1.0, 11.0, 21.0]) {
            add(&mut playback, start, &speech("en-us+f3", text, 0.7));
        }
        Self { person: vec![0.0; playback.len()], playback, paths: vec![(0.0, gain, 120)], drift_ppm: 0 }
    }

    fn with_person(mut self, start: f32) -> Self {
        add(&mut self.person, start, &speech("en-gb", "No, wait, I meant the other one.", 0.5));
        self
    }

    fn with_cue(mut self, start: f32, cue: &crate::Sound) -> Self {
        let mut samples = Vec::new();
        Resampler::new(cue.rate, RATE).unwrap().push(&cue.samples, &mut samples);
        add(&mut self.playback, start, &samples);
        self
    }

    fn microphone(&self) -> Vec<f32> {
        let mut drifted = Vec::new();
        let mut clock = Resampler::new(500_000, 500_000u32.saturating_add_signed(self.drift_ppm / 2)).unwrap();
        clock.push(&self.playback, &mut drifted);
        let echo = reverberate(&drifted, 1.0);
        let mut microphone = noise(0.0005, 2).take(self.person.len()).collect::<Vec<_>>();
        for (index, sample) in microphone.iter_mut().enumerate() {
            let &(_, gain, delay) = self.paths.iter().rfind(|path| at(path.0) <= index).unwrap();
            let echo = index.checked_sub(delay * SECOND / 1000).and_then(|index| echo.get(index)).unwrap_or(&0.0);
            *sample = (*sample + self.person[index] + gain * echo).clamp(-1.0, 1.0);
        }
        microphone
    }

    fn run(&self) -> Outcome {
        let microphone = self.microphone();
        let (mut canceller, mut frames, mut played) = (EchoCanceller::default(), Vec::new(), 0);
        let time = |index: usize, start: Instant| start + Duration::from_millis(10 * index as u64);
        let (start, wobble) = (Instant::now(), noise(40.0, 3).take(microphone.len() / FRAME).collect::<Vec<_>>());
        for (index, &samples) in microphone.as_chunks().0.iter().enumerate() {
            let due =
                ((index + 2) * FRAME) as f64 * (1.0 - f64::from(self.drift_ppm) * 1e-6) + f64::from(wobble[index]);
            let until = (due as usize / FRAME * FRAME).clamp(played, self.playback.len());
            canceller.played(&self.playback[played..until]);
            played = until;
            canceller.clean(Heard { samples, at: time(index, start) }, &mut |frame| frames.push(frame));
            assert!(frames.len() == index + 1 || frames.len() == index && canceller.sound_ends.is_some());
        }
        assert!(frames.iter().enumerate().all(|(index, frame)| frame.at == time(index, start)));
        Outcome {
            microphone: microphone.into_iter().map(to_pcm16).collect(),
            samples: frames.iter().flat_map(|frame| frame.samples).collect(),
            quieted: frames.iter().flat_map(|frame| frame.quieted).collect(),
            near_playback: frames.iter().map(|frame| frame.near_playback).collect(),
        }
    }
}

/// When earshot hears speech: the end of each such 16 ms, in seconds.
fn speech_times(samples: &[i16]) -> Vec<f32> {
    let mut detector = earshot::Detector::default_boxed();
    let scores = samples.chunks_exact(256).map(|frame| detector.predict_i16(frame));
    (1..).zip(scores).filter(|(_, score)| *score > 0.5).map(|(count, _)| count as f32 * 0.016).collect()
}

/// How far the person stands above all else in `samples`, in decibels, for two seconds.
fn clarity(scene: &Scene, samples: &[i16], start: f32) -> f32 {
    let span = at(start)..at(start + 2.0);
    let rest: Vec<f32> = span.clone().map(|at| f32::from(samples[at]) / FULL_SCALE - scene.person[at]).collect();
    10.0 * (power(&scene.person[span]) / power(&rest)).log10()
}

#[track_caller]
fn assert_no_speech(scene: &Scene) {
    let outcome = scene.run();
    assert!(speech_times(&outcome.microphone).len() > 300, "the echo itself is speech");
    assert_eq!(speech_times(&outcome.quieted), [], "{:?} at {} ppm", scene.paths, scene.drift_ppm);
}

#[test]
fn playback_that_comes_back_late_with_reverb_is_not_speech_from_the_first_reply_on() {
    for (gain, delay) in [(0.3, 120), (1.0, 120), (0.3, 20), (0.3, 350), (0.05, 120), (-0.5, 60)] {
        assert_no_speech(&Scene { paths: vec![(0.0, gain, delay)], ..Scene::new(gain) });
    }
}

#[test]
fn cues_are_not_speech_and_do_not_spoil_the_reply_after_them() {
    for gain in [0.3, 1.0] {
        assert_no_speech(&Scene::new(gain).with_cue(0.1, &cues::wake()).with_cue(9.5, &cues::working()));
        let mut alarm = Scene::new(gain);
        alarm.playback[..at(10.0)].fill(0.0);
        assert_no_speech(
            &[0.5, 2.1, 3.7, 5.3].iter().fold(alarm, |scene, &start| scene.with_cue(start, &cues::ring())),
        );
    }
}

#[test]
fn a_longer_delay_and_a_change_of_volume_are_not_speech() {
    assert_no_speech(&Scene { paths: vec![(0.0, 0.3, 120), (4.0, 0.3, 133), (9.0, 0.3, 152)], ..Scene::new(0.3) });
    assert_no_speech(&Scene { paths: vec![(0.0, 0.3, 120), (9.0, 1.0, 120), (19.0, 0.2, 120)], ..Scene::new(0.3) });
}

#[test]
fn dropouts_in_the_middle_of_a_reply_never_make_48_ms_of_speech() {
    for (gain, slip) in [(0.3, 13), (1.0, 13), (0.3, 36), (1.0, 36)] {
        let paths =
            (0..).zip([0.0, 3.3, 5.1, 12.4, 14.9, 22.2, 24.6]).map(|(count, from)| (from, gain, 80 + count * slip));
        let times = speech_times(&Scene { paths: paths.collect(), ..Scene::new(gain) }.run().quieted);
        assert!(times.windows(3).all(|three| three[2] - three[0] > 0.04), "{gain}, {slip} ms: {times:?}");
    }
}

#[test]
fn a_person_shows_at_once_and_clearly_over_playback_even_when_the_clocks_drift() {
    for (gain, least_clarity) in [(0.3, 20.0), (1.0, 12.0)] {
        for drift_ppm in [0, 100, -100] {
            assert_no_speech(&Scene { drift_ppm, ..Scene::new(gain) });
            let scene = Scene { drift_ppm, ..Scene::new(gain) }.with_person(12.0).with_person(22.0);
            let outcome = scene.run();
            let times = speech_times(&outcome.quieted);
            for start in [12.0, 22.0] {
                let lag = times.iter().find(|&&time| time > start - 1.0).unwrap() - start;
                let clarity = clarity(&scene, &outcome.samples, start);
                assert!(
                    (0.0..0.15).contains(&lag) && clarity > least_clarity,
                    "{gain}, {drift_ppm}: {lag} s, {clarity} dB"
                );
            }
        }
    }
}

#[test]
fn an_echo_that_appears_or_moves_far_is_cancelled_within_a_second() {
    for before in [(0.0, 0.0, 120), (0.0, 0.3, 300), (0.0, 0.3, 20)] {
        let scene = Scene { paths: vec![before, (9.0, 0.3, 120)], ..Scene::new(0.3) }.with_person(22.0);
        let outcome = scene.run();
        let times = speech_times(&outcome.quieted);
        assert!(!times.iter().any(|time| (12.0..22.0).contains(time)), "{before:?}: {times:?}");
        assert!(clarity(&scene, &outcome.samples, 22.0) > 15.0);
    }
}

#[test]
fn with_headphones_the_person_passes_untouched() {
    for (paths, from) in [(vec![(0.0, 0.0, 0)], at(2.0)), (vec![(0.0, 0.3, 120), (9.0, 0.0, 0)], at(12.5))] {
        let scene = Scene { paths, ..Scene::new(0.0) }.with_person(2.2).with_person(13.0).with_person(20.9);
        let Outcome { microphone, samples, quieted, .. } = scene.run();
        assert!(samples[from..] == microphone[from..] && quieted[from..] == microphone[from..]);
    }
}

#[test]
fn switching_in_and_out_keeps_every_sample_of_the_person_in_its_place() {
    let mut scene = Scene::new(0.3);
    scene.playback[at(9.0)..].fill(0.0);
    scene.playback[at(12.0)] = 0.001;
    let scene = scene.with_person(11.7);
    let Outcome { microphone, samples, quieted, near_playback } = scene.run();

    let near: Vec<usize> = (900..near_playback.len()).filter(|&frame| near_playback[frame]).collect();
    assert!((1195..=1200).contains(&near[0]) && (40..50).contains(&near.len()), "{near:?}");
    let (start, end) = (near[0] * FRAME, (near[0] + near.len()) * FRAME);
    assert!(samples[at(9.0)..start] == microphone[at(9.0)..start] && quieted[end..] == microphone[end..]);
    assert!(samples[start..].iter().zip(&microphone[start..]).all(|(&got, &heard)| got.abs_diff(heard) < 16));
    let errors: Vec<f32> =
        (start..end).map(|at| (f32::from(quieted[at]) - f32::from(samples[at])) / FULL_SCALE).collect();
    assert!(power(&errors) < 0.03 * power(&scene.person[start..end]));
}
