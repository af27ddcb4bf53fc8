//! Small vector routines, and the way into rten's f32 matrix product.

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::functional::simd_map;
use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Exp, MinMax, Sum};

/// The width of an attention head in every size of Whisper.
pub const HEAD: usize = 64;

/// One over the square root of [`HEAD`].
pub const ATTENTION_SCALE: f32 = 0.125;

thread_local!(static GEMM: GemmExecutor = GemmExecutor::new());

/// A view whose rows start `stride` values apart. They may overlap.
pub fn strided<T>(data: &[T], shape: [usize; 2], stride: usize) -> Matrix<'_, T> {
    Matrix::from_slice_with_strides(shape, data, [stride, 1]).expect("shapes are checked when the model loads")
}

pub fn pack(matrix: Matrix) -> PackedBMatrix<f32> {
    GEMM.with(|gemm| gemm.prepack_b(matrix))
}

/// `out = scale * a * b + bias`
pub fn multiply(out: &mut [f32], a: Matrix, b: &PackedBMatrix<f32>, scale: f32, bias: Option<&[f32]>) {
    let options = GemmOptions { alpha: scale, bias: bias.map(BiasVector::Row), ..Default::default() };
    GEMM.with(|gemm| gemm.gemm(out, GemmInputA::Unpacked(a), GemmInputB::Packed(b), options))
        .expect("shapes are checked when the model loads");
}

/// Compiles plain loops for the widest vectors of the processor at hand. Mark the closure `#[inline(always)]`.
pub fn vectorized(loops: impl FnOnce()) {
    struct Loops<F>(F);
    impl<F: FnOnce()> SimdOp for Loops<F> {
        type Output = ();

        #[inline(always)]
        fn eval<I: Isa>(self, _: I) {
            self.0()
        }
    }
    Loops(loops).dispatch()
}

pub fn add(sum: &mut [f32], other: &[f32]) {
    vectorized(
        #[inline(always)]
        || sum.iter_mut().zip(other).for_each(|(sum, other)| *sum += other),
    )
}

/// Softmax in place. rten's own finds the maximum outside its SIMD entry point, which is slow.
pub struct Softmax<'a>(pub &'a mut [f32]);

impl SimdOp for Softmax<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let ops = isa.f32();
        // The floor keeps subnormal numbers, which are slow, out of the products that follow.
        let (max, floor) = (ops.splat(MinMax::new(self.0).eval(isa).1), ops.splat(-50.));
        let row = simd_map(
            ops,
            self.0,
            #[inline(always)]
            |value| Exp::apply(isa, ops.max(ops.sub(value, max), floor)),
        );
        let scale = Sum::new(row).eval(isa).recip();
        row.iter_mut().for_each(|value| *value *= scale);
    }
}

/// One query's attention within one head. At this size a matrix product's set-up would cost more than the sums.
pub struct Attend<'a> {
    pub query: &'a [f32; HEAD],
    pub keys: &'a [[f32; HEAD]],
    pub values: &'a [[f32; HEAD]],
}

impl SimdOp for Attend<'_> {
    type Output = [f32; HEAD];

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> Self::Output {
        let ops = isa.f32();
        let mut weights = vec![0.; self.keys.len()];
        for (weight, key) in weights.iter_mut().zip(self.keys) {
            let mut dot = ops.zero();
            for (query, key) in self.query.chunks_exact(ops.len()).zip(key.chunks_exact(ops.len())) {
                dot = ops.mul_add(ops.load(query), ops.load(key), dot);
            }
            *weight = ops.sum(dot) * ATTENTION_SCALE;
        }
        Softmax(&mut weights).eval(isa);
        let mut mix = [0.; HEAD];
        for (weight, value) in weights.iter().zip(self.values) {
            for (mix, value) in mix.iter_mut().zip(value) {
                *mix += weight * value;
            }
        }
        mix
    }
}
