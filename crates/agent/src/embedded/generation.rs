//! One request, advanced a batch or a token at a time so that it can be cancelled or set aside.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::ControlFlow::{self, Break, Continue};

use llama_cpp_2::token::LlamaToken;
use tokio::sync::mpsc;

use super::cache::Cache;
use super::engine::{Engine, MAX_REPLY_TOKENS};
use super::prompt;
use super::sampler::Sampler;
use crate::{ModelError, Request, markup};

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    /// Only read the prompt, up to the person's next words.
    Prepare,
    Answer,
}

pub enum Progress {
    Text(String),
    Ended(Result<(), ModelError>),
}

pub struct Job {
    request: Request,
    pub goal: Goal,
    progress: mpsc::Sender<Progress>,
}

impl Job {
    /// Dropping the receiver cancels the job.
    pub fn new(request: Request, goal: Goal) -> (Self, mpsc::Receiver<Progress>) {
        // A whole reply fits, so a slow reader never holds up the thread.
        let (progress, receiver) = mpsc::channel(MAX_REPLY_TOKENS + 1);
        (Self { request, goal, progress }, receiver)
    }

    pub fn end(&self, outcome: Result<(), ModelError>) {
        self.send(Progress::Ended(outcome));
    }

    fn send(&self, progress: Progress) {
        // This fails only after a cancel, which the next step notices.
        self.progress.try_send(progress).ok();
    }
}

pub struct Generation<'m> {
    engine: &'m Engine,
    job: Job,
    /// The prompt, then the reply so far.
    tokens: Vec<LlamaToken>,
    max_tokens: usize,
    sampler: Sampler,
    unfinished_character: Vec<u8>,
}

impl<'m> Generation<'m> {
    /// `None` if the job has ended already.
    pub fn start(engine: &'m Engine, cache: &mut Cache, job: Job) -> Option<Self> {
        if job.progress.is_closed() {
            return None;
        }
        let prompt = match job.goal {
            Goal::Prepare => prompt::before_next_words(engine, job.request.clone()),
            Goal::Answer => prompt::for_answer(engine, &job.request),
        };
        let tokens = prompt.inspect_err(|error| job.end(Err(error.clone()))).ok()?;
        cache.rewind_for(&tokens);
        tracing::debug!(prompt = tokens.len(), cached = cache.len(), "reading a prompt");
        // The same prompt gives the same reply; the clock in it gives variety.
        let mut seed = DefaultHasher::new();
        tokens.hash(&mut seed);
        let sampler = Sampler::new(&engine.model, prompt::offered(engine, &job.request), seed.finish() as u32);
        let max_tokens = tokens.len() + engine.reply_tokens();
        Some(Self { engine, job, tokens, max_tokens, sampler, unfinished_character: Vec::new() })
    }

    pub fn step(&mut self, cache: &mut Cache) -> ControlFlow<()> {
        if self.job.progress.is_closed() {
            return Break(());
        }
        let outcome = match self.advance(cache) {
            Ok(Continue(())) => return Continue(()),
            outcome => outcome.map(drop),
        };
        self.job.end(outcome);
        Break(())
    }

    fn advance(&mut self, cache: &mut Cache) -> Result<ControlFlow<()>, ModelError> {
        let Some(candidates) = cache.read(&self.tokens)? else { return Ok(Continue(())) };
        if self.job.goal == Goal::Prepare {
            return Ok(Break(()));
        }
        let token = self.sampler.choose(candidates)?;
        if self.engine.model.vocab().is_eog(token) {
            return Ok(Break(()));
        }
        self.write(token);
        Ok(if self.tokens.len() < self.max_tokens { Continue(()) } else { Break(()) })
    }

    pub(super) fn write(&mut self, token: LlamaToken) {
        self.sampler.accept(token);
        self.tokens.push(token);
        let vocab = self.engine.model.vocab();
        let piece = vocab.token_to_piece(token, true, None);
        if !vocab.is_control(token) || markup::is_tag(&piece) {
            self.unfinished_character.extend(piece);
            let text = take_characters(&mut self.unfinished_character);
            if !text.is_empty() {
                self.job.send(Progress::Text(text));
            }
        }
    }
}

/// Leaves in `bytes` only what could be the start of a character. Invalid bytes are dropped.
pub(super) fn take_characters(bytes: &mut Vec<u8>) -> String {
    let text = bytes.utf8_chunks().map(|chunk| chunk.valid()).collect();
    *bytes = bytes.utf8_chunks().last().map_or_else(Vec::new, |chunk| chunk.invalid().to_vec());
    text
}
