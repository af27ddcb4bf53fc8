use clark_protocol::*;
use futures::StreamExt;
use jiff::SignedDuration;
use serde_json::json;

use crate::rig::{Step::*, *};

fn which() -> Step {
    Use(
        "ask_user",
        json!({ "question": "Which project?", "options": ["Website redesign", "Mobile app", "Website backend"] }),
    )
}

async fn asked(then: impl IntoIterator<Item = Step>) -> Rig {
    let rig = Rig::new([which()].into_iter().chain(then));
    rig.ask("Open my project.").await;
    rig
}

async fn open(rig: &Rig) -> Option<Card> {
    rig.conductor.open_card(&ConversationId::main()).await.unwrap().map(|stored| stored.card)
}

async fn click(rig: &Rig, card: &Card, answer: CardAnswer) -> Result<(), RefusalCause> {
    let gesture = Gesture::Answer { card: card.id.clone(), answer };
    rig.conductor.click(EndpointId::new("view"), gesture).await.map_err(|refusal| refusal.cause)
}

const MOBILE: &str = "(note) (The answer to \"Which project?\" is: Mobile app)";

#[tokio::test]
async fn asking_reads_out_the_options_and_ends_the_turn() {
    let rig = Rig::new([which()]);
    let replies: Vec<_> = rig.send("Open my project.").await.collect().await;
    assert!(matches!(&replies[1], Reply::Card { card } if card.kind == CardKind::Single));
    let text = "Which project?\n1: Website redesign.\n2: Mobile app.\n3: Website backend.";
    assert_eq!(replies.last(), Some(&Reply::Done(Answer { text: text.into(), answered_by: AnsweredBy::Model })));
    assert_eq!(rig.stored().await.last().unwrap(), text);
}

#[tokio::test]
async fn words_and_a_click_tell_the_model_the_same() {
    let rig = asked([Say("Opened."), which(), Say("Opened.")]).await;
    rig.ask("the second one").await;
    assert_eq!(rig.shown().last().unwrap(), MOBILE);
    assert_eq!(open(&rig).await, None);

    rig.ask("Again.").await;
    click(&rig, &open(&rig).await.unwrap(), CardAnswer::Options(vec![1])).await.unwrap();
    rig.model_asked(4).await;
    assert_eq!(rig.shown().last().unwrap(), MOBILE);
}

#[tokio::test]
async fn the_first_answer_wins_even_over_one_that_was_drafted_earlier() {
    let rig = asked([Say("For the draft."), Say("For the click.")]).await;
    let (card, mut voice, input) = (open(&rig).await.unwrap(), rig.conductor.connect(), spoken("number three"));
    voice.send(Command::Draft { input: input.clone(), revision: 1 }).await;
    rig.model_asked(2).await;
    assert_eq!(click(&rig, &card, CardAnswer::Options(vec![1])).await, Ok(()));
    assert_eq!(click(&rig, &card, CardAnswer::Options(vec![0])).await, Err(RefusalCause::Stale));
    voice.send(Command::Commit { turn: input.turn.clone() }).await;
    assert!(matches!(until(&mut voice, &input, Reply::is_last).await, Reply::Refused(_)));
    assert!(!rig.stored().await.contains(&"number three".into()));
}

#[tokio::test]
async fn a_correction_that_comes_after_a_pause_replaces_the_answer() {
    let rig = asked([Say("The first."), Say("The second.")]).await;
    let half = spoken("the first one");
    answer(rig.conductor.connect().ask(half.clone()).await).await;
    let whole = Input { replaces: Some(half.turn), ..spoken("the first one, no wait, the second") };
    answer(rig.conductor.connect().ask(whole).await).await;
    assert_eq!(rig.shown().last().unwrap(), MOBILE);
    assert!(!rig.shown().concat().contains("is: Website redesign"));
}

#[tokio::test]
async fn an_unclear_answer_is_asked_about_with_no_model() {
    let rig = asked([Say("Opened.")]).await;
    assert_eq!(rig.ask("the website").await.text, "Do you mean Website redesign, or Website backend?");
    assert!(rig.ask("what were the options again?").await.text.contains("2: Mobile app."));
    rig.ask("back end").await;
    assert!(rig.shown().last().unwrap().ends_with("is: Website backend)"));
}

