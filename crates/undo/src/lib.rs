//! Copies from which changes to files can be undone.
//!
//! A step records what some paths held before an effect and after it. Undoing compares both with what is there now,
//! entry by entry, and puts back only what is still as the effect left it. Every call blocks. Several processes may
//! use one folder at once.

mod disk;
mod put;
mod restore;
mod steps;
mod tree;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::restore::Outcome;
use crate::steps::{Manifest, Steps, Stored};
use crate::tree::{Root, Scan, Tree};

const DAY_SECONDS: i64 = 24 * 60 * 60;
const TOTAL_BYTES: u64 = 2 << 30;

#[derive(Debug, thiserror::Error)]
pub enum UndoError {
    #[error("cannot keep undo copies in {}: {cause}", folder.display())]
    Store { folder: PathBuf, cause: io::Error },
    #[error("cannot finish undoing \"{what}\": {cause}; its copies are safe, so undo can be tried again")]
    Restore { what: String, cause: io::Error },
}

/// A step that awaits its [`Undo::seal`].
#[derive(Debug)]
pub struct Step(Stored);

/// What the next [`Undo::undo`] would take on.
#[derive(Clone, Debug, PartialEq)]
pub struct Pending {
    pub group: String,
    pub paths: Vec<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Undone {
    /// The steps that were undone, wholly or in part, newest first.
    pub restored: Vec<String>,
    pub irreversible: Vec<String>,
    /// Left alone, because somebody changed or re-created them after the step.
    pub changed_since: Vec<PathBuf>,
    /// Holds the copies of what was left alone, and whatever undoing an unsealed step displaced. Never pruned.
    pub kept_in: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Undo {
    folder: PathBuf,
}

impl Undo {
    /// The folder is made on first use.
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into() }
    }

    /// Whether the paths are readable and within the limits of a step.
    pub fn can_keep(&self, paths: &[PathBuf]) -> bool {
        Root::all(paths).and_then(|roots| Scan::outside(&self.folder).to_keep(&roots)).is_ok()
    }

    /// Copies the paths durably. Where [`Self::can_keep`] is false, the step is one that cannot be undone.
    pub fn keep(&self, group: &str, what: &str, paths: &[PathBuf], now: Timestamp) -> Result<Step, UndoError> {
        self.making(|steps| {
            let found = Root::all(paths).and_then(|roots| Ok((Scan::outside(&self.folder).to_keep(&roots)?, roots)));
            match found {
                Ok((before, roots)) => steps.add(&Manifest::new(group, what, Some(roots)), before, now),
                Err(_) => steps.add(&Manifest::new(group, what, None), Tree::default(), now),
            }
        })
        .map(Step)
    }

    /// Records something irreversible, so that undoing its group says so.
    pub fn cannot(&self, group: &str, what: &str, now: Timestamp) -> Result<(), UndoError> {
        self.making(|steps| steps.add(&Manifest::new(group, what, None), Tree::default(), now)).map(drop)
    }

    /// Records what the effect left, or drops the step if it changed nothing.
    pub fn seal(&self, Step(step): Step) -> Result<(), UndoError> {
        let Some(_steps) = self.existing()? else { return Ok(()) };
        let seal = || {
            // It may have been undone or pruned while the effect ran.
            if !step.exists() {
                return Ok(());
            }
            let manifest = step.manifest()?;
            let Some(roots) = &manifest.roots else { return Ok(()) };
            match Scan::outside(&self.folder).fingerprints(roots) {
                Ok(after) if after.is_as(&step.before()?) && !roots.iter().any(Root::gained_parents) => step.remove(),
                Ok(after) => step.set_after(&after),
                // Without fingerprints, the effect's work could not be told from newer work.
                Err(_) => step.set_manifest(&Manifest { roots: None, ..manifest }),
            }
        };
        seal().map_err(|cause| self.failed(cause))
    }

    pub fn latest(&self, now: Timestamp) -> Result<Option<Pending>, UndoError> {
        let Some(steps) = self.existing()? else { return Ok(None) };
        let group = self.latest_group(&steps, now)?;
        let roots = group.iter().flat_map(|(_, manifest)| manifest.roots.iter().flatten());
        let paths: BTreeSet<_> = roots.map(|root| root.path.clone()).collect();
        Ok(group.first().map(|(_, newest)| Pending { group: newest.group.clone(), paths: Vec::from_iter(paths) }))
    }

    /// Undoes the latest group of the last day, newest step first. The next call takes the group before.
    pub fn undo(&self, now: Timestamp) -> Result<Option<Undone>, UndoError> {
        let Some(steps) = self.existing()? else { return Ok(None) };
        let group = self.latest_group(&steps, now)?;
        let Some((oldest, _)) = group.last() else { return Ok(None) };
        // Named after the step that goes last, so that a second try finds what the first one saved.
        let kept = steps.kept_folder(oldest);
        let mut undone = Undone::default();
        for (step, Manifest { what, .. }) in group {
            let undo = || {
                let outcome = restore::undo(&step, &Scan::outside(&self.folder), &kept)?;
                if let Some(Outcome { made_folders, .. }) = &outcome {
                    steps.adopt(made_folders)?;
                }
                step.remove()?;
                Ok(outcome)
            };
            match undo().map_err(|cause| UndoError::Restore { what: what.clone(), cause })? {
                None => undone.irreversible.push(what),
                Some(outcome) => {
                    if outcome.left_alone.is_empty() || !outcome.changed.is_empty() {
                        undone.restored.push(what);
                    }
                    undone.changed_since.extend(outcome.left_alone);
                }
            }
        }
        undone.changed_since.sort();
        undone.changed_since.dedup_by(|inner, outer| inner.starts_with(outer));
        undone.kept_in = kept.exists().then_some(kept);
        Ok(Some(undone))
    }

    /// Drops the steps that are older than a day, and the oldest beyond 2 GB.
    pub fn prune(&self, now: Timestamp) -> Result<(), UndoError> {
        let Some(steps) = self.existing()? else { return Ok(()) };
        let prune = || {
            steps.sweep()?;
            let mut bytes = 0;
            for step in steps.newest_first()? {
                bytes += step.bytes()?;
                if bytes > TOTAL_BYTES || !is_recent(&step, now) {
                    step.remove()?;
                }
            }
            Ok(())
        };
        prune().map_err(|cause| self.failed(cause))
    }

    fn latest_group(&self, steps: &Steps, now: Timestamp) -> Result<Vec<(Stored, Manifest)>, UndoError> {
        let mut group: Vec<(Stored, Manifest)> = Vec::new();
        for step in steps.newest_first().map_err(|cause| self.failed(cause))? {
            if is_recent(&step, now) {
                let manifest = step.manifest().map_err(|cause| self.failed(cause))?;
                if group.first().is_none_or(|(_, newest)| newest.group == manifest.group) {
                    group.push((step, manifest));
                }
            }
        }
        Ok(group)
    }

    fn making<T>(&self, work: impl FnOnce(&Steps) -> io::Result<T>) -> Result<T, UndoError> {
        Steps::make(&self.folder).and_then(|steps| work(&steps)).map_err(|cause| self.failed(cause))
    }

    fn existing(&self) -> Result<Option<Steps>, UndoError> {
        disk::if_there(Steps::lock(&self.folder)).map_err(|cause| self.failed(cause))
    }

    fn failed(&self, cause: io::Error) -> UndoError {
        UndoError::Store { folder: self.folder.clone(), cause }
    }
}

fn is_recent(step: &Stored, now: Timestamp) -> bool {
    now.as_second().saturating_sub(step.second) <= DAY_SECONDS
}
