//! Which sentences are captured, and what they are taken to mean. The tables are model-labelled.

use serde_json::json;

use crate::{Home, input};

#[tokio::test]
async fn a_timer_gets_the_length_and_name_that_were_said() {
    let mut home = Home::new();
    for (text, seconds, name) in [
        ("Hey Clark, set a timer for five minutes, please.", 300, None),
        ("Set a 25-minute timer.", 1500, None),
        ("Could you start a pasta timer for an hour and a half?", 5400, Some("pasta")),
        ("Set a 10 minute egg timer", 600, Some("egg")),
        ("Timer, 90 secs.", 90, None),
        ("Set a, uh, timer for, um, two minutes.", 120, None),
        ("pizza timer for 9 minutes", 540, Some("pizza")),
        ("timer 1h30m", 5400, None),
        ("create a timer for 1/2 an hour", 1800, None),
        ("Set a timer for 1 hour, 5 minutes, and 30 seconds called “Slow Roast”.", 3930, Some("slow roast")),
        ("set a timer for the laundry for 45 minutes", 2700, Some("laundry")),
        ("set a timer for 8 minutes and call it mac and cheese", 480, Some("mac and cheese")),
        ("start a timer named round 2 for three minutes", 180, Some("round 2")),
        ("set a second timer for two minutes", 120, None),
        ("set a thirty second timer", 30, None),
        ("set a half hour timer", 1800, None),
        ("I’d like a timer for a quarter of an hour", 900, None),
        ("set an alarm for 20 minutes from now", 1200, None),
        ("wake me up in a couple of hours", 7200, None),
        ("Đặt hẹn giờ mười lăm phút nhé.", 900, None),
        ("hẹn giờ một tiếng rưỡi", 5400, None),
        ("bắt đầu bộ hẹn giờ trong nửa tiếng", 1800, None),
        ("hẹn giờ 7 phút tên là luộc trứng", 420, Some("luộc trứng")),
        ("hẹn giờ cho tôi 2 phút", 120, None),
        ("he\u{323}n giơ\u{300} 5 phu\u{301}t", 300, None),
    ] {
        assert_eq!(home.timer_from(text).await, Some((seconds, name.map(String::from))), "{text}");
    }
}

#[tokio::test]
async fn the_time_and_date_are_told_in_the_language_asked() {
    let mut home = Home::new();
    for (text, answer) in [
        ("Hey Clark, what time is it?", "It's 3:05 PM."),
        ("Do you know what time it is right now?", "It's 3:05 PM."),
        ("Bây giờ là mấy giờ?", "Bây giờ là 3 giờ 5 phút chiều."),
        ("mấy giờ rồi", "Bây giờ là 3 giờ 5 phút chiều."),
        ("What’s the date?", "Today is Tuesday, March 9, 2027."),
        ("is it Friday today", "Today is Tuesday, March 9, 2027."),
        ("what day is tomorrow", "Tomorrow is Wednesday, March 10, 2027."),
        ("what was yesterday's date", "Yesterday was Monday, March 8, 2027."),
        ("what's the day after tomorrow", "In 2 days it will be Thursday, March 11, 2027."),
        ("what day will it be in six days", "In 6 days it will be Monday, March 15, 2027."),
        ("what is the date four weeks from today", "In 28 days it will be Tuesday, April 6, 2027."),
        ("what day was it ten days ago", "10 days ago it was Saturday, February 27, 2027."),
        ("what year is it", "It's 2027."),
        ("what month are we in", "It's March."),
        ("what is the date in 9999999 days", "My calendar only runs from the year 1 to 9999."),
        ("Hôm nay là thứ mấy?", "Hôm nay là thứ Ba, ngày 9 tháng 3 năm 2027."),
        ("ngày mai là ngày bao nhiêu", "Ngày mai là thứ Tư, ngày 10 tháng 3 năm 2027."),
        ("năm ngày nữa là thứ mấy", "5 ngày nữa là Chủ nhật, ngày 14 tháng 3 năm 2027."),
        ("năm nay là năm nào", "Năm nay là năm 2027."),
    ] {
        assert_eq!(home.say(text).await, answer, "{text}");
    }
}

#[tokio::test]
async fn a_sentence_with_anything_more_in_it_is_left_to_the_model() {
    let mut home = Home::new();
    home.say("set a pizza timer for 5 minutes").await;
    for text in [
        "what time does the shop close",
        "what time",
        "what day is Christmas",
        "what day was it",
        "what year was it yesterday tomorrow",
        "what day is it in 3 hours",
        "what is the date of the next election",
        "I want a date",
        "I need time",
        "do you have time",
        "I have a 5 minute timer",
        "I like the timer",
        "give me time",
        "set a timer for 5 minutes and tell me a joke",
        "set a timer for 5 minutes called pizza and play jazz",
        "set a timer for 5 minutes and 10 minutes",
        "set a 5 minute timer for 10 minutes",
        "set a timer for 5 pm",
        "set a timer for tomorrow",
        "set a timer for 10 minutes to turn off the lights",
        "don't set a timer",
        "don't cancel the timer",
        "cancel all timers except pizza",
        "how do I set a timer on my oven",
        "how long is a timer",
        "how much time is left on my lease",
        "five minutes",
        "đừng hẹn giờ 5 phút",
        "",
        &"set a timer for 5 minutes ".repeat(4000),
    ] {
        assert_eq!(home.hear(&input(text)).await, None, "{text}");
    }
}

#[tokio::test]
async fn the_model_can_ask_for_another_zone() {
    let (home, asked) = (Home::new(), input("what time is it in New York"));
    let answer = home.call("get_time", json!({"zone": "America/New_York"}), &asked).await;
    assert_eq!(answer, "It's 3:05 AM on Tuesday in New York.");
    assert!(home.call("get_time", json!({"zone": "Narnia"}), &asked).await.contains("don't know that time zone"));
}

#[tokio::test]
async fn wanting_my_alarm_sets_it_and_a_day_that_cannot_be_placed_is_no_name() {
    Home::new()
        .talk(
            "I want my alarm to go off at 7:45 in the morning => Alarm set for tomorrow at 7:45 AM.
             I need my alarm set for 6 am => Alarm set for tomorrow at 6:00 AM.
             my alarm needs to be set for 5 am => Alarm set for tomorrow at 5:00 AM.
             I need reminders to drink water => When should I remind you?
             give me my reminder for tomorrow => You have no reminders.
             I want my reminder deleted =>
             set an alarm for Christmas at 7 am =>
             set an alarm for sunrise =>
             check my alarm system =>
             cancel my alarm subscription =>
             set a timer for 1:30 =>
             what is time =>",
        )
        .await;
}

#[tokio::test]
async fn a_timer_just_set_can_be_corrected() {
    let mut home = Home::new();
    home.talk("make it 20 minutes =>").await;
    for text in ["is it possible to set a timer for 2 hours", "hẹn giờ nấu cơm 15 phút", "no, I said 50 minutes"]
    {
        home.say(text).await;
    }
    home.talk("make it 5 more minutes =>").await;
    assert_eq!(home.lengths().await, [3000, 7200]);
}

#[tokio::test]
async fn a_named_day_gets_its_date() {
    Home::new()
        .talk(
            "what date is next Friday => In 10 days it will be Friday, March 19, 2027.
             what day is April 1st => In 23 days it will be Thursday, April 1, 2027.
             what is the date going to be on Monday => In 6 days it will be Monday, March 15, 2027.
             what's 5 days from now => In 5 days it will be Sunday, March 14, 2027.
             what date was Monday =>
             what day is February 30th =>",
        )
        .await;
}
