//! The speaker's callback, and the rings that lead to it.

use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::Duration;

use cpal::{FromSample, Sample};
use rodio::mixer::MixerSource;
use rodio::{ChannelCount, SampleRate, Source};
use rtrb::{Consumer, Producer, RingBuffer};

use crate::capture::{BACKLOG_SECONDS, drain};
use crate::resample::{BadRate, Resampler};
use crate::{RATE, sound::in_range};

/// The queue, and two cues at a time.
pub(super) const LANES: usize = 3;
const FADE_SECONDS: f32 = 0.005;

pub(crate) fn link(rate: u32) -> Result<(Renderer, Outlet), BadRate> {
    let resampler = Resampler::new(rate, RATE)?;
    let mixer_rate = NonZero::new(rate).expect("the resampler refuses a rate of zero");
    let (mixer, mut mix) = rodio::mixer::mixer(NonZero::<u16>::MIN, mixer_rate);
    let buffer = Arc::new(AtomicUsize::new(rate as usize / 100));
    let feeds: [Feed; LANES] = std::array::from_fn(|_| {
        let (producer, consumer) = RingBuffer::new(rate as usize);
        let shared = Arc::new(Shared::default());
        mixer.add(Tap { ring: consumer, shared: shared.clone(), rate: mixer_rate, gain: 1.0 });
        Feed { ring: producer, shared, rate, buffer: buffer.clone() }
    });
    // The mixer takes in its sources at the first sample, and that must not fall to the callback.
    mix.next();
    let (played, copy) = RingBuffer::new(BACKLOG_SECONDS * rate as usize);
    let renderer = Renderer { mix, lanes: feeds.each_ref().map(|feed| feed.shared.clone()), buffer, played };
    let reference = Reference { ring: copy, resampler, played: Vec::new(), resampled: Vec::new() };
    Ok((renderer, Outlet { feeds, reference }))
}

/// The worker's end of an open speaker.
pub(crate) struct Outlet {
    pub(super) feeds: [Feed; LANES],
    pub(super) reference: Reference,
}

/// One lane's state. Positions count samples since the stream was opened.
#[derive(Default)]
struct Shared {
    written: AtomicU64,
    consumed: AtomicU64,
    /// What lies before this position has been cleared.
    wanted_from: AtomicU64,
    /// Where sound last began after a silence.
    starts_at: AtomicU64,
    paused: AtomicBool,
}

/// The worker's end of one lane.
pub(super) struct Feed {
    ring: Producer<f32>,
    shared: Arc<Shared>,
    pub rate: u32,
    buffer: Arc<AtomicUsize>,
}

impl Feed {
    /// Moves as many samples as fit.
    pub fn write(&mut self, samples: &mut Vec<f32>) {
        if self.consumed() == self.written() {
            self.shared.starts_at.store(self.written(), Release);
        }
        let count = self.ring.push_partial_slice(samples).0.len();
        samples.drain(..count);
        self.shared.written.fetch_add(count as u64, Release);
    }

    pub fn written(&self) -> u64 {
        self.shared.written.load(Relaxed)
    }

    pub fn consumed(&self) -> u64 {
        self.shared.consumed.load(Acquire)
    }

    /// Samples still to be played.
    pub fn waiting(&self) -> usize {
        self.written().saturating_sub(self.consumed().max(self.shared.wanted_from.load(Relaxed))) as usize
    }

    /// The most that the device has taken at once.
    pub fn buffer(&self) -> usize {
        self.buffer.load(Relaxed)
    }

    pub fn discard(&self) {
        self.shared.wanted_from.store(self.written(), Release);
    }

    pub fn paused(&self) -> &AtomicBool {
        &self.shared.paused
    }
}

/// The callback's end of one lane: a source that never ends. Pausing and clearing happen here, so
/// they act on the next buffer however much sound is waiting.
struct Tap {
    ring: Consumer<f32>,
    shared: Arc<Shared>,
    rate: SampleRate,
    gain: f32,
}

impl Iterator for Tap {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        let dry = self.ring.is_empty();
        let paused = self.shared.paused.load(Acquire);
        let position = self.shared.consumed.load(Relaxed);
        let cleared = self.shared.wanted_from.load(Acquire).saturating_sub(position);
        let target = if paused || cleared > 0 { 0.0 } else { 1.0 };
        let step = 1.0 / (FADE_SECONDS * self.rate.get() as f32);
        // Only sound that is under way needs a fade.
        let starts = position == self.shared.starts_at.load(Acquire);
        self.gain = if dry || starts { target } else { self.gain + (target - self.gain).clamp(-step, step) };

        let (count, sample) = if self.gain > 0.0 && !dry {
            (1, self.ring.pop().unwrap_or_default() * self.gain)
        } else if let Ok(unwanted) = self.ring.read_chunk(cleared as usize) {
            unwanted.commit_all();
            (cleared, 0.0)
        } else {
            (0, 0.0)
        };
        self.shared.consumed.store(position + count, Release);
        Some(sample)
    }
}

impl Source for Tap {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        NonZero::<u16>::MIN
    }

    fn sample_rate(&self) -> SampleRate {
        self.rate
    }

    fn total_duration(&self) -> Option<Duration> {
        None
    }
}

/// The callback's end of an open speaker.
pub(crate) struct Renderer {
    mix: MixerSource,
    lanes: [Arc<Shared>; LANES],
    buffer: Arc<AtomicUsize>,
    played: Producer<f32>,
}

impl Renderer {
    /// Fills a device buffer. Returns whether playback moved on, which the worker needs to know.
    pub fn render<T: Sample + FromSample<f32>>(&mut self, interleaved: &mut [T], channels: usize) -> bool {
        let length = interleaved.len() / channels;
        self.buffer.fetch_max(length, Relaxed);
        interleaved.fill(T::EQUILIBRIUM);
        let before = self.consumed();
        if self.lanes.iter().all(|lane| lane.written.load(Acquire) == lane.consumed.load(Relaxed)) {
            // Silence is copied too, since the echo canceller keeps its place by counting.
            if let Ok(space) = self.played.write_chunk_uninit(length) {
                space.fill_from_iter(std::iter::repeat_n(0.0, length));
            }
        } else {
            for (frame, sample) in interleaved.chunks_exact_mut(channels).zip(self.mix.by_ref().map(in_range)) {
                // Channels past the front pair are for surround sound and subwoofers.
                frame[..channels.min(2)].fill(T::from_sample(sample));
                let _ = self.played.push(sample);
            }
        }
        self.consumed() != before
    }

    fn consumed(&self) -> u64 {
        self.lanes.iter().map(|lane| lane.consumed.load(Relaxed)).sum()
    }
}

/// A copy of all that went to the speaker.
pub(super) struct Reference {
    ring: Consumer<f32>,
    resampler: Resampler,
    played: Vec<f32>,
    resampled: Vec<f32>,
}

impl Reference {
    /// What was played since the last call, at 16 kHz.
    pub fn take(&mut self) -> &[f32] {
        drain(&mut self.ring, &mut self.played);
        self.resampled.clear();
        self.resampler.push(&self.played, &mut self.resampled);
        &self.resampled
    }
}
