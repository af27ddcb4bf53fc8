//! A timer's life, from being set to ringing.

use std::sync::Arc;
use std::time::Duration;

use clark_clock::{Clock, NAME, TimerInfo};
use clark_pack::{AUTOMATIONS, Lifetime, News, Pack, Record, Signal, WallClock};
use clark_protocol::Input;
use serde_json::json;

use crate::{Home, input};

async fn two_timers() -> Home {
    let mut home = Home::new();
    assert_eq!(home.say("set a timer for 5 minutes").await, "Timer set for 5 minutes.");
    assert_eq!(
        home.say("set a timer for 12 minutes for the boiled eggs").await,
        "Boiled eggs timer set for 12 minutes."
    );
    home
}

#[tokio::test]
async fn it_rings_until_it_gives_up_and_is_then_reported_missed_once() {
    let mut home = Home::new();
    home.say("set a pizza timer for 10 minutes").await;
    home.pass(599).await;
    assert!(home.ringing().await.is_empty());

    home.pass(1).await;
    home.pass(299).await;
    assert_eq!(home.ringing().await, ["Your pizza timer is done."]);
    let info = TimerInfo {
        name: Some("pizza".into()),
        seconds: 600,
        due: "2027-03-09T08:15:00Z".into(),
        ringing: true,
        paused: false,
    };
    assert_eq!(home.timers().await, [info]);

    for record in home.jump(1).await {
        home.clock.due(record.clone()).await.unwrap();
        home.clock.due(record).await.unwrap();
    }
    assert_eq!(home.timers().await, []);
    assert_eq!(home.notices().await, ["You missed your pizza timer at 3:15 PM."]);
}

#[tokio::test]
async fn one_that_ended_while_clark_was_down_says_when_and_rings_briefly_if_that_was_long_ago() {
    for (late, said, rings_for) in [(120, "2 minutes", 300), (8 * 3600 + 100, "8 hours", 30)] {
        let mut home = Home::new();
        home.say("one minute timer").await;
        home.clock = Clock::new(home.shared.host(NAME));
        home.pass(60 + late).await;
        home.pass(rings_for - 1).await;
        assert_eq!(home.ringing().await, [format!("Your 1-minute timer ended {said} ago.")]);
        home.pass(1).await;
        assert_eq!(home.timers().await, []);
    }
}

#[tokio::test]
async fn dismissing_removes_only_the_one_that_rings() {
    let home = two_timers().await;
    home.pass(300).await;
    home.stop_ringing().await;
    assert_eq!(home.lengths().await, [720]);
}

#[tokio::test]
async fn cancelling_as_it_falls_due_does_not_bring_it_back() {
    let mut home = Home::new();
    let asked = input("cancel the timer");
    home.say("5 second timer").await;
    let record = home.jump(5).await.remove(0);
    home.say(&asked.text).await;
    home.clock.due(record).await.unwrap();
    assert_eq!(home.timers().await, []);

    for head_start in 0..20 {
        home.say("5 second timer").await;
        let record = home.jump(5).await.remove(0);
        let due = async {
            for _ in 0..head_start % 5 {
                home.timers().await;
            }
            home.clock.due(record).await
        };
        let (answer, due) = tokio::join!(home.call("cancel_timer", json!({}), &asked), due);
        due.unwrap();
        assert_eq!((answer.as_str(), home.timers().await), ("Cancelled your 5-second timer.", vec![]));
    }
}

#[tokio::test]
async fn it_says_how_long_is_left() {
    assert_eq!(Home::new().say("list my timers").await, "You have no timers.");
    assert_eq!(Home::new().hear(&input("how long is left")).await, None);

    let mut home = two_timers().await;
    home.pass(90).await;
    let (short, eggs) = (
        "Your 5-minute timer has 3 minutes and 30 seconds left.",
        "Your boiled eggs timer has 10 minutes and 30 seconds left.",
    );
    for text in [
        "How long is left?",
        "timer status",
        "what timers do I have",
        "how much time is left on my timers",
        "status of the timer",
    ] {
        assert_eq!(home.say(text).await, format!("You have 2 timers. {short} {eggs}"), "{text}");
    }
    for text in [
        "how much longer on the eggs",
        "egg timer status",
        "time left on the 12 minute timer",
        "when will the egg timer go off",
    ] {
        assert_eq!(home.say(text).await, eggs, "{text}");
    }
    assert!(home.say("check the rice timer").await.starts_with("You have no rice timer. You have 2 timers."));
    assert_eq!(home.say("hẹn giờ 5 phút còn bao lâu").await, "Hẹn giờ 5 phút còn 3 phút 30 giây.");
}

