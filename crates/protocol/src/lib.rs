//! The types that cross a boundary: what endpoints send, what the conductor answers, and what a
//! tool may do. No I/O.

mod card;
mod effect;
mod event;
mod id;
mod input;
mod message;

pub use card::{Card, CardAnswer, CardKind, Gesture};
pub use effect::{Category, Effect, Target, Verb};
pub use event::{Answer, AnsweredBy, Event, Notice, Refusal, RefusalCause, Reply};
pub use id::{CardId, ConversationId, EndpointId, TurnId, WidgetId};
pub use input::{Author, Command, Grounds, Input, MAX_INPUT_BYTES, Manner, Revision};
pub use message::{DataClass, Message, Part, ToolCall, ToolResult, ToolSpec};
