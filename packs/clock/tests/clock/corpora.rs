//! The host phrases against public sentences, from the folder in `CLARK_CORPORA`.

use std::path::Path;
use std::time::Instant;

use clark_language::parse_number;
use clark_pack::{Pack, Phrase};
use serde::Deserialize;
use serde_json::Value;

use crate::{Home, input};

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

/// The hours that a request for alarms names, read far more simply than the pack does: "615am" is 6.
fn hours_named(text: &str) -> Vec<u32> {
    let words: Vec<_> = text.split([' ', ',']).collect();
    let hour = |(at, word): (usize, &&str)| {
        let is_count = ["alarm", "alarms", "for"].contains(words.get(at + 1).unwrap_or(&""));
        let number = match word.trim_end_matches("am").trim_end_matches("pm").replace(':', "").as_str() {
            "noon" | "midnight" if words[at - 1] != "12" => 12,
            number => parse_number(number)? as u32,
        };
        Some(if number > 99 { number / 100 } else { number }).filter(|hour| *hour <= 12 && !is_count)
    };
    words.iter().enumerate().filter_map(hour).collect()
}

/// The rows carry only an intent, so the sentence's own numbers and words stand in for the expected values.
fn is_right(text: &str, label: &str, phrase: &Phrase, answer: &str) -> bool {
    let number = text.split(' ').find_map(parse_number);
    let quotes = |reminder: &Value| reminder["text"].as_str().is_some_and(|errand| text.contains(errand));
    match (phrase, label) {
        (Phrase::Ask { .. }, "timer") => number.is_none(),
        (Phrase::Ask { .. }, "alarm") if answer == "At what time?" => hours_named(text).is_empty(),
        (Phrase::Ask { state, .. }, "alarm" | "reminder_update") if state["Reminder"].is_object() => {
            quotes(&state["Reminder"]) && (state["Reminder"]["text"] == "" || number.is_none())
        }
        (Phrase::Ask { state, .. }, "reminder_update") => text.contains("alarm") && state["AlarmTime"].is_object(),
        (Phrase::Call { tool: "set_timer", arguments }, "timer") => {
            arguments["duration"].as_str().unwrap().split(' ').find_map(parse_number) == number
        }
        (Phrase::Call { tool: "get_time", arguments }, "time") => match arguments["place"].as_str() {
            Some(place) => text.replace(',', "").contains(place) && answer.contains(" in "),
            None => !text.contains(" in "),
        },
        (Phrase::Call { tool: "get_date", arguments }, "date") => {
            let named = if text.contains("tomorrow") || text.contains("after today") { 1.0 } else { 0.0 };
            arguments["days_from_today"].as_f64().unwrap_or(0.0) == number.unwrap_or(named)
        }
        (Phrase::Call { tool: "set_alarm", .. }, "alarm") => {
            let set: Vec<u32> = answer.split(' ').filter_map(|word| word.split_once(':')?.0.parse().ok()).collect();
            let halves = [(["am", "morning"], " AM"), (["pm", "afternoon"], " PM"), (["tomorrow"; 2], "tomorrow")];
            let says = |ending: &&str| {
                text.split([' ', ',']).any(|word| word.trim_start_matches(|c: char| !c.is_alphabetic()) == *ending)
            };
            set == hours_named(text)
                && halves.iter().all(|(words, half)| !words.iter().any(says) || answer.contains(half))
        }
        (Phrase::Call { tool: "set_reminder", arguments }, "reminder_update" | "timer") => {
            quotes(arguments) && answer.starts_with("I'll remind you")
        }
        _ => false,
    }
}

#[tokio::test]
async fn everyday_requests_are_handled_rightly_or_left_to_the_model() {
    let Some(rows) = rows("everyday.jsonl") else { return };
    let (mut home, mut handled, mut wrong) = (Home::new(), Vec::new(), Vec::new());
    for Row { text, label, .. } in &rows {
        let label = label.as_deref().unwrap();
        home.question = None;
        let Some(phrase) = home.clock.phrase(text, None).await else { continue };
        let answer = home.hear(&input(text)).await.unwrap();
        if is_right(text, label, &phrase, &answer) {
            handled.push(label)
        } else {
            wrong.push(format!("{text}: {answer}"))
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    for label in ["timer", "time", "date", "alarm", "reminder_update"] {
        let count = handled.iter().filter(|handled| **handled == label).count();
        println!("{label}: {count} of 75");
        assert!(count >= 68, "{label}");
    }
}
