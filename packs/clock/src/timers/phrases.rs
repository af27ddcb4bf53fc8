//! Sentences about timers.

use clark_language::{Language, Match, Sentence};
use clark_pack::Phrase;
use serde::{Deserialize, Serialize};

use super::changing::{Action, Change, ChangeTimer, Changing};
use super::timer::{Timer, Which};
use super::tools::{CancelTimer, Choosing, ListTimers, SetTimer, Setting};
use super::wording;
use crate::book::Book;
use crate::phrases::{Heard, ask, at_most_one, by_place};

#[derive(Serialize, Deserialize)]
pub enum Question {
    HowLong {
        name: Option<String>,
    },
    /// With no change, the one chosen is cancelled.
    WhichOne {
        keys: Vec<String>,
        change: Option<Change>,
    },
}

pub async fn read(heard: &Heard<'_>) -> Option<Phrase> {
    if let Some(found) = heard.read("cancel") {
        return act_on(heard, &found, None).await;
    }
    if let Some(found) = heard.read("timer_correction")
        && let Some(key) = heard.just_made().await
        && heard.book().await.timers.iter().any(|timer| timer.key == key)
    {
        let change = Change { action: Action::Restart, amount: found.get("amount") };
        let choosing = Choosing { which: Which::keyed(vec![key]), all: None };
        return Some(Phrase::call::<ChangeTimer>(Changing { change, choosing }));
    }
    // "Add five minutes" and "resume" are about a timer only while there is one that they fit.
    if let Some(found) = heard.read("bare_change") {
        let change = change(&found)?;
        let fits = |timer: &Timer| change.action != Action::Resume || timer.paused.is_some();
        if which(&found)?.select(&heard.book().await.timers).iter().any(fits) {
            return act_on(heard, &found, Some(change)).await;
        }
    }
    if let Some(found) = heard.read("change") {
        act_on(heard, &found, Some(change(&found)?)).await
    } else if let Some(found) = heard.read("status") {
        Some(Phrase::call::<ListTimers>(which(&found)?))
    } else if let Some(found) = heard.read("set") {
        set(&found, None, heard.language())
    } else {
        // So is "How long is left?"
        let which = which(&heard.read("bare_status")?)?;
        let fits = !which.select(&heard.book().await.timers).is_empty();
        fits.then(|| Phrase::call::<ListTimers>(which))
    }
}

pub async fn answer(heard: &Heard<'_>, question: &Question) -> Option<Phrase> {
    match question {
        Question::HowLong { name } => {
            // A bare number means minutes, and the answer says so.
            let in_minutes = Sentence::new(&format!("{} minutes", heard.sentence.words().join(" ")))?;
            let found = heard.read("length_answer").or_else(|| heard.grammar.read("length_answer", &in_minutes))?;
            set(&found, name.clone(), heard.language())
        }
        // An answer is taken only if it picks from the timers offered.
        Question::WhichOne { keys, change } => {
            let (found, book) = (heard.read("which_answer")?, heard.book().await);
            // "Cancel the first" is no answer to which one to pause.
            if change.is_some() && found.has("drop") {
                return None;
            }
            let chosen = Which { keys: Some(by_place(&found, keys)?), ..which(&found)? }.select(&book.timers);
            let which = match chosen.len() {
                0 => return None,
                2.. if !found.has("all") && !found.has("both") => which(&found)?,
                _ => Which::keyed(chosen.into_iter().map(|timer| timer.key).collect()),
            };
            Some(act(Choosing { which, all: None }, change.clone(), &book, heard.language()))
        }
    }
}

async fn act_on(heard: &Heard<'_>, found: &Match<'_>, change: Option<Change>) -> Option<Phrase> {
    let (which, book) = (which(found)?, heard.book().await);
    // "Both", of three timers, leaves open which.
    let is_unclear = found.has("both") && which.select(&book.timers).len() > 2;
    let all = (!is_unclear && (found.has("all") || found.has("plural"))).then_some(true);
    Some(act(Choosing { which, all }, change, &book, heard.language()))
}

fn act(choosing: Choosing, change: Option<Change>, book: &Book, language: Language) -> Phrase {
    let suits = |timer: &Timer| change.as_ref().map_or(timer.ring.is_some(), |change| change.action.suits(timer));
    match (choosing.resolve(&book.timers, suits), change) {
        (Ok(_), None) => Phrase::call::<CancelTimer>(choosing),
        (Ok(_), Some(change)) => Phrase::call::<ChangeTimer>(Changing { change, choosing }),
        (Err(options), change) => ask(
            wording::which_one(&options, book.now.timestamp(), language),
            Question::WhichOne { keys: options.into_iter().map(|timer| timer.key).collect(), change },
        ),
    }
}

fn which(found: &Match) -> Option<Which> {
    Some(Which { name: at_most_one(found, "name")?, duration: at_most_one(found, "length")?, keys: None })
}

fn change(found: &Match) -> Option<Change> {
    let actions = [
        ("pausing", Action::Pause),
        ("bare_pausing", Action::Pause),
        ("resuming", Action::Resume),
        ("bare_resuming", Action::Resume),
        ("adding", Action::Add),
        ("bare_adding", Action::Add),
        ("subtracting", Action::Subtract),
        ("bare_subtracting", Action::Subtract),
        ("restarting", Action::Restart),
    ];
    Some(Change { action: actions.iter().find(|(rule, _)| found.has(rule))?.1, amount: found.get("amount") })
}

fn set(found: &Match, earlier_name: Option<String>, language: Language) -> Option<Phrase> {
    let Which { name, duration, .. } = which(found)?;
    let name = name.or(earlier_name);
    Some(match duration {
        Some(duration) => Phrase::call::<SetTimer>(Setting { duration, name, is_alarm: found.has("as_alarm") }),
        None => ask(wording::how_long(language), Question::HowLong { name }),
    })
}
