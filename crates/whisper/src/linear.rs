//! Linear layers in int8. Weights have a scale for each output, and activations a scale and zero for each row.

use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_vecmath::{ExtendInit, MinMax, Quantize};

use crate::LoadError;
use crate::kernels::{strided, vectorized};
use crate::weights::{Tensor, Weights};

thread_local!(static GEMM: GemmExecutor<u8, i8, i32> = GemmExecutor::new());

/// Outputs in one block of a [`Table`]. rten runs a product this narrow on the calling thread, and the block stays
/// in cache from one input row to the next.
const BLOCK: usize = 128;

/// Less work than this, in multiplications, is done sooner than another thread can take it over.
const WORTH_A_THREAD: usize = 1 << 18;

fn quantize_onto(out: &mut Vec<u8>, values: &[f32], scale: f32, zero: u8) {
    out.extend_init(|spare| Quantize::new(values, &mut spare[..values.len()], scale.recip(), zero).dispatch());
}

/// Rows of activations.
struct Quantized {
    values: Vec<u8>,
    scales: Vec<f32>,
    zeros: Vec<u8>,
}

impl Quantized {
    fn new(rows: &[f32], width: usize) -> Self {
        let mut values = Vec::with_capacity(rows.len());
        let (scales, zeros) = rows
            .chunks(width)
            .map(|row| {
                let (min, max) = MinMax::new(row).dispatch();
                let (min, max) = (min.min(0.), max.max(0.));
                let scale = ((max - min) / 255.).max(f32::MIN_POSITIVE);
                let zero = (-min / scale).round() as u8;
                quantize_onto(&mut values, row, scale, zero);
                (scale, zero)
            })
            .unzip();
        Self { values, scales, zeros }
    }
}

fn multiply(out: &mut [i32], rows: &[u8], zeros: &[u8], weights: GemmInputB<i8>) {
    let rows = GemmInputA::Unpacked(strided(rows, [zeros.len(), weights.rows()], weights.rows()));
    let options = GemmOptions { a_quant: Some(QuantParams { zero_point: zeros }), ..Default::default() };
    GEMM.with(|gemm| gemm.gemm(out, rows, weights, options)).expect("shapes are checked when the model loads");
}

fn dequantize(out: &mut [f32], sums: &[i32], row_scale: f32, scales: &[f32], bias: &[f32]) {
    vectorized(
        #[inline(always)]
        || {
            for (((out, &sum), scale), bias) in out.iter_mut().zip(sums).zip(scales).zip(bias) {
                *out = sum as f32 * row_scale * scale + bias;
            }
        },
    )
}

pub trait Linear: Sync + From<Table> {
    /// Maps each row of `rows` to a row of the result.
    fn apply(&self, rows: &[f32]) -> Vec<f32>;

    /// Loads `names` as one layer, whose output is theirs side by side.
    fn load(weights: &Weights, names: &[String], outputs: usize, inputs: usize) -> Result<Self, LoadError> {
        let (mut tensors, mut bias) = (Vec::new(), Vec::new());
        for name in names {
            tensors.push(weights.tensor(&format!("{name}.weight"), &[outputs, inputs])?);
            let unbiased = name.ends_with("k_proj") || name.ends_with("embed_tokens");
            bias.extend(if unbiased {
                vec![0.; outputs]
            } else {
                weights.floats(&format!("{name}.bias"), &[outputs])?
            });
        }
        Ok(Table::quantize(&tensors, inputs, bias).into())
    }
}

/// Weights kept output by output: the quicker layout for a few rows.
pub struct Table {
    values: Vec<i8>,
    scales: Vec<f32>,
    bias: Vec<f32>,
    inputs: usize,
}

impl Table {
    fn quantize(tensors: &[Tensor], inputs: usize, bias: Vec<f32>) -> Self {
        // Without VNNI, x86 adds pairs of products in 16 bits, which full-range weights would overflow.
        let limit = if GEMM.with(GemmExecutor::may_saturate) { 63. } else { 127. };
        let rows: Vec<_> = tensors.iter().flat_map(|tensor| tensor.rows(inputs)).collect();
        let mut values = vec![0; rows.len() * inputs];
        let scales = (values.par_chunks_mut(inputs).zip(rows))
            .map(|(out, row)| {
                let row = row.floats();
                let (min, max) = MinMax::new(&row).dispatch();
                let scale = (max.max(-min) / limit).max(f32::MIN_POSITIVE);
                let mut unsigned = Vec::with_capacity(inputs);
                quantize_onto(&mut unsigned, &row, scale, 128);
                out.iter_mut().zip(unsigned).for_each(|(out, value)| *out = value.wrapping_sub(128).cast_signed());
                scale
            })
            .collect();
        Self { values, scales, bias, inputs }
    }

    /// The weights of one output, which for the token table is that token's embedding.
    pub fn row(&self, output: usize) -> impl Iterator<Item = f32> {
        let scale = self.scales[output];
        self.values[output * self.inputs..][..self.inputs].iter().map(move |&value| f32::from(value) * scale)
    }
}

impl Linear for Table {
    fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let rows = Quantized::new(rows, self.inputs);
        let (count, outputs) = (rows.scales.len(), self.scales.len());
        let mut sums = vec![0; count * outputs];
        (sums.par_chunks_mut(count * BLOCK).zip(self.values.par_chunks(BLOCK * self.inputs)))
            .with_min_len(WORTH_A_THREAD / (count * BLOCK * self.inputs))
            .for_each(|(sums, block)| {
                let width = block.len() / self.inputs;
                let block = strided(block, [width, self.inputs], self.inputs);
                for ((sums, row), &zero) in sums.chunks_mut(width).zip(rows.values.chunks(self.inputs)).zip(&rows.zeros)
                {
                    multiply(sums, row, &[zero], GemmInputB::Unpacked(block.transposed()));
                }
            });
        let mut out = vec![0.; count * outputs];
        for (first, sums) in (0..).step_by(BLOCK).zip(sums.chunks(count * BLOCK)) {
            for ((out, sums), &scale) in out.chunks_mut(outputs).zip(sums.chunks(sums.len() / count)).zip(&rows.scales)
            {
                dequantize(&mut out[first..], sums, scale, &self.scales[first..], &self.bias[first..]);
            }
        }
        out
    }
}

/// Weights in the order that the kernel reads them: the quicker layout for many rows.
pub struct Packed {
    values: PackedBMatrix<i8>,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

impl From<Table> for Packed {
    fn from(Table { values, scales, bias, inputs }: Table) -> Self {
        let values = GEMM.with(|gemm| gemm.prepack_b(strided(&values, [scales.len(), inputs], inputs).transposed()));
        Self { values, scales, bias }
    }
}

impl Linear for Packed {
    fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let rows = Quantized::new(rows, self.values.rows());
        let outputs = self.scales.len();
        let mut sums = vec![0; rows.scales.len() * outputs];
        multiply(&mut sums, &rows.values, &rows.zeros, GemmInputB::Packed(&self.values));
        let mut out = vec![0.; sums.len()];
        for ((out, sums), &scale) in out.chunks_mut(outputs).zip(sums.chunks(outputs)).zip(&rows.scales) {
            dequantize(out, sums, scale, &self.scales, &self.bias);
        }
        out
    }
}
