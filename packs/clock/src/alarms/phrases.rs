//! Sentences about alarms and reminders.

use clark_language::{Language, Match, Purpose, TimePhrase, Unsettled, as_written, parse_duration, say_time};
use clark_pack::Phrase;
use jiff::ZonedDateTime;
use serde::{Deserialize, Serialize};

use super::alarm::{Kind, Stage};
use super::changing::{Action, ChangeAlarm, Changing};
use super::reminding::{self, Errand};
use super::setting::{AlarmSetting, ReminderSetting, SetAlarm, SetReminder};
use super::which::{ListAlarms, Which};
use super::wording;
use crate::book::Book;
use crate::phrases::{Heard, ask, at_most_one, by_place};
use crate::timers::timer;
use crate::timers::tools::{CancelTimer, Choosing, ListTimers};

/// Before this hour, somebody who has not been to bed may still call the coming morning "tomorrow".
const SMALL_HOURS_END: i8 = 4;

/// Each holds the request so far.
#[derive(Serialize, Deserialize)]
pub enum Question {
    AlarmTime(AlarmSetting),
    Reminder(ReminderSetting),
    WhichAlarm { keys: Vec<String>, changing: Changing },
    MoveTo(Changing),
}

pub async fn read(heard: &Heard<'_>) -> Option<Phrase> {
    if let Some(found) = heard.read("correction") {
        return correct(heard, &found).await;
    }
    // Looking for times all through a sentence is too slow to do for every one.
    if !heard.grammar.accepts("of_alarms", &heard.sentence) {
        return None;
    }
    let language = Some(heard.language());
    if let Some(found) = heard.read("list_alarms") {
        let which = which(&found)?;
        Some(
            timers_meant(&which, &heard.book().await)
                .map_or_else(|| Phrase::call::<ListAlarms>(which), Phrase::call::<ListTimers>),
        )
    } else if let Some(found) = heard.read("change_alarm") {
        let book = heard.book().await;
        let changing = changing(&found, &book)?;
        Some(match timers_meant(&changing.which, &book).filter(|_| changing.action == Action::Cancel) {
            Some(which) => Phrase::call::<CancelTimer>(Choosing { which, all: None }),
            None => change(changing, &book, heard.language()),
        })
    } else if let Some(found) = heard.read("set_alarm") {
        let name = found.places("alarm_name").chain(found.places("errand")).next().map(|it| as_written(heard.text, it));
        let setting = AlarmSetting {
            name,
            is_for_waking: ["wake", "wake_call", "rising"].iter().any(|rule| found.has(rule)),
            language,
            ..AlarmSetting::default()
        };
        let (setting, now) = (with_times(heard, &found, setting)?, heard.host.now());
        which_morning(&setting, &now).or_else(|| set_alarm(setting, &now))
    } else {
        let Errand { when, text } = reminding::request(heard, &heard.read("remind")?)?;
        Some(set_reminder(ReminderSetting { when, text, language }, &heard.host.now()))
    }
}

pub async fn answer(heard: &Heard<'_>, question: &Question) -> Option<Phrase> {
    let now = heard.host.now();
    match question {
        Question::AlarmTime(setting) => {
            set_alarm(with_times(heard, &heard.read("times_answer")?, setting.clone())?, &now)
        }
        Question::Reminder(setting) => {
            let when = joined(&setting.when, &heard.read("time_answer")?.get("target")?);
            Some(set_reminder(ReminderSetting { when, ..setting.clone() }, &now))
        }
        Question::MoveTo(changing) => Some(Phrase::call::<ChangeAlarm>(Changing {
            to: Some(heard.read("time_answer")?.get("target")?),
            ..changing.clone()
        })),
        // An answer is taken only if it picks from those offered.
        Question::WhichAlarm { keys, changing } => {
            let (found, book) = (heard.read("which_alarm_answer")?, heard.book().await);
            let narrowed = Which { keys: Some(by_place(&found, keys)?), ..which(&found)? };
            let keys: Vec<_> = narrowed.select(&book).into_iter().map(|alarm| alarm.key).collect();
            let changing = changing.clone();
            match keys.len() {
                _ if found.has("drop") && changing.action == Action::Move => None,
                0 => None,
                2.. if !found.has("all") => Some(ask(
                    wording::which_one(&narrowed.select(&book), &now, heard.language()),
                    Question::WhichAlarm { keys, changing },
                )),
                _ => Some(change(
                    Changing { which: Which { keys: Some(keys), ..changing.which.clone() }, ..changing },
                    &book,
                    heard.language(),
                )),
            }
        }
    }
}

