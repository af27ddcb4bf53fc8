//! From a microphone's callback to timed frames of 16 kHz mono.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rtrb::{Consumer, Producer, RingBuffer};

use crate::downmix::Downmix;
use crate::resample::{BadRate, Resampler};
use crate::sound::duration_of;
use crate::{FRAME, RATE};

/// How far the worker can fall behind before sound is lost.
pub(crate) const BACKLOG_SECONDS: usize = 2;
/// No working microphone gives only zeros for this long.
const SILENT_AFTER: Duration = Duration::from_secs(3);
/// Follows a constant offset, and nothing above 10 Hz.
const OFFSET_STEP: f64 = 0.004;

/// Ten milliseconds as the microphone gave them.
#[derive(Clone, Copy)]
pub(crate) struct Heard {
    pub samples: [f32; FRAME],
    pub at: Instant,
}

pub(crate) fn link(rate: u32, channels: usize) -> Result<(Intake, Listener), BadRate> {
    let resampler = Resampler::new(rate, RATE)?;
    let (producer, consumer) = RingBuffer::new(BACKLOG_SECONDS * rate as usize * channels);
    let clock = Arc::new(Clock { epoch: Instant::now(), lag_micros: AtomicI64::new(0) });
    let listener = Listener {
        ring: consumer,
        clock: clock.clone(),
        rate,
        channels,
        downmix: Downmix::new(rate, channels),
        resampler,
        interleaved: Vec::new(),
        mono: Vec::new(),
        resampled: Vec::new(),
        zeros: Duration::ZERO,
        offset: 0.0,
        framed: Duration::ZERO,
        latest: clock.epoch,
    };
    Ok((Intake { ring: producer, clock, rate, channels, taken: 0 }, listener))
}

/// The sample that lies some way into the stream was captured that long after `epoch`, plus a lag
/// that the callback keeps up to date.
struct Clock {
    epoch: Instant,
    lag_micros: AtomicI64,
}

/// The callback's end.
pub(crate) struct Intake {
    ring: Producer<f32>,
    clock: Arc<Clock>,
    rate: u32,
    channels: usize,
    taken: u64,
}

impl Intake {
    /// `at` is when the last of the samples was captured. A buffer that does not fit is dropped
    /// whole, which keeps the channels in step.
    pub fn take(&mut self, interleaved: impl ExactSizeIterator<Item = f32>, at: Instant) {
        let length = interleaved.len() / self.channels;
        if let Ok(space) = self.ring.write_chunk_uninit(length * self.channels) {
            self.taken += length as u64;
            let nominal = self.taken * 1_000_000 / u64::from(self.rate);
            let actual = at.saturating_duration_since(self.clock.epoch).as_micros();
            self.clock.lag_micros.store(actual as i64 - nominal as i64, Relaxed);
            space.fill_from_iter(interleaved);
        }
    }
}

/// The worker's end.
pub(crate) struct Listener {
    ring: Consumer<f32>,
    clock: Arc<Clock>,
    rate: u32,
    channels: usize,
    downmix: Downmix,
    resampler: Resampler,
    interleaved: Vec<f32>,
    mono: Vec<f32>,
    resampled: Vec<f32>,
    zeros: Duration,
    offset: f64,
    framed: Duration,
    latest: Instant,
}

impl Listener {
    /// Takes in all that has been captured.
    pub fn gather(&mut self) {
        drain(&mut self.ring, &mut self.interleaved);
        self.zeros = if self.interleaved.iter().all(|&sample| sample == 0.0) {
            self.zeros + duration_of(self.interleaved.len() / self.channels, self.rate)
        } else {
            Duration::ZERO
        };
        self.downmix.mix(&self.interleaved, &mut self.mono);
        self.resampler.push(&self.mono, &mut self.resampled);
    }

    pub fn is_silent(&self) -> bool {
        self.zeros >= SILENT_AFTER
    }

    pub fn next_frame(&mut self) -> Option<Heard> {
        let mut samples: [f32; FRAME] = *self.resampled.first_chunk()?;
        self.resampled.drain(..FRAME);
        for sample in &mut samples {
            self.offset += OFFSET_STEP * (f64::from(*sample) - self.offset);
            *sample -= self.offset as f32;
        }
        // Left alone, it would sink into slow subnormal numbers on a muted microphone.
        if self.offset.abs() < 1e-9 {
            self.offset = 0.0;
        }
        self.framed += duration_of(FRAME, RATE);
        let micros = (self.framed.as_micros() as u64).saturating_add_signed(self.clock.lag_micros.load(Relaxed));
        self.latest = self.latest.max(self.clock.epoch + Duration::from_micros(micros));
        Some(Heard { samples, at: self.latest })
    }
}

/// Replaces the contents of `samples` with those of the ring.
pub(crate) fn drain(ring: &mut Consumer<f32>, samples: &mut Vec<f32>) {
    samples.resize(ring.slots(), 0.0);
    let _ = ring.pop_partial_slice(samples);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{power, tone};

    #[test]
    fn a_microphone_on_one_channel_of_any_format_gives_frames_at_full_level_and_on_time() {
        for (rate, channels, buffer) in
            [(44_100, 2, 441), (48_000, 2, 512), (16_000, 1, 160), (8_000, 1, 80), (96_000, 8, 960)]
        {
            let (mut intake, mut listener) = link(rate, channels).unwrap();
            let (start, mut frames) = (Instant::now(), Vec::new());
            for (index, piece) in tone(440.0, rate, rate as usize).chunks_exact(buffer).enumerate() {
                let mut interleaved = vec![0.01; buffer * channels];
                interleaved
                    .iter_mut()
                    .skip(channels - 1)
                    .step_by(channels)
                    .zip(piece)
                    .for_each(|(to, from)| *to = *from);
                intake.take(interleaved.into_iter(), start + duration_of((index + 1) * buffer, rate));
                listener.gather();
                frames.extend(std::iter::from_fn(|| listener.next_frame()));
            }
            let samples: Vec<f32> = frames.iter().flat_map(|frame| frame.samples).collect();
            let errors: Vec<f32> =
                samples.iter().zip(tone(440.0, RATE, 16_000)).map(|(got, want)| got - want).collect();
            assert!(
                frames.len() >= 98 && power(&errors[8000..]) < 0.05 * power(&samples),
                "{rate} Hz, {channels} channels"
            );
            assert!((frames[49].at - start).abs_diff(Duration::from_millis(500)) < Duration::from_millis(1));
        }
    }
}
