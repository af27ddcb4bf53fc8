//! Loading a model.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::decoder::{Decoder, Sound};
use crate::encoder::Encoder;
use crate::spellings::Part;
use crate::vocabulary::{MAX_HINT_TOKENS, Vocabulary};
use crate::weights::{Config, Weights};
use crate::{Cancelled, Language, LoadError, Prompt, Spelling, Spellings};

/// Writing is bound by memory, not by sums, and the other engines need cores too.
const MAX_THREADS: usize = 4;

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
        let min_frames = if config.d_model < 512 { 768 } else { 384 };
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

    /// Only the first 64 tokens of `text` count.
    pub fn prompt(&self, text: &str) -> Prompt {
        let mut tokens = self.vocabulary.encode(&format!(" {text}"));
        tokens.truncate(MAX_HINT_TOKENS);
        Prompt(tokens)
    }

    /// Spellings of more than 64 tokens are left out. Gives `None` if that leaves nothing.
    pub fn spellings(&self, all: impl IntoIterator<Item = Spelling>) -> Option<Spellings> {
        let mut spellings = Spellings::default();
        for Spelling { lead_in, greeting, name } in all {
            let tokens: Vec<_> = [(lead_in, Part::LeadIn), (greeting, Part::Greeting), (name, Part::Name)]
                .into_iter()
                .flat_map(|(text, part)| self.vocabulary.encode(&text).into_iter().map(move |token| (token, part)))
                .collect();
            if (1..=MAX_HINT_TOKENS).contains(&tokens.len()) {
                spellings.insert(&tokens);
            }
        }
        (!spellings.next.is_empty()).then_some(spellings)
    }

    pub(crate) fn hear(&self, samples: &[i16], frames: usize, cancel: &AtomicBool) -> Result<Sound<'_>, Cancelled> {
        Ok(self.decoder.hear(&self.encoder.encode(samples, frames, cancel)?))
    }
}
