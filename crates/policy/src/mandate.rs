//! What a run of an automation may do, with nobody there to ask for it.

use std::path::PathBuf;

use clark_protocol::{Author, Category, Effect, Manner, Target, Verb};
use serde::{Deserialize, Serialize};

use crate::describe::phrase;
use crate::places::Place;
use crate::words::{Words, asks_to_delete_arrival};
use crate::{Decision, Mode, Situation, Verdict, categories, decide};

/// It holds the person's words itself, so it does not depend on the conversation in which they were said.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mandate {
    /// Reading is always allowed.
    pub categories: Vec<Category>,
    /// The goal that the person approved, or else what they said when they asked for it.
    pub words: String,
    /// The files that set this run off, which "it" in the words stands for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subjects: Vec<PathBuf>,
}

impl Mandate {
    pub fn as_words(&self) -> Words {
        Words { text: self.words.clone(), author: Author::Person, manner: Manner::Typed, agreed_to: None }
    }

    /// The categories are a ceiling. Below it the usual policy holds, so a risky effect that the words do not cover
    /// asks, and outside text cannot turn leave to delete one thing into leave to delete another.
    pub fn decide(&self, effects: &[Effect], situation: &Situation) -> Decision {
        let words = [self.as_words()];
        let situation = Situation { words: &words, ..*situation };
        let deny = |reason| Decision { verdict: Verdict::Deny, reason };
        if let Some(effect) = effects.iter().find(|effect| matches!(effect.verb, Verb::Widen | Verb::Consent)) {
            return deny(format!("an automation cannot ask to {}", phrase(effect, situation.bounds)));
        }
        let needed = categories(effects, &situation);
        if let Some(beyond) = needed.iter().find(|it| **it != Category::Read && !self.categories.contains(it)) {
            return deny(format!("this automation was not allowed {} actions, so do without them", beyond.name()));
        }
        let rest: Vec<_> = effects.iter().filter(|it| !self.deletes_subject(it, &situation)).cloned().collect();
        let decision = decide(&rest, &situation);
        if needed.contains(&Category::Financial) {
            return decision.narrowed_by(Decision { verdict: Verdict::Ask, reason: "spending always asks".into() });
        }
        decision
    }

    /// "When a file appears, print it and delete it" names no file, yet means this one.
    fn deletes_subject(&self, effect: &Effect, Situation { rules, bounds, .. }: &Situation) -> bool {
        let Target::Path(path) = &effect.target else { return false };
        let words_decide =
            !rules.deny_all && rules.mode == Mode::Autonomous && !rules.categories.contains_key(&effect.category);
        words_decide
            && effect.verb == Verb::Delete
            && effect.is_undoable
            && self.subjects.contains(path)
            && bounds.place(path) == Place::Workspace
            && asks_to_delete_arrival(
                &self.words,
                &path.extension().unwrap_or_default().to_string_lossy().to_lowercase(),
            )
    }
}
