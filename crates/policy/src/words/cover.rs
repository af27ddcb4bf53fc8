//! Whether one clause asks for a deed on a target, or bars it.

use clark_protocol::{Category, Target};

use super::address::gives_destination;
use super::clause::{Clause, Mood, content};
use super::lists::list;
use super::naming::{Files, Object, mentions_name};
use super::token::{Token, tokens};
use crate::deeds::Deed;
use crate::places::Bounds;

pub(super) struct Case<'a> {
    pub deed: &'a Deed,
    pub target: &'a Target,
    pub bounds: &'a Bounds,
}

impl Case<'_> {
    pub fn is_asked_by(&self, clause: &Clause) -> bool {
        let deed = self.deed;
        let is_plain = deed.verbs.has(clause.verb) || deed.implied.has(clause.verb);
        let is_kind = is_plain || (deed.vague.has(clause.verb) && self.is_clear(clause));
        let is_qualified = deed.requires.0.is_empty() || deed.requires.is_in(&clause.words);
        is_kind && is_qualified && !deed.unless.is_in(Object::own(clause).thing) && self.is_target(clause)
    }

    /// `request` is what has asked for it earlier in the same message.
    pub fn is_barred_by(&self, clause: &Clause, request: Option<&Clause>) -> bool {
        match clause.mood {
            Mood::Request => false,
            Mood::Retract => true,
            Mood::Keep => self.is_spared_by(clause),
            Mood::Forbid if self.deed.verbs.has(clause.verb) || self.deed.vague.has(clause.verb) => {
                let is_general = Object::of(clause).is_bare() && !list("else").is_in(&clause.words);
                let is_elsewhere = list("destinations").is_in(&clause.words) && !self.is_target(clause);
                (is_general && !is_elsewhere) || self.is_touched(clause)
            }
            Mood::Forbid => false,
            // What is excepted from a folder is inside it, so the folder as a whole must stay.
            Mood::Except => {
                let is_whole = |files: Files, request: &Clause| {
                    files.is_many || (!files.name().contains('.') && mentions_name(&request.words, files.name()))
                };
                self.is_touched(clause) || self.files().zip(request).is_some_and(|(files, it)| is_whole(files, it))
            }
        }
    }

    pub fn is_spared_by(&self, clause: &Clause) -> bool {
        let is_general = || Object::of(clause).is_everything() && !list("else").is_in(&clause.words);
        match clause.mood {
            Mood::Keep => is_general() || self.is_touched(clause),
            Mood::Except => self.is_touched(clause),
            Mood::Forbid => self.files().is_some() && self.deed.verbs.has(clause.verb) && self.is_touched(clause),
            Mood::Request | Mood::Retract => false,
        }
    }

    /// Whether the target overlaps with what a clause speaks of.
    fn is_touched(&self, clause: &Clause) -> bool {
        let words = clause.object();
        match (self.files(), self.target) {
            _ if content(words).is_empty() => false,
            (Some(files), _) => files.may_hold(words),
            (None, _) if clause.mood == Mood::Forbid => self.is_target(clause),
            (None, Target::Branch { remote, name }) => mentions_name(words, name) || mentions_name(words, remote),
            (None, Target::Command { names, .. }) => names.iter().any(|name| mentions_name(words, name)),
            (None, Target::Address(address)) => gives_destination(words, address),
            (None, _) => self.is_target(clause),
        }
    }

    /// Whether the rest of the clause makes a vague verb mean this deed.
    fn is_clear(&self, clause: &Clause) -> bool {
        let object = clause.object();
        match self.deed.name {
            "delete" => self.files().is_some_and(|files| files.is_disposable()),
            // "Update the code" is no push, though "push the code" is.
            "push" => {
                let says = |words: &[&str]| object.iter().any(|word| words.contains(&&*word.text));
                match clause.verb {
                    "open" | "create" | "make" | "raise" | "submit" | "tạo" | "mở" => says(&["pr", "pull"]),
                    verb => says(&["origin", "remote", "github", "gitlab"]) || (verb == "publish" && says(&["branch"])),
                }
            }
            "deploy" if ["update", "create", "set", "install", "restart", "put", "cập nhật"].contains(&clause.verb) => {
                object.iter().any(|word| ["deployment", "cluster", "chart", "helm"].contains(&&*word.text))
            }
            "publish" if ["create", "make", "do", "tạo"].contains(&clause.verb) => {
                content(Object::of(clause).thing).last().is_some_and(|word| word.text == "release")
            }
            _ => self.deed.nouns.is_in(object),
        }
    }

    fn is_target(&self, clause: &Clause) -> bool {
        let words = clause.object();
        match self.target {
            Target::Path(_) | Target::Within { .. } => self.files().is_some_and(|files| self.is_files(clause, &files)),
            Target::Address(address) => gives_destination(words, address),
            Target::Branch { remote, name } => self.is_branch(clause, remote, name),
            Target::Command { line, names } => self.is_command(clause, line, names),
            Target::Named(name) => {
                let name = tokens(name);
                let parts: Vec<_> = content(&name).into_iter().filter(|part| part.text != ".").collect();
                !parts.is_empty() && parts.iter().all(|part| mentions_name(&clause.words, &part.text))
            }
            Target::Unknown => false,
        }
    }

    fn is_files(&self, clause: &Clause, files: &Files) -> bool {
        let (object, words) = (Object::of(clause), clause.object());
        let names_a_file = words.iter().any(|word| word.text.contains(['.', '/']) && !word.text.contains(['@', ':']));
        match self.deed.name {
            "delete" => object.names(files) || is_conventional(clause, &object, files),
            "discard" if self.deed.nouns.is_in(&clause.words) || object.is_everything() => {
                let is_narrowed = names_a_file || !object.is_here();
                let is_one = !clause.verb.contains("hard")
                    && words.iter().any(|word| ["last", "that", "cuối"].contains(&&*word.text));
                (!files.is_root() && files.is_mentioned(words)) || !(is_narrowed || is_one)
            }
            "discard" => object.names(files),
            "share" => {
                let is_named = !files.is_root() && files.is_mentioned(words);
                let is_whole = files.is_root() && list("here").is_in(words);
                let is_it = list("pronouns").is_in(words) && content(&words[..words.len().min(1)]).is_empty();
                is_named || is_whole || object.names(files) || (is_it && !files.name().starts_with('.'))
            }
            "instruct" => files.is_mentioned(&clause.words),
            _ => object.is_here() || files.is_mentioned(object.place),
        }
    }

    fn is_branch(&self, clause: &Clause, remote: &str, name: &str) -> bool {
        let words = clause.object();
        let is_remote =
            ["", "origin"].contains(&remote) || mentions_name(words, remote) || gives_destination(words, remote);
        let is_named = mentions_name(words, name);
        if self.deed.name == "delete-remote-branch" {
            return is_remote && is_named;
        }
        let (thing, destination) = words.split_at(list("destinations").position(words).unwrap_or(words.len()));
        let others = |words: &[Token]| -> Vec<String> {
            let words = &words[..list("ends").position(words).unwrap_or(words.len())];
            let is_known = |word: &Token| {
                let alone = std::slice::from_ref(word);
                let is_label = words.windows(2).any(|pair| pair[0].text == word.text && pair[1].text == "branch");
                [&self.deed.nouns, &self.deed.requires, list("places")].iter().any(|known| known.is_in(alone))
                    && !is_label
            };
            content(words).into_iter().filter(|word| !is_known(word)).map(|word| word.text.clone()).collect()
        };
        let sent_to = destination.get(1..).unwrap_or_default();
        let is_said = |word: &String| [remote, name].iter().any(|it| it.to_lowercase().contains(&**word));
        let is_other_remote =
            sent_to.iter().any(|it| list("remotes").has(&it.text) && !remote.is_empty() && !is_said(&it.text));
        let is_destination =
            name.is_empty() || others(sent_to).iter().all(is_said) || gives_destination(sent_to, remote);
        let says_branch = list("containers").is_in(thing);
        let is_thing = match others(thing).as_slice() {
            [] => !(says_branch && self.deed.name == "force-push" && ["main", "master"].contains(&name)) || is_named,
            _ if is_named => true,
            others if says_branch => name.is_empty() || others.iter().any(is_said),
            [one] if ["main", "master", "develop"].contains(&&**one) => name.is_empty(),
            _ => self.deed.nouns.is_in(words) || !clause.words[0].text.is_ascii() && !destination.is_empty(),
        };
        is_remote && !is_other_remote && is_destination && is_thing
    }

    fn is_command(&self, clause: &Clause, line: &str, names: &[String]) -> bool {
        let deed = self.deed;
        let command = tokens(&line.replace(|letter: char| !letter.is_alphanumeric(), " "));
        let stage = |words: &[Token]| ["production", "staging", "development"].map(|name| list(name).is_in(words));
        let (said, meant) = (stage(&clause.words), stage(&command));
        if said.contains(&true) && meant.contains(&true) && !said.iter().zip(meant).any(|(said, meant)| *said && meant)
        {
            return false;
        }
        let object = Object::of(clause);
        let is_said = |name: &String| mentions_name(clause.object(), name) || mentions_name(object.thing, name);
        if deed.is_exact && !names.is_empty() {
            return names.iter().all(is_said);
        }
        let is_about = deed.nouns.is_in(if clause.verb.contains(' ') { &clause.words } else { clause.object() })
            || names.iter().any(is_said);
        let is_spelled = clause.verb.contains(' ') && line.starts_with(clause.verb);
        // "Publish it" is enough, and "delete it" is not.
        let is_version = |word: &&Token| word.text.trim_start_matches('v').starts_with(|it: char| it.is_ascii_digit());
        let is_bare =
            content(Object::own(clause).thing).iter().all(is_version) && deed.category != Category::Destructive;
        let takes_anything = (deed.nouns.0.is_empty() && !deed.is_exact) || clause.verb.ends_with("deploy");
        is_about || is_spelled || is_bare || takes_anything
    }

    fn files(&self) -> Option<Files> {
        Files::of(self.target, self.bounds)
    }
}

/// "Clean the project", "do a clean build" and "reinstall the dependencies" name no folder, yet mean the usual ones.
fn is_conventional(clause: &Clause, object: &Object, files: &Files) -> bool {
    let says = |words: &[&str]| clause.words.iter().any(|word| words.contains(&&*word.text));
    let is_called = |name: &str| files.is_mentioned(&tokens(name));
    let is_about = |words: &[&str]| {
        content(object.thing).iter().all(|word| words.contains(&&*word.text) || list("here").has(&word.text))
    };
    let is_afresh = says(&["clean", "cleanup", "fresh", "scratch", "dọn", "sạch"]) && content(object.place).is_empty();
    let is_output = is_afresh && is_about(&["build", "rebuild", "dự", "án"]) && !list("containers").is_in(object.thing);
    let is_install = (is_afresh && says(&["install", "reinstall"])) || clause.verb == "reinstall";
    (is_output && (is_called("artifact") || is_called("cache"))) || (is_install && is_called("dependencies"))
}
