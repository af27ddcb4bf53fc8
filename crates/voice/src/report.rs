//! What an endpoint's voice tells whoever shows it.

use std::time::Duration;

use clark_audio::DeviceState;
use clark_protocol::TurnId;

use crate::machine::{Moment, Phase};

#[derive(Clone, Debug, PartialEq)]
pub enum Report {
    Phase(Phase),
    Microphone(DeviceState),
    Speaker(DeviceState),
    /// The request so far. It is never stored.
    Caption(String),
    /// How far the answer has been spoken. None once it is over.
    Said(Option<Said>),
    Timed(Stages),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Said {
    pub turn: TurnId,
    /// Bytes of the written reply.
    pub offset: usize,
}

/// When each stage of a spoken turn was reached, counted from the end of the person's speech.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stages {
    pub transcribed: Duration,
    pub first_words: Duration,
    pub synthesised: Duration,
    pub committed: Duration,
    pub audible: Duration,
}

/// The same, as they happen.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stopwatch {
    pub speech_ended: Moment,
    pub transcribed: Moment,
    pub first_words: Option<Moment>,
    pub synthesised: Option<Moment>,
    pub committed: Moment,
}

impl Stopwatch {
    pub fn stop(self, audible: Moment) -> Stages {
        let since = |moment: Moment| moment.saturating_sub(self.speech_ended);
        Stages {
            transcribed: since(self.transcribed),
            first_words: since(self.first_words.unwrap_or(audible)),
            synthesised: since(self.synthesised.unwrap_or(audible)),
            committed: since(self.committed),
            audible: since(audible),
        }
    }
}
