//! Landlock does not guard a file's mode, owner, times or extended attributes, so under it the broker does.

use std::fs::{self, Permissions};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;

use rustix::fs::{AtFlags, CWD, OFlags, Timespec, Timestamps};
use rustix::io::Errno;

use super::broker::{Caller, path_of};
use crate::layout::{Access, Layout};

// Numbers that are the same on every architecture, and that `libc` lacks on some.
const FCHMODAT2: i64 = 452;
const SETXATTRAT: i64 = 463;
const REMOVEXATTRAT: i64 = 466;
const FILE_SETATTR: i64 = 469;

pub(super) const BROKERED: &[i64] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    FCHMODAT2,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chmod,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_lchown,
];

/// Programs cope without these, as on a file system that lacks them.
pub(super) const UNSUPPORTED: &[i64] = &[
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    SETXATTRAT,
    REMOVEXATTRAT,
    FILE_SETATTR,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utime,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utimes,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_futimesat,
];

enum Change {
    Mode(u64),
    Owner(u64, u64),
    /// The address of the two times.
    Times(u64),
}

pub(super) fn change(caller: &Caller, layout: &Layout, call: i64, [a, b, c, d, e, _]: [u64; 6]) -> io::Result<()> {
    let at = |base, path, flags| find(caller, base, path, flags as i32);
    let (file, change) = match call {
        libc::SYS_fchmod => (caller.descriptor(a)?, Change::Mode(b)),
        libc::SYS_fchmodat => (at(a, b, 0)?, Change::Mode(c)),
        FCHMODAT2 => (at(a, b, d)?, Change::Mode(c)),
        libc::SYS_fchown => (caller.descriptor(a)?, Change::Owner(b, c)),
        libc::SYS_fchownat => (at(a, b, e)?, Change::Owner(c, d)),
        libc::SYS_utimensat if b == 0 => (caller.descriptor(a)?, Change::Times(c)),
        libc::SYS_utimensat => (at(a, b, d)?, Change::Times(c)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chmod => (at(libc::AT_FDCWD as u64, a, 0)?, Change::Mode(b)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chown => (at(libc::AT_FDCWD as u64, a, 0)?, Change::Owner(b, c)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_lchown => (at(libc::AT_FDCWD as u64, a, libc::AT_SYMLINK_NOFOLLOW as u64)?, Change::Owner(b, c)),
        _ => return Err(Errno::NOSYS.into()),
    };
    let path = path_of(&file);
    if layout.access(&fs::read_link(&path)?) != Access::Write {
        return Err(Errno::ROFS.into());
    }
    match change {
        Change::Mode(mode) => fs::set_permissions(path, Permissions::from_mode(mode as u32)),
        Change::Owner(user, group) => std::os::unix::fs::chown(path, Some(user as u32), Some(group as u32)),
        Change::Times(address) => Ok(rustix::fs::utimensat(CWD, path, &times(caller, address)?, AtFlags::empty())?),
    }
}

fn find(caller: &Caller, base: u64, path: u64, flags: i32) -> io::Result<OwnedFd> {
    let path = caller.read_path(path)?;
    match (path.as_os_str().is_empty(), flags & libc::AT_EMPTY_PATH != 0) {
        (true, true) => caller.descriptor(base),
        (true, false) => Err(Errno::NOENT.into()),
        _ if flags & libc::AT_SYMLINK_NOFOLLOW != 0 => caller.find(base as i32, &path, OFlags::NOFOLLOW),
        _ => caller.find(base as i32, &path, OFlags::empty()),
    }
}

fn times(caller: &Caller, address: u64) -> io::Result<Timestamps> {
    let mut words = [0, libc::UTIME_NOW, 0, libc::UTIME_NOW].map(i64::to_ne_bytes);
    if address != 0 {
        caller.read(address, words.as_flattened_mut())?;
    }
    let [last_access, last_modification] =
        [0, 2].map(|at| Timespec { tv_sec: i64::from_ne_bytes(words[at]), tv_nsec: i64::from_ne_bytes(words[at + 1]) });
    Ok(Timestamps { last_access, last_modification })
}
