use clark_conductor::ModelState;
use clark_pack::WallClock;
use clark_protocol::{AnsweredBy, Event};
use jiff::ToSpan;

use crate::rig::{Step::*, *};

async fn next_notice(rig: &Rig) -> String {
    let mut news = rig.conductor.connect().with_news();
    rig.models.send_replace(ModelState::Ready(rig.model.clone()));
    tokio::select! {
        () = rig.conductor.attend() => unreachable!(),
        event = news.next() => match event {
            Event::Notice(notice) => notice.text,
            other => panic!("{other:?}"),
        },
    }
}

#[tokio::test]
async fn a_request_asked_twice_with_no_model_is_answered_once_when_one_arrives() {
    let rig = Rig::new([Say("Far.")]);
    rig.models.send_replace(ModelState::Absent("It is 40% downloaded.".into()));
    rig.ask("How far?").await;
    let answer = rig.ask("How far?").await;
    assert_eq!(answer.answered_by, AnsweredBy::Nobody);
    assert!(answer.text.starts_with("It is 40% downloaded. I've kept"));

    assert_eq!(next_notice(&rig).await, "Earlier you asked “How far”. Far.");
    assert_eq!(rig.model.requests.borrow().len(), 1);
    assert!(rig.store.unanswered_turns().await.unwrap().is_empty());
}

#[tokio::test]
async fn an_old_request_is_offered_again_and_not_run() {
    let rig = Rig::new([]);
    rig.models.send_replace(ModelState::Absent("None.".into()));
    rig.ask("Order a pizza.").await;
    rig.clock.set(&rig.clock.now() + 16.minutes());
    assert_eq!(
        next_notice(&rig).await,
        "A while ago I couldn't answer “Order a pizza”. Ask again if you still want it."
    );
}

#[tokio::test]
async fn a_turn_that_crashed_inside_an_effect_is_reported_and_not_run_again() {
    let rig = Rig::new([]);
    let input = typed("act");
    rig.store.begin_turn(input.clone(), rig.clock.now().timestamp(), None).await.unwrap();
    rig.store
        .begin_effect(clark_store::Entry {
            turn: input.turn,
            tool: "act".into(),
            categories: Vec::new(),
            basis: clark_store::Basis::Unasked,
        })
        .await
        .unwrap();
    assert!(next_notice(&rig).await.starts_with("I was shut down partway through “act”."));
    assert_eq!(*rig.act.started.borrow(), 0);
    assert!(rig.store.unanswered_turns().await.unwrap().is_empty());
}

#[tokio::test]
async fn never_mind_drops_a_kept_request() {
    let rig = Rig::new([]);
    rig.models.send_replace(ModelState::Absent("None.".into()));
    rig.ask("Order a pizza.").await;
    assert_eq!(rig.ask("Never mind.").await.text, "Okay, I've dropped that request.");
    assert!(rig.store.unanswered_turns().await.unwrap().is_empty());
}

#[tokio::test]
async fn a_kept_request_is_open_before_it_has_an_effect() {
    let rig = Rig::new([Call(clark_protocol::Category::LocalWrite)]);
    rig.models.send_replace(ModelState::Absent("None.".into()));
    rig.ask("Do it.").await;
    tokio::select! {
        notice = next_notice(&rig) => panic!("{notice}"),
        () = rig.tool_started() => {}
    }
    assert_eq!(rig.store.unanswered_turns().await.unwrap()[0].state, clark_store::TurnState::Open);
}
