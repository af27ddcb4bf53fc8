//! Quiet hours on the clock, and which hours the person means. Pure.

use std::fmt;
use std::str::FromStr;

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
        let time = |text: &str| match readings(text)[..] {
            [only] => Some(only),
            [morning, _] if morning.hour() > 0 && text.contains([':', '.']) => Some(morning),
            [midnight, noon] if midnight.hour() == 0 && text.contains([':', '.']) => Some(noon),
            _ => None,
        };
        let text = text.to_lowercase();
        let (from, until) = text.split_once(['-', '–', '—']).or_else(|| text.split_once(" to ")).unwrap_or_default();
        match time(from).zip(time(until)) {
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
    Time::strptime("%H:%M", text.trim()).into_iter().collect()
}

/// When the clock next shows this time.
pub(crate) fn next(time: Time, now: &ZonedDateTime) -> Option<Timestamp> {
    let on = |date: jiff::civil::Date| now.time_zone().to_timestamp(date.to_datetime(time)).ok();
    on(now.date()).filter(|at| *at > now.timestamp()).or_else(|| on(now.date().tomorrow().ok()?))
}

/// Forwards round the clock.
pub(crate) fn between(from: Time, until: Time) -> SignedDuration {
    let gap = until.duration_since(from);
    if gap.is_negative() { gap + DAY } else { gap }
}
