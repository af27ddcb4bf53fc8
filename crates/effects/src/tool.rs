//! What the gate needs of a tool.

use async_trait::async_trait;
use clark_protocol::{DataClass, Effect, ToolSpec};
use clark_store::StoreError;
use serde_json::Value;

use crate::{Approval, Permit, Site};

/// Each is worded for the person and the model alike.
#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    #[error("The arguments are wrong: {0}.")]
    Arguments(#[from] serde_json::Error),
    #[error("I didn't do that: {0}.")]
    Refused(String),
    #[error("Not run yet: the person has been asked whether to {}.", .0.what)]
    NeedsApproval(Approval),
    #[error("It was stopped.")]
    Stopped,
    #[error("I couldn't do that, because {0}.")]
    Store(#[from] StoreError),
    /// A whole sentence.
    #[error("{0}")]
    Failed(String),
}

impl ToolError {
    /// `cause` is a clause.
    pub fn because(cause: impl std::fmt::Display) -> Self {
        Self::Failed(format!("I couldn't do that, because {cause}."))
    }
}

#[async_trait]
pub trait Tool: Send + Sync {
    fn spec(&self) -> &ToolSpec;

    /// Whether a model may call it. If not, only the person's own phrase reaches it.
    fn is_for_model(&self) -> bool;

    /// Words, in any language, that a request which needs it is likely to hold. A small model is offered the tool only
    /// then. With none, it is one of the core that is always offered.
    fn cues(&self) -> &'static str {
        ""
    }

    /// How far its results may travel.
    fn class(&self) -> DataClass {
        DataClass::Internal
    }

    /// Whether its result is text from a file, a page or a program, which anyone may have written.
    fn reads_outside(&self) -> bool {
        false
    }

    fn runs_commands(&self) -> bool {
        false
    }

    /// Whether it must work even when nothing can be written down, as muting must.
    fn is_urgent(&self) -> bool {
        false
    }

    /// What a call with these arguments would do. It changes nothing.
    fn plan(&self, arguments: &Value, site: &Site) -> Result<Vec<Effect>, ToolError>;

    /// Returns what happened, in sentences.
    async fn run(&self, permit: Permit) -> Result<String, ToolError>;
}
