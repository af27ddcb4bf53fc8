//! Saying a time back, in words that fit after "I'll remind you".

use std::time::Duration;

use jiff::ZonedDateTime;
use jiff::civil::{Date, DateTime, Time, Weekday};

use super::clock::Period;
use super::{Days, Rule, Weekdays, When, days_between};
use crate::Language::{self, English, Vietnamese};
use crate::say_duration;

impl When {
    /// "tomorrow at 7:00 AM", "every weekday at 7:00 AM", "lúc 7 giờ sáng hằng ngày".
    pub fn say(&self, now: &ZonedDateTime, language: Language) -> String {
        match self.0 {
            Rule::Instant(moment) => say_moment(now.time_zone().to_datetime(moment), now, language),
            Rule::Once(reading) => {
                say_moment(self.next_after(now).map_or(reading, |next| next.datetime()), now, language)
            }
            Rule::Interval { seconds, .. } => {
                let length = say_duration(Duration::from_secs(seconds.into()), language);
                match language {
                    English if length.contains(" and ") => format!("every {length}"),
                    English => format!("every {}", length.strip_prefix("1 ").unwrap_or(&length)),
                    Vietnamese => format!("mỗi {length}"),
                }
            }
            Rule::Calendar { first, time, days } => match language {
                English => format!("{} at {}", in_english(days, first), say_time(time, language)),
                Vietnamese => format!("lúc {} {}", say_time(time, language), in_vietnamese(days, first)),
            },
        }
    }
}

/// "today at 3:05 PM", "on Friday at 9:00 AM", "lúc 7 giờ sáng ngày mai".
pub fn say_moment(moment: DateTime, now: &ZonedDateTime, language: Language) -> String {
    let (day, time) = (say_day(moment.date(), now, language), say_time(moment.time(), language));
    match language {
        English => format!("{day} at {time}"),
        Vietnamese => format!("lúc {time} {day}"),
    }
}

/// "tomorrow", "on Friday", "on Friday, March 19".
pub fn say_day(day: Date, now: &ZonedDateTime, language: Language) -> String {
    let (weekday, is_this_year) = (say_weekday(day.weekday(), language), day.year() == now.year());
    match (days_between(now.date(), day), language) {
        (-1, English) => "yesterday".into(),
        (0, English) => "today".into(),
        (1, English) => "tomorrow".into(),
        (2..=6, English) => format!("on {weekday}"),
        (_, English) if is_this_year => format!("on {weekday}, {}", day.strftime("%B %-d")),
        (_, English) => format!("on {weekday}, {}", day.strftime("%B %-d, %Y")),
        (-1, Vietnamese) => "hôm qua".into(),
        (0, Vietnamese) => "hôm nay".into(),
        (1, Vietnamese) => "ngày mai".into(),
        (2..=6, Vietnamese) => weekday.into(),
        (_, Vietnamese) if is_this_year => format!("{weekday}, ngày {}", day.strftime("%-d tháng %-m")),
        (_, Vietnamese) => format!("{weekday}, ngày {}", day.strftime("%-d tháng %-m năm %Y")),
    }
}

/// "3:05 PM", "3 giờ 5 phút chiều".
pub fn say_time(time: Time, language: Language) -> String {
    let period = match Period::of(time) {
        Period::Morning => "sáng",
        Period::Midday => "trưa",
        Period::Afternoon => "chiều",
        Period::Evening => "tối",
        Period::Night => "đêm",
    };
    match (language, time.minute()) {
        (English, _) => time.strftime("%-I:%M %p").to_string(),
        (Vietnamese, 0) => format!("{} giờ {period}", time.strftime("%-I")),
        (Vietnamese, minute) => format!("{} giờ {minute} phút {period}", time.strftime("%-I")),
    }
}

pub fn say_weekday(day: Weekday, language: Language) -> &'static str {
    let names = match language {
        English => ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"],
        Vietnamese => ["thứ Hai", "thứ Ba", "thứ Tư", "thứ Năm", "thứ Sáu", "thứ Bảy", "Chủ nhật"],
    };
    names[day.to_monday_zero_offset() as usize]
}

fn listed(days: Weekdays, language: Language) -> String {
    let week = Weekday::Monday.cycle_forward().take(7);
    let names: Vec<_> = week.filter(|day| days.has(*day)).map(|day| say_weekday(day, language)).collect();
    language.listed(&names)
}

fn in_english(days: Days, first: Date) -> String {
    let each = |every: u16, unit: &str| match every {
        1 => format!("every {unit}"),
        _ => format!("every {every} {unit}s"),
    };
    match days {
        Days::Daily { every } => each(every, "day"),
        Days::Weekly { every: 1, on: Weekdays::ALL } => "every day".into(),
        Days::Weekly { every: 1, on: Weekdays::WORKING } => "every weekday".into(),
        Days::Weekly { every: 1, on } => format!("every {}", listed(on, English)),
        Days::Weekly { every, on } => format!("{} on {}", each(every, "week"), listed(on, English)),
        Days::Monthly { every, day } if every.is_multiple_of(12) => {
            format!("{} on {} {day}", each(every / 12, "year"), first.strftime("%B"))
        }
        Days::Monthly { every, day: 31 } => format!("{} on the last day", each(every, "month")),
        Days::Monthly { every, day } => format!("{} on the {}", each(every, "month"), ordinal(day)),
        Days::Nth { every, nth, on } => {
            format!("{} on the {} {}", each(every, "month"), ordinal(nth), listed(on, English))
        }
    }
}

fn ordinal(nth: i8) -> String {
    match nth {
        -1 => "last".into(),
        1 | 21 | 31 => format!("{nth}st"),
        2 | 22 => format!("{nth}nd"),
        3 | 23 => format!("{nth}rd"),
        _ => format!("{nth}th"),
    }
}

fn in_vietnamese(days: Days, first: Date) -> String {
    let each = |every: u16, unit: &str| match every {
        1 => format!("hằng {unit}"),
        _ => format!("mỗi {every} {unit}"),
    };
    match days {
        Days::Daily { every } => each(every, "ngày"),
        Days::Weekly { every: 1, on: Weekdays::ALL } => "hằng ngày".into(),
        Days::Weekly { every, on: Weekdays::WORKING } => format!("từ thứ Hai đến thứ Sáu {}", each(every, "tuần")),
        Days::Weekly { every, on } => format!("{} {}", listed(on, Vietnamese), each(every, "tuần")),
        Days::Monthly { every, day } if every.is_multiple_of(12) => {
            format!("ngày {day} tháng {} {}", first.month(), each(every / 12, "năm"))
        }
        Days::Monthly { every, day: 31 } => format!("ngày cuối tháng, {}", each(every, "tháng")),
        Days::Monthly { every, day } => format!("ngày {day} {}", each(every, "tháng")),
        Days::Nth { every, nth: -1, on } => format!("{} cuối cùng {}", listed(on, Vietnamese), each(every, "tháng")),
        Days::Nth { every, nth, on } => format!("{} lần thứ {nth} {}", listed(on, Vietnamese), each(every, "tháng")),
    }
}
