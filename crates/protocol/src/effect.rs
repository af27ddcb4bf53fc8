//! What a tool call would do, stated before it runs.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Category {
    Read,
    LocalWrite,
    ExternalWrite,
    Destructive,
    Financial,
    Communication,
    MediaCapture,
}

impl Category {
    pub fn is_risky(self) -> bool {
        !matches!(self, Self::Read | Self::LocalWrite)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effect {
    pub category: Category,
    /// What it touches, in words that can be spoken.
    pub target: String,
}

impl Effect {
    pub fn new(category: Category, target: impl Into<String>) -> Self {
        Self { category, target: target.into() }
    }
}
