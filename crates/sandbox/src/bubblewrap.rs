//! A layout as bubblewrap's mounts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, io};

use crate::Network;
use crate::layout::{Access, Layout};

/// How many running commands rely on each placeholder.
pub(crate) type PlaceholderUsers = Arc<Mutex<BTreeMap<PathBuf, usize>>>;

/// Empty folders that stand where a protected path does not exist, since a mount needs something to cover.
/// Removing one would lift the mount in every sandbox, so the last user does it.
pub(crate) struct Placeholders {
    users: PlaceholderUsers,
    held: Vec<PathBuf>,
}

impl Placeholders {
    pub fn new(users: PlaceholderUsers) -> Self {
        Self { users, held: Vec::new() }
    }

    /// Returns `path`, or the deepest thing above it if it cannot be made.
    fn hold<'a>(&mut self, path: &'a Path) -> &'a Path {
        let mut users = self.users.lock().unwrap_or_else(PoisonError::into_inner);
        for step in path.ancestors().collect::<Vec<_>>().into_iter().rev() {
            if users.contains_key(step) || fs::create_dir(step).is_ok() {
                *users.entry(step.to_owned()).or_default() += 1;
                self.held.push(step.to_owned());
            }
        }
        path.ancestors().find(|step| step.exists()).unwrap_or(path)
    }
}

impl Drop for Placeholders {
    fn drop(&mut self) {
        let mut users = self.users.lock().unwrap_or_else(PoisonError::into_inner);
        for path in self.held.iter().rev() {
            let Some(count) = users.get_mut(path) else { continue };
            *count -= 1;
            if *count == 0 {
                users.remove(path);
                // Fails, rightly, when something was put there meanwhile.
                let _ = fs::remove_dir(path);
            }
        }
    }
}

/// The command up to and including `--`.
pub(crate) fn command(
    layout: &Layout,
    network: Network,
    scratch: &Path,
    placeholders: &mut Placeholders,
) -> io::Result<Command> {
    let empty = scratch.join("empty");
    fs::write(&empty, "")?;
    let mut bwrap = Command::new(program(layout)?);
    // The helper is process 1, so that its exit ends every other. `--die-with-parent` is left out: it fires when the
    // spawning thread ends.
    bwrap.args(["--unshare-all", "--unshare-user", "--as-pid-1", "--cap-drop", "ALL", "--chdir", "/"]);
    if network == Network::Open {
        bwrap.arg("--share-net");
    }
    bwrap.args(["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]);
    let mut covers = Vec::new();
    for (path, access) in mounts(layout, placeholders) {
        match access {
            Access::Write => bwrap.arg("--bind").arg(path),
            Access::Read => bwrap.arg("--ro-bind").arg(path),
            Access::Hidden if path.is_dir() => {
                covers.push(path);
                bwrap.arg("--tmpfs")
            }
            Access::Hidden => bwrap.arg("--ro-bind").arg(&empty),
        }
        .arg(path);
    }
    for cover in covers.into_iter().filter(|cover| *cover != Path::new("/tmp")) {
        bwrap.arg("--remount-ro").arg(cover);
    }
    bwrap.arg("--");
    Ok(bwrap)
}

/// Never one that a command could have written, as `PATH` may lead into a workspace.
fn program(layout: &Layout) -> io::Result<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::iter::once(PathBuf::from("/usr/bin"))
        .chain(std::env::split_paths(&path).filter(|folder| folder.is_absolute()))
        .filter_map(|folder| folder.join("bwrap").canonicalize().ok())
        .find(|program| layout.access(program) != Access::Write)
        .ok_or_else(|| io::Error::other("bwrap is not installed"))
}

fn mounts<'a>(layout: &'a Layout, placeholders: &mut Placeholders) -> BTreeMap<&'a Path, Access> {
    let writable = |path: &&Path| layout.access(path) == Access::Write;
    let mut mounts = BTreeMap::new();
    let mut pinned = BTreeSet::new();
    for (path, access) in layout.rules() {
        if access != Access::Write && path.parent().is_some_and(|parent| writable(&parent)) {
            let covered = placeholders.hold(path);
            mounts.insert(covered, if covered == path { access } else { Access::Read });
            // A mount point cannot be renamed, so the protected path cannot be moved away with its folder.
            pinned.extend(covered.ancestors().skip(1).take_while(writable));
        } else if path.exists() {
            mounts.insert(path, access);
        }
    }
    for folder in pinned {
        mounts.entry(folder).or_insert(Access::Write);
    }
    mounts
}
