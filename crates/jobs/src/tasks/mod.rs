//! Tasks: long work, done in the background under one supervisor. Each is a record, so it is durable.

mod pack;
mod state;
mod supervisor;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use clark_pack::{Evidence, Host, Record, StoreError, Surroundings};
use clark_protocol::TurnId;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use state::{Event, State};
pub use supervisor::{Assignment, Work, Worker};

const NAME: &str = "tasks";
const MOST_QUEUED: usize = 10;
/// Of those that are over.
const MOST_KEPT: usize = 10;

#[derive(Clone, Serialize, Deserialize)]
struct Task {
    number: u64,
    goal: String,
    /// The turn whose words are its permission.
    origin: TurnId,
    /// In milliseconds since the Unix epoch.
    at: i64,
    state: State,
    /// The worker's last words.
    report: String,
    evidence: Vec<Evidence>,
}

impl Task {
    fn record(&self) -> Record {
        Record { key: self.number.to_string(), value: json!(self), due: None, ringing: None }
    }

    fn in_words(&self) -> String {
        format!("Task {}, “{}”: {}. {}", self.number, self.short_goal(), self.state.in_words(), self.report)
            .trim_end()
            .into()
    }

    fn short_goal(&self) -> String {
        self.goal.split_whitespace().take(12).collect::<Vec<_>>().join(" ").trim_end_matches('.').into()
    }
}

/// Clones are the same tasks.
#[derive(Clone)]
pub struct Tasks(Arc<Shared>);

struct Shared {
    host: Host,
    /// Held from reading the records to writing them.
    changing: tokio::sync::Mutex<()>,
    running: Mutex<HashMap<u64, CancellationToken>>,
    added: Notify,
    is_supervised: AtomicBool,
}

impl Tasks {
    pub fn new(surroundings: &Surroundings) -> Self {
        Self(Arc::new(Shared {
            host: surroundings.host(NAME),
            changing: Default::default(),
            running: Mutex::default(),
            added: Notify::new(),
            is_supervised: AtomicBool::new(false),
        }))
    }

    fn running(&self) -> MutexGuard<'_, HashMap<u64, CancellationToken>> {
        self.0.running.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Oldest first.
    async fn all(&self) -> Result<Vec<Task>, StoreError> {
        let records = self.0.host.records().await?;
        let mut tasks: Vec<Task> = records.into_iter().filter_map(|it| serde_json::from_value(it.value).ok()).collect();
        tasks.sort_by_key(|task| task.number);
        Ok(tasks)
    }

    /// The error is a clause.
    async fn add(&self, goal: String, origin: TurnId) -> Result<Result<u64, String>, StoreError> {
        let _changing = self.0.changing.lock().await;
        let all = self.all().await?;
        if !self.0.is_supervised.load(Relaxed) {
            return Ok(Err("tasks need the daemon, so do the work in this turn".into()));
        }
        if all.iter().filter(|task| task.state == State::Queued).count() >= MOST_QUEUED {
            return Ok(Err(format!("{MOST_QUEUED} tasks are queued already")));
        }
        let (number, at) =
            (all.last().map_or(1, |last| last.number + 1), self.0.host.now().timestamp().as_millisecond());
        let task = Task { number, goal, origin, at, state: State::Queued, report: String::new(), evidence: Vec::new() };
        let old = all.iter().rev().filter(|task| task.state.is_over()).skip(MOST_KEPT);
        self.0.host.change(old.map(|task| task.number.to_string()).collect(), vec![task.record()]).await?;
        self.0.added.notify_one();
        Ok(Ok(number))
    }

    /// Moves the chosen tasks on, and returns those that changed.
    async fn advance(
        &self,
        chosen: impl Fn(&Task) -> bool,
        event: Event,
        report: &str,
    ) -> Result<Vec<Task>, StoreError> {
        let _changing = self.0.changing.lock().await;
        let mut tasks = self.all().await?;
        tasks.retain_mut(|task| {
            let next = task.state.after(&event);
            chosen(task) && std::mem::replace(&mut task.state, next) != next
        });
        for task in &mut tasks {
            task.report = report.into();
            if let Event::Finished { evidence, .. } = &event {
                task.evidence.clone_from(evidence);
            }
        }
        if !tasks.is_empty() {
            self.0.host.change(Vec::new(), tasks.iter().map(Task::record).collect()).await?;
        }
        Ok(tasks)
    }

    /// One task, or all of them. Returns how many were not yet over.
    pub async fn stop(&self, number: Option<u64>) -> Result<usize, StoreError> {
        let is_chosen = |other: u64| number.is_none_or(|number| number == other);
        // Recorded first, or the supervisor would start a queued task in the room that this makes.
        let stopped = self.advance(|task| is_chosen(task.number), Event::Stopped, "").await;
        self.running().iter().filter(|(number, _)| is_chosen(**number)).for_each(|(_, stop)| stop.cancel());
        Ok(stopped?.len())
    }
}
