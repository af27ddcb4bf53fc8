//! The log-mel spectrogram that Whisper was trained on.

use std::f32::consts::TAU;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

use crate::SAMPLE_RATE;

const FFT: usize = 400;
pub const HOP: usize = 160;
const SILENCE: f32 = -10.;

pub struct Mel {
    fft: Arc<dyn RealToComplex<f32>>,
    window: Vec<f32>,
    /// For each band, the FFT bins that it covers and their weights.
    filters: Vec<Vec<(usize, f32)>>,
}

/// Slaney's scale: linear up to 1 kHz, which is 15 mels, and logarithmic above.
fn hertz(mel: f32) -> f32 {
    if mel < 15. { mel * 200. / 3. } else { 1000. * 6.4f32.powf((mel - 15.) / 27.) }
}

impl Mel {
    /// The filters are computed, since the newer models' folders do not hold them.
    pub fn new(bands: usize) -> Self {
        let top = 15. + 27. * (SAMPLE_RATE as f32 / 2000.).log(6.4);
        let filter = |band: usize| {
            let [low, peak, high] = [0, 1, 2].map(|edge| hertz(top * (band + edge) as f32 / (bands + 1) as f32));
            let weight = |at: f32| ((at - low) / (peak - low)).min((high - at) / (high - peak)) * 2. / (high - low);
            (0..=FFT / 2).map(|bin| (bin, weight((bin * SAMPLE_RATE / FFT) as f32))).filter(|bin| bin.1 > 0.).collect()
        };
        Self {
            fft: RealFftPlanner::new().plan_fft_forward(FFT),
            window: (0..FFT).map(|at| 0.5 - 0.5 * (TAU * at as f32 / FFT as f32).cos()).collect(),
            filters: (0..bands).map(filter).collect(),
        }
    }

    /// `columns` runs of bands, one every [`HOP`] samples, as if silence followed the sound.
    pub fn spectrogram(&self, samples: &[i16], columns: usize) -> Vec<f32> {
        let mut out = vec![SILENCE; columns * self.filters.len()];
        let (mut frame, mut spectrum) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        let mut scratch = self.fft.make_scratch_vec();
        for (centre, bands) in (0..samples.len() + FFT / 2).step_by(HOP).zip(out.chunks_mut(self.filters.len())) {
            for (at, (value, window)) in frame.iter_mut().zip(&self.window).enumerate() {
                // Before the start, the sound is mirrored.
                let sample = samples.get((centre + at).abs_diff(FFT / 2)).copied().unwrap_or(0);
                *value = f32::from(sample) / 32768. * window;
            }
            self.fft.process_with_scratch(&mut frame, &mut spectrum, &mut scratch).expect("the plan made the buffers");
            for (band, filter) in bands.iter_mut().zip(&self.filters) {
                let power: f32 = filter.iter().map(|&(bin, weight)| spectrum[bin].norm_sqr() * weight).sum();
                *band = power.log10().max(SILENCE);
            }
        }
        let floor = out.iter().copied().fold(SILENCE, f32::max) - 8.;
        out.iter_mut().for_each(|value| *value = (value.max(floor) + 4.) / 4.);
        out
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(serde::Deserialize)]
    struct Preprocessor {
        mel_filters: Vec<Vec<f32>>,
    }

    #[tokio::test]
    async fn filters_are_those_that_the_model_was_trained_with() {
        let folder = clark_models::Library::from_env().unwrap().whisper("openai/whisper-base", &|_| {}).await.unwrap();
        let published: Preprocessor = crate::weights::read_json(&folder.join("preprocessor_config.json")).unwrap();
        assert_eq!(published.mel_filters.len(), 80);
        for (filter, mut published) in Mel::new(80).filters.into_iter().zip(published.mel_filters) {
            filter.into_iter().for_each(|(bin, weight)| published[bin] -= weight);
            assert!(published.iter().all(|difference| difference.abs() < 1e-6), "{published:?}");
        }
    }
}
