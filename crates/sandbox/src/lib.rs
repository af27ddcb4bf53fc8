//! Running a command inside a kernel sandbox.
//!
//! Each command gets a helper process (`inner`) that confines it and outlives it. The helper holds one end of a
//! socket whose other end only the daemon has, and ends the whole tree when that closes, however that came about.

mod bubblewrap;
mod channel;
mod environment;
mod inner;
mod job;
mod launch;
mod layout;
mod output;
mod proxy;
mod registries;
pub mod seatbelt;
mod terminal;

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio_util::sync::CancellationToken;

pub use inner::helper_main;
pub use job::{Ending, Git, Job, Kind, Network, SandboxError};
pub use layout::{Access, Layout};
pub use output::Finished;
pub use terminal::Terminal;

use launch::{Host, Running, Streams};
use output::Tail;

const PROBE_DEADLINE: Duration = Duration::from_secs(10);

pub struct Sandbox {
    host: Host,
    candidates: Vec<Kind>,
    kind: Arc<OnceLock<Kind>>,
}

impl Sandbox {
    /// `helper` is an executable whose `main` first calls [`helper_main`]; `caches` is the sandbox's own folder.
    pub fn new(helper: PathBuf, caches: PathBuf, home: PathBuf) -> Self {
        let variables = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .collect();
        let candidates =
            if cfg!(target_os = "macos") { vec![Kind::Seatbelt] } else { vec![Kind::Bubblewrap, Kind::Landlock] };
        let host = Host { helper, caches, home, variables, placeholders: Arc::default() };
        Self { host, candidates, kind: Arc::default() }
    }

    /// Tries this kind alone.
    pub fn only(self, kind: Kind) -> Self {
        Self { candidates: vec![kind], kind: Arc::default(), ..self }
    }

    /// Takes these for the person's environment, in place of this process's.
    pub fn with_environment(mut self, variables: impl IntoIterator<Item = (String, String)>) -> Self {
        self.host.variables = variables.into_iter().collect();
        self
    }

    /// The first kind in which a trial command works. The first call blocks for that trial.
    pub fn kind(&self) -> Kind {
        *self.kind.get_or_init(|| detect(&self.host, &self.candidates))
    }

    /// Runs a command to its end. With [`Kind::None`] it is supervised but not confined.
    pub async fn run(&self, job: Job, stop: CancellationToken) -> Result<Finished, SandboxError> {
        run(&self.host, self.detected().await?, job, stop).await
    }

    /// Starts a command on a terminal of its own.
    pub async fn terminal(&self, job: Job, stop: CancellationToken) -> Result<Terminal, SandboxError> {
        Terminal::open(&self.host, self.detected().await?, job, stop).await
    }

    async fn detected(&self) -> Result<Kind, SandboxError> {
        let (kind, host, candidates) = (self.kind.clone(), self.host.clone(), self.candidates.clone());
        Ok(tokio::task::spawn_blocking(move || *kind.get_or_init(|| detect(&host, &candidates))).await?)
    }
}

fn detect(host: &Host, candidates: &[Kind]) -> Kind {
    // Connecting to the proxy exercises everything: the confinement, the system-call filter and its broker.
    let command = ": < /dev/tcp/127.0.0.1/${HTTP_PROXY##*:}".to_owned();
    let probe = Job { command, cwd: "/".into(), deadline: Some(PROBE_DEADLINE), ..Job::default() };
    let first_working = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?;
        candidates.iter().copied().find(|&kind| {
            runtime.block_on(run(host, kind, probe.clone(), CancellationToken::new())).is_ok_and(|end| end.succeeded())
        })
    };
    // The caller may be inside a runtime, where another cannot be entered.
    std::thread::scope(|scope| scope.spawn(first_working).join()).ok().flatten().unwrap_or(Kind::None)
}

async fn run(host: &Host, kind: Kind, job: Job, stop: CancellationToken) -> Result<Finished, SandboxError> {
    let stop = stop.child_token();
    let _stop_when_dropped = stop.clone().drop_guard();
    let streams = Streams { input: Stdio::null(), output: Stdio::piped(), errors: Stdio::piped() };
    let mut running = Running::start(host, kind, job, streams).await?;
    let (output, errors) = running.pipes();
    // A task of its own, so that cleaning up still follows the tree's death when this future is dropped.
    let finishing = tokio::spawn(async move {
        let (mut stdout, mut stderr) = (Tail::default(), Tail::default());
        let reading = async {
            tokio::join!(stdout.fill(output), stderr.fill(errors));
        };
        let outcome = running.supervise(stop, reading).await;
        let (stdout, stderr) = (stdout.into_text(), stderr.into_text());
        match outcome.ending {
            Some(ending) => Ok(Finished { ending, stdout, stderr, blocked: outcome.blocked }),
            None => Err(SandboxError::Start(stderr.trim().to_owned())),
        }
    });
    finishing.await?
}
