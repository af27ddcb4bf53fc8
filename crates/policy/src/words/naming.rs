//! Whether some words name a file.

use std::ops::Range;
use std::path::{Path, PathBuf};

use clark_protocol::Target;

use super::clause::{Clause, content};
use super::lists::{OTHER_NAMES, is_same_noun, list};
use super::token::{Token, normal, squash};
use crate::places::{Bounds, fits};

/// The most words in which one name is said.
const MOST_NAME_WORDS: usize = 6;

/// The object of a verb: "the logs" and "build" in "delete the logs in build, as they are old".
pub(super) struct Object<'a> {
    pub thing: &'a [Token],
    pub place: &'a [Token],
    /// A Vietnamese phrase begins with its head, where an English one ends with it.
    is_head_first: bool,
}

impl<'a> Object<'a> {
    pub fn own(clause: &'a Clause) -> Self {
        Self::new(clause.object(), clause.words.iter().any(|word| !word.text.is_ascii()))
    }

    /// With "it" and "them" taken for what the clause before speaks of.
    pub fn of(clause: &'a Clause) -> Self {
        let own = Self::own(clause);
        let is_head_first = own.is_head_first;
        let points_back = list("pronouns").is_in(own.thing) || (is_head_first && !list("everything").is_in(own.thing));
        if !(points_back && own.is_bare()) || list("containers").is_in(own.thing) || clause.antecedent.is_empty() {
            return own;
        }
        let before =
            &clause.antecedent[..list("copulas").position(&clause.antecedent).unwrap_or(clause.antecedent.len())];
        let verb = list("other verbs").starts(before).or(list("subjects").starts(before));
        Self::new(
            &before[verb.unwrap_or(usize::from(is_head_first && list("containers").position(before) > Some(0)))..],
            is_head_first,
        )
    }

    fn new(words: &'a [Token], is_head_first: bool) -> Self {
        let find = |name, words: &[Token], from: usize| {
            let is_mark = |at: &usize| !words[*at].is_quoted && list(name).starts(&words[*at..]).is_some();
            // "All of the logs" and "from scratch" hold no place.
            let is_idiom = |at: usize| {
                (words[at].text == "of" && at > 0 && ["all", "both", "each"].contains(&&*words[at - 1].text))
                    || list("fillers").starts(&words[at..]) > Some(1)
            };
            (from..words.len()).find(|at| is_mark(at) && !is_idiom(*at)).unwrap_or(words.len())
        };
        let words = &words[..find("ends", words, usize::from(words.first().is_some_and(|it| it.text == "that")))];
        let (thing, place) = words.split_at(find("places", words, 0));
        Self { thing, place: &place[list("places").starts(place).unwrap_or(0)..], is_head_first }
    }

    /// Whether it gives no place, or just "this project".
    pub fn is_here(&self) -> bool {
        content(self.place).is_empty() || list("here").is_in(self.place)
    }

    pub fn is_bare(&self) -> bool {
        content(self.thing).is_empty() && content(self.place).is_empty()
    }

    /// "Everything" and "all the files", but not "the old files".
    pub fn is_everything(&self) -> bool {
        let is_some = self.thing.iter().any(|word| ["old", "stale", "unused", "empty", "cũ"].contains(&&*word.text));
        let is_one =
            self.thing.iter().any(|word| ["file", "these", "those"].contains(&&*word.text)) && !self.is_head_first;
        list("everything").is_in(self.thing) && content(self.thing).is_empty() && !is_some && !is_one
    }

    /// Whether it names these files, or a folder that holds them.
    pub fn names(&self, files: &Files) -> bool {
        let is_here = self.is_here();
        if self.is_everything() {
            return (is_here && files.is_here && !files.is_repository())
                || files.levels().any(|it| self.heads(self.place, it));
        }
        let is_in_place = |level: &[String]| is_here || (1..level.len()).any(|end| mentions(self.place, &level[..end]));
        files.levels().any(|level| self.heads(self.thing, level) && is_in_place(level))
    }

    /// "The build folder" names build, and "the build logs" does not.
    fn heads(&self, words: &[Token], path: &[String]) -> bool {
        spans(words, path).any(|span| {
            let (before, after) = (&words[..span.start], &words[span.end..]);
            let is_labelled = list("containers").ends(before) || list("containers").starts(after).is_some();
            let is_folder = !path.last().is_some_and(|name| name.contains('.'));
            // "The test files" are not the test folder, but may be in it.
            content(if self.is_head_first { before } else { after }).is_empty() || (is_labelled && is_folder)
        })
    }
}

/// The files of a target, as the parts of their path in lower case. The last may be a glob.
pub(super) struct Files {
    parts: Vec<String>,
    /// How many of the parts lead to the workspace or to home, which a word for one of them does not name.
    root: usize,
    is_here: bool,
    pub is_many: bool,
}

