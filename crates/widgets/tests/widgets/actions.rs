//! What clicks do, and which are refused.

use clark_widgets::{ActionError, Button, Call, Timer, View};
use jiff::SignedDuration;
use serde_json::json;

use crate::{Shown, now};

#[test]
fn an_action_that_is_not_offered_or_out_of_range_is_refused() {
    for (name, action, error) in [
        ("details", json!({"do": "select", "item": 0}), ActionError::NotOffered),
        ("checklist", json!({"do": "page", "page": 1}), ActionError::NotOffered),
        ("checklist", json!({"do": "tick", "items": [0, 6], "done": true}), ActionError::Missing),
        ("checklist", json!({"do": "tick", "items": [0], "done": true, "part": 1}), ActionError::Missing),
        ("table", json!({"do": "sort", "column": 5, "order": "ascending"}), ActionError::Missing),
        ("table", json!({"do": "select", "item": 14}), ActionError::Missing),
        ("table", json!({"do": "page", "page": 0}), ActionError::NoSuchPage(2)),
        ("table", json!({"do": "filter", "text": "x".repeat(201)}), ActionError::LongFilter(200)),
        ("board", json!({"do": "move", "item": 0, "column": 3}), ActionError::Missing),
        ("tree", json!({"do": "fold", "items": [1], "folded": true}), ActionError::Missing),
        ("calendar", json!({"do": "month", "offset": i32::MAX}), ActionError::Missing),
        ("form", json!({"do": "submit", "answers": {"other": "x"}}), ActionError::Missing),
    ] {
        assert_eq!(Shown::sample(name).click(action), Err(error), "{name}");
    }
}

#[test]
fn a_form_is_checked_and_sent_once() {
    let mut form = Shown::sample("form");
    let submit = |answers| json!({"do": "submit", "answers": answers});
    for (answers, refusal) in [
        (json!({"f0": " "}), "Name needs an answer."),
        (json!({"f0": "Ada", "f1": "NaN"}), "Guests needs a number."),
        (json!({"f0": "Ada", "f2": "2031-02-30"}), "Day needs a date."),
        (json!({"f0": "Ada", "f3": "Cellar"}), "Room needs one of its options."),
    ] {
        assert_eq!(form.click(submit(answers)).unwrap_err().to_string(), refusal);
    }
    let answers = json!({"f0": "Ada", "f1": "3", "f2": "2031-05-09", "f3": "Gallery", "f4": ""});
    assert_eq!(
        form.click(submit(answers.clone())).unwrap(),
        "My answers to “Book a table”:\nName: Ada\nGuests: 3\nDay: 2031-05-09\nRoom: Gallery\n\
         Anything we should know: (left blank)\nWe can manage the stairs: No"
    );
    assert!(form.offered().is_empty() && form.html().contains("Sent"));
    assert_eq!(form.click(submit(answers)), Err(ActionError::AlreadySent));
}

#[test]
fn a_cancel_button_keeps_its_timer_when_another_ends() {
    let timer = |name: &str, seconds: u64| Timer {
        name: Some(name.to_owned()),
        seconds,
        ends: now().timestamp() + SignedDuration::from_secs(seconds as i64),
        ringing: false,
        paused: None,
        buttons: vec![Button {
            id: name.to_owned(),
            label: "Cancel".to_owned(),
            call: Call { tool: "cancel".to_owned(), arguments: json!({}), words: format!("Cancel {name}.") },
        }],
    };
    let both = Shown::of(View::timers(vec![timer("eggs", 65), timer("pizza", 3725)]));
    assert!(both.html().contains("data-left>1:05<") && both.html().contains("data-left>1:02:05<"));
    let mut later = Shown::of(View::timers(vec![timer("pizza", 3725)]));
    assert_eq!(later.click(both.offered().remove(0)), Err(ActionError::TimerGone));
    assert_eq!(later.click(both.offered().remove(1)).unwrap(), "Cancel pizza.");
    assert!(Shown::sample("timer").offered().is_empty());
}

#[test]
fn the_model_is_told_of_moves_and_of_the_selection() {
    let mut board = Shown::new("board", json!({"columns": {"To do": ["Paint", "Sand"], "Done": ["Sweep"]}}));
    board.hear("select paint").unwrap();
    board.click(board.offered().into_iter().find(|action| action["do"] == "move").unwrap()).unwrap();
    assert!(board.describe().starts_with(r#"Selected: {"item":{"text":"Paint"},"column":"Done"}"#));
    assert_eq!(board.described().unwrap()["columns"][1]["items"], json!([{"text": "Sweep"}, {"text": "Paint"}]));
    assert_eq!(board.text(), "To do (1)\n  Sand\nDone (2)\n  Sweep\n> Paint");
}

#[test]
fn unfolding_a_hidden_branch_reveals_it() {
    let mut tree = Shown::sample("tree");
    tree.hear("collapse everything").unwrap();
    assert_eq!(tree.text(), "▸ src\n▸ recipes\n· README.md");
    tree.hear("expand bells").unwrap();
    assert!(tree.html().contains("low_water.rs") && !tree.html().contains("scones.md"));
}

#[test]
fn clicks_phrases_and_exports_reach_the_parts_of_a_layout() {
    let list = |items| json!({"view": "checklist", "values": {"items": items}});
    let table = json!({"view": "table", "values": {"columns": ["N"], "rows": [[2], [1]]}});
    let inner = json!({"view": "layout", "values": {"parts": [table, list(["Milk", "Jam"])]}});
    let mut layout = Shown::new("layout", json!({"parts": [list(["Milk", "Eggs"]), inner]}));
    assert_eq!(layout.hear("tick off milk"), None);
    layout.hear("tick off eggs").unwrap();
    layout.hear("sort by N").unwrap();
    assert_eq!(layout.click(layout.offered().pop().unwrap()).unwrap(), "Ticked off Jam.");
    assert!(
        layout.text().starts_with("Checklist\n[ ] Milk\n[x] Eggs\n") && layout.text().ends_with("[ ] Milk\n[x] Jam")
    );
    assert_eq!(layout.csv(), "\"N\"\r\n1\r\n2\r\n");
}
