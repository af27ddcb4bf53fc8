//! A stream from one sample rate to another, in pieces of any size.

use std::ops::RangeInclusive;

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{
    Async, FixedAsync, Resampler as _, Resizable, SincInterpolationParameters, SincInterpolationType, WindowFunction,
    calculate_cutoff,
};

/// Rates outside this come from a damaged header, and would need absurd filters.
pub(crate) const RATES: RangeInclusive<u32> = 1_000..=768_000;
/// The filter's length in samples of the lower rate. Half of it is the delay: 2 ms at 16 kHz.
const TAPS: usize = 64;
const WINDOW: WindowFunction = WindowFunction::Blackman;
const LARGEST_PIECE: usize = 1024;

#[derive(Debug, thiserror::Error)]
#[error("a sample rate of {0} Hz is outside {min} to {max} Hz", min = RATES.start(), max = RATES.end())]
pub(crate) struct BadRate(u32);

/// The output lines up with the input: the filter's delay is cut from the start, and `finish`
/// gives back the end.
pub(crate) struct Resampler {
    from: u32,
    to: u32,
    /// None between equal rates.
    filter: Option<Async<f32>>,
    taken: u64,
    /// Counts the delay too.
    made: u64,
    /// How long the input has been silent.
    zeros: usize,
}

impl Resampler {
    pub fn new(from: u32, to: u32) -> Result<Self, BadRate> {
        if let Some(rate) = [from, to].into_iter().find(|rate| !RATES.contains(rate)) {
            return Err(BadRate(rate));
        }
        let ratio = f64::from(to) / f64::from(from);
        let filter = (from != to).then(|| {
            let shape = SincInterpolationParameters::new((TAPS as f64 / ratio.min(1.0)) as usize, WINDOW)
                .f_cutoff(calculate_cutoff(TAPS, WINDOW))
                .interpolation(SincInterpolationType::Linear);
            Async::new_sinc(ratio, 1.0, &shape, LARGEST_PIECE, 1, FixedAsync::Input)
        });
        Ok(Self { from, to, filter: filter.transpose().map_err(|_| BadRate(from))?, taken: 0, made: 0, zeros: 0 })
    }

    /// Appends to `output` all that can be known so far.
    pub fn push(&mut self, input: &[f32], output: &mut Vec<f32>) {
        self.taken += input.len() as u64;
        let Some(filter) = &mut self.filter else {
            self.made = self.taken;
            return output.extend_from_slice(input);
        };
        for piece in input.chunks(LARGEST_PIECE) {
            let start = output.len();
            let scaled = piece.len() * self.to as usize;
            let silent = piece.iter().all(|&sample| sample == 0.0);
            // An idle speaker costs nothing: zeros leave a filter that is full of zeros as it was.
            let made = if silent && self.zeros > self.from as usize / 8 && scaled.is_multiple_of(self.from as usize) {
                output.resize(start + scaled / self.from as usize, 0.0);
                output.len() - start
            } else {
                filter_piece(filter, piece, output).expect("both buffers are sized as the filter asks")
            };
            self.zeros = if silent { self.zeros.saturating_add(piece.len()) } else { 0 };
            let delay_left = (filter.output_delay() as u64).saturating_sub(self.made);
            output.drain(start..start + made.min(delay_left as usize));
            self.made += made as u64;
        }
    }

    /// How many samples [`Self::finish`] would append now.
    pub fn held(&self) -> usize {
        let delay = self.filter.as_ref().map_or(0, |filter| filter.output_delay() as u64);
        let due = (self.taken * u64::from(self.to)).div_ceil(u64::from(self.from));
        due.saturating_sub(self.made.saturating_sub(delay)) as usize
    }

    /// Appends what the filter still holds, and starts afresh.
    pub fn finish(&mut self, output: &mut Vec<f32>) {
        let end = output.len() + self.held();
        while output.len() < end {
            self.push(&[0.0; TAPS], output);
        }
        output.truncate(end);
        self.filter.iter_mut().for_each(|filter| filter.reset());
        (self.taken, self.made) = (0, 0);
    }
}

fn filter_piece(filter: &mut Async<f32>, piece: &[f32], output: &mut Vec<f32>) -> Option<usize> {
    filter.set_chunk_size(piece.len()).ok()?;
    let (start, room) = (output.len(), filter.output_frames_next());
    output.resize(start + room, 0.0);
    let input = InterleavedSlice::new(piece, 1, piece.len()).ok()?;
    let mut space = InterleavedSlice::new_mut(&mut output[start..], 1, room).ok()?;
    let (_, made) = filter.process_into_buffer(&input, &mut space, None).ok()?;
    output.truncate(start + made);
    Some(made)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::testing::{power, tone};

    fn converted(input: &[f32], piece: usize, from: u32, to: u32) -> Vec<f32> {
        let (mut resampler, mut output) = (Resampler::new(from, to).unwrap(), Vec::new());
        input.chunks(piece).for_each(|piece| resampler.push(piece, &mut output));
        resampler.finish(&mut output);
        output
    }

    #[test]
    fn speech_frequencies_pass_and_those_that_would_alias_do_not() {
        for rate in [22_050, 44_100, 48_000, 192_000] {
            let decibels = |pitch| {
                let output = converted(&tone(pitch, rate, rate as usize / 4), 441, rate, 16_000);
                10.0 * (power(&output[1000..3000]) / 0.125).log10()
            };
            assert!([100.0, 3000.0, 6500.0].map(decibels).iter().all(|level| level.abs() < 0.2), "{rate}");
            assert!([8100.0, 9000.0, 11_000.0].map(decibels).iter().all(|level| *level < -70.0), "{rate}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_length_is_exact_and_pieces_leave_no_seams(
            from in 4_000u32..100_000, to in 4_000u32..100_000, length in 0usize..3000, piece in 1usize..1500,
        ) {
            let input = tone(300.0, from, length);
            let (whole, pieces) = (converted(&input, 3000, from, to), converted(&input, piece, from, to));
            prop_assert_eq!(pieces.len(), (length * to as usize).div_ceil(from as usize));
            prop_assert!(whole.iter().zip(&pieces).all(|(a, b)| (a - b).abs() < 1e-3));
        }
    }
}
