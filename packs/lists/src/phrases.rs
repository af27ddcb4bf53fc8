//! From a sentence about a list to a tool call or a question. The wordings themselves are in the grammars.

use clark_language::{Grammar, Language, MOVING_ON, Match, Sentence, as_written};
use clark_pack::{Host, Nothing, Phrase};
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::change::{Action, ChangeList, Changing};
use crate::journal::Undo;
use crate::list::{List, Name, Shelf};
use crate::read::{ReadList, Reading};
use crate::wording::{self, either, which_list};
use crate::{Lists, items};

/// How soon after using a list "add eggs" is about it.
const STILL_ON_IT: SignedDuration = SignedDuration::from_mins(2);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Aim {
    Change(Action),
    Create,
    Read,
    ReadAll,
}

/// Of two rules that fit, the first wins.
const RULES: [(&str, Aim); 11] = [
    ("remove_ticked", Aim::Change(Action::RemoveTicked)),
    ("clear", Aim::Change(Action::Clear)),
    ("delete", Aim::Change(Action::DeleteList)),
    ("untick", Aim::Change(Action::Untick)),
    ("add", Aim::Change(Action::Add)),
    ("create", Aim::Create),
    ("read", Aim::Read),
    ("find", Aim::Read),
    ("tick", Aim::Change(Action::Tick)),
    ("remove", Aim::Change(Action::Remove)),
    ("add_more", Aim::Change(Action::Add)),
];

/// What has been said so far. It is also the state of a question about the rest.
#[derive(Serialize, Deserialize)]
struct Request {
    aim: Aim,
    list: Option<Name>,
    /// As written, and not yet split, since that depends on the list.
    items: Option<String>,
    language: Language,
}

pub struct Phrases {
    host: Host,
    grammar: Grammar,
}

impl Phrases {
    pub fn new(host: Host) -> Self {
        let sources = [MOVING_ON, include_str!("grammars/shared.grammar"), include_str!("grammars/lists.grammar")];
        Self { host, grammar: Grammar::new(&sources) }
    }

    pub async fn read(&self, text: &str, asked: Option<&Value>) -> Option<Phrase> {
        let sentence = Sentence::new(text)?.without_fillers();
        if self.grammar.accepts("lists", &sentence) {
            return Some(Phrase::call::<ReadList<false>>(Reading::default()));
        }
        if self.grammar.accepts("undo", &sentence) {
            return Some(Phrase::call::<Undo<Lists>>(Nothing {}));
        }
        let matched = RULES.iter().find_map(|&(rule, aim)| Some((rule, aim, self.grammar.read(rule, &sentence)?)));
        let question = asked.and_then(|state| Request::deserialize(state).ok());
        // "Remove the old shelf" may be the item that was asked for.
        if let Some(request) = question.filter(|_| matched.as_ref().is_none_or(|(.., found)| !found.has("list")))
            && let Some(answer) = self.answer(request, text, &sentence).await
        {
            return Some(answer);
        }
        let (rule, aim, found) = matched?;
        let shelf = Shelf::load(&self.host).await.ok()?;
        let aim = if aim == Aim::Read && self.grammar.accepts("in_full", &sentence) { Aim::ReadAll } else { aim };
        let mut request =
            Request { aim, list: title(&found), items: written(text, &found), language: wording::language(text) };
        if rule == "add_more" {
            let (list, shown) = shelf.shown()?;
            let is_plain = !self.grammar.accepts("other_thing", &Sentence::new(&found.get("items")?)?);
            (is_plain && self.host.now().timestamp().duration_since(shown.at) < STILL_ON_IT).then_some(())?;
            request.list = Some(list.name.clone());
        } else if !is_about_these(&request, &found, &shelf) {
            return None;
        }
        Some(request.settle(&shelf))
    }

    async fn answer(&self, mut request: Request, text: &str, sentence: &Sentence) -> Option<Phrase> {
        let shelf = Shelf::load(&self.host).await.ok()?;
        if request.list.is_some() {
            request.items = Some(written(text, &self.grammar.read("items_answer", sentence)?)?);
        } else {
            let name = title(&self.grammar.read("list_answer", sentence)?)?;
            let is_known = name.is_usual() || shelf.named(&name).is_some();
            let is_new = matches!(request.aim, Aim::Create | Aim::Change(Action::Add));
            request.list = Some(Some(name).filter(|_| is_known || is_new)?);
        }
        Some(request.settle(&shelf))
    }
}