/// What to be reminded of, in answer to that question.
pub fn free_answer(heard: &Heard, question: Question) -> Option<Phrase> {
    let Question::Reminder(setting) = question else { return None };
    let errand = reminding::answer(heard, &heard.read("errand_answer")?).filter(|_| setting.text.is_empty())?;
    let setting = ReminderSetting { when: joined(&setting.when, &errand.when), text: errand.text, ..setting };
    Some(set_reminder(setting, &heard.host.now()))
}

/// "Tomorrow" and then "at 7" are one time. Where the two disagree, the later stands.
fn joined(earlier: &str, later: &str) -> String {
    let both = format!("{earlier} {later}").trim().to_owned();
    if TimePhrase::parse(&both).is_some() { both } else { later.to_owned() }
}

/// `None` if it names several times and leaves out the hour of one.
fn with_times(heard: &Heard, found: &Match, setting: AlarmSetting) -> Option<AlarmSetting> {
    let (words, is_exact) =
        (heard.sentence.words(), |text: &String| TimePhrase::parse(text).is_some_and(|it| it.is_exact()));
    let (mut times, mut end) = (Vec::<String>::new(), 0);
    // The grammar parts the words wherever it can, so stretches that make one time are joined again.
    for place in found.places("slot") {
        // "10, 11 and 12" is three times, though "10 11" is one.
        let listed: Vec<_> = as_written(heard.text, place.clone()).split(", ").map(String::from).collect();
        if listed.len() > 1 && listed.iter().all(is_exact) && words[place.end..].iter().any(|word| word == "and") {
            times.extend(listed);
            end = place.end;
            continue;
        }
        let (next, between) = (words[place.clone()].join(" "), &words[end..place.start]);
        let link = between.iter().find(|word| ["and", "và"].contains(&word.as_str()));
        let joins = |last: &&String| {
            let is_listed = !between.is_empty() || as_written(heard.text, end - 1..end + 1).contains(',');
            !(is_listed && is_exact(last) && is_exact(&next))
        };
        let both = times.last().filter(joins).map(|last| format!("{last} {} {next}", link.map_or("", String::as_str)));
        match both.filter(|both| TimePhrase::parse(both).is_some()) {
            Some(both) => *times.last_mut()? = both,
            None => times.push(next),
        }
        end = place.end;
    }
    let also = times.split_off(times.len().min(1));
    let is_whole = also.is_empty() || times.iter().chain(&also).all(is_exact);
    is_whole.then(|| AlarmSetting { when: joined(&setting.when, &times.concat()), also, ..setting })
}

/// The question that the time calls for, with as much of it as is worth keeping.
fn lacking(when: &str, purpose: Purpose, now: &ZonedDateTime) -> Option<(Unsettled, String)> {
    let why = TimePhrase::parse(when).map_or(Some(Unsettled::NoTime), |phrase| phrase.resolve(now, purpose).err())?;
    Some((why, if why == Unsettled::NoTime { when.to_owned() } else { String::new() }))
}

fn set_alarm(setting: AlarmSetting, now: &ZonedDateTime) -> Option<Phrase> {
    Some(match lacking(&setting.when, setting.purpose(), now).filter(|_| setting.also.is_empty()) {
        Some((why, when)) => {
            ask(wording::unsettled(why, setting.language?), Question::AlarmTime(AlarmSetting { when, ..setting }))
        }
        None => Phrase::call::<SetAlarm>(setting),
    })
}

fn which_morning(setting: &AlarmSetting, now: &ZonedDateTime) -> Option<Phrase> {
    let phrase = TimePhrase::parse(&setting.when).filter(|phrase| phrase.is_tomorrow() && setting.also.is_empty())?;
    let time = phrase.resolve(now, setting.purpose()).ok().filter(|when| !when.repeats())?.next_after(now)?.time();
    let question = Question::AlarmTime(AlarmSetting { when: say_time(time, Language::English), ..setting.clone() });
    (now.hour() < SMALL_HOURS_END && time > now.time() && time.hour() < 12)
        .then_some(ask(wording::which_morning(setting.language?), question))
}

