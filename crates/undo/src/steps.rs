//! The stored format.
//!
//! ```text
//! NUMBER_SECOND_RANDOM/   a step: its place in the order, its Unix time, and letters that keep names unique
//!     manifest.json       the format's version, the group, what was done, and the paths
//!     before.json         every entry as it was
//!     data                the files' contents end to end, so that one fsync covers them all
//!     after.json          every entry as the effect left it; absent until the step is sealed
//! .ANYTHING               a step that is half made or half removed
//! kept/                   copies that an undo saved for the person
//! ```

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::disk::{self, if_there};
use crate::tree::{Kind, Root, Tree};

const VERSION: u64 = 1;
const MANIFEST: &str = "manifest.json";
const BEFORE: &str = "before.json";
const AFTER: &str = "after.json";
const DATA: &str = "data";

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub version: u64,
    pub group: String,
    pub what: String,
    /// `None` for a step that cannot be undone.
    pub roots: Option<Vec<Root>>,
}

impl Manifest {
    pub fn new(group: &str, what: &str, roots: Option<Vec<Root>>) -> Self {
        Self { version: VERSION, group: group.into(), what: what.into(), roots }
    }
}

/// The undo folder, locked against other threads and processes.
pub struct Steps {
    folder: PathBuf,
    /// The lock is on the folder itself, and so needs no room on the disk.
    lock: File,
}

impl Steps {
    pub fn make(folder: &Path) -> io::Result<Self> {
        if !folder.is_dir() {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
            File::open(folder.join(".."))?.sync_all()?;
        }
        Self::lock(folder)
    }

    pub fn lock(folder: &Path) -> io::Result<Self> {
        let lock = File::open(folder)?;
        lock.lock()?;
        Ok(Self { folder: folder.canonicalize()?, lock })
    }

    pub fn newest_first(&self) -> io::Result<Vec<Stored>> {
        let mut steps = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            steps.extend(Stored::at(&self.folder, &entry?.file_name().to_string_lossy()));
        }
        steps.sort_by_key(|step| Reverse(step.number));
        Ok(steps)
    }

    /// Copies the files of `before` into a new step, which appears whole or not at all.
    pub fn add(&self, manifest: &Manifest, mut before: Tree, now: Timestamp) -> io::Result<Stored> {
        let number = self.newest_first()?.first().map_or(0, |newest| newest.number.saturating_add(1));
        let draft = tempfile::Builder::new()
            .prefix(&format!(".{number:08}_{}_", now.as_second()))
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(&self.folder)?;
        if manifest.roots.is_some() {
            pack(&mut before, &draft.path().join(DATA))?;
            write(draft.path(), BEFORE, &before)?;
        }
        write(draft.path(), MANIFEST, manifest)?;
        File::open(draft.path())?.sync_all()?;

        let name = draft.path().file_name().unwrap_or_default().to_string_lossy();
        let step = Stored::at(&self.folder, name.trim_start_matches('.')).ok_or(ErrorKind::InvalidFilename)?;
        fs::rename(draft.path(), &step.folder)?;
        self.lock.sync_all().inspect_err(|_| drop(step.remove()))?;
        Ok(step)
    }

    /// Lets earlier steps know the folders that an undo has made again, which they would take for strangers.
    pub fn adopt(&self, folders: &BTreeSet<PathBuf>) -> io::Result<()> {
        if folders.is_empty() {
            return Ok(());
        }
        for step in self.newest_first()? {
            let Ok(mut manifest) = step.manifest() else { continue };
            let mut adopted = false;
            for root in manifest.roots.iter_mut().flatten().filter(|root| folders.contains(&root.anchor)) {
                root.anchor_inode = root.anchor.symlink_metadata()?.ino();
                adopted = true;
            }
            if adopted {
                step.set_manifest(&manifest)?;
            }
        }
        Ok(())
    }

    pub fn kept_folder(&self, step: &Stored) -> PathBuf {
        self.folder.join("kept").join(&step.name)
    }

    /// Removes what a crash left behind.
    pub fn sweep(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            let name = entry.file_name();
            if name.to_string_lossy().strip_prefix('.').and_then(|name| Stored::at(&self.folder, name)).is_some() {
                fs::remove_dir_all(entry.path())?;
            }
        }
        Ok(())
    }
}

