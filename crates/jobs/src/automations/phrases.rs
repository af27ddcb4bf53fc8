//! From a sentence to a tool call. The wordings themselves are in the grammar.

use std::sync::LazyLock;

use clark_language::{Grammar, Language, Match, Sentence, When, as_written, parse_number};
use clark_pack::{Phrase, TypedTool, asked_categories};
use clark_protocol::Category;
use jiff::ZonedDateTime;
use serde::Deserialize;
use serde_json::{Value, json};

use super::conditions::{Day, hours};
use super::listing::List;
use super::make::{Kind, Make, Making};
use super::manage::{Change, Manage, Managing};
use super::usual::{FILE_KINDS, HAPPENINGS, Happening};
use super::wording::say;

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(&[include_str!("phrases.grammar")]));

pub fn read(text: &str, now: &ZonedDateTime) -> Option<Phrase> {
    let said = Said::new(text)?;
    let read = |rule| GRAMMAR.read(rule, &said.sentence);
    if GRAMMAR.accepts("listing", &said.sentence) {
        return Some(Phrase::Call { tool: List::NAME, arguments: json!({}) });
    }
    let numbered = Sentence::new(&said.masked.replace('#', " "))?.without_fillers();
    if let Some(found) = GRAMMAR.read("managing", &numbered) {
        return managing(&found).map(manage);
    }
    if let Some(found) = GRAMMAR.read("inquiring", &numbered) {
        return Some(Phrase::Call { tool: List::NAME, arguments: json!({ "number": number(&found)? }) });
    }
    if let Some(found) = read("unwatching") {
        let about = said.folder(&found).filter(|folder| is_folder(&found) && !folder.is_empty())?;
        return Some(manage(Managing { action: Change::Pause, about: Some(about), all: true, ..Managing::default() }));
    }
    if let Some(found) = read("on_signal") {
        return make(&said.on_signal(&found)?);
    }
    let making = said.on_schedule(&read("on_schedule")?)?;
    let on = making.on.as_deref()?;
    if When::parse(on, now).is_some() {
        return make(&making);
    }
    // It lacks only its time of day.
    ["9 am", "9 giờ sáng"].into_iter().find_map(|time| joined(on, time, now))?;
    Some(Phrase::Ask { question: say!(Language::of(text), "At what time?", "Lúc mấy giờ?"), state: json!(making) })
}

/// The automation that lacked a time of day, if this is one.
pub fn with_time(making: &Value, text: &str, now: &ZonedDateTime) -> Option<Phrase> {
    let (making, said) = (Making::deserialize(making).ok()?, Said::new(text)?);
    let time = said.written(&GRAMMAR.read("answering", &said.sentence)?, "answer")?;
    make(&Making { on: Some(joined(making.on.as_deref()?, &time, now)?), ..making })
}

fn joined(days: &str, time: &str, now: &ZonedDateTime) -> Option<String> {
    ["at", "lúc"].into_iter().map(|at| format!("{days} {at} {time}")).find(|on| When::parse(on, now).is_some())
}

fn make(making: &Making) -> Option<Phrase> {
    let mut arguments = json!(making);
    arguments.as_object_mut()?.retain(|_, value| !value.is_null());
    Some(Phrase::Call { tool: Make::NAME, arguments })
}

pub fn delete(number: u64) -> Phrase {
    manage(Managing { action: Change::Delete, number: Some(number), ..Managing::default() })
}

fn manage(managing: Managing) -> Phrase {
    Phrase::Call { tool: Manage::NAME, arguments: json!(managing) }
}

/// The value of the first rule that took part.
fn first<T: Copy>(found: &Match, table: &[(&str, T)]) -> Option<T> {
    table.iter().find(|(rule, _)| found.has(rule)).map(|(_, value)| *value)
}

/// Whether the place is plainly a folder.
fn is_folder(found: &Match) -> bool {
    ["here", "downloads", "downloaded", "usual", "folder_mark"].iter().any(|rule| found.has(rule))
}

fn managing(found: &Match) -> Option<Managing> {
    use Change::*;
    let changes =
        [("pause", Pause), ("off", Pause), ("resume", Resume), ("on", Resume), ("run", Run), ("delete", Delete)];
    Some(Managing {
        action: first(found, &changes)?,
        number: if found.has("numbered") { Some(number(found)?) } else { None },
        about: found.get("about"),
        all: found.has("every_one"),
        newest: found.has("newest"),
    })
}

fn number(found: &Match) -> Option<u64> {
    match found.get("which_number") {
        Some(number) => parse_number(&number).filter(|number| number.fract() == 0.0).map(|number| number as u64),
        None => first(found, &[("two", 2), ("four", 4)]),
    }
}

