//! Sound to text and text to sound.

mod hearing;

pub use hearing::{
    Cancel, EmbeddedHearing, HearingError, HearingOptions, Opening, Recognition, Recognizer, Transcript, WakeScorer,
};

mod speaking;

pub use speaking::{Chunk, EmbeddedVoice, Script, SpeakingError, Synthesizer};
