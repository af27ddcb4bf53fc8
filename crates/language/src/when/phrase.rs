//! A time as it was said: pieces in any order, each naming a day, an hour or a repeat.

use jiff::civil::{DateTime, Time, Weekday};

use super::Weekdays;
use super::clock::{self, Clock, Dial, Period};
use super::cursor::Cursor;
use super::days::{self, Day};
use crate::Sentence;
use crate::duration::unit_seconds;

const DAY: u32 = 86_400;

/// What the words say, before they are set against the calendar. It may leave out the time of day.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TimePhrase {
    pub(super) clock: Option<Clock>,
    pub(super) period: Option<Period>,
    pub(super) day: Option<Day>,
    pub(super) weekdays: Option<Weekdays>,
    /// "Next week" is 1.
    pub(super) week: Option<u8>,
    pub(super) month: Option<u8>,
    /// In seconds.
    pub(super) delay: Option<u32>,
    pub(super) step: Option<Step>,
    /// It repeats, with or without a step: "on Mondays".
    pub(super) recurs: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Step {
    Seconds(u32),
    Days(u16),
    Weeks(u16),
    Months(u16),
}

impl TimePhrase {
    /// The phrase that the whole text is. A model's `2027-03-10T07:00` is one too.
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(reading) = text.trim().parse::<DateTime>().ok().filter(|_| text.contains(':')) {
            let day = Day::Date { year: Some(reading.year()), month: Some(reading.month()), day: reading.day() };
            return Some(Self { day: Some(day), clock: Some(Clock::exact(reading.time())), ..Self::default() });
        }
        let sentence = Sentence::new(text)?.without_fillers();
        Self::leading(sentence.words()).find(|&(_, used)| used == sentence.words().len()).map(|(phrase, _)| phrase)
    }

    /// Each phrase that the words begin with, and its length. The shortest comes first.
    pub fn leading(words: &[String]) -> impl Iterator<Item = (Self, usize)> {
        let (mut rest, mut so_far) = (Cursor(words), Self::default());
        let longer = std::iter::from_fn(move || {
            so_far = so_far.and(piece(&mut rest)?)?;
            Some((so_far, words.len() - rest.0.len()))
        });
        longer.filter(|(phrase, _)| phrase.is_coherent())
    }

    /// Times that were listed together, each with what the others say for it: "6 and 6:30 am on weekdays".
    pub fn shared(list: &[Self]) -> Vec<Self> {
        let fill = |(at, phrase): (usize, &Self)| {
            let Some(clock) = phrase.clock else { return *phrase };
            let has_day = |other: &&Self| other.has_day() && other.clock.is_some();
            let days = list[..=at].iter().rfind(has_day).or_else(|| list[at..].iter().find(has_day)).unwrap_or(phrase);
            // "11 and 1 pm" are not both in the afternoon.
            let later = list[at..].iter().find_map(|other| match other.clock?.hours(other.period)[..] {
                [hour] => Some(hour),
                _ => None,
            });
            let hour = later.and_then(|later| clock.hours(phrase.period).into_iter().rfind(|hour| *hour <= later));
            let clock = hour.map_or(clock, |hour| Clock { hour, dial: Dial::TwentyFour, ..clock });
            Self { clock: Some(clock), period: phrase.period, ..*days }
        };
        list.iter().enumerate().map(fill).collect()
    }

    /// Whether it names an hour, a delay or an interval, rather than only a day or a part of one.
    pub fn is_exact(&self) -> bool {
        let is_ahead = matches!(self.day, Some(Day::Ahead { .. })) && self.period.is_none();
        self.clock.is_some() || self.delay.is_some() || is_ahead || matches!(self.step, Some(Step::Seconds(_)))
    }

    /// Whether its hour is only a number, with no "at", colon or "pm" to show that it is one.
    pub fn is_bare(&self) -> bool {
        self.clock.is_some_and(|clock| clock.is_bare)
    }

    /// Whether it says which day or days.
    pub fn has_day(&self) -> bool {
        *self != Self { clock: self.clock, period: self.period, ..Self::default() }
    }

    pub fn is_tomorrow(&self) -> bool {
        self.day == Some(Day::Named(1))
    }

    pub(super) fn time_of_day(&self) -> Option<Time> {
        let clock = self.clock.filter(|_| !self.has_day())?;
        let hours = clock.hours(self.period);
        Some(clock.time(if let [hour] = hours[..] { hour } else { clock.hour }))
    }

    /// Both together, unless they disagree.
    fn and(self, other: Self) -> Option<Self> {
        fn one<T: PartialEq>(first: Option<T>, second: Option<T>) -> Option<Option<T>> {
            (first.is_none() || second.is_none() || first == second).then(|| first.or(second))
        }
        Some(Self {
            clock: one(self.clock, other.clock)?,
            // "Tonight at 7 in the evening" names two periods, and means one.
            period: one(self.period, other.period).or_else(|| {
                let is_late = |period| matches!(period, Some(Period::Evening | Period::Night));
                (is_late(self.period) && is_late(other.period)).then_some(Some(Period::Night))
            })?,
            day: one(self.day, other.day)?,
            weekdays: one(self.weekdays, other.weekdays)?,
            week: one(self.week, other.week)?,
            month: one(self.month, other.month)?,
            delay: one(self.delay, other.delay)?,
            step: one(self.step, other.step)?,
            recurs: self.recurs || other.recurs,
        })
    }

    /// Whether every piece of it can be honoured.
    fn is_coherent(&self) -> bool {
        let is_monthly = matches!(self.day, Some(Day::Date { .. } | Day::EndOfMonth | Day::Nth(..)));
        let repeat_fits = match self.step {
            Some(Step::Seconds(_)) => self.weekdays.is_none() && self.period.is_none_or(|_| self.clock.is_some()),
            Some(Step::Days(every)) => every == 1 || self.weekdays.is_none(),
            Some(Step::Months(_)) => self.weekdays.is_none(),
            Some(Step::Weeks(_)) | None => true,
        };
        repeat_fits
            && (self.delay.is_none() || *self == Self { delay: self.delay, ..Self::default() })
            && self.clock.is_none_or(|clock| !clock.hours(self.period).is_empty())
            && (self.month.is_none() || is_monthly || self.weekdays.is_none())
            // "Every day this week" has an end, which a repeat cannot have.
            && !(self.recurs && (self.week.is_some() || self.month.is_some()))
    }
}