#[tokio::test]
async fn it_is_cancelled_by_name_by_length_or_with_all_the_others() {
    for (text, left) in [
        ("Stop the egg timer.", &[300][..]),
        ("cancel the timer called boiled eggs", &[300]),
        ("cancel my five-minute timer", &[720]),
        ("cancel timer for 5 minutes", &[720]),
        ("hủy hẹn giờ 12 phút", &[300]),
        ("cancel all of my timers", &[]),
        ("hủy tất cả các bộ hẹn giờ", &[]),
        ("cancel the rice timer", &[300, 720]),
        ("cancel the 5 minute egg timer", &[300, 720]),
    ] {
        let mut home = two_timers().await;
        home.say(text).await;
        assert_eq!(home.lengths().await, left, "{text}");
    }
}

#[tokio::test]
async fn when_unsure_it_asks_which_one() {
    for (answer, left) in [
        ("The eggs.", &[300][..]),
        ("the second one", &[300]),
        ("the first", &[720]),
        ("5 minute timer", &[720]),
        ("Both.", &[]),
        ("the third one", &[300, 720]),
        ("neither", &[300, 720]),
    ] {
        let mut home = two_timers().await;
        assert_eq!(home.say("cancel the timer").await, "Which one: the 5-minute timer or the boiled eggs timer?");
        home.hear(&input(answer)).await;
        assert_eq!(home.lengths().await, left, "{answer}");
    }
}

#[tokio::test]
async fn both_is_not_taken_for_all_of_three() {
    let mut home = two_timers().await;
    home.say("1 hour timer").await;
    assert!(home.say("cancel both timers").await.starts_with("Which one:"));
}

#[tokio::test]
async fn twins_are_told_apart_by_the_time_left_and_a_ringing_one_needs_no_question() {
    let mut home = Home::new();
    home.say("2 minute timer").await;
    home.pass(60).await;
    home.say("2 minute timer").await;
    let question = "Which one: the 2-minute timer with 1 minute left or the 2-minute timer with 2 minutes left?";
    assert_eq!(home.say("cancel the timer").await, question);
    assert_eq!(home.call("cancel_timer", json!({"name": ""}), &input("drop it")).await, question);

    home.pass(60).await;
    home.say("cancel the timer").await;
    assert_eq!((home.lengths().await, home.ringing().await), (vec![120], vec![]));
}

#[tokio::test]
async fn with_no_length_it_asks_and_keeps_the_name() {
    let mut home = Home::new();
    assert_eq!(home.say("set a timer for the cookies").await, "For how long?");
    assert_eq!(home.say("Um, about twelve minutes.").await, "Cookies timer set for 12 minutes.");
    assert_eq!(home.say("đặt hẹn giờ").await, "Bạn muốn hẹn giờ bao lâu?");
    assert_eq!(home.say("ba phút").await, "Đã hẹn giờ 3 phút.");
    home.say("set a timer").await;
    assert_eq!(home.hear(&input("who wrote Moby Dick")).await, None);
    home.pass(180).await;
    assert_eq!(home.ringing().await, ["Hẹn giờ 3 phút đã hết."]);
}

#[tokio::test]
async fn the_rest_of_a_sentence_replaces_the_timer_that_its_first_half_set() {
    let mut home = two_timers().await;
    let half = input("set a timer for five minutes");
    home.hear(&half).await;
    home.hear(&Input { replaces: Some(half.turn), ..input("Set a timer for five minutes. And thirty seconds.") }).await;
    assert_eq!(home.lengths().await, [300, 330, 720]);
}

#[tokio::test]
async fn with_no_daemon_it_says_that_one_is_needed() {
    let answer = Home::living(Lifetime::OneMessage).say("1 hour timer").await;
    assert_eq!(answer, "Timer set for 1 hour. It needs the daemon running to ring: start it with `clark`.");
}

#[tokio::test]
async fn past_a_limit_it_refuses_and_says_why() {
    let (mut home, asked) = (Home::new(), input("timers"));
    for (text, reason) in [
        ("set a timer for 0 seconds", "at least one second"),
        ("set a timer for -5 minutes", "at least one second"),
        ("set a timer for 7 days and 1 second", "7 days at most"),
        ("set a timer for 99999999999999999999999 hours", "7 days at most"),
        (&format!("set a 1 minute timer called {}", "x".repeat(41)), "40 characters at most"),
    ] {
        assert!(home.say(text).await.contains(reason), "{text}");
    }
    assert!(home.call("set_timer", json!({"duration": "5"}), &asked).await.contains("such as 5 minutes"));
    assert_eq!(home.timers().await, []);

    for _ in 0..100 {
        assert_eq!(
            home.call("set_timer", json!({"duration": "7 days", "name": "Timer"}), &asked).await,
            "Timer set for 7 days."
        );
    }
    assert_eq!(home.say("1 minute timer").await, "You already have 100 timers. Cancel one first.");
    assert_eq!(home.say("cancel all timers").await, "Cancelled 100 timers.");
}

