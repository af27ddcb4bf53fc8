//! Lists of phrases, and the format of the files that hold them.

use std::sync::LazyLock;

use super::token::Token;

/// Each `[name]` with the text under it.
pub(crate) fn sections(file: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    file.split("\n[").skip(1).filter_map(|section| section.split_once("]\n"))
}

/// Each `key: value`. A value goes on over indented lines.
fn fields(mut body: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let entries = std::iter::from_fn(move || {
        let (end, _) = body.match_indices('\n').find(|(at, _)| !body[at + 1..].starts_with(' '))?;
        let entry = &body[..end];
        body = &body[end + 1..];
        Some(entry)
    });
    entries.filter(|entry| !entry.starts_with('#')).filter_map(|entry| entry.split_once(':'))
}

pub(crate) fn field(body: &'static str, key: &str) -> &'static str {
    fields(body).find(|(name, _)| *name == key).map_or("", |(_, value)| value.trim())
}

pub(crate) struct Phrases(pub Vec<&'static str>);

impl Phrases {
    pub fn new(list: &'static str) -> Self {
        Self(list.split(',').map(str::trim_ascii).filter(|phrase| !phrase.is_empty()).collect())
    }

    pub fn has(&self, phrase: &str) -> bool {
        self.0.contains(&phrase)
    }

    /// The longest phrase that `tokens` begin with, and its length in words.
    pub(super) fn longest(&self, tokens: &[Token], same: impl Fn(&str, &str) -> bool) -> Option<(&'static str, usize)> {
        let initial = tokens.first()?.text.as_bytes().first();
        let length = |phrase: &str| {
            let step = |at, word| same(&tokens.get::<usize>(at)?.text, word).then_some(at + 1);
            phrase.split(' ').try_fold(0, step)
        };
        let near = self.0.iter().filter(|phrase| phrase.as_bytes().first() == initial);
        near.filter_map(|&phrase| Some((phrase, length(phrase)?))).max_by_key(|(_, length)| *length)
    }

    /// The length of the phrase that `tokens` begin with, in the singular or the plural.
    pub(super) fn starts(&self, tokens: &[Token]) -> Option<usize> {
        self.longest(tokens, is_same_noun).map(|(_, length)| length)
    }

    pub(super) fn position(&self, tokens: &[Token]) -> Option<usize> {
        (0..tokens.len()).find(|&at| self.starts(&tokens[at..]).is_some())
    }

    pub(super) fn is_in(&self, tokens: &[Token]) -> bool {
        self.position(tokens).is_some()
    }

    pub(super) fn ends(&self, tokens: &[Token]) -> bool {
        (1..=tokens.len().min(3)).any(|length| self.starts(&tokens[tokens.len() - length..]) == Some(length))
    }
}

pub(super) fn is_same_noun(said: &str, singular: &str) -> bool {
    match said.strip_prefix(singular) {
        Some("") => true,
        Some("s") => singular.len() > 2 || singular == "pr",
        Some("es") => singular.ends_with(['h', 's', 'x']),
        _ => false,
    }
}

type Lists = Vec<(&'static str, Phrases)>;

fn lists(section: &str) -> Lists {
    let bodies = sections(include_str!("../../data/words.txt")).filter(|(name, _)| *name == section);
    bodies.flat_map(|(_, body)| fields(body)).map(|(key, list)| (key, Phrases::new(list))).collect()
}

/// Globs of names, and what else people call them.
pub(super) static OTHER_NAMES: LazyLock<Lists> = LazyLock::new(|| lists("names"));

pub(super) fn list(name: &str) -> &'static Phrases {
    static LISTS: LazyLock<Lists> = LazyLock::new(|| lists("clauses").into_iter().chain(lists("objects")).collect());
    &LISTS.iter().find(|(key, _)| *key == name).expect("the list is in words.txt").1
}
