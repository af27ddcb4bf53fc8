//! Lengths of time, read and said.

use std::time::Duration;

use crate::number::{Parsed, leading_number, word};
use crate::{Language, Sentence};

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;

/// The length that the whole text is: "an hour and a half", "1h30m", "mười lăm phút".
pub fn parse_duration(text: &str) -> Option<Duration> {
    let sentence = Sentence::new(text)?;
    let (seconds, _) = leading_duration(sentence.words()).filter(|&(_, used)| used == sentence.words().len())?;
    // To the millisecond, so that 1.1 hours is a whole number of seconds.
    Some(Duration::from_millis((seconds * 1000.0).round() as u64))
}

/// "1 hour and 5 minutes", "1 tiếng 5 phút". Parts of a second are left out.
pub fn say_duration(length: Duration, language: Language) -> String {
    let units = [(DAY, "day", "ngày"), (HOUR, "hour", "tiếng"), (MINUTE, "minute", "phút"), (1, "second", "giây")];
    let mut left = length.as_secs();
    let mut parts = Vec::new();
    for (size, english, vietnamese) in units {
        let count = left / size;
        left %= size;
        if count > 0 || (size == 1 && parts.is_empty()) {
            parts.push(match language {
                Language::English => format!("{count} {english}{}", if count == 1 { "" } else { "s" }),
                Language::Vietnamese => format!("{count} {vietnamese}"),
            });
        }
    }
    language.either(language.listed(&parts), parts.join(" "))
}

pub(crate) fn unit_seconds(word: &str) -> Option<u64> {
    Some(match word {
        "s" | "sec" | "secs" | "second" | "seconds" | "giây" => 1,
        "m" | "min" | "mins" | "minute" | "minutes" | "p" | "phút" => MINUTE,
        "h" | "hr" | "hrs" | "hour" | "hours" | "giờ" | "tiếng" => HOUR,
        "day" | "days" | "ngày" => DAY,
        "week" | "weeks" | "tuần" => 7 * DAY,
        _ => return None,
    })
}

/// The seconds of the longest duration that the words begin with. Its units run from large to small.
pub(crate) fn leading_duration(words: &[String]) -> Option<Parsed> {
    let (mut seconds, mut used, mut unit) = term(words)?;
    loop {
        let next = used + usize::from(matches!(word(words, used), "and" | "và"));
        let Some((more, length, smaller)) = term(&words[next..]) else { break };
        if smaller >= unit {
            return Some((seconds, used));
        }
        (seconds, used, unit) = (seconds + more, next + length, smaller);
    }
    // "An hour fifteen" and "1h30" leave the last unit unsaid.
    if matches!(unit, HOUR | MINUTE)
        && let Some((count, length)) = leading_number(&words[used..])
        && (1.0..60.0).contains(&count)
        && count.fract() == 0.0
        && word(words, used) != "one"
        && word(words, used + length) != "lần"
    {
        return Some((seconds + count * (unit / 60) as f64, used + length));
    }
    Some((seconds, used))
}

/// An amount of one unit: its seconds, its words and the unit.
fn term(words: &[String]) -> Option<(f64, usize, u64)> {
    let (mut count, mut used) = amount(words)?;
    used += usize::from(word(words, used) == "more");
    let unit = unit_seconds(word(words, used))?;
    used += 1;
    if word(words, used) == "rưỡi" {
        (count, used) = (count + 0.5, used + 1);
    } else if let Some((part, length)) = added_fraction(&words[used..])
        // In "an hour and half a minute" the half belongs to the minute.
        && term(&words[used + 1..]).is_none()
    {
        (count, used) = (count + part, used + length);
    }
    used += phrase(&words[used..], &["đồng hồ"]).unwrap_or(0);
    Some((count * unit as f64, used, unit))
}

fn amount(words: &[String]) -> Option<Parsed> {
    if let Some((part, used)) = fraction(words) {
        return Some((part, used + phrase(&words[used..], &["of an", "of a", "an", "a"]).unwrap_or(0)));
    }
    let (count, used) = phrase(words, &["a couple of", "a couple", "couple of", "couple"])
        .map(|used| (2.0, used))
        .or_else(|| leading_number(words))
        .or_else(|| phrase(words, &["an", "a"]).map(|used| (1.0, used)))?;
    let rest = &words[used..];
    Some(
        added_fraction(rest)
            .or_else(|| written_fraction(rest))
            .map_or((count, used), |(part, length)| (count + part, used + length)),
    )
}

fn added_fraction(words: &[String]) -> Option<Parsed> {
    let link = phrase(words, &["and"])?;
    fraction(&words[link..]).map(|(part, used)| (part, link + used))
}

fn fraction(words: &[String]) -> Option<Parsed> {
    const NAMES: [(f64, &[&str]); 3] = [
        (0.5, &["half", "a half", "one half", "nửa", "một nửa"]),
        (0.25, &["quarter", "a quarter", "one quarter"]),
        (0.75, &["three quarters", "3 quarters", "three quarter"]),
    ];
    written_fraction(words).or_else(|| NAMES.iter().find_map(|(part, names)| Some((*part, phrase(words, names)?))))
}

fn written_fraction(words: &[String]) -> Option<Parsed> {
    word(words, 0).contains('/').then(|| leading_number(&words[..1]))?.filter(|&(part, _)| part < 1.0)
}

/// The length of the first of these phrases that the words begin with.
fn phrase(words: &[String], phrases: &[&str]) -> Option<usize> {
    let begins = |phrase: &&&str| phrase.split(' ').enumerate().all(|(at, part)| word(words, at) == part);
    phrases.iter().find(begins).map(|phrase| phrase.split(' ').count())
}