fn set_reminder(setting: ReminderSetting, now: &ZonedDateTime) -> Phrase {
    let language = setting.language.unwrap_or(Language::English);
    if setting.text.is_empty() {
        return ask(wording::about_what(language), Question::Reminder(setting));
    }
    let Some((why, when)) = lacking(&setting.when, Purpose::Reminder, now) else {
        return Phrase::call::<SetReminder>(setting);
    };
    let question =
        if setting.when.is_empty() { wording::remind_when(language) } else { wording::unsettled(why, language) };
    ask(question, Question::Reminder(ReminderSetting { when, ..setting }))
}

fn which(found: &Match) -> Option<Which> {
    let has = |rules: &[&str]| rules.iter().any(|rule| found.has(rule));
    let kind =
        match (has(&["alarm_noun", "wake_question", "sleeping_in"]), has(&["reminder_noun", "reminders_question"])) {
            (true, false) => Some(Kind::Alarm),
            (false, true) => Some(Kind::Reminder),
            _ => None,
        };
    let owners = found.all("of_day").map(|day| day.replace("'s", "").replace("tomorrows", "tomorrow"));
    let when = Some(owners.chain(found.all("slot")).collect::<Vec<_>>().join(" ")).filter(|when| !when.is_empty());
    let name = at_most_one(found, "alarm_name")?.or(found.get("topic"));
    Some(Which { kind, name, when, next: found.has("soonest"), keys: None })
}

/// "An alarm in 20 minutes" is kept as a timer, and is still "my alarm" while there is no other.
fn timers_meant(which: &Which, book: &Book) -> Option<timer::Which> {
    let keys: Vec<_> = book.timers.iter().filter(|timer| timer.is_alarm).map(|timer| timer.key.clone()).collect();
    (!keys.is_empty() && !which.is_narrowed() && which.select(book).is_empty()).then(|| timer::Which::keyed(keys))
}

fn changing(found: &Match, book: &Book) -> Option<Changing> {
    let actions = [("cancelling_alarm", Action::Cancel), ("skipping", Action::Skip), ("moving", Action::Move)];
    let (action, which) = (actions.iter().find(|(rule, _)| found.has(rule))?.1, which(found)?);
    let is_unclear = found.has("both") && which.select(book).len() > 2;
    let by = match found.get("amount") {
        Some(amount) => Some(i32::try_from(parse_duration(&amount)?.as_secs()).ok()?),
        None => None,
    };
    Some(Changing {
        all: (!is_unclear && (found.has("all") || found.has("several"))).then_some(true),
        to: found.get("target"),
        by: by.map(|seconds| if found.has("earlier") { -seconds } else { seconds }),
        ..Changing::new(action, which)
    })
}

fn change(changing: Changing, book: &Book, language: Language) -> Phrase {
    match changing.resolve(book) {
        Err(options) => {
            let question = wording::which_one(&options, &book.now, language);
            ask(question, Question::WhichAlarm { keys: options.into_iter().map(|alarm| alarm.key).collect(), changing })
        }
        Ok(chosen)
            if !chosen.is_empty()
                && changing.action == Action::Move
                && changing.to.is_none()
                && changing.by.is_none() =>
        {
            ask(wording::unsettled(Unsettled::NoTime, language), Question::MoveTo(changing))
        }
        Ok(_) => Phrase::call::<ChangeAlarm>(changing),
    }
}

/// "No, make it 7 pm", of the one that was just set.
async fn correct(heard: &Heard<'_>, found: &Match<'_>) -> Option<Phrase> {
    let (key, to) = (heard.just_made().await?, found.get("target"));
    let is_waiting = heard.book().await.alarms.iter().any(|alarm| alarm.key == key && alarm.stage == Stage::Waiting);
    is_waiting
        .then(|| Phrase::call::<ChangeAlarm>(Changing { to, ..Changing::new(Action::Move, Which::keyed(vec![key])) }))
}
