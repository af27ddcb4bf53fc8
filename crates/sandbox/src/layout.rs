//! Which paths a command may read and write, whatever enforces it.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Job;

/// Where other programs keep their working files. Unlike in hidden folders, a workspace may lie in one.
const PRIVATE: [&str; 4] = ["/tmp", "/var/tmp", "/run/user", "/run/secrets"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Access {
    Hidden,
    Read,
    Write,
}

/// Rules on real paths. The deepest rule above a path decides; with none, it can be read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Layout(BTreeMap<PathBuf, Access>);

impl Layout {
    /// `needed` are paths that stay readable even in a private folder, such as those on `PATH`.
    pub fn of(job: &Job, needed: &[PathBuf]) -> Self {
        let resolve = |paths: &[PathBuf]| paths.iter().map(|path| real(&job.cwd.join(path))).collect::<Vec<_>>();
        let mut layout = Self::default();
        for folder in PRIVATE {
            layout.set(real(Path::new(folder)), Access::Hidden);
        }
        for path in resolve(needed) {
            if layout.access(&path) == Access::Hidden && !layout.0.contains_key(&path) && path.exists() {
                layout.set(path, Access::Read);
            }
        }
        for path in resolve(&job.writable).into_iter().filter(|path| path.exists()) {
            layout.set(path, Access::Write);
        }
        for path in resolve(&job.read_only) {
            for (_, access) in layout.0.iter_mut().filter(|(inner, _)| inner.starts_with(&path)) {
                *access = Access::Read.min(*access);
            }
            if layout.access(&path) == Access::Write {
                layout.0.insert(path, Access::Read);
            }
        }
        for path in resolve(&job.hidden) {
            layout.set(path, Access::Hidden);
        }
        for path in resolve(&job.revealed).into_iter().filter(|path| path.exists()) {
            layout.set(path, Access::Read);
        }
        layout
    }

    /// Decides for `path` and all that is in it.
    pub(crate) fn set(&mut self, path: PathBuf, access: Access) {
        self.0.retain(|inner, _| !inner.starts_with(&path));
        if self.access(&path) != access {
            self.0.insert(path, access);
        }
    }

    pub(crate) fn access(&self, path: &Path) -> Access {
        path.ancestors().find_map(|above| self.0.get(above)).copied().unwrap_or(Access::Read)
    }

    /// Each folder comes before what is in it.
    pub(crate) fn rules(&self) -> impl Iterator<Item = (&Path, Access)> {
        self.0.iter().map(|(path, access)| (path.as_path(), *access))
    }
}

/// Resolves links as far as the path exists.
pub(crate) fn real(path: &Path) -> PathBuf {
    let existing =
        path.ancestors().find_map(|above| Some((above.canonicalize().ok()?, path.strip_prefix(above).ok()?)));
    let Some((mut resolved, missing)) = existing else { return path.to_owned() };
    for part in missing.components() {
        if part == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
        }
    }
    resolved
}
