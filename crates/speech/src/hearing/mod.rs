//! Sound to text, and whether a sound is the wake phrase.
//!
//! Sound is 16 kHz mono. Every call blocks, so callers keep them off the async workers.

mod embedded;
mod phrase;
mod pieces;
mod wake;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use embedded::{EmbeddedHearing, HearingOptions};

/// Ends a blocking call from another thread. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum HearingError {
    #[error("hearing was cancelled")]
    Cancelled,
    #[error(transparent)]
    Model(#[from] clark_whisper::LoadError),
    #[error(
        "the hearing model does not know the language {0:?}; use a code such as \"en\" or \"vi\" (models named .en \
         know only English)"
    )]
    UnknownLanguage(String),
    #[error("the wake phrase has no words; use one such as \"hey clark\"")]
    EmptyWakePhrase,
    #[error(
        "the wake phrase is too long; keep it within {} words and {} letters",
        phrase::MAX_WORDS,
        phrase::MAX_LETTERS
    )]
    LongWakePhrase,
}

impl From<clark_whisper::Cancelled> for HearingError {
    fn from(_: clark_whisper::Cancelled) -> Self {
        Self::Cancelled
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transcript {
    /// Trimmed, and empty when there is no speech.
    pub text: String,
    /// The mean probability of the text's tokens; 0 for an empty text.
    pub confidence: f32,
}

/// What the utterance is known to start with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opening {
    /// The transcript is all the speech.
    Unknown,
    /// The transcript is only what follows the phrase.
    WakePhrase,
}

pub trait Recognizer: Send + Sync {
    fn open(&self, opening: Opening) -> Box<dyn Recognition>;
}

/// One utterance on its way to text. Dropping it cancels it.
pub trait Recognition: Send {
    fn push(&mut self, samples: &[i16]);

    /// A caption, which may be rough.
    fn interim(&mut self, cancel: &Cancel) -> Result<Transcript, HearingError>;

    /// The best text of all that was pushed so far. More sound may follow.
    fn draft(&mut self, cancel: &Cancel) -> Result<Transcript, HearingError>;

    /// The final text. It costs nothing when no sound was pushed since the draft.
    fn finish(self: Box<Self>, cancel: &Cancel) -> Result<Transcript, HearingError>;
}

pub trait WakeScorer: Send + Sync {
    /// How many samples from an onset it wants. It is called with fewer when the speech ends sooner.
    fn window(&self) -> usize;

    /// Whether the speech starts with the wake phrase.
    fn wakes(&self, from_onset: &[i16], cancel: &Cancel) -> Result<bool, HearingError>;
}

/// Whether a typed phrase can be listened for.
pub fn check_wake_phrase(typed: &str) -> Result<(), HearingError> {
    phrase::Phrase::parse(typed).map(drop)
}
