//! Readings of the clock: "7.30", "430am", "a quarter to eight", "8 giờ kém 15".

use jiff::SignedDuration;
use jiff::civil::Time;

use super::cursor::Cursor;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    /// As it was named, so "a quarter to 8" has 8.
    pub hour: i8,
    /// From that hour, forwards or back.
    pub minutes: i8,
    pub dial: Dial,
    /// Nothing but a number, which could count anything.
    pub is_bare: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dial {
    /// It could be in either half of the day.
    Twelve,
    /// Hour 24 is the midnight that ends the day.
    TwentyFour,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Period {
    Morning,
    Midday,
    Afternoon,
    Evening,
    Night,
}

impl Period {
    pub fn of(time: Time) -> Self {
        match time.hour() {
            1..=10 => Self::Morning,
            11..=12 => Self::Midday,
            13..=17 => Self::Afternoon,
            18..=22 => Self::Evening,
            _ => Self::Night,
        }
    }

    /// The hour that is meant when only the period is named.
    pub fn usual_hour(self) -> i8 {
        match self {
            Self::Morning => 9,
            Self::Midday => 12,
            Self::Afternoon => 15,
            Self::Evening => 18,
            Self::Night => 20,
        }
    }

    /// Periods overlap, as people use them.
    pub fn holds(self, hour: i8) -> bool {
        match self {
            Self::Morning => hour < 12,
            Self::Midday => (10..15).contains(&hour),
            Self::Afternoon => (12..20).contains(&hour),
            Self::Evening => (16..=24).contains(&hour),
            Self::Night => !(6..18).contains(&hour),
        }
    }
}

impl Clock {
    pub fn exact(time: Time) -> Self {
        Self { hour: time.hour(), minutes: time.minute(), dial: Dial::TwentyFour, is_bare: false }
    }

    /// The hours that it can mean, the earlier first. A night's small hours count on from 24.
    pub fn hours(self, period: Option<Period>) -> Vec<i8> {
        let mut hours = match self.dial {
            Dial::Twelve => vec![self.hour % 12, self.hour % 12 + 12],
            Dial::TwentyFour => vec![self.hour],
        };
        let Some(period) = period else { return hours };
        let is_late = matches!(period, Period::Evening | Period::Night);
        hours = hours.into_iter().map(|hour| if is_late && hour < 6 { hour + 24 } else { hour }).collect();
        hours.retain(|&hour| period.holds(hour));
        hours
    }

    /// From the start of the day.
    pub fn offset(self, hour: i8) -> SignedDuration {
        SignedDuration::from_mins(i64::from(hour) * 60 + i64::from(self.minutes))
    }

    pub fn time(self, hour: i8) -> Time {
        Time::midnight().wrapping_add(self.offset(hour))
    }
}

pub fn read(words: &mut Cursor) -> Option<Clock> {
    let (mut clock, suffix) = words.attempt(from_the_hour).or_else(|| words.attempt(hour_first))?;
    clock.is_bare &= !words.take("o'clock|oclock|o clock") && suffix.is_empty();
    let is_pm = match suffix {
        "am" => Some(false),
        "pm" => Some(true),
        "a" | "p" => Some(suffix == "p").inspect(|_| _ = words.take("m")),
        "" => words.pick(&[("am|a m|and m", false), ("pm|p m", true)]),
        _ => return None,
    };
    let hour = match (is_pm, clock.hour) {
        (Some(is_pm), hour @ 1..=12) => Some(hour % 12 + 12 * i8::from(is_pm)),
        (Some(true), 0) | (Some(false), 13..) => return None,
        (Some(_), hour) => Some(hour),
        (None, 12) => words.pick(&NAMED),
        (None, _) => None,
    };
    words.take("sharp|on the dot|exactly|đúng");
    Some(hour.map_or(clock, |hour| Clock { hour, dial: Dial::TwentyFour, is_bare: false, ..clock }))
}

const NAMED: [(&str, i8); 2] = [("noon|midday|mid day|giữa trưa", 12), ("midnight|nửa đêm", 24)];

/// A reading, and the letters that were written on to its digits.
type Written<'a> = (Clock, &'a str);

