//! Starts queued tasks when there is room, and records how each ends.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use async_trait::async_trait;
use clark_pack::{Evidence, StoreError};
use clark_protocol::TurnId;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::{Event, Run, State, Task, Tasks, Traces};

/// After this a queued task is offered again rather than run: the person may have moved on.
const STALE_MS: i64 = 15 * 60 * 1000;
const RETRY: Duration = Duration::from_secs(5);
/// Of a report, which is spoken.
const MOST_REPORTED: usize = 600;

pub struct Assignment {
    pub goal: String,
    /// The turn that asked for it. For a run, the id that its own turn must have.
    pub origin: TurnId,
    pub run: Option<Run>,
    pub stop: CancellationToken,
    /// Set while it waits for the person's approval.
    pub waiting: watch::Sender<bool>,
}

pub enum Work {
    Finished { report: String, evidence: Vec<Evidence> },
    Broke { cause: String },
    Stopped,
}

#[async_trait]
pub trait Worker: Send + Sync {
    fn most_at_once(&self) -> usize;
    async fn work(&self, assignment: Assignment) -> Work;
}

impl Tasks {
    /// Never returns.
    pub async fn supervise(&self, worker: &dyn Worker) {
        if let Err(error) = Traces::close(&self.0.traces).await {
            tracing::warn!(%error, "what runs were doing at the last shutdown was not closed");
        }
        // A run that had not started is still owed to its signal.
        let is_lost = |task: &Task| task.run.is_none() || task.state != State::Queued;
        self.end(is_lost, Event::Restarted, "").await;
        self.0.is_supervised.store(true, Relaxed);
        let mut working = FuturesUnordered::new();
        loop {
            // The workers go on meanwhile, since one of them may hold the lock that this needs.
            let mut next = std::pin::pin!(self.take_next(worker.most_at_once()));
            let next = loop {
                tokio::select! {
                    next = &mut next => break next,
                    Some(()) = working.next() => self.0.added.notify_one(),
                }
            };
            if let Ok(Some((task, stop))) = next {
                working.push(self.see_through(task, stop, worker));
                continue;
            }
            tokio::select! {
                Some(()) = working.next() => {}
                () = self.0.added.notified() => {}
                () = tokio::time::sleep(RETRY), if next.is_err() => {}
            }
        }
    }

    async fn take_next(&self, most: usize) -> Result<Option<(Task, CancellationToken)>, StoreError> {
        let now = self.0.host.now().timestamp().as_millisecond();
        let is_stale = |task: &Task| task.state == State::Queued && now - task.at > STALE_MS;
        self.end(is_stale, Event::Stopped, "It waited too long; ask again if you still want it.").await;
        let all = self.all().await?;
        // Two runs of one automation would get in each other's way.
        let busy: Vec<_> =
            all.iter().filter(|task| self.running().contains_key(&task.number)).filter_map(Task::automation).collect();
        let is_free = |task: &Task| task.automation().is_none_or(|automation| !busy.contains(&automation));
        let queued = all.into_iter().find(|task| task.state == State::Queued && is_free(task));
        let Some(Task { number, .. }) = queued.filter(|_| self.running().len() < most) else { return Ok(None) };
        let stop = self.running().entry(number).or_default().clone();
        let started = self.advance(|task| task.number == number, Event::Started, "").await.map(|mut tasks| tasks.pop());
        if !matches!(started, Ok(Some(_))) {
            self.running().remove(&number);
            self.0.added.notify_one();
        }
        Ok(started?.map(|task| (task, stop)))
    }

    async fn see_through(&self, task: Task, stop: CancellationToken, worker: &dyn Worker) {
        let Task { number, goal, origin, run, .. } = task;
        let (waiting, mut changes) = watch::channel(false);
        let is_this = |task: &Task| task.number == number;
        let follow_waits = async {
            while changes.changed().await.is_ok() {
                let event = if *changes.borrow_and_update() { Event::Asked } else { Event::Answered };
                let _ = self.advance(is_this, event, "").await;
            }
            std::future::pending().await
        };
        let work = tokio::select! {
            work = worker.work(Assignment { goal: goal.clone(), origin, run, stop, waiting }) => work,
            never = follow_waits => never,
        };
        let (event, report) = match work {
            Work::Finished { report, evidence } => (Event::Finished { goal, evidence }, report),
            Work::Broke { cause } => (Event::Broke, cause),
            Work::Stopped => (Event::Stopped, String::new()),
        };
        let report = report.trim();
        self.running().remove(&number);
        self.end(is_this, event, &report[..report.floor_char_boundary(MOST_REPORTED)]).await;
    }

    async fn end(&self, chosen: impl Fn(&Task) -> bool, event: Event, report: &str) {
        if let Err(error) = self.advance(chosen, event, report).await {
            tracing::warn!(%error, "how a task ended was not recorded");
        }
    }
}
