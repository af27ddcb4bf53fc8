//! What some paths hold at one moment.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::Access;
use serde::{Deserialize, Serialize};

use crate::disk::{self, Slot, if_there};

const STEP_BYTES: u64 = 256 << 20;
const STEP_ENTRIES: usize = 20_000;
/// An effect may leave far more than it found, as a build does.
const FINGERPRINTED_ENTRIES: usize = 200_000;

/// A path that a step covers, with everything below it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Root {
    #[serde(with = "any_path")]
    pub path: PathBuf,
    /// The nearest folder above it that existed.
    #[serde(with = "any_path")]
    pub anchor: PathBuf,
    /// Tells that folder from another that took its name.
    pub anchor_inode: u64,
}

impl Root {
    /// The paths with their parents made real, and without those that lie inside another.
    pub fn all(paths: &[PathBuf]) -> io::Result<Vec<Self>> {
        let mut roots = paths.iter().map(|path| Self::new(path)).collect::<io::Result<Vec<_>>>()?;
        roots.sort_by(|a, b| a.path.cmp(&b.path));
        roots.dedup_by(|inner, outer| inner.path.starts_with(&outer.path));
        Ok(roots)
    }

    fn new(given: &Path) -> io::Result<Self> {
        let mut path = std::path::absolute(given)?;
        if path.file_name().is_none() {
            path = path.canonicalize()?;
        }
        let folder = path.ancestors().skip(1).find(|folder| folder.is_dir()).ok_or(ErrorKind::InvalidInput)?;
        let tail = path.strip_prefix(folder).map_err(io::Error::other)?;
        if tail.iter().any(|part| part == "..") {
            return Err(ErrorKind::InvalidInput.into());
        }
        let anchor = folder.canonicalize()?;
        let path = anchor.iter().chain(tail).collect();
        Ok(Self { path, anchor_inode: anchor.metadata()?.ino(), anchor })
    }

    pub fn is_anchored(&self) -> bool {
        let found = Slot::of(&self.anchor).and_then(|_| self.anchor.symlink_metadata());
        found.is_ok_and(|found| found.is_dir() && found.ino() == self.anchor_inode)
    }

    /// The folders above the path that did not exist, deepest first.
    pub fn missing_parents(&self) -> impl Iterator<Item = &Path> {
        self.path.ancestors().skip(1).take_while(|parent| *parent != self.anchor)
    }

