mod notices;
mod phrases;
mod quiet;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use clark_inbox::{Desk, Inbox, QuietHours, Waiting};
use clark_language::Language;
use clark_pack::{
    Asking, Gate, INBOX, Lifetime, Limits, Machine, ManualClock, News, Pack, Phrase, Store, StoreError, Surroundings,
    WallClock,
};
use clark_protocol::{Author, EndpointId, Input, Notice};
use tempfile::TempDir;
use tokio::sync::broadcast;

#[derive(Default)]
struct Settings {
    hours: Mutex<Option<QuietHours>>,
    waiting: Mutex<Vec<Waiting>>,
}

impl Limits for Settings {}

#[async_trait]
impl Desk for Settings {
    async fn waiting(&self) -> Result<Vec<Waiting>, StoreError> {
        Ok(self.waiting.lock().unwrap().clone())
    }

    fn quiet_hours(&self) -> Option<QuietHours> {
        *self.hours.lock().unwrap()
    }

    fn set_quiet_hours(&self, hours: Option<QuietHours>) -> Result<(), String> {
        *self.hours.lock().unwrap() = hours;
        Ok(())
    }

    fn language(&self) -> Language {
        Language::English
    }

    fn show(&self) {}
}

/// The pack on a real store, on Saturday 13 March 2027 at 15:05, the day before New York's clocks go forward.
struct Home {
    inbox: Inbox,
    settings: Arc<Settings>,
    time: Arc<ManualClock>,
    shared: Surroundings,
    announced: broadcast::Receiver<Notice>,
    folder: TempDir,
}

fn input(text: &str) -> Input {
    Input::typed(EndpointId::new("test"), Author::Person, text)
}

impl Home {
    fn new() -> Self {
        let (folder, settings) = (tempfile::tempdir().unwrap(), Arc::<Settings>::default());
        let time = Arc::new(ManualClock::new("2027-03-13T15:05[America/New_York]".parse().unwrap()));
        let shared = Surroundings::new(Store::open(folder.path()).unwrap(), time.clone(), Lifetime::Daemon);
        let inbox = Inbox::new(shared.host(INBOX), settings.clone());
        Self { inbox, settings, time, announced: shared.notices.subscribe(), shared, folder }
    }

    async fn follow(&self, phrase: Option<Phrase>, asked: &Input) -> String {
        let (name, arguments) = match phrase.unwrap_or_else(|| panic!("{:?} was not captured", asked.text)) {
            Phrase::Call { tool, arguments } => (tool, arguments),
            Phrase::Ask { question, .. } => return question,
        };
        let at = self.folder.path();
        let gate =
            Gate::new(self.shared.store.clone(), self.settings.clone(), Machine::new(at, at, at.into(), at.into()));
        let asking = Asking {
            origin: asked.turn.clone(),
            input: asked,
            stop: gate.stop_signal(),
            interrupt: gate.stop_signal(),
            deadline: Duration::MAX,
            words: Vec::new(),
            approved: None,
            outside: None,
            folder: None,
            judge: None,
        };
        let tool = self.inbox.tools().into_iter().find(|tool| tool.spec().name == name).unwrap();
        gate.call(&*tool, arguments, asking).await.0.unwrap_or_else(|error| error.to_string())
    }

    async fn hear(&self, asked: &Input) -> String {
        self.follow(self.inbox.phrase(&asked.text, None).await, asked).await
    }

    async fn say(&self, text: &str) -> String {
        self.hear(&input(text)).await
    }

    /// Returns what is announced.
    async fn tell(&mut self, news: impl IntoIterator<Item = News>) -> Vec<String> {
        self.shared.host("other").change_and_tell(Vec::new(), Vec::new(), news.into_iter().collect()).await.unwrap();
        self.pass(0).await
    }

    async fn notify(&mut self, texts: &[&str]) -> Vec<String> {
        self.tell(texts.iter().map(|text| News::Notice(text.to_string()))).await
    }

    /// Moves the clock on, hands over what is due twice, as a retry would, and returns what is announced.
    async fn pass(&mut self, minutes: u64) -> Vec<String> {
        self.time.set(&self.time.now() + Duration::from_mins(minutes));
        let due = self.shared.store.due_records(self.time.now().timestamp()).await.unwrap();
        for (_, record) in due.iter().chain(&due) {
            self.inbox.due(record.clone()).await.unwrap();
        }
        std::iter::from_fn(|| self.announced.try_recv().ok()).map(|notice| notice.text).collect()
    }

    async fn texts(&self) -> Vec<String> {
        self.inbox.contents().await.unwrap().notices.into_iter().map(|notice| notice.text).collect()
    }
}
