//! Answers to question cards. The tables here and `spoken-answers.jsonl` are model-labelled.

mod choices;
mod properties;

use std::path::Path;

use clark_language::Response::*;
use clark_language::{Asked, Response, respond};
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

fn labels(list: &str) -> Vec<String> {
    list.split('|').map(|label| label.trim().into()).collect()
}

/// Each row is a list of sentences with `|` between them, tried composed and decomposed.
#[track_caller]
fn check(asked: Asked, rows: &[(Response, &str)]) {
    let mut wrong = Vec::new();
    for (expected, table) in rows {
        for said in labels(table) {
            let got = [respond(&asked, &said), respond(&asked, &said.nfd().collect::<String>())];
            if got.iter().any(|got| got != expected) {
                wrong.push(format!("{said:?}: {got:?}, not {expected:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{asked:?}\n{}", wrong.join("\n"));
}

#[track_caller]
fn one(options: &str, rows: &[(Response, &str)]) {
    let options = labels(options);
    check(Asked::One { options: &options, among: &Vec::from_iter(0..options.len()) }, rows);
}

#[track_caller]
fn many(options: &str, rows: &[(Response, &str)]) {
    check(Asked::Many { options: &labels(options) }, rows);
}

fn chose<const N: usize>(indices: [usize; N]) -> Response {
    Chose(indices.into())
}

fn unsure<const N: usize>(indices: [usize; N]) -> Response {
    Unsure(indices.into())
}

fn rows(text: &str) -> Vec<Value> {
    text.lines().map(|row| serde_json::from_str(row).unwrap()).collect()
}

const PROJECTS: &str = "Website redesign | Mobile app | Website backend";
const GROCERIES: &str = "Milk | Eggs | Bread | Butter";

#[test]
fn the_recorded_cases_hold() {
    for row in rows(include_str!("spoken-answers.jsonl")) {
        let options: Vec<String> = serde_json::from_value(row["options"].clone()).unwrap();
        let among = Vec::from_iter(0..options.len());
        let index = |label: &Value| options.iter().position(|option| label == option).unwrap();
        let asked = match row["kind"].as_str().unwrap() {
            "single" => Asked::One { options: &options, among: &among },
            "multi" => Asked::Many { options: &options },
            _ => Asked::YesOrNo,
        };
        let expected = match &row["result"] {
            result if result == "yes" => Yes,
            result if result == "no" => No,
            label @ Value::String(_) => chose([index(label)]),
            Value::Array(labels) => Chose(labels.iter().map(index).collect()),
            result => match result["host"].as_str() {
                None => Unsure(result["clarify"].as_array().unwrap().iter().map(index).collect()),
                Some("cancel") => Cancel,
                Some("repeat") => Repeat,
                Some("stop") => Stop,
                Some("new message, card stays open") => Unrelated,
                Some(_) => Qualified,
            },
        };
        assert_eq!(respond(&asked, row["said"].as_str().unwrap()), expected, "{row}");
    }
}

fn corpus(name: &str) -> Option<Vec<Value>> {
    let Some(folder) = std::env::var_os("CLARK_CORPORA") else {
        println!("skipped: CLARK_CORPORA is not set");
        return None;
    };
    Some(rows(&std::fs::read_to_string(Path::new(&folder).join(format!("sentences/{name}.jsonl"))).unwrap()))
}

#[test]
fn public_yeses_and_noes_are_understood_and_never_confused() {
    let Some(rows) = corpus("yes-no") else { return };
    for (label, verdict) in [("yes", Yes), ("no", No)] {
        let taken = rows.iter().filter(|row| respond(&Asked::YesOrNo, row["text"].as_str().unwrap()) == verdict);
        let (right, wrong): (Vec<_>, Vec<_>) = taken.partition(|row| row["label"] == label);
        let total = rows.iter().filter(|row| row["label"] == label).count();
        println!("{label}: {} of {total} understood, {} others taken for it", right.len(), wrong.len());
        assert!(wrong.is_empty(), "{wrong:?}");
        assert!(right.len() * 100 >= total * 80);
    }
}

#[test]
fn public_requests_never_answer_a_card() {
    let (projects, groceries) = (labels(PROJECTS), labels(GROCERIES));
    let cards =
        [Asked::One { options: &projects, among: &[0, 1, 2] }, Asked::Many { options: &groceries }, Asked::YesOrNo];
    for name in ["open-questions", "everyday", "timers"] {
        let Some(mut rows) = corpus(name) else { return };
        rows.retain(|row| row["label"] != "repeat");
        for asked in &cards {
            let mut unrelated = 0;
            for row in &rows {
                let response = respond(asked, row["text"].as_str().unwrap());
                assert!(!matches!(response, Chose(_) | Yes | No), "{row}: {response:?}");
                unrelated += usize::from(response == Unrelated);
            }
            println!("{name}: {unrelated} of {} are unrelated", rows.len());
            assert!(unrelated * 100 >= rows.len() * 90);
        }
    }
}

#[test]
fn a_yes_is_the_whole_sentence() {
    check(Asked::YesOrNo, &[
        (Yes, "yep | Okay. | sure, do it | yes please | That's right. | of course | sounds good to me | yes it is | Um, yes, thank you.
            | go for it | I agree | vâng ạ | đồng ý | được, cứ làm đi | có | dạ"),
        (No, "nope | no thanks | don't | please don't do that | absolutely not | I don't think so | that's not right | not now
            | I'd rather not | yes, actually no | dạ không | không được | đừng làm | không cần đâu | sai rồi"),
        (Qualified, "no, use the other folder | yes if it's safe | okay but keep a copy | only the old ones | yes, delete it
            | don't touch the photos | go ahead after lunch | được nhưng giữ lại ảnh | yes and tell me when it's done"),
        (unsure([]), "yes? | maybe | I guess so | I think so | probably | yeah right | oh, great | yeah, no | she said yes | \"yes\" | yes 👎 | yes...
            | why not | no problem | I don't disagree | that's not wrong | I can't say no | are you sure? | should I | yes but | hmm
            | that's okay | hold on | được không | đúng à | có lẽ | không sao | không biết | yes, cancel it | please | I don't know"),
        (Unrelated, "what time is it | okay, set a timer for five minutes | which files would that delete? | mấy giờ rồi"),
    ]);
}

#[test]
fn no_card_swallows_steering_or_a_new_request() {
    let (projects, groceries) = (labels(PROJECTS), labels(GROCERIES));
    let choices = [Asked::One { options: &projects, among: &[0, 1, 2] }, Asked::Many { options: &groceries }];
    for asked in choices.into_iter().chain([Asked::YesOrNo, Asked::Anything]) {
        check(
            asked,
            &[
                (Stop, "Stop. | Clark, stop talking | dừng lại"),
                (Cancel, "never mind | cancel | no, forget it | cancel the question | hủy đi"),
                (
                    Repeat,
                    "repeat that | what were the options? | Sorry, what? | can you say that again | pardon? | I didn't catch that | nhắc lại đi",
                ),
                (
                    Unrelated,
                    "what's the weather on the mobile network? | how much does milk cost? | remind me to buy eggs
                | is the mobile app | turn off the lights | hẹn giờ năm phút | thời tiết hôm nay thế nào",
                ),
            ],
        );
    }
    for asked in choices {
        check(asked, &[(Unrelated, "I spilled milk on my mobile | my mobile is broken | send the backend a message")]);
    }
}

#[test]
fn free_text_is_taken_as_it_is() {
    check(
        Asked::Anything,
        &[
            (
                Words,
                "Quarterly report | buy milk | yes | no | call the dentist | tell her I'm late | What a day | Will Smith | 42 | Hà Nội | 🍕",
            ),
            (unsure([]), "um | "),
        ],
    );
}

#[test]
fn past_the_limits_nothing_is_chosen() {
    let long = "yes ".repeat(200);
    check(Asked::Anything, &[(Words, &long)]);
    check(Asked::YesOrNo, &[(Unrelated, &long)]);
    many(GROCERIES, &[(Unrelated, &long)]);
    let options: Vec<String> = (0..65).map(|number| format!("Seat {number}")).collect();
    check(Asked::Many { options: &options }, &[(Unsure((0..65).collect()), "all"), (Stop, "stop")]);
}