#[tokio::test]
async fn the_schedule_notices_when_the_clock_jumps_eight_hours() {
    let mut home = Home::new();
    home.say("set a timer for 2 hours").await;
    home.say("set a timer for 9 hours").await;
    let mut changes = home.shared.store.watch_records();
    tokio::spawn(clark_jobs::run(home.shared.clone(), vec![Arc::new(Clock::new(home.shared.host(NAME)))]));
    tokio::task::yield_now().await;
    home.time.set(&home.time.now() + Duration::from_secs(8 * 3600));
    changes.changed().await.unwrap();
    let ringing: Vec<_> = home.timers().await.iter().map(|timer| (timer.seconds / 3600, timer.ringing)).collect();
    assert_eq!(ringing, [(2, true), (9, false)]);
}

#[tokio::test]
async fn a_paused_timer_stands_still_across_a_restart() {
    let mut home = two_timers().await;
    home.pass(60).await;
    home.talk(
        "resume =>
         pause the timer => Which one: the 5-minute timer or the boiled eggs timer?
         the first => Your 5-minute timer is paused with 4 minutes left.
         tạm dừng hẹn giờ => Hẹn giờ boiled eggs đang tạm dừng, còn 11 phút.",
    )
    .await;
    home.clock = Clock::new(home.shared.host(NAME));
    home.pass(86_400).await;
    assert!(home.timers().await.iter().all(|timer| timer.paused && !timer.ringing));
    home.talk(
        "add a minute to the eggs => Added. Your boiled eggs timer is paused with 12 minutes left.
         resume the five minute timer => Resumed. Your 5-minute timer has 4 minutes left.",
    )
    .await;
    home.pass(239).await;
    assert!(home.ringing().await.is_empty());
    home.pass(1).await;
    assert_eq!(home.ringing().await, ["Your 5-minute timer is done."]);
}

#[tokio::test]
async fn it_is_lengthened_shortened_restarted_and_snoozed() {
    let mut home = Home::new();
    home.talk(
        "add 5 minutes =>
         add 5 minutes to the timer => You have no timers.
         tea timer for 5 minutes => Tea timer set for 5 minutes.
         Give it two more minutes. => Added. Your tea timer has 7 minutes left.
         extend timer for 1 minute => Added. Your tea timer has 8 minutes left.
         take 30 seconds off the tea timer => Shortened. Your tea timer has 7 minutes and 30 seconds left.
         shorten the timer by an hour => The timer doesn't have that much left, so I haven't changed it.
         add 7 days to the timer => A timer can run for 7 days at most.
         thêm 1 phút vào hẹn giờ => Đã thêm. Hẹn giờ tea còn 8 phút 30 giây.
         restart the timer => Restarted. Your tea timer has 5 minutes left.
         change the timer to 1 minute => Restarted. Your tea timer has 1 minute left.",
    )
    .await;
    home.pass(90).await;
    home.talk("two more minutes => Snoozed for 2 minutes, until 3:08 PM.").await;
    assert!(home.ringing().await.is_empty());
    home.pass(120).await;
    assert_eq!(home.ringing().await, ["Your tea timer is done."]);
}

#[tokio::test]
async fn its_end_is_signalled_once_with_the_turn_that_set_it() {
    let (mut home, asked) = (Home::new(), input("set a pizza timer for 1 minute"));
    home.hear(&asked).await;
    for seconds in [60, 0, 300] {
        home.clock = Clock::new(home.shared.host(NAME));
        home.pass(seconds).await;
    }
    let signal = Signal { kind: "timer".into(), name: Some("pizza".into()), cause: Some(asked.turn) };
    assert_eq!(home.news(AUTOMATIONS).await, [News::Signal(signal)]);
}

#[tokio::test]
async fn the_rest_of_a_sentence_does_not_add_the_time_twice() {
    let (mut home, half) = (Home::new(), input("add a minute to the timer"));
    home.say("5 minute timer").await;
    home.hear(&half).await;
    let whole = Input { replaces: Some(half.turn), ..input("add a minute to the timer, please") };
    assert_eq!(home.hear(&whole).await.unwrap(), "Added. Your 5-minute timer has 6 minutes left.");
}

#[tokio::test]
async fn one_stored_before_timers_could_pause_still_rings() {
    let home = Home::new();
    let ends = "2027-03-09T08:06:00Z";
    let value = json!({"name": "tea", "seconds": 60, "ends": ends, "language": "english", "set_by": "t1"});
    let record = Record { key: "t1/0".into(), value, due: ends.parse().ok(), ringing: None };
    home.shared.host(NAME).change(Vec::new(), vec![record]).await.unwrap();
    home.pass(60).await;
    assert_eq!(home.ringing().await, ["Your tea timer is done."]);
}
