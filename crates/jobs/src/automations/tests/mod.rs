mod folders;
mod hooks;
mod machine;
mod phrases;
mod signals;

use std::sync::Arc;
use std::time::Duration;

use clark_pack::*;
use clark_protocol::{Author, EndpointId, Input};
use serde_json::Value;
use tempfile::TempDir;

use super::Automations;
use crate::Tasks;

struct Defaults;

impl Limits for Defaults {}

const TUESDAY: &str = "2027-03-09T15:05:00+07:00[+07:00]";

/// The pack on a real store, behind the gate. Nothing works on its tasks, so they stay queued.
struct Home {
    pack: Automations,
    gate: Gate,
    time: Arc<ManualClock>,
    shared: Surroundings,
    /// What the next calls stand on.
    outside: Option<String>,
    approved: Option<String>,
    _folder: TempDir,
}

fn input(text: &str) -> Input {
    Input::typed(EndpointId::new("test"), Author::Person, text)
}

impl Home {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = real(folder.path());
        for inner in ["own", "Downloads", "Clark/inbox", ".ssh"] {
            std::fs::create_dir_all(home.join(inner)).unwrap();
        }
        let (own, time) = (home.join("own"), Arc::new(ManualClock::new(TUESDAY.parse().unwrap())));
        let shared = Surroundings::new(Store::open(&own).unwrap(), time.clone(), Lifetime::Daemon);
        let machine = Machine::new(&home, &own, own.clone(), own.clone());
        let gate = Gate::new(shared.store.clone(), Arc::new(Defaults), machine);
        let pack = Automations::new(&shared, Tasks::new(&shared), gate.machine.clone());
        Self { pack, gate, time, shared, outside: None, approved: None, _folder: folder }
    }

    async fn call(&self, name: &str, arguments: Value, asked: &Input) -> Result<String, ToolError> {
        let tool = self.pack.tools().into_iter().find(|tool| tool.spec().name == name).unwrap();
        let asking = Asking {
            input: asked,
            words: vec![Words {
                text: asked.text.clone(),
                author: asked.author,
                manner: asked.manner,
                agreed_to: None,
            }],
            folder: None,
            outside: self.outside.clone(),
            approved: self.approved.clone(),
            deadline: Duration::MAX,
            stop: self.gate.stop_signal(),
            interrupt: self.gate.stop_signal(),
            origin: asked.turn.clone(),
            judge: None,
        };
        self.gate.call(&*tool, arguments, asking).await.0
    }

    async fn make(&self, arguments: Value) -> Result<String, ToolError> {
        self.call("make_automation", arguments, &input("set that up")).await
    }

    async fn hear(&self, asked: &Input) -> Result<String, ToolError> {
        let Some(Phrase::Call { tool, arguments }) = self.pack.phrase(&asked.text, None).await else {
            panic!("{:?} was not captured", asked.text)
        };
        self.call(tool, arguments, asked).await
    }

    async fn say(&self, text: &str) -> String {
        self.hear(&input(text)).await.unwrap_or_else(|error| error.to_string())
    }

    /// Moves the clock on and delivers what is due, each record twice. Returns what the person is told.
    async fn pass(&self, seconds: u64) -> Vec<String> {
        self.time.set(&self.time.now() + Duration::from_secs(seconds));
        let store = &self.shared.store;
        loop {
            let mut due = store.due_records(self.time.now().timestamp()).await.unwrap();
            due.retain(|(pack, _)| pack == AUTOMATIONS);
            if due.is_empty() {
                break;
            }
            for (_, record) in due.iter().chain(&due) {
                self.pack.due(record.clone()).await.unwrap();
            }
        }
        let told = store.records(INBOX).await.unwrap();
        store.change_records(INBOX, told.iter().map(|it| it.key.clone()).collect(), Vec::new()).await.unwrap();
        told.iter().map(|record| News::of(record).unwrap().text().unwrap().into()).collect()
    }

    async fn tasks(&self) -> Vec<Value> {
        self.shared.store.records("tasks").await.unwrap().into_iter().map(|record| record.value).collect()
    }
}
