//! What the machine is told, and what it asks for.

use std::time::Duration;

use clark_protocol::{Manner, Revision};

/// A time on the machine's clock.
pub type Moment = Duration;
/// Counts this endpoint's utterances. Those that become requests keep their number as turns.
pub type TurnNumber = u64;
/// Pairs a transcription with its result.
pub type Ticket = u64;

/// Who else was talking before the wake phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Company {
    Alone,
    /// Others, clearly quieter than the person.
    Background,
    /// Somebody about as loud, now and then. It may have been the person.
    Sporadic,
    /// Others, about as loud, all the time.
    Crowd,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// Speech as loud as the current [`Focus`] asks for has been going on since then.
    Speech {
        since: Moment,
    },
    /// It has stopped, if only for an instant.
    Pause {
        since: Moment,
    },
    /// A word or two, too soft for the focus, that is over now.
    Murmur(Span),
    /// The speech that began then was the wake phrase.
    Woke {
        at: Moment,
        company: Company,
    },
    PushToTalk,
    /// The person has stopped Clark, or moved on, at another endpoint.
    Hush,
    Words {
        ticket: Ticket,
        heard: Heard,
    },
    /// The microphone is gone or closed.
    Deaf,
    /// The answer or announcement has made its first sound.
    Audible,
    /// It is down to its last syllable, which is when people start to reply.
    Spoken {
        ending: Ending,
    },
    /// The conductor has had nothing to say for a while.
    Working,
    Notice(String),
    Ringing(Vec<String>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Heard {
    Text(String),
    /// Words that Clark itself was saying.
    Echo(String),
    /// The recogniser was guessing.
    Doubtful(String),
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Statement,
    Question,
    /// A question card, which is waiting for its answer.
    Card,
}

/// A stretch of the microphone's sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub from: Moment,
    pub to: Moment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Caption,
    Draft,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Replaces any transcription in progress.
    Transcribe {
        ticket: Ticket,
        span: Span,
        after_wake: bool,
        purpose: Purpose,
    },
    CancelTranscription,
    Caption(String),
    /// Send this to the conductor, and get its answer ready to play without playing it.
    Draft {
        turn: TurnNumber,
        revision: Revision,
        text: String,
        manner: Manner,
        replaces: Option<TurnNumber>,
    },
    Withdraw {
        turn: TurnNumber,
    },
    /// The draft stands, and its answer may play.
    Commit {
        turn: TurnNumber,
        span: Span,
    },
    Announce(String),
    Pause,
    Resume,
    /// End the answer or announcement for good.
    Cut,
    Cue(Cue),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    Wake,
    Working,
    Ring,
}

/// Whose speech matters now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    Anyone,
    /// The person is in the middle of a request, and may trail off.
    Request,
    /// Only a voice as loud as the person's may start something.
    Interjection,
}

/// What to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Asleep,
    Listening,
    Thinking,
    Speaking,
}
