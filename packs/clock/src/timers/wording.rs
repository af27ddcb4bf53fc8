//! How timers are spoken of.

use std::time::Duration;

use clark_language::Language::{self, English, Vietnamese};
use clark_language::{say_duration, say_time};
use clark_widgets::capitalised;
use jiff::{Timestamp, ZonedDateTime};

use super::changing::Action;
use super::timer::{Timer, Which, whole_seconds};
use crate::words::{MOST_SPOKEN, given, missed_at};

/// The schedule itself may be a second late, which is not worth a mention.
const ON_TIME: Duration = Duration::from_secs(3);

pub fn set(timer: &Timer, now: &ZonedDateTime) -> String {
    let mut length = say_duration(timer.length(), timer.language);
    if timer.is_alarm {
        let end = say_time(now.time_zone().to_datetime(timer.ends).time(), timer.language);
        length = format!("{length}, {} {end}", timer.language.either("until", "đến"));
    }
    match (timer.language, &timer.name) {
        (English, None) => format!("Timer set for {length}."),
        (English, Some(name)) => capitalised(&format!("{name} timer set for {length}.")),
        (Vietnamese, None) => format!("Đã hẹn giờ {length}."),
        (Vietnamese, Some(name)) => format!("Đã hẹn giờ {length} cho {name}."),
    }
}

pub fn ringing(timer: &Timer, late: Duration) -> String {
    let label = label(timer, timer.language);
    match (timer.language, late < ON_TIME) {
        (English, true) => format!("Your {label} is done."),
        (Vietnamese, true) => capitalised(&format!("{label} đã hết.")),
        (language, false) => ended(timer, late, language),
    }
}

pub fn missed(timer: &Timer, now: &ZonedDateTime) -> String {
    let (label, at) = (label(timer, timer.language), missed_at(timer.ends, now, timer.language));
    timer.language.either(format!("You missed your {label} {at}."), format!("Bạn đã lỡ {label} {at}."))
}

pub fn changed(action: Action, timers: &[Timer], now: Timestamp, language: Language) -> String {
    let done = match action {
        _ if timers.iter().all(|timer| timer.ring.is_some()) => "",
        Action::Pause => "",
        Action::Resume => language.either("Resumed. ", "Đã chạy tiếp. "),
        Action::Add => language.either("Added. ", "Đã thêm. "),
        Action::Subtract => language.either("Shortened. ", "Đã bớt. "),
        Action::Restart => language.either("Restarted. ", "Đã chạy lại. "),
    };
    format!("{done}{}", status(timers, now, language))
}

pub fn status(timers: &[Timer], now: Timestamp, language: Language) -> String {
    let one = |timer: &Timer| match (left(timer, now, language), language) {
        (Some(left), English) if timer.paused.is_some() => {
            format!("Your {} is paused with {left} left.", label(timer, language))
        }
        (Some(left), Vietnamese) if timer.paused.is_some() => {
            capitalised(&format!("{} đang tạm dừng, còn {left}.", label(timer, language)))
        }
        (Some(left), English) => format!("Your {} has {left} left.", label(timer, language)),
        (Some(left), Vietnamese) => capitalised(&format!("{} còn {left}.", label(timer, language))),
        (None, _) => ended(timer, now.duration_since(timer.ends).unsigned_abs(), language),
    };
    let count = match (timers.len(), language) {
        (1, _) => None,
        (count @ ..=MOST_SPOKEN, English) => Some(format!("You have {count} timers.")),
        (count @ ..=MOST_SPOKEN, Vietnamese) => Some(format!("Bạn có {count} hẹn giờ.")),
        (count, English) => Some(format!("You have {count} timers. Here are the next {MOST_SPOKEN}.")),
        (count, Vietnamese) => Some(format!("Bạn có {count} hẹn giờ. Đây là {MOST_SPOKEN} cái sớm nhất.")),
    };
    count.into_iter().chain(timers.iter().take(MOST_SPOKEN).map(one)).collect::<Vec<_>>().join(" ")
}

