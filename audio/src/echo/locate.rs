//! Finds which part of the playback the microphone is hearing, to a fraction of a sample, by
//! cross-correlation with the phase transform (Knapp and Carter, 1976).

use std::f32::consts::PI;
use std::ops::Range;
use std::sync::Arc;

use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use super::tape::{Tape, Tapes};
use crate::RATE;

/// How much of the microphone is compared: 192 ms.
pub(super) const WINDOW: usize = 3072;
/// How far back the search goes: 576 ms, which is enough for Bluetooth.
pub(super) const SPAN: usize = 9216;
const SIZE: usize = WINDOW + SPAN;
/// Where both speech and small speakers have energy: 200 to 5,000 Hz.
const BAND: Range<usize> = 200 * SIZE / RATE as usize..5000 * SIZE / RATE as usize;
/// Sharp edges would correlate with each other.
const TAPER: usize = 192;
/// How many standard deviations a peak needs. Unrelated speech stays below it.
const CLEAR: f32 = 9.0;
/// A peak at the expected place is preferred down to this share of the highest, so that two
/// reflections of like strength do not take turns.
const LOYALTY: f32 = 0.6;

#[derive(Clone, Copy)]
pub(super) struct Sighting {
    /// The position in the reference that matches the microphone's latest sample.
    pub place: f64,
    /// The playback's mean level over all frequencies, in decibels. A bell has little to teach a
    /// filter, however loud it is.
    pub richness: f32,
}

pub(super) struct Locator {
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
}

impl Default for Locator {
    fn default() -> Self {
        let mut planner = RealFftPlanner::new();
        Self { forward: planner.plan_fft_forward(SIZE), inverse: planner.plan_fft_inverse(SIZE) }
    }
}

impl Locator {
    /// Looks for the echo in the reference before `latest`.
    pub fn locate(&self, tapes: &Tapes, latest: i64, expected: Option<f64>) -> Option<Sighting> {
        let Tapes { reference, microphone, .. } = tapes;
        let spectrum = |tape: &Tape, end, length| {
            let mut samples: Vec<f32> = tape.before(end, length).collect();
            for at in 0..TAPER {
                let gain = 0.5 - 0.5 * (PI * at as f32 / TAPER as f32).cos();
                samples[at] *= gain;
                samples[length - 1 - at] *= gain;
            }
            samples.resize(SIZE, 0.0);
            let mut spectrum = self.forward.make_output_vec();
            self.forward.process(&mut samples, &mut spectrum).ok().map(|()| spectrum)
        };
        let mut cross = spectrum(reference, latest, SIZE)?;
        let decibels = cross[BAND].iter().map(|bin| 10.0 * (bin.norm_sqr() + 1e-12).log10());
        let richness = decibels.sum::<f32>() / BAND.len() as f32;
        for (bin, (cross, heard)) in cross.iter_mut().zip(spectrum(microphone, microphone.end(), WINDOW)?).enumerate() {
            *cross *= heard.conj();
            *cross *= if BAND.contains(&bin) { 1.0 / (cross.norm_sqr().sqrt() + 1e-9) } else { 0.0 };
        }
        let mut scores = self.inverse.make_output_vec();
        self.inverse.process(&mut cross, &mut scores).ok()?;

        let first = latest - SPAN as i64;
        let highest = |lags: Range<i64>| {
            let lags = lags.start.max(1) as usize..lags.end.clamp(0, SPAN as i64) as usize;
            lags.map(|lag| (lag, scores[lag].abs())).max_by(|a, b| a.1.total_cmp(&b.1))
        };
        let best = highest(0..SPAN as i64)?;
        let near = expected.map(|at| at.round() as i64 - first).and_then(|lag| highest(lag - 2..lag + 3));
        let (lag, score) = near.filter(|near| near.1 > LOYALTY * best.1).unwrap_or(best);

        // Speech comes in bursts, so chance peaks are higher at some lags than at others.
        let around = &scores[lag.saturating_sub(WINDOW / 4)..lag + WINDOW / 4];
        let deviation = (around.iter().map(|score| score * score).sum::<f32>() / around.len() as f32).sqrt();
        let (left, right) = (scores[lag - 1] * scores[lag].signum(), scores[lag + 1] * scores[lag].signum());
        let fraction = (0.5 * (right - left) / (2.0 * score - left - right)).clamp(-1.0, 1.0);
        let sighting = Sighting { place: (first + lag as i64) as f64 + f64::from(fraction), richness };
        (score > CLEAR * deviation && fraction.is_finite()).then_some(sighting)
    }
}
