//! Files that later run or instruct. A sandbox can make only those that exist read-only, and Landlock not even
//! those without freezing their folders, so what a command did to them is also put right when it has ended.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::real;

/// No real hook or instruction is larger, or lies deeper.
const LARGEST: u64 = 1_000_000;
const DEEPEST: usize = 4;

#[derive(PartialEq)]
enum Entry {
    File(Vec<u8>, Permissions),
    Link(PathBuf),
    Other,
}

impl Entry {
    /// A git configuration without the lines that everyday commands write and that run nothing.
    fn settings(&self) -> Option<Vec<(&str, &str)>> {
        let Self::File(bytes, _) = self else { return None };
        let (mut section, mut kept) = ("", Vec::new());
        for line in str::from_utf8(bytes).ok()?.lines().map(str::trim) {
            let (key, value) = line.split_once(" = ").unwrap_or((line, ""));
            let is_plain = !line.contains(['\\', '\r']);
            let is_everyday = match section.split(' ').next() {
                Some("[user]") => ["name", "email"].contains(&key),
                Some("[branch") => key == "merge" || (key == "remote" && value.chars().all(char::is_alphanumeric)),
                _ => false,
            };
            if is_plain && line.starts_with('[') && line.find(']') == Some(line.len() - 1) {
                section = line;
            } else if !is_plain || !is_everyday {
                kept.push((section, line));
            }
        }
        Some(kept)
    }
}

pub(crate) struct Snapshot {
    guarded: Vec<PathBuf>,
    entries: BTreeMap<PathBuf, Entry>,
}

impl Snapshot {
    /// A repository that does not exist yet is the command's own to set up.
    pub fn take(mut guarded: Vec<PathBuf>) -> Self {
        guarded.retain(|path| path.parent().is_some_and(Path::is_dir));
        let mut entries = BTreeMap::new();
        guarded.iter().for_each(|path| read(path, DEEPEST, &mut entries));
        Self { guarded, entries }
    }

    /// Sets aside what is new or changed, and puts back what it replaced. Returns what was set aside.
    pub fn restore(self) -> Vec<PathBuf> {
        let mut set_aside = Vec::new();
        for (path, now) in Self::take(self.guarded).entries {
            let before = self.entries.get(&path);
            let is_in_place = path.parent().is_some_and(|folder| real(folder) == folder);
            let is_harmless = path.ends_with(".git/config")
                && before.is_some_and(|it| it.settings() == now.settings() && now.settings().is_some());
            if before == Some(&now)
                || is_harmless
                || !is_in_place
                || fs::rename(&path, path.with_added_extension("blocked")).is_err()
            {
                continue;
            }
            let restored = match before {
                Some(Entry::File(bytes, mode)) => File::create_new(&path)
                    .and_then(|mut file| file.write_all(bytes).and_then(|()| file.set_permissions(mode.clone()))),
                Some(Entry::Link(target)) => std::os::unix::fs::symlink(target, &path),
                Some(Entry::Other) | None => Ok(()),
            };
            if let Err(error) = restored {
                tracing::warn!(%error, "a guarded file was not put back");
            }
            set_aside.push(path);
        }
        set_aside
    }
}

fn read(path: &Path, depth: usize, entries: &mut BTreeMap<PathBuf, Entry>) {
    let Ok(about) = path.symlink_metadata() else { return };
    let entry = match fs::read_link(path) {
        Ok(target) => Entry::Link(target),
        _ if about.is_dir() && depth > 0 => {
            return path
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .for_each(|inner| read(&inner.path(), depth - 1, entries));
        }
        _ if about.is_file() && about.len() <= LARGEST => {
            fs::read(path).map_or(Entry::Other, |bytes| Entry::File(bytes, about.permissions()))
        }
        _ => Entry::Other,
    };
    entries.insert(path.into(), entry);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_file_comes_back_and_a_new_one_is_set_aside() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| real(folder.path()).join(name);
        fs::create_dir_all(at(".git/hooks")).unwrap();
        fs::write(at(".git/config"), "mine").unwrap();
        let snapshot = Snapshot::take([".git/config", ".git/hooks", "AGENTS.md", "new/.git/config"].map(at).into());
        fs::create_dir_all(at("new/.git")).unwrap();
        for name in [".git/config", ".git/hooks/pre-push", "AGENTS.md", "new/.git/config"] {
            fs::write(at(name), "planted").unwrap();
        }
        assert_eq!(snapshot.restore(), [".git/config", ".git/hooks/pre-push", "AGENTS.md"].map(at));
        assert_eq!(fs::read_to_string(at(".git/config")).unwrap(), "mine");
        let snapshot = Snapshot::take(vec![at(".git/config")]);
        fs::write(at(".git/config"), "mine\n[user]\n\tname = A\n[branch \"b\"]\n\tremote = origin\n").unwrap();
        assert!(snapshot.restore().is_empty());
        assert!(!at("AGENTS.md").exists() && at("AGENTS.md.blocked").exists() && at("new/.git/config").exists());
    }
}
