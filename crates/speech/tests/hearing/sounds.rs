//! Speech and noises to hear.

use std::path::{Path, PathBuf};
use std::process::Command;

use clark_audio::read_recording;

pub fn silence(milliseconds: usize) -> Vec<i16> {
    vec![0; 16 * milliseconds]
}

/// The sound as the voice detector would hand it over: from `before` ms ahead of its onset to `after` ms past its end.
pub fn framed(sound: &[i16], before: usize, after: usize) -> Vec<i16> {
    let sound = [&silence(before), sound, &silence(after)].concat();
    let levels: Vec<u32> =
        sound.chunks(160).map(|step| step.iter().map(|x| u32::from(x.unsigned_abs())).sum()).collect();
    let loudest = levels.iter().max().unwrap();
    let first = levels.iter().position(|level| level * 8 >= *loudest).unwrap();
    let last = levels.iter().rposition(|level| level * 50 >= *loudest).unwrap();
    sound[(160 * first).saturating_sub(16 * before)..sound.len().min(160 * (last + 1) + 16 * after)].to_vec()
}

pub fn recordings(folder: &Path) -> Vec<(PathBuf, Vec<i16>)> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "flac"));
    paths.sort();
    assert!(!paths.is_empty(), "no clips in {}", folder.display());
    paths.into_iter().map(|path| (path.clone(), read_recording(&path).unwrap())).collect()
}

/// The room's clips of one kind, each with what it says.
pub fn room(kind: &str) -> Vec<(String, Vec<i16>)> {
    let clips = recordings(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/room/clips").join(kind));
    clips
        .into_iter()
        .map(|(path, sound)| (std::fs::read_to_string(path.with_extension("txt")).unwrap(), sound))
        .collect()
}

/// What `command` writes to the WAV file whose path is put between `before` and `after`.
fn generated(command: &str, before: &[&str], after: &[&str]) -> Vec<i16> {
    let file = tempfile::Builder::new().suffix(".wav").tempfile().unwrap();
    assert!(Command::new(command).args(before).arg(file.path()).args(after).status().unwrap().success());
    read_recording(file.path()).unwrap()
}

pub fn spoken_in(voice: &str, text: &str) -> Vec<i16> {
    framed(&generated("espeak-ng", &["-v", voice, "-s", "145", "-w"], &[text]), 250, 100)
}

pub fn spoken(text: &str) -> Vec<i16> {
    spoken_in("en-us", text)
}

/// Sounds with no words in them.
pub fn noises() -> Vec<(&'static str, Vec<i16>)> {
    let effects = [
        ("silence", "synth 1 sine 100 vol 0"),
        ("hiss", "synth 2 whitenoise vol 0.1"),
        ("faint hiss", "synth 0.5 pinknoise vol 0.005"),
        ("hum", "synth 2 sawtooth 50 lowpass 300 vol 0.2"),
        ("cough", "synth 0.3 whitenoise bandpass 600 2q fade q 0.01 0.3 0.28 gain -n -6 repeat 1 pad 0.25 0.1"),
        ("chime", "synth 0.25 sine 880 fade q 0.01 0.25 0.2 vol 0.15 pad 0.25 0.1"),
        ("knock", "synth 0.05 brownnoise fade q 0 0.05 0.05 vol 0.5 pad 0.25 0.2"),
    ];
    let sox = |effects: &str| generated("sox", &["-R", "-n", "-b", "16"], &effects.split(' ').collect::<Vec<_>>());
    effects.map(|(name, effects)| (name, sox(effects))).into()
}

/// Lower case words, with small numbers spelled out.
pub fn words(text: &str) -> Vec<String> {
    let spelled = |word: &str| {
        let name = word.parse().ok().and_then(|n: usize| ["zero", "one", "two", "three", "four", "five"].get(n));
        name.map_or_else(|| word.to_lowercase(), |name| name.to_string())
    };
    text.split(|mark: char| !mark.is_alphanumeric()).filter(|word| !word.is_empty()).map(spelled).collect()
}

/// Words changed, lost or added, as a share of those said.
pub fn error_rate(said: &str, heard: &str) -> f32 {
    let (said, heard) = (words(said), words(heard));
    let mut row: Vec<usize> = (0..=heard.len()).collect();
    for word in &said {
        let above = std::mem::take(&mut row);
        row.push(above[0] + 1);
        for (at, other) in heard.iter().enumerate() {
            row.push((above[at] + usize::from(word != other)).min(above[at + 1] + 1).min(row[at] + 1));
        }
    }
    row[heard.len()] as f32 / said.len() as f32
}
