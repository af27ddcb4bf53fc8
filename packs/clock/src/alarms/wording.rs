//! How alarms and reminders are spoken of.

use std::time::Duration;

use clark_language::Language::{self, English, Vietnamese};
use clark_language::{Unsettled, say_day, say_moment, say_time};
use clark_widgets::capitalised;
use jiff::{Timestamp, ZonedDateTime};

use super::alarm::{Alarm, Kind, Stage};
use super::which::Which;
use crate::book::Book;
use crate::words::{MOST_SPOKEN, missed_at};

/// Later than this, the time that it was set for is worth a mention.
const ON_TIME: Duration = Duration::from_mins(1);

/// With no kind, it names both.
pub fn noun(kind: Option<Kind>, count: usize, language: Language) -> &'static str {
    match (kind, count == 1) {
        (Some(Kind::Alarm), is_one) => language.either(if is_one { "alarm" } else { "alarms" }, "báo thức"),
        (Some(Kind::Reminder), is_one) => language.either(if is_one { "reminder" } else { "reminders" }, "lời nhắc"),
        (None, _) => language.either("alarms and reminders", "báo thức và lời nhắc"),
    }
}

fn counted(alarms: &[Alarm], language: Language) -> String {
    let kind = alarms.first().map(|first| first.kind).filter(|kind| alarms.iter().all(|alarm| alarm.kind == *kind));
    format!("{} {}", alarms.len(), noun(kind, alarms.len(), language))
}

pub fn next(alarm: &Alarm, now: &ZonedDateTime, language: Language) -> String {
    say_moment(alarm.next_in(now).datetime(), now, language)
}

/// "for Friday at 7:00 AM", "for every day at 7:00 AM".
fn set_for(alarm: &Alarm, now: &ZonedDateTime, language: Language) -> String {
    let when = alarm.when.say(now, language);
    language.either(format!("for {}", when.trim_start_matches("on ")), when)
}

/// For a repeat, when it is next: ", starting tomorrow".
fn starting(alarm: &Alarm, now: &ZonedDateTime, language: Language) -> String {
    let first = match alarm.when.interval() {
        _ if !alarm.when.repeats() => return String::new(),
        Some(_) => next(alarm, now, language),
        None => say_day(alarm.next_in(now).date(), now, language),
    };
    format!(", {} {first}", language.either("starting", "bắt đầu"))
}

/// Its text, to end a sentence with.
fn about(alarm: &Alarm) -> String {
    alarm.text.as_ref().map(|text| format!(": {}", text.trim_end_matches('.'))).unwrap_or_default()
}

/// "alarm for tomorrow at 7:00 AM: gym".
pub fn label(alarm: &Alarm, now: &ZonedDateTime, language: Language) -> String {
    let (noun, when) = (noun(Some(alarm.kind), 1, language), set_for(alarm, now, language));
    let noun = match alarm.stage {
        Stage::Snoozed => language.either(format!("snoozed {noun}"), format!("{noun} báo lại")),
        _ => noun.to_owned(),
    };
    format!("{noun} {when}{}", about(alarm))
}

pub fn set(alarms: &[Alarm], now: &ZonedDateTime, language: Language) -> String {
    let Some(first) = alarms.first() else { return String::new() };
    let times: Vec<_> = alarms.iter().map(|alarm| set_for(alarm, now, language)).collect();
    let starting = if alarms.len() == 1 { starting(first, now, language) } else { String::new() };
    let opening = match (first.kind, language) {
        (Kind::Alarm, English) => {
            format!("{} set {}", capitalised(noun(Some(Kind::Alarm), alarms.len(), language)), language.listed(&times))
        }
        (Kind::Alarm, Vietnamese) => format!("Đã đặt báo thức {}", language.listed(&times)),
        (Kind::Reminder, _) => {
            format!("{} {}", language.either("I'll remind you", "Tôi sẽ nhắc bạn"), first.when.say(now, language))
        }
    };
    format!("{opening}{starting}{}.", about(first))
}

pub fn ringing(alarm: &Alarm, at: Timestamp, now: &ZonedDateTime) -> String {
    let (time, about) = (say_time(now.time_zone().to_datetime(at).time(), alarm.language), about(alarm));
    alarm.language.either(format!("This is your {time} alarm{about}."), format!("Báo thức {time}{about}."))
}

pub fn missed(alarm: &Alarm, now: &ZonedDateTime) -> String {
    let (language, about) = (alarm.language, about(alarm));
    let (noun, at) = (noun(Some(alarm.kind), 1, language), missed_at(alarm.next, now, language));
    let is_several =
        alarm.when.repeats() && alarm.when.next_after(&alarm.next_in(now)).is_some_and(|second| second <= *now);
    let since = if is_several { language.either(", and its repeats since", ", và các lần sau đó") } else { "" };
    format!("{} {noun} {at}{since}{about}.", language.either("You missed your", "Bạn đã lỡ"))
}

/// `fresh` is the time that it is being told for, unless that is long past.
pub fn told(reminder: &Alarm, fresh: Option<Timestamp>, now: &ZonedDateTime) -> String {
    let (language, about) = (reminder.language, about(reminder));
    let opening = capitalised(noun(Some(Kind::Reminder), 1, language));
    match fresh {
        Some(at) if at + ON_TIME > now.timestamp() => format!("{opening}{about}."),
        Some(at) => format!("{opening}, {} {}{about}.", language.either("due", "hẹn"), missed_at(at, now, language)),
        None => missed(reminder, now),
    }
}

pub fn the_next(alarm: &Alarm, now: &ZonedDateTime, language: Language) -> String {
    let (noun, next, about) = (noun(Some(alarm.kind), 1, language), next(alarm, now, language), about(alarm));
    language
        .either(format!("Your next {noun} is {next}{about}."), capitalised(&format!("{noun} tiếp theo {next}{about}.")))
}

