//! Names of days: "Friday", "Monday to Thursday", "March 3rd", "the last day of the month".

use jiff::civil::Weekday;

use super::Weekdays;
use super::cursor::Cursor;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Day {
    /// "Tomorrow" is 1.
    Named(i8),
    /// "In three days", which keeps the time of day unless another is given.
    Ahead {
        months: u16,
        days: u32,
    },
    Date {
        year: Option<i16>,
        month: Option<i8>,
        day: i8,
    },
    EndOfMonth,
    /// "The first Monday". The last is -1.
    Nth(i8, Weekdays),
}

const WEEKDAYS: [&str; 7] = [
    "monday|mon|thứ hai|thứ 2|t2",
    "tuesday|tues|tue|thứ ba|thứ 3|t3",
    "wednesday|wed|thứ tư|thứ 4|t4",
    "thursday|thurs|thứ năm|thứ 5|t5",
    "friday|fri|thứ sáu|thứ 6|t6",
    "saturday|thứ bảy|thứ bẩy|thứ 7|t7",
    "sunday|chủ nhật|cn",
];
const PLURALS: [&str; 7] = ["mondays", "tuesdays", "wednesdays", "thursdays", "fridays", "saturdays", "sundays"];
const MONTHS: &str = "january|jan february|feb march|mar april|apr may june|jun july|jul august|aug september|sept|sep \
    october|oct november|nov december|dec";
const ORDINALS: &str = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth \
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth";

/// The days, and whether the words say by themselves that they recur.
pub fn weekdays(words: &mut Cursor) -> Option<(Weekdays, bool)> {
    let (mut days, mut recurs) = run_of_days(words)?;
    while let Some((more, _)) = words.attempt(|words| {
        words.take("and on|and every|and|và");
        run_of_days(words)
    }) {
        (days.0, recurs) = (days.0 | more.0, true);
    }
    Some((days, recurs))
}

fn run_of_days(words: &mut Cursor) -> Option<(Weekdays, bool)> {
    const GROUPS: [(&str, Weekdays); 2] = [
        (
            "weekdays|weekday|week days|week day|workdays|workday|work days|work day|working days|working day|\
             business day|ngày trong tuần|ngày thường|ngày làm việc|ngày đi làm",
            Weekdays::WORKING,
        ),
        ("weekends|weekend days|weekend day", Weekdays::WEEKEND),
    ];
    if let Some(group) = words.pick(&GROUPS) {
        return Some((group, true));
    }
    let (first, is_plural) = weekday(words)?;
    let last = words.attempt(|words| words.expect("through|thru|to|đến|tới").and_then(|()| weekday(words)));
    let count = last.map_or(0, |(last, _)| last.since(first)) as usize + 1;
    let days = first.cycle_forward().take(count).fold(0, |days, day| days | Weekdays::only(day).0);
    Some((Weekdays(days), is_plural || last.is_some()))
}

fn weekday(words: &mut Cursor) -> Option<(Weekday, bool)> {
    let single = words.place(&WEEKDAYS);
    let day = Weekday::from_monday_zero_offset(single.or_else(|| words.place(&PLURALS))?).ok()?;
    Some((day, single.is_none()))
}

pub fn date(words: &mut Cursor) -> Option<Day> {
    let readers = [nth_weekday, month_first, day_first, in_figures, vietnamese];
    let end =
        "last day of the month|last day of month|last day|end of the month|end of month|ngày cuối tháng|cuối tháng";
    readers.into_iter().find_map(|read| words.attempt(read)).or_else(|| words.take(end).then_some(Day::EndOfMonth))
}

fn nth_weekday(words: &mut Cursor) -> Option<Day> {
    let nth = if words.take("last") { -1 } else { ordinal(words).filter(|nth| *nth < 5)? };
    let (day, _) = weekday(words)?;
    words.take("of the month");
    Some(Day::Nth(nth, Weekdays::only(day)))
}

fn month_first(words: &mut Cursor) -> Option<Day> {
    let month = month(words)?;
    words.take("the");
    let day = words.attempt(ordinal).or_else(|| words.whole(1..=31))?;
    Some(Day::Date { year: year(words), month: Some(month), day })
}

fn day_first(words: &mut Cursor) -> Option<Day> {
    let nth = words.attempt(ordinal);
    let day = nth.or_else(|| words.whole(1..=31))?;
    words.take("day");
    let month = words.attempt(|words| {
        words.take("of");
        month(words)
    });
    if month.is_none() {
        nth?;
        words.take("of the month|of this month");
    }
    Some(Day::Date { year: month.and_then(|_| year(words)), month, day })
}

/// "2027-03-15", which reaches here as three words.
fn in_figures(words: &mut Cursor) -> Option<Day> {
    Some(Day::Date { year: Some(year(words)?), month: Some(words.whole(1..=12)?), day: words.whole(1..=31)? })
}

/// "Ngày 15 tháng 3", "mùng 2", "ngày 15/3". Without "ngày", nothing says whether 3/4 is in March or April.
fn vietnamese(words: &mut Cursor) -> Option<Day> {
    let is_marked = words.take("ngày mùng|ngày mồng|ngày|mùng|mồng");
    if let Some((day, rest)) = words.peek().split_once('/').filter(|_| is_marked) {
        let (month, year) = rest.split_once('/').map_or((rest, None), |(month, year)| (month, Some(year)));
        let year = year.map(str::parse).transpose().ok()?;
        words.skip(1);
        return Some(Day::Date { year, month: Some(month.parse().ok()?), day: day.parse().ok()? });
    }
    let day = words.whole(1..=31)?;
    let month = words.attempt(|words| {
        words.expect("tháng")?;
        words.pick(&[("giêng", 1), ("tư", 4)]).or_else(|| words.whole(1..=12))
    });
    let year = words.attempt(|words| words.expect("năm").and_then(|()| year(words)));
    (is_marked || month.is_some()).then_some(Day::Date { year, month, day })
}

fn month(words: &mut Cursor) -> Option<i8> {
    MONTHS.split(' ').position(|names| words.take(names)).map(|at| at as i8 + 1)
}

fn year(words: &mut Cursor) -> Option<i16> {
    words.whole(2020..=2200)
}

fn ordinal(words: &mut Cursor) -> Option<i8> {
    let tens = words.pick(&[("twenty", 20), ("thirty", 30)]).unwrap_or(0);
    let word = words.peek();
    let in_figures = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending)?.parse::<i8>().ok());
    let in_words = || ORDINALS.split(' ').position(|name| name == word).map(|at| at as i8 + 1);
    let nth = in_figures.or_else(in_words).or((word == "thirtieth").then_some(30))?.checked_add(tens)?;
    words.skip(1);
    (1..=31).contains(&nth).then_some(nth)
}
