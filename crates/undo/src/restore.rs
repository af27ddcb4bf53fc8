//! Undoing one step. Entries that are already as they were are passed over, so a failed try can be repeated.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use crate::steps::{Stored, unless_damaged};
use crate::tree::{Kind, Node, Root, Scan, Tree, identical, same};
use crate::{disk, put};

#[derive(Default)]
pub struct Outcome {
    pub changed: BTreeSet<PathBuf>,
    pub left_alone: BTreeSet<PathBuf>,
    pub made_folders: BTreeSet<PathBuf>,
    saved: Vec<PathBuf>,
}

impl Outcome {
    fn leaves(&self, path: &Path) -> bool {
        !self.left_alone.is_empty() && path.ancestors().any(|above| self.left_alone.contains(above))
    }

    /// Notes how a change went. A path that is no longer as it was a moment ago is left alone.
    fn note(&mut self, path: &Path, result: io::Result<()>) -> io::Result<()> {
        use ErrorKind::{AlreadyExists, DirectoryNotEmpty, IsADirectory, PermissionDenied};
        match result {
            Ok(()) => self.changed.insert(path.into()),
            Err(error)
                if disk::is_missing(&error)
                    || matches!(error.kind(), AlreadyExists | DirectoryNotEmpty | IsADirectory | PermissionDenied) =>
            {
                self.left_alone.insert(path.into())
            }
            Err(error) => return Err(io::Error::new(error.kind(), format!("{}: {error}", path.display()))),
        };
        Ok(())
    }
}

/// `None` if the step cannot be undone, in which case nothing was touched.
pub fn undo(step: &Stored, scan: &Scan, kept: &Path) -> io::Result<Option<Outcome>> {
    let Some(roots) = step.manifest()?.roots else { return Ok(None) };
    let Some((before, after, data)) = unless_damaged(load(step))? else { return Ok(None) };
    let mut outcome = Outcome::default();
    let mut now = Tree::default();
    for root in &roots {
        match root.is_anchored().then(|| scan.fingerprints(std::slice::from_ref(root))) {
            Some(Ok(found)) => now.0.extend(found.0),
            _ => _ = outcome.left_alone.insert(root.path.clone()),
        }
    }
    let mut restore = Restore { before: &before, after: after.as_ref().unwrap_or(&now), now: &now, data, outcome };
    let saves = kept.join(step.number.to_string());
    let wanted = restore.plan();
    if after.is_none() {
        // Nobody knows whether this is the effect's work or newer, so it is set aside first.
        for &path in &wanted {
            if let Some(node) = now.get(path) {
                let file = matches!(node.kind, Kind::File { .. }).then(|| disk::open(path)).transpose()?;
                let content = file.map_or(Box::new(io::empty()) as Box<dyn Read>, |file| Box::new(file));
                restore.outcome.saved.extend(save(&saves.join("displaced"), path, node, content)?);
            }
        }
        disk::sync(restore.outcome.saved.iter().map(PathBuf::as_path))?;
    }
    restore.apply(&wanted)?;
    restore.remove_parents(&roots);
    restore.save_left_alone(&saves.join("before"))?;
    let outcome = restore.outcome;
    disk::sync(outcome.changed.iter().chain(&outcome.saved).map(PathBuf::as_path))?;
    Ok(Some(outcome))
}

/// Checks every copy before anything is removed on the strength of it.
fn load(step: &Stored) -> io::Result<(Tree, Option<Tree>, File)> {
    let (before, data) = (step.before()?, step.data()?);
    for node in before.0.values() {
        if let Kind::File { sha256, .. } = &node.kind
            && *sha256 != Some(disk::copy(put::content(&data, node)?, io::sink())?.1)
        {
            return Err(ErrorKind::InvalidData.into());
        }
    }
    Ok((before, step.after()?, data))
}

struct Restore<'a> {
    before: &'a Tree,
    after: &'a Tree,
    now: &'a Tree,
    data: File,
    outcome: Outcome,
}

