//! Encoded sound and the tokens so far, to the odds of the next token.

use rayon::prelude::*;
use rten_simd::SimdOp;
use rten_vecmath::LogSoftmax;

use crate::LoadError;
use crate::encoder::STRIP;
use crate::kernels::{Attend, HEAD, add};
use crate::layers::{Attention, FeedForward, Norm, projections};
use crate::linear::{Linear, Packed, Table};
use crate::vocabulary::Token;
use crate::weights::{Config, Weights};

/// The most tokens that the decoder can read, prompt included.
pub const MAX_TOKENS: usize = 448;

/// What one layer attends to: the keys of each head, then the values of each head.
#[derive(Clone)]
struct Memory(Vec<Vec<[f32; HEAD]>>);

impl Memory {
    fn new(width: usize, capacity: usize) -> Self {
        Self((0..2 * width / HEAD).map(|_| Vec::with_capacity(capacity)).collect())
    }

    fn push(&mut self, key_and_value: &[f32]) {
        self.0.iter_mut().zip(key_and_value.as_chunks().0).for_each(|(head, part)| head.push(*part));
    }

    /// Attends with the query at the start of each row. `visible` gives how much of the memory a row may see.
    fn attend(&self, rows: &[&[f32]], visible: impl Fn(usize) -> usize + Sync) -> Vec<f32> {
        let (keys, values) = self.0.split_at(self.0.len() / 2);
        let by_head: Vec<Vec<_>> = (keys.par_iter().zip(values).enumerate())
            .with_min_len(1024 / (rows.len() * keys[0].len()))
            .map(|(head, (keys, values))| {
                let attend = |(index, row): (usize, &&[f32])| {
                    Attend { query: &row.as_chunks().0[head], keys: &keys[..visible(index)], values }.dispatch()
                };
                rows.iter().enumerate().map(attend).collect()
            })
            .collect();
        let mixes = (0..rows.len()).flat_map(|row| by_head.iter().map(move |head| head[row]));
        mixes.collect::<Vec<_>>().into_flattened()
    }
}

struct Layer {
    to_text: Attention<Table>,
    to_sound: Attention<Table>,
    sound_keys_and_values: Packed,
    feed_forward: FeedForward<Table>,
}

pub struct Decoder {
    tokens: Table,
    positions: Vec<f32>,
    layers: Vec<Layer>,
    norm: Norm,
    width: usize,
}

impl Decoder {
    pub fn load(weights: &Weights, config: &Config) -> Result<Self, LoadError> {
        let width = config.d_model;
        let layer = |index| {
            let name = format!("decoder.layers.{index}");
            let to_sound = format!("{name}.encoder_attn");
            Ok(Layer {
                to_text: Attention::load(weights, &format!("{name}.self_attn"), &["q", "k", "v"], width)?,
                to_sound: Attention::load(weights, &to_sound, &["q"], width)?,
                sound_keys_and_values: projections(weights, &to_sound, &["k", "v"], width)?,
                feed_forward: FeedForward::load(weights, &name, width, config.decoder_ffn_dim)?,
            })
        };
        Ok(Self {
            tokens: Table::load(weights, &["decoder.embed_tokens".into()], config.vocab_size, width)?,
            positions: weights.floats("decoder.embed_positions.weight", &[MAX_TOKENS, width])?,
            layers: (0..config.decoder_layers).into_par_iter().map(layer).collect::<Result<_, LoadError>>()?,
            norm: Norm::load(weights, "decoder.layer_norm", width)?,
            width,
        })
    }

    pub fn hear(&self, encoded: &[f32]) -> Sound<'_> {
        let frames = encoded.len() / self.width;
        let remember = |layer: &Layer| {
            let mut memory = Memory::new(self.width, frames);
            for strip in encoded.chunks(STRIP * self.width) {
                layer.sound_keys_and_values.apply(strip).chunks(2 * self.width).for_each(|row| memory.push(row));
            }
            memory
        };
        Sound { decoder: self, memories: self.layers.par_iter().map(remember).collect(), frames }
    }
}

/// Encoded sound, ready for any number of readings.
pub struct Sound<'a> {
    decoder: &'a Decoder,
    memories: Vec<Memory>,
    frames: usize,
}

impl Sound<'_> {
    pub fn reading(&self) -> Reading<'_> {
        Reading { sound: self, memories: vec![Memory::new(self.decoder.width, 0); self.memories.len()], length: 0 }
    }
}

/// One sequence of tokens set against a sound. Clone it to try another continuation.
#[derive(Clone)]
pub struct Reading<'a> {
    sound: &'a Sound<'a>,
    memories: Vec<Memory>,
    length: usize,
}

impl Reading<'_> {
    /// Reads `tokens`, and gives the log-probabilities of what follows each of the last `wanted`. The caller keeps
    /// the whole reading within [`MAX_TOKENS`].
    pub fn read(&mut self, tokens: &[Token], wanted: usize) -> Vec<Vec<f32>> {
        let Sound { decoder, memories: heard, frames } = self.sound;
        let (width, before) = (decoder.width, self.length);
        let mut rows: Vec<f32> = tokens.iter().flat_map(|&token| decoder.tokens.row(token as usize)).collect();
        add(&mut rows, &decoder.positions[before * width..]);
        for ((layer, written), heard) in decoder.layers.iter().zip(&mut self.memories).zip(heard) {
            let projected = layer.to_text.project(&rows);
            let projected: Vec<_> = projected.chunks(3 * width).collect();
            projected.iter().for_each(|row| written.push(&row[width..]));
            layer.to_text.add_to(&mut rows, &written.attend(&projected, |row| before + row + 1));
            let queries = layer.to_sound.project(&rows);
            layer.to_sound.add_to(&mut rows, &heard.attend(&queries.chunks(width).collect::<Vec<_>>(), |_| *frames));
            layer.feed_forward.add_to(&mut rows);
        }
        self.length += tokens.len();
        let mut logits = decoder.tokens.apply(&decoder.norm.apply(&rows[rows.len() - wanted * width..]));
        let vocabulary = logits.len() / wanted;
        logits.chunks_mut(vocabulary).map(|row| LogSoftmax::new_mut(row).dispatch().to_vec()).collect()
    }

    /// Reads `tokens`, and gives the log-probabilities of what follows them.
    pub fn next(&mut self, tokens: &[Token]) -> Vec<f32> {
        self.read(tokens, 1).swap_remove(0)
    }

    /// A copy that has read only the first `length` tokens.
    pub fn until(&self, length: usize) -> Self {
        let mut copy = self.clone();
        copy.unread(self.length - length);
        copy
    }

    /// Takes back the last `count` tokens.
    pub fn unread(&mut self, count: usize) {
        self.length -= count;
        self.memories.iter_mut().flat_map(|memory| &mut memory.0).for_each(|head| head.truncate(self.length));
    }
}
