//! A scale that ends on round numbers.

use crate::figures::{extent, round_step, rounded};

pub(super) struct Axis {
    /// The ends, in steps from zero.
    first: f64,
    last: f64,
    step: f64,
}

impl Axis {
    pub fn new(numbers: impl IntoIterator<Item = f64>) -> Self {
        let (mut low, mut high) = extent(numbers);
        let size = low.abs().max(high.abs());
        if size < 1e-100 {
            (low, high) = (0.0, 1.0);
        } else if high - low < size * 1e-9 {
            (low, high) = (low - size / 2.0, high + size / 2.0);
        }
        let step = round_step((high - low) / 5.0);
        Self { first: (low / step + 1e-9).floor(), last: (high / step - 1e-9).ceil(), step }
    }

    /// From 0 at the low end to 1 at the high.
    pub fn share(&self, number: f64) -> f64 {
        ((number / self.step - self.first) / (self.last - self.first)).clamp(0.0, 1.0)
    }

    /// The share and the label of each tick: "0", "20k", "40k".
    pub fn ticks(&self) -> Vec<(f64, String)> {
        let size = self.first.abs().max(self.last.abs()) * self.step;
        let (scale, suffix) = [(1e12_f64, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")]
            .into_iter()
            .find(|&(scale, _)| (scale.max(1e4)..1e15).contains(&size) && self.step >= scale / 100.0)
            .unwrap_or((1.0, ""));
        let decimals = (-(self.step / scale).log10()).ceil().clamp(0.0, 12.0) as usize;
        let tick = |at: usize| {
            let number = (self.first + at as f64) * self.step;
            let label = if number == 0.0 { "0".to_owned() } else { rounded(number / scale, decimals) + suffix };
            (self.share(number), label)
        };
        (0..=(self.last - self.first) as usize).map(tick).collect()
    }
}
