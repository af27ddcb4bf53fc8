//! Automations: a schedule or a signal, conditions, then a reminder or a task.
//!
//! Every signal first becomes a due record, in the transaction that notes it as seen. Consuming that record and
//! storing the reminder or the task are a second transaction, so a crash neither loses a run nor doubles one.

mod automation;
mod conditions;
mod deliver;
mod folders;
mod github;
mod hooks;
mod listing;
mod machine;
mod make;
mod manage;
mod phrases;
mod scan;
#[cfg(test)]
mod tests;
mod usual;
mod wording;

use std::sync::Arc;

use async_trait::async_trait;
use clark_pack::{
    AUTOMATIONS, Ability, Host, Machine, Pack, Permit, Phrase, Record, Store, StoreError, Surroundings, Tool,
    ToolError, tool,
};
use clark_protocol::{Author, TurnId};
use serde_json::Value;
use tokio::sync::{Mutex, Notify};

use crate::Tasks;
use automation::Automation;
pub use hooks::{DELIVERIES, Delivery, HookError, MOST_HOOK_BYTES, Receipt};
pub use listing::AutomationInfo;

/// Clones are the same automations.
#[derive(Clone)]
pub struct Automations(Arc<Shared>);

struct Shared {
    host: Host,
    store: Store,
    tasks: Tasks,
    machine: Arc<Machine>,
    /// Held from reading the records to writing them.
    changing: Mutex<()>,
    /// An automation has changed, or a watched folder has.
    stirred: Arc<Notify>,
}

impl Automations {
    pub fn new(surroundings: &Surroundings, tasks: Tasks, machine: Arc<Machine>) -> Self {
        let (host, store) = (surroundings.host(AUTOMATIONS), surroundings.store.clone());
        Self(Arc::new(Shared { host, store, tasks, machine, changing: Mutex::default(), stirred: Arc::default() }))
    }

    /// By number.
    async fn all(&self) -> Result<Vec<Automation>, StoreError> {
        let mut all: Vec<_> = self.0.host.records().await?.iter().filter_map(Automation::of).collect();
        all.sort_by_key(|automation| automation.number);
        Ok(all)
    }

    /// Whether the call is just what the person's sentence means, so that no model had a hand in it.
    fn is_dictated(&self, name: &str, permit: &Permit) -> bool {
        let phrase = permit.persons_words().last().and_then(|words| phrases::read(words, &self.0.host.now()));
        permit.asked().author == Author::Person
            && matches!(phrase, Some(Phrase::Call { tool, arguments }) if tool == name && arguments == *permit.arguments())
    }

    /// What outlasts a request comes from the person alone. `what` ends "Shall I …?".
    fn check_asker(&self, name: &str, permit: &Permit, what: &str) -> Result<(), ToolError> {
        if permit.asked().author == Author::Automation {
            return Err(ToolError::Refused("a task cannot make or change an automation".into()));
        }
        if permit.is_unsteered() || self.is_dictated(name, permit) {
            return Ok(());
        }
        permit.confirm(what.into(), "a program or outside text may have asked for it")
    }
}

#[async_trait]
impl Pack for Automations {
    fn name(&self) -> &'static str {
        AUTOMATIONS
    }

    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        vec![tool(make::Make(self.clone())), tool(listing::List(self.clone())), tool(manage::Manage(self.clone()))]
    }

    fn abilities(&self) -> &'static [Ability] {
        &[Ability {
            english: ["Automations", "When a PDF appears in Downloads, tell me"],
            vietnamese: ["Tự động hóa", "Khi có tệp PDF mới trong Downloads thì báo tôi"],
        }]
    }

    async fn phrase(&self, sentence: &str, asked: Option<&Value>) -> Option<Phrase> {
        let now = self.0.host.now();
        asked.and_then(|making| phrases::with_time(making, sentence, &now)).or_else(|| phrases::read(sentence, &now))
    }

    async fn take_back(&self, turn: &TurnId) -> Option<Phrase> {
        let made = self.all().await.ok()?.into_iter().rfind(|automation| automation.made_by == *turn)?;
        Some(phrases::delete(made.number))
    }

    async fn follow_zone(&self) -> Result<(), StoreError> {
        let _changing = self.0.changing.lock().await;
        let (mut moved, now) = (self.all().await?, self.0.host.now());
        moved.retain_mut(|automation| automation.follow_zone(now.time_zone()));
        if moved.is_empty() {
            return Ok(());
        }
        self.0.host.change(Vec::new(), moved.iter().map(Automation::record).collect()).await
    }

    async fn restored(&self) -> Result<(), StoreError> {
        self.follow_zone().await?;
        for automation in self.all().await? {
            // A folder that is away keeps what it was known to hold.
            let known = self.baseline(&automation).await.ok().flatten();
            self.0.store.change_records(AUTOMATIONS, Vec::new(), known.into_iter().collect()).await?;
        }
        Ok(())
    }

    async fn due(&self, record: Record) -> Result<(), StoreError> {
        self.deliver(record.key).await
    }
}
