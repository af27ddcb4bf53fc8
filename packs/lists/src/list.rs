//! The lists as they are stored, and which one a name means.

use std::time::Duration;

use clark_language::Language::{self, English, Vietnamese};
use clark_pack::{Host, StoreError};
use clark_protocol::{Input, TurnId};
use clark_widgets::Names;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::journal::Records;
use crate::source::words;
use crate::wording;

const PREFIX: &str = "list/";
const SHOWN: &str = "shown";
const SHOWN_FOR: Duration = Duration::from_mins(10);

/// The lists that go by several names: the name in English, in Vietnamese, and the others.
const USUAL: [(&str, &str, &str); 2] = [
    (
        "shopping",
        "mua sắm",
        "grocery, groceries, grocery shopping, food shopping, shop, to buy, đi chợ, mua đồ, mua hàng, cần mua, đồ cần mua, đi siêu thị",
    ),
    (
        "to-do",
        "việc cần làm",
        "to do, todo, todos, to dos, 2 do, two do, task, tasks, things to do, cần làm, công việc, việc phải làm, công việc cần làm",
    ),
];

/// In lower case, without "my" or "list", and the same for every name of one list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Name(String);

impl Name {
    /// `None` for "my list", which names none.
    pub fn new(given: &str) -> Option<Self> {
        let all: Vec<_> = words(&given.replace(['\'', '’'], "ʼ")).collect();
        let padded = format!(" {} ", all.join(" ").replace('ʼ', "'"));
        let bare = [" my ", " our ", " the ", " danh sách "]
            .iter()
            .fold(&*padded, |rest, word| if rest.starts_with(word) { &rest[word.len() - 1..] } else { rest });
        let bare = bare.strip_suffix(" list ").unwrap_or(bare).trim();
        let usual =
            USUAL.iter().find(|(_, vietnamese, others)| bare == *vietnamese || others.split(", ").any(|it| it == bare));
        (!bare.is_empty()).then(|| Self(usual.map_or(bare, |usual| usual.0).to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn said_in(&self, language: Language) -> &str {
        match language {
            English => &self.0,
            Vietnamese => USUAL.iter().find(|usual| usual.0 == self.0).map_or(&self.0, |usual| usual.1),
        }
    }

    pub fn is_usual(&self) -> bool {
        USUAL.iter().any(|usual| usual.0 == self.0)
    }

    fn key(&self) -> String {
        format!("{PREFIX}{}", self.0)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Item {
    pub text: String,
    pub done: bool,
    /// See [`crate::source`].
    pub is_copied: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct List {
    pub name: Name,
    pub items: Vec<Item>,
}

impl List {
    pub fn names(&self) -> Names {
        Names::new(&self.items.iter().map(|item| item.text.as_str()).enumerate().collect::<Vec<_>>())
    }

    /// The items that the words fit. "Milk" and "milk!" are two, if a model has made them so.
    pub fn fitting(&self, names: &Names, said: &str) -> Vec<usize> {
        self.items.iter().position(|item| item.text == said).map_or_else(|| names.fitting(said), |at| vec![at])
    }

    pub fn store(&self, records: &mut Records) {
        records.put(&self.name.key(), self, None);
    }

    pub fn delete(&self, records: &mut Records) {
        records.remove(&self.name.key());
    }

    /// Puts it on the screen for a while, where it is also what "the list" means.
    pub fn show(&self, records: &mut Records, asked: &Input, at: Timestamp) {
        if asked.owns_screen() {
            let shown = Shown {
                name: self.name.clone(),
                at,
                turn: asked.turn.clone(),
                language: wording::language(&asked.text),
            };
            records.put(SHOWN, &shown, Some(at + SHOWN_FOR));
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Shown {
    name: Name,
    pub at: Timestamp,
    pub turn: TurnId,
    pub language: Language,
}

/// Every list, at one moment.
pub struct Shelf {
    pub lists: Vec<List>,
    shown: Option<Shown>,
}

impl Shelf {
    pub fn of(records: &Records, now: Timestamp) -> Self {
        Self {
            lists: records.all(PREFIX),
            shown: records.get(SHOWN).filter(|shown: &Shown| now < shown.at + SHOWN_FOR),
        }
    }

    pub async fn load(host: &Host) -> Result<Self, StoreError> {
        Ok(Self::of(&Records::load(host).await?, host.now().timestamp()))
    }

    /// "The books list" is "the book list".
    pub fn named(&self, name: &Name) -> Option<&List> {
        let names: Vec<_> = self.lists.iter().map(|list| list.name.as_str()).enumerate().collect();
        let same = self.lists.iter().find(|list| list.name == *name);
        same.or_else(|| Some(&self.lists[Names::new(&names).whole(name.as_str())?]))
    }

    pub fn shown(&self) -> Option<(&List, &Shown)> {
        let shown = self.shown.as_ref()?;
        Some((self.lists.iter().find(|list| list.name == shown.name)?, shown))
    }

    /// What "my list" means: the one on the screen, or the only one.
    pub fn current(&self) -> Option<&List> {
        self.shown().map(|(list, _)| list).or(self.lists.first().filter(|_| self.lists.len() == 1))
    }

    /// The current list if it has such an item, or else the only one that has.
    pub fn holding(&self, said: &str) -> Option<&List> {
        let has = |list: &&List| !list.fitting(&list.names(), said).is_empty();
        self.current().filter(has).or_else(|| {
            let mut all = self.lists.iter().filter(has);
            all.next().filter(|_| all.next().is_none())
        })
    }
}
