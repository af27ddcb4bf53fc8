//! The helper process: it stays outside the command's confinement, and ends the command's tree.

#[cfg(target_os = "linux")]
mod linux;
mod tree;

use std::io::{self, BufRead, BufReader, IsTerminal};
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::{AsFd, FromRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::channel::{HELPER_ARGUMENT, Plan, checked, send_descriptors};
use crate::{Kind, Network, seatbelt};

const LOOPBACK_NAMES: &str = "localhost,127.0.0.1,::1,0.0.0.0";

/// Returns at once unless this process was started as the sandbox's helper. Call it before any thread is started.
pub fn helper_main() {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_none_or(|first| first != HELPER_ARGUMENT) {
        return;
    }
    let descriptor = arguments.next().and_then(|number| number.to_str()?.parse().ok());
    let result = adopt(descriptor).and_then(serve);
    if let Err(error) = &result {
        eprintln!("sandbox: {error}");
    }
    std::process::exit(i32::from(result.is_err()));
}

/// Takes the daemon's socket, and keeps it and whatever else was inherited from the command.
fn adopt(descriptor: Option<RawFd>) -> io::Result<UnixStream> {
    let listed = std::fs::read_dir("/dev/fd")?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    let mut inherited: Vec<RawFd> = listed.filter(|&number| number > 2).collect();
    // SAFETY: setting a flag touches no memory, and fails on a number that is not open.
    inherited.retain(|&number| unsafe { libc::fcntl(number, libc::F_SETFD, libc::FD_CLOEXEC) } == 0);
    let descriptor = descriptor.filter(|number| inherited.contains(number));
    let descriptor = descriptor.ok_or_else(|| io::Error::other("only Clark itself starts the helper"))?;
    // SAFETY: it is open, and nothing else in this process knows of it.
    Ok(unsafe { UnixStream::from_raw_fd(descriptor) })
}

fn serve(channel: UnixStream) -> io::Result<()> {
    let mut line = String::new();
    if BufReader::new(&channel).read_line(&mut line)? == 0 {
        return Ok(());
    }
    let plan: Plan = serde_json::from_str(&line)?;
    let mut command = shell(&plan);
    let mut listeners = Vec::new();
    if plan.kind == Kind::Bubblewrap && plan.network == Network::Registries {
        // One that cannot be bound, such as a low port, is still reachable through the proxy.
        listeners.extend(plan.local_registries.iter().filter_map(|address| TcpListener::bind(address).ok()));
    }
    let mut reachable = plan.local_registries.clone();
    if plan.proxied {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let address = listener.local_addr()?;
        for name in ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"] {
            command.env(name, format!("http://{address}"));
        }
        // Cargo would otherwise prefer a proxy in git's settings.
        command.env("CARGO_HTTP_PROXY", format!("http://{address}"));
        command.env("NO_PROXY", LOOPBACK_NAMES).env("no_proxy", LOOPBACK_NAMES);
        reachable.push(address);
        listeners.push(listener);
    }
    let shell = match plan.kind {
        #[cfg(target_os = "linux")]
        Kind::Bubblewrap | Kind::Landlock => linux::spawn_confined(command, &plan, reachable),
        #[cfg(not(target_os = "linux"))]
        Kind::Bubblewrap | Kind::Landlock => Err(io::ErrorKind::Unsupported.into()),
        Kind::Seatbelt | Kind::None => tree::spawn(command),
    }?;
    // A failure to send means that the daemon is gone, which the tree's watch will notice.
    let _ = send_descriptors(&channel, &listeners.iter().map(AsFd::as_fd).collect::<Vec<_>>());
    drop(listeners);
    let ending = shell.wait(&channel)?;
    let _ = serde_json::to_writer(&channel, &ending);
    Ok(())
}

fn shell(plan: &Plan) -> Command {
    // Not looked up on the job's `PATH`, unless the system keeps it nowhere else.
    let bash = if std::path::Path::new("/bin/bash").exists() { "/bin/bash" } else { "bash" };
    let mut command = if plan.kind == Kind::Seatbelt {
        let mut command = Command::new("/usr/bin/sandbox-exec");
        command.arg("-p").arg(seatbelt::profile(&plan.layout, plan.network, plan.agent.as_deref())).arg(bash);
        command
    } else {
        Command::new(bash)
    };
    command
        .args(["-o", "pipefail", "-c", "--", &plan.command])
        .current_dir(&plan.cwd)
        .env_clear()
        .envs(&plan.variables);
    let on_terminal = io::stdin().is_terminal();
    // SAFETY: the closure makes only system calls, and the request takes no pointer.
    unsafe {
        command.pre_exec(move || {
            // A session of its own, so that neither Ctrl-C nor `kill 0` reaches the helper.
            rustix::process::setsid()?;
            if on_terminal {
                checked(libc::ioctl(0, libc::TIOCSCTTY as _, 0))?;
            }
            Ok(())
        });
    }
    command
}
