//! Names from a person or a server, and the paths that they may become.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::check::Pin;

/// A file on the hub, whose parts are all safe as parts of a path.
#[derive(Clone, Debug)]
pub(crate) struct HubFile {
    repo: String,
    path: String,
    pub pin: Option<Pin>,
}

impl HubFile {
    pub fn new(repo: &str, path: &str) -> Option<Self> {
        (is_repo(repo) && path.split('/').all(is_plain)).then(|| Self {
            repo: repo.into(),
            path: path.into(),
            pin: Pin::of(repo, path),
        })
    }

    pub fn repo(&self) -> &str {
        &self.repo
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn file_name(&self) -> &str {
        last_part(&self.path)
    }

    pub fn place_in(&self, folder: &Path) -> PathBuf {
        folder.join(&self.repo).join(&self.path)
    }
}

impl fmt::Display for HubFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.repo, self.path)
    }
}

pub(crate) fn last_part(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

pub(crate) fn is_repo(name: &str) -> bool {
    let fits = |part: &str| is_plain(part) && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    name.split_once('/').is_some_and(|(owner, repo)| fits(owner) && fits(repo))
}

/// No leading dot: that rules out `..`, and keeps names away from the hidden folder of partial downloads.
fn is_plain(part: &str) -> bool {
    (1..=255).contains(&part.len())
        && !part.starts_with('.')
        && !part.contains(|c: char| c.is_control() || c == '\\' || c == ':')
}

/// Whether `name` can only be a path, even if nothing is there.
pub(crate) fn is_path(name: &str) -> bool {
    name.starts_with(['/', '.', '~'])
}

/// `name` as an absolute path. Settings in a file pass through no shell, so `~` is expanded here.
pub(crate) fn own_path(name: impl AsRef<Path>) -> PathBuf {
    let name = name.as_ref();
    match (name.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => std::path::absolute(name).unwrap_or_else(|_| name.into()),
    }
}

/// The size of a file that has something in it.
pub(crate) fn size_of_file(path: &Path) -> Option<u64> {
    path.metadata().ok().filter(|file| file.is_file() && file.len() > 0).map(|file| file.len())
}