pub fn status(alarms: &[Alarm], now: &ZonedDateTime, language: Language) -> String {
    let have = language.either("You have", "Bạn có");
    if let [alarm] = alarms {
        let later = match alarm.when.repeats() {
            true => format!(" {} {}.", language.either("It's next", "Lần tới"), next(alarm, now, language)),
            false => String::new(),
        };
        return format!("{have} {} {}.{later}", language.either("one", "một"), label(alarm, now, language));
    }
    let cut = match alarms.len() > MOST_SPOKEN {
        true => language
            .either(format!(" Here are the next {MOST_SPOKEN}."), format!(" Đây là {MOST_SPOKEN} cái sớm nhất.")),
        false => String::new(),
    };
    let one = |alarm: &Alarm| capitalised(&format!("{}{}.", alarm.when.say(now, language), about(alarm)));
    let each: Vec<_> = alarms.iter().take(MOST_SPOKEN).map(one).collect();
    format!("{have} {}.{cut} {}", counted(alarms, language), each.join(" "))
}

/// Nothing fits `which`; says what there is instead.
pub fn not_found(which: &Which, book: &Book, language: Language) -> String {
    let others = Which { kind: which.kind, ..Which::default() }.select(book);
    let (one, many) = (noun(which.kind, 1, language), noun(which.kind, 2, language).replace(" and ", " or "));
    if others.is_empty() {
        return language.either(format!("You have no {many}."), format!("Bạn không có {one} nào."));
    }
    let none = language.either(format!("You have no {many} like that."), format!("Không có {one} nào như vậy."));
    format!("{none} {}", status(&others, &book.now, language))
}

pub fn which_one(alarms: &[Alarm], now: &ZonedDateTime, language: Language) -> String {
    let option = |alarm: &Alarm| {
        let name = alarm.text.as_ref().map(|text| format!("{text}, ")).unwrap_or_default();
        format!("{name}{}", alarm.when.say(now, language))
    };
    let (options, count) = (alarms.iter().take(MOST_SPOKEN).map(option).collect::<Vec<_>>(), counted(alarms, language));
    match (alarms.len(), language) {
        (..=MOST_SPOKEN, English) => format!("Which one: {}?", options.join(", or ")),
        (..=MOST_SPOKEN, Vietnamese) => format!("Cái nào: {}?", options.join(", hay ")),
        (_, English) => format!("You have {count}. Which one? Say its time or name, or all of them."),
        (_, Vietnamese) => format!("Bạn có {count}. Cái nào? Hãy nói giờ, tên, hoặc tất cả."),
    }
}

pub fn cancelled(alarms: &[Alarm], now: &ZonedDateTime, language: Language) -> String {
    match alarms {
        [alarm] if alarm.ring.is_some() => language.either("Stopped.", "Đã tắt.").into(),
        [alarm] if alarm.stage == Stage::Told => language.either("Done.", "Xong.").into(),
        [alarm] => format!("{} {}.", language.either("Cancelled your", "Đã hủy"), label(alarm, now, language)),
        _ => format!("{} {}.", language.either("Cancelled", "Đã hủy"), counted(alarms, language)),
    }
}

pub fn skipped(
    alarm: &Alarm,
    left_out: &ZonedDateTime,
    days: usize,
    now: &ZonedDateTime,
    language: Language,
) -> String {
    let (noun, left_out) = (noun(Some(alarm.kind), 1, language), say_moment(left_out.datetime(), now, language));
    let more = if days > 1 {
        language.either(", and on the rest of those days", ", và những ngày còn lại")
    } else {
        ""
    };
    let next = next(alarm, now, language);
    language.either(
        format!("I'll skip your {noun} {left_out}{more}. It's next {next}."),
        format!("Sẽ bỏ qua {noun} {left_out}{more}. Lần tới {next}."),
    )
}

pub fn moved(alarm: &Alarm, is_exception: bool, now: &ZonedDateTime, language: Language) -> String {
    let (noun, when) = (noun(Some(alarm.kind), 1, language), alarm.when.say(now, language));
    let once = if is_exception { language.either(", just this once", ", chỉ lần này") } else { "" };
    let rest = format!("{}{once}{}", when.trim_start_matches("on ").trim_start_matches("lúc "), about(alarm));
    language.either(format!("Moved your {noun} to {rest}."), format!("Đã dời {noun} sang {rest}."))
}

pub fn changed_many(count: usize, kind: Option<Kind>, language: Language) -> String {
    format!("{} {count} {}.", language.either("Changed", "Đã thay đổi"), noun(kind, count, language))
}

pub fn unsettled(why: Unsettled, language: Language) -> &'static str {
    match why {
        Unsettled::NoTime => language.either("At what time?", "Lúc mấy giờ?"),
        Unsettled::Past => {
            language.either("That time has passed. When should it be?", "Thời điểm đó đã qua. Bạn muốn khi nào?")
        }
        Unsettled::NoSuchDay => {
            language.either("There's no such day. When should it be?", "Không có ngày đó. Bạn muốn khi nào?")
        }
    }
}

pub fn about_what(language: Language) -> &'static str {
    language.either("What should I remind you about?", "Bạn muốn tôi nhắc việc gì?")
}

pub fn remind_when(language: Language) -> &'static str {
    language.either("When should I remind you?", "Bạn muốn tôi nhắc khi nào?")
}

pub fn which_morning(language: Language) -> &'static str {
    language
        .either("It's past midnight. Do you mean today or tomorrow?", "Đã qua nửa đêm. Bạn muốn hôm nay hay ngày mai?")
}
