//! Stretches of the past, as people name them.

use std::ops::Range;

use clark_language::Language::{English, Vietnamese};
use clark_language::{Match, Sentence, parse_number, say_weekday};
use jiff::civil::{Date, Weekday};
use jiff::{Timestamp, ToSpan, ZonedDateTime};

use super::GRAMMAR;

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const LATELY: i64 = 14;

/// Whole days in the person's zone: "last week", "in March", "2027-01-02". Weeks start on Monday.
pub fn parse(text: &str, now: &ZonedDateTime) -> Option<Range<Timestamp>> {
    let days = match text.trim().parse() {
        Ok(date) => one_day(date)?,
        Err(_) => days(&GRAMMAR.read("given_span", &Sentence::new(text)?)?, now.date())?,
    };
    let start_of = |day: Date| day.to_zoned_datetime(now.time_zone().clone()).ok().map(|start| start.timestamp());
    Some(start_of(days.start)?..start_of(days.end)?)
}

fn days(found: &Match, today: Date) -> Option<Range<Date>> {
    let number = |rule| found.get(rule).map(|text| number(&text));
    let count = number("count").unwrap_or(Some(1));
    // "A few days ago" names no one day.
    let is_vague = count.is_none();
    let has = |rule| found.has(rule);
    let up_to_today = |start| Some(start..today.tomorrow().ok()?);
    if let Some(back) = ["today", "yesterday", "ereyesterday"].into_iter().position(has) {
        one_day(today.checked_sub((back as i64).days()).ok()?)
    } else if has("lately") {
        up_to_today(today.checked_sub(LATELY.days()).ok()?)
    } else if has("weekend") {
        let monday = monday_of(today)?;
        Some(monday.checked_sub(2.days()).ok()?..monday)
    } else if let Some(name) = found.get("weekday") {
        let wanted = days_after_monday(&name)?;
        let back = i64::from(today.weekday().to_monday_zero_offset()) - wanted;
        let is_last = found.get("on_weekday")?.starts_with("last");
        let back = if has("last_week") || back < 0 || (back == 0 && is_last) { back + 7 } else { back };
        one_day(today.checked_sub(back.days()).ok()?)
    } else if has("within") || is_vague {
        up_to_today(today.checked_sub(unit(found, count.unwrap_or(6))?).ok()?)
    } else if has("unit") {
        let day = today.checked_sub(unit(found, if has("this") { 0 } else { count? })?).ok()?;
        let start = match () {
            () if has("weeks") => monday_of(day)?,
            () if has("months") => day.first_of_month(),
            () if has("years") => day.first_of_year(),
            () => day,
        };
        Some(start..start.checked_add(unit(found, 1)?).ok()?)
    } else {
        let named = found.get("month").and_then(|name| (1..).zip(MONTHS).find(|(_, month)| name.starts_with(month)));
        let month = named.map(|(month, _)| Some(month)).or(number("month_number"));
        let (year, day) = (number("year"), number("day_number"));
        let in_year = |year: i64| {
            let [month, day] = [month, day].map(|part| i8::try_from(part.unwrap_or(Some(1))?).ok());
            Date::new(i16::try_from(year).ok().filter(|year| *year >= 1970)?, month?, day?).ok()
        };
        let this_year = i64::from(today.year());
        let start = match year {
            Some(year) => in_year(year?)?,
            None => (0..8).filter_map(|back| in_year(this_year - back)).find(|start| *start <= today)?,
        };
        let length = if day.is_some() {
            1.day()
        } else if month.is_some() {
            1.month()
        } else {
            1.year()
        };
        Some(start..start.checked_add(length).ok()?)
    }
}

fn monday_of(day: Date) -> Option<Date> {
    day.checked_sub(i64::from(day.weekday().to_monday_zero_offset()).days()).ok()
}

