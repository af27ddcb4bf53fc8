//! Requests over continuous talk: the ear, the machine and the real engines, in the sound's own time.

use std::collections::VecDeque;
use std::time::Duration;

use clark_audio::{FRAME, RATE};
use clark_speech::{Cancel, EmbeddedHearing, HearingOptions, Opening, Recognizer};

use crate::ear::tests::{clip, frames};
use crate::ear::{Ear, duration_of};
use crate::machine::*;

const BEFORE: usize = 7 * RATE as usize;
const AFTER: usize = 4 * RATE as usize;

fn loudness(sound: &[f32]) -> f32 {
    let powers: Vec<f32> =
        sound.chunks(FRAME).map(|frame| frame.iter().map(|x| x * x).sum::<f32>() / FRAME as f32).collect();
    let peak = powers.iter().copied().fold(0.0, f32::max);
    let spoken: Vec<f32> = powers.into_iter().filter(|power| *power > peak / 900.0).collect();
    (spoken.iter().sum::<f32>() / spoken.len() as f32).sqrt()
}

/// The first request that is committed, and when.
fn first_request(hearing: &EmbeddedHearing, sound: &[f32]) -> Option<(String, Moment)> {
    let (scorer, cancel) = (hearing.wake_scorer().unwrap(), Cancel::new());
    let (mut ear, mut machine) = (Ear::new(Some(scorer.window())), Machine::new(Timings::DEFAULT, Waking::ByPhrase));
    let (mut draft, mut inputs) = (String::new(), VecDeque::new());
    for (frame, now) in frames(sound, 1.0) {
        ear.set_focus(machine.focus(now));
        inputs.extend(ear.push(&frame, now).map(Input::from));
        for span in ear.wake_candidates().into_iter().filter(|span| machine.wants_wake(span.from)) {
            if span.to > duration_of(BEFORE) && scorer.wakes(&ear.sound_with_pre_roll(span), &cancel).unwrap() {
                inputs.push_back(Input::Woke { at: span.from, company: ear.woke(span) });
                break;
            }
        }
        let mut actions = machine.advance(now);
        actions.extend(inputs.drain(..).flat_map(|input| machine.handle(input, now)));
        for action in actions {
            match action {
                Action::Transcribe { ticket, span, after_wake, purpose: Purpose::Draft } => {
                    let mut recognition = hearing.open(if after_wake { Opening::WakePhrase } else { Opening::Unknown });
                    recognition.push(&ear.sound_with_pre_roll(span));
                    inputs.push_back(Input::Words {
                        ticket,
                        heard: Heard::Text(recognition.finish(&cancel).unwrap().text),
                    });
                }
                Action::Draft { text, .. } => draft = text,
                Action::Commit { .. } => return Some((draft, now)),
                _ => {}
            }
        }
    }
    None
}

fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

#[tokio::test]
async fn requests_over_talk_ten_decibels_quieter_wake_and_end_in_time() {
    let folder = clark_models::Library::from_env().unwrap().whisper("base", &|_| {}).await.unwrap();
    let options = HearingOptions { language: Some("en".into()), wake_phrase: Some("hey clark".into()) };
    let (hearing, radio) = (EmbeddedHearing::load(&folder, options).unwrap(), clip("radio/01").repeat(2));
    let mut missed = Vec::new();
    let trials = 36;
    for trial in 0..trials {
        let name = format!("questions/{:02}", trial % 12 + 1);
        let (request, start) = (clip(&name), trial * 23_457 % (radio.len() / 2));
        let gain = loudness(&request) / loudness(&radio) / 10f32.sqrt();
        let mut sound: Vec<f32> = radio[start..][..BEFORE + request.len() + AFTER].iter().map(|x| x * gain).collect();
        sound[BEFORE..].iter_mut().zip(&request).for_each(|(mixed, spoken)| *mixed += spoken);

        let text = std::fs::read_to_string(format!("{}/../../tests/room/clips/{name}.txt", env!("CARGO_MANIFEST_DIR")));
        let (said, end) = (&words(&text.unwrap())[2..], duration_of(BEFORE + request.len()));
        let found = first_request(&hearing, &sound);
        let is_good = found.as_ref().is_some_and(|(text, at)| {
            let heard = words(text);
            let shared = said.iter().filter(|word| heard.contains(word)).count();
            (end..end + Duration::from_millis(1900)).contains(at) && 4 * shared >= said.len().max(heard.len())
        });
        missed.extend((!is_good).then_some((trial, found)));
    }
    assert!(missed.len() <= trials / 10, "{missed:#?}");
}
