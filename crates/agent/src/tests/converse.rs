use std::sync::Mutex;

use futures::{StreamExt, stream};

use super::*;
use crate::Output;
use crate::model::Outputs;

/// Gives its replies in order, and then the last one for ever.
struct Scripted {
    replies: Vec<Vec<Output>>,
    requests: Mutex<Vec<Request>>,
}

fn scripted<const N: usize>(replies: [Vec<Output>; N]) -> Scripted {
    Scripted { replies: replies.into(), requests: Mutex::default() }
}

fn text(text: &str) -> Output {
    Output::Text(text.into())
}

#[async_trait]
impl Model for Scripted {
    fn name(&self) -> &str {
        "scripted"
    }

    async fn stream(&self, request: &Request) -> Result<Outputs, ModelError> {
        let mut requests = self.requests.lock().unwrap();
        let reply = self.replies[requests.len().min(self.replies.len() - 1)].clone();
        requests.push(request.clone());
        Ok(stream::iter(reply).map(Ok).boxed())
    }

    async fn prepare(&self, _: &Request) {}

    async fn check(&self) -> Result<(), ModelError> {
        Ok(())
    }
}

#[tokio::test]
async fn reasoning_split_across_deltas_is_neither_said_nor_recorded() {
    let model = scripted([vec![text("<thi"), text("nk>hmm</th"), text("ink>\n\nHi.")]]);
    let turn = Transcript::of_answer(&model, request("hello")).await;
    assert_eq!(turn.deltas, ["Hi."]);
    assert_eq!(turn.recorded, [Message::from_text(Author::Model, "Hi.")]);
}

#[tokio::test]
async fn a_step_is_recorded_as_said_and_the_model_sees_its_results() {
    let model = scripted([vec![text("One moment."), Output::Call(timer_call("a"))], vec![text("Done.")]]);
    let turn = Transcript::of_answer(&model, request("timer")).await;
    assert_eq!(turn.said(), "One moment.\nDone.");
    assert_eq!(turn.ran, [timer_call("a")]);
    assert_eq!(turn.recorded.iter().map(Message::text).collect::<String>(), turn.said());
    assert_eq!(turn.recorded[1], result("a", "Timer set"));
    assert_eq!(model.requests.lock().unwrap()[1].messages[1..], turn.recorded[..2]);
}

#[tokio::test]
async fn calls_written_as_markup_run_unspoken_and_with_distinct_ids() {
    let written = r#"<tool_call>{"name": "set_timer", "arguments": {"minutes": 5, "sound": "bell"}}</tool_call>"#;
    let model = scripted([vec![text(written), text("\n"), text(written)], vec![text("Done.")]]);
    let turn = Transcript::of_answer(&model, request("two timers")).await;
    assert_eq!(turn.said(), "Done.");
    assert_eq!(turn.ran, [timer_call(&turn.ran[0].id), timer_call(&turn.ran[1].id)]);
    assert_ne!(turn.ran[0].id, turn.ran[1].id);
}

#[tokio::test]
async fn a_bad_call_runs_nothing_and_the_model_learns_why() {
    for (bad, why) in [
        (Output::Call(call("a", "launch", json!({}))), r#"no tool "launch". The tools are ["set_timer"]"#),
        (Output::Call(call("a", "set_timer", json!("{\"minutes\": "))), "valid JSON"),
        (text("<tool_call>{\"name\": set_timer}</tool_call>"), "valid JSON"),
        (Output::Call(call("a", "set_timer", json!({"minutes": "five", "sound": "bell"}))), "arguments/minutes"),
        (Output::Call(call("a", "set_timer", json!({"minutes": 5}))), r#""sound" is a required"#),
    ] {
        let turn = Transcript::of_answer(&scripted([vec![bad], vec![text("Sorry.")]]), request("timer")).await;
        let [Part::Result(result)] = &turn.recorded[1].parts[..] else { panic!("{:?}", turn.recorded) };
        assert!(result.failed && result.text.contains(why), "{result:?}");
        assert_eq!(turn.ran, []);
    }
}

#[tokio::test]
async fn endless_calls_get_a_last_step_without_tools_and_then_an_error() {
    let model = scripted([vec![Output::Call(timer_call("a"))]]);
    let (turn, outcome) = Transcript::of(&model, request("timer")).await;
    assert_eq!(outcome, Err(ModelError::Runaway));
    let offers: Vec<_> = model.requests.lock().unwrap().iter().map(|request| request.tools.len()).collect();
    assert_eq!(offers, [1, 1, 1, 1, 1, 1, 1, 1, 0]);
    assert_eq!(turn.ran.len(), 8);
}

#[tokio::test]
async fn a_flood_of_calls_in_one_reply_runs_none() {
    let (turn, outcome) = Transcript::of(&scripted([vec![Output::Call(timer_call("a")); 100]]), request("go")).await;
    assert_eq!((turn.ran.len(), outcome), (0, Err(ModelError::Runaway)));
}

#[tokio::test]
async fn an_empty_answer_is_an_error() {
    for reply in [vec![], vec![text(" \n")], vec![text("<think>for ever")]] {
        assert_eq!(Transcript::of(&scripted([reply]), request("hello")).await.1, Err(ModelError::Empty));
    }
    let silent_after_a_call = scripted([vec![Output::Call(timer_call("a"))], vec![]]);
    assert_eq!(Transcript::of(&silent_after_a_call, request("timer")).await.1, Err(ModelError::Unreported));
}
