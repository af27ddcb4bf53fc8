//! Ending every process that a command started.

use std::io::{self, Read};
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};

use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, wait};

use crate::Ending;

/// The tree under a shell, which dies when this is dropped.
pub(super) struct Tree {
    shell: Pid,
}

pub(super) fn spawn(mut command: Command) -> io::Result<Tree> {
    // Orphans then become this process's children, whatever session they have moved to.
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    let shell = command.spawn().map_err(|error| io::Error::other(format!("bash did not start: {error}")))?;
    Ok(Tree { shell: Pid::from_child(&shell) })
}

impl Tree {
    /// Waits until the shell ends, which it is made to when the daemon's end of `channel` closes.
    pub fn wait(self, channel: &UnixStream) -> io::Result<Ending> {
        let living = Arc::new(Mutex::new(Some(self.shell)));
        let (mut channel, watched) = (channel.try_clone()?, living.clone());
        std::thread::Builder::new().spawn(move || {
            let _ = channel.read_exact(&mut [0]);
            if let Some(shell) = *watched.lock().unwrap_or_else(PoisonError::into_inner) {
                let _ = kill_process(shell, Signal::KILL);
            }
        })?;
        loop {
            match wait(WaitOptions::empty()) {
                Ok(Some((pid, status))) if pid == self.shell => {
                    *living.lock().unwrap_or_else(PoisonError::into_inner) = None;
                    return Ok(status.exit_status().map_or(Ending::Killed, Ending::Exited));
                }
                Ok(_) | Err(Errno::INTR) => {}
                Err(error) => return Err(error.into()),
            }
        }
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        let _ = kill_process_group(self.shell, Signal::KILL);
        // The exit of a namespace's first process kills the rest at once.
        if rustix::process::getpid().is_init() {
            return;
        }
        // Only children are signalled: their numbers cannot be reused until they are reaped here. Each death hands
        // over the next generation.
        while let Ok(reaped) = wait(WaitOptions::NOHANG) {
            if reaped.is_none() {
                let killed = children().filter(|&child| kill_process(child, Signal::KILL).is_ok()).count();
                if killed == 0 {
                    return;
                }
                let _ = wait(WaitOptions::empty());
            }
        }
    }
}

fn children() -> impl Iterator<Item = Pid> {
    let own = std::process::id().to_string();
    std::fs::read_dir("/proc").into_iter().flatten().filter_map(move |entry| {
        let entry = entry.ok()?;
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        // The name before the parent's number is the process's to choose, brackets and invalid text included.
        (String::from_utf8_lossy(&stat).rsplit_once(')')?.1.split_whitespace().nth(1)? == own).then_some(pid)
    })
}
