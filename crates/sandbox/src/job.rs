//! What a caller asks for, and how it can end.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Bubblewrap,
    Landlock,
    Seatbelt,
    None,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bubblewrap => "bubblewrap",
            Self::Landlock => "Landlock",
            Self::Seatbelt => "Seatbelt",
            Self::None => "none",
        }
    }
}

/// Not `Debug`: `env` may hold a secret. Relative paths are taken from `cwd`.
#[derive(Clone, Default)]
pub struct Job {
    /// Given to `bash -o pipefail -c`.
    pub command: String,
    pub cwd: PathBuf,
    pub writable: Vec<PathBuf>,
    /// Inside writable ones; they need not exist.
    pub read_only: Vec<PathBuf>,
    /// Files or folders, which need not exist. They win over `writable`, even over one that lies inside them.
    pub hidden: Vec<PathBuf>,
    /// Read-only; they win over `hidden`.
    pub revealed: Vec<PathBuf>,
    pub network: Network,
    pub git: Git,
    pub env: Vec<(String, String)>,
    pub deadline: Option<Duration>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Network {
    /// Package registries, and the loopback servers that the command itself starts.
    #[default]
    Registries,
    Open,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Git {
    #[default]
    Anonymous,
    /// For one asked-for push or pull: the ssh agent, keys and known hosts, and credential helpers' files.
    AsPerson,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    /// By a signal that Clark did not send.
    Killed,
    TimedOut,
    Stopped,
}

#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error("{} is not a folder, so nothing can run in it", .0.display())]
    NoFolder(PathBuf),
    #[error("{} is hidden from commands; run this one in another folder", .0.display())]
    HiddenFolder(PathBuf),
    #[error("the command could not be started: {0}")]
    Start(String),
    #[error("the terminal has ended; open another")]
    TerminalEnded,
    #[error("the terminal cannot take so much input now; send less, or wait until its program has read it")]
    TerminalFull,
    #[error("the sandbox could not be set up: {0}")]
    Io(#[from] std::io::Error),
    #[error("the command's supervision broke off: {0}")]
    Interrupted(#[from] tokio::task::JoinError),
}