#[tokio::test]
async fn stop_phrases_and_other_requests_are_not_swallowed_and_never_mind_closes_it() {
    let rig = asked([Say("Far.")]).await;
    rig.act.leave.add_permits(1);
    for (said, answered) in [("stop", "Okay."), ("act", "Acted."), ("How far away is the moon?", "Far.")] {
        assert_eq!(rig.ask(said).await.text, answered);
        assert!(open(&rig).await.is_some(), "{said}");
    }
    assert_eq!(rig.ask("never mind").await.text, "Okay, never mind.");
    assert_eq!(open(&rig).await, None);
}

#[tokio::test]
async fn a_card_expires_after_fifteen_minutes() {
    let rig = asked([Say("The second what?")]).await;
    let card = open(&rig).await.unwrap();
    rig.wait(SignedDuration::from_secs(15 * 60 - 1));
    assert!(open(&rig).await.is_some());
    rig.wait(SignedDuration::from_secs(1));
    assert_eq!(click(&rig, &card, CardAnswer::Options(vec![1])).await, Err(RefusalCause::Stale));
    rig.ask("the second one").await;
    assert_eq!(rig.shown().last().unwrap(), "the second one");
}

#[tokio::test]
async fn a_click_must_be_one_of_the_cards_answers_and_a_program_cannot_answer_for_the_person() {
    let rig = asked([Say("Hm?")]).await;
    let card = open(&rig).await.unwrap();
    for wrong in [CardAnswer::Options(vec![3]), CardAnswer::Options(vec![0, 1]), CardAnswer::Yes] {
        assert_eq!(click(&rig, &card, wrong).await, Err(RefusalCause::Stale));
    }
    answer(rig.conductor.connect().ask(Input { author: Author::Program, ..typed("the second one") }).await).await;
    assert_eq!(open(&rig).await, Some(card));
}

#[tokio::test]
async fn a_qualified_yes_is_passed_on_as_no_yes_and_a_free_answer_as_it_is() {
    let confirm = Use("ask_user", json!({ "question": "Delete them?", "kind": "confirm" }));
    let rig = Rig::new([confirm, Use("ask_user", json!({ "question": "How old?" })), Say("Fine.")]);
    assert_eq!(rig.ask("Tidy up.").await.text, "Delete them?\nYes or no?");
    rig.ask("yes but only the old ones").await;
    assert!(rig.shown().last().unwrap().contains("not a plain yes"));
    rig.ask("a year or more").await;
    assert_eq!(rig.shown().last().unwrap(), "(note) (This answers your question: How old?)");
}

#[tokio::test]
async fn a_bad_question_goes_back_to_the_model() {
    let rig = Rig::new([Use("ask_user", json!({ "question": "Which?", "options": ["Tea", "tea"] })), Say("Sorry.")]);
    assert_eq!(rig.ask("Ask me.").await.text, "Sorry.");
    assert_eq!(rig.shown().last().unwrap(), "(result) The option \"tea\" is there twice.");
    assert_eq!(open(&rig).await, None);
}

#[tokio::test]
async fn an_answer_that_is_taken_back_in_the_same_breath_leaves_the_card_open() {
    let rig = asked([Say("The second.")]).await;
    let half = spoken("the second one");
    answer(rig.conductor.connect().ask(half.clone()).await).await;
    answer(rig.conductor.connect().ask(Input { replaces: Some(half.turn), ..spoken("the second one, no wait") }).await)
        .await;
    assert!(open(&rig).await.is_some());
}

#[tokio::test]
async fn a_program_can_neither_displace_the_persons_card_nor_clear_their_conversation() {
    let rig = asked([Use("ask_user", json!({ "question": "Mine?" })), Say("Later, then.")]).await;
    for text in ["Ask me.", "/new"] {
        answer(rig.conductor.connect().ask(Input { author: Author::Program, ..typed(text) }).await).await;
    }
    assert_eq!(open(&rig).await.unwrap().question, "Which project?");
    assert_eq!(rig.store.current_turns(ConversationId::main(), 9).await.unwrap().len(), 3);
}
