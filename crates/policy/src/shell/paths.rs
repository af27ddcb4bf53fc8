//! Words as paths, and the effects on them.

use std::path::{Component, Path, PathBuf};

use clark_protocol::{Category, Effect, Target, Verb};

use super::{Output, PRINTED, UNKNOWN, Walker, is_unknown, shown};
use crate::deeds::{SHARE, deed};
use crate::places::is_stream;

/// What `mktemp` is taken to print.
pub(super) const TEMPORARY: &str = "/tmp/tmp.XXXXXXXXXX";

impl Walker<'_> {
    pub(super) fn read(&mut self, word: &str) {
        self.touch(word, Category::Read, Verb::Read);
    }

    pub(super) fn write(&mut self, word: &str) {
        self.touch(word, Category::LocalWrite, Verb::Write);
    }

    /// Not a write, for which the whole folder would be copied for Undo.
    pub(super) fn change_here(&mut self) {
        self.touch("**", Category::LocalWrite, Verb::Run);
    }

    /// Writes a file whose contents are known in part.
    pub(super) fn fill(&mut self, word: &str, contents: &Output) {
        self.write(word);
        if let Target::Path(path) = self.target(word) {
            self.files.insert(path, contents.clone());
        }
    }

    pub(super) fn contents(&self, word: &str) -> Output {
        let known = match self.target(word) {
            Target::Path(path) if path == Path::new("/dev/null") => Some(Output::of("")),
            Target::Path(path) => self.files.get(&path).cloned(),
            _ => None,
        };
        Output { file: Some(word.into()), is_check: false, ..known.unwrap_or_default() }
    }

    pub(super) fn delete(&mut self, word: &str) {
        match self.entry(word) {
            Target::Path(path) if is_stream(&path) || word.is_empty() => {}
            // Nothing is lost with a temporary file that the script made.
            Target::Path(path) if path.starts_with(TEMPORARY) || (path.starts_with("/tmp") && self.made(&path)) => {
                self.add(Effect::write(path));
            }
            target => self.add_target(word, Effect::of(Category::Destructive, Verb::Delete, target)),
        }
    }

    /// The old name of something moved.
    pub(super) fn vacate(&mut self, word: &str) {
        self.add_target(word, Effect::of(Category::LocalWrite, Verb::Write, self.entry(word)));
    }

    pub(super) fn link(&mut self, word: &str, destination: &str) {
        self.vacate(word);
        if let Target::Path(link) = self.entry(word) {
            let destination = self.resolve(&link.with_file_name(destination));
            self.links.push((link, destination));
        }
    }

    /// A file that is sent away by an effect of this category.
    pub(super) fn share(&mut self, word: &str, category: Category) {
        self.touch(word, category, SHARE);
    }

    fn made(&self, path: &Path) -> bool {
        self.files.contains_key(path) && !self.scope.cwd.as_ref().is_none_or(|cwd| path.starts_with(cwd))
    }

    fn touch(&mut self, word: &str, category: Category, verb: Verb) {
        if let Some(address) = word.strip_prefix("/dev/tcp/").or(word.strip_prefix("/dev/udp/")) {
            return self.add(deed("connect", Target::Address(shown(&address.replacen('/', ":", 1)))));
        }
        match self.target(word) {
            Target::Path(path) if is_stream(&path) || word == "-" || word.is_empty() => {}
            Target::Path(path) if path.to_string_lossy().starts_with("/dev/video") && verb == Verb::Read => {
                self.add(deed("camera", Target::Command { line: word.into(), names: Vec::new() }));
            }
            target => self.add_target(word, Effect::of(category, verb, target)),
        }
    }

    fn add_target(&mut self, word: &str, effect: Effect) {
        // The known start of `~/.ssh/$name` is enough to refuse it.
        if let Some((folder, _)) = word.split([UNKNOWN, PRINTED]).next().and_then(|start| start.rsplit_once('/'))
            && is_unknown(word)
        {
            self.add(Effect { target: self.target(&format!("{folder}/**")), ..effect.clone() });
        }
        // Brackets may be a glob or a part of the name, as in `[id].tsx`.
        if let Some((head, tail)) = word.split_once('[').zip(word.rsplit_once(']')).map(|(a, b)| (a.0, b.1)) {
            self.add(Effect { target: self.target(&format!("{head}*{tail}")), ..effect.clone() });
        }
        self.add(effect);
    }

    pub(super) fn target(&self, word: &str) -> Target {
        let Some(path) = self.absolute(word) else { return Target::Unknown };
        let is_glob = |part: &Component| part.as_os_str().as_encoded_bytes().iter().any(|it| b"*?(".contains(it));
        if !word.contains(['*', '?']) && !word.contains("!(") {
            return Target::Path(self.resolve(&path));
        }
        let folder: PathBuf = path.components().take_while(|part| !is_glob(part)).collect();
        let pattern: PathBuf = path.components().skip_while(|part| !is_glob(part)).collect();
        if pattern.components().any(|part| part == Component::ParentDir) {
            return Target::Unknown;
        }
        let pattern = Some(pattern.to_string_lossy().into_owned()).filter(|it| it != "**" && !it.contains("!("));
        Target::Within { folder: self.resolve(&folder), pattern }
    }

    /// A link is removed or moved itself, unless a slash follows its name.
    fn entry(&self, word: &str) -> Target {
        let target = self.target(word);
        let path = self.absolute(word).filter(|_| !word.ends_with('/') && !word.ends_with("/.") && word != ".");
        match (&target, path.as_ref().and_then(|path| path.parent().zip(path.file_name()))) {
            (Target::Path(_), Some((parent, name))) => Target::Path(self.resolve(parent).join(name)),
            _ => target,
        }
    }

    fn absolute(&self, word: &str) -> Option<PathBuf> {
        match &self.scope.cwd {
            _ if is_unknown(word) => None,
            _ if word.starts_with('/') => Some(word.into()),
            cwd => Some(cwd.as_ref()?.join(word)),
        }
    }

    /// `..` applies to where a link leads, so links are resolved before each.
    fn resolve(&self, path: &Path) -> PathBuf {
        let mut resolved = PathBuf::new();
        for part in path.components() {
            if part == Component::ParentDir {
                resolved = (self.real)(&resolved);
                resolved.pop();
            } else {
                resolved.push(part);
                if let Some((_, destination)) = self.links.iter().find(|(link, _)| *link == resolved) {
                    resolved.clone_from(destination);
                }
            }
        }
        // These lead to the caller's own descriptors, not the command's.
        if is_stream(&resolved) { resolved } else { (self.real)(&resolved) }
    }

    pub(super) fn change_folder(&mut self, word: &str) {
        self.scope.variables.remove("PWD");
        self.scope.cwd = match self.target(word) {
            Target::Path(path) => Some(path),
            _ => None,
        };
    }
}
