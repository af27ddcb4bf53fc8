//! Reminders, from the sentence to the notice. The sentences are model-labelled.

use clark_protocol::Input;

use crate::{Home, input};

#[tokio::test]
async fn the_time_is_parted_from_the_text_which_keeps_its_spelling() {
    Home::new()
        .talk(
            "Remind me to email Dr. O'Neil at 5, please. => I'll remind you today at 5:00 PM: email Dr. O'Neil.
             Tomorrow, remind me to renew my iCloud plan at 9.30. => I'll remind you tomorrow at 9:30 AM: renew my iCloud plan.
             remind me at 5 that the train is at 6 => I'll remind you today at 5:00 PM: the train is at 6.
             remind me to call Ann at 6 about the party => I'll remind you today at 6:00 PM: call Ann about the party.
             remind me about movie night at 8 => I'll remind you today at 8:00 PM: movie night.
             remind me tonight to say thank you => I'll remind you today at 8:00 PM: say thank you.
             remind me to buy 12 eggs on Friday morning, thanks => I'll remind you on Friday at 9:00 AM: buy 12 eggs.
             set a reminder to stretch every 2 hours => I'll remind you every 2 hours, starting today at 5:05 PM: stretch.
             Nhắc tôi gọi cho Mai lúc 5 giờ chiều nhé. => Tôi sẽ nhắc bạn lúc 5 giờ chiều hôm nay: gọi cho Mai.
             8 giờ kém 15 sáng mai nhắc tôi ăn sáng => Tôi sẽ nhắc bạn lúc 7 giờ 45 phút sáng ngày mai: ăn sáng.
             remind me who won the cup =>
             remind me of the capital of Peru =>
             remind me how to tie a tie =>
             remind me to buy milk when I get home =>
             remind me to leave an hour before the meeting at 3 =>
             remind me to drink water every hour until 5 =>
             remind me at 5 to cook and at 6 to eat =>
             remind me to call Bob at 5 and set a timer for 3 minutes =>
             that reminds me of a song =>",
        )
        .await;
}

#[tokio::test]
async fn it_asks_for_a_missing_time_or_text() {
    Home::new()
        .talk(
            "remind me to pay the rent before Friday => When should I remind you?
             on Thursday => At what time?
             half past ten => I'll remind you on Thursday at 10:30 AM: pay the rent before Friday.
             add a reminder => What should I remind you about?
             To feed Miso. => When should I remind you?
             in 20 minutes => I'll remind you today at 3:25 PM: feed Miso.
             remind me about something tomorrow at 8 => What should I remind you about?
             The MOT. => I'll remind you tomorrow at 8:00 AM: The MOT.
             tạo lời nhắc => Bạn muốn tôi nhắc việc gì?
             tưới cây lúc 6 giờ chiều => Tôi sẽ nhắc bạn lúc 6 giờ tối hôm nay: tưới cây.
             add a reminder => What should I remind you about?
             how far is the moon =>
             do I have any reminders tomorrow => You have one reminder for tomorrow at 8:00 AM: The MOT.
             cancel my reminder to feed Miso => Cancelled your reminder for today at 3:25 PM: feed Miso.
             move the rent reminder to Friday => Moved your reminder to Friday at 10:30 AM: pay the rent before Friday.",
        )
        .await;
}

#[tokio::test]
async fn just_before_midnight_it_says_back_the_right_local_times() {
    let mut home = Home::at("2027-03-09T23:50[Asia/Ho_Chi_Minh]");
    home.talk(
        "remind me in 30 minutes to sleep => I'll remind you tomorrow at 12:20 AM: sleep.
         remind me tomorrow at 7 to run => I'll remind you tomorrow at 7:00 AM: run.",
    )
    .await;
    for (just_before, told) in
        [("2027-03-09T17:19:59Z", "Reminder: sleep."), ("2027-03-09T23:59:59Z", "Reminder: run.")]
    {
        home.go_to(&format!("{just_before}[Asia/Ho_Chi_Minh]")).await;
        assert!(home.notices().await.is_empty());
        home.pass(1).await;
        assert_eq!(home.notices().await, [told]);
    }
}

