//! A command on a pseudo-terminal, and its screen.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::io::{self, Read, Write};
use std::num::NonZeroU16;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::channel::checked;
use crate::launch::{Host, Running, Streams};
use crate::{Ending, Job, Kind, SandboxError};

const ROWS: NonZeroU16 = NonZeroU16::new(24).unwrap();
const COLUMNS: NonZeroU16 = NonZeroU16::new(100).unwrap();
const QUEUED_WRITES: usize = 64;
const LONGEST_WRITE: usize = 64 * 1024;

/// Dropping it ends the command's whole tree.
pub struct Terminal {
    state: Arc<Shared>,
    keys: mpsc::Sender<String>,
    _stop_when_dropped: DropGuard,
}

struct Shared {
    state: Mutex<State>,
    changed: watch::Sender<()>,
}

struct State {
    parser: vt100::Parser,
    ending: Option<Ending>,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.lock());
        self.changed.send_replace(());
    }
}

impl Terminal {
    pub(crate) async fn open(
        host: &Host,
        kind: Kind,
        mut job: Job,
        stop: CancellationToken,
    ) -> Result<Self, SandboxError> {
        job.env.insert(0, ("TERM".to_owned(), "xterm-256color".to_owned()));
        let (ours, theirs) = open_pair()?;
        // SAFETY: the file owns its descriptor, and is never replaced while it is registered.
        let ours = unsafe { AsyncFd::register(ours) }.map_err(io::Error::from)?;
        let streams =
            Streams { input: theirs.try_clone()?.into(), output: theirs.try_clone()?.into(), errors: theirs.into() };
        let running = Running::start(host, kind, job, streams).await?;
        let state = Mutex::new(State { parser: vt100::Parser::new(ROWS, COLUMNS, 0), ending: None });
        let shared = Arc::new(Shared { state, changed: watch::Sender::new(()) });
        let (keys, typed) = mpsc::channel(QUEUED_WRITES);
        let stop = stop.child_token();
        let terminal = Self { state: shared.clone(), keys, _stop_when_dropped: stop.clone().drop_guard() };
        tokio::spawn(async move {
            let relaying = async {
                tokio::select! {
                    () = show(&ours, &shared) => {}
                    () = type_keys(&ours, typed) => {}
                }
            };
            let outcome = running.supervise(stop, relaying).await;
            shared.change(|state| state.ending = Some(outcome.ending.unwrap_or(Ending::Killed)));
        });
        Ok(terminal)
    }

    /// Queues keys, control characters included, without waiting for the program to read them.
    pub fn write(&self, keys: &str) -> Result<(), SandboxError> {
        if keys.len() > LONGEST_WRITE {
            return Err(SandboxError::TerminalFull);
        }
        self.keys.try_send(keys.to_owned()).map_err(|error| match error {
            mpsc::error::TrySendError::Full(_) => SandboxError::TerminalFull,
            mpsc::error::TrySendError::Closed(_) => SandboxError::TerminalEnded,
        })
    }

    /// The text of the 24 by 100 screen.
    pub fn screen(&self) -> String {
        let rows: Vec<_> = self.state.lock().parser.screen().rows(0, COLUMNS.get()).collect();
        rows.join("\n").trim_end().to_owned()
    }

    /// Marked whenever the screen or the ending changes.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.state.changed.subscribe()
    }

    pub fn ending(&self) -> Option<Ending> {
        self.state.lock().ending
    }
}

async fn show(terminal: &AsyncFd<File>, shared: &Shared) {
    let mut buffer = vec![0; 8192];
    while let Ok(count @ 1..) = terminal.async_io(Interest::READABLE, |mut file| file.read(&mut buffer)).await {
        shared.change(|state| state.parser.process(&buffer[..count]));
        tokio::task::yield_now().await;
    }
}

/// Ends only with the `Terminal`, so that a failed write does not cut the last output short.
async fn type_keys(terminal: &AsyncFd<File>, mut typed: mpsc::Receiver<String>) {
    while let Some(keys) = typed.recv().await {
        let mut rest = keys.as_bytes();
        while let Ok(count @ 1..) = terminal.async_io(Interest::WRITABLE, |mut file| file.write(rest)).await {
            rest = &rest[count..];
        }
    }
}

/// Unlike `openpty`, this never leaves a descriptor that another thread's child could inherit.
fn open_pair() -> io::Result<(File, File)> {
    /// `ptsname` answers in a static buffer.
    static NAMING: Mutex<()> = Mutex::new(());
    let open =
        |path: &Path, flags| File::options().read(true).write(true).custom_flags(libc::O_NOCTTY | flags).open(path);
    let ours = open("/dev/ptmx".as_ref(), libc::O_NONBLOCK)?;
    let _naming = NAMING.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: the descriptor is open, and the name is checked for null and copied under the lock.
    let name = unsafe {
        checked(libc::grantpt(ours.as_raw_fd()))?;
        checked(libc::unlockpt(ours.as_raw_fd()))?;
        let name = libc::ptsname(ours.as_raw_fd());
        if name.is_null() {
            return Err(io::Error::last_os_error());
        }
        PathBuf::from(OsStr::from_bytes(CStr::from_ptr(name).to_bytes()))
    };
    let theirs = open(&name, 0)?;
    let size = libc::winsize { ws_row: ROWS.get(), ws_col: COLUMNS.get(), ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: the request reads one `winsize`.
    checked(unsafe { libc::ioctl(theirs.as_raw_fd(), libc::TIOCSWINSZ, &size) })?;
    Ok((ours, theirs))
}
