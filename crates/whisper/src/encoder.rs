//! Sound to one vector for every 20 ms.

use std::sync::atomic::AtomicBool;

use rayon::prelude::*;
use rten_gemm::PackedBMatrix;
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::Gelu;

use crate::kernels::{ATTENTION_SCALE, HEAD, Softmax, add, multiply, pack, strided};
use crate::layers::{Attention, FeedForward, Norm};
use crate::linear::Packed;
use crate::mel::{HOP, Mel};
use crate::weights::{Config, Weights};
use crate::{Cancelled, LoadError, MAX_SAMPLES};

pub const SAMPLES_PER_FRAME: usize = 2 * HOP;
pub const MAX_FRAMES: usize = MAX_SAMPLES / SAMPLES_PER_FRAME;

/// Frames that a thread takes through most of a layer by itself. They stay in its cache, and threads seldom wait
/// for one another, which matters when another program holds a core.
pub const STRIP: usize = 48;

/// A convolution over three columns, then GELU.
struct Convolution {
    weights: PackedBMatrix<f32>,
    bias: Vec<f32>,
    stride: usize,
}

impl Convolution {
    fn load(weights: &Weights, name: &str, outputs: usize, inputs: usize, stride: usize) -> Result<Self, LoadError> {
        let stored = weights.floats(&format!("{name}.weight"), &[outputs, inputs, 3])?;
        // Ordered by tap, then by input, the weights line up with three neighbouring columns as they lie in memory.
        let by_tap: Vec<f32> = (stored.chunks(3 * inputs))
            .flat_map(|filter| (0..3).flat_map(move |tap| filter.iter().skip(tap).step_by(3).copied()))
            .collect();
        Ok(Self {
            weights: pack(strided(&by_tap, [outputs, 3 * inputs], 3 * inputs).transposed()),
            bias: weights.floats(&format!("{name}.bias"), &[outputs])?,
            stride,
        })
    }

    fn apply(&self, columns: &[f32]) -> Vec<f32> {
        let (inputs, outputs) = (self.weights.rows() / 3, self.bias.len());
        let (edge, step) = (vec![0.; inputs], self.stride * inputs);
        let padded = [&edge, columns, &edge].concat();
        let mut out = vec![0.; columns.len() / step * outputs];
        out.par_chunks_mut(STRIP * outputs).enumerate().for_each(|(strip, out)| {
            let taps = strided(&padded[strip * STRIP * step..], [out.len() / outputs, 3 * inputs], step);
            multiply(out, taps, &self.weights, 1., Some(&self.bias));
            Gelu {}.map_mut(out);
        });
        out
    }
}

struct Layer {
    attention: Attention<Packed>,
    feed_forward: FeedForward<Packed>,
}

impl Layer {
    fn apply(&self, rows: &mut [f32], width: usize) {
        let (frames, stride) = (rows.len() / width, 3 * width);
        let mut projected = vec![0.; frames * stride];
        (projected.par_chunks_mut(STRIP * stride).zip(rows.par_chunks(STRIP * width)))
            .for_each(|(projected, rows)| projected.copy_from_slice(&self.attention.project(rows)));
        let heads: Vec<_> = (0..width / HEAD)
            .into_par_iter()
            .map(|head| {
                let part = |part: usize| strided(&projected[part * width + head * HEAD..], [frames, HEAD], stride);
                (pack(part(1).transposed()), pack(part(2)))
            })
            .collect();
        rows.par_chunks_mut(STRIP * width).zip(projected.par_chunks(STRIP * stride)).for_each(|(rows, projected)| {
            let count = rows.len() / width;
            let (mut weights, mut mix) = (vec![0.; count * frames], vec![0.; count * HEAD]);
            let mut attended = vec![0.; rows.len()];
            for (first, (keys, values)) in (0..).step_by(HEAD).zip(&heads) {
                multiply(
                    &mut weights,
                    strided(&projected[first..], [count, HEAD], stride),
                    keys,
                    ATTENTION_SCALE,
                    None,
                );
                for row in weights.chunks_mut(frames) {
                    Softmax(row).dispatch();
                }
                multiply(&mut mix, strided(&weights, [count, frames], frames), values, 1., None);
                for (row, mix) in attended.chunks_mut(width).zip(mix.chunks(HEAD)) {
                    row[first..][..HEAD].copy_from_slice(mix);
                }
            }
            self.attention.add_to(rows, &attended);
            self.feed_forward.add_to(rows);
        });
    }
}

pub struct Encoder {
    mel: Mel,
    convolutions: [Convolution; 2],
    positions: Vec<f32>,
    layers: Vec<Layer>,
    norm: Norm,
    width: usize,
}

impl Encoder {
    pub fn load(weights: &Weights, config: &Config) -> Result<Self, LoadError> {
        let width = config.d_model;
        let layer = |index| {
            let name = format!("encoder.layers.{index}");
            Ok(Layer {
                attention: Attention::load(weights, &format!("{name}.self_attn"), &["q", "k", "v"], width)?,
                feed_forward: FeedForward::load(weights, &name, width, config.encoder_ffn_dim)?,
            })
        };
        Ok(Self {
            convolutions: [
                Convolution::load(weights, "encoder.conv1", width, config.num_mel_bins, 1)?,
                Convolution::load(weights, "encoder.conv2", width, width, 2)?,
            ],
            mel: Mel::new(config.num_mel_bins),
            positions: weights.floats("encoder.embed_positions.weight", &[MAX_FRAMES, width])?,
            layers: (0..config.encoder_layers).into_par_iter().map(layer).collect::<Result<_, LoadError>>()?,
            norm: Norm::load(weights, "encoder.layer_norm", width)?,
            width,
        })
    }

    /// Encodes the first `frames` of the sound, padded with silence.
    pub fn encode(&self, samples: &[i16], frames: usize, cancel: &AtomicBool) -> Result<Vec<f32>, Cancelled> {
        Cancelled::check(cancel)?;
        let [first, second] = &self.convolutions;
        let mut rows = second.apply(&first.apply(&self.mel.spectrogram(samples, 2 * frames.min(MAX_FRAMES))));
        add(&mut rows, &self.positions);
        for layer in &self.layers {
            Cancelled::check(cancel)?;
            layer.apply(&mut rows, self.width);
        }
        Ok(self.norm.apply(&rows))
    }
}
