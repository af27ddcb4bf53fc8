//! An alarm's life. The sentences are model-labelled.

use clark_clock::{Clock, NAME};
use clark_pack::{Pack, Phrase};
use clark_protocol::{Author, Input};
use serde_json::json;

use crate::{Home, input};

const DAY: u64 = 86_400;

async fn weekdays_at_seven() -> Home {
    let mut home = Home::new();
    home.talk("wake me at 7 every weekday => Alarm set for every weekday at 7:00 AM, starting tomorrow.").await;
    home
}

async fn take_back(home: &Home, asked: &Input) -> Option<String> {
    let Phrase::Call { tool, arguments } = home.clock.take_back(&asked.turn).await? else { return None };
    Some(home.call(tool, arguments, &input("cancel that")).await)
}

#[tokio::test]
async fn the_time_that_was_understood_is_said_back() {
    Home::new()
        .talk(
            "Set an alarm for 7. => Alarm set for today at 7:00 PM.
             Wake me up at 7. => Alarm set for tomorrow at 7:00 AM.
             On Friday, set my alarm for a quarter to six. => Alarm set for Friday at 5:45 AM.
             set a Gym alarm for 6.15 a.m. on Mondays => Alarm set for every Monday at 6:15 AM, starting on Monday: Gym.
             set an alarm for 9 pm to take my pills => Alarm set for today at 9:00 PM: take my pills.
             set alarms for 6, 6:30 and 7 am on Saturday => Alarms set for Saturday at 6:00 AM, for Saturday at 6:30 AM and for Saturday at 7:00 AM.
             I need an alarm at 11 and another at 1 pm => Alarms set for tomorrow at 11:00 AM and for tomorrow at 1:00 PM.
             set one alarm for 8 pm and one for 9 pm => Alarms set for today at 8:00 PM and for today at 9:00 PM.
             set alarms for 4, 10 and 11 pm => Alarms set for today at 4:00 PM, for today at 10:00 PM and for today at 11:00 PM.
             turn off the smoke alarm =>
             Đặt báo thức 6 giờ rưỡi sáng mai. => Đã đặt báo thức lúc 6 giờ 30 phút sáng ngày mai.
             gọi tôi dậy lúc 5h45 mỗi ngày => Đã đặt báo thức lúc 5 giờ 45 phút sáng hằng ngày, bắt đầu ngày mai.
             hẹn giờ 7 giờ sáng => Đã đặt báo thức lúc 7 giờ sáng ngày mai.
             how do I set an alarm on my watch =>
             don't set an alarm for 7 =>
             set an alarm for 7 and turn off the lights =>
             set an alarm for 7 to turn off the lights =>
             set an alarm for an hour before sunrise =>
             my alarm went off at 7 =>
             I wake up at 7 =>",
        )
        .await;
}

#[tokio::test]
async fn it_asks_for_what_is_missing() {
    Home::new()
        .talk(
            "set an alarm => At what time?
             Um, 6.30 in the morning. => Alarm set for tomorrow at 6:30 AM.
             wake me up on Saturday morning => At what time?
             eight => Alarm set for Saturday at 8:00 AM.
             set an alarm for today at 9 am => That time has passed. When should it be?
             tomorrow => At what time?
             9 => Alarm set for tomorrow at 9:00 AM.
             đặt báo thức => Lúc mấy giờ?
             19:30 => Đã đặt báo thức lúc 7 giờ 30 phút tối hôm nay.
             set an alarm => At what time?
             who wrote Moby Dick =>",
        )
        .await;
    Home::at("2027-03-10T00:30[UTC]")
        .talk(
            "wake me tomorrow at 7 => It's past midnight. Do you mean today or tomorrow?
             this morning => Alarm set for today at 7:00 AM.
             wake me tomorrow at 8 => It's past midnight. Do you mean today or tomorrow?
             tomorrow => Alarm set for tomorrow at 8:00 AM.",
        )
        .await;
}

