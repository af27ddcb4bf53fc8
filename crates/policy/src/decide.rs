//! The policy: what becomes of a list of effects.

use std::collections::BTreeMap;

use clark_protocol::{Category, Effect, Manner, Target, Verb};
use serde::{Deserialize, Serialize};

use crate::deeds::{Deed, SHARE};
use crate::describe::phrase;
use crate::places::{Bounds, Place, is_instructing, path_of};
use crate::words::{Heard, Words, links};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// A risky effect runs when the person's own words cover it.
    #[default]
    Autonomous,
    /// Every risky effect asks.
    Guarded,
    /// Everything but reading asks.
    Ask,
}

/// From most to least permissive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Run,
    Ask,
    Deny,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }

    fn because(self, reason: impl Into<String>) -> Decision {
        Decision { verdict: self, reason: reason.into() }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rules {
    pub deny_all: bool,
    pub mode: Mode,
    /// A category's rule takes the place of the mode.
    pub categories: BTreeMap<Category, Verdict>,
}

#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub rules: &'a Rules,
    /// Oldest first. A later "don't" overrides an earlier request.
    pub words: &'a [Words],
    pub bounds: &'a Bounds,
    /// All outside text in the context.
    pub outside: Option<&'a str>,
    pub is_unsandboxed_command: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    pub verdict: Verdict,
    /// A lower-case clause with no full stop, fit to be spoken.
    pub reason: String,
}

impl Decision {
    /// A second opinion can only narrow the first.
    pub fn narrowed_by(self, other: Self) -> Self {
        if other.verdict > self.verdict { other } else { self }
    }
}

pub fn decide(effects: &[Effect], situation: &Situation) -> Decision {
    let judge = Judge { situation, heard: Heard::new(situation.words) };
    let each = effects.iter().filter_map(|effect| judge.effect(effect));
    let decision = each.chain(judge.whole(effects)).reduce(Decision::narrowed_by);
    decision.unwrap_or_else(|| Verdict::Run.because("it only reads or does local work"))
}

/// Sorted and distinct, with those that outside text has raised.
pub fn categories(effects: &[Effect], situation: &Situation) -> Vec<Category> {
    let judge = Judge { situation, heard: Heard::new(situation.words) };
    let mut all: Vec<_> = effects.iter().flat_map(|effect| judge.categories(effect)).collect();
    all.sort();
    all.dedup();
    all
}

struct Judge<'a> {
    situation: &'a Situation<'a>,
    heard: Heard<'a>,
}

