//! A task that an automation started, and the traces by which signals of its own making are known.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use async_trait::async_trait;
use clark_language::Language;
use clark_pack::{Host, Mandate, Overseer, Reach, Record, StoreError};
use clark_protocol::TurnId;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::json;

pub const TRACES: &str = "traces";
const MOST_TRACES: usize = 200;
const TURN_PREFIX: &str = "automation:";
/// Some file systems keep times only to two seconds.
const COARSE_CLOCK: Duration = Duration::from_secs(2);
/// The kernel dates a file by its last tick.
const TICK: Duration = Duration::from_millis(20);
/// How long another computer may take to call back about what a run did there.
const ECHO: SignedDuration = SignedDuration::from_mins(1);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub automation: u64,
    pub mandate: Mandate,
    pub folder: PathBuf,
    /// What set it off. Anyone may have written it.
    pub payload: Option<String>,
    pub is_vietnamese: bool,
}

impl Run {
    pub(super) fn language(&self) -> Language {
        if self.is_vietnamese { Language::Vietnamese } else { Language::English }
    }
}

/// A run's turn is named after the automations that led to it, so whatever it sets in motion can be traced to them
/// after the task and its conversation are gone.
pub fn turn_of(lineage: &[u64]) -> TurnId {
    let numbers: Vec<_> = lineage.iter().map(u64::to_string).collect();
    TurnId::new(format!("{TURN_PREFIX}{}:{}", numbers.join(","), TurnId::random()))
}

/// Empty for a turn that is no run's.
pub fn lineage_of(turn: &TurnId) -> Vec<u64> {
    let numbers = turn.as_str().strip_prefix(TURN_PREFIX).and_then(|rest| rest.split(':').next());
    numbers.into_iter().flat_map(|numbers| numbers.split(',')).filter_map(|number| number.parse().ok()).collect()
}

/// The automations whose runs led to a signal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Makers {
    pub surely: Vec<u64>,
    pub perhaps: Vec<u64>,
}

/// One call of a run.
#[derive(Clone, Serialize, Deserialize)]
struct Trace {
    key: String,
    turn: TurnId,
    reach: Reach,
    from: Timestamp,
    until: Option<Timestamp>,
}

impl Trace {
    fn record(&self) -> Record {
        Record { key: self.key.clone(), value: json!(self), due: None, ringing: None }
    }

    fn spans(&self, at: Timestamp, slack: Duration) -> bool {
        self.from - slack <= at && self.until.is_none_or(|until| at <= until + slack)
    }
}

/// Oldest first.
pub struct Traces(Vec<Trace>);

impl Traces {
    pub async fn load(host: &Host) -> Result<Self, StoreError> {
        let records = host.records().await?;
        let mut all: Vec<Trace> = records.into_iter().filter_map(|it| serde_json::from_value(it.value).ok()).collect();
        all.sort_by_key(|trace| trace.from);
        Ok(Self(all))
    }

    /// Ends those that a crash left open: their processes died with Clark.
    pub(super) async fn close(host: &Host) -> Result<(), StoreError> {
        let until = Some(host.now().timestamp());
        let open = Self::load(host).await?.0.into_iter().filter(|trace| trace.until.is_none());
        let closed: Vec<_> = open.map(|trace| Trace { until, ..trace }.record()).collect();
        if closed.is_empty() { Ok(()) } else { host.change(Vec::new(), closed).await }
    }

    pub fn of_file(&self, path: &Path, changed: Timestamp) -> Makers {
        Makers {
            surely: self.lineages(|it| it.spans(changed, COARSE_CLOCK) && it.reach.paths.iter().any(|it| it == path)),
            perhaps: self
                .lineages(|it| it.spans(changed, TICK) && it.reach.paths.iter().any(|it| path.starts_with(it))),
        }
    }

    pub fn of_call(&self, at: Timestamp) -> Makers {
        let is_fresh = |trace: &Trace| trace.until.is_none_or(|until| at.duration_since(until) < ECHO);
        Makers { surely: Vec::new(), perhaps: self.lineages(|trace| trace.reach.is_remote && is_fresh(trace)) }
    }

    fn lineages(&self, fits: impl Fn(&Trace) -> bool) -> Vec<u64> {
        let mut all: Vec<_> = self.0.iter().filter(|it| fits(it)).flat_map(|it| lineage_of(&it.turn)).collect();
        all.sort_unstable();
        all.dedup();
        all
    }
}

pub struct Oversight {
    pub(super) traces: Host,
    pub(super) turn: TurnId,
    pub(super) mandate: Mandate,
    pub(super) begun: OnceLock<Record>,
}

#[async_trait]
impl Overseer for Oversight {
    fn mandate(&self) -> &Mandate {
        &self.mandate
    }

    async fn begins(&self, reach: Reach) -> Result<(), StoreError> {
        if reach == Reach::default() {
            return Ok(());
        }
        let old = Traces::load(&self.traces).await?.0.into_iter().rev().skip(MOST_TRACES).map(|trace| trace.key);
        let (key, from) = (TurnId::random().to_string(), self.traces.now().timestamp());
        let record = Trace { key, turn: self.turn.clone(), reach, from, until: None }.record();
        self.traces.change(old.collect(), vec![self.begun.get_or_init(|| record).clone()]).await
    }

    async fn ended(&self) -> Result<(), StoreError> {
        let Some(mut record) = self.begun.get().cloned() else { return Ok(()) };
        record.value["until"] = json!(self.traces.now().timestamp());
        self.traces.change(Vec::new(), vec![record]).await
    }
}