/// "Half past six", "ten to noon".
fn from_the_hour<'a>(words: &mut Cursor<'a>) -> Option<Written<'a>> {
    let named = words.pick(&[("half", 30), ("a quarter|quarter", 15)]);
    let minutes = named.or_else(|| words.whole(1..=59))?;
    // "From 6 to 7" is not 6:54.
    let is_minutes = words.take("minutes|minute") || [5, 10, 20, 25].contains(&minutes) || named.is_some();
    let sign = match words.pick(&[("past|after", 1), ("to|till|til|before", -1)]) {
        Some(-1) if !is_minutes => return None,
        Some(sign) => sign,
        None if named == Some(30) => 1,
        None => return None,
    };
    let (clock, suffix) = hour_first(words).filter(|(clock, _)| clock.minutes == 0)?;
    Some((Clock { minutes: sign * minutes, is_bare: false, ..clock }, suffix))
}

fn hour_first<'a>(words: &mut Cursor<'a>) -> Option<Written<'a>> {
    if let Some(hour) = words.pick(&NAMED) {
        return Some((Clock { hour, minutes: 0, dial: Dial::TwentyFour, is_bare: false }, ""));
    }
    let written = words.peek();
    let (hour, minutes, mut suffix) = match in_digits(written) {
        Some(parts) => Some(parts).inspect(|_| words.skip(1)),
        None => words.whole(0..=24).map(|hour| (hour, None, "")),
    }?;
    let is_marked = suffix.is_empty() && words.take("giờ|h|g");
    let minutes = match minutes {
        None if suffix.is_empty() => words.attempt(|words| minutes_after(words, is_marked)).map(|(minutes, more)| {
            suffix = more;
            minutes
        }),
        given => given,
    };
    let dial = if (1..=12).contains(&hour) && !written.starts_with('0') { Dial::Twelve } else { Dial::TwentyFour };
    let is_bare = !is_marked && !written.contains([':', 'g']) && !matches!(minutes, Some(..0));
    let minutes = minutes.unwrap_or(0);
    (hour < 24 || (hour == 24 && minutes <= 0)).then_some((Clock { hour, minutes, dial, is_bare }, suffix))
}

/// "Thirty", "oh five", "30pm", "rưỡi", "kém 15".
fn minutes_after<'a>(words: &mut Cursor<'a>, is_marked: bool) -> Option<(i8, &'a str)> {
    if words.take("rưỡi") {
        return Some((30, ""));
    }
    let (digits, suffix) = split_digits(words.peek());
    if digits.len() == 2 && ["am", "pm", "a"].contains(&suffix) {
        words.skip(1);
        return Some((digits.parse().ok().filter(|minutes| *minutes < 60)?, suffix));
    }
    let sign = if words.take("kém") { -1 } else { 1 };
    let may_be_small = is_marked || sign < 0 || digits.len() == 2 || words.take("oh|o|zero");
    let minutes: i8 = words.whole(if may_be_small { 0..=59 } else { 10..=59 })?;
    if is_marked || sign < 0 {
        words.take("phút|p");
    }
    Some((sign * minutes, ""))
}

fn split_digits(word: &str) -> (&str, &str) {
    word.split_at(word.trim_end_matches(char::is_alphabetic).len())
}

/// "7", "7:30", "7.30pm", "730", "7g30".
fn in_digits(word: &str) -> Option<(i8, Option<i8>, &str)> {
    let (digits, suffix) = split_digits(word);
    let digits = digits.strip_suffix(":00").filter(|rest| rest.contains(':')).unwrap_or(digits);
    let (hour, minutes) = match digits.split_once([':', '.', ',', 'g']) {
        Some((hour, minutes)) => (hour, Some(minutes)),
        None if digits.len() > 2 => digits.split_at_checked(digits.len() - 2).map(|(hour, rest)| (hour, Some(rest)))?,
        None if suffix == "g" => return Some((digits.parse().ok()?, Some(0), "")),
        None => (digits, None),
    };
    let minutes = match minutes {
        Some(text) => Some(text.parse().ok().filter(|minutes| text.len() == 2 && *minutes < 60)?),
        None => None,
    };
    Some((hour.parse().ok()?, minutes, suffix))
}