    pub fn gained_parents(&self) -> bool {
        self.missing_parents().any(Path::is_dir)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Node {
    pub kind: Kind,
    pub mode: u32,
    pub owner: (u32, u32),
    /// Seconds and nanoseconds.
    pub modified: (i64, i64),
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    File {
        length: u64,
        sha256: Option<String>,
        /// Where its copy starts in the step's data.
        offset: Option<u64>,
    },
    Folder,
    Link(#[serde(with = "any_path")] PathBuf),
    /// A socket, pipe or device, which is neither copied nor removed.
    Special,
}

impl Node {
    pub fn read(path: &Path) -> io::Result<Option<Self>> {
        if_there(path.symlink_metadata().and_then(|found| Self::of(path, &found)))
    }

    fn of(path: &Path, found: &Metadata) -> io::Result<Self> {
        let kind = match found.file_type() {
            kind if kind.is_file() => Kind::File { length: found.len(), sha256: None, offset: None },
            kind if kind.is_dir() => Kind::Folder,
            kind if kind.is_symlink() => Kind::Link(path.read_link()?),
            _ => Kind::Special,
        };
        let modified = (found.mtime(), found.mtime_nsec());
        Ok(Self { kind, mode: found.mode() & 0o7777, owner: (found.uid(), found.gid()), modified })
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.kind, Kind::Folder)
    }
}

/// Whether two entries hold the same work. Times count only for files that were not both read.
pub fn same(a: Option<&Node>, b: Option<&Node>) -> bool {
    let (Some(a), Some(b)) = (a, b) else { return a.is_none() && b.is_none() };
    match (&a.kind, &b.kind) {
        (Kind::File { length, sha256, .. }, Kind::File { length: other_length, sha256: other, .. }) => {
            let content = sha256.as_ref().zip(other.as_ref()).map_or(a.modified == b.modified, |(a, b)| a == b);
            content && length == other_length && a.mode == b.mode
        }
        (Kind::Link(a), Kind::Link(b)) => a == b,
        (Kind::Folder, Kind::Folder) => a.mode == b.mode,
        (Kind::Special, Kind::Special) => true,
        _ => false,
    }
}

/// [`same`], and for files the same time as well.
pub fn identical(a: Option<&Node>, b: Option<&Node>) -> bool {
    same(a, b) && a.zip(b).is_none_or(|(a, b)| a.modified == b.modified || !matches!(a.kind, Kind::File { .. }))
}

/// Entries by path. A folder comes right before everything in it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Entry>", into = "Vec<Entry>")]
pub struct Tree(pub BTreeMap<PathBuf, Node>);

#[derive(Serialize, Deserialize)]
struct Entry(#[serde(with = "any_path")] PathBuf, Node);

impl From<Vec<Entry>> for Tree {
    fn from(entries: Vec<Entry>) -> Self {
        Self(entries.into_iter().map(|Entry(path, node)| (path, node)).collect())
    }
}

impl From<Tree> for Vec<Entry> {
    fn from(tree: Tree) -> Self {
        tree.0.into_iter().map(|(path, node)| Entry(path, node)).collect()
    }
}

impl Tree {
    pub fn get(&self, path: &Path) -> Option<&Node> {
        self.0.get(path)
    }

    /// The entry at `top`, and all below it.
    pub fn under<'a>(&'a self, top: &'a Path) -> impl Iterator<Item = (&'a Path, &'a Node)> {
        let from = self.0.range(top.to_owned()..).map(|(path, node)| (path.as_path(), node));
        from.take_while(move |(path, _)| path.starts_with(top))
    }

    pub fn is_as(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.iter().all(|(path, node)| identical(Some(node), other.get(path)))
    }
}

/// Walks paths, leaving out the undo folder itself.
pub struct Scan {
    own_folder: PathBuf,
}

impl Scan {
    pub fn outside(own_folder: &Path) -> Self {
        Self { own_folder: own_folder.canonicalize().unwrap_or_else(|_| own_folder.into()) }
    }

    /// Fails as soon as there is too much, or something that cannot be read.
    pub fn to_keep(&self, roots: &[Root]) -> io::Result<Tree> {
        let mut bytes = 0u64;
        self.walk(roots, STEP_ENTRIES, |path, node| {
            if let Kind::File { length, .. } = node.kind {
                rustix::fs::access(path, Access::READ_OK)?;
                bytes = bytes.saturating_add(length);
            }
            if bytes > STEP_BYTES { Err(ErrorKind::FileTooLarge.into()) } else { Ok(()) }
        })
    }

    /// Reads as many bytes as a step may hold. Further files are known by their length and time.
    pub fn fingerprints(&self, roots: &[Root]) -> io::Result<Tree> {
        let mut left = STEP_BYTES;
        self.walk(roots, FINGERPRINTED_ENTRIES, |path, node| {
            if let Kind::File { length, sha256, .. } = &mut node.kind
                && *length <= left
            {
                left -= *length;
                let read = disk::open(path).and_then(|file| disk::copy(file.take(*length), io::sink()));
                *sha256 = read.ok().map(|(_, digest)| digest);
            }
            Ok(())
        })
    }

    fn walk(
        &self,
        roots: &[Root],
        most: usize,
        mut visit: impl FnMut(&Path, &mut Node) -> io::Result<()>,
    ) -> io::Result<Tree> {
        let mut tree = Tree::default();
        let mut waiting = Vec::new();
        for root in roots {
            waiting.extend(if_there(Slot::of(&root.path))?.map(|_| root.path.clone()));
        }
        while let Some(path) = waiting.pop() {
            let Some(mut node) = Node::read(&path)?.filter(|_| path != self.own_folder) else { continue };
            visit(&path, &mut node)?;
            if node.is_folder() {
                for entry in fs::read_dir(&path)?.take(most) {
                    waiting.push(entry?.path());
                }
            }
            tree.0.insert(path, node);
            if tree.0.len() + waiting.len() > most {
                return Err(ErrorKind::FileTooLarge.into());
            }
        }
        Ok(tree)
    }
}

/// A path as a string, or as an array of bytes where it is not UTF-8.
mod any_path {
    use std::ffi::OsString;
    use std::os::unix::ffi::{OsStrExt, OsStringExt};
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
        match path.to_str() {
            Some(text) => to.serialize_str(text),
            None => to.collect_seq(path.as_os_str().as_bytes()),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<PathBuf, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Written {
            Text(String),
            Bytes(Vec<u8>),
        }

        Ok(match Written::deserialize(from)? {
            Written::Text(text) => text.into(),
            Written::Bytes(bytes) => OsString::from_vec(bytes).into(),
        })
    }
}
