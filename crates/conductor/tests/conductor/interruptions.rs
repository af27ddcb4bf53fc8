use std::sync::atomic::Ordering;

use clark_protocol::{AnsweredBy, Author, Category, Command, Input, Reply};

use crate::rig::{Step::*, *};

#[tokio::test]
async fn the_next_request_holds_only_what_was_heard() {
    for counting in [Say("1, 2, 3, 4, 5, 6, 7, 8."), Stall("1, 2, 3, 4, 5, 6, 7,")] {
        let rig = Rig::new([counting, Say("6.")]);
        let (mut voice, input) = (rig.conductor.connect(), spoken("Count."));
        say(&mut voice, &input).await;
        until(&mut voice, &input, is_delta).await;
        voice.send(Command::Heard { turn: input.turn, offset: "1, 2, 3, 4, 5,".len() }).await;
        rig.ask("Go on.").await;
        assert_eq!(rig.shown(), ["Count.", "1, 2, 3, 4, 5,", "Go on."]);
    }
}

#[tokio::test]
async fn talking_over_a_slow_tool_lets_it_finish_once_and_keeps_calls_paired() {
    let rig = Rig::new([Call(Category::LocalWrite), Say("Not yet."), Say("Yes.")]);
    let (mut voice, input) = (rig.conductor.connect(), spoken("Do it."));
    say(&mut voice, &input).await;
    rig.tool_started().await;
    voice.send(Command::Heard { turn: input.turn.clone(), offset: 0 }).await;
    assert_eq!(rig.ask("Done?").await.text, "Not yet.");
    assert_eq!(rig.shown(), ["Do it.", "Done?"]);

    rig.act.leave.add_permits(9);
    until(&mut voice, &input, Reply::is_last).await;
    assert_eq!(rig.ask("Now?").await.text, "Yes.");
    assert_eq!(rig.shown(), ["Do it.", "(call)", "(result) Acted.", "Done?", "Not yet.", "Now?"]);
    assert_eq!(rig.act.finished.load(Ordering::SeqCst), 1);
}

#[tokio::test]
async fn stop_or_a_new_request_ends_the_persons_reply_but_a_program_does_not() {
    let rig = Rig::new([Stall("Once upon"), Say("Hello."), Stall("Twice upon")]);
    let first = rig.send("A story.").await;
    rig.model_asked(1).await;
    let program = rig.conductor.connect().ask(Input { author: Author::Program, ..typed("Hi.") }).await;
    assert_eq!(answer(program).await.text, "Hello.");
    assert_eq!(rig.stored().await, ["A story.", "Hi.", "Hello."]);

    let second = rig.send("Another.").await;
    assert_eq!(answer(first).await.text, "Once upon (Interrupted.)");
    rig.model_asked(3).await;
    assert_eq!(rig.ask("Stop.").await.text, "Stopped.");
    assert_eq!(answer(second).await.answered_by, AnsweredBy::Nobody);
}

#[tokio::test]
async fn history_is_bounded_and_its_start_seldom_moves() {
    let rig = Rig::new((0..100).map(|_| Say("Yes.")));
    let mut starts = Vec::new();
    for count in 0..100 {
        rig.ask(&format!("Question {count}?")).await;
        assert!((2 * count.min(12) + 1..=49).contains(&rig.shown().len()));
        starts.push(rig.shown().remove(0));
    }
    starts.dedup();
    assert!(starts.len() <= 12, "{starts:?}");
}
