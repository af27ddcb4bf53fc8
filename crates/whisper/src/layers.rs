//! The parts that the encoder and the decoder share.

use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Sum, SumSquareSub};

use crate::LoadError;
use crate::kernels::add;
use crate::linear::Linear;
use crate::weights::Weights;

pub struct Norm {
    scale: Vec<f32>,
    bias: Vec<f32>,
}

impl Norm {
    pub fn load(weights: &Weights, name: &str, width: usize) -> Result<Self, LoadError> {
        let part = |part| weights.floats(&format!("{name}.{part}"), &[width]);
        Ok(Self { scale: part("weight")?, bias: part("bias")? })
    }

    pub fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let mut out = rows.to_vec();
        for row in out.chunks_mut(self.scale.len()) {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + 1e-5).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
        out
    }
}

/// The projections on either side of an attention.
pub struct Attention<L> {
    norm: Norm,
    input: L,
    output: L,
}

impl<L: Linear> Attention<L> {
    /// `parts` are the projections that [`Self::project`] gives, out of "q", "k" and "v".
    pub fn load(weights: &Weights, name: &str, parts: &[&str], width: usize) -> Result<Self, LoadError> {
        Ok(Self {
            norm: Norm::load(weights, &format!("{name}_layer_norm"), width)?,
            input: projections(weights, name, parts, width)?,
            output: projections(weights, name, &["out"], width)?,
        })
    }

    pub fn project(&self, rows: &[f32]) -> Vec<f32> {
        self.input.apply(&self.norm.apply(rows))
    }

    pub fn add_to(&self, rows: &mut [f32], attended: &[f32]) {
        add(rows, &self.output.apply(attended));
    }
}

pub fn projections<L: Linear>(weights: &Weights, name: &str, parts: &[&str], width: usize) -> Result<L, LoadError> {
    let names: Vec<_> = parts.iter().map(|part| format!("{name}.{part}_proj")).collect();
    L::load(weights, &names, width, width)
}

pub struct FeedForward<L> {
    norm: Norm,
    widen: L,
    narrow: L,
}

impl<L: Linear> FeedForward<L> {
    pub fn load(weights: &Weights, layer: &str, width: usize, hidden: usize) -> Result<Self, LoadError> {
        Ok(Self {
            norm: Norm::load(weights, &format!("{layer}.final_layer_norm"), width)?,
            widen: L::load(weights, &[format!("{layer}.fc1")], hidden, width)?,
            narrow: L::load(weights, &[format!("{layer}.fc2")], width, hidden)?,
        })
    }

    pub fn add_to(&self, rows: &mut [f32]) {
        let mut hidden = self.widen.apply(&self.norm.apply(rows));
        Gelu {}.map_mut(&mut hidden);
        add(rows, &self.narrow.apply(&hidden));
    }
}
