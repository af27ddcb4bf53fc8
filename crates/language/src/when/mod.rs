//! Times, once or repeating: read from a phrase, followed across the calendar, and said back.

mod clock;
mod cursor;
mod days;
mod phrase;
mod resolve;
mod say;

use jiff::civil::{Date, DateTime, Time, Weekday};
use jiff::tz::{AmbiguousOffset, TimeZone};
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};

pub use phrase::TimePhrase;
pub(crate) use phrase::phrase_lengths;
pub use resolve::{Purpose, Unsettled};
pub use say::{say_day, say_moment, say_time, say_weekday};

/// No search of the calendar goes further. It is the longest wait for a 29 February.
const MOST_DAYS_SEARCHED: usize = 8 * 366;

/// When something happens.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct When(Rule);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Rule {
    /// "In 30 minutes" is the same moment wherever the person goes.
    Instant(Timestamp),
    Interval {
        first: Timestamp,
        seconds: u32,
    },
    /// "At 7" is read off the clock of the zone that they are in by then.
    Once(DateTime),
    Calendar {
        first: Date,
        time: Time,
        days: Days,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Days {
    Daily {
        every: u16,
    },
    Weekly {
        every: u16,
        on: Weekdays,
    },
    /// In a month without that day, on its last.
    Monthly {
        every: u16,
        day: i8,
    },
    /// The last is -1.
    Nth {
        every: u16,
        nth: i8,
        on: Weekdays,
    },
}

/// A bit for each day, from Monday.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Weekdays(u8);

impl Weekdays {
    const ALL: Self = Self(0x7f);
    const WORKING: Self = Self(0x1f);
    const WEEKEND: Self = Self(0x60);

    fn only(day: Weekday) -> Self {
        Self(1 << day.to_monday_zero_offset())
    }

    fn has(self, day: Weekday) -> bool {
        self.0 & Self::only(day).0 != 0
    }

    fn a_day_later(self) -> Self {
        Self((self.0 << 1 | self.0 >> 6) & Self::ALL.0)
    }
}

impl When {
    /// The time that the whole text names. `None` if it names none, leaves out the time of day, or is past;
    /// [`TimePhrase::resolve`] tells these apart.
    pub fn parse(text: &str, now: &ZonedDateTime) -> Option<Self> {
        TimePhrase::parse(text)?.resolve(now, Purpose::Reminder).ok()
    }

    pub fn at(moment: Timestamp) -> Self {
        Self(Rule::Instant(moment))
    }

    /// The first time that is later than `after`, in its zone.
    pub fn next_after(&self, after: &ZonedDateTime) -> Option<ZonedDateTime> {
        let (zone, now) = (after.time_zone(), after.timestamp());
        let next = match self.0 {
            Rule::Instant(moment) => moment,
            Rule::Once(reading) => when_clock_reads(reading, zone)?,
            Rule::Interval { first, .. } if first > now => first,
            Rule::Interval { first, seconds } => {
                let passed = now.duration_since(first).as_secs().checked_div(seconds.into())?;
                first.checked_add(SignedDuration::from_secs((passed + 1) * i64::from(seconds))).ok()?
            }
            Rule::Calendar { first, time, days } => dates_from(first.max(after.date()))
                .filter(|&date| days.include(date, first))
                .filter_map(|date| when_clock_reads(date.to_datetime(time), zone))
                .find(|&moment| moment > now)?,
        };
        (next > now).then(|| next.to_zoned_datetime(zone.clone()))
    }

    pub fn repeats(&self) -> bool {
        matches!(self.0, Rule::Interval { .. } | Rule::Calendar { .. })
    }

    /// The time between repeats, if that is measured rather than read off the calendar.
    pub fn interval(&self) -> Option<std::time::Duration> {
        let Rule::Interval { seconds, .. } = self.0 else { return None };
        Some(std::time::Duration::from_secs(seconds.into()))
    }

    /// Whether it moves with the person's time zone.
    pub fn is_wall_clock(&self) -> bool {
        matches!(self.0, Rule::Once(_) | Rule::Calendar { .. })
    }
}

impl Days {
    fn include(self, date: Date, first: Date) -> bool {
        let is_turn = |passed: i64, every: u16| passed.checked_rem(every.into()) == Some(0);
        let months = months_between(first, date);
        match self {
            Self::Daily { every } => is_turn(days_between(first, date), every),
            Self::Weekly { every, on } => on.has(date.weekday()) && is_turn(weeks_between(first, date), every),
            Self::Monthly { every, day } => date.day() == day.min(date.days_in_month()) && is_turn(months, every),
            Self::Nth { every, nth, on } => on.has(date.weekday()) && is_nth(date, nth) && is_turn(months, every),
        }
    }
}

/// The time of day that the whole text is. With no "am" or "pm" it is read as a 24-hour clock.
pub fn parse_time_of_day(text: &str) -> Option<Time> {
    TimePhrase::parse(text)?.time_of_day()
}

/// The first moment at which the zone's clock has reached this reading: for a skipped one, the jump itself.
pub fn when_clock_reads(reading: DateTime, zone: &TimeZone) -> Option<Timestamp> {
    let readings = zone.to_ambiguous_timestamp(reading);
    let is_skipped = matches!(readings.offset(), AmbiguousOffset::Gap { .. });
    let earlier = readings.earlier().ok()?;
    if is_skipped { zone.following(earlier).next().map(|jump| jump.timestamp()) } else { Some(earlier) }
}

fn dates_from(first: Date) -> impl Iterator<Item = Date> {
    std::iter::successors(Some(first), |date| date.tomorrow().ok()).take(MOST_DAYS_SEARCHED)
}

fn days_between(from: Date, to: Date) -> i64 {
    to.duration_since(from).as_hours() / 24
}

/// Weeks begin on Monday.
fn weeks_between(from: Date, to: Date) -> i64 {
    (days_between(from, to) + i64::from(from.weekday().to_monday_zero_offset())).div_euclid(7)
}

fn months_between(from: Date, to: Date) -> i64 {
    i64::from(to.year() - from.year()) * 12 + i64::from(to.month() - from.month())
}

/// Whether it is the nth of its weekday in its month.
fn is_nth(date: Date, nth: i8) -> bool {
    date.nth_weekday_of_month(nth, date.weekday()).is_ok_and(|found| found == date)
}
