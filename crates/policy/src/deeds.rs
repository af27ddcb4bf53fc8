//! The kinds of risky effect, from `data/deeds.txt`.

use std::sync::LazyLock;

use clark_protocol::{Category, Effect, Target, Verb};

use crate::words::{Phrases, field, sections};

pub(crate) struct Deed {
    pub name: &'static str,
    pub category: Category,
    pub is_remote: bool,
    /// Whether the words must hold every name that the command does.
    pub is_exact: bool,
    pub say: &'static str,
    pub verbs: Phrases,
    pub implied: Phrases,
    pub vague: Phrases,
    pub nouns: Phrases,
    pub requires: Phrases,
    pub unless: Phrases,
}

pub(crate) static DEEDS: LazyLock<Vec<Deed>> = LazyLock::new(|| {
    let deed = |(name, body)| {
        let list = |key| Phrases::new(field(body, key));
        let traits = field(body, "is");
        Deed {
            name,
            category: *Category::ALL.iter().find(|it| traits.contains(it.name())).expect("a deed has a category"),
            is_remote: traits.contains("remote"),
            is_exact: traits.contains("exact"),
            say: field(body, "say"),
            verbs: list("verbs"),
            implied: list("implied"),
            vague: list("vague"),
            nouns: list("nouns"),
            requires: list("requires"),
            unless: list("unless"),
        }
    };
    sections(include_str!("../data/deeds.txt")).map(deed).collect()
});

impl Deed {
    pub fn named(name: &str) -> Option<&'static Self> {
        DEEDS.iter().find(|deed| deed.name == name)
    }

    /// An effect that names no deed is taken for the plainest one of its category.
    pub fn of(effect: &Effect) -> Option<&'static Self> {
        Self::named(match (effect.verb, effect.category) {
            (Verb::Deed(name), _) => name,
            (_, Category::Read | Category::LocalWrite) => return None,
            (_, Category::ExternalWrite) => "upload",
            (_, Category::Destructive) => "delete",
            (_, Category::Financial) => "pay",
            (_, Category::Communication) => "send",
            (_, Category::MediaCapture) => "record",
        })
    }
}

pub(crate) fn deed(name: &'static str, target: Target) -> Effect {
    let category = Deed::named(name).map_or(Category::Destructive, |deed| deed.category);
    Effect::of(category, Verb::Deed(name), target)
}

/// A file that leaves the computer, and is only read.
pub(crate) const SHARE: Verb = Verb::Deed("share");
