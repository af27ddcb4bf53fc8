//! Setting a phrase against the calendar.

use jiff::civil::{Date, DateTime, Time};
use jiff::{SignedDuration, Span, ZonedDateTime};

use super::clock::{Clock, Dial};
use super::days::Day;
use super::phrase::{Step, TimePhrase};
use super::{Days, Rule, Weekdays, When, dates_from, is_nth, months_between, weeks_between, when_clock_reads};

/// An hour that is this close is the one meant, however odd.
const SOON: SignedDuration = SignedDuration::from_hours(2);

/// What the time is for, which says whether "at 5" is in the morning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Reminder,
    Alarm,
    Waking,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsettled {
    /// It names a day and no time.
    NoTime,
    Past,
    /// Such as 30 February.
    NoSuchDay,
}

impl TimePhrase {
    pub fn resolve(&self, now: &ZonedDateTime, purpose: Purpose) -> Result<When, Unsettled> {
        let after = |seconds: u32| {
            now.timestamp().checked_add(SignedDuration::from_secs(seconds.into())).map_err(|_| Unsettled::NoSuchDay)
        };
        Ok(When(match (self.delay, self.step) {
            (Some(seconds), _) => Rule::Instant(after(seconds)?),
            (_, Some(Step::Seconds(seconds))) => {
                let start = Self { step: None, recurs: false, ..*self };
                let first = match start == Self::default() {
                    true => after(seconds)?,
                    false => start.resolve(now, purpose)?.next_after(now).ok_or(Unsettled::Past)?.timestamp(),
                };
                Rule::Interval { first, seconds }
            }
            _ if self.recurs => self.repeating(now, purpose)?,
            _ => self.once(now, purpose)?.1,
        }))
    }

    /// What `old`, next due at `next`, becomes when it is moved to this. It keeps whatever this leaves unsaid.
    pub fn moving(&self, old: &When, next: &ZonedDateTime, now: &ZonedDateTime) -> Result<When, Unsettled> {
        let mut filled = *self;
        let kept = if let Rule::Calendar { time, .. } = old.0 { time } else { next.time() };
        match self.clock {
            Some(clock) if self.period.is_none() && clock.dial == Dial::Twelve => {
                let distance = |hour: &i8| (hour - kept.hour()).rem_euclid(24).min((kept.hour() - hour).rem_euclid(24));
                let hour = clock.hours(None).into_iter().min_by_key(distance).unwrap_or(clock.hour);
                filled.clock = Some(Clock { hour, dial: Dial::TwentyFour, ..clock });
            }
            None if self.period.is_none() && !self.is_exact() => filled.clock = Some(Clock::exact(kept)),
            _ => {}
        }
        let afresh = filled.resolve(now, Purpose::Reminder);
        if self.has_day() {
            return afresh;
        }
        let soonest = afresh?.next_after(now).ok_or(Unsettled::Past)?;
        let on_its_day = When(Rule::Once(next.date().to_datetime(soonest.time())));
        Ok(match old.0 {
            Rule::Calendar { first, days, .. } => When(Rule::Calendar { first, days, time: soonest.time() }),
            Rule::Interval { seconds, .. } => When(Rule::Interval { first: soonest.timestamp(), seconds }),
            _ if on_its_day.next_after(now).is_some() => on_its_day,
            _ => When(Rule::Once(soonest.datetime())),
        })
    }

