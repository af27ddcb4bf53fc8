//! Capturing through ALSA's PulseAudio plugin.
//!
//! The plugin reports a period as ready while counting the part of a server's block that has been read already.
//! cpal reads exactly one period at a time, so it spins on a fifth of a core whenever another program, such as a
//! call, changes the size of those blocks. Reading all that there is leaves no part behind.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::JoinHandle;
use std::time::Instant;

use alsa::pcm::{Access, Format, HwParams, PCM};
use alsa::{Direction, Output, ValueOr};
use cpal::StreamConfig;
use cpal::traits::DeviceTrait;

use super::catalog::hush_alsa;
use super::spawn;
use crate::sound::duration_of;

const PERIODS_A_SECOND: u32 = 100;
const PERIODS_BUFFERED: u32 = 50;
/// How soon a stream that gives nothing notices that it has been dropped.
const PATIENCE_MS: u32 = 100;

pub(super) struct Microphone {
    pcm: PCM,
    config: StreamConfig,
}

/// Dropping it closes the device.
pub(super) struct Running {
    stopping: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Microphone {
    /// None for any other kind of device, and for one that does not open: cpal then says why.
    pub fn open(device: &cpal::Device, config: StreamConfig) -> Option<Self> {
        let pcm = PCM::new(device.id().ok()?.id(), Direction::Capture, true).ok()?;
        let mut about = Output::buffer_open().ok()?;
        let is_plugin = pcm.dump(&mut about).is_ok() && about.to_string().contains("PulseAudio");
        (is_plugin && configure(&pcm, config).is_ok()).then_some(Self { pcm, config })
    }

    /// `on_data` gets interleaved samples, and when the last of them was captured.
    pub fn start(
        self,
        on_data: impl FnMut(&[f32], Instant) + Send + 'static,
        on_broken: impl FnOnce() + Send + 'static,
    ) -> Running {
        let stopping = Arc::new(AtomicBool::new(false));
        let told = stopping.clone();
        let thread = spawn("capture", move || {
            hush_alsa();
            if self.read(on_data, &told).is_err() {
                on_broken();
            }
        });
        Running { stopping, thread: Some(thread) }
    }

    fn read(&self, mut on_data: impl FnMut(&[f32], Instant), stopping: &AtomicBool) -> alsa::Result<()> {
        let (rate, channels) = (self.config.sample_rate, usize::from(self.config.channels));
        let mut buffer = vec![0.0; (rate / PERIODS_A_SECOND * PERIODS_BUFFERED) as usize * channels];
        let reader = self.pcm.io_f32()?;
        self.pcm.start()?;
        while !stopping.load(Relaxed) {
            match self.pcm.wait(Some(PATIENCE_MS)).and_then(|_| reader.readi(&mut buffer)) {
                Ok(length) => {
                    let age = duration_of(self.pcm.delay().unwrap_or(0).max(0) as usize, rate);
                    let now = Instant::now();
                    on_data(&buffer[..length * channels], now.checked_sub(age).unwrap_or(now));
                }
                Err(error) if io::Error::from_raw_os_error(error.errno()).kind() == io::ErrorKind::WouldBlock => {}
                Err(error) => self.pcm.try_recover(error, true).and_then(|()| self.pcm.start())?,
            }
        }
        Ok(())
    }
}

fn configure(pcm: &PCM, config: StreamConfig) -> alsa::Result<()> {
    let period = config.sample_rate / PERIODS_A_SECOND;
    let wanted = HwParams::any(pcm)?;
    wanted.set_access(Access::RWInterleaved)?;
    wanted.set_format(Format::float())?;
    wanted.set_channels(config.channels.into())?;
    wanted.set_rate(config.sample_rate, ValueOr::Nearest)?;
    wanted.set_period_size_near(period as _, ValueOr::Nearest)?;
    wanted.set_buffer_size_near((period * PERIODS_BUFFERED) as _)?;
    pcm.hw_params(&wanted)
}

impl Drop for Running {
    fn drop(&mut self) {
        self.stopping.store(true, Relaxed);
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}
