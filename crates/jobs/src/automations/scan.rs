//! What is new in a folder, found by comparing it with what was there. Events only say when to look, so one that is
//! lost, repeated or missed while Clark was down changes nothing. Every function here reads the disk.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use clark_pack::{Machine, check_workspace, real};
use globset::GlobMatcher;
use jiff::{SignedDuration, Timestamp};

use super::automation::Watch;

pub const MOST_FILES: usize = 50_000;
/// A file that has not changed for this long is taken to be whole.
const SETTLE: SignedDuration = SignedDuration::from_millis(1500);
/// How long a whole file waits for others that are still arriving, so that a burst is one signal.
const GATHER: SignedDuration = SignedDuration::from_secs(10);
/// What browsers, editors and sync tools call a file that is not finished.
const UNFINISHED: [&str; 14] = [
    ".part",
    ".partial",
    ".crdownload",
    ".download",
    ".opdownload",
    ".filepart",
    ".aria2",
    ".!qb",
    ".tmp",
    ".temp",
    ".swp",
    ".swx",
    "___jb_tmp___",
    "~",
];

/// The size and time of last writing of each file, by name.
pub type Known = BTreeMap<String, (u64, i64)>;

pub struct Arrival {
    pub path: PathBuf,
    pub at: Timestamp,
}

pub struct Scan {
    pub known: Known,
    /// Oldest first.
    pub arrivals: Vec<Arrival>,
    /// Some files are yet to settle, so it must be looked at again soon.
    pub is_busy: bool,
}

/// Why a real path cannot be watched, as a clause.
pub fn check_folder(folder: &Path, machine: &Machine) -> Result<(), &'static str> {
    let inside = folder.strip_prefix(&machine.home).unwrap_or(folder);
    let is_hidden = inside.iter().any(|part| part.as_encoded_bytes().starts_with(b"."))
        || Machine::hidden_in(&machine.home, &machine.own).iter().any(|hidden| folder.starts_with(hidden));
    if !folder.is_dir() {
        Err("there is no such folder")
    } else if is_hidden || folder.to_str().is_none() || check_workspace(folder, &machine.home).is_err() {
        Err("I don't watch hidden folders, credentials, the system's folders or the whole home folder")
    } else {
        Ok(())
    }
}

/// What is there now, none of which will count as new.
pub fn baseline(watch: &Watch, names: &GlobMatcher) -> io::Result<Known> {
    Ok(scan(watch, names, &Known::new(), Timestamp::MAX)?.known)
}

pub fn scan(watch: &Watch, names: &GlobMatcher, before: &Known, now: Timestamp) -> io::Result<Scan> {
    // A link put in its place could lead anywhere.
    if real(&watch.folder) != watch.folder {
        return Err(io::ErrorKind::NotFound.into());
    }
    let (mut known, mut settled, mut is_busy) = (Known::new(), Vec::new(), false);
    for entry in watch.folder.read_dir()? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if is_temporary(&name) || !names.is_match(&name) || !entry.file_type().is_ok_and(|kind| kind.is_file()) {
            continue;
        }
        if known.len() + settled.len() >= MOST_FILES {
            return Err(io::Error::new(io::ErrorKind::QuotaExceeded, format!("it holds over {MOST_FILES} files")));
        }
        let old = before.get(&name).copied();
        known.extend(old.map(|old| (name.clone(), old)));
        // It may have gone since it was listed.
        let Some(file) = (old.is_none() || watch.changes).then(|| entry.metadata().ok()).flatten() else { continue };
        let stamp = (file.len(), file.mtime().saturating_mul(1000).saturating_add(file.mtime_nsec() / 1_000_000));
        // Firefox holds the final name with an empty file until the download is whole.
        if old == Some(stamp) || (file.len() == 0 && entry.path().with_added_extension("part").exists()) {
            continue;
        }
        // Unlike the time of writing, this one is not kept by a copy or a move.
        let at = Timestamp::new(file.ctime(), file.ctime_nsec() as i32).unwrap_or(now);
        if now.duration_since(at).abs() < SETTLE {
            is_busy = true;
        } else {
            settled.push((name, stamp, Arrival { path: entry.path(), at: at.min(now) }));
        }
    }
    if is_busy && settled.iter().all(|(.., arrival)| now.duration_since(arrival.at) < GATHER) {
        settled.clear();
    }
    let mut arrivals = Vec::new();
    for (name, stamp, arrival) in settled {
        known.insert(name, stamp);
        arrivals.push(arrival);
    }
    arrivals.sort_by(|a, b| (a.at, &a.path).cmp(&(b.at, &b.path)));
    Ok(Scan { known, arrivals, is_busy })
}

fn is_temporary(name: &str) -> bool {
    let name = name.to_lowercase();
    name.starts_with(['.', '~'])
        || (name.starts_with('#') && name.ends_with('#'))
        || UNFINISHED.iter().any(|ending| name.ends_with(ending))
}
