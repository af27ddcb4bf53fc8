//! Keeping secrets, and keeping them out of text.
//!
//! Every call blocks. Several processes may use one folder at once.

mod about;
mod encodings;
mod keychain;
mod known;
mod shapes;
mod shelf;
#[cfg(test)]
mod tests;
mod vault;

use std::io;
use std::path::PathBuf;

pub use about::About;
pub use secrecy::{ExposeSecret, SecretString};
pub use vault::Vault;

/// Why a secret could not be kept or read. No message holds a value.
#[derive(Debug, thiserror::Error)]
pub enum SecretError {
    // The name is not repeated: it may be a value that was pasted into the wrong field.
    #[error("a secret's name takes up to 64 capital letters, digits and underscores, such as GITHUB_TOKEN")]
    Name,
    #[error("the variable {0} changes how programs run, so choose another name")]
    Reserved(String),
    #[error("name at least one program that may use the secret, each as one word, such as gh")]
    Programs,
    #[error("a secret needs at least {} characters, or it cannot be told from ordinary text", about::SHORTEST)]
    Short,
    #[error("a secret can hold at most {} bytes", about::LONGEST)]
    Long,
    #[error("a secret cannot hold a NUL character")]
    Nul,
    #[error("the name, purpose and programs are shown to the model, so they must not hold the secret or another key")]
    Exposed,
    #[error("the keyring could not be used ({0}); unlock it and try again")]
    Keyring(String),
    #[error("the value of {0} is no longer stored; enter it again")]
    Lost(String),
    #[error("the file {} is damaged or from a newer Clark; restore it, or delete it and enter the secrets again", .0.display())]
    Unreadable(PathBuf),
    #[error("cannot use {}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
}