#[tokio::test]
async fn inside_a_skipped_or_a_repeated_hour_it_is_told_once() {
    for (eve, time, told_at) in [("2027-03-13", "2:30", "03:00 EDT"), ("2027-11-06", "1:30", "01:30 EDT")] {
        for days in ["tomorrow", "every day"] {
            let (mut home, mut times) = (Home::at(&format!("{eve}T23:00[America/New_York]")), Vec::new());
            home.say(&format!("remind me {days} at {time} am to check the oven")).await;
            for _ in 0..30 {
                home.pass(600).await;
                let now = home.shared.clock.now().strftime("%H:%M %Z").to_string();
                times.extend(home.notices().await.into_iter().map(|notice| format!("{now} {notice}")));
            }
            assert_eq!(times, [format!("{told_at} Reminder: check the oven.")]);
        }
    }
}

#[tokio::test]
async fn one_just_told_can_be_put_off_and_one_long_past_is_reported_missed() {
    let mut home = Home::new();
    home.say("remind me every hour to stand up").await;
    home.pass(3600).await;
    assert_eq!((home.notices().await, home.ringing().await), (vec!["Reminder: stand up.".to_owned()], vec![]));
    home.talk("remind me again in 10 minutes => I'll remind you again in 10 minutes, at 4:15 PM.").await;
    home.pass(600).await;
    assert_eq!(home.notices().await, ["Reminder: stand up."]);
    home.pass(9 * 3600 + 1800).await;
    assert_eq!(
        home.notices().await,
        ["You missed your reminder at 5:05 PM on March 9, and its repeats since: stand up."]
    );
}

#[tokio::test]
async fn the_rest_of_a_sentence_turns_a_timer_into_a_reminder() {
    let (mut home, half) = (Home::new(), input("remind me in 5 minutes"));
    home.hear(&half).await;
    let whole = Input { replaces: Some(half.turn), ..input("Remind me in 5 minutes. To call Mom.") };
    assert_eq!(home.hear(&whole).await.unwrap(), "I'll remind you today at 3:10 PM: call Mom.");
    assert_eq!(home.timers().await, []);
}

#[tokio::test]
async fn words_about_the_time_or_for_clark_are_not_taken_for_the_text() {
    Home::new()
        .talk(
            "remind me at 5 or 6 to call Mom =>
             remind me at 5, no, 6 to call Mom =>
             remind me at 9 am Eastern to join =>
             remind me at 5 pm every day this week to run =>
             remind me at 5 to take pills for the next 3 days =>
             remind me to call Mom on Christmas at 8 am =>
             remind me to call Mom on her birthday at 8 am =>
             remind me to pay the rent on 3/4 at 8 am =>
             remind me to renew in March at 9 am =>
             remind me at 5 to call Mom, no, Dad =>
             remind me at 5 to call Mom, never mind =>
             remind me at 5 to call Mom and add milk to my shopping list =>
             remind me at 5 that there is no school => I'll remind you today at 5:00 PM: there is no school.
             remind me at 6 to run for 20 minutes if you can => I'll remind you today at 6:00 PM: run for 20 minutes.
             set a reminder on my phone to call Mom at 5 => I'll remind you today at 5:00 PM: call Mom.
             make a reminder real quick => What should I remind you about?
             add call the plumber to my reminders => When should I remind you?
             at 7 => I'll remind you today at 7:00 PM: call the plumber.
             new reminder: renew my passport => When should I remind you?
             at 8 => I'll remind you today at 8:00 PM: renew my passport.",
        )
        .await;
}

#[tokio::test]
async fn a_new_request_is_no_answer_to_a_question() {
    let mut home = Home::new();
    for question in ["remind me at 6 pm", "set an alarm", "set a timer"] {
        for text in [
            "add milk to my shopping list",
            "tell me a joke",
            "play some jazz",
            "I don't know",
            "hold on",
            "one second",
            "just a minute",
            "turn the volume down",
            "remember that I like tea",
            "weather tomorrow",
            "convert 5 miles to km",
            "kể chuyện cười đi",
        ] {
            assert!(home.say(question).await.ends_with('?'));
            assert_eq!(home.hear(&input(text)).await, None, "{question}: {text}");
        }
    }
    for text in ["play tennis", "tell Ann the news", "turn the oven off"] {
        home.say("remind me at 6 pm").await;
        assert_eq!(home.say(text).await, format!("I'll remind you today at 6:00 PM: {text}."));
    }
}
