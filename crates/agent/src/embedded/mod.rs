//! A GGUF chat model, run by llama.cpp on a thread of its own.

mod cache;
mod engine;
mod generation;
mod prompt;
mod sampler;
mod template;
#[cfg(test)]
mod tests;
mod worker;

use std::path::Path;
use std::thread::JoinHandle;

use async_trait::async_trait;
use futures::{StreamExt, stream};
use tokio::sync::mpsc;

use self::engine::Engine;
use self::generation::{Goal, Job, Progress};
use crate::model::Outputs;
use crate::{Capacity, Model, ModelError, Output, Priority, Request};

const QUEUE: usize = 8;

pub struct EmbeddedModel {
    name: String,
    tokens: usize,
    turns: mpsc::Sender<Job>,
    background: mpsc::Sender<Job>,
    /// Declared last: the thread ends once the queues above are dropped.
    _worker: Joined,
}

impl EmbeddedModel {
    /// Blocks until the model is ready to answer.
    pub fn load(path: &Path) -> Result<Self, ModelError> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Self::start(name, Engine::load(path)?)
    }

    fn start(name: String, engine: Engine) -> Result<Self, ModelError> {
        let tokens = engine.context_tokens;
        let (turns, turn_jobs) = mpsc::channel(QUEUE);
        let (background, background_jobs) = mpsc::channel(QUEUE);
        let (ready, readiness) = std::sync::mpsc::sync_channel(1);
        let thread = std::thread::Builder::new()
            .name("chat-model".into())
            // llama.cpp recurses over grammars and text, and expects a main thread's stack.
            .stack_size(16 << 20)
            .spawn(move || worker::run(&engine, turn_jobs, background_jobs, &ready))
            .map_err(|_| ModelError::OutOfMemory)?;
        readiness.recv().map_err(|_| ModelError::EngineFault)??;
        Ok(Self { name, tokens, turns, background, _worker: Joined(Some(thread)) })
    }

    async fn submit(&self, request: &Request, goal: Goal) -> Result<Outputs, ModelError> {
        let queue = match request.priority {
            Priority::Turn => &self.turns,
            Priority::Background => &self.background,
        };
        let (job, progress) = Job::new(request.clone(), goal);
        queue.send(job).await.map_err(|_| ModelError::EngineFault)?;
        let outputs = stream::try_unfold(progress, |mut progress| async {
            match progress.recv().await.ok_or(ModelError::EngineFault)? {
                Progress::Text(text) => Ok(Some((Output::Text(text), progress))),
                Progress::Ended(outcome) => outcome.map(|()| None),
            }
        });
        Ok(outputs.boxed())
    }
}

#[async_trait]
impl Model for EmbeddedModel {
    fn name(&self) -> &str {
        &self.name
    }

    fn capacity(&self) -> Capacity {
        Capacity { tokens: self.tokens, is_small: true, ..Capacity::default() }
    }

    async fn stream(&self, request: &Request) -> Result<Outputs, ModelError> {
        self.submit(request, Goal::Answer).await
    }

    async fn prepare(&self, request: &Request) {
        // A fault here will come again with the request itself, where it can be told.
        if let Ok(mut outputs) = self.submit(request, Goal::Prepare).await {
            outputs.next().await;
        }
    }

    async fn check(&self) -> Result<(), ModelError> {
        if self.turns.is_closed() { Err(ModelError::EngineFault) } else { Ok(()) }
    }
}

/// Waits at most one batch for the thread, as llama.cpp must not be running when the process exits.
struct Joined(Option<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        if self.0.take().is_some_and(|thread| thread.join().is_err()) {
            tracing::error!("the chat model's thread panicked");
        }
    }
}
