//! The daemon's side of one command: starting its helper and seeing it out.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use rustix::io::FdFlags;
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt, Interest};
use tokio::net::UnixStream;
use tokio::process::{Child, ChildStderr, ChildStdout, Command};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::bubblewrap::{self, PlaceholderUsers, Placeholders};
use crate::channel::{HELPER_ARGUMENT, MOST_DESCRIPTORS, Plan, receive_descriptors};
use crate::environment::Surroundings;
use crate::layout::{Access, real};
use crate::proxy::Proxy;
use crate::registries::{Endpoint, Registries};
use crate::{Ending, Job, Kind, SandboxError};

/// How long a helper gets to end its tree before it is killed itself.
const GRACE: Duration = Duration::from_millis(1500);
/// Output ends with the tree, unless a process outside it has been handed the pipe.
const DRAIN: Duration = Duration::from_millis(300);

/// What is the same for every command.
#[derive(Clone)]
pub(crate) struct Host {
    pub helper: PathBuf,
    pub caches: PathBuf,
    pub home: PathBuf,
    pub variables: BTreeMap<String, String>,
    pub placeholders: PlaceholderUsers,
}

impl Host {
    /// In lower or upper case, as proxy and npm variables come in both.
    pub fn variable(&self, name: &str) -> Option<&str> {
        let spellings = [name.to_lowercase(), name.to_owned()];
        spellings.iter().filter_map(|name| self.variables.get(name)).map(String::as_str).find(|value| !value.is_empty())
    }

    /// The path in a variable, or else `usual`, from the home folder.
    pub fn path(&self, variable: &str, usual: impl AsRef<Path>) -> PathBuf {
        self.home.join(self.variable(variable).map_or(usual.as_ref(), Path::new))
    }
}

pub(crate) struct Streams {
    pub input: Stdio,
    pub output: Stdio,
    pub errors: Stdio,
}

pub(crate) struct Outcome {
    /// `None` when the command never started; the reason is then in its output.
    pub ending: Option<Ending>,
    pub blocked: Vec<String>,
}

struct Prepared {
    plan: Vec<u8>,
    proxy: Arc<Proxy>,
    _scratch: TempDir,
    _placeholders: Placeholders,
}

pub(crate) struct Running {
    helper: Child,
    channel: UnixStream,
    deadline: Option<Duration>,
    prepared: Prepared,
}

impl Running {
    /// Starts the helper, which runs nothing until [`Self::supervise`] sends it the plan.
    pub async fn start(host: &Host, kind: Kind, job: Job, streams: Streams) -> Result<Self, SandboxError> {
        let (host, deadline) = (host.clone(), job.deadline);
        let (mut command, prepared) = tokio::task::spawn_blocking(move || prepare(&host, kind, job)).await??;
        let (channel, theirs) = std::os::unix::net::UnixStream::pair()?;
        channel.set_nonblocking(true)?;
        command.arg(HELPER_ARGUMENT).arg(theirs.as_raw_fd().to_string());
        command.stdin(streams.input).stdout(streams.output).stderr(streams.errors);
        // SAFETY: the closure makes two system calls and allocates nothing.
        unsafe {
            command.pre_exec(move || {
                // Away from the daemon's terminal, and from signals to its group that would orphan the tree.
                rustix::process::setsid()?;
                Ok(rustix::io::fcntl_setfd(&theirs, FdFlags::empty())?)
            });
        }
        let helper = command
            .spawn()
            .map_err(|error| SandboxError::Start(format!("{}: {error}", command.as_std().get_program().display())))?;
        Ok(Self { helper, channel: UnixStream::from_std(channel)?, deadline, prepared })
    }

    pub fn pipes(&mut self) -> (Option<ChildStdout>, Option<ChildStderr>) {
        (self.helper.stdout.take(), self.helper.stderr.take())
    }