    /// Whether this describes `when`, next due at `next`: "my 7 o'clock alarm", "reminders for tomorrow".
    pub fn describes(&self, when: &When, next: &ZonedDateTime, now: &ZonedDateTime) -> bool {
        let time = Time::constant(next.hour(), next.minute(), 0, 0);
        let hour_fits = match self.clock {
            Some(clock) => clock.hours(self.period).into_iter().any(|hour| clock.time(hour) == time),
            None => self.period.is_none_or(|period| period.holds(time.hour())),
        };
        let falls_on = |date: Date| {
            let eve = date
                .to_zoned_datetime(now.time_zone().clone())
                .and_then(|start| start.checked_sub(SignedDuration::from_secs(1)));
            let later = eve.ok().and_then(|eve| when.next_after(&eve));
            date == next.date() || (date > next.date() && later.is_some_and(|later| later.date() == date))
        };
        let day_fits = match when.0 {
            _ if !self.has_day() => true,
            _ if self.delay.is_some() => false,
            Rule::Calendar { days: Days::Weekly { on, .. }, .. } if self.recurs => self.weekdays == Some(on),
            _ if self.recurs => when.repeats() && self.weekdays.is_none(),
            _ => self.days(now).into_iter().any(falls_on),
        };
        hour_fits && day_fits
    }

    /// The particular days that it names: one for "Friday", seven for "next week", none for "Fridays" or "at 7".
    pub fn days(&self, now: &ZonedDateTime) -> Vec<Date> {
        let count = match (self.day, self.weekdays) {
            _ if self.recurs || self.delay.is_some() || !self.has_day() => 0,
            (None, None) => 31,
            _ => 1,
        };
        self.dates(now.date()).take(count).collect()
    }

    /// The one day that it names, if it names nothing else.
    pub fn date(&self, now: &ZonedDateTime) -> Option<Date> {
        let [date] = self.days(now)[..] else { return None };
        (self.clock.is_none() && self.period.is_none()).then_some(date)
    }

    /// The dates that it allows, in order.
    fn dates(&self, today: Date) -> impl Iterator<Item = Date> {
        let ahead = |months: i64, days: i64| today.checked_add(Span::new().try_months(months)?.try_days(days)?);
        let fixed = match self.day {
            Some(Day::Named(days)) => Some(ahead(0, days.into())),
            Some(Day::Ahead { months, days }) => Some(ahead(months.into(), days.into())),
            Some(Day::Date { year: Some(year), month: Some(month), day }) => Some(Date::new(year, month, day)),
            _ => None,
        };
        // "Monday in two weeks" is the Monday of that week.
        let is_by_week = self.weekdays.is_some() && matches!(self.day, Some(Day::Ahead { .. }));
        let fixed = fixed.map(Result::ok);
        let first = if is_by_week { Some(today) } else { fixed.unwrap_or(Some(today)) };
        let allows = move |&date: &Date| {
            let day_fits = match (self.day, fixed.flatten()) {
                (_, Some(fixed)) if is_by_week => weeks_between(fixed, date) == 0,
                (_, Some(fixed)) => date == fixed,
                (Some(Day::Date { month, day, .. }), _) => {
                    date.day() == day && month.is_none_or(|it| it == date.month())
                }
                (Some(Day::EndOfMonth), _) => date == date.last_of_month(),
                (Some(Day::Nth(nth, on)), _) => on.has(date.weekday()) && is_nth(date, nth),
                _ => true,
            };
            day_fits
                && self.weekdays.is_none_or(|on| on.has(date.weekday()))
                && self.week.is_none_or(|week| weeks_between(today, date) == i64::from(week))
                && self.month.is_none_or(|month| months_between(today, date) == i64::from(month))
        };
        first.into_iter().flat_map(dates_from).filter(allows)
    }

    /// The clock's reading, and the hours that it may stand for.
    fn hours(&self, now: &ZonedDateTime, purpose: Purpose) -> Result<(Clock, Vec<i8>), Unsettled> {
        let clock = match (self.clock, self.period) {
            (Some(clock), _) => clock,
            // Nobody wants to be woken at a guess.
            (_, Some(period)) if purpose == Purpose::Reminder => {
                Clock::exact(Time::constant(period.usual_hour(), 0, 0, 0))
            }
            (_, None) if self.is_exact() => Clock::exact(now.time()),
            _ => return Err(Unsettled::NoTime),
        };
        let mut hours = clock.hours(self.period);
        if hours.len() > 1 && self.has_day() && (self.recurs || self.day != Some(Day::Named(0))) {
            let earliest = if purpose == Purpose::Reminder { 7 } else { 4 };
            hours.retain(|hour| (earliest..earliest + 12).contains(hour));
        }
        Ok((clock, hours))
    }