/// A sentence in which each path is one word, so that its parts are not taken for the request's.
struct Said<'a> {
    masked: String,
    paths: Vec<(String, &'a str)>,
    sentence: Sentence,
}

impl<'a> Said<'a> {
    fn new(text: &'a str) -> Option<Self> {
        let mut paths = Vec::new();
        let mut mask = |piece: &'a str| {
            let path = piece.trim_end_matches(['.', ',', ';', ':', '!', '?']);
            if !path.contains('/') || !path.contains(char::is_alphabetic) {
                return piece.to_owned();
            }
            let name = format!("x{}xpath", paths.len());
            paths.push((name.clone(), path));
            name + &piece[path.len()..]
        };
        let masked = text.split_whitespace().map(&mut mask).collect::<Vec<_>>().join(" ");
        Some(Self { sentence: Sentence::new(&masked)?.without_fillers(), masked, paths })
    }

    /// What a rule took, as it was written.
    fn written(&self, found: &Match, rule: &str) -> Option<String> {
        let part = found.get(rule)?;
        let part: Vec<_> = part.split(' ').collect();
        let start = self.sentence.words().windows(part.len()).position(|words| words == part)?;
        let written = as_written(&self.masked, start..start + part.len());
        Some(self.paths.iter().fold(written, |text, (name, path)| text.replacen(name, path, 1)))
    }

    fn acting(&self, found: &Match) -> Making {
        let task = self.written(found, "goal");
        let allow = task.as_deref().map(|goal| [vec![Category::LocalWrite], asked_categories(goal)].concat());
        Making { remind: self.written(found, "text"), task, allow, ..Making::default() }
    }

    fn on_schedule(&self, found: &Match) -> Option<Making> {
        let on = self.written(found, "timing").or_else(|| self.written(found, "repeat"))?;
        let is_work = GRAMMAR.accepts("technical", &Sentence::new(&found.get("goal")?)?);
        is_work.then(|| Making { on: Some(on), ..self.acting(found) })
    }

    fn on_signal(&self, found: &Match) -> Option<Making> {
        let mut making = self.acting(found);
        making.once = found.has("once").then_some(true);
        making.days = first(found, &[("working_days", &Day::WORKING[..]), ("weekend", &Day::WEEKEND)]).map(Vec::from);
        if let Some((from, until)) = found.get("from").zip(found.get("until")) {
            hours(&from, &until)?;
            making.hours = Some(vec![from, until]);
        }
        if found.has("timer") || found.has("run_out") {
            // A timer rings anyway, so "tell me when the timer ends" asks for the time.
            making.remind.as_ref().or(making.task.as_ref())?;
            let once = (!found.has("always")).then_some(true);
            Some(Making { trigger: Kind::Timer, on: found.get("timer_name"), once, ..making })
        } else if found.has("hook") || found.has("new_hook") {
            Some(Making { trigger: Kind::Webhook, ..making })
        } else if found.has("github_signal") {
            let usual = HAPPENINGS.iter().find(|usual| found.has(usual.rule));
            let (on, fields) = (usual.map(|usual| usual.event.into()), usual.and_then(Happening::fields));
            Some(Making { trigger: Kind::Github, on, fields, ..making })
        } else {
            self.in_folder(found, making)
        }
    }

    /// Empty for the current one.
    fn folder(&self, found: &Match) -> Option<String> {
        let known =
            first(found, &[("here", ""), ("downloads", "Downloads"), ("downloaded", "Downloads")]).map(String::from);
        known.or_else(|| self.written(found, "usual")).or_else(|| self.written(found, "folder_name"))
    }

    fn in_folder(&self, found: &Match, making: Making) -> Option<Making> {
        // A video can appear on a channel, and "tell me if there is a PDF in Downloads" asks about now.
        let is_about_now = found.has("if") && !found.has("comes") && !found.has("changes");
        let is_file = (found.has("file") || found.has("ending")) && !found.has("more_words");
        if !(is_folder(found) || is_file) || is_about_now {
            return None;
        }
        let ending = found.get("ending").map(|ending| match ending.trim_end_matches('s') {
            "jpg" | "jpeg" => "*.{jpg,jpeg}".into(),
            "xl" => "*.xls".into(),
            ending => format!("*.{}", ending.replace(' ', "")),
        });
        let trigger = if found.has("changes") { Kind::ChangedFile } else { Kind::NewFile };
        Some(Making {
            trigger,
            on: Some(self.folder(found)?),
            glob: ending.or(FILE_KINDS.iter().find(|kind| found.has(kind.rule)).map(|kind| kind.glob.into())),
            ..making
        })
    }
}
