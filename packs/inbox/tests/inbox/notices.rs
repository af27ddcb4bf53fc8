use clark_inbox::{Waiting, WaitingKind};
use clark_pack::{INBOX, News, Pack, WallClock};
use clark_protocol::{Author, Input};

use crate::{Home, input};

#[tokio::test]
async fn a_notice_is_announced_once_and_listed_after_what_waits() {
    let mut home = Home::new();
    assert_eq!(home.say("what's in my inbox?").await, "Your inbox is empty.");
    assert_eq!(home.notify(&["The build passed", "It\nrains."]).await, ["The build passed", "It\nrains."]);
    assert_eq!(home.tell([News::Passing("I'm listening again.".into())]).await.len(), 1);
    assert!(home.pass(24 * 60).await.is_empty());
    let waiting = Waiting { kind: WaitingKind::Approval, text: "Shall I?".into(), at: home.time.now().timestamp() };
    home.settings.waiting.lock().unwrap().push(waiting);
    assert_eq!(
        home.say("what's in my inbox?").await.split("\n\n").collect::<Vec<_>>(),
        [
            "Waiting for your approval: Shall I?",
            "Your inbox has 2 notices.",
            "Number 1, yesterday at 3:05 PM: It rains.",
            "Number 2, yesterday at 3:05 PM: The build passed."
        ]
    );
}

#[tokio::test]
async fn notify_goes_through_the_inbox() {
    let mut home = Home::new();
    let mut changes = home.shared.store.watch_records();
    home.shared.notify("Task 1 is done.".into());
    changes.changed().await.unwrap();
    assert_eq!(home.pass(0).await, ["Task 1 is done."]);
    assert_eq!(home.texts().await, ["Task 1 is done."]);
}

#[tokio::test]
async fn what_was_missed_is_read_five_at_a_time_and_once() {
    let mut home = Home::new();
    home.notify(&["a", "b", "c", "d", "e", "f", "g"]).await;
    assert!(home.say("what did I miss").await.ends_with("c.\n\nSay “more notices” for the other 2."));
    assert!(
        home.say("more notices").await.ends_with("Number 6, today at 3:05 PM: b.\n\nNumber 7, today at 3:05 PM: a.")
    );
    assert_eq!(home.say("what did I miss").await, "Nothing new. Your inbox has 7 notices from before.");
}

#[tokio::test]
async fn a_dismissal_can_be_undone_for_five_minutes() {
    let mut home = Home::new();
    home.notify(&["Boiler service due", "b", "c"]).await;
    assert!(home.say("dismiss notice 4").await.contains("dismissed nothing"));
    home.say("dismiss the notice about the boiler").await;
    home.pass(1).await;
    let clearing = input("clear my inbox");
    assert!(home.hear(&clearing).await.starts_with("Dismissed 2 notices."));
    let taking_back = home.inbox.take_back(&clearing.turn).await;
    assert_eq!(home.follow(taking_back, &input("undo")).await, "I've brought back 2 notices.");

    home.say("xóa thông báo mới nhất").await;
    home.pass(4).await;
    assert_eq!(home.say("bring it back").await, "I've brought back 1 notice.");
    assert_eq!(home.say("restore my notices").await, "No notice was dismissed in the last five minutes.");
    assert_eq!(home.inbox.phrase("bring it back", None).await, None);
    assert_eq!(home.texts().await, ["c", "b"]);
    assert_eq!(home.shared.store.records(INBOX).await.unwrap().len(), 2);
}

#[tokio::test]
async fn a_request_cut_in_two_dismisses_what_the_whole_names() {
    let mut home = Home::new();
    home.notify(&["d", "c", "b", "a"]).await;
    let half = input("dismiss notice one");
    home.hear(&half).await;
    home.hear(&Input { replaces: Some(half.turn), ..input("dismiss notice one and three") }).await;
    assert_eq!(home.texts().await, ["b", "d"]);
}

#[tokio::test]
async fn dismiss_that_means_a_notice_only_just_after_one() {
    let mut home = Home::new();
    home.notify(&["old"]).await;
    home.pass(10).await;
    assert_eq!(home.inbox.phrase("dismiss that", None).await, None);
    home.notify(&["new"]).await;
    home.say("dismiss that").await;
    assert_eq!(home.texts().await, ["old"]);
}

#[tokio::test]
async fn a_program_can_read_and_changes_nothing() {
    let mut home = Home::new();
    home.notify(&["a"]).await;
    let program = |text| Input { author: Author::Program, ..input(text) };
    assert!(home.hear(&program("what did I miss")).await.ends_with("a."));
    for text in ["clear my inbox", "do not disturb"] {
        assert!(home.hear(&program(text)).await.contains("only the person"));
    }
    assert!(home.say("what did I miss").await.ends_with("a."));
}

#[tokio::test]
async fn the_inbox_is_bounded_in_number_size_and_age() {
    let mut home = Home::new();
    let announced = home.tell((0..1000).map(|number| News::Notice(number.to_string()))).await;
    assert_eq!((announced.len(), &*announced[10]), (11, "And 990 more in your inbox."));
    home.pass(24 * 60).await;
    home.notify(&[&"ư".repeat(50_000)]).await;
    let texts = home.texts().await;
    assert_eq!((texts.len(), texts[0].chars().count(), &*texts[1], &*texts[199]), (200, 2001, "999", "801"));
    home.pass(29 * 24 * 60).await;
    assert_eq!(home.shared.store.records(INBOX).await.unwrap().len(), 1);
}
