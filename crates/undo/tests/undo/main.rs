//! Undo, on real files that real commands change.

mod newer_work;
mod restoring;
mod storing;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use clark_undo::{Step, Undo, Undone};
use jiff::Timestamp;
use tempfile::TempDir;

fn hour(hour: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000 + hour * 3600).unwrap()
}

struct Desk {
    _folder: TempDir,
    work: PathBuf,
    store: PathBuf,
    undo: Undo,
}

impl Desk {
    fn new(setup: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let [work, store] = ["work", "undo"].map(|name| folder.path().canonicalize().unwrap().join(name));
        fs::create_dir(&work).unwrap();
        let desk = Self { _folder: folder, undo: Undo::new(&store), work, store };
        desk.sh(setup);
        desk
    }

    fn sh(&self, script: &str) {
        assert!(
            Command::new("sh").args(["-ec", script]).current_dir(&self.work).status().unwrap().success(),
            "{script}"
        );
    }

    fn paths(&self, names: &str) -> Vec<PathBuf> {
        names.split_whitespace().map(|name| self.work.join(name)).collect()
    }

    fn keep(&self, group: &str, what: &str, names: &str) -> Step {
        self.undo.keep(group, what, &self.paths(names), hour(0)).unwrap()
    }

    fn step(&self, group: &str, names: &str, script: &str) {
        let step = self.keep(group, script, names);
        self.sh(script);
        self.undo.seal(step).unwrap();
    }

    fn undo(&self) -> Undone {
        self.undo.undo(hour(1)).unwrap().unwrap()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.work.join(name)).unwrap()
    }

    fn steps(&self) -> Vec<PathBuf> {
        let mut steps: Vec<_> = fs::read_dir(&self.store).unwrap().map(|entry| entry.unwrap().path()).collect();
        steps.sort();
        steps
    }

    fn picture(&self) -> BTreeMap<PathBuf, String> {
        picture(&self.work)
    }
}

/// Every entry's kind, mode and content, and the time of all but folders.
fn picture(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut all = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let found = path.symlink_metadata().unwrap();
        let mut text = format!("{:o}", found.mode());
        if found.is_dir() {
            all.extend(picture(&path));
        } else {
            let content =
                if found.is_file() { fs::read_to_string(&path).unwrap().into() } else { path.read_link().unwrap() };
            text += &format!(" {}.{} {}", found.mtime(), found.mtime_nsec(), content.display());
        }
        all.insert(path, text);
    }
    all
}

/// The contents of the copies that an undo saved.
fn kept(undone: &Undone) -> Vec<String> {
    picture(undone.kept_in.as_ref().unwrap()).keys().filter_map(|path| fs::read_to_string(path).ok()).collect()
}
