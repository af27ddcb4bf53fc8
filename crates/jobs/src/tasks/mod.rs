//! Tasks: long work, done in the background under one supervisor. Each is a record, so it is durable.

mod pack;
mod run;
mod state;
mod supervisor;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use clark_language::Language;
use clark_pack::{AUTOMATIONS, Evidence, Host, News, Overseer, Record, Store, StoreError, Surroundings};
use clark_protocol::{Author, Input, TurnId};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

pub use run::Run;
pub(crate) use run::{Makers, Traces, lineage_of};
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
    /// The turn whose words are its permission. For a run, which has a mandate instead, its own turn.
    origin: TurnId,
    /// In milliseconds since the Unix epoch.
    at: i64,
    state: State,
    /// The worker's last words.
    report: String,
    evidence: Vec<Evidence>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    run: Option<Run>,
    /// Once it is over, the turn with which the store deletes it and its report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    quotes: Option<TurnId>,
}

impl Task {
    fn automation(&self) -> Option<u64> {
        self.run.as_ref().map(|run| run.automation)
    }

    fn record(&self) -> Record {
        Record { key: self.number.to_string(), value: json!(self), due: None, ringing: None }
    }

    fn news(&self) -> News {
        match self.quotes.clone() {
            Some(turn) => News::OnRequest { turn, text: self.in_words(), is_answer: false },
            None => News::Notice(self.in_words()),
        }
    }

    fn in_words(&self) -> String {
        let (name, state) = match self.run.as_ref().map(|run| (run.automation, run.language())) {
            None => (format!("Task {}", self.number), self.state.in_words()),
            Some((number, Language::English)) => {
                (format!("Task {} of automation {number}", self.number), self.state.in_words())
            }
            Some((number, Language::Vietnamese)) => (format!("Tự động hóa {number}"), self.state.in_vietnamese()),
        };
        format!("{name}, “{}”: {state}. {}", self.short_goal(), self.report).trim_end().into()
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
    traces: Host,
    store: Store,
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
            traces: surroundings.host(run::TRACES),
            store: surroundings.store.clone(),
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
        if all.iter().filter(|task| task.state == State::Queued && task.run.is_none()).count() >= MOST_QUEUED {
            return Ok(Err(format!("{MOST_QUEUED} tasks are queued already")));
        }
        let task = self.next(&all, goal, origin, None);
        self.0.host.change(Vec::new(), vec![task.record()]).await?;
        self.0.added.notify_one();
        Ok(Ok(task.number))
    }

    /// Queues a run in one transaction with these changes to the automations' records.
    /// `lineage` is the automations that led to it, its own among them.
    pub(crate) async fn add_run(
        &self,
        (goal, run, lineage): (String, Run, &[u64]),
        remove: Vec<String>,
        put: Vec<Record>,
    ) -> Result<(), StoreError> {
        let _changing = self.0.changing.lock().await;
        let task = self.next(&self.all().await?, goal, run::turn_of(lineage), Some(run));
        let put = put.into_iter().map(|record| (AUTOMATIONS, record)).chain([(NAME, task.record())]);
        self.0.store.change_records(AUTOMATIONS, remove, put.collect()).await?;
        self.0.added.notify_one();
        Ok(())
    }

    fn next(&self, all: &[Task], goal: String, origin: TurnId, run: Option<Run>) -> Task {
        let (number, at) =
            (all.last().map_or(1, |last| last.number + 1), self.0.host.now().timestamp().as_millisecond());
        Task {
            number,
            goal,
            origin,
            at,
            state: State::Queued,
            report: String::new(),
            evidence: Vec::new(),
            run,
            quotes: None,
        }
    }

    pub(crate) async fn has_queued(&self, automation: u64) -> Result<bool, StoreError> {
        Ok(self.all().await?.iter().any(|task| task.state == State::Queued && task.automation() == Some(automation)))
    }

    pub(crate) async fn traces(&self) -> Result<Traces, StoreError> {
        Traces::load(&self.0.traces).await
    }

