//! What holds for any text, any state and any run of clicks.

use std::sync::LazyLock;

use clark_widgets::{Mode, State, View, samples};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::{Shown, now};

const HOSTILE: [&str; 10] = [
    "<evil>",
    "\" style=\"color:red",
    "' onclick='evil()",
    "</textarea></svg><script>",
    "&lt;\u{1b}[2J\r",
    "=cmd|x",
    "https://example.com/x",
    "Phở 🫖 \u{202e}\n\t",
    "-1.5",
    "",
];
const TAGS: &str = "button circle code dd div dl dt figcaption figure form g h3 i img input label li line mark \
    marker ol option p path polyline progress rect select small span svg table tbody td text textarea th thead title \
    tr ul";

static SAMPLES: LazyLock<Vec<View>> = LazyLock::new(|| samples(&now()));

/// Every tag is one that views draw, and no attribute styles, runs or fetches anything.
fn check_markup(html: &str) {
    for tag in html.split('<').skip(1).map(|rest| rest.split('>').next().unwrap()) {
        let unquoted: String = tag.split('"').step_by(2).collect();
        let mut words = unquoted.trim_start_matches('/').split([' ', '=']);
        let name = words.next().unwrap();
        assert!(TAGS.split(' ').any(|known| known == name), "<{tag}>");
        assert!(words.all(|word| !word.starts_with("on") && word != "style" && word != "href"), "<{tag}>");
        assert!(!tag.contains(" src=\"") || tag.contains(" src=\"data:image/"), "<{tag}>");
    }
}

pub fn check_everything(shown: &Shown) {
    let (live, export) = (shown.html(), shown.draw(Mode::Static, None));
    let (text, summary) = (shown.text(), shown.summary());
    check_markup(&live);
    check_markup(&export);
    for control in ["data-action", "data-ends", "<button", "<input", "<select", "<textarea", "<form"] {
        assert!(!export.contains(control), "{control} in {export}");
    }
    for written in [&live, &text, &summary].into_iter().filter(|_| shown.view.name() != "image") {
        assert!(!written.contains("NaN") && !written.contains("inf") && !written.contains('\u{1b}'), "{written}");
    }
    assert!(!text.is_empty() && !summary.is_empty() && summary.len() < 300 && !summary.contains('<'), "{summary}");
    assert!(shown.describe().len() <= 1500);
    assert_eq!(shown.view.has_csv(), shown.view.csv(&shown.state).is_some());
}

/// Replaces every string that is free text.
fn spoil(value: &mut Value, next: &mut impl FnMut() -> String) {
    match value {
        Value::String(text) => *text = next(),
        Value::Array(items) => items.iter_mut().for_each(|item| spoil(item, next)),
        Value::Object(fields) => {
            let fixed = [
                "view",
                "direction",
                "kind",
                "tone",
                "start",
                "end",
                "month",
                "source",
                "id",
                "from",
                "to",
                "language",
            ];
            fields.iter_mut().filter(|field| !fixed.contains(&field.0.as_str())).for_each(|field| spoil(field.1, next));
        }
        _ => {}
    }
}

fn hostile() -> impl Strategy<Value = String> {
    let pieces = prop::collection::vec(prop::sample::select(&HOSTILE[..]), 1..4);
    (pieces, prop::sample::select(&[1, 1, 1, 12][..])).prop_map(|(pieces, times)| pieces.concat().repeat(times))
}

proptest! {
    #![proptest_config(Config {
        cases: 24, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn markup_stays_text_through_any_clicks(
        texts in prop::collection::vec(hostile(), 1..8), clicks in prop::array::uniform4(0..500usize)
    ) {
        for sample in SAMPLES.iter().filter(|view| view.name() != "timer") {
            let name = sample.name();
            let mut values = Shown::of(sample.clone()).described()
                .unwrap_or(json!({"source": "data:image/gif;base64,R0lGODlh", "caption": ""}));
            if name == "diagram" {
                values["nodes"].as_array_mut().unwrap().iter_mut().for_each(|node| node["label"] = json!(""));
            }
            let mut next = texts.iter().cycle();
            spoil(&mut values, &mut || next.next().unwrap().clone());
            check_everything(&Shown::of(View::as_text(&values)));
            let mut shown = Shown::new(name, values);
            check_everything(&shown);
            for click in clicks {
                let offered = shown.offered();
                let Some(mut action) = offered.get(click % offered.len().max(1)).cloned() else { break };
                action["text"] = json!(texts[0].chars().take(200).collect::<String>());
                action["answers"] = json!({"f0": format!("x{}", texts[0].chars().take(900).collect::<String>())});
                shown.click(action.clone()).unwrap();
                let once = shown.state.clone();
                prop_assert!(shown.click(action).is_ok() || name == "form");
                prop_assert_eq!(&shown.state, &once);
                prop_assert_eq!(&serde_json::from_value::<State>(json!(once)).unwrap(), &once);
                check_everything(&shown);
            }
        }
    }

    #[test]
    fn a_state_that_does_not_fit_is_harmless(
        n in prop::array::uniform6(prop_oneof![0..20usize, Just(usize::MAX)]), month: i32
    ) {
        let part = json!({
            "selected": n[0], "sort": {"column": n[1], "order": "descending"}, "page": n[2], "flipped": [n[3]],
            "moved": [[n[4], n[5]], [0, n[0]]], "month": month, "sent": ["x"],
        });
        for view in SAMPLES.iter() {
            let state = serde_json::from_value(json!({"parts": [part, part, part]})).unwrap();
            let mut shown = Shown { view: view.clone(), state };
            check_everything(&shown);
            for sentence in
                ["reverse the order", "next page", "next month", "move that to done", "expand all", "deselect"] {
                shown.hear(sentence);
            }
            check_everything(&shown);
        }
    }

    #[test]
    fn any_graph_is_laid_out(
        graphs in prop::collection::vec(prop::collection::vec((0..14, 0..14, prop::option::of("[a-h]{1,9}")), 1..25), 8)
    ) {
        for edges in graphs {
            let shown = Shown::new("diagram", json!({"edges": edges}));
            prop_assert!(shown.html().contains("v-step"));
            check_markup(&shown.html());
        }
    }
}
