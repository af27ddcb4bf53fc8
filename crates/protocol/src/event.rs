//! What the conductor sends back.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Card, EndpointId, Revision, TurnId, WidgetId};

/// What an endpoint receives: the replies to its own turns, and news for everyone.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Reply {
        turn: TurnId,
        revision: Revision,
        reply: Reply,
    },
    /// Something to say that answers no turn in progress, such as a kept request's late answer.
    Notice(Notice),
    /// What is ringing now. Empty when the ringing has ended.
    Ringing(Vec<Notice>),
    /// The person has said "stop" or moved on at that endpoint, so the others stop speaking.
    Hush {
        from: EndpointId,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Notice {
    pub text: String,
}

/// One step of a turn's reply. Every committed turn ends with `Done` or `Refused`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Reply {
    /// The message is on disk.
    Accepted,
    /// More of the answer's text.
    Delta {
        text: String,
    },
    /// A widget is on the screen. `text` is its text form.
    View {
        widget: WidgetId,
        name: String,
        title: String,
        text: String,
    },
    /// The answer ends with this question, which the deltas that follow read out. The next message may answer it.
    Card {
        card: Card,
    },
    /// There has been nothing to say for a while: show or play a cue.
    Working,
    /// Why the answer is taking long. It is not part of the answer.
    Delayed {
        reason: String,
    },
    Done(Answer),
    Refused(Refusal),
}

/// The message was not taken, and nothing was done.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Refusal {
    pub cause: RefusalCause,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RefusalCause {
    Empty,
    TooLong,
    /// The id belongs to a different message.
    IdTaken,
    /// It holds a key or a password.
    Secret,
    /// It answers a card, or acts on a widget, that has changed or gone.
    Stale,
    /// Clark cannot take it now; the same message may be sent again.
    Unavailable,
}

impl Reply {
    pub fn is_last(&self) -> bool {
        matches!(self, Self::Done(_) | Self::Refused(_))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Answer {
    /// All the deltas, joined.
    pub text: String,
    pub answered_by: AnsweredBy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AnsweredBy {
    Host,
    Model,
    /// The text gives the cause.
    Nobody,
}
