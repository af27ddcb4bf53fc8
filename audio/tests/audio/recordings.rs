use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clark_audio::{RecordingError, read_recording, write_wav};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::{TempDir, tempdir};

use crate::signal::{assert_tone, tone};

/// Formats that sox cannot write. Each is a second of 440 Hz at half scale, encoded with FFmpeg.
const FIXTURES: [&str; 4] = ["tone.mp3", "tone.m4a", "tone.opus", "tone.webm"];

fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/audio/fixtures").join(name)).unwrap()
}

/// The same tone from sox.
fn sox(format: &str, effects: &str) -> Vec<u8> {
    let folder = tempdir().unwrap();
    let line = format!("-R -n {format} out synth 1 sine 440 vol 0.5 {effects}");
    assert!(Command::new("sox").current_dir(&folder).args(line.split_whitespace()).status().unwrap().success());
    fs::read(folder.path().join("out")).unwrap()
}

/// The name is wrong on purpose.
fn saved(bytes: &[u8]) -> (TempDir, PathBuf) {
    let folder = tempdir().unwrap();
    let path = folder.path().join("note.txt");
    fs::write(&path, bytes).unwrap();
    (folder, path)
}

fn read(bytes: &[u8]) -> Result<Vec<i16>, RecordingError> {
    read_recording(&saved(bytes).1)
}

#[test]
fn every_format_rate_and_channel_count_keeps_pitch_level_and_length() {
    for (format, effects) in [
        ("-t wav -r 16000 -b 16", ""),
        ("-t wav -r 8000 -b 8", ""),
        ("-t wav -r 8000 -e u-law", ""),
        ("-t wav -r 44100 -b 24 -c 2", ""),
        ("-t wav -r 96000 -b 32 -c 6", ""),
        ("-t wav -r 22051 -e float -b 32", ""),
        ("-t wav -r 48000 -e float -b 64", ""),
        ("-t wav -r 48000 -b 16 -c 2", "remix 0 1"),
        ("-t wav -r 48000 -b 16 -c 8", "remix 0 0 0 0 0 1 0 0"),
        ("-t wav -r 48000 -b 16 -c 2", "remix 1 1v-1"),
        ("-t flac -r 11025 -b 16 -c 2", ""),
        ("-t vorbis -r 32000 -c 2", ""),
    ] {
        let samples = read(&sox(format, effects)).unwrap();
        assert_tone(&samples, 440.0, &format!("{format} {effects}"));
        assert!(samples.len().abs_diff(16_000) <= 2, "{format}: {}", samples.len());
    }
    for name in FIXTURES {
        let samples = read(&fixture(name)).unwrap();
        assert_tone(&samples, 440.0, name);
        assert!(samples.len().abs_diff(16_000) < 800, "{name}: {}", samples.len());
    }
}

#[test]
fn a_streamed_wav_is_read_whatever_length_it_claims() {
    for claim in [0, 0x7fff_f000, u32::MAX] {
        let mut bytes = sox("-t wav -r 16000 -b 16", "");
        bytes[4..8].copy_from_slice(&claim.to_le_bytes());
        bytes[40..44].copy_from_slice(&claim.to_le_bytes());
        assert_eq!(read(&bytes).unwrap().len(), 16_000, "{claim}");
    }
}

#[test]
fn a_file_cut_short_gives_what_is_there() {
    let long = |format| sox(format, "repeat 9");
    for (bytes, whole) in [
        (long("-t wav -b 24"), 160_000),
        (long("-t flac"), 160_000),
        (long("-t vorbis"), 160_000),
        (fixture("tone.mp3"), 16_000),
    ] {
        let samples = read(&bytes[..bytes.len() * 3 / 4]).unwrap();
        assert!((whole / 2..whole).contains(&samples.len()), "{} of {whole}", samples.len());
        assert_tone(&samples, 440.0, "cut short");
    }
}

#[test]
fn ogg_files_joined_end_to_end_are_read_through() {
    let joined = [sox("-t vorbis -r 32000", ""), fixture("tone.opus")].concat();
    assert!(read(&joined).unwrap().len().abs_diff(32_000) < 800);
}

#[test]
fn what_is_not_a_recording_is_refused_with_its_cause() {
    let folder = tempdir().unwrap();
    assert!(matches!(read_recording(folder.path()), Err(RecordingError::Folder(_))));
    assert!(matches!(read_recording(&folder.path().join("none.wav")), Err(RecordingError::Missing(_))));
    assert!(matches!(read(b""), Err(RecordingError::Empty(_))));
    assert!(matches!(read(&sox("-t wav -b 16", "")[..44]), Err(RecordingError::Empty(_))));
    assert!(matches!(read("not sound\n".repeat(500).as_bytes()), Err(RecordingError::NotAudio(_))));
    assert!(matches!(read(&fixture("tone.m4a")[..2000]), Err(RecordingError::Undecodable { .. })));
}

#[test]
fn a_recording_past_the_limit_is_refused() {
    let (_folder, path) = saved(&[&sox("-t wav -r 8000 -b 16", "")[..40], &[0; 4]].concat());
    fs::File::options().write(true).open(&path).unwrap().set_len(5 * 3600 * 16_000).unwrap();
    assert!(read_recording(&path).unwrap_err().to_string().contains("limit of 4 hours"));
}

#[test]
fn a_written_wav_reads_back_and_a_bad_place_is_named() {
    let folder = tempdir().unwrap();
    let (path, sound) = (folder.path().join("out.wav"), tone(440.0, 22_050, 1.0));
    write_wav(&path, &sound).unwrap();
    assert_tone(&read_recording(&path).unwrap(), 440.0, "written");
    assert!(write_wav(&folder.path().join("none/out.wav"), &sound).unwrap_err().to_string().contains("none/out.wav"));
}

#[test]
fn damaged_files_never_panic() {
    let mut files = FIXTURES.map(fixture).to_vec();
    files.extend(
        ["-t wav -r 8000 -b 16", "-t wav -r 8000 -e ms-adpcm", "-t flac -r 8000", "-t vorbis -r 8000"]
            .map(|format| sox(format, "")),
    );
    let config =
        ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
    let place = prop_oneof![0usize..64, 0usize..6000];
    proptest!(config, |(file in 0..files.len(), damage in prop::collection::vec((place, any::<u8>()), 1..6))| {
        let mut bytes = files[file].clone();
        for (at, byte) in damage {
            bytes[at % files[file].len()] = byte;
        }
        match read(&bytes) {
            Ok(samples) => prop_assert!(!samples.is_empty()),
            Err(error) => prop_assert!(error.to_string().contains("note.txt")),
        }
    });
}
