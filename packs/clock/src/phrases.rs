//! From a sentence to a tool call or a question. The wordings themselves are in the grammars.

use clark_language::{Grammar, Language, MOVING_ON, Match, Sentence};
use clark_pack::{Host, Phrase};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::book::Book;
use crate::schedule::LastChange;
use crate::{alarms, calendar, second_thoughts, timers};

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Question {
    Timer(timers::phrases::Question),
    Alarm(alarms::phrases::Question),
}

pub fn grammar() -> Grammar {
    Grammar::new(&[
        MOVING_ON,
        include_str!("grammars/calendar.grammar"),
        include_str!("grammars/timers.grammar"),
        include_str!("grammars/alarms.grammar"),
    ])
}

/// A sentence, with what is needed to make sense of it.
pub struct Heard<'a> {
    pub text: &'a str,
    pub sentence: Sentence,
    pub grammar: &'a Grammar,
    pub host: &'a Host,
}

impl Heard<'_> {
    pub async fn phrase(&self, asked: Option<&Value>) -> Option<Phrase> {
        // "One second" is no time for an alarm.
        let question = asked.filter(|_| !self.grammar.accepts("stalling", &self.sentence));
        let question = question.and_then(|state| Question::deserialize(state).ok());
        // First, since "the 5 minute timer" would otherwise set a new one.
        let answer = match &question {
            Some(Question::Timer(question)) => timers::phrases::answer(self, question).await,
            Some(Question::Alarm(question)) => alarms::phrases::answer(self, question).await,
            None => None,
        };
        if let Some(phrase) = answer.or_else(|| calendar::phrase(self)) {
            return Some(phrase);
        }
        if let Some(phrase) = second_thoughts::phrase(self).await {
            return Some(phrase);
        }
        if let Some(phrase) = timers::phrases::read(self).await {
            return Some(phrase);
        }
        // Last, since nearly any words can be what to be reminded of.
        alarms::phrases::read(self).await.or_else(|| match question? {
            Question::Alarm(question) => alarms::phrases::free_answer(self, question),
            Question::Timer(_) => None,
        })
    }

    pub fn read(&self, rule: &str) -> Option<Match<'_>> {
        self.grammar.read(rule, &self.sentence)
    }

    pub fn language(&self) -> Language {
        Language::of(self.text)
    }

    /// The key of the one thing that the latest request made, if that was only just now.
    pub async fn just_made(&self) -> Option<String> {
        let last = LastChange::among(&self.host.records().await.ok()?, self.host.now().timestamp())?;
        let mut made = last.before.into_iter().filter(|(_, before)| before.is_none()).map(|(key, _)| key);
        made.next().filter(|_| made.next().is_none())
    }

    /// If the store cannot be read it is empty, and the tool meets the same fault and reports it.
    pub async fn book(&self) -> Book {
        Book::of(&self.host.records().await.unwrap_or_default(), self.host.now())
    }
}

pub fn ask(question: impl Into<String>, state: impl Serialize) -> Phrase {
    Phrase::Ask { question: question.into(), state: json!(state) }
}

/// What the rule took, if anything. `None` when it took two things, since one would be dropped.
pub fn at_most_one(found: &Match, rule: &str) -> Option<Option<String>> {
    found.all(rule).nth(1).is_none().then(|| found.get(rule))
}

/// The keys left by "the second one" or "the last", or all of them if the answer names no place.
pub fn by_place(found: &Match, offered: &[String]) -> Option<Vec<String>> {
    let place = ["first", "second", "third", "fourth", "fifth"].iter().position(|place| found.has(place));
    match place.or(offered.len().checked_sub(1).filter(|_| found.has("last"))) {
        Some(place) => Some(vec![offered.get(place)?.clone()]),
        None => Some(offered.to_vec()),
    }
}