/// Bit `n` is set when the first `n` words are a time phrase.
pub(crate) fn phrase_lengths(words: &[String]) -> u128 {
    TimePhrase::leading(words).fold(0, |lengths, (_, used)| lengths | 1 << used)
}

fn piece(words: &mut Cursor) -> Option<TimePhrase> {
    let readers = [delay, repeat, named_day, calendar_day, period, reading];
    readers.into_iter().find_map(|read| words.attempt(read))
}

fn delay(words: &mut Cursor) -> Option<TimePhrase> {
    let is_led = words.take("in|after|sau|trong vòng|trong");
    words.take("about|around|exactly|another|khoảng|đúng");
    let months = words.attempt(|words| {
        let count = if words.take("a") { 1 } else { words.whole(1..=600)? };
        Some(count * words.pick(&[("months|month|tháng", 1), ("years|year|năm", 12)])?)
    });
    // "In 24 hours" is measured, and "in a day" is read off the calendar. They differ when the clocks change.
    let is_measured = words.0.iter().take(4).find_map(|word| unit_seconds(word)).is_some_and(|unit| unit < DAY.into());
    let seconds = if months.is_some() { 0 } else { words.duration()? };
    let is_whole_days = months.is_some() || (seconds.is_multiple_of(DAY) && !is_measured);
    let is_closed = words.take("from now|from today|later|nữa");
    if !is_closed {
        words.take("time");
    }
    (is_led || is_closed).then(|| match is_whole_days {
        true => TimePhrase {
            day: Some(Day::Ahead { months: months.unwrap_or(0), days: seconds / DAY }),
            ..TimePhrase::default()
        },
        false => TimePhrase { delay: Some(seconds), ..TimePhrase::default() },
    })
}

fn repeat(words: &mut Cursor) -> Option<TimePhrase> {
    const ADVERBS: [(&str, Step); 6] = [
        ("hourly", Step::Seconds(3600)),
        ("daily|everyday", Step::Days(1)),
        ("weekly", Step::Weeks(1)),
        ("fortnightly", Step::Weeks(2)),
        ("monthly", Step::Months(1)),
        ("yearly|annually", Step::Months(12)),
    ];
    let recurring = TimePhrase { recurs: true, ..TimePhrase::default() };
    words.take("repeating|recurring|lặp lại|for|of|on|vào");
    let mut phrase = match words.pick(&ADVERBS) {
        Some(step) => TimePhrase { step: Some(step), ..recurring },
        None => {
            words.expect(
                "every single|every|each|once an|once a|once every|cứ mỗi|mỗi|cứ|hàng|hằng|tất cả các|các|mọi",
            )?;
            recurring.and(what_recurs(words)?)?
        }
    };
    words.take("một lần|1 lần");
    if words.take("except on|except for|except|but not on|but not|but|apart from|ngoại trừ|trừ") {
        let left_out =
            if words.take("the weekend|cuối tuần") { Weekdays::WEEKEND } else { days::weekdays(words)?.0 };
        let kept = Weekdays(phrase.weekdays.unwrap_or(Weekdays::ALL).0 & !left_out.0);
        phrase.weekdays = Some(Some(kept).filter(|kept| kept.0 != 0)?);
    }
    Some(phrase)
}

