use proptest::prelude::*;

use super::*;
use crate::Output;
use crate::markup::Markup;

fn split<'a>(deltas: impl IntoIterator<Item = &'a str>) -> (String, Vec<ToolCall>) {
    let mut markup = Markup::default();
    let outputs: Vec<_> = deltas.into_iter().flat_map(|delta| markup.push(delta)).collect();
    let (mut text, mut calls) = (String::new(), Vec::new());
    for output in outputs.into_iter().chain(markup.finish()) {
        match output {
            Output::Text(delta) => text += &delta,
            Output::Call(call) => calls.push(call),
            Output::Opaque { .. } => unreachable!(),
        }
    }
    (text, calls)
}

#[test]
fn only_what_may_become_a_tag_is_held_back() {
    let mut markup = Markup::default();
    assert_eq!(markup.push("1 < 2, <b>"), [Output::Text("1 < 2, <b>".into())]);
    assert_eq!(markup.push("so <t"), [Output::Text("so ".into())]);
    assert_eq!(markup.push("d> <"), [Output::Text("<td> ".into())]);
    assert_eq!(markup.finish(), Some(Output::Text("<".into())));
}

#[test]
fn calls_are_read_in_the_forms_that_models_write() {
    for (written, arguments) in [
        (r#"<tool_call>{"name": "f", "arguments": {"a": 1}}"#, json!({"a": 1})),
        (r#"<tool_call>{"name": "f", "arguments": "{\"a\": 1}"}</tool_call>"#, json!({"a": 1})),
        (r#"<tool_call>{"name": "f"}</tool_call>"#, json!({})),
        (
            r#"<tool_call>{"name": "f", "arguments": {"a": "\"</tool_call>\\"}}</tool_call>"#,
            json!({"a": "\"</tool_call>\\"}),
        ),
    ] {
        assert_eq!(split([written]), (String::new(), vec![call("", "f", arguments)]));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_answer_and_calls_survive_any_cut_into_deltas(
        pieces in prop::collection::vec((0..3, "[a-zé<>/\" ]{0,6}\\."), 0..8),
        size in 1..9_usize,
    ) {
        let (mut written, mut text, mut calls) = (String::new(), String::new(), Vec::new());
        for (kind, words) in pieces {
            match kind {
                0 => {
                    written += &words;
                    text += &words;
                }
                1 => written += &format!("<think>{words}<tool_call></think>"),
                _ => {
                    written += &format!("<tool_call>{}</tool_call>", json!({"name": "f", "arguments": {"a": words}}));
                    calls.push(call("", "f", json!({"a": words})));
                }
            }
        }
        let deltas: Vec<String> = written.chars().collect::<Vec<_>>().chunks(size).map(String::from_iter).collect();
        prop_assert_eq!(split(deltas.iter().map(String::as_str)), (text, calls));
    }
}
