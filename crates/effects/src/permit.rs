//! Leave to run one call.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use clark_policy::Words;
use clark_protocol::{Author, Effect, Input, TurnId};
use clark_sandbox::{Ending, Finished, Job, Kind, Terminal};
use clark_secrets::ExposeSecret;
use clark_undo::Step;
use jiff::Timestamp;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::gate::blocking;
use crate::instructing::Snapshot;
use crate::{Approval, Asking, Machine, Site, ToolError, confine};

/// What was checked.
pub(crate) struct Grant {
    pub arguments: Value,
    pub effects: Vec<Effect>,
    /// The files that they change.
    pub changed: Vec<PathBuf>,
    pub site: Site,
    pub what: String,
    pub digest: String,
    pub is_approved: bool,
    /// It is a call of an automation's run.
    pub is_mandated: bool,
    pub has_outside_text: bool,
}

/// It carries the arguments, so a tool cannot run with others than were checked.
#[derive(Clone)]
pub struct Permit(Arc<Leave>);

struct Leave {
    grant: Grant,
    asked: Input,
    origin: TurnId,
    words: Vec<Words>,
    deadline: Duration,
    stop: CancellationToken,
    machine: Arc<Machine>,
    hidden: Vec<PathBuf>,
    kept: Mutex<Vec<Step>>,
    ran_check: AtomicBool,
}

impl Permit {
    pub(crate) fn new(grant: Grant, asking: &Asking, machine: Arc<Machine>) -> Self {
        Self(Arc::new(Leave {
            grant,
            asked: asking.input.clone(),
            origin: asking.origin.clone(),
            words: asking.words.clone(),
            deadline: asking.deadline,
            stop: asking.stop.clone(),
            hidden: machine.hidden(),
            machine,
            kept: Mutex::default(),
            ran_check: AtomicBool::new(false),
        }))
    }

    pub fn arguments(&self) -> &Value {
        &self.0.grant.arguments
    }

    /// The request that led to the call.
    pub fn asked(&self) -> &Input {
        &self.0.asked
    }

    pub fn site(&self) -> &Site {
        &self.0.grant.site
    }

    pub fn effects(&self) -> &[Effect] {
        &self.0.grant.effects
    }

    pub fn persons_words(&self) -> Vec<&str> {
        self.0.words.iter().filter(|words| words.author == Author::Person).map(|words| &*words.text).collect()
    }

    pub fn has_outside_text(&self) -> bool {
        self.0.grant.has_outside_text
    }

    /// For a tool that finds, before it has changed anything, that the person must agree. It is called again if they do.
    /// Both are clauses.
    pub fn confirm(&self, what: String, reason: &str) -> Result<(), ToolError> {
        let (digest, reason) = (self.0.grant.digest.clone(), reason.into());
        let approval = Approval { what: self.redact(&what), reason, digest, spends_money: false, is_obscure: false };
        if self.0.grant.is_approved { Ok(()) } else { Err(ToolError::NeedsApproval(approval)) }
    }

    /// Whether the request is the person's alone, with no file, page or program that could have steered the model.
    pub fn is_unsteered(&self) -> bool {
        !self.0.grant.has_outside_text && self.0.words.iter().all(|words| words.author == Author::Person)
    }

    pub fn is_approved(&self) -> bool {
        self.0.grant.is_approved
    }

    /// A workspace may hold Clark's own folder, or a link's way to credentials.
    pub fn may_read(&self, path: &Path) -> bool {
        !self.0.hidden.iter().any(|hidden| path.starts_with(hidden))
    }

    pub fn redact(&self, text: &str) -> String {
        self.0.machine.vault.redact(text)
    }

    /// Ends on Stop, or at the deadline.
    pub async fn stopped(&self) {
        let _ = tokio::time::timeout(self.0.deadline, self.0.stop.cancelled()).await;
    }

    pub async fn run(&self, command: &str, cwd: &Path) -> Result<Finished, ToolError> {
        self.run_with_secrets(command, cwd, &[]).await
    }

