//! Benchmarks of the way from a draft to the model, with every pack. `tests/bench/history.py` runs them.

use std::time::Instant;

use async_trait::async_trait;
use clark_agent::{Model, ModelError, Output, Request};
use clark_protocol::{Author, Command, ConversationId, EndpointId, Input, Manner};
use futures::stream::BoxStream;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::*;

/// Tells when it is asked, and never answers.
struct Stopwatch(mpsc::UnboundedSender<Instant>);

#[async_trait]
impl Model for Stopwatch {
    fn name(&self) -> &str {
        "stopwatch"
    }

    async fn stream(&self, _: &Request) -> Result<BoxStream<'static, Result<Output, ModelError>>, ModelError> {
        self.0.send(Instant::now()).unwrap();
        std::future::pending().await
    }

    async fn prepare(&self, _: &Request) {}

    async fn check(&self) -> Result<(), ModelError> {
        Ok(())
    }
}

/// A draft stores nothing. Routing is the check for keys, the store's reads and every phrase; planning is the rest.
async fn time(assistant: &Assistant, name: &str, texts: Vec<String>) {
    let (sender, mut asked) = mpsc::unbounded_channel();
    let (mut routing, mut planning) = (Vec::new(), Vec::new());
    for text in texts {
        assistant.models.send_replace(ModelState::Loading);
        let typed = Input::typed(EndpointId::new("bench"), Author::Person, text);
        let input = Input { manner: Manner::SpokenWithWake, ..typed };
        let (mut line, began) = (assistant.conductor.connect(), Instant::now());
        line.send(Command::Draft { input, revision: 0 }).await;
        // A phrase has captured it.
        if timeout(Duration::from_millis(200), assistant.conductor.model_wanted()).await.is_err() {
            continue;
        }
        let routed = Instant::now();
        assistant.models.send_replace(ModelState::Ready(Arc::new(Stopwatch(sender.clone()))));
        planning.push(asked.recv().await.unwrap() - routed);
        routing.push(routed - began);
    }
    report(&format!("Routing {name}"), routing);
    report(&format!("Planning {name}"), planning);
}

/// Every pack is asked, though a turn stops at the first that captures.
async fn time_phrases(assistant: &Assistant, name: &str, texts: &[String]) {
    let mut times = Vec::new();
    for text in texts {
        let began = Instant::now();
        for pack in assistant.conductor.packs() {
            pack.phrase(text, None).await;
        }
        times.push(began.elapsed());
    }
    report(&format!("Matching {name}"), times);
}

fn report(name: &str, mut times: Vec<Duration>) {
    times.sort();
    let [p50, p90, p99] = [50, 90, 99].map(|share| times[times.len() * share / 100]);
    println!("{name} ({}): p50 {p50:.2?}, p90 {p90:.2?}, p99 {p99:.2?}", times.len());
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "a benchmark, on the history in CLARK_HOME"]
async fn routing_and_planning() {
    std::env::var("CLARK_HOME").expect("CLARK_HOME names a home to measure on");
    let home = Home::locate().unwrap();
    let controls = Controls { config: Config::unread(&home), screens: None };
    let assistant = Assistant::new(Store::open(home.folder()).unwrap(), &home, controls).unwrap();
    let old = assistant.surroundings.store.turns_before(ConversationId::main(), 1000, 500).await.unwrap();
    time(&assistant, "old requests", old.into_iter().map(|turn| turn.input.text).collect()).await;

    let Ok(corpora) = std::env::var("CLARK_CORPORA") else { return };
    let texts = |name| -> Vec<String> {
        let lines = std::fs::read_to_string(format!("{corpora}/sentences/{name}.jsonl")).unwrap();
        lines
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap()["text"].as_str().unwrap().into())
            .collect()
    };
    let questions = texts("open-questions");
    let long: Vec<_> = questions.chunks(10).map(|some| format!("remind me what {}", some.join(" "))).collect();
    time(&assistant, "open questions", questions.clone()).await;
    time_phrases(&assistant, "open questions", &questions).await;
    time_phrases(&assistant, "everyday requests", &[texts("everyday"), texts("timers")].concat()).await;
    time_phrases(&assistant, "runs of ten questions", &long).await;
}
