use std::path::Path;
use std::time::Instant;

use clark_pack::Phrase;
use serde_json::Value;

use super::TUESDAY;
use crate::automations::phrases::read;

/// The call's values in a row, or `-` for a sentence that is left to the model.
fn meaning(text: &str) -> String {
    fn flat(value: &Value) -> Vec<String> {
        match value {
            Value::Null | Value::Bool(false) => Vec::new(),
            Value::String(text) if text == "local-write" => Vec::new(),
            Value::String(text) => vec![text.clone()],
            Value::Array(items) => items.iter().flat_map(flat).collect(),
            Value::Object(fields) => {
                let named = |(name, value): (&String, &Value)| match (&**name, value) {
                    ("once" | "all" | "newest", Value::Bool(true)) => vec![name.clone()],
                    ("task", Value::String(goal)) => vec![format!("do {goal}")],
                    _ => flat(value),
                };
                fields.iter().flat_map(named).collect()
            }
            other => vec![other.to_string()],
        }
    }
    match read(text, &TUESDAY.parse().unwrap()) {
        Some(Phrase::Call { tool: "list_automations", arguments }) => {
            [vec!["list".into()], flat(&arguments)].concat().join(" | ")
        }
        Some(Phrase::Ask { question, .. }) => question,
        Some(Phrase::Call { arguments, .. }) => flat(&arguments).join(" | "),
        _ => "-".into(),
    }
}

#[test]
fn each_sentence_means_what_it_should() {
    let lines = include_str!("sentences.txt").lines().filter(|line| !line.starts_with('#'));
    let cases: Vec<_> = lines.filter_map(|line| line.split_once(" => ")).collect();
    let wrong = cases.iter().filter(|(text, expected)| meaning(text) != *expected);
    let wrong: Vec<_> = wrong.map(|(text, _)| format!("{text} => {}", meaning(text))).collect();
    assert!(wrong.is_empty(), "{} of {}:\n{}", wrong.len(), cases.len(), wrong.join("\n"));
}

#[test]
fn no_public_sentence_is_captured() {
    let Some(folder) = std::env::var_os("CLARK_CORPORA") else { return println!("skipped: CLARK_CORPORA is not set") };
    for file in ["open-questions.jsonl", "everyday.jsonl", "timers.jsonl"] {
        let lines = std::fs::read_to_string(Path::new(&folder).join("sentences").join(file)).unwrap();
        let started = Instant::now();
        for row in lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
            assert_eq!(meaning(row["text"].as_str().unwrap()), "-", "{row}");
        }
        println!("{file}: {:?} a sentence", started.elapsed() / lines.lines().count() as u32);
    }
}
