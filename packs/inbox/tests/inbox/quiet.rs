use clark_inbox::QuietHours;
use clark_pack::{News, Pack, Phrase};
use clark_protocol::TurnId;

use crate::{Home, input};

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
    assert_eq!(home.say("you can disturb me now").await, "Do not disturb is off. Quiet hours start again at 3:00 PM.");
    assert_eq!(home.pass(0).await.len(), 1);
    home.pass(23 * 60).await;
    assert!(home.inbox.is_quiet().await.unwrap());
    assert_eq!(home.say("turn off quiet hours").await, "Quiet hours are off.");
    assert!(!home.inbox.is_quiet().await.unwrap());
}

#[tokio::test]
async fn the_hours_that_were_meant_are_said_back() {
    for (said, meant) in [
        ("quiet hours from 10 pm to 7", "from 10:00 PM to 7:00 AM"),
        ("quiet hours from ten to seven", "from 10:00 PM to 7:00 AM"),
        ("Quiet hours, 10.30 p.m. to 6 a.m.", "from 10:30 PM to 6:00 AM"),
        ("set quiet hours from midnight to 8", "from 12:00 AM to 8:00 AM"),
        ("quiet hours from noon to 2", "from 12:00 PM to 2:00 PM"),
        ("quiet hours from 9 am to 5", "from 9:00 AM to 5:00 PM"),
        ("don't disturb me until 5", "until 5:00 PM."),
        ("don't disturb me between 4 and 6", "from 4:00 PM until 6:00 PM."),
        ("don't disturb me from 2 to 4", "you until 4:00 PM."),
        ("don't disturb me for two days", "until Monday at 4:05 PM."),
        ("quiet hours from 7 pm to 7 pm", "I changed nothing."),
        ("don't disturb me for 900 days", "I changed nothing."),
    ] {
        let answer = Home::new().say(said).await;
        assert!(answer.contains(meant), "{said}: {answer}");
    }
}

#[tokio::test]
async fn missing_hours_are_asked_for() {
    let home = Home::new();
    let Some(Phrase::Ask { state, .. }) = home.inbox.phrase("turn on quiet hours", None).await else { panic!() };
    assert_eq!(home.inbox.phrase("11 to 6", None).await, None);
    home.follow(home.inbox.phrase("11 to 6", Some(&state)).await, &input("11 to 6")).await;
    assert_eq!(home.say("what are my quiet hours").await, "Quiet hours are from 11:00 PM to 6:00 AM every day.");
}

#[test]
fn the_setting_takes_what_is_clear_and_refuses_the_rest() {
    let read = |text: &str| text.parse::<QuietHours>().ok().map(|hours| hours.to_string());
    for text in ["22:00-07:00", "22:00 - 7:00", "22-7", "10pm–7am", "10 PM to 7 AM", "22.00-07.00", "22h-7h"] {
        assert_eq!(read(text).as_deref(), Some("22:00-07:00"), "{text}");
    }
    for text in ["", "10-7", "22:00", "22:00-22:00", "25:00-07:00", "22:00-07:00-09:00", "late-early"] {
        assert_eq!(read(text), None, "{text}");
    }
}
