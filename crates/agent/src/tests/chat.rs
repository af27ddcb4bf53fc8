use proptest::prelude::*;

use super::*;
use crate::chat::messages;

fn outgoing(history: &[Message], tools: &[ToolSpec]) -> Vec<Value> {
    messages(&Request { context: "It is noon.".into(), ..request("") }, history, tools)
}

fn contents(messages: &[Value]) -> Vec<&str> {
    messages.iter().map(|message| message["content"].as_str().unwrap()).collect()
}

#[test]
fn the_context_sits_just_before_the_latest_words_and_a_final_notice_is_left_out() {
    let history = [
        person("Hello"),
        Message::from_text(Author::Model, "Hi."),
        person("What now?"),
        Message::from_text(Author::Host, "I have no model yet."),
    ];
    let sent = outgoing(&history, &[timer()]);
    assert_eq!(contents(&sent[1..]), ["Hello", "Hi.", "It is noon.", "Okay.", "What now?"]);
}

#[test]
fn a_call_with_no_result_does_not_borrow_a_later_one() {
    let history = [person("a"), calling(timer_call("0")), person("b"), calling(timer_call("0")), result("0", "Set")];
    let mut sent = outgoing(&history, &[timer()]);
    sent.retain(|message| message["role"] == "tool");
    assert_eq!(contents(&sent), ["The call was interrupted. Whether it took effect is unknown.", "Set"]);
}

#[test]
fn without_tools_only_current_results_are_kept_and_as_text() {
    let exchange = |text| [person("timer"), calling(timer_call("0")), result("0", text)];
    let sent = contents(&outgoing(&[exchange("older"), exchange("newer")].concat(), &[])).join("|");
    assert!(sent.starts_with(&request("").instructions.without_tools), "{sent}");
    assert!(sent.contains("newer") && !sent.contains("older"), "{sent}");
}

fn any_message() -> impl Strategy<Value = Message> {
    let part = prop_oneof![
        "[a ]{0,2}".prop_map(|text| Part::Text { text }),
        ("[01]?", "[f!]?", prop::sample::select(vec![json!({}), json!("{")]))
            .prop_map(|(id, name, arguments)| Part::Call(ToolCall { id, name, arguments })),
        ("[01]?", any::<bool>()).prop_map(|(call, failed)| Part::Result(ToolResult { call, text: "r".into(), failed })),
    ];
    let author = prop::sample::select(vec![Author::Person, Author::Peer, Author::Host, Author::Model]);
    (author, prop::collection::vec(part, 0..4)).prop_map(|(author, parts)| Message::new(author, parts))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_history_goes_out_well_formed(history in prop::collection::vec(any_message(), 0..10), tools in 0..2_usize) {
        let sent = outgoing(&history, &[timer()][..tools]);
        let (mut awaited, mut ids) = (Vec::new(), std::collections::HashSet::new());
        for pair in sent.windows(2) {
            let (before, role) = (pair[0]["role"].as_str().unwrap(), pair[1]["role"].as_str().unwrap());
            if awaited.is_empty() {
                prop_assert_eq!(role, if matches!(before, "system" | "assistant") { "user" } else { "assistant" });
            } else {
                prop_assert_eq!(&pair[1]["tool_call_id"], awaited.remove(0));
            }
            for call in pair[1]["tool_calls"].as_array().into_iter().flatten() {
                prop_assert!(tools > 0 && ids.insert(call["id"].to_string()) && call["function"]["arguments"].is_object());
                prop_assert!(call["function"]["name"] == "f" || call["function"]["name"] == "unknown");
                awaited.push(&call["id"]);
            }
            prop_assert!(pair[1]["content"] != "" || !awaited.is_empty());
        }
        prop_assert!(sent.len() > 1 && sent[sent.len() - 1]["role"] != "assistant");
    }
}