    /// Returns once the whole tree is dead. `reading` takes the command's output meanwhile.
    pub async fn supervise(mut self, stop: CancellationToken, reading: impl Future<Output = ()>) -> Outcome {
        let dead = CancellationToken::new();
        let ending = async {
            let ending = self.until_dead(stop).await;
            dead.cancel();
            ending
        };
        let reading = async {
            let mut reading = std::pin::pin!(reading);
            if dead.run_until_cancelled(&mut reading).await.is_none() {
                let _ = timeout(DRAIN, reading).await;
            }
        };
        let (ending, ()) = tokio::join!(ending, reading);
        let blocked = self.prepared.proxy.blocked();
        // A large temporary folder takes a while to remove, and Stop must not wait for it.
        let _ = timeout(DRAIN, tokio::task::spawn_blocking(move || drop(self.prepared))).await;
        Outcome { ending, blocked }
    }

    async fn until_dead(&mut self, stop: CancellationToken) -> Option<Ending> {
        let deadline = self.deadline.unwrap_or(Duration::MAX);
        let ending = tokio::select! {
            biased;
            () = stop.cancelled() => Some(Ending::Stopped),
            ending = timeout(deadline, self.converse()) => ending.map_or(Some(Ending::TimedOut), Result::ok),
        };
        let _ = self.channel.shutdown().await;
        if timeout(GRACE, self.helper.wait()).await.is_err() {
            let _ = self.helper.start_kill();
        }
        ending
    }

    async fn converse(&mut self) -> io::Result<Ending> {
        self.channel.write_all(&self.prepared.plan).await?;
        let mut servers = JoinSet::new();
        for listener in self.channel.async_io(Interest::READABLE, || receive_descriptors(&self.channel)).await? {
            servers.spawn(self.prepared.proxy.clone().serve(listener.into()));
        }
        let mut ending = Vec::new();
        let _ = (&mut self.channel).take(64).read_to_end(&mut ending).await;
        Ok(serde_json::from_slice(&ending).unwrap_or(Ending::Killed))
    }
}

fn prepare(host: &Host, kind: Kind, job: Job) -> Result<(Command, Prepared), SandboxError> {
    let cwd = job.cwd.canonicalize().ok().filter(|cwd| cwd.is_dir()).ok_or(SandboxError::NoFolder(job.cwd.clone()))?;
    let job = Job { cwd, ..job };
    let owner_only = std::fs::Permissions::from_mode(0o700);
    let scratch =
        tempfile::Builder::new().prefix("clark-").permissions(owner_only).tempdir_in(real("/tmp".as_ref()))?;
    let registries = Registries::read(host);
    let proxy = Proxy::new(host, &registries, job.network);
    let Surroundings { variables, layout, agent } = Surroundings::prepare(host, &job, &registries, scratch.path())?;
    if layout.access(&job.cwd) == Access::Hidden {
        return Err(SandboxError::HiddenFolder(job.cwd));
    }
    let mut placeholders = Placeholders::new(host.placeholders.clone());
    let mut command = if kind == Kind::Bubblewrap {
        let mut bwrap = Command::from(bubblewrap::command(&layout, job.network, scratch.path(), &mut placeholders)?);
        bwrap.arg(real(&host.helper));
        bwrap
    } else {
        Command::new(real(&host.helper))
    };
    command.env_clear().envs(host.variables.get_key_value("LD_LIBRARY_PATH")).current_dir("/");
    let local: BTreeSet<_> = registries.endpoints.iter().filter_map(Endpoint::loopback).collect();
    let plan = Plan {
        kind,
        command: job.command,
        cwd: job.cwd,
        variables,
        layout,
        network: job.network,
        proxied: proxy.is_needed(),
        local_registries: local.into_iter().take(MOST_DESCRIPTORS - 1).collect(),
        agent,
    };
    let mut plan = serde_json::to_vec(&plan).map_err(io::Error::from)?;
    plan.push(b'\n');
    Ok((command, Prepared { plan, proxy: Arc::new(proxy), _scratch: scratch, _placeholders: placeholders }))
}
