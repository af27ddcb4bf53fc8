//! Blocking I/O beneath a folder's handle.

use std::ffi::OsStr;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use cap_std::fs::{Dir, Metadata, OpenOptions, OpenOptionsExt};
use rustix::fs::{OFlags, RenameFlags, renameat_with};
use rustix::io::Errno;

use crate::text::Text;

const MOST_MEGABYTES: u64 = 16;

/// Each is a clause about one path.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("it does not exist")]
    Missing,
    #[error("something is there already")]
    Exists,
    #[error("it is a folder")]
    Folder,
    #[error("it is not a folder")]
    NotFolder,
    #[error("it is a pipe, a socket or a device, not a file")]
    Special,
    #[error("it is larger than {MOST_MEGABYTES} MB; use a command such as head, grep or sed")]
    Huge,
    #[error("it is binary, not text")]
    Binary,
    #[error("its encoding is neither UTF-8 nor UTF-16; convert it first, with iconv for example")]
    Encoding,
    #[error("it is marked read-only")]
    ReadOnly,
    #[error("the old text occurs 0 times; read the file and copy the text exactly")]
    NoMatch,
    #[error("the old text occurs {0} times; include more of the text around it")]
    Matches(usize),
    #[error("its last line is number {0}")]
    Shorter(usize),
    #[error("it is a workspace, or holds one")]
    Workspace,
    #[error("a folder cannot go inside itself")]
    IntoItself,
    #[error("the destination is on another disk; use the mv command")]
    OtherDisk,
    #[error("it leads somewhere else than when it was checked")]
    Redirected,
    #[error("{0}")]
    System(io::Error),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound => Self::Missing,
            ErrorKind::AlreadyExists => Self::Exists,
            ErrorKind::CrossesDevices => Self::OtherDisk,
            _ => Self::System(error),
        }
    }
}

pub fn require_file(metadata: &Metadata) -> Result<(), Fault> {
    match metadata.file_type() {
        kind if kind.is_file() => Ok(()),
        kind if kind.is_dir() => Err(Fault::Folder),
        _ => Err(Fault::Special),
    }
}

pub fn read(dir: &Dir, path: &Path) -> Result<Text, Fault> {
    // Opening a pipe would otherwise wait for a writer for ever.
    let flags = (OFlags::NONBLOCK | OFlags::NOFOLLOW).bits().cast_signed();
    let file = dir.open_with(path, OpenOptions::new().read(true).custom_flags(flags))?;
    let (metadata, most) = (file.metadata()?, MOST_MEGABYTES * 1_000_000);
    require_file(&metadata)?;
    if metadata.len() > most {
        return Err(Fault::Huge);
    }
    let mut bytes = Vec::new();
    file.take(metadata.len()).read_to_end(&mut bytes)?;
    Text::decode(&bytes)
}

/// After a crash the file holds either its old bytes or all of the new.
pub fn replace(dir: &Dir, path: &Path, bytes: &[u8]) -> Result<(), Fault> {
    let (folder, name) = make_parent(dir, path)?;
    let permissions = match folder.symlink_metadata(name) {
        Ok(old) if old.permissions().readonly() => return Err(Fault::ReadOnly),
        Ok(old) => require_file(&old).map(|()| Some(old.permissions()))?,
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error.into()),
    };
    let draft = format!(".clark-{}", uuid::Uuid::new_v4().simple());
    let mode = if permissions.is_some() { 0o600 } else { 0o666 };
    let mut file = folder.open_with(&draft, OpenOptions::new().write(true).create_new(true).mode(mode))?;
    let written = file
        .write_all(bytes)
        .and_then(|()| permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions)))
        .and_then(|()| file.sync_all())
        .and_then(|()| folder.rename(&draft, &folder, name));
    if written.is_err() {
        // The failure to report is the first one.
        let _ = folder.remove_file(&draft);
    }
    written?;
    sync(&folder)
}

/// Never overwrites.
pub fn rename(from_dir: &Dir, from: &Path, to_dir: &Dir, to: &Path) -> Result<(), Fault> {
    let ((source, old_name), (target, new_name)) = (make_parent(from_dir, from)?, make_parent(to_dir, to)?);
    match renameat_with(&source, old_name, &target, new_name, RenameFlags::NOREPLACE) {
        // Some network and removable file systems lack the flag.
        Err(Errno::INVAL | Errno::NOTSUP) if target.symlink_metadata(new_name).is_err() => {
            source.rename(old_name, &target, new_name)?;
        }
        renamed => renamed.map_err(io::Error::from)?,
    }
    sync(&target).and_then(|()| sync(&source))
}

/// A link goes, and what it points to stays.
pub fn remove(dir: &Dir, path: &Path) -> Result<(), Fault> {
    Ok(if dir.symlink_metadata(path)?.is_dir() { dir.remove_dir_all(path) } else { dir.remove_file(path) }?)
}

fn make_parent<'a>(dir: &Dir, path: &'a Path) -> Result<(Dir, &'a OsStr), Fault> {
    let (parent, name) = path.parent().zip(path.file_name()).ok_or(Fault::Workspace)?;
    if parent.as_os_str().is_empty() {
        return Ok((dir.try_clone()?, name));
    }
    dir.create_dir_all(parent)?;
    Ok((dir.open_dir(parent)?, name))
}

fn sync(folder: &Dir) -> Result<(), Fault> {
    // A folder's own handle is only good for finding paths.
    Ok(folder.open(".")?.sync_all()?)
}
