//! Sound to text and text to sound.

mod hearing;

pub use hearing::{
    Cancel, EmbeddedHearing, HearingError, HearingOptions, Opening, Recognition, Recognizer, Transcript, WakeScorer,
    check_wake_phrase,
};

mod speaking;

pub use speaking::{Chunk, EmbeddedVoice, Script, SpeakingError, Synthesizer};
