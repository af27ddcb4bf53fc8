//! Putting restored files in the place of those in use. One rename commits a restore. After it, whoever next opens
//! the store finishes the swap, every step of which can be taken twice.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clark_store::Store;
use tokio::time::{sleep, timeout};

use super::archive::{CONFIG, DATABASE};
use crate::home::{Access, Home};

const STAGING: &str = "restore-staging";
const COMMITTED: &str = "restore-committed";
const SAFETY_COPIES: &str = "replaced";
/// A file among the staged ones, which holds the name of the safety copy.
const NAME: &str = "name";
const LOOK_EVERY: Duration = Duration::from_millis(400);
const PATIENCE: Duration = Duration::from_secs(30);

fn sync(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

/// An empty folder, on the same disk as the home.
pub fn stage(home: &Home) -> Result<Home> {
    discard(home);
    let staged = home.inner(STAGING);
    staged.create().map(|()| staged)
}

pub fn discard(home: &Home) {
    // There is usually none, and one that stays makes the next restore fail before it changes anything.
    let _ = fs::remove_dir_all(home.inner(STAGING).folder());
}

/// Returns where what is replaced will be kept.
pub fn commit(home: &Home, staged: &Home) -> Result<PathBuf> {
    let (copies, mut name) = (home.folder().join(SAFETY_COPIES), super::time_as_name());
    while copies.join(&name).exists() {
        name += "+";
    }
    staged.replace(NAME, &name)?;
    sync(staged.folder())?;
    fs::rename(staged.folder(), home.inner(COMMITTED).folder())?;
    sync(home.folder())?;
    Ok(copies.join(name))
}

fn is_committed(home: &Home) -> bool {
    home.inner(COMMITTED).folder().exists()
}

/// For the daemon, which then starts again.
pub async fn wanted(home: &Home) {
    while !is_committed(home) {
        sleep(LOOK_EVERY).await;
    }
}

/// Returns once a committed restore is in use, and a daemon that was running is running again.
pub async fn see_through(home: &Home) -> Result<()> {
    if home.daemon().is_some() {
        let restarted = async {
            while is_committed(home) || home.daemon().is_none() {
                sleep(Duration::from_millis(20)).await;
            }
        };
        if timeout(PATIENCE, restarted).await.is_ok() {
            return Ok(());
        }
    }
    if is_committed(home) && matches!(home.access().await?, Access::Daemon(_)) && is_committed(home) {
        // Left there, it would take effect at some later start, when nobody expects it.
        withdraw(home)?;
        bail!("the daemon did not take the restored data, so nothing was changed; stop `clark`, and restore again");
    }
    Ok(())
}

fn withdraw(home: &Home) -> io::Result<()> {
    discard(home);
    fs::rename(home.inner(COMMITTED).folder(), home.inner(STAGING).folder())?;
    sync(home.folder())?;
    discard(home);
    Ok(())
}

/// Finishes a committed restore, if there is one. It fails as `Store::open` does while the store is in use.
pub fn finish(home: &Home) -> Result<()> {
    if !is_committed(home) {
        return Ok(());
    }
    let _lock = Store::lock(home.folder())?;
    if !is_committed(home) {
        return Ok(());
    }
    swap(home, home.inner(COMMITTED).folder()).context("a restore is half done, and goes on once this is mended")
}

fn swap(home: &Home, new: &Path) -> Result<()> {
    let name = fs::read_to_string(new.join(NAME))?;
    let safety = home.inner(SAFETY_COPIES).inner(&name);
    if new.join(DATABASE).exists() {
        safety.create()?;
        if home.config().exists() {
            fs::copy(home.config(), safety.config())?;
            sync(&safety.config())?;
        }
        // The log holds the latest commits, so it goes with its database, and must not stay beside the new one.
        for file in ["-wal", "-shm", ""].map(|ending| format!("{DATABASE}{ending}")) {
            let (from, to) = (home.folder().join(&file), safety.folder().join(&file));
            if from.exists() && !to.exists() {
                fs::rename(from, to)?;
            }
        }
        [safety.folder(), home.inner(SAFETY_COPIES).folder(), home.folder()].into_iter().try_for_each(sync)?;
        fs::rename(new.join(DATABASE), home.folder().join(DATABASE))?;
        sync(new)?;
    }
    home.replace(CONFIG, &fs::read_to_string(new.join(CONFIG))?)?;
    // It goes only if there was nothing to replace.
    let _ = fs::remove_dir(safety.folder());
    Ok(withdraw(home)?)
}
