//! Model files: where they live and how they arrive.
//!
//! The folder is laid out like the hub (`owner/repo/path`). A file gets its name only once every file of its model is
//! whole and checked, so a model that is there is used as it is, with no request.

mod check;
mod download;
mod error;
mod gguf;
mod hub;
mod library;
mod name;
mod partial;
mod voice;
mod whisper;

pub use download::{OnProgress, Progress};
pub use error::ModelsError;
pub use gguf::DEFAULT_CHAT;
pub use library::Library;
pub use whisper::DEFAULT_WHISPER;

/// Runs hashing or disk work away from the async workers.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(|error| error.try_into_panic()) {
        Ok(value) => value,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and is about to drop the caller too.
        Err(Err(_)) => std::future::pending().await,
    }
}
