//! One pack on a real store, behind the gate. The tests of several packs include this file.
#![allow(dead_code, reason = "each pack's tests use a part of it")]

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clark_pack::{
    Asking, Gate, Host, Lifetime, Limits, Machine, ManualClock, Pack, Phrase, Store, Surroundings, WallClock, Words,
};
use clark_protocol::{Author, EndpointId, Input, TurnId};
use clark_widgets::View;
use serde_json::Value;
use tempfile::TempDir;

struct Defaults;

impl Limits for Defaults {}

pub fn input(text: &str) -> Input {
    Input::typed(EndpointId::new("test"), Author::Person, text)
}

/// It is Tuesday 9 March 2027 at 15:05 in Vietnam.
pub struct Home {
    pub pack: Box<dyn Pack>,
    pub shared: Surroundings,
    /// What the model has read of pages and files.
    pub outside: Option<String>,
    pub last_turn: TurnId,
    pub time: Arc<ManualClock>,
    question: Option<Value>,
    folder: TempDir,
}

impl Home {
    pub fn new<P: Pack + 'static>(name: &'static str, pack: impl FnOnce(Host) -> P) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let time = Arc::new(ManualClock::new("2027-03-09T15:05:00+07:00[+07:00]".parse().unwrap()));
        let shared = Surroundings::new(Store::open(folder.path()).unwrap(), time.clone(), Lifetime::Daemon);
        let pack = Box::new(pack(shared.host(name)));
        Self { pack, shared, outside: None, last_turn: TurnId::random(), time, question: None, folder }
    }

    pub async fn call(&mut self, name: &str, arguments: Value, asked: &Input) -> String {
        let tool = self.pack.tools().into_iter().find(|tool| tool.spec().name == name).unwrap();
        let folder = self.folder.path();
        let machine = Machine::new(folder, folder, folder.into(), folder.into());
        let gate = Gate::new(self.shared.store.clone(), Arc::new(Defaults), machine);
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
            approved: None,
            deadline: Duration::from_mins(1),
            stop: gate.stop_signal(),
            interrupt: gate.stop_signal(),
            origin: asked.turn.clone(),
            judge: None,
        };
        self.last_turn = asked.turn.clone();
        gate.call(&*tool, arguments, asking).await.0.unwrap_or_else(|error| error.to_string())
    }

    async fn follow(&mut self, phrase: Phrase, asked: &Input) -> String {
        match phrase {
            Phrase::Call { tool, arguments } => self.call(tool, arguments, asked).await,
            Phrase::Ask { question, state } => {
                self.question = Some(state);
                question
            }
        }
    }

    /// "-" when the sentence is left to the model.
    pub async fn hear(&mut self, asked: &Input) -> String {
        let question = self.question.take();
        let phrase = match asked.text.as_str() {
            "undo" => self.pack.take_back(&self.last_turn).await,
            text => self.pack.phrase(text, question.as_ref()).await,
        };
        let Some(phrase) = phrase else { return "-".into() };
        self.follow(phrase, asked).await
    }

    pub async fn say(&mut self, text: &str) -> String {
        self.hear(&input(text)).await
    }

    /// Each line is `sentence => answer`, where `…` in the answer stands for any text.
    pub async fn check(&mut self, script: &str) {
        let lines: Vec<_> = script.lines().filter_map(|line| line.trim().split_once(" => ")).collect();
        let mut wrong = Vec::new();
        for (sentence, expected) in &lines {
            let answer = self.say(sentence).await;
            let mut pieces = expected.split('…');
            let start = answer.strip_prefix(pieces.next().unwrap());
            let rest = start.and_then(|start| pieces.try_fold(start, |rest, piece| Some(rest.split_once(piece)?.1)));
            if !rest.is_some_and(|rest| rest.is_empty() || expected.ends_with('…')) {
                wrong.push(format!("{sentence} => {answer}\n    not {expected}"));
            }
        }
        assert!(
            wrong.is_empty() && !lines.is_empty(),
            "{} of {} wrong:\n{}",
            wrong.len(),
            lines.len(),
            wrong.join("\n")
        );
    }

    /// What the last turn put under its reply.
    pub fn shown(&self) -> View {
        self.shared.take_views(&self.last_turn).pop().unwrap()
    }

    /// Moves the clock on, and delivers what falls due.
    pub async fn pass(&self, minutes: u64) {
        self.time.set(&self.time.now() + Duration::from_mins(minutes));
        for (_, record) in self.shared.store.due_records(self.time.now().timestamp()).await.unwrap() {
            self.pack.due(record).await.unwrap();
        }
    }

    /// Everything that the pack has stored, as text.
    pub async fn stored(&self) -> String {
        format!("{:?}", self.shared.store.records(self.pack.name()).await.unwrap())
    }

    pub async fn understands_its_own_examples(&mut self) {
        for ability in self.pack.abilities() {
            for example in [ability.english[1], ability.vietnamese[1]] {
                assert!(self.pack.phrase(example, None).await.is_some(), "{example}");
            }
        }
    }

    /// None of the public sentences in `CLARK_CORPORA` is about a list, a note, a sum or the weather.
    pub async fn captures_no_public_sentence(&self) {
        let Some(folder) = std::env::var_os("CLARK_CORPORA") else {
            return println!("skipped: CLARK_CORPORA is not set");
        };
        let read = |file| std::fs::read_to_string(Path::new(&folder).join("sentences").join(file)).unwrap();
        let lines = ["open-questions.jsonl", "everyday.jsonl", "timers.jsonl"].map(read).join("\n");
        let rows: Vec<Value> = lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        let (mut captured, started) = (Vec::new(), Instant::now());
        for text in rows.iter().map(|row| row["text"].as_str().unwrap()) {
            captured.extend(self.pack.phrase(text, None).await.map(|_| text));
        }
        println!("{}: {:?} a sentence, of {}", self.pack.name(), started.elapsed() / rows.len() as u32, rows.len());
        assert!(captured.is_empty(), "{captured:?}");
    }
}