    /// Each secret goes into this one command's environment, if every program in it may have it.
    pub async fn run_with_secrets(&self, command: &str, cwd: &Path, secrets: &[String]) -> Result<Finished, ToolError> {
        self.check_sandbox()?;
        let script = self.site().classify(command, cwd);
        let Leave { grant, hidden, machine, .. } = &*self.0;
        let mut guarded = if grant.has_outside_text { confine::guarded(grant, cwd) } else { Vec::new() };
        let mut plain = confine::plain(grant, hidden, command, cwd, &guarded, &machine.sandbox);
        // git sets a name or an upstream there, so it is checked afterwards instead.
        plain.read_only.retain(|path| !path.ends_with(".git/config"));
        // What is read-only to the command can have been changed only by the person, unless its folder was moved.
        guarded.retain(|path| !plain.read_only.contains(path) || path.ends_with(".git/hooks"));
        let mut job =
            Job { deadline: Some(self.0.deadline), ..confine::widened(plain, grant, &machine.sandbox).await? };
        // Programs are known by name, so a file in the workspace must not be able to stand in for one.
        let is_local = |program: &String| command.contains(&format!("/{program}"));
        if !secrets.is_empty() && (command.contains("PATH") || script.programs.iter().any(is_local)) {
            return Err(ToolError::Refused(
                "a secret goes only to an installed program, called by its bare name".into(),
            ));
        }
        for name in secrets {
            let (machine, name, programs) = (self.0.machine.clone(), name.clone(), script.programs.clone());
            job.env.push(blocking(move || secret_for(&machine, name, &programs)).await??);
        }
        self.0.ran_check.fetch_or(script.is_check, Relaxed);
        let snapshot = blocking(move || Snapshot::take(guarded)).await?;
        let finished = machine.sandbox.run(job, self.0.stop.clone()).await;
        let set_aside = blocking(move || snapshot.restore()).await?;
        let mut finished = finished.map_err(ToolError::because)?;
        for path in set_aside.iter().map(|path| self.site().shown(path)) {
            finished.stderr +=
                &format!("\nThe change to {path} was set aside as {path}.blocked: it needs the person's leave.");
        }
        if matches!(finished.ending, Ending::Stopped) { Err(ToolError::Stopped) } else { Ok(finished) }
    }

    /// It outlives this call, so it gets nothing that was granted for one: no open network, no credentials.
    pub async fn terminal(&self, command: &str, cwd: &Path) -> Result<Terminal, ToolError> {
        self.check_sandbox()?;
        let Leave { grant, hidden, machine, .. } = &*self.0;
        if grant.is_mandated {
            return Err(ToolError::Refused("an automation leaves nothing running, so use a command that ends".into()));
        }
        // Outside text may come while it runs.
        let job = confine::plain(grant, hidden, command, cwd, &confine::guarded(grant, cwd), &machine.sandbox);
        self.0.machine.sandbox.terminal(job, self.0.stop.clone()).await.map_err(ToolError::because)
    }

    fn check_sandbox(&self) -> Result<(), ToolError> {
        let is_allowed = self.0.grant.is_approved || self.0.machine.sandbox.kind() != Kind::None;
        if is_allowed { Ok(()) } else { Err(ToolError::Refused("there is no sandbox, and it was not approved".into())) }
    }

    /// Takes the undo copies of paths that the call is about to change.
    pub async fn keep(&self, paths: Vec<PathBuf>) -> Result<(), ToolError> {
        if paths.is_empty() {
            return Ok(());
        }
        let leave = self.0.clone();
        let keep = move || leave.machine.undo.keep(leave.origin.as_str(), &leave.grant.what, &paths, Timestamp::now());
        let step = blocking(keep)
            .await?
            .map_err(|error| ToolError::Refused(format!("no copy could be kept for Undo: {error}")))?;
        self.0.kept.lock().unwrap_or_else(PoisonError::into_inner).push(step);
        Ok(())
    }

    pub(crate) async fn keep_planned(&self) -> Result<(), ToolError> {
        self.keep(self.0.grant.changed.clone()).await
    }

    pub(crate) fn changed(&self) -> &[PathBuf] {
        &self.0.grant.changed
    }

    pub(crate) fn origin(&self) -> &TurnId {
        &self.0.origin
    }

    pub(crate) async fn seal(&self) -> Result<(), ToolError> {
        let steps = std::mem::take(&mut *self.0.kept.lock().unwrap_or_else(PoisonError::into_inner));
        if steps.is_empty() {
            return Ok(());
        }
        let machine = self.0.machine.clone();
        blocking(move || steps.into_iter().try_for_each(|step| machine.undo.seal(step)))
            .await?
            .map_err(ToolError::because)
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.0.stop.is_cancelled()
    }

    pub(crate) fn ran_check(&self) -> bool {
        self.0.ran_check.load(Relaxed)
    }
}

fn secret_for(machine: &Machine, name: String, programs: &[String]) -> Result<(String, String), ToolError> {
    let unknown = || ToolError::Refused(format!("there is no secret called {name}"));
    let about =
        machine.vault.list().map_err(ToolError::because)?.into_iter().find(|it| it.name == name).ok_or_else(unknown)?;
    if programs.is_empty() || !programs.iter().all(|program| about.programs.contains(program)) {
        return Err(ToolError::Refused(format!(
            "{name} is only for a command of nothing but {}",
            about.programs.join(" or ")
        )));
    }
    let value = machine.vault.value(&name).map_err(ToolError::because)?.ok_or_else(unknown)?;
    Ok((name, value.expose_secret().to_owned()))
}
