//! Quiet hours on the clock, and which hours the person means. Pure.

use std::fmt;
use std::str::FromStr;

use clark_language::{When, parse_time_of_day, when_clock_reads};
use jiff::civil::Time;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

const DAY: SignedDuration = SignedDuration::from_hours(24);

/// The same span of every day, which may cross midnight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct QuietHours {
    pub(crate) from: Time,
    pub(crate) until: Time,
}

impl QuietHours {
    /// By the clock on the wall, so a change of zone or to summer time needs no care.
    pub(crate) fn contains(self, time: Time) -> bool {
        between(self.from, time) < between(self.from, self.until)
    }

    /// Of the readings of "from 10 to 7", the shortest span, and of two as short the one that starts nearer bedtime.
    pub(crate) fn meant(from: &str, until: &str) -> Option<Self> {
        let from_bedtime =
            |time| between(time, Time::constant(22, 0, 0, 0)).min(between(Time::constant(22, 0, 0, 0), time));
        Self::readings(from, until).into_iter().min_by_key(|hours| (hours.length(), from_bedtime(hours.from)))
    }

    pub(crate) fn readings(from: &str, until: &str) -> Vec<Self> {
        let ends = readings(until);
        let spans = readings(from).into_iter().flat_map(|from| ends.iter().map(move |&until| Self { from, until }));
        spans.filter(|hours| hours.from != hours.until).collect()
    }

    pub(crate) fn length(self) -> SignedDuration {
        between(self.from, self.until)
    }
}

/// As a setting: `22:00-07:00`, or `10pm to 7am`. With no am or pm, a time is on the 24-hour clock.
impl FromStr for QuietHours {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.to_lowercase();
        let (from, until) = text.split_once(['-', '–', '—']).or_else(|| text.split_once(" to ")).unwrap_or_default();
        // "10-7" is not taken for 21 hours.
        let is_vague = |half: &str| readings(half).len() > 1 && !half.contains([':', '.']);
        match parse_time_of_day(from).zip(parse_time_of_day(until)).filter(|_| !(is_vague(from) && is_vague(until))) {
            Some((from, until)) if from == until => Err("the start and the end must differ"),
            Some((from, until)) => Ok(Self { from, until }),
            None => Err("give a start and an end on the 24-hour clock, such as 22:00-07:00, or off"),
        }
    }
}

impl fmt::Display for QuietHours {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.from.strftime("%H:%M"), self.until.strftime("%H:%M"))
    }
}

/// The times that the whole text may mean, earliest first: two if it does not say which half of the day.
pub(crate) fn readings(text: &str) -> Vec<Time> {
    let Some(time) = parse_time_of_day(text) else { return Vec::new() };
    let is_settled =
        text.trim_start().starts_with('0') || ["noon", "mid", "trưa"].iter().any(|word| text.contains(word));
    match ["am", "pm"].map(|half| parse_time_of_day(&format!("{text} {half}"))) {
        [Some(morning), Some(evening)] if !is_settled => vec![morning.min(evening), morning.max(evening)],
        _ => vec![time],
    }
}

/// When the clock next shows this time.
pub(crate) fn next(time: Time, now: &ZonedDateTime) -> Option<Timestamp> {
    let on = |date: jiff::civil::Date| when_clock_reads(date.to_datetime(time), now.time_zone());
    on(now.date()).filter(|at| *at > now.timestamp()).or_else(|| on(now.date().tomorrow().ok()?))
}

/// The next moment that the text names: "5", or "tomorrow morning".
pub(crate) fn until(text: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let on_the_clock = readings(text).into_iter().filter_map(|time| next(time, now)).min();
    on_the_clock.or_else(|| Some(When::parse(text, now).filter(|when| !when.repeats())?.next_after(now)?.timestamp()))
}

/// Forwards round the clock.
pub(crate) fn between(from: Time, until: Time) -> SignedDuration {
    let gap = until.duration_since(from);
    if gap.is_negative() { gap + DAY } else { gap }
}
