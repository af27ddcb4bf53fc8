//! One streamed reply: text as it comes, then the calls.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use genai::chat::{ChatOptions, ChatRequest, ChatStream, ChatStreamEvent};

use super::endpoint::Endpoint;
use super::failure::Failure;
use super::frames::Frames;
use crate::model::Outputs;
use crate::{ModelError, Output};

/// How long the server may be silent. Keep-alive comments count as silence.
#[derive(Clone, Copy)]
pub struct Patience {
    pub first: Duration,
    pub next: Duration,
}

/// Returns with the first output, so that a failure here means that none was given.
pub async fn start(
    endpoint: &Endpoint,
    request: ChatRequest,
    options: ChatOptions,
    patience: Patience,
) -> Result<Outputs, Failure> {
    let frames = Arc::new(Mutex::new(Frames::default()));
    let tap = Arc::clone(&frames);
    let options = options.with_raw_frame_fn(move |_, frame| lock(&tap).read(frame.data));
    let events = endpoint.chat(request, &options).await.map_err(|error| Failure::from(&error))?;
    let (first, reply) = Reply { events, frames, patience }.advance().await?;
    let rest = stream::try_unfold(reply, |reply| async {
        let Some(reply) = reply else { return Ok(None) };
        reply.advance().await.map(Some).map_err(|failure| match failure.error("") {
            // Part of an answer is out, so the request is no longer one to keep and repeat.
            error if error.is_unreachable() => ModelError::BrokenOff,
            error => error,
        })
    });
    let batches = stream::iter([Ok(first)]).chain(rest);
    Ok(batches.map_ok(|outputs| stream::iter(outputs).map(Ok)).try_flatten().boxed())
}

fn lock(frames: &Mutex<Frames>) -> MutexGuard<'_, Frames> {
    frames.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Reply {
    events: ChatStream,
    frames: Arc<Mutex<Frames>>,
    patience: Patience,
}

impl Reply {
    /// The next outputs, and the reply if more may follow.
    async fn advance(mut self) -> Result<(Vec<Output>, Option<Self>), Failure> {
        loop {
            let event = tokio::time::timeout(self.patience.first, self.events.next()).await;
            let event = event.map_err(|_| ModelError::Stalled)?.transpose().map_err(|error| Failure::from(&error))?;
            if lock(&self.frames).has_run_away() {
                return Err(ModelError::Runaway.into());
            }
            match event {
                // genai reports the start before it has sent the request.
                Some(ChatStreamEvent::Start) => {}
                Some(ChatStreamEvent::End(_)) | None => {
                    return Ok((std::mem::take(&mut *lock(&self.frames)).finish()?, None));
                }
                Some(event) => {
                    self.patience.first = self.patience.next;
                    if let ChatStreamEvent::Chunk(chunk) = event {
                        return Ok((vec![Output::Text(chunk.content)], Some(self)));
                    }
                }
            }
        }
    }
}
