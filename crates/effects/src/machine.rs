//! What the gate uses of this computer.

use std::path::{Path, PathBuf};

use clark_sandbox::Sandbox;
use clark_secrets::Vault;
use clark_undo::Undo;

use crate::real;

pub struct Machine {
    /// The person's home folder.
    pub home: PathBuf,
    /// Clark's own, which no tool can reach.
    pub own: PathBuf,
    pub sandbox: Sandbox,
    pub vault: Vault,
    pub undo: Undo,
}

impl Machine {
    /// `helper` is a program that starts by calling `clark_sandbox::helper_main`.
    pub fn new(home: &Path, own: &Path, caches: PathBuf, helper: PathBuf) -> Self {
        let (home, own) = (real(home), real(own));
        let sandbox = Sandbox::new(helper, caches, home.clone());
        Self { sandbox, vault: Vault::new(&own), undo: Self::undo_in(&own), home, own }
    }

    pub fn undo_in(own: &Path) -> Undo {
        Undo::new(&own.join("undo"))
    }

    /// What no tool may read, given the two real folders.
    pub fn hidden_in(home: &Path, own: &Path) -> Vec<PathBuf> {
        clark_policy::CREDENTIALS.iter().map(|path| real(&home.join(path))).chain([own.into()]).collect()
    }

    pub(crate) fn hidden(&self) -> Vec<PathBuf> {
        Self::hidden_in(&self.home, &self.own)
    }
}
