//! Sound files: any common kind in, WAV out.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::codecs::registry::CodecRegistry;
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};

use crate::downmix::Downmix;
use crate::resample::{RATES, Resampler};
use crate::sound::{duration_of, to_pcm16};
use crate::{RATE, Sound};

/// Four hours take 460 MB in memory.
pub const LONGEST_RECORDING: Duration = Duration::from_secs(4 * 3600);

static CODECS: LazyLock<CodecRegistry> = LazyLock::new(|| {
    let mut codecs = CodecRegistry::new();
    symphonia::default::register_enabled_codecs(&mut codecs);
    codecs.register_audio_decoder::<symphonia_adapter_libopus::OpusDecoder>();
    codecs
});

#[derive(Debug, thiserror::Error)]
pub enum RecordingError {
    #[error("there is no file at {0}; check the path")]
    Missing(PathBuf),
    #[error("{0} is a folder; name a recording inside it")]
    Folder(PathBuf),
    #[error("{0} is empty: it holds no sound; record it again")]
    Empty(PathBuf),
    #[error("{0} is not a recording that Clark can read; give it WAV, FLAC, MP3, Ogg or M4A")]
    NotAudio(PathBuf),
    #[error("{path} is damaged or of a kind that Clark cannot decode ({why}); convert it to WAV or FLAC")]
    Undecodable { path: PathBuf, why: String },
    #[error("{0} is longer than the limit of {hours} hours; split it", hours = LONGEST_RECORDING.as_secs() / 3600)]
    TooLong(PathBuf),
    #[error("cannot read {path}: {why}")]
    Read { path: PathBuf, why: io::Error },
    #[error("cannot write {path}: {why}")]
    Write { path: PathBuf, why: String },
}

/// Decodes a file to 16 kHz mono. Its content decides the format, not its name, and a file that
/// was cut short gives what is there.
pub fn read_recording(path: &Path) -> Result<Vec<i16>, RecordingError> {
    let mut reader = open(path)?;
    let (mut track, mut decoder) = audio_track(path, reader.as_ref())?;
    let mut converter = Converter::default();
    let mut damage = None;
    loop {
        match reader.next_packet() {
            Ok(Some(packet)) if packet.track_id == track => match decoder.decode(&packet) {
                Ok(sound) => {
                    sound.copy_to_vec_interleaved(&mut converter.interleaved);
                    let layout = (sound.spec().rate(), sound.num_planes());
                    converter.convert(layout).map_err(|why| undecodable(path, why))?;
                }
                Err(error) => damage = Some(error),
            },
            Ok(Some(_)) => {}
            Ok(None) => break,
            // Ogg files can be joined end to end.
            Err(Error::ResetRequired) => (track, decoder) = audio_track(path, reader.as_ref())?,
            Err(error) => {
                damage = Some(error);
                break;
            }
        }
        if duration_of(converter.output.len(), RATE) > LONGEST_RECORDING {
            return Err(RecordingError::TooLong(path.into()));
        }
    }
    converter.finish();
    match damage {
        _ if !converter.output.is_empty() => Ok(converter.output),
        Some(error) => Err(undecodable(path, error)),
        None => Err(RecordingError::Empty(path.into())),
    }
}

/// Writes mono PCM16 at the sound's own rate.
pub fn write_wav(path: &Path, sound: &Sound) -> Result<(), RecordingError> {
    let write = || {
        if !RATES.contains(&sound.rate) {
            return Err(hound::Error::FormatError("the sound has no usable sample rate"));
        }
        let sample_format = hound::SampleFormat::Int;
        let spec = hound::WavSpec { channels: 1, sample_rate: sound.rate, bits_per_sample: 16, sample_format };
        // The writer seeks back to the header, which a pipe would not allow.
        let mut bytes = Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut bytes, spec)?;
        sound.samples.iter().try_for_each(|&sample| writer.write_sample(to_pcm16(sample)))?;
        writer.finalize()?;
        Ok(std::fs::write(path, bytes.into_inner())?)
    };
    write().map_err(|error| RecordingError::Write { path: path.into(), why: error.to_string() })
}

fn undecodable(path: &Path, why: impl ToString) -> RecordingError {
    RecordingError::Undecodable { path: path.into(), why: why.to_string() }
}