impl<'a> Restore<'a> {
    /// The entries to put back, parents first.
    fn plan(&mut self) -> Vec<&'a Path> {
        let paths: BTreeSet<_> = self.before.0.keys().chain(self.after.0.keys()).collect();
        let mut wanted = Vec::new();
        for path in paths {
            let (before, after, now) = (self.before.get(path), self.after.get(path), self.now.get(path));
            if identical(before, after) || self.outcome.leaves(path) {
                continue;
            }
            let special = |node: Option<&Node>| node.is_some_and(|node| matches!(node.kind, Kind::Special));
            if is_folder(before) && is_folder(now) && !is_folder(after) {
                if self.holds_only_old_work(path) {
                    wanted.push(path.as_path());
                } else {
                    self.outcome.left_alone.insert(path.clone());
                }
            } else if identical(before, now) || special(before) && now.is_none() {
                // Nothing to do, or nothing that can be done.
            } else if same(after, now) && !special(now) && !special(before) {
                wanted.push(path);
            } else if !same(before, now) {
                self.outcome.left_alone.insert(path.clone());
            }
        }
        wanted
    }

    /// Whether a deleted folder that is back is empty or the work of an interrupted undo, and so may be filled.
    fn holds_only_old_work(&self, folder: &Path) -> bool {
        self.now.under(folder).all(|(path, now)| {
            let before = self.before.get(path);
            same(before, Some(now)) || is_folder(before) && now.is_folder()
        })
    }

    fn apply(&mut self, wanted: &[&'a Path]) -> io::Result<()> {
        let parents: BTreeSet<_> = wanted.iter().filter_map(|path| path.parent()).collect();
        let read_only: Vec<_> = parents
            .iter()
            .filter_map(|&path| {
                Some((path, self.now.get(path).filter(|now| now.is_folder() && now.mode & 0o200 == 0)?))
            })
            .collect();
        // A folder that stays shut shows up as entries that are left alone.
        for (path, node) in &read_only {
            let _ = put::set_mode(path, node.mode | 0o700);
        }
        let moved = self.remove(wanted).and_then(|()| self.put_back(wanted));
        for (path, node) in &read_only {
            if !self.outcome.changed.contains(*path) {
                let _ = put::set_mode(path, node.mode);
            }
        }
        moved?;
        self.dress_folders(wanted, parents)
    }

    /// Removes what a rename cannot replace.
    fn remove(&mut self, wanted: &[&Path]) -> io::Result<()> {
        for &path in wanted.iter().rev() {
            let Some(now) = self.now.get(path) else { continue };
            if self.before.get(path).is_none_or(|before| before.is_folder() != now.is_folder()) {
                let removed =
                    if now.is_folder() { put::remove_empty_folder(path) } else { put::remove_file(path, now) };
                // A folder that stays for the sake of an entry already named needs no mention of its own.
                let mut later = self.outcome.left_alone.range(path.to_owned()..);
                let explained = later.next().is_some_and(|next| next.starts_with(path));
                if !(explained && removed.is_err() && self.before.get(path).is_none()) {
                    self.outcome.note(path, removed)?;
                }
            }
        }
        Ok(())
    }

    fn put_back(&mut self, wanted: &[&Path]) -> io::Result<()> {
        for &path in wanted {
            let Some(before) = self.before.get(path).filter(|_| !self.outcome.leaves(path)) else { continue };
            let now = self.now.get(path);
            if !before.is_folder() {
                let expected = now.filter(|now| !now.is_folder());
                self.outcome.note(path, put::replace(path, expected, before, put::content(&self.data, before)?))?;
            } else if !is_folder(now) {
                self.outcome.note(path, put::make_folder(path))?;
            }
            if before.is_folder() && !is_folder(self.after.get(path)) && !self.outcome.leaves(path) {
                self.outcome.made_folders.insert(path.into());
            }
        }
        Ok(())
    }

    /// Last and deepest first, since filling a folder changes its time and needs its write permission.
    fn dress_folders(&mut self, wanted: &[&'a Path], mut folders: BTreeSet<&'a Path>) -> io::Result<()> {
        // A folder that only holds changes gets its time back, unless somebody has worked in it since.
        folders.retain(|path| {
            let (after, now) = (self.after.get(path), self.now.get(path));
            same(self.before.get(path), now) && after.map(|node| node.modified) == now.map(|node| node.modified)
        });
        folders.extend(wanted);
        for path in folders.into_iter().rev() {
            if let Some(before) = self.before.get(path).filter(|node| node.is_folder() && !self.outcome.leaves(path)) {
                let dressed = disk::open(path).and_then(|folder| put::dress(&folder, before));
                if wanted.binary_search(&path).is_ok() {
                    self.outcome.note(path, dressed)?;
                }
            }
        }
        Ok(())
    }

    fn remove_parents(&mut self, roots: &[Root]) {
        let parents: BTreeSet<_> =
            roots.iter().filter(|root| root.is_anchored()).flat_map(Root::missing_parents).collect();
        let removed = parents.into_iter().rev().filter(|parent| put::remove_empty_folder(parent).is_ok());
        self.outcome.changed.extend(removed.map(PathBuf::from));
    }

    fn save_left_alone(&mut self, folder: &Path) -> io::Result<()> {
        for (path, node) in &self.before.0 {
            if self.outcome.leaves(path) && !same(Some(node), self.now.get(path)) {
                self.outcome.saved.extend(save(folder, path, node, put::content(&self.data, node)?)?);
            }
        }
        Ok(())
    }
}

/// Saves a file or a link below `folder` under its whole path, and returns the names that must reach the disk.
fn save(folder: &Path, path: &Path, node: &Node, content: impl Read) -> io::Result<Vec<PathBuf>> {
    let copy: PathBuf = folder.iter().chain(path.iter().skip(1)).collect();
    if matches!(node.kind, Kind::Folder | Kind::Special) {
        return Ok(Vec::new());
    }
    let new: Vec<_> =
        copy.ancestors().take_while(|above| above.symlink_metadata().is_err()).map(PathBuf::from).collect();
    if !new.is_empty() {
        fs::create_dir_all(copy.parent().unwrap_or(folder))?;
        put::replace(&copy, None, node, content)?;
    }
    Ok(new)
}

fn is_folder(node: Option<&Node>) -> bool {
    node.is_some_and(Node::is_folder)
}
