//! Loading a model.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::decoder::{Decoder, Sound};
use crate::encoder::Encoder;
use crate::vocabulary::Vocabulary;
use crate::weights::{Config, Weights};
use crate::{Cancelled, Language, LoadError, Prompt, Slot, Spellings};

/// Writing is bound by memory, not by sums, and the other engines need cores too.
const MAX_THREADS: usize = 4;

/// A longer prompt or phrase would leave the decoder no room to write.
const MAX_HINT_TOKENS: usize = 160;

/// A loaded model. Calls block, and several threads may make them at once.
pub struct Whisper {
    encoder: Encoder,
    decoder: Decoder,
    pub(crate) vocabulary: Vocabulary,
    /// With fewer frames than this the decoder loses its place and repeats itself.
    pub(crate) min_frames: usize,
    pub(crate) threads: ThreadPool,
}

impl Whisper {
    /// Loads `config.json`, `generation_config.json`, `tokenizer.json` and the safetensors of an `openai/whisper-*`.
    pub fn load(folder: &Path) -> Result<Self, LoadError> {
        let config = Config::read(folder)?;
        let weights = Weights::open(folder)?;
        let threads = ThreadPoolBuilder::new()
            .num_threads(std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS)))
            .thread_name(|index| format!("whisper-{index}"))
            .build()?;
        let (vocabulary, (encoder, decoder)) = threads.join(
            || Vocabulary::load(folder, config.vocab_size),
            || rayon::join(|| Encoder::load(&weights, &config), || Decoder::load(&weights, &config)),
        );
        // Base and small keep their place in a shorter window than tiny and the large models do.
        let min_frames = if (512..=768).contains(&config.d_model) { 384 } else { 768 };
        Ok(Self { encoder: encoder?, decoder: decoder?, vocabulary: vocabulary?, min_frames, threads })
    }

    /// The language with a code such as `en` or `vi`, if this model knows it.
    pub fn language(&self, code: &str) -> Option<Language> {
        self.vocabulary.language(code)
    }

    /// Every model knows English.
    pub fn english(&self) -> Language {
        self.vocabulary.english
    }

    /// Only the first 160 tokens of `text` count.
    pub fn prompt(&self, text: &str) -> Prompt {
        let mut tokens = self.vocabulary.encode(&format!(" {text}"));
        tokens.truncate(MAX_HINT_TOKENS);
        Prompt(tokens)
    }

    /// Every way to fill the slots in turn, or `None` if one is empty or over 160 tokens long.
    pub fn spellings(&self, slots: &[Slot]) -> Option<Spellings> {
        let encode = |slot: &Slot| slot.texts.iter().map(|text| self.vocabulary.encode(text)).collect::<Vec<_>>();
        let slots: Vec<_> = slots.iter().map(|slot| (slot.part, encode(slot))).collect();
        let longest: Option<usize> = slots.iter().map(|(_, choices)| choices.iter().map(Vec::len).max()).sum();
        (longest? <= MAX_HINT_TOKENS).then(|| Spellings::new(&slots)).filter(|spellings| !spellings.complete)
    }

    pub(crate) fn hear(&self, samples: &[i16], frames: usize, cancel: &AtomicBool) -> Result<Sound<'_>, Cancelled> {
        Ok(self.decoder.hear(&self.encoder.encode(samples, frames, cancel)?))
    }
}
