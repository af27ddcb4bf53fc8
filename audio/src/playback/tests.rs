use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::render::Renderer;
use super::*;
use crate::testing::{power, tone};

/// Playback with a speaker whose callbacks the test makes.
struct Rig {
    playback: Playback,
    renderer: Renderer,
    rate: u32,
    output: Vec<f32>,
    events: Vec<(&'static str, u64)>,
}

fn record(events: &mut Vec<(&'static str, u64)>) -> impl FnMut(EndpointEvent) {
    |event| match event {
        EndpointEvent::Started(id) => events.push(("started", id.0)),
        EndpointEvent::Played(id) => events.push(("played", id.0)),
        other => panic!("{other:?}"),
    }
}

impl Rig {
    fn new(rate: u32) -> Self {
        let ((renderer, outlet), mut playback) = (link(rate).unwrap(), Playback::default());
        playback.attach(outlet);
        Self { playback, renderer, rate, output: Vec::new(), events: Vec::new() }
    }

    fn reopen(&mut self, rate: u32) {
        let (renderer, outlet) = link(rate).unwrap();
        self.playback.detach(&mut record(&mut self.events));
        self.playback.attach(outlet);
        (self.renderer, self.rate) = (renderer, rate);
    }

    fn play(&mut self, id: u64, samples: &[f32]) {
        self.playback.play(SoundId(id), Sound { rate: 22_050, samples: samples.to_vec() });
    }

    /// Runs 10 ms callbacks, and returns their sound.
    fn run(&mut self, callbacks: usize) -> &[f32] {
        let start = self.output.len();
        self.playback.advance(&mut record(&mut self.events));
        for _ in 0..callbacks {
            let mut stereo = vec![1.0f32; self.rate as usize / 100 * 2];
            if self.renderer.render(&mut stereo, 2) {
                self.playback.advance(&mut record(&mut self.events));
            }
            assert!(stereo.chunks(2).all(|pair| pair[0] == pair[1]));
            self.output.extend(stereo.iter().step_by(2));
        }
        &self.output[start..]
    }

    /// A click is a step steeper than the tone's own.
    fn assert_no_click(&self) {
        let steepest = 1.2 * 0.5 * std::f32::consts::TAU * 440.0 / self.rate as f32;
        assert!(self.output.windows(2).all(|pair| (pair[1] - pair[0]).abs() < steepest));
    }
}

fn a440(millis: usize) -> Vec<f32> {
    tone(440.0, 22_050, millis * 22_050 / 1000)
}

/// How many milliseconds of the tone would hold this much energy.
fn millis_of(samples: &[f32], rate: u32) -> f32 {
    power(samples) / 0.125 * samples.len() as f32 * 1000.0 / rate as f32
}

#[test]
fn slices_that_arrive_just_in_time_play_as_one_signal_at_any_rate() {
    for rate in [8_000, 16_000, 44_100, 48_000, 96_000] {
        let (mut sliced, mut whole) = (Rig::new(rate), Rig::new(rate));
        whole.play(0, &a440(1000));
        for (id, slice) in a440(1000).chunks(2300).enumerate() {
            sliced.play(id as u64, slice);
            sliced.run(if id == 0 { 6 } else { 10 });
        }
        sliced.run(14);
        let expected = whole.run(110);
        assert!(sliced.output.iter().zip(expected).all(|(got, want)| (got - want).abs() < 1e-3), "{rate}");
        let errors: Vec<f32> = expected.iter().zip(tone(440.0, rate, rate as usize)).map(|(a, b)| a - b).collect();
        assert!(power(&errors) < 0.1 * 0.125 && (millis_of(expected, rate) - 1000.0).abs() < 0.5, "{rate}");
        assert_eq!(sliced.events, (0..10).flat_map(|id| [("started", id), ("played", id)]).collect::<Vec<_>>());
    }
}

#[test]
fn a_sound_starts_in_the_next_buffer_and_ends_with_its_last_sample() {
    let mut rig = Rig::new(48_000);
    rig.play(7, &a440(100));
    rig.run(1);
    assert_eq!(rig.events, [("started", 7)]);
    rig.run(8);
    assert_eq!(rig.events.len(), 1);
    rig.run(1);
    assert_eq!(rig.events[1], ("played", 7));
}

#[test]
fn a_pause_fades_within_one_buffer_loses_nothing_and_lets_cues_through() {
    let mut rig = Rig::new(48_000);
    rig.play(1, &a440(1000));
    rig.run(31);
    rig.playback.pause();
    assert_eq!(power(&rig.run(20)[250..]), 0.0);
    rig.playback.cue(Sound { rate: 22_050, samples: a440(100) });
    assert!((millis_of(rig.run(20), 48_000) - 100.0).abs() < 1.0);
    rig.playback.resume();
    assert!((millis_of(rig.run(80), 48_000) - 682.0).abs() < 3.0);
    rig.assert_no_click();
    assert_eq!(rig.events, [("started", 1), ("played", 1)]);
}

#[test]
fn a_sound_queued_during_a_pause_makes_no_sound() {
    let mut rig = Rig::new(48_000);
    rig.playback.pause();
    rig.run(2);
    rig.play(1, &a440(100));
    assert_eq!(power(rig.run(20)), 0.0);
    assert_eq!(rig.events, []);
}

#[test]
fn clearing_drops_the_queue_and_cues_and_the_next_sound_follows_at_once() {
    let mut rig = Rig::new(48_000);
    rig.play(1, &a440(1000));
    rig.play(2, &a440(1000));
    rig.run(31);
    rig.playback.cue(crate::cues::ring());
    rig.playback.pause();
    rig.playback.clear();
    rig.play(3, &a440(100));
    assert!((millis_of(rig.run(11), 48_000) - 100.0).abs() < 4.0);
    assert_eq!(power(rig.run(50)), 0.0);
    rig.assert_no_click();
    assert_eq!(rig.events, [("started", 1), ("started", 3), ("played", 3)]);
}

#[test]
fn a_reply_goes_on_from_its_place_at_the_right_pitch_when_the_format_changes() {
    let mut rig = Rig::new(48_000);
    rig.play(1, &a440(1000));
    rig.run(30);
    rig.reopen(16_000);
    let rest = rig.run(80);
    assert!((millis_of(rest, 16_000) - 700.0).abs() < 1.0);
    assert_eq!(rest[100..8100].windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count(), 220);
    assert_eq!(rig.events, [("started", 1), ("played", 1)]);
}

#[test]
fn ten_minutes_of_speech_can_wait_in_the_queue() {
    let (mut rig, sentence) = (Rig::new(8_000), Sound { rate: 8_000, samples: tone(440.0, 8_000, 24_000) });
    (0..200).for_each(|id| rig.playback.play(SoundId(id), sentence.clone()));
    assert!(power(&rig.run(60_000)[4_790_000..]) > 0.12);
    assert_eq!((rig.events.len(), rig.events[399]), (400, ("played", 199)));
}

#[test]
fn the_reference_holds_the_queue_the_cues_and_the_silence() {
    let mut rig = Rig::new(44_100);
    rig.play(1, &a440(200));
    rig.run(70);
    rig.playback.cue(Sound { rate: 22_050, samples: a440(100) });
    rig.run(30);
    let reference = rig.playback.reference();
    assert!(reference.len().abs_diff(16_000) < 40 && (millis_of(reference, 16_000) - 300.0).abs() < 1.0);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_sound_that_is_not_cleared_is_reported_once_and_in_order(
        steps in prop::collection::vec((0..9, 0usize..3000, prop::sample::select(vec![0, 8_000, 16_000, 22_050])), 1..30),
    ) {
        let (mut rig, mut expected) = (Rig::new(16_000), Vec::new());
        for (id, (step, size, rate)) in (0..).zip(steps) {
            let sound = Sound { rate, samples: vec![if size % 7 == 0 { f32::NAN } else { 0.9 }; size.saturating_sub(300)] };
            match step {
                0..3 => {
                    rig.playback.play(SoundId(id), sound);
                    expected.extend([("started", id), ("played", id)]);
                }
                3 => rig.playback.cue(sound),
                4 => rig.playback.pause(),
                5 => rig.playback.resume(),
                6 => {
                    rig.playback.clear();
                    expected.truncate(rig.events.len());
                }
                7 => rig.reopen(rate.max(8_000)),
                _ => drop(rig.run(size / 200)),
            }
        }
        rig.playback.resume();
        rig.run(1000);
        prop_assert_eq!(rig.events, expected);
        prop_assert!(rig.output.iter().all(|sample| sample.abs() <= 1.0));
    }
}
