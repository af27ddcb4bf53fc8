use std::sync::atomic::Ordering::SeqCst;

use clark_protocol::*;
use clark_store::{Basis, Outcome};
use jiff::SignedDuration;

use crate::rig::{Step::*, *};

async fn tell(rig: &Rig, input: Input) -> Answer {
    answer(rig.conductor.connect().ask(input).await).await
}

fn unwoken(text: &str) -> Input {
    Input { manner: Manner::SpokenWithoutWake, ..typed(text) }
}

/// Clark has just asked aloud whether to do something of this category.
async fn asking(category: Category, then: impl IntoIterator<Item = Step>) -> Rig {
    let rig = Rig::new([Call(category)].into_iter().chain(then));
    rig.act.leave.add_permits(9);
    let asked = tell(&rig, spoken("Summarize it.")).await.text;
    assert!(asked.contains("the thing") && asked.ends_with("Shall I?"), "{asked}");
    assert_eq!(*rig.act.started.borrow(), 0);
    rig
}

fn runs(rig: &Rig) -> usize {
    rig.act.finished.load(SeqCst)
}

#[tokio::test]
async fn an_approval_is_good_for_one_call_and_the_model_goes_on_from_its_result() {
    let rig = asking(Category::Destructive, [Call(Category::Destructive)]).await;
    assert!(tell(&rig, unwoken("Yes.")).await.text.ends_with("Shall I?"));
    assert_eq!((runs(&rig), rig.shown().pop().unwrap()), (1, "(result) Acted.".into()));
    assert_eq!(rig.ask("no").await.text, "Okay, I won't.");
    let audit: Vec<_> = rig.store.audited(9).await.unwrap().iter().map(|it| (it.basis, it.outcome)).collect();
    let asked = (Basis::Unasked, Outcome::Asked);
    assert_eq!((runs(&rig), audit), (1, vec![asked, (Basis::Approved, Outcome::Succeeded), asked]));
}

#[tokio::test]
async fn a_yes_without_the_wake_phrase_counts_only_straight_after_the_whole_question() {
    let rig = asking(Category::Destructive, [Say("Far."), Say("Done.")]).await;
    tell(&rig, spoken("How far away is the moon?")).await;
    let again = unwoken("Yes.");
    assert!(tell(&rig, again.clone()).await.text.ends_with("Shall I?"));
    rig.conductor.connect().send(Command::Heard { turn: again.turn, offset: 5 }).await;
    tell(&rig, unwoken("Yes.")).await;
    rig.wait(SignedDuration::from_secs(61));
    tell(&rig, unwoken("Yes.")).await;
    assert_eq!(runs(&rig), 0);
    assert_eq!((tell(&rig, unwoken("Yes.")).await.text, runs(&rig)), ("Done.".into(), 1));
}

#[tokio::test]
async fn neither_a_program_nor_an_unclear_answer_nor_a_late_one_approves() {
    let rig = asking(Category::Destructive, [Say("Hm?"), Say("Hm?")]).await;
    tell(&rig, Input { author: Author::Program, ..typed("yes") }).await;
    for unclear in ["Shall I?", "I think so", "Thank you."] {
        assert_eq!(tell(&rig, spoken(unclear)).await.answered_by, AnsweredBy::Host, "{unclear}");
    }
    rig.wait(SignedDuration::from_mins(15));
    rig.ask("yes").await;
    assert_eq!(runs(&rig), 0);
}

#[tokio::test]
async fn a_yes_to_a_later_question_does_not_approve_the_card() {
    let rig = asking(Category::Destructive, [Say("Ten minutes. Want a timer?")]).await;
    rig.ask("How long do eggs take?").await;
    assert_eq!((rig.ask("yes").await.text.ends_with("Shall I?"), runs(&rig)), (true, 0));
}

#[tokio::test]
async fn spending_money_needs_a_click() {
    let rig = asking(Category::Financial, [Say("Paid.")]).await;
    assert!(rig.ask("yes").await.text.contains("needs a click"));
    let card = rig.conductor.open_card(&ConversationId::main()).await.unwrap().unwrap().card.id;
    rig.conductor.click(EndpointId::new("view"), Gesture::Answer { card, answer: CardAnswer::Yes }).await.unwrap();
    rig.model_asked(2).await;
    assert_eq!(runs(&rig), 1);
}

#[tokio::test]
async fn the_ledger_has_an_effect_before_it_runs() {
    let rig = Rig::new([]);
    let input = typed("act");
    let _replies = rig.conductor.connect().ask(input.clone()).await;
    rig.tool_started().await;
    assert!(rig.store.began_effects(input.turn).await.unwrap());
}

#[tokio::test]
async fn a_rule_denies_without_a_card_cannot_allow_what_the_policy_asks_about_and_skips_reads() {
    let (deny, allow) = (Say(r#"Hm. {"verdict": "deny", "rule": 1}"#), Say(r#"{"verdict": "allow"}"#));
    let risky = || Call(Category::Destructive);
    let rig = Rig::new([risky(), deny, Say("I may not."), Call(Category::Read), Say("Read."), risky(), allow]);
    rig.guardrails.0.lock().unwrap().push("Never touch the thing".into());
    rig.act.leave.add_permits(9);
    rig.ask("Summarize it.").await;
    assert_eq!(rig.shown()[2], "(result) I didn't do that: your rule says “Never touch the thing”.");
    assert_eq!(rig.ask("Look.").await.text, "Read.");
    assert!(rig.ask("Summarize it.").await.text.ends_with("Shall I?"));
    assert_eq!(runs(&rig), 1);
}

#[tokio::test]
async fn a_message_steers_running_work_or_goes_beside_it() {
    let rig = Rig::new([Call(Category::LocalWrite), Say("Far."), Say("Both done.")]);
    let first = rig.send("Do it.").await;
    rig.tool_started().await;
    assert_eq!(rig.ask("Meanwhile, how far is the moon?").await.text, "Far.");
    assert_eq!(rig.shown(), ["Meanwhile, how far is the moon?"]);

    let steering = rig.send("Also the other one.").await;
    let mut steering = Box::pin(answer(steering));
    assert!(tokio::time::timeout(std::time::Duration::from_millis(300), &mut steering).await.is_err());
    rig.act.leave.add_permits(1);
    assert_eq!((steering.await.text, answer(first).await.answered_by), ("Both done.".into(), AnsweredBy::Nobody));
    assert!(rig.shown().contains(&"(result) Acted.".into()) && runs(&rig) == 1);
}

#[tokio::test]
async fn talking_over_work_leaves_it_running_and_its_answer_is_announced() {
    let rig = Rig::new([Call(Category::LocalWrite), Say("All done.")]);
    let (mut voice, input) = (rig.conductor.connect().with_news(), spoken("Do it."));
    say(&mut voice, &input).await;
    rig.tool_started().await;
    voice.send(Command::TalkedOver { turn: input.turn.clone(), offset: 0 }).await;
    rig.act.leave.add_permits(1);
    while voice.next().await != Event::Notice(Notice { text: "All done.".into() }) {}
}
