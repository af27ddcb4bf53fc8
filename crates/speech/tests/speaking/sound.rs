//! The default voice, for real.

use std::fs;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use clark_models::Library;
use clark_speech::{Cancel, EmbeddedHearing, EmbeddedVoice, HearingOptions, Opening, Recognizer, Synthesizer};
use regex::bytes::Regex;

use crate::chunks_of;

fn fetch(get: impl AsyncFnOnce(Library) -> PathBuf) -> PathBuf {
    tokio::runtime::Runtime::new().unwrap().block_on(get(Library::from_env().unwrap()))
}

static ONNX: LazyLock<PathBuf> =
    LazyLock::new(|| fetch(async |library| library.voice("en_US-ljspeech-medium", &|_| {}).await.unwrap()));
static VOICE: LazyLock<EmbeddedVoice> = LazyLock::new(|| EmbeddedVoice::load(&ONNX).unwrap());

fn slices(voice: &EmbeddedVoice, spoken: &str) -> Vec<Vec<f32>> {
    let mut slices = Vec::new();
    let mut keep = |slice: &[f32]| {
        slices.push(slice.to_vec());
        ControlFlow::Continue(())
    };
    voice.speak(spoken, &mut keep).unwrap();
    slices
}

fn sound(spoken: &str) -> Vec<f32> {
    slices(&VOICE, spoken).concat()
}

fn milliseconds(samples: usize) -> usize {
    samples * 1000 / VOICE.rate() as usize
}

fn silence<'a>(samples: impl Iterator<Item = &'a f32>) -> usize {
    milliseconds(samples.take_while(|sample| sample.abs() < 0.008).count())
}

fn heard(reply: &str) -> String {
    static HEARING: LazyLock<EmbeddedHearing> = LazyLock::new(|| {
        let folder = fetch(async |library| library.whisper("openai/whisper-base", &|_| {}).await.unwrap());
        EmbeddedHearing::load(&folder, HearingOptions::default()).unwrap()
    });
    let chunks = chunks_of("en", reply.split_inclusive(' '));
    let voice = steady_voice(&fs::read(&*ONNX).unwrap());
    let samples = chunks.iter().flat_map(|chunk| slices(&voice, &chunk.spoken).concat());
    let raw = tempfile::NamedTempFile::new().unwrap();
    fs::write(&raw, samples.flat_map(f32::to_ne_bytes).collect::<Vec<_>>()).unwrap();
    let mut sox = Command::new("sox");
    sox.args(["-t", "f32", "-c", "1", "-r", &voice.rate().to_string()]).arg(raw.path());
    let pcm = sox.args(["-t", "s16", "-r", "16000", "-", "pad", "0.2"]).output().unwrap().stdout;
    let mut recognition = HEARING.open(Opening::Unknown);
    recognition.push(&pcm.as_chunks().0.iter().copied().map(i16::from_ne_bytes).collect::<Vec<_>>());
    recognition.finish(&Cancel::new()).unwrap().text.to_lowercase()
}

#[test]
fn a_streamed_reply_is_understood() {
    let heard = heard("Your **package** should be ready on Tuesday morning. It costs $3.50.");
    assert!(heard.contains("package should be ready on tuesday morning") && heard.contains("3.50"), "{heard}");
}

#[test]
fn a_sentence_starts_at_once_with_a_small_slice_at_a_steady_level() {
    let slices = slices(&VOICE, "The last train is expected on Sunday, unless something changes.");
    let sound = slices.concat();
    assert!(slices.len() > 3 && milliseconds(slices[0].len()) < 450);
    assert!(silence(sound.iter()) <= 10);
    let level = (sound.iter().map(|x| x * x).sum::<f32>() / sound.len() as f32).sqrt();
    assert!((0.04..0.14).contains(&level), "{level}");
    assert!(sound.iter().all(|sample| sample.abs() < 0.96));
}

#[test]
fn the_last_mark_sets_the_pause_and_the_edges_do_not_click() {
    for (spoken, pause) in [("The meeting", 0..50), ("The meeting,", 100..150), ("The meeting.", 200..250)] {
        let sound = sound(spoken);
        assert!(pause.contains(&silence(sound.iter().rev())), "{spoken}");
        assert_eq!((sound[0], sound[sound.len() - 1]), (0.0, 0.0));
    }
}

#[test]
fn a_cut_sentence_is_not_drawn_out_as_an_ending_is() {
    let voiced = |spoken| (0..4).map(|_| sound(spoken).iter().rposition(|&x| x != 0.0).unwrap()).sum::<usize>();
    assert!(voiced("The meeting is") < voiced("The meeting is."));
}

#[test]
fn speech_stops_when_the_sink_breaks() {
    let mut calls = 0;
    let mut stop = |_: &[f32]| {
        calls += 1;
        ControlFlow::Break(())
    };
    VOICE.speak(&"On and on. ".repeat(10_000), &mut stop).unwrap();
    assert_eq!(calls, 1);
}

#[test]
fn nothing_to_say_makes_no_sound() {
    assert!(["", " ", "...", "\0"].iter().all(|spoken| sound(spoken).is_empty()));
}

/// The default voice with this network and no randomness.
fn steady_voice(network: &[u8]) -> EmbeddedVoice {
    let folder = tempfile::tempdir().unwrap();
    let onnx = folder.path().join("voice.onnx");
    let config = fs::read(ONNX.with_added_extension("json")).unwrap();
    let config = Regex::new(r#"("noise_\w+":) *[0-9.]+"#).unwrap().replace_all(&config, b"$1 0");
    fs::write(&onnx, network).unwrap();
    fs::write(onnx.with_added_extension("json"), config).unwrap();
    EmbeddedVoice::load(&onnx).unwrap()
}

#[test]
fn slices_join_into_the_sound_that_a_voice_without_the_split_makes_whole() {
    let network = fs::read(&*ONNX).unwrap();
    let renamed = Regex::new(r"dec\.conv_pre\.weight").unwrap().replace_all(&network, b"dec.conv_one.weight");
    let [sliced, whole] = [&*network, &*renamed].map(|bytes| slices(&steady_voice(bytes), "The last train is late."));
    assert!(sliced.len() > 2 && whole.len() == 2, "the whole sentence, then its pause");
    let (sliced, whole) = (sliced.concat(), whole.concat());
    assert_eq!(sliced.len(), whole.len());
    assert!(sliced.iter().zip(whole).all(|(sliced, whole)| (sliced - whole).abs() < 1e-3));
}

#[test]
fn a_missing_or_damaged_file_is_named_with_the_next_step() {
    let folder = tempfile::tempdir().unwrap();
    let onnx = folder.path().join("voice.onnx");
    let failure = || EmbeddedVoice::load(&onnx).err().unwrap().to_string();
    assert!(failure().contains("voice.onnx.json is not"), "{}", failure());
    fs::copy(ONNX.with_added_extension("json"), onnx.with_added_extension("json")).unwrap();
    for content in [&b""[..], b"<html>", &fs::read(&*ONNX).unwrap()[..100_000]] {
        fs::write(&onnx, content).unwrap();
        assert!(failure().contains("voice.onnx is not") && failure().contains("Download"), "{}", failure());
    }
}
