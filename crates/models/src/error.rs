//! Why a model is not to be had, and what to do about it.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum ModelsError {
    #[error("{name} cannot be used: {problem}.")]
    Setting { name: &'static str, problem: &'static str },
    #[error("{name:?} is not a model name that Clark knows. Use {expected}.")]
    BadName { name: String, expected: &'static str },
    #[error("{} is missing or empty. Check the path, or put the file there.", path.display())]
    Missing { path: PathBuf },
    #[error("Piper has no voice for the language {language:?}. Check CLARK_LANGUAGE, or name a voice in CLARK_VOICE.")]
    NoVoice { language: String },
    #[error("{repo} has no GGUF chat model. Name a repository that has; such names usually end in -GGUF.")]
    NoGguf { repo: String },
    #[error("{repo} has no {wanted} quantisation. Name one of its files as {repo}/FILE: {offered}.")]
    NoQuantisation { repo: String, wanted: String, offered: String },
    #[error(
        "{host} gave no list of the files in {repo}. Check the name; with a mirror that keeps no lists, name the \
         file itself, as {repo}/FILE.gguf."
    )]
    NoListing { repo: String, host: String },
    #[error(
        "{what} is not in {}, and HF_HUB_OFFLINE forbids downloads. Unset it, or copy the model there.",
        folder.display()
    )]
    Offline { what: String, folder: PathBuf },
    #[error(
        "{host} refused {what} (HTTP {status}). Check the name. If the model is private or gated, accept its terms \
         and set HF_TOKEN; otherwise set HF_ENDPOINT to a mirror, or choose another model."
    )]
    Refused { what: String, host: String, status: u16 },
    #[error("{host} does not have {what} (HTTP 404). Check the name and HF_ENDPOINT, or choose another model.")]
    NotFound { what: String, host: String },
    #[error("{host} cannot serve {what} just now (HTTP {status}). Try again later, or set HF_ENDPOINT to a mirror.")]
    Busy { what: String, host: String, status: u16 },
    #[error("Could not get {what} from {host}: {cause}. Check the network and HF_ENDPOINT, then try again.")]
    Network { what: String, host: String, cause: String },
    #[error(
        "{host} sent nothing of {what} for {seconds} s. Check the network and HF_ENDPOINT, then try again; on a slow \
         link, raise CLARK_DOWNLOAD_TIMEOUT."
    )]
    Silent { what: String, host: String, seconds: f32 },
    #[error(
        "{host} sent a web page or other data in place of {what}. Sign in to the network if it asks you to, check \
         HF_ENDPOINT, then try again."
    )]
    NotTheFile { what: String, host: String },
    #[error(
        "{what} from {host} does not match its digest, so it was discarded. Try again, or set HF_ENDPOINT to another \
         mirror."
    )]
    WrongDigest { what: String, host: String },
    #[error(
        "The disk has no room for the download in {}. Free some space, or set CLARK_MODELS_DIR to a folder on \
         another disk.",
        folder.display()
    )]
    DiskFull { folder: PathBuf },
    #[error("Cannot use {}: {cause}. Fix that, or set CLARK_MODELS_DIR to another folder.", path.display())]
    Disk { path: PathBuf, cause: io::Error },
    #[error("{cause} The {} MB that arrived are kept, and the download will resume from there.", kept / 1_000_000)]
    Paused { cause: Box<ModelsError>, kept: u64 },
}

impl ModelsError {
    /// Whether the same request may succeed later with no setting changed.
    pub fn is_transient(&self) -> bool {
        matches!(
            self,
            Self::Busy { .. }
                | Self::Network { .. }
                | Self::Silent { .. }
                | Self::NotTheFile { .. }
                | Self::Paused { .. }
        )
    }

    pub(crate) fn disk(path: &Path, cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::DiskFull { folder: path.into() },
            _ => Self::Disk { path: path.into(), cause },
        }
    }
}
