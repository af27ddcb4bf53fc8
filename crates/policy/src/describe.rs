//! Effects in words that can be spoken.

use clark_protocol::{Category, Effect, Target, Verb};

use crate::deeds::Deed;
use crate::places::{Bounds, Place, is_instructing, path_of};

/// Past this many, ordinary effects are counted. Risky ones are always listed.
const MOST_ORDINARY: usize = 3;

/// The end of "Shall I …?", riskiest first: "delete src and force-push main to origin".
pub fn describe(effects: &[Effect], bounds: &Bounds) -> String {
    let mut ranked: Vec<_> = effects.iter().map(|effect| (rank(effect, bounds), effect)).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    let shown = ranked.first().map_or(Rank::Notable, |(rank, _)| *rank).max(Rank::Notable);
    let mut phrases = Vec::new();
    for (_, effect) in ranked.iter().filter(|(rank, _)| *rank <= shown) {
        let phrase = phrase(effect, bounds);
        if !phrases.contains(&phrase) {
            phrases.push(phrase);
        }
    }
    if shown > Rank::Notable && phrases.len() > MOST_ORDINARY + 1 {
        let rest = phrases.drain(MOST_ORDINARY..).count();
        phrases.push(format!("do {rest} more such things"));
    }
    match phrases.split_last() {
        None => "go ahead".into(),
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Unbounded,
    Spending,
    Destroying,
    Risky,
    /// A read or a local write that can be the reason for asking.
    Notable,
    Writing,
    Reading,
}

fn rank(effect: &Effect, bounds: &Bounds) -> Rank {
    let is_notable = path_of(&effect.target).is_some_and(|path| {
        matches!(bounds.place(&path), Place::Personal | Place::Secret)
            || (effect.verb == Verb::Write && is_instructing(&path))
    });
    match (effect.verb, effect.category) {
        (Verb::Administer | Verb::Obscure | Verb::Widen | Verb::Consent, _) => Rank::Unbounded,
        (_, Category::Financial) => Rank::Spending,
        (_, Category::Destructive) => Rank::Destroying,
        (_, category) if category.is_risky() => Rank::Risky,
        (Verb::Fetch | Verb::Pull | Verb::SignIn, _) => Rank::Notable,
        _ if is_notable => Rank::Notable,
        (_, Category::LocalWrite) => Rank::Writing,
        _ => Rank::Reading,
    }
}

pub(crate) fn phrase(effect: &Effect, bounds: &Bounds) -> String {
    let form = match (effect.verb, Deed::of(effect)) {
        (Verb::Widen | Verb::Consent | Verb::Administer | Verb::Obscure, _) => "{}",
        (Verb::Deed(_), Some(deed)) => deed.say,
        (Verb::Use | Verb::Deed(_), _) => match effect.category {
            Category::Read => "look at {}",
            Category::LocalWrite | Category::ExternalWrite => "change {}",
            Category::Destructive => "delete {}",
            Category::Financial => "pay for {}",
            Category::Communication => "send {}",
            Category::MediaCapture => "record {}",
        },
        (Verb::Read, _) => "read {}",
        (Verb::Write, _) => "write {}",
        (Verb::Delete, _) => "delete {}",
        (Verb::Fetch, _) => "fetch {}",
        (Verb::Pull, _) => "fetch from {}",
        (Verb::Run, _) if matches!(effect.target, Target::Within { .. }) => "change {}",
        (Verb::Run, _) => "run {}",
        (Verb::SignIn, _) => "sign in with ~/{}",
    };
    let target = match &effect.target {
        Target::Path(path) => bounds.shown(path),
        Target::Within { folder, pattern } => {
            let folder = bounds.shown(folder);
            match pattern.as_deref().map(|pattern| pattern.trim_start_matches("**/")) {
                None => format!("some files in {folder}"),
                Some("*" | "**") => format!("everything in {folder}"),
                Some(pattern) => format!("everything matching {pattern} in {folder}"),
            }
        }
        Target::Address(text) | Target::Named(text) => text.clone(),
        Target::Branch { remote, name } => {
            let name = if name.is_empty() { "this branch" } else { name };
            let remote = if remote.is_empty() { "its remote" } else { remote };
            return form.replace("{remote}", remote).replacen("{}", name, 1);
        }
        Target::Command { line, .. } if !form.contains("{}") => return format!("{form} with {line}"),
        Target::Command { line, names } if names.is_empty() => format!("whatever {line} picks"),
        Target::Command { line, names } => format!("{} with {line}", names.join(", ")),
        Target::Unknown => "something that cannot be known beforehand".into(),
    };
    let phrase = if form.contains("{}") { form.replacen("{}", &target, 1) } else { format!("{form}: {target}") };
    phrase.replace(" {remote}", " a remote").replace(char::is_control, " ")
}
