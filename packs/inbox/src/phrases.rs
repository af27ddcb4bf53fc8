//! What a sentence asks of the inbox.

use std::sync::LazyLock;

use clark_language::{Grammar, Language, Match, Sentence, parse_duration, parse_number};
use clark_pack::{Phrase, TypedTool};
use clark_protocol::TurnId;
use jiff::ZonedDateTime;
use serde_json::{Value, json};

use crate::notices::{UNDO_FOR, latest_dismissal};
use crate::quiet::SetQuiet;
use crate::tools::{BringBack, Dismiss, Read, mentions};
use crate::{Inbox, hours, wording};

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(&[include_str!("phrases.grammar")]));

const ORDINALS: [&str; 10] =
    ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];
const UNTIL: [&str; 8] = ["to", "until", "till", "til", "through", "and", "đến", "tới"];

fn call<T: TypedTool>(arguments: Value) -> Option<Phrase> {
    Some(Phrase::Call { tool: T::NAME, arguments })
}

pub async fn read(inbox: &Inbox, text: &str, asked: Option<&Value>) -> Option<Phrase> {
    let sentence = Sentence::new(text)?.without_fillers();
    let answer = asked.and_then(|_| span("daily", &GRAMMAR.read("answering", &sentence)?));
    if answer.is_some() {
        return answer;
    }
    let found = GRAMMAR.read("sentence", &sentence)?;
    let is = |rules: &[&str]| rules.iter().any(|rule| found.has(rule));
    // These could be about anything, so they are the inbox's only if it has something that they could mean.
    if is(&["clear_those", "bare_this", "bare_one", "bare_back", "topic"]) {
        let notices = inbox.notices().await.ok()?;
        let mut shown = notices.iter().filter(|notice| notice.dismissed.is_none());
        let is_recent = |at: Option<_>| at.is_some_and(|at| inbox.now() < at + UNDO_FOR);
        let fits = match found.get("topic") {
            Some(topic) => shown.any(|notice| mentions(&notice.text, &topic)),
            None if found.has("bare_back") => latest_dismissal(&notices).is_some(),
            None if found.has("bare_one") => shown.next().is_some(),
            None if found.has("bare_this") => shown.next().is_some_and(|it| is_recent(it.read_at.max(Some(it.at)))),
            None => shown.any(|notice| is_recent(notice.read_at)),
        };
        fits.then_some(())?;
    }
    match () {
        () if is(&["missed"]) => call::<Read>(json!({ "only_unread": true })),
        () if is(&["read_newest"]) => call::<Read>(json!({ "only_newest": true })),
        () if is(&["show", "read"]) => {
            call::<Read>(json!({ "show": found.has("show"), "only_unread": found.has("fresh") }))
        }
        () if is(&["clear", "clear_those"]) => call::<Dismiss>(json!({ "all": true })),
        () if is(&["this", "bare_this"]) => call::<Dismiss>(json!({ "numbers": [1] })),
        () if is(&["one", "bare_one"]) => {
            call::<Dismiss>(json!({ "numbers": numbers(&found)?, "about": found.get("topic") }))
        }
        () if is(&["back", "bare_back"]) => call::<BringBack>(json!({})),
        () if is(&["wants_hours"]) => {
            Some(Phrase::Ask { question: wording::which_hours(Language::of(text)).into(), state: json!("hours") })
        }
        () => quiet(&found, &inbox.0.host.now()),
    }
}

pub async fn take_back(inbox: &Inbox, turn: &TurnId) -> Option<Phrase> {
    let notices = inbox.notices().await.ok()?;
    notices.iter().filter_map(|notice| notice.dismissed.as_ref()).find(|dismissal| dismissal.by == *turn)?;
    call::<BringBack>(json!({ "dismissed_by": turn }))
}

fn numbers(found: &Match) -> Option<Vec<i64>> {
    let whole = |text: &str| parse_number(text).filter(|number| number.fract() == 0.0).map(|number| number as i64);
    if found.has("leading") {
        return Some((1..=whole(&found.get("number")?).filter(|count| *count <= 1000)?).collect());
    }
    let ordinal = |word: String| {
        let named = ORDINALS.iter().position(|it| *it == word).map(|place| place as i64 + 1);
        named.or_else(|| whole(word.trim_end_matches(char::is_alphabetic)))
    };
    (found.all("figure").map(|figure| whole(&figure)))
        .chain(found.all("ordinal").map(ordinal))
        .chain(found.all("newest").map(|_| Some(1)))
        .chain(found.all("oldest").map(|_| Some(-1)))
        .collect()
}

fn quiet(found: &Match, now: &ZonedDateTime) -> Option<Phrase> {
    let plain = [("end", "end_now"), ("no_hours", "remove_daily"), ("status", "status"), ("spell", "once")];
    if let Some((_, action)) = plain.into_iter().find(|(rule, _)| found.has(rule)) {
        return call::<SetQuiet>(json!({ "action": action }));
    }
    if found.has("spell_for") {
        return call::<SetQuiet>(
            json!({ "action": "once", "seconds": parse_duration(&found.get("duration")?)?.as_secs() }),
        );
    }
    if found.has("spell_until") {
        let until = found.get("times").filter(|until| hours::until(until, now).is_some())?;
        return call::<SetQuiet>(json!({ "action": "once", "until": until }));
    }
    span(if found.has("daily") { "daily" } else { "once" }, found)
}

/// "10 to 7" is also a time, and a dash between two times leaves no word, so every cut is tried.
fn span(action: &str, found: &Match) -> Option<Phrase> {
    let times = found.get("times")?;
    let words: Vec<_> = times.split(' ').filter(|word| *word != "minus").collect();
    let at_a_word = (1..words.len()).filter(|&at| UNTIL.contains(&words[at])).map(|at| (at, at + 1));
    let cuts = at_a_word.chain((1..words.len()).map(|at| (at, at)));
    let mut halves = cuts.map(|(end, start)| [words[..end].join(" "), words[start..].join(" ")]);
    let [from, until] = halves.find(|halves| halves.iter().all(|half| !hours::readings(half).is_empty()))?;
    call::<SetQuiet>(json!({ "action": action, "from": from, "until": until }))
}