    /// For one call, if the request is a run's. A run whose task is over may only read.
    pub async fn overseer(&self, request: &Input) -> Result<Option<impl Overseer + use<>>, StoreError> {
        if request.author != Author::Automation || lineage_of(&request.turn).is_empty() {
            return Ok(None);
        }
        let task = self.all().await?.into_iter().find(|task| task.origin == request.turn && !task.state.is_over());
        Ok(Some(run::Oversight {
            traces: self.0.traces.clone(),
            turn: request.turn.clone(),
            mandate: task.and_then(|task| task.run).map(|run| run.mandate).unwrap_or_default(),
            begun: Default::default(),
        }))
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
        let old = tasks.iter().rev().filter(|task| task.state.is_over()).skip(MOST_KEPT);
        let old = old.map(|task| task.number.to_string()).collect();
        tasks.retain_mut(|task| {
            let next = task.state.after(&event);
            chosen(task) && std::mem::replace(&mut task.state, next) != next
        });
        for task in &mut tasks {
            task.report = report.into();
            if let Event::Finished { evidence, .. } = &event {
                task.evidence.clone_from(evidence);
            }
            // A run that did not finish may never have had a turn.
            let has_turn = task.run.is_none() || matches!(event, Event::Finished { .. });
            task.quotes = (task.state.is_over() && has_turn).then(|| task.origin.clone());
        }
        if !tasks.is_empty() {
            // The person is told how it ended, unless they ended it themselves.
            let is_stopped_by_hand = matches!(event, Event::Stopped) && report.is_empty();
            let ended = tasks.iter().filter(|task| task.state.is_over() && !is_stopped_by_hand);
            let news = ended.map(Task::news).collect();
            Store::even_if_full(self.0.host.change_and_tell(old, tasks.iter().map(Task::record).collect(), news))
                .await?;
        }
        Ok(tasks)
    }

    /// One task, or all of them. Returns how many were not yet over.
    pub async fn stop(&self, number: Option<u64>) -> Result<usize, StoreError> {
        self.stop_those(|other| number.is_none_or(|number| number == other)).await
    }

    pub(crate) async fn stop_runs(&self, automation: u64) -> Result<usize, StoreError> {
        let runs = self.all().await?.into_iter().filter(|task| task.automation() == Some(automation));
        let numbers: Vec<_> = runs.map(|task| task.number).collect();
        self.stop_those(|number| numbers.contains(&number)).await
    }

    async fn stop_those(&self, is_chosen: impl Fn(u64) -> bool) -> Result<usize, StoreError> {
        // Recorded first, or the supervisor would start a queued task in the room that this makes.
        let stopped = self.advance(|task| is_chosen(task.number), Event::Stopped, "").await;
        self.running().iter().filter(|(number, _)| is_chosen(**number)).for_each(|(_, stop)| stop.cancel());
        Ok(stopped?.len())
    }
}

#[cfg(test)]
mod tests {
    use clark_pack::{INBOX, Lifetime, SystemClock};

    use super::*;

    #[tokio::test]
    async fn a_report_is_stored_with_the_ending_and_both_go_with_their_conversation() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        let tasks = Tasks::new(&Surroundings::new(store.clone(), Arc::new(SystemClock), Lifetime::Daemon));
        tasks.0.is_supervised.store(true, Relaxed);
        for goal in ["Find Xanadu", "Wait"] {
            tasks.add(goal.into(), TurnId::random()).await.unwrap().unwrap();
        }
        tasks.advance(|_| true, Event::Started, "").await.unwrap();
        tasks.advance(|task| task.number == 1, Event::Broke, "No map.").await.unwrap();
        let told = store.records(INBOX).await.unwrap();
        let told: Vec<_> = told.iter().map(|record| News::of(record).unwrap().text().unwrap().to_owned()).collect();
        assert_eq!(told, ["Task 1, “Find Xanadu”: failed. No map."]);

        store.delete_chat(None, None).await.unwrap();
        assert_eq!(store.records(INBOX).await.unwrap(), []);
        assert_eq!(tasks.all().await.unwrap().iter().map(Task::short_goal).collect::<Vec<_>>(), ["Wait"]);
    }
}
