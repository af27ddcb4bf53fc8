//! Opening one cpal stream, in whatever format the device offers.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, StreamTrait};
use cpal::{BufferSize, ErrorKind, FromSample, SampleFormat, SizedSample, StreamConfig, SupportedBufferSize};

use super::catalog::{Side, hush_alsa};
use crate::capture::{self, Listener};
use crate::playback::{self, Outlet};
use crate::resample::BadRate;
use crate::sound::duration_of;

/// Once a sound server has died, cpal reports errors in a tight loop.
const REST_AFTER_ERROR: Duration = Duration::from_millis(5);

/// The worker's end of a stream.
pub(super) enum Link {
    Microphone(Box<Listener>),
    Speaker(Box<Outlet>),
}

/// Dropping it closes the device.
pub(super) struct Stream {
    _running: Box<dyn Send>,
    pub health: Arc<Health>,
}

#[derive(Default)]
pub(super) struct Health {
    pub callbacks: AtomicU64,
    pub dropouts: AtomicU64,
    pub broken: AtomicBool,
}

/// Tries 10 ms buffers, then the device's own size. `worker` is woken when it has work, and the
/// calling thread when the stream breaks.
pub(super) fn open(side: Side, device: &cpal::Device, worker: &Thread) -> Result<(Stream, Link), cpal::Error> {
    let offer = match side {
        Side::Microphone => device.default_input_config(),
        Side::Speaker => device.default_output_config(),
    }?;
    #[cfg(target_os = "linux")]
    if side == Side::Microphone
        && let Some(microphone) = super::pulse::Microphone::open(device, offer.config())
    {
        return start_pulse(microphone, offer.config(), worker.clone());
    }
    let build = match offer.sample_format() {
        SampleFormat::F32 => build::<f32>,
        SampleFormat::F64 => build::<f64>,
        SampleFormat::I8 => build::<i8>,
        SampleFormat::I16 => build::<i16>,
        SampleFormat::I24 => build::<cpal::I24>,
        SampleFormat::I32 => build::<i32>,
        SampleFormat::I64 => build::<i64>,
        SampleFormat::U8 => build::<u8>,
        SampleFormat::U16 => build::<u16>,
        SampleFormat::U24 => build::<cpal::U24>,
        SampleFormat::U32 => build::<u32>,
        SampleFormat::U64 => build::<u64>,
        other => return Err(cpal::Error::with_message(ErrorKind::UnsupportedConfig, format!("it takes only {other}"))),
    };
    let short = match *offer.buffer_size() {
        SupportedBufferSize::Range { min, max } => (offer.sample_rate() / 100).min(max).max(min),
        SupportedBufferSize::Unknown => offer.sample_rate() / 100,
    };
    let attempt = |buffer_size| build(side, device, StreamConfig { buffer_size, ..offer.config() }, worker.clone());
    attempt(BufferSize::Fixed(short)).or_else(|_| attempt(BufferSize::Default))
}

#[cfg(target_os = "linux")]
fn start_pulse(
    microphone: super::pulse::Microphone,
    config: StreamConfig,
    worker: Thread,
) -> Result<(Stream, Link), cpal::Error> {
    let (mut intake, listener) = capture::link(config.sample_rate, config.channels.into()).map_err(unusable)?;
    let health = Arc::new(Health::default());
    let (counted, mut on_error) = (health.clone(), on_error(health.clone()));
    let on_data = move |data: &[f32], at| {
        intake.take(data.iter().copied(), at);
        worker.unpark();
        counted.callbacks.fetch_add(1, Relaxed);
    };
    let running = microphone.start(on_data, move || on_error(ErrorKind::StreamInvalidated.into()));
    Ok((Stream { _running: Box::new(running), health }, Link::Microphone(Box::new(listener))))
}

fn unusable(error: BadRate) -> cpal::Error {
    cpal::Error::with_message(ErrorKind::UnsupportedConfig, error.to_string())
}

fn build<T>(
    side: Side,
    device: &cpal::Device,
    config: StreamConfig,
    worker: Thread,
) -> Result<(Stream, Link), cpal::Error>
where
    T: SizedSample + FromSample<f32>,
    f32: FromSample<T>,
{
    let (rate, channels) = (config.sample_rate, usize::from(config.channels).max(1));
    let health = Arc::new(Health::default());
    let mut pace = Pace { health: health.clone(), rate, due: Instant::now() };
    let on_error = on_error(health.clone());
    let (stream, link) = match side {
        Side::Microphone => {
            let (mut intake, listener) = capture::link(rate, channels).map_err(unusable)?;
            let on_data = move |data: &[T], info: &cpal::InputCallbackInfo| {
                let (now, time, length) = (Instant::now(), info.timestamp(), data.len() / channels);
                let age = time.callback.duration_since(time.capture).saturating_sub(duration_of(length, rate));
                intake.take(data.iter().map(|sample| sample.to_sample()), now.checked_sub(age).unwrap_or(now));
                worker.unpark();
                pace.count(length);
            };
            (device.build_input_stream(config, on_data, on_error, None)?, Link::Microphone(Box::new(listener)))
        }
        Side::Speaker => {
            let (mut renderer, outlet) = playback::link(rate).map_err(unusable)?;
            let on_data = move |data: &mut [T], _: &cpal::OutputCallbackInfo| {
                if renderer.render(data, channels) {
                    worker.unpark();
                }
                pace.count(data.len() / channels);
            };
            (device.build_output_stream(config, on_data, on_error, None)?, Link::Speaker(Box::new(outlet)))
        }
    };
    stream.play()?;
    Ok((Stream { _running: Box::new(stream), health }, link))
}

/// Most errors pass by themselves. The keeper notices those that do not, since callbacks stop.
fn on_error(health: Arc<Health>) -> impl FnMut(cpal::Error) + Send + 'static {
    let keeper = thread::current();
    move |error| {
        hush_alsa();
        match error.kind() {
            ErrorKind::DeviceNotAvailable | ErrorKind::StreamInvalidated => {
                health.broken.store(true, Relaxed);
                keeper.unpark();
            }
            ErrorKind::Xrun => drop(health.dropouts.fetch_add(1, Relaxed)),
            ErrorKind::BackendError => thread::sleep(REST_AFTER_ERROR),
            _ => {}
        }
    }
}

/// Counts callbacks, and holds to real time a device that has no clock. ALSA's `null` and `file`
/// devices would otherwise take a whole core. A real device never gets far enough ahead to wait.
struct Pace {
    health: Arc<Health>,
    rate: u32,
    due: Instant,
}

impl Pace {
    const FASTEST_CLOCK: f64 = 1.01;
    const LARGEST_BURST: Duration = Duration::from_secs(2);

    fn count(&mut self, length: usize) {
        self.health.callbacks.fetch_add(1, Relaxed);
        let now = Instant::now();
        self.due = self.due.max(now) + duration_of(length, self.rate).div_f64(Self::FASTEST_CLOCK);
        if let Some(early) = (self.due - now).checked_sub(Self::LARGEST_BURST) {
            thread::sleep(early);
        }
    }
}
