use std::time::Instant;

use clark_pack::Pack;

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
            let row: serde_json::Value = serde_json::from_str(row).unwrap();
            assert_eq!(home.inbox.phrase(row["text"].as_str().unwrap(), None).await, None, "{row}");
        }
        println!("{file}: {:?} a sentence", started.elapsed() / rows.lines().count() as u32);
    }
}
