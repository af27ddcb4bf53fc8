//! Wording and naming that timers, alarms and the calendar share.

use clark_language::Language::{self, English, Vietnamese};
use clark_language::{Sentence, say_time};
use clark_pack::{Host, Lifetime, ToolError};
use jiff::{Timestamp, ZonedDateTime};

/// More than this many are too many to listen to.
pub const MOST_SPOKEN: usize = 5;

pub fn failure(language: Language, english: &str, vietnamese: &str) -> ToolError {
    ToolError::Failed(language.either(english, vietnamese).into())
}

/// When something was missed. A notice may wait for a quiet moment, so it names the time rather than how long ago.
pub fn missed_at(moment: Timestamp, now: &ZonedDateTime, language: Language) -> String {
    let moment = now.time_zone().to_datetime(moment);
    let time = say_time(moment.time(), language);
    match (language, moment.date() == now.date()) {
        (English, true) => format!("at {time}"),
        (English, false) => format!("at {time} on {}", moment.strftime("%B %-d")),
        (Vietnamese, true) => format!("lúc {time}"),
        (Vietnamese, false) => format!("lúc {time} ngày {}", moment.strftime("%-d tháng %-m")),
    }
}

/// To follow the news that something is set.
pub fn daemon_caveat(host: &Host, language: Language) -> &'static str {
    match (host.lifetime(), language) {
        (Lifetime::Daemon, _) => "",
        (Lifetime::OneMessage, English) => " It needs the daemon running to ring: start it with `clark`.",
        (Lifetime::OneMessage, Vietnamese) => " Chuông chỉ reo khi daemon đang chạy: hãy chạy `clark`.",
    }
}

/// Small models fill optional fields with empty text.
pub fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

pub fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|piece| !piece.is_empty())
}

/// Keeps those whose name has all the wanted words: "egg" finds "boiled eggs", unless one has just that name.
pub fn keep_named<T>(items: &mut Vec<T>, wanted: &str, name: impl Fn(&T) -> Option<&str>) {
    let (wanted, name) = (stems(wanted), |item: &T| stems(name(item).unwrap_or_default()));
    items.retain(|item| !wanted.is_empty() && wanted.iter().all(|stem| name(item).contains(stem)));
    if items.iter().any(|item| name(item) == wanted) {
        items.retain(|item| name(item) == wanted);
    }
}

fn stems(name: &str) -> Vec<String> {
    let Some(sentence) = Sentence::new(name) else { return Vec::new() };
    let words = sentence.words().iter().filter(|word| !matches!(word.as_str(), "the" | "my" | "a" | "timer"));
    let stem = |word: &String| word.trim_end_matches("ing").trim_end_matches(['s', '\'']).trim_end_matches('e').into();
    words.map(stem).collect()
}
