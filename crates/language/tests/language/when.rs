//! Times, once and repeating. The tables are model-labelled.

use clark_language::Language::{English, Vietnamese};
use clark_language::*;
use jiff::ZonedDateTime;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// A Tuesday.
const AFTERNOON: &str = "2027-03-09T15:05[Asia/Ho_Chi_Minh]";

fn at(moment: &str) -> ZonedDateTime {
    moment.parse().unwrap()
}

fn next(text: &str, now: &str, count: usize) -> Vec<String> {
    let when = When::parse(text, &at(now)).unwrap();
    let when: When = serde_json::from_value(serde_json::json!(when)).unwrap();
    let times = std::iter::successors(when.next_after(&at(now)), |last| when.next_after(last));
    times.take(count).map(|time| time.strftime("%m-%d %H:%M %Z").to_string()).collect()
}

/// Each row is phrases with `|` between them, and what is said back.
#[track_caller]
fn check(now: &str, rows: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (phrases, expected) in rows {
        for text in phrases.split('|') {
            let said = When::parse(text, &at(now)).map(|when| when.say(&at(now), English)).unwrap_or_default();
            if said != *expected {
                wrong.push(format!("{text}: {said}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_clock_is_read_however_it_is_written() {
    check(
        AFTERNOON,
        &[
            (
                "7 a.m.|7am|7 AM|7a.m.|at seven in the morning|07:00|7 o'clock tomorrow|tomorrow, at 7.|7 giờ sáng|7g sáng mai",
                "tomorrow at 7:00 AM",
            ),
            (
                "7.30|730|at 7:30|seven thirty|7 30|7-30|half past seven|half seven|19:30|1930|7.30pm|7:30 p.m.|7 30pm|7:30p.m.",
                "today at 7:30 PM",
            ),
            (
                "7h30|7g30|7 rưỡi tối nay|bảy giờ ba mươi phút tối|19h30p|tonight at 7:30|this evening at half past 7",
                "today at 7:30 PM",
            ),
            (
                "430am|4:30 in the morning|tomorrow morning at four thirty|2027-03-10T04:30|2027-03-10 at 4:30 am",
                "tomorrow at 4:30 AM",
            ),
            (
                "quarter to eight|a quarter to 8|15 minutes to 8|seven forty-five|8 giờ kém 15|tám giờ kém mười lăm",
                "today at 7:45 PM",
            ),
            ("six oh five|five past six|6:05|6 05", "today at 6:05 PM"),
            ("noon|12 noon|12pm|midday tomorrow|12 giờ trưa|tomorrow at 12|trưa mai", "tomorrow at 12:00 PM"),
            ("midnight|12 am|midnight tonight|12 tonight|12 giờ đêm|nửa đêm", "tomorrow at 12:00 AM"),
            ("quarter to 12 tonight|quarter to midnight", "today at 11:45 PM"),
            ("2 tonight|2 giờ đêm nay", "tomorrow at 2:00 AM"),
            ("tonight", "today at 8:00 PM"),
            ("at 3|tomorrow at 3|3 giờ chiều mai|tomorrow afternoon", "tomorrow at 3:00 PM"),
            ("7 giờ rưỡi sáng mai|sáng mai lúc 7h30", "tomorrow at 7:30 AM"),
            ("in 30 minutes|half an hour from now|30 phút nữa|sau nửa tiếng", "today at 3:35 PM"),
            (
                "25|7:75|13 am|0 pm|6 to 7|7 in the morning at night|tomorrow in 5 minutes|today at 9 am|yesterday at 5|5 minutes|at|",
                "",
            ),
        ],
    );
}

#[test]
fn days_are_named_counted_or_dated() {
    check(
        AFTERNOON,
        &[
            (
                "friday morning|on Friday at 9|this friday at 9 am|in 3 days at 9|the 12th at 9|9 giờ sáng thứ sáu|sáng thứ 6 tuần này",
                "on Friday at 9:00 AM",
            ),
            (
                "next friday at 9|friday next week at 9|March 19 at 9|19 March, 9am|the nineteenth of March at 9|9h ngày 19/3",
                "on Friday, March 19 at 9:00 AM",
            ),
            (
                "thứ hai tuần sau lúc 8 giờ|on the 15th at 8|next monday at 8|8 giờ ngày 15 tháng 3",
                "on Monday at 8:00 AM",
            ),
            ("tuesday at 9|in a week at 9", "on Tuesday, March 16 at 9:00 AM"),
            ("March 3rd at noon|march third 2028 at 12", "on Friday, March 3, 2028 at 12:00 PM"),
            ("in 2 days|in 48 hours|2 ngày nữa", "on Thursday at 3:05 PM"),
            ("in a month", "on Friday, April 9 at 3:05 PM"),
            ("on the twenty-first of next month at 5", "on Wednesday, April 21 at 5:00 PM"),
            ("at the end of the month at 5", "on Wednesday, March 31 at 5:00 PM"),
            ("tomorrow|on the 15th|February 30 at 9|March 3 2027 at 9|3/4 at 9", ""),
        ],
    );
    let fault = |text| TimePhrase::parse(text).unwrap().resolve(&at(AFTERNOON), Purpose::Alarm).unwrap_err();
    let faults = ["tomorrow morning", "every Monday", "today at 9 am", "February 30 at 9"].map(fault);
    assert_eq!(faults, [Unsettled::NoTime, Unsettled::NoTime, Unsettled::Past, Unsettled::NoSuchDay]);
}

#[test]
fn repeats_are_said_back_as_they_were_meant() {
    check(
        AFTERNOON,
        &[
            (
                "every weekday at 7|7am on weekdays|monday through friday at 7|every day except weekends at 7|7 giờ sáng từ thứ hai đến thứ sáu",
                "every weekday at 7:00 AM",
            ),
            (
                "every Monday and Thursday at 6|mondays, thursdays at 6 pm|6 giờ chiều thứ 2 và thứ 5 hàng tuần",
                "every Monday and Thursday at 6:00 PM",
            ),
            ("every morning|daily at 9|9 giờ mỗi ngày|mỗi sáng lúc 9h|each day at 9 a.m.", "every day at 9:00 AM"),
            ("every 2 hours|every other hour|mỗi 2 tiếng|cứ hai tiếng một lần", "every 2 hours"),
            ("every half hour", "every 30 minutes"),
            ("hourly|every hour|once an hour", "every hour"),
            ("every other friday at 5|every 2 weeks on friday at 5", "every 2 weeks on Friday at 5:00 PM"),
            ("every friday at midnight", "every Saturday at 12:00 AM"),
            (
                "on the 1st of every month at 9|monthly on the first at 9|9 giờ ngày 1 hàng tháng",
                "every month on the 1st at 9:00 AM",
            ),
            ("the last friday of every month at 4", "every month on the last Friday at 4:00 PM"),
            ("every year on March 3rd at 9|every March 3 at 9", "every year on March 3 at 9:00 AM"),
            ("every day this week at 9|every 2 hours on weekdays|every 0 minutes|every", ""),
        ],
    );
    let said = When::parse("7 giờ rưỡi sáng mỗi ngày", &at(AFTERNOON)).unwrap().say(&at(AFTERNOON), Vietnamese);
    assert_eq!(said, "lúc 7 giờ 30 phút sáng hằng ngày");
}

#[test]
fn repeats_follow_the_calendar() {
    let days = |text, now| next(text, now, 3).iter().map(|time| time[..11].to_owned()).collect::<Vec<_>>().join(", ");
    assert_eq!(days("every month on the 31st at 9", "2027-02-01T00:00[UTC]"), "02-28 09:00, 03-31 09:00, 04-30 09:00");
    assert_eq!(days("every weekday at 7", "2027-03-11T08:00[UTC]"), "03-12 07:00, 03-15 07:00, 03-16 07:00");
    assert_eq!(days("every other monday at 7", AFTERNOON), "03-15 07:00, 03-29 07:00, 04-12 07:00");
    assert_eq!(days("every 3 days at 8 pm", AFTERNOON), "03-09 20:00, 03-12 20:00, 03-15 20:00");
    assert_eq!(days("every 8 hours starting at 6 pm", AFTERNOON), "03-09 18:00, 03-10 02:00, 03-10 10:00");
    assert_eq!(days("tomorrow at 7", AFTERNOON), "03-10 07:00");
}

#[test]
fn a_skipped_hour_comes_at_the_jump_and_a_repeated_one_once() {
    let (spring, autumn) = ("2027-03-13T12:00[America/New_York]", "2027-11-06T12:00[America/New_York]");
    assert_eq!(next("every day at 2:30 am", spring, 2), ["03-14 03:00 EDT", "03-15 02:30 EDT"]);
    assert_eq!(next("every day at 1:30 am", autumn, 2), ["11-07 01:30 EDT", "11-08 01:30 EST"]);
    assert_eq!(next("1:30 am", autumn, 2), ["11-07 01:30 EDT"]);
    assert_eq!(next("1:30 am", "2027-11-07T01:10-05:00[America/New_York]", 2), ["11-07 01:30 EST"]);
    assert_eq!(next("in 24 hours", spring, 1), ["03-14 13:00 EDT"]);
    assert_eq!(next("in a day", spring, 1), ["03-14 12:00 EDT"]);
}

#[test]
fn morning_or_evening_is_chosen_by_what_the_time_is_for() {
    let hour = |text, now, purpose| {
        let when = TimePhrase::parse(text).unwrap().resolve(&at(now), purpose).unwrap();
        when.next_after(&at(now)).unwrap().hour()
    };
    let purposes = [Purpose::Reminder, Purpose::Alarm, Purpose::Waking];
    assert_eq!(purposes.map(|purpose| hour("at 7", AFTERNOON, purpose)), [19, 19, 7]);
    assert_eq!(purposes.map(|purpose| hour("at 4", AFTERNOON, purpose)), [16, 16, 16]);
    assert_eq!(purposes.map(|purpose| hour("at 5 tomorrow", AFTERNOON, purpose)), [17, 5, 5]);
    assert_eq!(purposes.map(|purpose| hour("at 5", "2027-03-09T22:00[UTC]", purpose)), [17, 5, 5]);
    assert_eq!([AFTERNOON, "2027-03-09T22:00[UTC]"].map(|now| hour("at 2", now, Purpose::Alarm)), [14, 2]);
    check("2027-03-10T01:00[UTC]", &[("3 tonight", "today at 3:00 AM"), ("midnight", "tomorrow at 12:00 AM")]);
    let times = ["10 pm", "22:00", "7", "half past six in the evening", "tomorrow at 7"];
    let times = times.map(|text| parse_time_of_day(text).map(|time| time.to_string()).unwrap_or_default());
    assert_eq!(times, ["22:00:00", "22:00:00", "07:00:00", "18:30:00", ""]);
}

#[test]
fn a_snooze_is_told_from_other_talk() {
    for (phrases, minutes) in [
        (
            "Snooze.|Snues|Snooves.|snooze the alarm please|a few more minutes|remind me later|báo lại sau|cho tôi ngủ thêm chút nữa",
            Some(None),
        ),
        (
            "Snooze for 10 minutes.|snooze 10|Ten more minutes!|give me another ten minutes|remind me again in 10 minutes",
            Some(Some(10)),
        ),
        (
            "báo lại sau 5 phút|5 phút nữa|thêm năm phút nữa nhé|5 phút nữa nhắc lại|remind me about that in 5 minutes",
            Some(Some(5)),
        ),
        (
            "ten minutes|you snooze you lose|five more people|remind me about it|tell me again|nhắc lại đi|stop|we have five more minutes",
            None,
        ),
    ] {
        for text in phrases.split('|') {
            assert_eq!(snooze_request(text).map(|it| it.length.map(|it| it.as_secs() / 60)), minutes, "{text}");
        }
    }
}

#[test]
fn words_are_given_back_as_they_were_written() {
    assert_eq!(as_written("I'd like to, um, email Dr. O'Neil & co, at 5.", 4..9), "email Dr. O'Neil & co");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(6), ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_understood_lies_ahead(words in prop::collection::vec(select(
        "every|other|in|at|on the|31st|february|29|12|0|24|366|600|years|months|days|hours|friday|next|week|last|quarter to|pm|\
         midnight|tonight|morning|tomorrow|2:30|kém|giờ|9999999|2200|é9".split('|').collect::<Vec<_>>()), 1..6,
    )) {
        let now = at("2027-03-13T23:50[America/New_York]");
        if let Some(when) = When::parse(&words.join(" "), &now) {
            prop_assert!(when.next_after(&now).is_some_and(|next| next > now));
            prop_assert_ne!(when.say(&now, English), when.say(&now, Vietnamese));
        }
    }
}
