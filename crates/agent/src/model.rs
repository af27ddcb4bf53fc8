//! What every back end takes and gives.

use async_trait::async_trait;
use clark_protocol::{DataClass, Message, ToolCall, ToolSpec};
use futures::stream::BoxStream;
use serde_json::Value;

use crate::ModelError;

/// More calls than this in one reply mean that the model is stuck in a loop.
pub(crate) const MAX_CALLS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    /// Someone is waiting.
    Turn,
    /// Yields to a turn and leaves its cache alone.
    Background,
}

/// How much a model can be shown, and what.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacity {
    /// Of the prompt and the reply together.
    pub tokens: usize,
    /// It chooses badly among many tools, and is slow to read them.
    pub is_small: bool,
    /// The most private class that may be sent to it.
    pub sees: DataClass,
}

impl Default for Capacity {
    fn default() -> Self {
        Self { tokens: 32_768, is_small: false, sees: DataClass::Secret }
    }
}

/// The system prompt, in two lengths.
#[derive(Clone, Debug)]
pub struct Instructions {
    pub with_tools: String,
    /// For a model that cannot call tools, and for a request that offers none.
    pub without_tools: String,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub instructions: Instructions,
    pub tools: Vec<ToolSpec>,
    /// The conversation, oldest first, in any state: it is repaired on the way out.
    pub messages: Vec<Message>,
    /// What changes every turn, such as the clock. It goes just before the person's latest words,
    /// so that everything earlier stays cacheable.
    pub context: String,
    pub priority: Priority,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Output {
    /// As the model wrote it. [`converse`](crate::converse) takes out `<think>` and `<tool_call>` markup.
    Text(String),
    /// Arguments that are not JSON are kept as a string.
    Call(ToolCall),
    /// Data that the provider wants back unchanged.
    Opaque { provider: String, data: Value },
}

pub(crate) type Outputs = BoxStream<'static, Result<Output, ModelError>>;

#[async_trait]
pub trait Model: Send + Sync {
    fn name(&self) -> &str;

    fn capacity(&self) -> Capacity {
        Capacity::default()
    }

    /// One reply. Dropping the future or the stream cancels it.
    async fn stream(&self, request: &Request) -> Result<BoxStream<'static, Result<Output, ModelError>>, ModelError>;

    /// Gets ready for a request that will be this one plus the person's next words. Dropping the
    /// future stops the work and keeps what is done.
    async fn prepare(&self, request: &Request);

    /// Whether the model could answer now, found without asking it anything.
    async fn check(&self) -> Result<(), ModelError>;
}
