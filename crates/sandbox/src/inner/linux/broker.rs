//! Makes system calls for the command when their arguments are beyond a filter's sight.
//!
//! A checked call is never handed back to the kernel, since another thread could change its arguments by then. The
//! broker copies them, checks the copy, and makes the call itself.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};

use super::attributes;
use super::sockets::Sockets;
use crate::Layout;
use crate::channel::checked;

pub(super) struct Broker {
    pub calls: OwnedFd,
    pub sockets: Sockets,
    pub layout: Layout,
}

impl Broker {
    pub fn start(self) -> io::Result<()> {
        let broker = Arc::new(self);
        thread::Builder::new().spawn(move || broker.serve()).map(drop)
    }

    fn serve(self: Arc<Self>) {
        loop {
            // SAFETY: the structure is plain numbers, and the request fills in one of them.
            let received = unsafe {
                let mut call: libc::seccomp_notif = std::mem::zeroed();
                checked(libc::ioctl(self.calls.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call)).map(|_| call)
            };
            match received {
                // A connection can take long, and the call that would let it finish may be next.
                Ok(call) if i64::from(call.data.nr) == libc::SYS_connect => {
                    let broker = self.clone();
                    if let Err(error) = thread::Builder::new().spawn(move || broker.reply(&call, broker.make(&call))) {
                        self.reply(&call, Err(error));
                    }
                }
                Ok(call) => self.reply(&call, self.make(&call)),
                Err(error) if matches!(error.raw_os_error(), Some(libc::EINTR | libc::ENOENT)) && self.in_use() => {}
                Err(_) => return,
            }
        }
    }

    fn in_use(&self) -> bool {
        let mut state = libc::pollfd { fd: self.calls.as_raw_fd(), events: 0, revents: 0 };
        // SAFETY: it is given one entry.
        unsafe { libc::poll(&mut state, 1, 0) };
        state.revents & libc::POLLHUP == 0
    }

    fn make(&self, call: &libc::seccomp_notif) -> io::Result<()> {
        let caller = Caller::open(call.pid)?;
        // Had the caller died, its number could have been another process's by the time it was opened.
        // SAFETY: the request reads one number.
        checked(unsafe { libc::ioctl(self.calls.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &call.id) })?;
        let arguments = call.data.args;
        match i64::from(call.data.nr) {
            libc::SYS_connect => self.sockets.connect(&caller, arguments),
            libc::SYS_listen => self.sockets.listen(&caller, arguments),
            number => attributes::change(&caller, &self.layout, number, arguments),
        }
    }

    fn reply(&self, call: &libc::seccomp_notif, result: io::Result<()>) {
        let error = result.err().map_or(0, |error| -error.raw_os_error().unwrap_or(libc::EACCES));
        let mut reply = libc::seccomp_notif_resp { id: call.id, val: 0, error, flags: 0 };
        // SAFETY: the request reads one such structure. It fails only if the caller is gone.
        unsafe { libc::ioctl(self.calls.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &mut reply) };
    }
}

/// A thread that waits in a brokered call.
pub(super) struct Caller {
    folder: PathBuf,
    process: OwnedFd,
    memory: File,
}

impl Caller {
    fn open(thread: u32) -> io::Result<Self> {
        let folder = PathBuf::from(format!("/proc/{thread}"));
        let status = fs::read(folder.join("status"))?;
        let process = String::from_utf8_lossy(&status)
            .lines()
            .find_map(|line| Pid::from_raw(line.strip_prefix("Tgid:")?.trim().parse().ok()?))
            .ok_or(io::ErrorKind::NotFound)?;
        Ok(Self { process: pidfd_open(process, PidfdFlags::empty())?, memory: File::open(folder.join("mem"))?, folder })
    }

    pub fn descriptor(&self, number: u64) -> io::Result<OwnedFd> {
        Ok(pidfd_getfd(&self.process, number as i32, PidfdGetfdFlags::empty())?)
    }

    pub fn read(&self, address: u64, into: &mut [u8]) -> io::Result<()> {
        self.memory.read_exact_at(into, address).map_err(|_| io::Error::from_raw_os_error(libc::EFAULT))
    }

    pub fn read_path(&self, address: u64) -> io::Result<PathBuf> {
        let mut bytes = [0; libc::PATH_MAX as usize];
        let count = self.memory.read_at(&mut bytes, address)?;
        Ok(path_in(&bytes[..count]).to_owned())
    }

    /// A handle on what `path` names for the caller, from its descriptor `base` or `AT_FDCWD`.
    pub fn find(&self, base: i32, path: &Path, flags: OFlags) -> io::Result<OwnedFd> {
        let path = match path.strip_prefix("/proc/self") {
            Ok(own) => self.folder.join(own),
            Err(_) if base == libc::AT_FDCWD => self.folder.join("cwd").join(path),
            Err(_) => self.folder.join(format!("fd/{base}")).join(path),
        };
        Ok(rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC | flags, Mode::empty())?)
    }
}

/// The path up to the first zero.
pub(super) fn path_in(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes.split(|&byte| byte == 0).next().unwrap_or_default()))
}

/// A path to the very file that `handle` holds, whatever has been renamed since.
pub(super) fn path_of(handle: &impl AsRawFd) -> PathBuf {
    format!("/proc/self/fd/{}", handle.as_raw_fd()).into()
}
