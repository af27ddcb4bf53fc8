//! The time that is asked about. It becomes dates only once the place's own day is known.

use std::ops::Range;

use clark_language::Language::{self, English, Vietnamese};
use clark_language::{Sentence, parse_number, say_weekday};
use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use crate::phrases::GRAMMAR;
use crate::service::DAYS;

const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

#[derive(Clone, Copy, PartialEq)]
pub enum Days {
    Now,
    Ahead(i64),
    Weekday(Weekday),
    /// In the week that begins next Monday.
    NextWeekday(Weekday),
    On(Date),
    Weekend,
    NextWeekend,
    Coming(usize),
    NextWeek,
}

#[derive(Clone, PartialEq)]
pub struct Part {
    rule: &'static str,
    pub hours: Range<i64>,
    vietnamese: &'static str,
}

const PARTS: [Part; 4] = [
    Part { rule: "morning", hours: 6..12, vietnamese: "sáng" },
    Part { rule: "afternoon", hours: 12..18, vietnamese: "chiều" },
    Part { rule: "evening", hours: 18..23, vietnamese: "tối" },
    Part { rule: "night", hours: 19..30, vietnamese: "đêm" },
];

pub struct When {
    pub days: Days,
    pub part: Option<Part>,
}

impl When {
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(date) = text.trim().parse() {
            return Some(Self { days: Days::On(date), part: None });
        }
        let sentence = Sentence::new(text)?;
        let found = GRAMMAR.read("time", &sentence)?;
        let weekday = WEEKDAYS
            .iter()
            .position(|day| found.has(day))
            .and_then(|at| Weekday::from_monday_zero_offset(at as i8).ok());
        let count =
            found.get("number").and_then(|number| parse_number(&number)).map(|count| count.min(1000.0) as usize);
        let part = PARTS.into_iter().find(|part| found.has(part.rule));
        let days = match weekday {
            Some(day) if found.has("next") => Days::NextWeekday(day),
            Some(day) => Days::Weekday(day),
            None if found.has("weekend") && found.has("next") => Days::NextWeekend,
            None if found.has("weekend") => Days::Weekend,
            None if found.has("next_week") => Days::NextWeek,
            None if found.has("week") => Days::Coming(count.unwrap_or(if found.has("few") { 4 } else { 7 }).max(1)),
            None if found.has("overmorrow") => Days::Ahead(2),
            None if found.has("tomorrow") => Days::Ahead(1),
            None if found.has("now") => Days::Now,
            None => Days::Ahead(count.unwrap_or(0) as i64),
        };
        Some(Self { days, part })
    }

    /// In order, and never empty.
    pub fn dates(&self, today: Date) -> Vec<Date> {
        let into_week = i64::from(today.weekday().to_monday_zero_offset());
        let one = |days: i64| days..days + 1;
        let ahead = match self.days {
            Days::On(date) => return vec![date],
            Days::Now => one(0),
            Days::Ahead(days) => one(days),
            Days::Weekday(day) => one(today.weekday().until(day).into()),
            Days::NextWeekday(day) => one(7 - into_week + i64::from(day.to_monday_zero_offset())),
            Days::Weekend => (5 - into_week).max(0)..7 - into_week,
            Days::NextWeekend => 12 - into_week..14 - into_week,
            Days::Coming(days) => 0..days.min(DAYS + 1) as i64,
            Days::NextWeek => 7 - into_week..14 - into_week,
        };
        ahead.map(|days| today.saturating_add(days.days())).collect()
    }

    /// Of several days together.
    pub fn name(&self, language: Language) -> String {
        match (self.days, language) {
            (Days::Weekend, English) => "this weekend".into(),
            (Days::Weekend, Vietnamese) => "cuối tuần này".into(),
            (Days::NextWeekend, English) => "next weekend".into(),
            (Days::NextWeekend, Vietnamese) => "cuối tuần sau".into(),
            (Days::Coming(days), English) => format!("over the next {days} days"),
            (Days::Coming(days), Vietnamese) => format!("{days} ngày tới"),
            (_, English) => "next week".into(),
            (_, Vietnamese) => "tuần sau".into(),
        }
    }
}

/// "today", "Friday", "Friday the 19th".
pub fn day_name(date: Date, today: Date, language: Language) -> String {
    let (weekday, day) = (say_weekday(date.weekday(), language), date.day());
    match (date.duration_since(today).as_hours() / 24, language) {
        (0, English) => "today".into(),
        (0, Vietnamese) => "hôm nay".into(),
        (1, English) => "tomorrow".into(),
        (1, Vietnamese) => "ngày mai".into(),
        (2..7, _) => weekday.into(),
        (_, English) => format!("{weekday} {day} {}", date.strftime("%B")),
        (_, Vietnamese) => format!("{weekday} {day}/{}", date.month()),
    }
}

impl Part {
    /// "this evening", "Friday night".
    pub fn name(&self, date: Date, today: Date, language: Language) -> String {
        let day = day_name(date, today, language);
        match (language, date == today) {
            (English, true) if self.rule == "night" => "tonight".into(),
            (English, true) => format!("this {}", self.rule),
            (English, false) => format!("{day} {}", self.rule),
            (Vietnamese, _) => {
                format!("{} {}", self.vietnamese, day.trim_start_matches("hôm ").trim_start_matches("ngày "))
            }
        }
    }
}