fn open(path: &Path) -> Result<Box<dyn FormatReader>, RecordingError> {
    let unreadable = |why: io::Error| match why.kind() {
        io::ErrorKind::NotFound => RecordingError::Missing(path.into()),
        _ => RecordingError::Read { path: path.into(), why },
    };
    let about = path.metadata().map_err(unreadable)?;
    if about.is_dir() {
        return Err(RecordingError::Folder(path.into()));
    }
    if about.is_file() && about.len() == 0 {
        return Err(RecordingError::Empty(path.into()));
    }
    let source = File::open(path).and_then(with_true_length).map_err(unreadable)?;
    let stream = MediaSourceStream::new(source, Default::default());
    let probed =
        symphonia::default::get_probe().probe(&Default::default(), stream, Default::default(), Default::default());
    probed.map_err(|error| match error {
        Error::Unsupported(why) if why.contains("probe") => RecordingError::NotAudio(path.into()),
        error => undecodable(path, error),
    })
}

/// A WAV that was streamed, or whose recorder died, claims no data or far too much. This puts the
/// truth in its header, and leaves any other file as it is.
fn with_true_length(mut file: File) -> io::Result<Box<dyn MediaSource>> {
    const HEADER_LIMIT: u64 = 1 << 16;
    const UNKNOWN: u32 = u32::MAX;
    let mut head = Vec::new();
    file.by_ref().take(HEADER_LIMIT).read_to_end(&mut head)?;
    if let Some((start, claimed)) = wav_data(&head) {
        let present = file.byte_len().and_then(|size| u32::try_from(size.checked_sub(start as u64)?).ok());
        let length = present.map_or(UNKNOWN, |present| if claimed == 0 { present } else { claimed.min(present) });
        head[4..8].copy_from_slice(&UNKNOWN.to_le_bytes());
        head[start - 4..start].copy_from_slice(&length.to_le_bytes());
    } else if file.is_seekable() {
        file.rewind()?;
        return Ok(Box::new(file));
    }
    Ok(Box::new(ReadOnlySource::new(Cursor::new(head).chain(file))))
}

/// Where a WAV's samples start, and how many bytes of them its header claims.
fn wav_data(head: &[u8]) -> Option<(usize, u32)> {
    if !head.starts_with(b"RIFF") || head.get(8..12)? != b"WAVE" {
        return None;
    }
    let mut at = 12;
    loop {
        let (name, rest) = head.get(at..)?.split_first_chunk::<4>()?;
        let length = u32::from_le_bytes(*rest.first_chunk()?);
        if name == b"data" {
            return Some((at + 8, length));
        }
        at = (at + 8).checked_add(length.checked_next_multiple_of(2)? as usize)?;
    }
}

fn audio_track(path: &Path, reader: &dyn FormatReader) -> Result<(u32, Box<dyn AudioDecoder>), RecordingError> {
    let track = reader.default_track(TrackType::Audio).ok_or_else(|| undecodable(path, "no audio track"))?;
    let codec = track.codec_params.as_ref().and_then(|codec| codec.audio());
    let codec = codec.ok_or_else(|| undecodable(path, "unknown codec"))?;
    let seconds = track.num_frames.zip(codec.sample_rate).and_then(|(frames, rate)| frames.checked_div(rate.into()));
    if seconds.is_some_and(|seconds| seconds > LONGEST_RECORDING.as_secs()) {
        return Err(RecordingError::TooLong(path.into()));
    }
    let decoder = CODECS.make_audio_decoder(codec, &Default::default()).map_err(|error| undecodable(path, error))?;
    Ok((track.id, decoder))
}

/// A sample rate and a channel count. Either can change in the middle of a file.
type Layout = (u32, usize);

#[derive(Default)]
struct Converter {
    stages: Option<(Layout, Downmix, Resampler)>,
    interleaved: Vec<f32>,
    mono: Vec<f32>,
    resampled: Vec<f32>,
    output: Vec<i16>,
}

impl Converter {
    fn convert(&mut self, layout: Layout) -> Result<(), crate::resample::BadRate> {
        if self.stages.as_ref().is_none_or(|(current, ..)| *current != layout) {
            self.finish();
            self.stages = Some((layout, Downmix::new(layout.0, layout.1), Resampler::new(layout.0, RATE)?));
        }
        if let Some((_, downmix, resampler)) = &mut self.stages {
            downmix.mix(&self.interleaved, &mut self.mono);
            resampler.push(&self.mono, &mut self.resampled);
        }
        self.output.extend(self.resampled.drain(..).map(to_pcm16));
        Ok(())
    }

    fn finish(&mut self) {
        if let Some((.., mut resampler)) = self.stages.take() {
            resampler.finish(&mut self.resampled);
        }
        self.output.extend(self.resampled.drain(..).map(to_pcm16));
    }
}