pub fn cancelled(timers: &[Timer], language: Language) -> String {
    match (timers, language) {
        ([timer], English) => format!("Cancelled your {}.", label(timer, language)),
        ([timer], Vietnamese) => format!("Đã hủy {}.", label(timer, language)),
        (_, English) => format!("Cancelled {} timers.", timers.len()),
        (_, Vietnamese) => format!("Đã hủy {} hẹn giờ.", timers.len()),
    }
}

/// Nothing fits `which`; says what there is instead.
pub fn not_found(which: &Which, timers: &[Timer], now: Timestamp, language: Language) -> String {
    let none = match (timers.is_empty(), given(&which.name), language) {
        (true, _, English) => return "You have no timers.".into(),
        (true, _, Vietnamese) => return "Bạn không có hẹn giờ nào.".into(),
        (_, Some(name), English) if given(&which.duration).is_none() => format!("You have no {name} timer."),
        (_, _, English) => "You have no such timer.".into(),
        (_, _, Vietnamese) => "Không có hẹn giờ nào như vậy.".into(),
    };
    format!("{none} {}", status(timers, now, language))
}

pub fn how_long(language: Language) -> String {
    match language {
        English => "For how long?".into(),
        Vietnamese => "Bạn muốn hẹn giờ bao lâu?".into(),
    }
}

pub fn which_one(timers: &[Timer], now: Timestamp, language: Language) -> String {
    let option = |timer: &Timer| {
        let own = label(timer, language);
        let has_twin = timers.iter().filter(|other| label(other, language) == own).count() > 1;
        match (left(timer, now, language).filter(|_| has_twin), language) {
            (Some(left), English) => format!("the {own} with {left} left"),
            (Some(left), Vietnamese) => format!("{own} còn {left}"),
            (None, English) => format!("the {own}"),
            (None, Vietnamese) => own,
        }
    };
    let options = || timers.iter().map(option).collect::<Vec<_>>();
    match (timers.len(), language) {
        (..=MOST_SPOKEN, English) => format!("Which one: {}?", options().join(" or ")),
        (..=MOST_SPOKEN, Vietnamese) => format!("Cái nào: {}?", options().join(" hay ")),
        (count, English) => format!("You have {count} timers. Which one? Say its name or length, or all of them."),
        (count, Vietnamese) => format!("Bạn có {count} hẹn giờ. Cái nào? Hãy nói tên, thời lượng, hoặc tất cả."),
    }
}

/// "pizza timer", "5-minute timer", "timer for 1 hour and 5 minutes".
pub fn label(timer: &Timer, language: Language) -> String {
    let length = say_duration(timer.length(), language);
    match (language, &timer.name) {
        (English, Some(name)) => format!("{name} timer"),
        (English, None) if length.contains(" and ") => format!("timer for {length}"),
        (English, None) => format!("{} timer", length.trim_end_matches('s').replace(' ', "-")),
        (Vietnamese, name) => format!("hẹn giờ {}", name.as_ref().unwrap_or(&length)),
    }
}

/// `None` once it has ended. Seconds matter only in the last hour.
fn left(timer: &Timer, now: Timestamp, language: Language) -> Option<String> {
    let seconds = (timer.ends > now).then(|| whole_seconds(timer.ends.duration_since(now).unsigned_abs()).max(1))?;
    Some(say_duration(Duration::from_secs(if seconds > 3600 { nearest(seconds, 60) } else { seconds }), language))
}

fn ended(timer: &Timer, ago: Duration, language: Language) -> String {
    let seconds = ago.as_secs().max(1);
    let unit = [86_400, 3600].into_iter().find(|unit| seconds >= 2 * unit).unwrap_or(if seconds < 60 { 1 } else { 60 });
    let (label, ago) = (label(timer, language), say_duration(Duration::from_secs(nearest(seconds, unit)), language));
    match language {
        English => format!("Your {label} ended {ago} ago."),
        Vietnamese => capitalised(&format!("{label} đã hết cách đây {ago}.")),
    }
}

fn nearest(seconds: u64, unit: u64) -> u64 {
    (seconds + unit / 2) / unit * unit
}
