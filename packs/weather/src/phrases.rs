//! From a sentence to a tool call or a question. The wordings themselves are in the grammar.

use std::sync::LazyLock;

use clark_language::Language::{self, English, Vietnamese};
use clark_language::{Grammar, MOVING_ON, Match, Sentence, as_written};
use clark_pack::{Phrase, TypedTool};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::home::{Memory, Scale, Setting};
use crate::tool::{Asking, GetWeather, Source, Topic};

pub static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(&[MOVING_ON, include_str!("weather.grammar")]));

/// In words. A longer answer to "which town?" is something else.
const LONGEST_PLACE: usize = 6;

/// "The weather in Đà Nẵng" has more Vietnamese marks than English articles.
pub fn language(text: &str) -> Language {
    let is_english = |word: &str| ["weather", "forecast", "in", "it", "to", "about"].contains(&word);
    if text.to_lowercase().split(' ').any(is_english) { English } else { Language::of(text) }
}

pub async fn read(memory: &Memory, text: &str, asked: Option<&Value>) -> Option<Phrase> {
    let sentence = Sentence::new(text)?.without_fillers();
    let read = |rule| GRAMMAR.read(rule, &sentence);
    let place = |found: &Match| found.places("place").next().map(|words| as_written(text, words));
    let fits = |found: &Match| found.all("place").all(|place| could_be_place(&place));
    if let Some(found) = read("ask").filter(fits) {
        let asking = asking(&found, place(&found))?;
        if asking.place.is_some() || memory.home().await.ok()?.name.is_some() {
            return Some(call(asking));
        }
        let question = match language(text) {
            English => "Which town are you in? I'll remember it.",
            Vietnamese => "Bạn ở thành phố nào? Tôi sẽ ghi nhớ.",
        };
        Some(Phrase::Ask { question: question.into(), state: json!(asking) })
    } else if let Some(waiting) = asked.and_then(|state| Asking::deserialize(state).ok())
        && let Some(found) = read("answer").filter(fits)
    {
        Some(call(Asking { place: place(&found), source: Some(Source::SaidAsHome), ..waiting }))
    } else if let Some(found) = read("move").filter(fits) {
        Some(Setting { place: place(&found), ..Setting::default() }.call())
    } else if let Some(found) = read("choose") {
        Some(Setting { unit: scale(&found), ..Setting::default() }.call())
    } else if read("forget").is_some() {
        Some(Setting { forget_place: true, ..Setting::default() }.call())
    } else if read("recall").is_some() {
        memory.home().await.ok()?.name.map(|_| Setting::default().call())
    } else {
        let found = read("go_on").or_else(|| read("again")).filter(fits)?;
        let (asking, recent) = (asking(&found, place(&found))?, memory.recent().await.ok()??);
        // With no "in", only its capital tells "and Paris?" from "and lunch?".
        let is_bare = found
            .places("place")
            .next()
            .is_some_and(|place| !found.places("detail").any(|it| it.contains(&place.start)));
        if is_bare && !asking.place.as_ref()?.starts_with(char::is_uppercase) {
            return None;
        }
        let source = asking.source.or((!found.has("at_home")).then_some(Source::Recent));
        Some(call(Asking { when: asking.when.or(recent.when), about: recent.about, source, ..asking }))
    }
}

/// "At 5pm" is a time, and "in 90210" a postcode.
fn could_be_place(words: &str) -> bool {
    let is_postcode = words.len() > 3 && words.bytes().all(|letter| letter.is_ascii_digit());
    words.split(' ').count() <= LONGEST_PLACE && (is_postcode || !words.contains(char::is_numeric))
}

fn call(asking: Asking) -> Phrase {
    Phrase::Call { tool: GetWeather::NAME, arguments: json!(asking) }
}

fn scale(found: &Match) -> Option<Scale> {
    found.has("scale").then(|| if found.has("celsius") { Scale::Celsius } else { Scale::Fahrenheit })
}

/// `None` when it names two times or two places, since one would be dropped.
fn asking(found: &Match, place: Option<String>) -> Option<Asking> {
    let mut times: Vec<_> = found.all("time").collect();
    // A last "now" is often only manners.
    times.retain(|time| time != "now" || found.all("time").count() == 1);
    (times.len() < 2 && found.all("place").count() < 2).then_some(())?;
    let topics = [
        ("snow", Topic::Snow),
        ("wet", Topic::Rain),
        ("heat", Topic::Temperature),
        ("wind", Topic::Wind),
        ("humidity", Topic::Humidity),
    ];
    let about = topics.into_iter().find(|(rule, _)| found.has(rule)).map(|(_, topic)| topic);
    let words = |rule| found.get(rule).unwrap_or_default();
    let says = |rule, any: &[&str]| words(rule).split(' ').any(|word| any.contains(&word));
    let is_ahead = says("ask", &["will", "going", "high", "low"]);
    let implied = [
        (found.has("next_shower"), "week"),
        (is_ahead, "today"),
        (says("wet", &["raining", "snowing", "đang"]), "now"),
    ];
    let implied = implied.into_iter().find_map(|(holds, time)| holds.then_some(time));
    Some(Asking {
        when: times.pop().or(implied.map(String::from)),
        about,
        unit: scale(found),
        source: place.is_some().then_some(Source::Said),
        place,
    })
}
