//! A benchmark of the way through every host phrase.

use std::time::Instant;

use clark_protocol::{Author, Command, EndpointId, Event, Input, Reply};

use super::*;
use crate::settings::Config;

/// With no model, a draft that nothing captures is answered before its commit. So the time to its first words is that of
/// trying every phrase, with the store's reads and the check for keys.
#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "a benchmark; it needs CLARK_CORPORA, and CLARK_HOME set to an empty folder"]
async fn time_to_try_every_phrase() {
    let home = Home::locate().unwrap();
    let controls = Controls { config: Config::unread(&home), screens: None };
    let assistant = Assistant::new(Store::open(home.folder()).unwrap(), &home, controls).unwrap();
    assistant.models.send_replace(ModelState::Absent("None.".into()));
    let file = format!("{}/sentences/open-questions.jsonl", std::env::var("CLARK_CORPORA").unwrap());
    let text_of = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["text"].as_str().unwrap().to_owned();
    let lines = std::fs::read_to_string(file).unwrap();
    let short: Vec<_> = lines.lines().map(text_of).collect();
    let long = short.chunks(10).map(|some| format!("remind me what {}", some.join(" "))).collect();
    for (name, texts) in [("questions", short), ("ten at once", long)] {
        let mut times = Vec::new();
        for text in texts {
            let (mut line, began) = (assistant.conductor.connect(), Instant::now());
            line.send(Command::Draft {
                input: Input::typed(EndpointId::new("bench"), Author::Person, text),
                revision: 0,
            })
            .await;
            let answer = tokio::time::timeout(Duration::from_millis(100), line.next()).await;
            times
                .extend(matches!(answer, Ok(Event::Reply { reply: Reply::Delta { .. }, .. })).then(|| began.elapsed()));
        }
        times.sort();
        let [p50, p99] = [50, 99].map(|share| times[times.len() * share / 100]);
        println!("{} {name}: p50 {p50:?}, p99 {p99:?}", times.len());
    }
}