/// In Vietnamese, Monday is also "thứ 2".
fn days_after_monday(name: &str) -> Option<i64> {
    let is_named = |day| [English, Vietnamese].iter().any(|&it| say_weekday(day, it).to_lowercase() == name);
    let named = (0..7).zip(Weekday::Monday.cycle_forward()).find(|&(_, day)| is_named(day));
    named.map(|(days, _)| days).or_else(|| Some(name.strip_prefix("thứ ")?.parse::<i64>().ok()? - 2))
}

fn one_day(day: Date) -> Option<Range<Date>> {
    Some(day..day.tomorrow().ok()?)
}

fn unit(found: &Match, count: i64) -> Option<jiff::Span> {
    let span = jiff::Span::new();
    let units =
        [("weeks", span.try_weeks(count)), ("months", span.try_months(count)), ("years", span.try_years(count))];
    units.into_iter().find(|(rule, _)| found.has(rule)).map_or(span.try_days(count), |(_, span)| span).ok()
}

/// Also "a", "3rd" and "twelfth".
fn number(text: &str) -> Option<i64> {
    let irregular = [
        ("a", 1),
        ("first", 1),
        ("second", 2),
        ("third", 3),
        ("fifth", 5),
        ("eighth", 8),
        ("ninth", 9),
        ("twelfth", 12),
    ];
    let plain = ["st", "nd", "rd", "th"].iter().find_map(|ending| text.strip_suffix(ending)).unwrap_or(text);
    let parsed =
        || parse_number(text).or_else(|| parse_number(&plain.replace("tie", "ty"))).filter(|it| it.fract() == 0.0);
    irregular.into_iter().find(|(word, _)| *word == text).map(|(_, number)| number).or_else(|| Some(parsed()? as i64))
}

#[cfg(test)]
mod tests {
    #[test]
    fn spans_are_whole_days_in_the_zone() {
        // A Wednesday, three days after the clocks went forward.
        let now: jiff::ZonedDateTime = "2027-03-31T00:30[Europe/London]".parse().unwrap();
        let cases = [
            ("this morning", "03-31 04-01"),
            ("last night", "03-30 03-31"),
            ("the day before yesterday", "03-29 03-30"),
            ("last week", "03-22 03-29"),
            ("tuần trước", "03-22 03-29"),
            ("this week", "03-29 04-05"),
            ("last month", "02-01 03-01"),
            ("on Sunday", "03-28 03-29"),
            ("last weekend", "03-27 03-29"),
            ("an hour ago", "03-31 04-01"),
            ("thứ 2", "03-29 03-30"),
            ("chủ nhật", "03-28 03-29"),
            ("last Wednesday", "03-24 03-25"),
            ("thứ ba tuần trước", "03-23 03-24"),
            ("three days ago", "03-28 03-29"),
            ("a week ago", "03-22 03-29"),
            ("a few days ago", "03-25 04-01"),
            ("in the last 10 days", "03-21 04-01"),
            ("on March 3rd", "03-03 03-04"),
            ("the twelfth of January", "01-12 01-13"),
            ("ngày 5 tháng 2", "02-05 02-06"),
            ("February", "02-01 03-01"),
            ("2027-03-28", "03-28 03-29"),
        ];
        let shown = |span: std::ops::Range<jiff::Timestamp>, format| {
            [span.start, span.end]
                .map(|at| at.to_zoned_datetime(now.time_zone().clone()).strftime(format).to_string())
                .join(" ")
        };
        for (text, days) in cases {
            let span = super::parse(text, &now).expect(text);
            assert_eq!(shown(span.clone(), "%m-%d"), days, "{text}");
            assert_eq!(shown(span, "%Y %R"), "2027 00:00 2027 00:00", "{text}");
        }
        assert_eq!(shown(super::parse("in December", &now).unwrap(), "%F"), "2026-12-01 2027-01-01");
        for text in ["February 30th", "in 5", "next week", "999999999 years ago"] {
            assert_eq!(super::parse(text, &now), None, "{text}");
        }
    }
}
