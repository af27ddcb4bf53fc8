//! Piper voices on rten, streamed.
//!
//! Text becomes phonemes, the network turns a sentence of them into frames, and the frames become
//! sound a slice at a time, so that the first slice can play while the rest is made.

mod config;
mod espeak;
mod network;
mod phonemes;
mod shaper;
mod voice;

use std::path::PathBuf;

pub use voice::Voice;

/// Why a voice could not be loaded or could not speak.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "speaking needs espeak-ng, which could not be loaded ({0}). Install the `espeak-ng` package with apt, dnf, \
         pacman or Homebrew, then start again"
    )]
    NoEspeak(String),
    #[error("espeak-ng has no language `{0}`, which this voice needs. Update espeak-ng or choose another voice")]
    NoLanguage(String),
    #[error("{} is not part of a usable Piper voice ({cause}). Download the voice again or choose another", path.display())]
    BadFile { path: PathBuf, cause: String },
    #[error("the voice failed while speaking ({0}). Download it again or choose another")]
    Inference(String),
}

impl Error {
    fn bad_file(path: impl Into<PathBuf>, cause: impl ToString) -> Self {
        Self::BadFile { path: path.into(), cause: cause.to_string() }
    }

    fn inference(cause: impl ToString) -> Self {
        Self::Inference(cause.to_string())
    }
}
