//! The sentences that reach memory with no model.

use std::sync::LazyLock;

use clark_language::{Asked, Grammar, Language, Response, Sentence, respond};
use clark_pack::{Phrase, TypedTool};
use clark_protocol::{DataClass, Message};
use clark_store::{Memory, StoredTurn};
use jiff::SignedDuration;
use serde::Deserialize;
use serde_json::{Value, json};

use super::tools::{Forget, ListMemories, Remember};
use super::{matching, revealing_stems, wording};
use crate::{Shared, context, words};

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(&[include_str!("phrases.grammar")]));

/// How long "forget that" means the newest memory.
const FRESH: SignedDuration = SignedDuration::from_mins(10);
const LONGEST_LEAD: usize = 14;
const MOST_OFFERED: usize = 5;

pub async fn read(shared: &Shared, text: &str, asked: Option<&Value>) -> Option<Phrase> {
    let memories = async || shared.surroundings.store.memories().await.ok();
    if let Some(ids) = asked.and_then(|state| Vec::<i64>::deserialize(state).ok())
        && let Some(answer) = chosen(text, &ids, memories().await?)
    {
        return Some(answer);
    }
    let sentence = Sentence::new(text)?.without_fillers();
    let cues =
        ["remember", "mem", "know", "forget", "mind", "reference", "info", "learn", "stored", "nhớ", "biết", "quên"];
    if !sentence.words().iter().any(|word| cues.iter().any(|cue| word.starts_with(cue))) {
        return None;
    }
    let topic = |rule| GRAMMAR.read(rule, &sentence).and_then(|found| found.get("topic"));
    if GRAMMAR.accepts("list", &sentence) {
        Some(Phrase::Call { tool: ListMemories::NAME, arguments: json!({}) })
    } else if GRAMMAR.accepts("forget_all", &sentence) {
        Some(Phrase::Call { tool: Forget::NAME, arguments: json!({ "all": true }) })
    } else if GRAMMAR.accepts("forget_last", &sentence) {
        let newest = memories().await?.into_iter().next().filter(|it| shared.now().duration_since(it.at) < FRESH)?;
        Some(forget(&[newest]))
    } else if let Some(about) = topic("list_about") {
        let is_known = !matching(memories().await?, &about).is_empty();
        is_known.then(|| Phrase::Call { tool: ListMemories::NAME, arguments: json!({ "about": about }) })
    } else if let Some(about) = topic("forget") {
        forget_one_of(&matching(memories().await?, &about), text)
    } else {
        fact(text).map(|fact| Phrase::Call { tool: Remember::NAME, arguments: json!({ "fact": fact }) })
    }
}

/// "Forget that", just after Clark has said something from memory.
pub async fn forget_just_said(shared: &Shared, text: &str, previous: &StoredTurn) -> Option<Phrase> {
    if context::class_of_turn(shared, previous) < DataClass::Confidential
        || !GRAMMAR.accepts("forget_last", &Sentence::new(text)?.without_fillers())
    {
        return None;
    }
    let said = words::stems(&previous.messages.iter().map(Message::text).collect::<Vec<_>>().join(" "));
    let mut memories = shared.surroundings.store.memories().await.ok()?;
    memories.retain(|memory| Some(revealing_stems(memory)).is_some_and(|it| !it.is_empty() && it.is_subset(&said)));
    // After "which shall I forget?" it withdraws the request.
    forget_one_of(&memories, text).filter(|_| previous.pending.is_none())
}

fn forget_one_of(memories: &[Memory], text: &str) -> Option<Phrase> {
    match memories {
        [] => None,
        [_] => Some(forget(memories)),
        several => {
            let offered = &several[..several.len().min(MOST_OFFERED)];
            let state = offered.iter().map(|memory| memory.id).collect();
            Some(Phrase::Ask { question: wording::which(offered, Language::of(text)), state })
        }
    }
}

pub fn forget(memories: &[Memory]) -> Phrase {
    Phrase::Call {
        tool: Forget::NAME,
        arguments: json!({ "ids": memories.iter().map(|it| it.id).collect::<Vec<_>>() }),
    }
}

fn chosen(text: &str, ids: &[i64], mut offered: Vec<Memory>) -> Option<Phrase> {
    offered.retain(|memory| ids.contains(&memory.id));
    let options: Vec<_> = offered.iter().map(|memory| memory.text.clone()).collect();
    // If one has gone meanwhile, the numbers are not those that were read out.
    match respond(&Asked::Many { options: &options }, text) {
        Response::Chose(places) if !places.is_empty() && offered.len() == ids.len() => {
            Some(forget(&places.into_iter().map(|place| offered[place].clone()).collect::<Vec<_>>()))
        }
        _ => None,
    }
}

/// What follows "remember that", as the person wrote it.
fn fact(text: &str) -> Option<String> {
    let is = |rule, words: &[&str]| {
        Sentence::new(&words.join(" ")).is_some_and(|sentence| GRAMMAR.accepts(rule, &sentence.without_fillers()))
    };
    let words: Vec<_> = text.split_whitespace().collect();
    let Some(start) = (1..words.len().min(LONGEST_LEAD)).rfind(|&at| is("remember", &words[..at])) else {
        // "My name is Sam, remember that."
        let ends_fact = |&at: &usize| words[at - 1].ends_with([',', '.']) && is("afterwards", &words[at..]);
        let end = (1..words.len()).rev().take(LONGEST_LEAD).find(ends_fact)?;
        return is("subject", &words[..end]).then(|| fact(&format!("remember that {}", words[..end].join(" "))))?;
    };
    let (lead, fact) = words.split_at(start);
    let polite = (1..=2).rfind(|&count| count < fact.len() && is("courtesy", &fact[fact.len() - count..]));
    // "It is okay" ends in no courtesy, and "it is red, okay?" does.
    let polite = polite.filter(|count| {
        fact[fact.len() - count - 1].ends_with([',', '.']) || !is("is_word", &fact[fact.len() - count..])
    });
    let fact = &fact[..fact.len() - polite.unwrap_or(0)];
    let is_marked = is("marked", lead) || lead.last()?.ends_with(':');
    let is_question = fact.iter().any(|word| word.ends_with('?')) && !is("asks", lead);
    // "Remember that restaurant we went to" points at something, and states nothing.
    let is_marked = is_marked && !is("thing_meant", fact);
    let is_fact = (is_marked || is("subject", fact)) && !is("no_fact", fact) && !is("goes_on", fact);
    (is_fact && !is_question).then(|| fact.join(" ").trim_end_matches(['?', ',']).into())
}
