use std::time::Instant;

use clark_pack::{Pack, Phrase};
use serde_json::Value;

use crate::Home;

#[tokio::test]
async fn the_examples_are_captured() {
    let home = Home::new();
    for ability in home.inbox.abilities() {
        for [_, example] in [ability.english, ability.vietnamese] {
            assert!(home.inbox.phrase(example, None).await.is_some(), "{example}");
        }
    }
}

#[tokio::test]
async fn no_public_sentence_is_captured() {
    let Some(folder) = std::env::var_os("CLARK_CORPORA") else { return println!("skipped: CLARK_CORPORA is not set") };
    let mut home = Home::new();
    home.notify(&["a"]).await;
    home.say("what did I miss").await;
    for file in ["open-questions.jsonl", "everyday.jsonl", "timers.jsonl"] {
        let rows = std::fs::read_to_string(std::path::Path::new(&folder).join("sentences").join(file)).unwrap();
        let started = Instant::now();
        for row in rows.lines() {
            let row: Value = serde_json::from_str(row).unwrap();
            assert_eq!(home.inbox.phrase(row["text"].as_str().unwrap(), None).await, None, "{row}");
        }
        println!("{file}: {:?} a sentence", started.elapsed() / rows.lines().count() as u32);
    }
}

/// The tool, and the values of the arguments that are set.
fn gist(phrase: Option<Phrase>) -> String {
    let Some(Phrase::Call { tool, arguments }) = phrase else { return phrase.map_or("-", |_| "ask").into() };
    let set = arguments.as_object().unwrap().iter().filter_map(|(name, value)| match value {
        Value::Bool(is_set) => is_set.then(|| name.clone()),
        Value::String(text) => Some(text.clone()),
        Value::Null => None,
        other => Some(other.to_string()).filter(|text| text != "[]"),
    });
    [tool.split('_').next().unwrap().replace("do", "quiet")].into_iter().chain(set).collect::<Vec<_>>().join(" ")
}

/// The table is model-labelled.
#[tokio::test]
async fn phrases_and_near_misses() {
    let mut home = Home::new();
    home.notify(&["The build passed.", "Service the boiler.", "c"]).await;
    let (rows, mut wrong) = (include_str!("phrases.txt").lines().filter_map(|row| row.split_once(" => ")), Vec::new());
    for (sentence, expected) in rows {
        let found = gist(home.inbox.phrase(sentence, None).await);
        wrong.extend((!expected.split(" | ").any(|it| it == found)).then(|| format!("{sentence}: {found}")));
    }
    assert!(wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong.join("\n"));
}
