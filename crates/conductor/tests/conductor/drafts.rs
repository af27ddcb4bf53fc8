use clark_protocol::{Category, Command, Input, Reply};

use crate::rig::{Step::*, *};

#[tokio::test]
async fn a_draft_is_answered_early_and_stored_only_at_its_commit() {
    let rig = Rig::new([Say("Far.")]);
    let (mut voice, input, mut watcher) = (rig.conductor.connect(), spoken("How far?"), rig.conductor.watch());
    voice.send(Command::Draft { input: input.clone(), revision: 1 }).await;
    assert_eq!(until(&mut voice, &input, |_| true).await, Reply::Delta { text: "Far.".into() });
    assert!(rig.stored().await.is_empty() && watcher.try_recv().is_err());

    voice.send(Command::Commit { turn: input.turn.clone() }).await;
    until(&mut voice, &input, Reply::is_last).await;
    assert_eq!(rig.stored().await, ["How far?", "Far."]);
}

#[tokio::test]
async fn a_draft_that_is_revised_withdrawn_or_dropped_runs_no_tool_and_leaves_nothing() {
    let rig = Rig::new([Call(Category::LocalWrite), Call(Category::Read), Say("Hello.")]);
    rig.act.leave.add_permits(9);
    let (mut voice, input) = (rig.conductor.connect(), spoken("Do it"));
    voice.send(Command::Draft { input: input.clone(), revision: 1 }).await;
    rig.model_asked(1).await;
    voice.send(Command::Draft { input: Input { text: "Do it now".into(), ..input.clone() }, revision: 2 }).await;
    rig.model_asked(2).await;
    voice.send(Command::Withdraw { turn: input.turn.clone() }).await;
    voice.send(Command::Commit { turn: input.turn }).await;
    voice.send(Command::Draft { input: spoken("act"), revision: 1 }).await;

    rig.ask("Hi.").await;
    drop(voice);
    assert_eq!(rig.stored().await, ["Hi.", "Hello."]);
    assert_eq!(*rig.act.started.borrow(), 0);
}

#[tokio::test]
async fn the_whole_request_replaces_the_half_that_was_cut_in_on() {
    let rig = Rig::new([Stall("It is"), Say("Noon.")]);
    let (mut voice, half) = (rig.conductor.connect(), spoken("What time is it"));
    say(&mut voice, &half).await;
    until(&mut voice, &half, is_delta).await;
    voice.send(Command::Heard { turn: half.turn.clone(), offset: 2 }).await;
    let whole = Input { replaces: Some(half.turn), ..spoken("What time is it in London?") };
    say(&mut voice, &whole).await;
    until(&mut voice, &whole, Reply::is_last).await;
    assert_eq!(rig.shown(), ["What time is it in London?"]);
    assert_eq!(rig.stored().await, ["What time is it in London?", "Noon."]);
}

#[tokio::test]
async fn a_half_that_had_an_effect_stays_in_history() {
    let rig = Rig::new([Say("Done already.")]);
    rig.act.leave.add_permits(1);
    let (mut voice, half) = (rig.conductor.connect(), spoken("act"));
    say(&mut voice, &half).await;
    until(&mut voice, &half, Reply::is_last).await;
    let whole = Input { replaces: Some(half.turn), ..spoken("act quickly") };
    say(&mut voice, &whole).await;
    until(&mut voice, &whole, Reply::is_last).await;
    assert_eq!(rig.shown(), ["act", "(call)", "(result) Acted.", "Acted.", "act quickly"]);
    assert_eq!(rig.stored().await.len(), 6);
}