impl Files {
    pub fn of(target: &Target, bounds: &Bounds) -> Option<Self> {
        let (path, pattern) = match target {
            Target::Path(path) => (path, None),
            Target::Within { folder, pattern } => (folder, Some(pattern.as_deref().unwrap_or_default())),
            _ => return None,
        };
        let full: PathBuf =
            path.iter().chain(Path::new(pattern.unwrap_or_default())).filter(|it| *it != "**").collect();
        let mut parts: Vec<_> = full.iter().map(|part| normal(&part.to_string_lossy())).collect();
        parts.pop_if(|last| last == "*" || last == "*.*");
        let home = Some(&*bounds.home).filter(|home| path.starts_with(home));
        let root = bounds.workspace_of(path).or(home).map_or(2, |root| root.iter().count());
        Some(Self { parts, root, is_here: path.starts_with(&bounds.cwd), is_many: pattern.is_some() })
    }

    pub fn name(&self) -> &str {
        self.parts.last().map_or("", String::as_str)
    }

    pub fn is_root(&self) -> bool {
        self.parts.len() <= self.root
    }

    fn is_repository(&self) -> bool {
        self.name() == ".git"
    }

    /// Its own path, and that of each folder that holds it below the root.
    fn levels(&self) -> impl Iterator<Item = &[String]> {
        ((self.root + 1).min(self.parts.len())..=self.parts.len()).map(|end| &self.parts[..end])
    }

    /// Whether a tool could make them again.
    pub fn is_disposable(&self) -> bool {
        let is_listed = |part: &String| list("disposable").0.iter().any(|it| fits(it.as_bytes(), part.as_bytes()));
        self.parts.iter().skip(self.root).any(is_listed)
    }

    pub fn is_mentioned(&self, words: &[Token]) -> bool {
        self.levels().any(|level| mentions(words, level))
    }

    /// Whether the words name something that may be among these files.
    pub fn may_hold(&self, words: &[Token]) -> bool {
        let name = self.name();
        let is_inside = |word: &Token| {
            word.text.split('/').any(|part| fits(name.as_bytes(), part.as_bytes()))
                || (name.contains('*') && !word.text.contains('.'))
        };
        self.is_root() || self.is_mentioned(words) || content(words).into_iter().any(is_inside)
    }
}

pub(super) fn mentions_place(words: &[Token], target: &Target, bounds: &Bounds) -> bool {
    let Some(files) = Files::of(target, bounds) else { return false };
    let is_home = files.parts.len() <= files.root + usize::from(files.is_many);
    let says_home = words.iter().any(|word| ["home", "~", "~/", "$home", "nhà"].contains(&&*word.text));
    (is_home && says_home) || files.is_mentioned(words)
}

pub(super) fn mentions_name(words: &[Token], name: &str) -> bool {
    let parts: Vec<_> = normal(name).split('/').map(String::from).collect();
    mentions(words, &parts)
}

fn mentions(words: &[Token], path: &[String]) -> bool {
    spans(words, path).next().is_some()
}

/// Where the words say the path, an end of it, its name without the extension, or its kind.
fn spans<'a>(words: &'a [Token], path: &'a [String]) -> impl Iterator<Item = Range<usize>> + 'a {
    let name = path.last().map_or("", String::as_str);
    let mut forms: Vec<String> = (0..path.len()).map(|from| squash(&path[from..].concat())).collect();
    let mut kind = String::new();
    if let Some((stem, extension)) = name.rsplit_once('.') {
        forms.push(squash(stem));
        kind = squash(extension);
    }
    forms.retain(|form| !form.is_empty());
    let is_called = |globs: &str| globs.split(' ').any(|glob| fits(glob.as_bytes(), name.as_bytes()));
    let others: Vec<_> = OTHER_NAMES.iter().filter(|(globs, _)| is_called(globs)).map(|(_, others)| others).collect();
    (0..words.len()).flat_map(move |start| {
        let first = &words[start].text;
        let mut ends: Vec<_> = others.iter().filter_map(|it| Some(start + it.starts(&words[start..])?)).collect();
        let is_glob = first.contains('*') && first.len() > 1 && fits(first.as_bytes(), name.as_bytes());
        if is_glob || (!kind.is_empty() && is_same_noun(first.trim_start_matches('.'), &kind)) {
            ends.push(start + 1);
        }
        let mut said = String::new();
        for (at, word) in words.iter().enumerate().skip(start).take(MOST_NAME_WORDS) {
            if at == start || !["dot", "slash", "dash", "underscore", "chấm"].contains(&&*word.text) {
                said.extend(word.text.chars().filter(|letter| letter.is_alphanumeric()));
            }
            // "The tests" may be the test folder, but "the test" is not all of tests.
            if forms.iter().any(|form| is_same_noun(&said, form)) {
                ends.push(at + 1);
            }
        }
        ends.into_iter().map(move |end| start..end)
    })
}
