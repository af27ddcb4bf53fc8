//! The model's thread: turns first, and background work in the gaps with a cache of its own.

use std::sync::mpsc::SyncSender;

use tokio::sync::mpsc::Receiver;

use super::cache::Cache;
use super::engine::Engine;
use super::generation::{Generation, Goal, Job};
use crate::ModelError;

/// Runs until the queues are dropped.
pub fn run(
    engine: &Engine,
    mut turns: Receiver<Job>,
    mut background: Receiver<Job>,
    ready: &SyncSender<Result<(), ModelError>>,
) {
    let cache = Cache::new(engine);
    ready.send(cache.as_ref().map(drop).map_err(Clone::clone)).ok();
    let Ok(mut cache) = cache else { return };
    let mut aside = Background { engine, cache: None, generation: None };

    while !turns.is_closed() {
        let turn = if aside.generation.is_some() {
            turns.try_recv().ok()
        } else {
            futures::executor::block_on(async {
                tokio::select! {
                    biased;
                    turn = turns.recv() => turn,
                    Some(job) = background.recv() => {
                        aside.start(job);
                        None
                    }
                }
            })
        };
        let Some(job) = turn else {
            aside.step();
            continue;
        };
        let goal = job.goal;
        let Some(mut generation) = Generation::start(engine, &mut cache, job) else { continue };
        // Preparing gives way to any newer request, which reuses whatever was read.
        while !turns.is_closed() && (goal == Goal::Answer || turns.is_empty()) {
            if generation.step(&mut cache).is_break() {
                break;
            }
        }
    }
}

struct Background<'m> {
    engine: &'m Engine,
    /// Made on first use, as it is large.
    cache: Option<Cache<'m>>,
    generation: Option<Generation<'m>>,
}

impl Background<'_> {
    fn start(&mut self, job: Job) {
        match self.cache.take().map_or_else(|| Cache::new(self.engine), Ok) {
            Ok(cache) => self.generation = Generation::start(self.engine, self.cache.insert(cache), job),
            Err(error) => job.end(Err(error)),
        }
    }

    fn step(&mut self) {
        if let Some(cache) = &mut self.cache {
            self.generation.take_if(|generation| generation.step(cache).is_break());
        }
    }
}