fn title(found: &Match) -> Option<Name> {
    let implied = || found.has("to_buy").then(|| "shopping".to_owned());
    Name::new(&found.get("title").or_else(|| found.get("bare_title")).or_else(implied)?)
}

fn written(text: &str, found: &Match) -> Option<String> {
    found.places("items").next().map(|words| as_written(text, words))
}

/// "The endangered species list" and "delete the file" are about other things.
fn is_about_these(request: &Request, found: &Match, shelf: &Shelf) -> bool {
    match &request.list {
        Some(name) if name.is_usual() || shelf.named(name).is_some() => true,
        // "Make a packing list" may ask for ideas.
        Some(_) if request.aim == Aim::Create => found.has("new") || found.has("items"),
        Some(_) => found.has("own") || found.has("with_no_article") && request.aim == Aim::Change(Action::Add),
        None if request.aim == Aim::Create => true,
        // "The list" may be one that the model has just given.
        None if found.has("list") => {
            let is_harmless = matches!(request.aim, Aim::Change(Action::Add) | Aim::Read | Aim::ReadAll);
            let is_in_mind = if is_harmless { shelf.current().is_some() } else { shelf.shown().is_some() };
            found.has("own") || found.has("with_no_article") || is_in_mind
        }
        None => {
            // Removing is not guessed at from a part of a name, or from a list that is out of sight.
            let is_removal = request.aim == Aim::Change(Action::Remove);
            let has_all = |list: &List| {
                let names = list.names();
                let is_there = |item: &String| {
                    if is_removal { names.whole(item).is_some() } else { !names.fitting(item).is_empty() }
                };
                request.pieces(&list.name, Some(list)).iter().all(is_there)
            };
            if is_removal {
                shelf.shown().is_some_and(|(list, _)| has_all(list))
            } else {
                shelf.lists.iter().any(has_all)
            }
        }
    }
}

impl Request {
    /// "Salt and pepper" is one item if the list has it as one.
    fn pieces(&self, name: &Name, list: Option<&List>) -> Vec<String> {
        let Some(text) = &self.items else { return Vec::new() };
        if list.is_some_and(|list| list.names().whole(text).is_some()) {
            vec![text.clone()]
        } else {
            items::split(text, name)
        }
    }

    fn settle(mut self, shelf: &Shelf) -> Phrase {
        let is_adding = matches!(self.aim, Aim::Create | Aim::Change(Action::Add));
        if self.list.is_none() && self.aim != Aim::Create {
            let first = |list: &List| self.pieces(&list.name, Some(list)).into_iter().next();
            let holding = || shelf.lists.iter().filter(|_| !is_adding).find_map(|list| shelf.holding(&first(list)?));
            self.list = holding().or(shelf.current()).map(|list| list.name.clone());
        }
        let ask = |question| Phrase::Ask { question, state: json!(self) };
        let Some(name) = &self.list else {
            return match self.aim {
                Aim::Create => ask(either(self.language, "What shall I call it?", "Đặt tên danh sách là gì?")),
                _ if is_adding || !shelf.lists.is_empty() => ask(which_list(shelf, self.language)),
                _ => Phrase::call::<ReadList<false>>(Reading::default()),
            };
        };
        let stored = shelf.named(name);
        let (list, items) = (Some(name.as_str().to_owned()), self.pieces(name, stored));
        let read = |reading| match stored.is_some_and(|list| list.items.iter().any(|item| item.is_copied)) {
            true => Phrase::call::<ReadList<true>>(reading),
            false => Phrase::call::<ReadList<false>>(reading),
        };
        match self.aim {
            Aim::Change(Action::Add) if items.is_empty() => {
                ask(either(self.language, "What shall I add?", "Bạn muốn thêm gì?"))
            }
            Aim::Create => Phrase::call::<ChangeList>(Changing { action: Action::Add, list, items }),
            Aim::Change(action) => Phrase::call::<ChangeList>(Changing { action, list, items }),
            Aim::Read | Aim::ReadAll => read(Reading { list, find: items, briefly: self.aim == Aim::Read }),
        }
    }
}
