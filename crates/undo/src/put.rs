//! Changing one entry on the disk.

use std::ffi::OsString;
use std::fs::{File, Permissions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::os::unix::fs::{PermissionsExt, fchown};
use std::path::Path;

use rustix::fs::{AtFlags, Mode, OFlags, RenameFlags, Timespec, Timestamps};
use rustix::io::Errno;

use crate::disk::{self, Slot};
use crate::tree::{Kind, Node, identical};

/// The copy of a file within a step's data. Empty for any other entry.
pub fn content<'a>(mut data: &'a File, node: &Node) -> io::Result<impl Read + use<'a>> {
    let Kind::File { length, offset: Some(offset), .. } = node.kind else { return Ok(data.take(0)) };
    data.seek(SeekFrom::Start(offset))?;
    Ok(data.take(length))
}

/// Puts a file or a link in place by one rename, if the path still holds what is `expected`.
pub fn replace(path: &Path, expected: Option<&Node>, node: &Node, mut content: impl Read) -> io::Result<()> {
    let slot = Slot::of(path)?;
    let draft = OsString::from(format!(".clark-undo-{:016x}", RandomState::new().hash_one(path)));
    let mut replace = || {
        if let Kind::Link(target) = &node.kind {
            rustix::fs::symlinkat(target, &slot.folder, &draft)?;
            rustix::fs::utimensat(&slot.folder, &draft, &times(node), AtFlags::SYMLINK_NOFOLLOW)?;
        } else {
            let mut file = slot.open(&draft, OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL)?;
            io::copy(&mut content, &mut file)?;
            dress(&file, node)?;
        }
        check(path, expected)?;
        if expected.is_none() {
            match rustix::fs::renameat_with(&slot.folder, &draft, &slot.folder, slot.name, RenameFlags::NOREPLACE) {
                // Not every file system has the flag.
                Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {}
                renamed => return Ok(renamed?),
            }
        }
        Ok(rustix::fs::renameat(&slot.folder, &draft, &slot.folder, slot.name)?)
    };
    replace().inspect_err(|_| _ = rustix::fs::unlinkat(&slot.folder, &draft, AtFlags::empty()))
}

pub fn remove_file(path: &Path, expected: &Node) -> io::Result<()> {
    let slot = Slot::of(path)?;
    check(path, Some(expected))?;
    Ok(rustix::fs::unlinkat(&slot.folder, slot.name, AtFlags::empty())?)
}

pub fn remove_empty_folder(path: &Path) -> io::Result<()> {
    let slot = Slot::of(path)?;
    Ok(rustix::fs::unlinkat(&slot.folder, slot.name, AtFlags::REMOVEDIR)?)
}

/// The folder is private and writable until it is dressed.
pub fn make_folder(path: &Path) -> io::Result<()> {
    let slot = Slot::of(path)?;
    Ok(rustix::fs::mkdirat(&slot.folder, slot.name, Mode::RWXU)?)
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    disk::open(path)?.set_permissions(Permissions::from_mode(mode))
}

/// Gives a file or a folder its owner, mode and time.
pub fn dress(file: &File, node: &Node) -> io::Result<()> {
    // Only root can give a file away, and one that changes hands must not run with its new owner's rights.
    let owned = fchown(file, Some(node.owner.0), Some(node.owner.1)).is_ok();
    file.set_permissions(Permissions::from_mode(if owned { node.mode } else { node.mode & 0o1777 }))?;
    Ok(rustix::fs::futimens(file, &times(node))?)
}

/// A last look, since restoring a large step takes a while.
fn check(path: &Path, expected: Option<&Node>) -> io::Result<()> {
    if identical(Node::read(path)?.as_ref(), expected) { Ok(()) } else { Err(ErrorKind::AlreadyExists.into()) }
}

fn times(node: &Node) -> Timestamps {
    Timestamps {
        last_access: Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_OMIT },
        last_modification: Timespec { tv_sec: node.modified.0, tv_nsec: node.modified.1 as _ },
    }
}
