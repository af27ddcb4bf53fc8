mod alarms;
mod corpora;
mod phrases;
mod places;
mod reminders;
mod timers;

use std::sync::Arc;
use std::time::Duration;

use clark_clock::{Clock, NAME, TimerInfo};
use clark_pack::{
    Asking, Gate, INBOX, Lifetime, Limits, Machine, ManualClock, News, Pack, Phrase, Record, Store, Surroundings,
    WallClock,
};
use clark_protocol::{Author, EndpointId, Input};
use serde_json::Value;
use tempfile::TempDir;

struct Defaults;

impl Limits for Defaults {}

/// The pack on a real store, behind the gate, on Tuesday 9 March 2027 at 15:05.
struct Home {
    clock: Clock,
    time: Arc<ManualClock>,
    shared: Surroundings,
    question: Option<Value>,
    _folder: TempDir,
}

fn input(text: &str) -> Input {
    Input::typed(EndpointId::new("test"), Author::Person, text)
}

impl Home {
    fn new() -> Self {
        Self::living(Lifetime::Daemon)
    }

    fn at(moment: &str) -> Self {
        let home = Self::new();
        home.time.set(moment.parse().unwrap());
        home
    }

    fn living(lifetime: Lifetime) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let time = Arc::new(ManualClock::new("2027-03-09T15:05:00+07:00[+07:00]".parse().unwrap()));
        let shared = Surroundings::new(Store::open(folder.path()).unwrap(), time.clone(), lifetime);
        Self { clock: Clock::new(shared.host(NAME)), time, shared, question: None, _folder: folder }
    }

    async fn call(&self, name: &str, arguments: Value, asked: &Input) -> String {
        let tool = self.clock.tools().into_iter().find(|tool| tool.spec().name == name).unwrap();
        let folder = self._folder.path();
        let gate = Gate::new(
            self.shared.store.clone(),
            Arc::new(Defaults),
            Machine::new(folder, folder, folder.into(), folder.into()),
        );
        let (words, stop, deadline) = (Vec::new(), gate.stop_signal(), Duration::MAX);
        let asking = Asking {
            input: asked,
            words,
            folder: None,
            outside: None,
            approved: None,
            deadline,
            stop,
            interrupt: gate.stop_signal(),
            origin: asked.turn.clone(),
            judge: None,
        };
        let (result, _) = gate.call(&*tool, arguments, asking).await;
        result.unwrap_or_else(|error| error.to_string())
    }

    /// `None` when the sentence is left to the model.
    async fn hear(&mut self, asked: &Input) -> Option<String> {
        let question = self.question.take();
        match self.clock.phrase(&asked.text, question.as_ref()).await? {
            Phrase::Call { tool, arguments } => Some(self.call(tool, arguments, asked).await),
            Phrase::Ask { question, state } => {
                self.question = Some(state);
                Some(question)
            }
        }
    }

    async fn say(&mut self, text: &str) -> String {
        self.hear(&input(text)).await.unwrap_or_else(|| panic!("{text:?} was not captured"))
    }

    async fn timers(&self) -> Vec<TimerInfo> {
        clark_clock::timers(&self.shared.host(NAME)).await.unwrap()
    }

    async fn lengths(&self) -> Vec<u64> {
        self.timers().await.iter().map(|timer| timer.seconds).collect()
    }

    /// The length and name of the one timer that the sentence sets, which is then cancelled.
    async fn timer_from(&mut self, text: &str) -> Option<(u64, Option<String>)> {
        self.question = None;
        self.hear(&input(text)).await?;
        let timer = self.timers().await.pop()?;
        self.say("cancel all timers").await;
        Some((timer.seconds, timer.name))
    }

    /// Moves the clock on, and returns what has fallen due without delivering it.
    async fn jump(&self, seconds: u64) -> Vec<Record> {
        self.time.set(&self.time.now() + Duration::from_secs(seconds));
        let due = self.shared.store.due_records(self.time.now().timestamp()).await.unwrap();
        due.into_iter().filter(|(pack, _)| pack == NAME).map(|(_, record)| record).collect()
    }

    async fn pass(&self, seconds: u64) {
        for record in self.jump(seconds).await {
            self.clock.due(record).await.unwrap();
        }
    }

    async fn go_to(&self, moment: &str) {
        self.time.set(moment.parse().unwrap());
        self.pass(0).await;
    }

    /// Takes what has been stored for the inbox or for automations.
    async fn news(&self, pack: &'static str) -> Vec<News> {
        let host = self.shared.host(pack);
        let records = host.records().await.unwrap();
        host.change(records.iter().map(|record| record.key.clone()).collect(), Vec::new()).await.unwrap();
        records.iter().filter_map(News::of).collect()
    }

    async fn notices(&self) -> Vec<String> {
        let text = |news| if let News::Notice(text) = news { text } else { panic!("{news:?} is no notice") };
        self.news(INBOX).await.into_iter().map(text).collect()
    }

    async fn stop_ringing(&self) {
        for (_, record) in self.shared.store.ringing_records().await.unwrap() {
            self.clock.dismiss(record).await.unwrap();
        }
    }

    /// Each line is a sentence, `=>` and its answer. With no answer, the sentence is one for the model.
    async fn talk(&mut self, lines: &str) {
        for (text, answer) in lines.lines().filter_map(|line| line.split_once("=>")) {
            assert_eq!(self.hear(&input(text.trim())).await.unwrap_or_default(), answer.trim(), "{text}");
        }
    }

    async fn ringing(&self) -> Vec<String> {
        self.shared
            .store
            .ringing_records()
            .await
            .unwrap()
            .into_iter()
            .filter_map(|(_, record)| record.ringing)
            .collect()
    }
}
