//! Any number of channels to one.

use crate::sound::{duration_of, in_range};

/// Levels are remembered for long, so that the mix holds still for the echo canceller.
const MEMORY_SECONDS: f32 = 30.0;
/// A channel that correlates with the first one below this is wired the other way round.
const INVERTED: f32 = -0.7;

/// Adds all channels, and divides by how many of them carry sound. A plain average would make a
/// microphone on one input of eight 18 dB quieter, and cancel a pair of opposite polarity.
pub(crate) struct Downmix {
    rate: u32,
    channels: Vec<Channel>,
}

#[derive(Clone, Default)]
struct Channel {
    energy: f32,
    product_with_first: f32,
    gain: Option<f32>,
}

impl Downmix {
    pub fn new(rate: u32, channels: usize) -> Self {
        Self { rate, channels: vec![Channel::default(); channels.max(1)] }
    }

    /// Replaces the contents of `mono`.
    pub fn mix(&mut self, interleaved: &[f32], mono: &mut Vec<f32>) {
        let count = self.channels.len();
        let length = interleaved.len() / count;
        let samples_of = |channel: usize| interleaved.chunks_exact(count).map(move |frame| in_range(frame[channel]));
        mono.clear();
        if count == 1 || length == 0 {
            return mono.extend(samples_of(0));
        }

        let kept = (-duration_of(length, self.rate).as_secs_f32() / MEMORY_SECONDS).exp();
        for (index, channel) in self.channels.iter_mut().enumerate() {
            // An unused input may sit at a constant offset, which is not sound.
            let offset = samples_of(index).sum::<f32>() / length as f32;
            let (energy, product) = samples_of(index).zip(samples_of(0)).fold((0.0, 0.0), |sums, (own, first)| {
                (sums.0 + (own - offset).powi(2), sums.1 + (own - offset) * first)
            });
            channel.energy = channel.energy * kept + energy;
            channel.product_with_first = channel.product_with_first * kept + product;
        }

        let levels = self.channels.iter().map(|channel| channel.energy.sqrt());
        let (loudest, total) = (levels.clone().fold(0.0, f32::max), levels.sum::<f32>());
        let share = if total > 0.0 { loudest / total } else { 1.0 / count as f32 };
        let first = self.channels[0].energy.sqrt();
        mono.resize(length, 0.0);
        for (index, channel) in self.channels.iter_mut().enumerate() {
            let inverted = channel.product_with_first < INVERTED * first * channel.energy.sqrt();
            let to = if inverted { -share } else { share };
            let from = channel.gain.replace(to).unwrap_or(to);
            let step = (to - from) / length as f32;
            for (at, (out, sample)) in mono.iter_mut().zip(samples_of(index)).enumerate() {
                *out += sample * (from + step * at as f32);
            }
        }
    }
}