#[tokio::test]
async fn it_is_listed_moved_skipped_and_cancelled() {
    let mut home = weekdays_at_seven().await;
    home.talk(
        "set an alarm for 8 on Saturday => Alarm set for Saturday at 8:00 AM.
         no, make it 9:30 => Moved your alarm to Saturday at 9:30 AM.
         what alarms do I have => You have 2 alarms. Every weekday at 7:00 AM. On Saturday at 9:30 AM.
         when is my next alarm => Your next alarm is tomorrow at 7:00 AM.
         move my alarm to 6:45 => Which one: every weekday at 7:00 AM, or on Saturday at 9:30 AM?
         the weekday one => Moved your alarm to every weekday at 6:45 AM.
         push my 6:45 alarm back 15 minutes => Moved your alarm to every weekday at 7:00 AM.
         skip my next alarm => I'll skip your alarm tomorrow at 7:00 AM. It's next on Thursday at 7:00 AM.
         cancel Friday's alarm => I'll skip your alarm on Friday at 7:00 AM. It's next on Thursday at 7:00 AM.
         move Thursday's alarm to 8 => Moved your alarm to Thursday at 8:00 AM, just this once.
         cancel my alarm for Saturday => Cancelled your alarm for Saturday at 9:30 AM.
         hủy báo thức 8 giờ => Đã hủy báo thức lúc 8 giờ sáng thứ Năm.
         what time is my alarm set for => You have one alarm for every weekday at 7:00 AM. It's next on Monday at 7:00 AM.
         delete all my alarms => Cancelled your alarm for every weekday at 7:00 AM.
         do I have any alarms => You have no alarms.",
    )
    .await;
}

#[tokio::test]
async fn an_alarm_after_a_delay_is_a_timer_that_answers_to_the_name() {
    Home::new()
        .talk(
            "set an alarm for 20 minutes => Timer set for 20 minutes, until 3:25 PM.
             when is my alarm => Your 20-minute timer has 20 minutes left.
             cancel the alarm => Cancelled your 20-minute timer.",
        )
        .await;
}

#[tokio::test]
async fn stopping_or_snoozing_one_morning_leaves_the_next() {
    let mut home = weekdays_at_seven().await;
    home.talk("five more minutes =>\nsnooze => There's nothing to snooze.").await;
    home.go_to("2027-03-10T07:00[+07:00]").await;
    assert_eq!(home.ringing().await, ["This is your 7:00 AM alarm."]);
    home.talk("Snooze. => Snoozed for 10 minutes, until 7:10 AM.").await;
    home.pass(599).await;
    assert!(home.ringing().await.is_empty());
    home.pass(1).await;
    home.talk("five more minutes => Snoozed for 5 minutes, until 7:15 AM.").await;
    home.talk("cancel the alarm => Cancelled your snoozed alarm for today at 7:15 AM.").await;
    home.go_to("2027-03-11T07:00[+07:00]").await;
    assert_eq!(home.ringing().await.len(), 1);
    home.stop_ringing().await;
    home.pass(600).await;
    assert_eq!((home.ringing().await, home.notices().await), (vec![], vec![]));
    home.talk("next alarm => Your next alarm is tomorrow at 7:00 AM.").await;
}

#[tokio::test]
async fn a_missed_one_is_reported_once_and_missed_repeats_collapse() {
    let mut home = weekdays_at_seven().await;
    home.go_to("2027-03-10T07:00[+07:00]").await;
    for seconds in [300, 0, 3600] {
        home.clock = Clock::new(home.shared.host(NAME));
        home.pass(seconds).await;
    }
    assert_eq!(home.notices().await, ["You missed your alarm at 7:00 AM."]);

    home.pass(30 * DAY).await;
    assert_eq!(home.notices().await, ["You missed your alarm at 7:00 AM on March 11, and its repeats since."]);
    assert!(home.ringing().await.is_empty());

    home.go_to("2027-05-03T07:05[+07:00]").await;
    assert_eq!((home.ringing().await.len(), home.notices().await), (1, vec![]));
}

#[tokio::test]
async fn it_follows_the_person_to_another_zone_and_rings_once_a_day() {
    let mut home = weekdays_at_seven().await;
    home.say("remind me in 10 hours to land").await;
    home.go_to("2027-03-09T17:15[Asia/Tokyo]").await;
    home.talk("when is my next reminder => Your next reminder is tomorrow at 3:05 AM: land.").await;
    home.go_to("2027-03-10T07:00[Asia/Tokyo]").await;
    assert_eq!(home.ringing().await, ["This is your 7:00 AM alarm."]);
    home.stop_ringing().await;
    for moment in [
        "2027-03-10T06:00[Asia/Ho_Chi_Minh]",
        "2027-03-10T07:00[Asia/Ho_Chi_Minh]",
        "2027-03-11T06:59[Asia/Ho_Chi_Minh]",
    ] {
        home.go_to(moment).await;
        assert!(home.ringing().await.is_empty(), "{moment}");
    }
    home.pass(60).await;
    assert_eq!(home.ringing().await.len(), 1);
}