    /// Its first reading that is still to come, and the rule for that one alone.
    fn once(&self, now: &ZonedDateTime, purpose: Purpose) -> Result<(DateTime, Rule), Unsettled> {
        let (clock, hours) = self.hours(now, purpose)?;
        let is_likely = |hour: i8| match purpose {
            Purpose::Reminder => hour >= 6,
            Purpose::Waking if !self.has_day() => (1..=12).contains(&hour),
            Purpose::Alarm if (4..20).contains(&now.hour()) => !(1..4).contains(&hour),
            Purpose::Alarm | Purpose::Waking => true,
        };
        let mut dates = self.dates(now.date()).take(3).peekable();
        dates.peek().ok_or(Unsettled::NoSuchDay)?;
        // At 1 in the morning, "tonight at 3" is the night that began yesterday.
        let is_tonight = hours.iter().all(|hour| *hour >= 24) && (!self.has_day() || self.day == Some(Day::Named(0)));
        let eve = now.date().yesterday().ok().filter(|_| is_tonight);
        let tried = eve.into_iter().chain(dates).flat_map(|date| hours.iter().map(move |&hour| (date, hour)));
        let mut ahead = tried.filter_map(|(date, hour)| {
            let reading = date.to_datetime(Time::midnight()).checked_add(clock.offset(hour)).ok()?;
            let first = when_clock_reads(reading, now.time_zone())?;
            // In the second pass of a repeated hour, the reading comes once more.
            let second = now.time_zone().to_ambiguous_timestamp(reading).later().ok()?;
            let is_repeated = now.time_zone().to_datetime(second) == reading;
            let (moment, rule) = match first > now.timestamp() {
                true => (first, Rule::Once(reading)),
                false if is_repeated && second > now.timestamp() => (second, Rule::Instant(second)),
                false => return None,
            };
            let is_meant = hours.len() == 1 || is_likely(hour) || moment.duration_since(now.timestamp()) <= SOON;
            is_meant.then_some((reading, rule))
        });
        // "Tonight", said at 10, still means tonight.
        ahead.next().ok_or(if self.is_exact() { Unsettled::Past } else { Unsettled::NoTime })
    }

    fn repeating(&self, now: &ZonedDateTime, purpose: Purpose) -> Result<Rule, Unsettled> {
        let (clock, hours) = self.hours(now, purpose)?;
        let hour = *hours.first().ok_or(Unsettled::NoTime)?;
        let (time, is_next_day) = (clock.time(hour), clock.offset(hour) >= SignedDuration::from_hours(24));
        let start = match (self.step, self.day) {
            // The first 31st may be two months off, though the month's last day counts as one.
            (Some(Step::Months(1)), Some(Day::Date { month: None, .. })) => Self { day: None, ..*self },
            _ => *self,
        };
        let first = start.once(now, purpose)?.0.date();
        let weekdays = self.weekdays.map(|on| if is_next_day { on.a_day_later() } else { on });
        let days = match (self.step, self.day, weekdays) {
            (Some(Step::Weeks(every)), _, on) => {
                Days::Weekly { every, on: on.unwrap_or(Weekdays::only(first.weekday())) }
            }
            (_, _, Some(on)) => Days::Weekly { every: 1, on },
            (Some(Step::Months(every)), Some(Day::Nth(nth, on)), _) => Days::Nth { every, nth, on },
            (Some(Step::Months(every)), Some(Day::EndOfMonth), _) => Days::Monthly { every, day: 31 },
            (Some(Step::Months(every)), Some(Day::Date { day, .. }), _) => Days::Monthly { every, day },
            (Some(Step::Months(every)), ..) => Days::Monthly { every, day: first.day() },
            (Some(Step::Days(every)), ..) => Days::Daily { every },
            _ => Days::Daily { every: 1 },
        };
        Ok(Rule::Calendar { first, time, days })
    }
}