impl Judge<'_> {
    /// `None` for what runs as a matter of course.
    fn effect(&self, effect: &Effect) -> Option<Decision> {
        if effect.verb == Verb::Use && !effect.category.is_risky() {
            return None;
        }
        if self.situation.rules.deny_all {
            return Some(
                Verdict::Deny.because("all actions are switched off, which you can change in the Control tab"),
            );
        }
        if let Some(reason) = self.limit(effect) {
            return Some(Verdict::Deny.because(reason));
        }
        if matches!(effect.verb, Verb::Consent | Verb::Widen) {
            return Some(Verdict::Ask.because(format!("only you can let me {}", self.phrase(effect))));
        }
        let ruled = self.categories(effect).filter_map(|category| self.ruling(effect, category));
        ruled.chain(self.doubt(effect).map(|reason| Verdict::Ask.because(reason))).reduce(Decision::narrowed_by)
    }

    fn whole(&self, effects: &[Effect]) -> Option<Decision> {
        if self.situation.is_unsandboxed_command {
            return Some(Verdict::Ask.because("there is no sandbox on this computer, so every command asks"));
        }
        // A credential is lent to the whole command, and so to whatever else is in it.
        let is_unknown = |effect: &Effect| match effect.verb {
            Verb::Run => matches!(effect.target, Target::Named(_)),
            verb => verb == Verb::Read && effect.target == Target::Unknown,
        };
        let is_exposed = effects.iter().any(|effect| effect.verb == Verb::SignIn) && effects.iter().any(is_unknown);
        (is_exposed && self.situation.outside.is_some())
            .then(|| Verdict::Ask.because("it would show a credential to an unknown program, so run the two apart"))
    }

    /// What no mode, rule or approval allows.
    fn limit(&self, effect: &Effect) -> Option<String> {
        if effect.verb == Verb::Administer {
            return Some(format!("I may not {}, so that is for you to do in a terminal", self.phrase(effect)));
        }
        let bounds = self.situation.bounds;
        let path = path_of(&effect.target)?;
        let shown = bounds.shown(&path);
        match bounds.place(&path) {
            Place::Secret => Some(format!("{shown} holds credentials or my own data, so work without it")),
            _ if only_reads(effect) || matches!(effect.verb, Verb::Consent | Verb::Widen) => None,
            Place::Personal | Place::System => {
                Some(format!("{shown} is outside the workspaces, so work inside one or ask to have the folder added"))
            }
            _ if effect.verb == Verb::Delete && bounds.holds_secret(&path) => {
                Some(format!("{shown} holds credentials or my own data, so name something narrower"))
            }
            Place::Workspace | Place::Scratch => None,
        }
    }

    /// What asks whatever the rules allow.
    fn doubt(&self, effect: &Effect) -> Option<String> {
        if effect.verb == Verb::Obscure {
            return Some(format!("it would {}, so spell the command out", self.phrase(effect)));
        }
        if effect.category.is_risky() && effect.target == Target::Unknown {
            return Some(format!("it would {}, so name the target outright", self.phrase(effect)));
        }
        let bounds = self.situation.bounds;
        let path = path_of(&effect.target)?;
        (bounds.place(&path) == Place::Personal && !self.heard.names(&effect.target, bounds))
            .then(|| format!("{} is outside the workspaces and you did not name it", bounds.shown(&path)))
    }

    fn ruling(&self, effect: &Effect, category: Category) -> Option<Decision> {
        let (rules, name) = (self.situation.rules, category.name());
        match (rules.categories.get(&category), rules.mode) {
            (Some(Verdict::Deny), _) => {
                Some(Verdict::Deny.because(format!("your rule denies {name} actions, so do without them")))
            }
            (Some(Verdict::Ask), _) => Some(Verdict::Ask.because(format!("your rule is to ask before {name} actions"))),
            (Some(Verdict::Run), _) => {
                category.is_risky().then(|| Verdict::Run.because(format!("your rule allows {name} actions")))
            }
            (None, Mode::Ask) if category != Category::Read => {
                Some(Verdict::Ask.because("in ask mode everything but reading asks"))
            }
            (None, _) if !category.is_risky() => None,
            (None, Mode::Autonomous) => Some(self.by_words(effect)),
            (None, _) => Some(Verdict::Ask.because(format!("in guarded mode I ask before I {}", self.phrase(effect)))),
        }
    }

    fn by_words(&self, effect: &Effect) -> Decision {
        let what = self.phrase(effect);
        let deed = if effect.verb == Verb::Write { Deed::named("instruct") } else { Deed::of(effect) };
        let manner = deed.and_then(|deed| self.heard.cover(deed, &effect.target, self.situation.bounds));
        let is_final = match effect.category {
            Category::Communication | Category::Financial => true,
            category => category == Category::Destructive && !effect.is_undoable,
        };
        match manner {
            None if self.is_raised(effect) => {
                Verdict::Ask.because(format!("I have read outside text, and you did not ask me to {what}"))
            }
            None => Verdict::Ask.because(format!("you did not ask me to {what}")),
            Some(Manner::SpokenWithoutWake) => {
                Verdict::Ask.because(format!("speech without the wake phrase is not enough for me to {what}"))
            }
            Some(Manner::SpokenWithWake) if is_final => {
                Verdict::Ask.because(format!("I may have misheard, and it cannot be undone once I {what}"))
            }
            Some(_) => Verdict::Run.because(format!("you asked me to {what}")),
        }
    }

    fn categories(&self, effect: &Effect) -> impl Iterator<Item = Category> + use<> {
        let destroys_afar = effect.category == Category::Destructive && Deed::of(effect).is_some_and(|it| it.is_remote);
        let second = (destroys_afar || self.is_raised(effect)).then_some(Category::ExternalWrite);
        [effect.category].into_iter().chain(second)
    }

    /// Outside text may have asked for it, to carry data out or to give orders later.
    fn is_raised(&self, effect: &Effect) -> bool {
        let Some(outside) = self.situation.outside else { return false };
        match (effect.verb, &effect.target) {
            (Verb::Fetch | Verb::Pull, Target::Address(address)) => {
                !self.heard.gives(address) && !links(outside, address)
            }
            (Verb::Fetch, target) => *target == Target::Unknown,
            (Verb::Write, target) => path_of(target).is_some_and(|path| {
                let workspace = self.situation.bounds.workspace_of(&path);
                is_instructing(workspace.and_then(|root| path.strip_prefix(root).ok()).unwrap_or(&path))
            }),
            _ => false,
        }
    }

    fn phrase(&self, effect: &Effect) -> String {
        phrase(effect, self.situation.bounds)
    }
}

fn only_reads(effect: &Effect) -> bool {
    effect.category == Category::Read || effect.verb == SHARE
}
