//! What a tool call would do, stated before it runs.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
    pub const ALL: [Self; 7] = [
        Self::Read,
        Self::LocalWrite,
        Self::ExternalWrite,
        Self::Destructive,
        Self::Financial,
        Self::Communication,
        Self::MediaCapture,
    ];

    pub fn is_risky(self) -> bool {
        !matches!(self, Self::Read | Self::LocalWrite)
    }

    /// As it is written in settings, the audit and JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::LocalWrite => "local-write",
            Self::ExternalWrite => "external-write",
            Self::Destructive => "destructive",
            Self::Financial => "financial",
            Self::Communication => "communication",
            Self::MediaCapture => "media-capture",
        }
    }
}

/// The kind of an effect, which the person's words must cover along with its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verb {
    /// One of Clark's own abilities, such as a timer. Its category says all that there is to say.
    Use,
    Read,
    Write,
    Delete,
    Fetch,
    /// Run a program of which nothing more is known.
    Run,
    /// Let Clark do more from now on. Only the person can agree to it, whatever the mode.
    Widen,
    /// Consent that belongs to the system, OAuth, a browser or a vendor.
    Consent,
    /// Act as another user, or change the system.
    Administer,
    /// Run what cannot be known beforehand. The target says why not.
    Obscure,
    /// Let a program use its own credential. The target names its path under home.
    SignIn,
    /// Read from a git remote.
    Pull,
    /// A kind in the policy's table of deeds, such as `force-push`.
    Deed(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// Absolute, with links resolved.
    Path(PathBuf),
    /// Some of what is under a folder. `pattern` is a glob, if one is known.
    Within {
        folder: PathBuf,
        pattern: Option<String>,
    },
    /// A URL, a host or a mail address.
    Address(String),
    /// In words that can be spoken.
    Named(String),
    /// A git branch or tag. An empty `remote` or `name` is the one that git picks.
    Branch {
        remote: String,
        name: String,
    },
    /// What a command acts on away from files. `names` are those of its arguments that say what.
    Command {
        line: String,
        names: Vec<String>,
    },
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Effect {
    pub category: Category,
    pub verb: Verb,
    pub target: Target,
    /// Whether Undo could restore what it changes. Only the gate sets it.
    pub is_undoable: bool,
}

impl Effect {
    pub fn of(category: Category, verb: Verb, target: Target) -> Self {
        Self { category, verb, target, is_undoable: false }
    }

    pub fn new(category: Category, target: impl Into<String>) -> Self {
        Self::of(category, Verb::Use, Target::Named(target.into()))
    }

    pub fn read(path: impl Into<PathBuf>) -> Self {
        Self::of(Category::Read, Verb::Read, Target::Path(path.into()))
    }

    /// Also either end of a move.
    pub fn write(path: impl Into<PathBuf>) -> Self {
        Self::of(Category::LocalWrite, Verb::Write, Target::Path(path.into()))
    }

    pub fn delete(path: impl Into<PathBuf>) -> Self {
        Self::of(Category::Destructive, Verb::Delete, Target::Path(path.into()))
    }

    pub fn fetch(address: impl Into<String>) -> Self {
        Self::of(Category::Read, Verb::Fetch, Target::Address(address.into()))
    }

    /// `what` is a clause: "work in the folder ~/billing".
    pub fn widen(what: impl Into<String>) -> Self {
        Self::of(Category::LocalWrite, Verb::Widen, Target::Named(what.into()))
    }
}
