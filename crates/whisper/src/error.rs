use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

/// Why a folder could not be loaded as a Whisper model.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("cannot read {}: {cause}; delete the model's folder and download it again", path.display())]
    File { path: PathBuf, cause: String },
    #[error("not a Whisper model that can be run: {0}; use one of openai/whisper-*")]
    Unsupported(String),
    #[error("cannot start the threads for hearing: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

impl LoadError {
    pub(crate) fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }
}

/// The caller raised its flag before the work was done.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

impl Cancelled {
    pub(crate) fn check(flag: &AtomicBool) -> Result<(), Self> {
        if flag.load(Ordering::Relaxed) { Err(Self) } else { Ok(()) }
    }
}
