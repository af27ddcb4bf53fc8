//! Whether the person's words cover an effect: its kind and its target.

mod address;
mod clause;
mod cover;
mod lists;
mod naming;
mod token;

use std::cell::OnceCell;

use clark_protocol::{Author, Category, Manner, Target};
use serde::{Deserialize, Serialize};

pub(crate) use self::address::{host, links};
use self::clause::{Clause, Mood, Voice, clauses};
use self::cover::Case;
pub(crate) use self::lists::{Phrases, field, sections};
use self::lists::{is_same_noun, list};
use self::token::Token;
use crate::deeds::{DEEDS, Deed};
use crate::places::Bounds;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Words {
    pub text: String,
    pub author: Author,
    pub manner: Manner,
    /// When `text` is a clear yes: what the person had just heard Clark propose, which covers in its place.
    pub agreed_to: Option<String>,
}

impl Words {
    fn texts(&self) -> impl Iterator<Item = (&str, Voice)> {
        self.agreed_to.iter().map(|proposal| (&**proposal, Voice::Proposal)).chain([(&*self.text, Voice::Own)])
    }
}

/// The risky categories that a goal plainly asks for. It only proposes: the person approves the list.
pub fn asked_categories(goal: &str) -> Vec<Category> {
    // The verbs of the other deeds, such as "copy" and "update", usually mean local work.
    const PLAIN: [&str; 10] =
        ["delete", "discard", "push", "publish", "deploy", "send", "comment", "merge-pr", "pay", "record"];
    let asks = |clause: &Clause, deed: &Deed| {
        let is_plain = PLAIN.contains(&deed.name) || clause.verb == deed.name;
        let is_meant = if deed.requires.0.is_empty() { is_plain } else { deed.requires.is_in(&clause.words) };
        clause.mood == Mood::Request && deed.verbs.has(clause.verb) && is_meant
    };
    let clauses = clauses(goal, Voice::Own);
    let deeds = DEEDS.iter().filter(|deed| clauses.iter().any(|clause| asks(clause, deed)));
    let mut all = Vec::new();
    for deed in deeds {
        all.push(deed.category);
        all.extend((deed.is_remote && deed.category == Category::Destructive).then_some(Category::ExternalWrite));
    }
    all.sort();
    all.dedup();
    all
}

/// Whether a goal asks to delete "it", "the file" or "the zip", and not something else. `ending` is that file's.
pub(crate) fn asks_to_delete_arrival(goal: &str, ending: &str) -> bool {
    let deletes = |clause: &Clause| DEEDS.iter().any(|deed| deed.name == "delete" && deed.verbs.has(clause.verb));
    clauses(goal, Voice::Own).iter().filter(|clause| clause.mood == Mood::Request && deletes(clause)).any(|clause| {
        let object = clause.object();
        let ends_it = |at: &usize| *at > 0 && list("ends").starts(&object[*at..]).is_some();
        let object = &object[..(0..object.len()).find(ends_it).unwrap_or(object.len())];
        let fits = |word: &[Token]| {
            is_same_noun(&word[0].text, ending) || ["pronouns", "arrivals"].iter().any(|name| list(name).is_in(word))
        };
        !object.is_empty() && object.chunks(1).all(fits)
    })
}

pub(crate) struct Heard<'a> {
    words: &'a [Words],
    /// Most effects are not risky, and need no reading of the words.
    clauses: OnceCell<Vec<Vec<Clause>>>,
}

impl<'a> Heard<'a> {
    pub fn new(words: &'a [Words]) -> Self {
        Self { words, clauses: OnceCell::new() }
    }

    /// The surest manner in which the person asked for it since it was last forbidden. Anyone's words can forbid.
    pub fn cover(&self, deed: &Deed, target: &Target, bounds: &Bounds) -> Option<Manner> {
        let case = Case { deed, target, bounds };
        let mut manners = Vec::new();
        for (words, clauses) in self.words.iter().zip(self.clauses()) {
            let mut request = None;
            for clause in clauses {
                if clause.mood == Mood::Request && case.is_asked_by(clause) {
                    request = Some(clause);
                } else if case.is_barred_by(clause, request) {
                    request = None;
                    manners.clear();
                }
            }
            // "Keep src and delete everything else": the order within one message does not matter.
            let is_kept = clauses.iter().any(|clause| case.is_spared_by(clause));
            if request.is_some() && !is_kept && words.author == Author::Person {
                manners.push(words.manner);
            }
        }
        [Manner::Typed, Manner::SpokenWithWake, Manner::SpokenWithoutWake].into_iter().find(|it| manners.contains(it))
    }

    /// Whether the person named a place outside the workspaces, or a folder that holds it.
    pub fn names(&self, target: &Target, bounds: &Bounds) -> bool {
        let is_kept =
            |clause: &Clause| clause.mood != Mood::Request && naming::mentions_place(&clause.words, target, bounds);
        self.persons_texts().any(|text| naming::mentions_place(&token::tokens(text), target, bounds))
            && !self.clauses().iter().flatten().any(is_kept)
    }

    pub fn gives(&self, address: &str) -> bool {
        self.persons_texts().any(|text| address::gives(text, address))
    }

    fn persons_texts(&self) -> impl Iterator<Item = &str> {
        self.words.iter().filter(|words| words.author == Author::Person).flat_map(Words::texts).map(|(text, _)| text)
    }

    fn clauses(&self) -> &[Vec<Clause>] {
        let read = |words: &Words| words.texts().flat_map(|(text, voice)| clauses(text, voice)).collect();
        self.clauses.get_or_init(|| self.words.iter().map(read).collect())
    }
}
