//! Confinement on Linux: a system-call filter under both kinds, and Landlock where there are no namespaces.

mod attributes;
mod broker;
mod files;
mod filter;
mod sockets;

use std::io;
use std::net::SocketAddr;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::DumpableBehavior;

use super::tree::{self, Tree};
use crate::channel::{Plan, checked, receive_descriptors, send_descriptors};
use crate::{Kind, Network};
use broker::Broker;
use filter::Filters;
use sockets::Sockets;

/// What keeps a command's internet sockets in bounds.
#[derive(Clone, Copy, PartialEq)]
enum Internet {
    /// A network namespace does, or nothing needs to.
    Unfiltered,
    /// The command shares the machine's network, so the broker checks each connection.
    Brokered,
}

/// `reachable` are the loopback servers outside the tree that it may connect to.
pub(super) fn spawn_confined(mut command: Command, plan: &Plan, reachable: Vec<SocketAddr>) -> io::Result<Tree> {
    // The command can then neither trace the helper nor take its descriptors.
    rustix::process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    drop_capabilities()?;
    let internet = match (plan.kind, plan.network) {
        (Kind::Landlock, Network::Registries) => Internet::Brokered,
        _ => Internet::Unfiltered,
    };
    let mut ruleset = (plan.kind == Kind::Landlock).then(|| files::ruleset(&plan.layout)).transpose()?;
    let filters = Filters::new(plan.kind, internet).map_err(io::Error::other)?;
    let (ours, theirs) = UnixStream::pair()?;
    // SAFETY: the helper has one thread so far, so its fork may do anything.
    unsafe {
        command.pre_exec(move || {
            ruleset.take().map_or(Ok(()), files::enforce)?;
            send_descriptors(&theirs, &[filters.install()?.as_fd()])
        });
    }
    let tree = tree::spawn(command)?;
    let calls = receive_descriptors(&ours)?.pop().ok_or_else(|| io::Error::other("the filter has no listener"))?;
    let sockets = Sockets::new(internet, reachable, plan.agent.as_deref());
    Broker { calls, sockets, layout: plan.layout.clone() }.start()?;
    Ok(tree)
}

/// For a daemon that runs as root. With `no_new_privs`, which the filter sets, running a program brings none back.
fn drop_capabilities() -> io::Result<()> {
    const VERSION_3: u32 = 0x2008_0522;
    let (mut header, none) = ([VERSION_3, 0], [0_u32; 6]);
    // SAFETY: version 3 takes a header of two words and two sets of three.
    checked(unsafe { libc::syscall(libc::SYS_capset, header.as_mut_ptr(), none.as_ptr()) }).map(drop)
}
