//! WebRTC's AEC3, a frame at a time.

use aec3::api::config::EchoCanceller3Config;
use aec3::api::control::EchoControl;
use aec3::audio_processing::aec3::echo_canceller3::EchoCanceller3;
use aec3::audio_processing::audio_buffer::AudioBuffer;

use crate::sound::FULL_SCALE;
use crate::{FRAME, RATE};

/// How many samples AEC3's two outputs lag behind its input.
pub(super) const LINEAR_LAG: usize = 64;
pub(super) const SUPPRESSED_LAG: usize = 128;
/// An aligned reference runs this far ahead of the strongest echo, to take in any weaker one
/// that comes before it.
pub(super) const LEAD: f64 = 96.0;
/// The fit is judged over about three frames.
const FIT_MEMORY: f32 = 0.7;
/// A share of the energy that was taken away: -15 dB.
const MUCH_LEFT: f32 = 0.03;
/// A squared correlation.
const RESEMBLANCE: f32 = 0.3;

pub(super) struct Filter {
    aec: EchoCanceller3,
    reference: AudioBuffer,
    microphone: AudioBuffer,
    linear: AudioBuffer,
    /// The microphone's samples that the linear output has not caught up with.
    pending: [f32; LINEAR_LAG],
    fit: Fit,
}

/// Running sums of products of what the filter took away and what it left.
#[derive(Default)]
struct Fit {
    removed: f32,
    left: f32,
    both: f32,
}

pub(super) struct Filtered {
    pub linear: [f32; FRAME],
    pub suppressed: [f32; FRAME],
}

impl Filter {
    /// For a reference that is ahead of its echo by some unknown time.
    pub fn searching() -> Self {
        Self::new(config())
    }

    /// For a reference that is kept [`LEAD`] ahead of its echo.
    pub fn aligned() -> Self {
        let mut config = config();
        config.delay.use_external_delay_estimator = true;
        let mut filter = Self::new(config);
        filter.aec.set_audio_buffer_delay(0);
        filter
    }

    fn new(config: EchoCanceller3Config) -> Self {
        let buffer = || AudioBuffer::new(FRAME, 1, FRAME, 1, FRAME);
        let aec = EchoCanceller3::new(config, RATE as i32, 1, 1);
        Self {
            aec,
            reference: buffer(),
            microphone: buffer(),
            linear: buffer(),
            pending: [0.0; LINEAR_LAG],
            fit: Fit::default(),
        }
    }

    pub fn process(&mut self, reference: &[f32; FRAME], microphone: &[f32; FRAME]) -> Filtered {
        self.reference.channel_mut(0).copy_from_slice(&reference.map(|sample| sample * FULL_SCALE));
        self.microphone.channel_mut(0).copy_from_slice(&microphone.map(|sample| sample * FULL_SCALE));
        self.aec.analyze_render(&mut self.reference);
        self.aec.analyze_capture(&mut self.microphone);
        self.aec.process_capture_with_linear_output(&mut self.microphone, &mut self.linear, false);
        let read = |buffer: &AudioBuffer| std::array::from_fn(|at| buffer.channel(0)[at] / FULL_SCALE);
        let filtered = Filtered { linear: read(&self.linear), suppressed: read(&self.microphone) };

        let Fit { removed, left, both } = &mut self.fit;
        (*removed, *left, *both) = (*removed * FIT_MEMORY, *left * FIT_MEMORY, *both * FIT_MEMORY);
        for (heard, kept) in self.pending.iter().chain(microphone).zip(filtered.linear) {
            *removed += (heard - kept).powi(2);
            *left += kept * kept;
            *both += (heard - kept) * kept;
        }
        self.pending.copy_from_slice(&microphone[FRAME - LINEAR_LAG..]);
        filtered
    }

    /// The energy lately left in the linear output.
    pub fn left(&self) -> f32 {
        self.fit.left
    }

    /// Whether filtering made it louder, or left much that resembles what was taken away. A person
    /// causes neither; the echo does when the volume, the delay or the room has changed.
    pub fn misfits(&self) -> bool {
        let Fit { removed, left, both } = self.fit;
        let made_louder = removed + 2.0 * both < 0.0 && left < 4.0 * removed;
        made_louder || left > MUCH_LEFT * removed && both * both > RESEMBLANCE * removed * left
    }
}

/// Tuned for hearing a person over playback, where AEC3's own settings are for a pleasant call.
fn config() -> EchoCanceller3Config {
    let mut config = EchoCanceller3Config::default();
    let filter = &mut config.filter;
    filter.export_linear_aec_output = true;
    // 80 ms of the room in place of 52.
    filter.main.length_blocks = 20;
    filter.main_initial.length_blocks = 20;
    filter.shadow.length_blocks = 20;
    filter.shadow_initial.length_blocks = 20;
    // Learn fast and then hold still. A filter that keeps adapting fast cancels parts of the
    // person's words, and one that no longer fits is replaced anyway.
    filter.main_initial.leakage_converged = 0.05;
    filter.main.leakage_diverged = 0.001;
    filter.enable_shadow_filter_output_usage = false;
    // Count on less cancelling, and wait for 80 ms of a person before easing the suppression.
    config.erle.max_l = 2.0;
    config.suppressor.dominant_nearend_detection.trigger_threshold = 20;
    // It would take a long stretch of double talk for headphones, and then let echo through.
    config.transparent_mode.enabled = false;
    config
}