#[tokio::test]
async fn a_change_is_taken_back_unless_it_has_rung_since() {
    let mut home = weekdays_at_seven().await;
    let (cancel, set) = (input("cancel all alarms"), input("set an alarm for 3:06 pm"));
    home.hear(&cancel).await;
    assert_eq!(take_back(&home, &cancel).await.unwrap(), "Okay, it's back as it was.");
    home.hear(&set).await;
    assert_eq!(take_back(&home, &set).await.unwrap(), "Cancelled your alarm for today at 3:06 PM.");
    home.talk("next alarm => Your next alarm is tomorrow at 7:00 AM.").await;
    home.hear(&set).await;
    home.pass(60).await;
    assert_eq!(take_back(&home, &set).await, None);
}

#[tokio::test]
async fn a_program_cannot_touch_the_persons_alarms_or_use_up_the_room() {
    let mut home = weekdays_at_seven().await;
    let program = |text| Input { author: Author::Program, ..input(text) };
    for text in [
        "cancel all alarms",
        "move my alarm to 9",
        "skip my next alarm",
        "set an alarm for 3 am every day",
        "remind me every minute to buy",
    ] {
        assert!(home.hear(&program(text)).await.unwrap().starts_with("Only the person"), "{text}");
    }
    let mut answer = String::new();
    for count in 0..=50 {
        answer = home.call("set_reminder", json!({"when": "at 5 pm", "text": count.to_string()}), &program("")).await;
    }
    assert_eq!(answer, "You already have 50 alarms and reminders. Cancel one first.");
    home.talk("wake me at 6 => Alarm set for tomorrow at 6:00 AM.").await;
    assert_eq!(home.hear(&program("cancel all reminders")).await.unwrap(), "Cancelled 50 reminders.");
}

#[tokio::test]
async fn a_model_is_told_what_is_wrong_with_its_arguments() {
    let (home, asked) = (Home::new(), input("please do"));
    for (tool, arguments, answer) in [
        ("set_alarm", json!({"when": "2027-03-12T06:30:00", "name": ""}), "Alarm set for Friday at 6:30 AM."),
        ("set_alarm", json!({"when": "Friday 6:30 am"}), "Alarm set for Friday at 6:30 AM."),
        ("list_alarms", json!({}), "You have one alarm"),
        ("set_alarm", json!({"when": "dawn"}), "I need a time such as"),
        ("set_alarm", json!({"when": "every 5 seconds"}), "It can repeat once a minute at most."),
        ("set_reminder", json!({"when": "tomorrow", "text": "x"}), "At what time?"),
        ("set_reminder", json!({"when": "at 5", "text": " "}), "What should I remind you about?"),
        ("set_reminder", json!({"when": "at 5", "text": "x".repeat(501)}), "Its text can have 500 characters at most."),
        ("change_alarm", json!({"action": "move"}), "At what time?"),
        ("change_alarm", json!({"action": "move", "to": "yesterday"}), "That time has passed."),
        ("change_alarm", json!({"action": "cancel", "when": "dawn"}), "You have no alarms or reminders like that."),
        ("change_alarm", json!({"action": "cancel", "when": "6:30"}), "Cancelled your alarm for Friday at 6:30 AM."),
    ] {
        let got = home.call(tool, arguments, &asked).await;
        assert!(got.starts_with(answer), "{got}");
    }
}

#[tokio::test]
async fn each_example_of_its_abilities_is_captured() {
    let home = Home::new();
    for example in home.clock.abilities().iter().flat_map(|it| [it.english[1], it.vietnamese[1]]) {
        assert!(matches!(home.clock.phrase(example, None).await, Some(Phrase::Call { .. })), "{example}");
    }
}

#[tokio::test]
async fn requests_hold_as_whisper_wrote_them() {
    let mut home = Home::new();
    home.talk(
        "Set an alarm for 730. => Alarm set for today at 7:30 PM.
         Wait me up at 6.45 tomorrow morning. => Alarm set for tomorrow at 6:45 AM.
         Set an alarm for 605 p.m. => Alarm set for today at 6:05 PM.
         Set alarms for 6 and 615 and M. => Alarms set for tomorrow at 6:00 AM and for tomorrow at 6:15 AM.
         Cancel might 6 o'clock alarm. => Cancelled your alarm for tomorrow at 6:00 AM.
         Remind me to call mom at 5.30pm. => I'll remind you today at 5:30 PM: call mom.
         Remind me at 10 to 4 to leave. => I'll remind you today at 3:50 PM: leave.
         Set a timer for 10 minutes. => Timer set for 10 minutes.
         Pours the timer. => Your 10-minute timer is paused with 10 minutes left.",
    )
    .await;
    home.go_to("2027-03-09T18:05[+07:00]").await;
    home.talk("Snews for 10 minutes. => Snoozed for 10 minutes, until 6:15 PM.").await;
}
