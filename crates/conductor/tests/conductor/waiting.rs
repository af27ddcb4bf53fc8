use clark_conductor::ModelState;
use clark_protocol::{AnsweredBy, Reply};
use futures::StreamExt;

use crate::rig::{Step::*, *};

#[tokio::test]
async fn a_request_waits_for_a_loading_model_with_a_cue() {
    let rig = Rig::new([Say("Hello.")]);
    rig.models.send_replace(ModelState::Loading);
    let mut replies = rig.send("Hi.").await;
    assert_eq!(replies.next().await, Some(Reply::Accepted));
    assert_eq!(replies.next().await, Some(Reply::Working));
    rig.models.send_replace(ModelState::Ready(rig.model.clone()));
    assert_eq!(answer(replies).await.text, "Hello.");
}

#[tokio::test]
async fn a_blank_answer_becomes_a_cause() {
    let rig = Rig::new([Say("<think>hmm</think> ")]);
    let answer = rig.ask("Hi.").await;
    assert_eq!(answer.answered_by, AnsweredBy::Nobody);
    assert!(answer.text.contains("model"), "{}", answer.text);
}

#[tokio::test]
async fn a_panic_in_the_model_becomes_a_cause() {
    assert!(Rig::new([]).ask("Hi.").await.text.starts_with("Something went wrong"));
}
