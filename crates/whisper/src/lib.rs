//! Whisper on int8 kernels: transcription and forced scoring.
//!
//! The forward pass is this crate's own and the kernels are rten's. The encoder sees the sound and a little
//! silence rather than the 30 s that Whisper was trained on, which is where most of the speed comes from.

mod decoder;
mod encoder;
mod error;
mod kernels;
mod layers;
mod linear;
mod mel;
mod model;
mod repeats;
mod score;
mod search;
mod spellings;
mod timing;
mod transcribe;
mod vocabulary;
mod weights;

pub use error::{Cancelled, LoadError};
pub use model::Whisper;
pub use score::{Glimpse, Score};
pub use spellings::{Part, Slot, Spellings};
pub use transcribe::{Hints, Transcription};
pub use vocabulary::{Language, Prompt};

/// Samples a second, in all sound given to this crate.
pub const SAMPLE_RATE: usize = 16_000;

/// The most sound that one call hears; the rest is ignored.
pub const MAX_SAMPLES: usize = 30 * SAMPLE_RATE;
