//! The host phrases against public sentences, from the folder in `CLARK_CORPORA`.

use std::path::Path;
use std::time::Instant;

use clark_language::parse_number;
use clark_pack::{Pack, Phrase};
use serde::Deserialize;

use crate::Home;

#[derive(Deserialize)]
struct Row {
    text: String,
    label: Option<String>,
    seconds: Option<u64>,
    name: Option<String>,
}

fn rows(file: &str) -> Option<Vec<Row>> {
    let Some(folder) = std::env::var_os("CLARK_CORPORA") else {
        println!("skipped: CLARK_CORPORA is not set");
        return None;
    };
    let lines = std::fs::read_to_string(Path::new(&folder).join("sentences").join(file)).unwrap();
    Some(lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
}

#[tokio::test]
async fn every_timer_request_is_right_typed_or_transcribed() {
    let Some(rows) = rows("timers.jsonl") else { return };
    let mut home = Home::new();
    for Row { text, seconds, name, .. } in rows {
        let in_words = text.replace("30 s", "thirty s").replace("5 ", "five ").replace("1 h", "one h");
        let punctuated =
            text.replace("hour ", "hour, ").replace(" minutes timer", "-minute timer").replace("pizza", "Pizza");
        for text in [format!("Hey Clark, {in_words}."), format!("{punctuated}?"), text.to_uppercase(), text] {
            assert_eq!(home.timer_from(&text).await, Some((seconds.unwrap(), name.clone())), "{text}");
        }
    }
}

#[tokio::test]
async fn no_open_question_is_captured() {
    let Some(rows) = rows("open-questions.jsonl") else { return };
    let mut home = Home::new();
    home.say("5 minute timer").await;
    let started = Instant::now();
    for row in &rows {
        assert_eq!(home.clock.phrase(&row.text, None).await, None, "{}", row.text);
    }
    println!("{:?} a sentence", started.elapsed() / rows.len() as u32);
}

/// The rows carry only an intent, so the number in the sentence stands in for the expected value.
#[tokio::test]
async fn everyday_requests_go_to_the_right_tool_or_to_the_model() {
    let Some(rows) = rows("everyday.jsonl") else { return };
    let home = Home::new();
    let (mut captured, started) = (Vec::new(), Instant::now());
    for Row { text, label, .. } in &rows {
        let label = label.as_deref().unwrap();
        let number = text.split(' ').find_map(parse_number);
        match home.clock.phrase(text, None).await {
            None if ["timer", "time", "date"].contains(&label) => println!("to the model: {text}"),
            None => {}
            Some(phrase) => {
                let is_right = match &phrase {
                    Phrase::Ask { .. } => label == "timer" && number.is_none(),
                    Phrase::Call { tool: "set_timer", arguments } => {
                        label == "timer"
                            && arguments["duration"].as_str().unwrap().split(' ').find_map(parse_number) == number
                    }
                    Phrase::Call { tool: "get_time", .. } => label == "time" && !text.contains(" in "),
                    Phrase::Call { tool: "get_date", arguments } => {
                        let named = if text.contains("tomorrow") || text.contains("after today") { 1.0 } else { 0.0 };
                        label == "date"
                            && arguments["days_from_today"].as_f64().unwrap_or(0.0) == number.unwrap_or(named)
                    }
                    Phrase::Call { .. } => false,
                };
                assert!(is_right, "{text}: {phrase:?}");
                captured.push(label);
            }
        }
    }
    println!("{:?} a sentence", started.elapsed() / rows.len() as u32);
    for (label, least) in [("timer", 68), ("time", 23), ("date", 72)] {
        let count = captured.iter().filter(|captured| **captured == label).count();
        println!("{label}: {count} captured");
        assert!(count >= least, "{label}");
    }
}
