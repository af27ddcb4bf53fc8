use clark_pack::News;
use clark_protocol::TurnId;

use crate::Home;

#[tokio::test]
async fn notices_wait_out_the_quiet_hours_and_are_mentioned_once() {
    let mut home = Home::new();
    home.say("quiet hours from 22:00 to 07:00").await;
    assert_eq!(home.notify(&["before"]).await, ["before"]);
    home.pass(7 * 60).await;
    assert!(home.notify(&["a", "b"]).await.is_empty());
    let late = News::OnRequest { turn: TurnId::random(), text: "Far.".into(), is_answer: true };
    assert_eq!(home.tell([late, News::Passing("I'm listening again.".into())]).await, ["Far."]);
    // The night is an hour short, so this is 6:59.
    assert!(home.pass(7 * 60 + 54).await.is_empty());
    assert_eq!(home.pass(1).await, ["2 notices came while I was keeping quiet. Ask me what you missed."]);
    assert!(home.pass(1).await.is_empty());
    assert_eq!(home.texts().await, ["Far.", "b", "a", "before"]);
}

#[tokio::test]
async fn what_was_read_or_dismissed_meanwhile_is_not_mentioned() {
    let mut home = Home::new();
    let answer = home.say("don't disturb me for an hour").await;
    assert_eq!(answer, "I won't disturb you until 4:05 PM. Alarms and timers still ring.");
    assert!(home.notify(&["read"]).await.is_empty());
    home.say("what did I miss").await;
    assert!(home.notify(&["dismissed"]).await.is_empty());
    home.say("dismiss the latest notice").await;
    assert!(home.pass(60).await.is_empty());
    assert_eq!(home.notify(&["after"]).await, ["after"]);
}

#[tokio::test]
async fn quiet_hours_that_are_ended_early_come_again() {
    let mut home = Home::new();
    home.say("quiet hours 15:00-17:00").await;
    home.notify(&["a"]).await;
    assert_eq!(home.say("you can disturb me now").await, "Do not disturb is off. Quiet hours start again at 3 PM.");
    assert_eq!(home.pass(0).await.len(), 1);
    home.pass(23 * 60).await;
    assert!(home.inbox.is_quiet().await.unwrap());
    assert_eq!(home.say("turn off quiet hours").await, "Quiet hours are off.");
    assert!(!home.inbox.is_quiet().await.unwrap());
}