#[derive(Debug)]
pub struct Stored {
    folder: PathBuf,
    name: String,
    pub number: u64,
    pub second: i64,
}

impl Stored {
    fn at(parent: &Path, name: &str) -> Option<Self> {
        let mut parts = name.split('_');
        let (number, second) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        Some(Self { folder: parent.join(name), name: name.into(), number, second })
    }

    pub fn exists(&self) -> bool {
        self.folder.exists()
    }

    /// A damaged manifest reads as a step that cannot be undone, so that it does not bar the way to older ones.
    pub fn manifest(&self) -> io::Result<Manifest> {
        let written: serde_json::Value = unless_damaged(self.read(MANIFEST))?.unwrap_or_default();
        if written["version"].as_u64().is_some_and(|version| version > VERSION) {
            return Err(io::Error::new(ErrorKind::Unsupported, "a newer Clark wrote them, so use that one to undo"));
        }
        let damaged = |_| Manifest::new(&self.name, "a change whose record is damaged", None);
        Ok(serde_json::from_value(written).unwrap_or_else(damaged))
    }

    pub fn set_manifest(&self, manifest: &Manifest) -> io::Result<()> {
        self.replace(MANIFEST, manifest)
    }

    pub fn before(&self) -> io::Result<Tree> {
        self.read(BEFORE)
    }

    pub fn after(&self) -> io::Result<Option<Tree>> {
        if_there(self.read(AFTER))
    }

    pub fn set_after(&self, after: &Tree) -> io::Result<()> {
        self.replace(AFTER, after)
    }

    pub fn data(&self) -> io::Result<File> {
        File::open(self.folder.join(DATA))
    }

    pub fn bytes(&self) -> io::Result<u64> {
        fs::read_dir(&self.folder)?.map(|entry| Ok(entry?.metadata()?.len())).sum()
    }

    pub fn remove(&self) -> io::Result<()> {
        let hidden = self.folder.with_file_name(format!(".{}", self.name));
        // On a full disk even a rename can fail, and removing is how room is made.
        let folder = if fs::rename(&self.folder, &hidden).is_ok() { &hidden } else { &self.folder };
        let parent = File::open(folder.join(".."))?;
        fs::remove_dir_all(folder)?;
        parent.sync_all()
    }

    fn read<T: DeserializeOwned>(&self, name: &str) -> io::Result<T> {
        serde_json::from_slice(&fs::read(self.folder.join(name))?).map_err(|_| ErrorKind::InvalidData.into())
    }

    fn replace(&self, name: &str, value: &impl Serialize) -> io::Result<()> {
        write(&self.folder, name, value)?;
        File::open(&self.folder)?.sync_all()
    }
}

/// `None` where a part of a step is missing or makes no sense.
pub fn unless_damaged<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::InvalidData => Ok(None),
        other => if_there(other),
    }
}

fn pack(tree: &mut Tree, data: &Path) -> io::Result<()> {
    let mut data = BufWriter::with_capacity(1 << 18, File::create_new(data)?);
    let mut end = 0;
    let mut vanished = Vec::new();
    for (path, node) in &mut tree.0 {
        if let Kind::File { length, .. } = node.kind {
            let Some(file) = if_there(disk::open(path))? else {
                vanished.push(path.clone());
                continue;
            };
            let (length, digest) = disk::copy(file.take(length), &mut data)?;
            node.kind = Kind::File { length, sha256: Some(digest), offset: Some(end) };
            end += length;
        }
    }
    for path in vanished {
        tree.0.remove(&path);
    }
    data.into_inner()?.sync_all()
}

fn write(folder: &Path, name: &str, value: &impl Serialize) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(&serde_json::to_vec(value)?)?;
    file.as_file().sync_all()?;
    file.persist(folder.join(name))?;
    Ok(())
}