/// What follows "every".
fn what_recurs(words: &mut Cursor) -> Option<TimePhrase> {
    let stepping = |step| TimePhrase { step: Some(step), ..TimePhrase::default() };
    let is_other = words.take("other");
    let weekend = words.take("weekend|ngày cuối tuần|cuối tuần").then_some(Weekdays::WEEKEND);
    if let Some(on) = weekend.or_else(|| Some(words.attempt(days::weekdays)?.0)) {
        return Some(TimePhrase {
            weekdays: Some(on),
            step: is_other.then_some(Step::Weeks(2)),
            ..TimePhrase::default()
        });
    }
    let counted = words.attempt(|words| {
        let count: u16 = if is_other { 2 } else { words.whole(1..=366).unwrap_or(1) };
        let units = [
            ("days|day|ngày", Step::Days(count)),
            ("weeks|week|tuần", Step::Weeks(count)),
            ("months|month|tháng", Step::Months(count)),
            ("years|year", Step::Months(count * 12)),
        ];
        words.pick(&units)
    });
    // "Năm" is five as well as a year.
    let step = counted.or_else(|| words.duration().map(Step::Seconds)).or_else(|| {
        let times = 1 + u32::from(is_other);
        let units = [("hour|giờ|tiếng", 3600 * times), ("minute|phút", 60 * times)];
        words.pick(&units).map(Step::Seconds).or_else(|| words.take("năm").then_some(Step::Months(12)))
    });
    step.map(stepping).or_else(|| match words.attempt(period) {
        Some(phrase) => Some(TimePhrase { step: is_other.then_some(Step::Days(2)), ..phrase }),
        None => {
            let day = days::date(words)?;
            let every = if matches!(day, Day::Date { month: Some(_), .. }) { 12 } else { 1 };
            Some(TimePhrase { day: Some(day), ..stepping(Step::Months(every)) }).filter(|_| !is_other)
        }
    })
}

fn named_day(words: &mut Cursor) -> Option<TimePhrase> {
    const NAMES: [(&str, i8); 4] = [
        ("today|later today|ngày hôm nay|hôm nay|bữa nay|nay", 0),
        ("the day after tomorrow|day after tomorrow|ngày kia|ngày mốt|mốt", 2),
        ("tomorrow|tommorow|tomorow|tommorrow|tmrw|ngày mai|mai", 1),
        ("yesterday|hôm qua", -1),
    ];
    let empty = TimePhrase::default();
    words.take("starting from|starting|bắt đầu từ|vào|on");
    if words.take("tonight|later tonight|tonite") {
        return Some(TimePhrase { day: Some(Day::Named(0)), period: Some(Period::Night), ..empty });
    }
    let week = [("this week|tuần này", 0), ("of next week|next week|tuần sau|tuần tới", 1)];
    let month = [("this month|tháng này", 0), ("of next month|next month|tháng sau|tháng tới", 1)];
    (words.pick(&NAMES).map(|days| TimePhrase { day: Some(Day::Named(days)), ..empty }))
        .or_else(|| words.pick(&week).map(|week| TimePhrase { week: Some(week), ..empty }))
        .or_else(|| words.pick(&month).map(|month| TimePhrase { month: Some(month), ..empty }))
}

fn calendar_day(words: &mut Cursor) -> Option<TimePhrase> {
    let empty = TimePhrase::default();
    words.take("starting on|starting|from|on|at|over|by|vào|từ");
    let week = words.pick(&[("this coming|the coming|this|coming", None), ("next", Some(1))]);
    words.take("the");
    if let Some((on, recurs)) = words.attempt(days::weekdays) {
        words.take("này|tới");
        return Some(TimePhrase { weekdays: Some(on), recurs, week: week.flatten(), ..empty });
    }
    if words.take("weekend|cuối tuần này|cuối tuần") {
        return Some(TimePhrase { weekdays: Some(Weekdays::only(Weekday::Saturday)), week: week.flatten(), ..empty });
    }
    days::date(words).filter(|_| week.is_none()).map(|day| TimePhrase { day: Some(day), ..empty })
}

fn period(words: &mut Cursor) -> Option<TimePhrase> {
    const NAMES: [(&str, Period); 5] = [
        ("mornings|morning|sáng sớm|sáng", Period::Morning),
        ("lunchtime|lunch time|trưa", Period::Midday),
        ("afternoons|afternoon|chiều", Period::Afternoon),
        ("evenings|evening|tối", Period::Evening),
        ("nights|night|đêm|khuya", Period::Night),
    ];
    let day = words.take("this|later this").then_some(Day::Named(0));
    words.take("in the|at|vào buổi|vào lúc|vào|buổi|ban");
    let recurs = words.peek().ends_with('s');
    let period = if words.take("chiều tối") { Period::Evening } else { words.pick(&NAMES)? };
    Some(TimePhrase { period: Some(period), day, recurs, ..TimePhrase::default() })
}

fn reading(words: &mut Cursor) -> Option<TimePhrase> {
    let is_led = words.take("starting at|starting from|at|@|by|vào lúc|lúc|vào|bắt đầu từ");
    words.take("for|about|around|exactly|khoảng|tầm|đúng");
    let clock = clock::read(words)?;
    Some(TimePhrase { clock: Some(Clock { is_bare: clock.is_bare && !is_led, ..clock }), ..TimePhrase::default() })
}
