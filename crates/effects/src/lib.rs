//! The one gate for effects. A tool runs only with a [`Permit`], which only the gate can make.

use std::sync::Arc;

use async_trait::async_trait;
use clark_policy::{Decision, Verdict};
use clark_protocol::{Category, Effect, Input, ToolSpec};
use clark_store::{Outcome, Store, StoreError};
use serde_json::Value;

/// Each is worded for the person and the model alike.
#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    #[error("The arguments are wrong: {0}.")]
    Arguments(#[from] serde_json::Error),
    #[error("I didn't do that: {0}.")]
    Refused(String),
    #[error("I couldn't do that, because {0}.")]
    Store(#[from] StoreError),
    /// A whole sentence.
    #[error("{0}")]
    Failed(String),
}

#[async_trait]
pub trait Tool: Send + Sync {
    fn spec(&self) -> &ToolSpec;

    /// Whether a model may call it. If not, only the person's own phrase reaches it.
    fn is_for_model(&self) -> bool;

    /// What a call with these arguments would do. It changes nothing.
    fn plan(&self, arguments: &Value) -> Result<Vec<Effect>, ToolError>;

    /// Returns what happened, in sentences.
    async fn run(&self, permit: Permit) -> Result<String, ToolError>;
}

/// Leave to run one call. It carries the arguments, so a tool cannot run with others than were checked.
pub struct Permit {
    arguments: Value,
    asked: Input,
}

impl Permit {
    pub fn arguments(&self) -> &Value {
        &self.arguments
    }

    /// The request that led to the call.
    pub fn asked(&self) -> &Input {
        &self.asked
    }
}

/// The guardrail: a second opinion on anything but a read.
#[async_trait]
pub trait Judge: Send + Sync {
    async fn judge(&self, effects: &[Effect], asked: &Input) -> Decision;
}

pub struct Gate {
    store: Store,
    judge: Option<Arc<dyn Judge>>,
}

impl Gate {
    pub fn new(store: Store, judge: Option<Arc<dyn Judge>>) -> Self {
        Self { store, judge }
    }

    pub async fn call(&self, tool: &dyn Tool, arguments: Value, asked: &Input) -> Result<String, ToolError> {
        let effects = tool.plan(&arguments)?;
        let only_reads = effects.iter().all(|effect| effect.category == Category::Read);

        let mut decision = clark_policy::decide(&effects, asked);
        if let Some(judge) = self.judge.as_ref().filter(|_| !only_reads) {
            decision = decision.narrowed_by(judge.judge(&effects, asked).await);
        }
        if decision.verdict != Verdict::Run {
            return Err(ToolError::Refused(decision.reason));
        }

        let permit = Permit { arguments, asked: asked.clone() };
        if only_reads {
            return tool.run(permit).await;
        }
        let entry = self.store.begin_effect(asked.turn.clone(), tool.spec().name.clone()).await?;
        let result = tool.run(permit).await;
        let outcome = if result.is_ok() { Outcome::Succeeded } else { Outcome::Failed };
        // The effect has happened either way; an entry left open only means that it is never retried.
        if let Err(error) = self.store.end_effect(entry, outcome).await {
            tracing::warn!(%error, "an effect's outcome was not recorded");
        }
        result
    }
}
