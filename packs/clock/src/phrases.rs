//! From a sentence to a tool call or a question. The wordings themselves are in the grammars.

use clark_language::{Grammar, Language, Match, Sentence, parse_duration};
use clark_pack::{Host, Phrase, TypedTool};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::calendar::{Day, GetDate, GetTime, Part, Place};
use crate::timer::{self, Which};
use crate::timer_tools::{CancelTimer, Cancelling, ListTimers, SetTimer, Setting};
use crate::wording;

const DAY_SECONDS: u64 = 86_400;

#[derive(Serialize, Deserialize)]
enum Question {
    HowLong { name: Option<String> },
    WhichOne { keys: Vec<String> },
}

pub struct Phrases {
    host: Host,
    grammar: Grammar,
}

impl Phrases {
    pub fn new(host: Host) -> Self {
        let sources = [include_str!("grammars/calendar.grammar"), include_str!("grammars/timers.grammar")];
        Self { host, grammar: Grammar::new(&sources) }
    }

    pub async fn read(&self, text: &str, asked: Option<&Value>) -> Option<Phrase> {
        let (sentence, language) = (Sentence::new(text)?.without_fillers(), Language::of(text));
        // First, since "the 5 minute timer" would otherwise set a new one.
        if let Some(question) = asked.and_then(|state| Question::deserialize(state).ok())
            && let Some(answer) = self.answer(question, &sentence, language).await
        {
            return Some(answer);
        }
        let read = |rule| self.grammar.read(rule, &sentence);
        if read("time").is_some() {
            Some(call::<GetTime>(Place { zone: None }))
        } else if let Some(found) = read("date") {
            day(&found).map(call::<GetDate>)
        } else if let Some(found) = read("cancel") {
            let which = which(&found)?;
            // "Both", of three timers, leaves open which.
            let is_unclear = found.has("both") && which.select(timer::load(&self.host).await.ok()?).len() > 2;
            let all = (!is_unclear && (found.has("all") || found.has("plural"))).then_some(true);
            Some(self.cancel(Cancelling { which, all }, language).await)
        } else if let Some(found) = read("status") {
            Some(call::<ListTimers>(which(&found)?))
        } else if let Some(found) = read("set") {
            set(&found, None, language)
        } else if let Some(found) = read("bare_status") {
            // "How long is left?" is about a timer only while there is one.
            let which = which(&found)?;
            let fits = !which.select(timer::load(&self.host).await.ok()?).is_empty();
            fits.then(|| call::<ListTimers>(which))
        } else {
            None
        }
    }

    async fn answer(&self, question: Question, sentence: &Sentence, language: Language) -> Option<Phrase> {
        match question {
            Question::HowLong { name } => {
                // A bare number means minutes, and the answer says so.
                let in_minutes = Sentence::new(&format!("{} minutes", sentence.words().join(" ")))?;
                let read = |sentence| self.grammar.read("length_answer", sentence);
                set(&read(sentence).or_else(|| read(&in_minutes))?, name, language)
            }
            Question::WhichOne { keys } => {
                self.choose(&self.grammar.read("which_answer", sentence)?, keys, language).await
            }
        }
    }

    async fn cancel(&self, cancelling: Cancelling, language: Language) -> Phrase {
        // If the timers cannot be read, the tool meets the same fault and reports it.
        let timers = timer::load(&self.host).await.unwrap_or_default();
        match cancelling.resolve(timers) {
            Ok(_) => call::<CancelTimer>(cancelling),
            Err(options) => Phrase::Ask {
                question: wording::which_one(&options, self.host.now().timestamp(), language),
                state: json!(Question::WhichOne { keys: options.into_iter().map(|timer| timer.key).collect() }),
            },
        }
    }

    /// Takes an answer to "Which one?" only if it picks from the timers offered.
    async fn choose(&self, found: &Match<'_>, offered: Vec<String>, language: Language) -> Option<Phrase> {
        let places = ["first", "second", "third", "fourth", "fifth"];
        let place = places.iter().position(|place| found.has(place));
        let keys = match place.or(offered.len().checked_sub(1).filter(|_| found.has("last"))) {
            Some(place) => vec![offered.get(place)?.clone()],
            None => offered,
        };
        let chosen = Which { keys: Some(keys), ..which(found)? }.select(timer::load(&self.host).await.ok()?);
        match chosen.len() {
            0 => None,
            2.. if !found.has("all") && !found.has("both") => {
                Some(self.cancel(Cancelling { which: which(found)?, all: None }, language).await)
            }
            _ => Some(cancel(chosen.into_iter().map(|timer| timer.key).collect())),
        }
    }
}

fn call<T: TypedTool<Arguments: Serialize>>(arguments: T::Arguments) -> Phrase {
    Phrase::Call { tool: T::NAME, arguments: json!(arguments) }
}

/// What the rule took, if anything. `None` when it took two things, since one would be dropped.
fn at_most_one(found: &Match, rule: &str) -> Option<Option<String>> {
    found.all(rule).nth(1).is_none().then(|| found.get(rule))
}

pub fn cancel(keys: Vec<String>) -> Phrase {
    call::<CancelTimer>(Cancelling { which: Which { keys: Some(keys), ..Which::default() }, all: None })
}

fn which(found: &Match) -> Option<Which> {
    Some(Which { name: at_most_one(found, "name")?, duration: at_most_one(found, "length")?, keys: None })
}

fn set(found: &Match, earlier_name: Option<String>, language: Language) -> Option<Phrase> {
    let Which { name, duration, .. } = which(found)?;
    let name = name.or(earlier_name);
    Some(match duration {
        Some(duration) => call::<SetTimer>(Setting { duration, name }),
        None => Phrase::Ask { question: wording::how_long(language), state: json!(Question::HowLong { name }) },
    })
}

fn day(found: &Match) -> Option<Day> {
    let span = match at_most_one(found, "duration")? {
        Some(text) => parse_duration(&text).map(|span| span.as_secs()).filter(|span| span % DAY_SECONDS == 0)?,
        None => 0,
    };
    let span = (span / DAY_SECONDS) as i64;
    let days = [
        ("today", 0),
        ("tomorrow", 1),
        ("yesterday", -1),
        ("overmorrow", 2),
        ("ereyesterday", -2),
        ("ahead", span),
        ("ago", -span),
    ];
    let mut named = days.into_iter().filter(|(rule, _)| found.has(rule)).map(|(_, days)| days);
    let days = named.next();
    // "What day was it?" is about something said earlier.
    if named.next().is_some() || (days.is_none() && found.has("other_tense")) {
        return None;
    }
    let only = [("year", Part::Year), ("month", Part::Month)].into_iter().find(|(rule, _)| found.has(rule));
    Some(Day { days_from_today: days, only: only.map(|(_, part)| part).filter(|_| days.unwrap_or(0) == 0) })
}
