//! Preflight, policy, guardrail, run, audit, in that order.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use clark_policy::{Bounds, Decision, Mandate, Rules, Situation, Verdict, Words};
use clark_protocol::{Category, Effect, Input, Target, TurnId, Verb};
use clark_store::{Basis, Entry, Outcome, Store};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio_util::sync::CancellationToken;

use crate::changes::{changed_path, changed_paths};
use crate::permit::{Grant, Permit};
use crate::{
    Case, Judge, Machine, Overseer, Reach, Site, Tool, ToolError, check_workspace, guardrail, project_around, real,
};

/// What the person has set. It is asked at every call.
pub trait Limits: Send + Sync {
    fn rules(&self) -> Rules {
        Rules::default()
    }

    fn guardrails(&self) -> Vec<String> {
        Vec::new()
    }

    fn workspaces(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    fn tasks_at_once(&self) -> usize {
        3
    }
}

/// Who wants a call, and on what grounds.
pub struct Asking<'a> {
    pub input: &'a Input,
    /// Of this request and those that it carries on, oldest first.
    pub words: Vec<Words>,
    /// Where the person ran `clark ask`.
    pub folder: Option<PathBuf>,
    /// All the outside text in the context.
    pub outside: Option<String>,
    /// The digest that the person has just approved.
    pub approved: Option<String>,
    pub deadline: Duration,
    /// Ends this request's work. Stopping everything does too.
    pub stop: CancellationToken,
    /// Ends only the wait before a call.
    pub interrupt: CancellationToken,
    /// The first turn of the request. Undo takes back all that it and those that follow it changed.
    pub origin: TurnId,
    pub judge: Option<&'a dyn Judge>,
}

/// A call that waits for the person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    /// The real effects, as a clause in the host's words.
    pub what: String,
    pub reason: String,
    /// Of the tool, its arguments and its effects, so that the approval fits no other call.
    pub digest: String,
    pub spends_money: bool,
    /// Its effects could not all be worked out, so the person has to be given the command itself.
    pub is_obscure: bool,
}

/// What a call that ran shows about a goal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub succeeded: bool,
    /// It did more than read.
    pub acts: bool,
    /// It may have changed what tests would find.
    pub edits: bool,
    /// It ran tests or a build, and their failure would have been its own.
    pub is_check: bool,
}

impl Evidence {
    pub const REFUSED: Self = Self { succeeded: false, acts: true, edits: false, is_check: false };
}

pub struct Gate {
    store: Store,
    pub limits: Arc<dyn Limits>,
    pub machine: Arc<Machine>,
    everything: Mutex<CancellationToken>,
}

impl Gate {
    pub fn new(store: Store, limits: Arc<dyn Limits>, machine: Machine) -> Self {
        Self { store, limits, machine: Arc::new(machine), everything: Mutex::default() }
    }

    /// For a request that begins now.
    pub fn stop_signal(&self) -> CancellationToken {
        self.everything.lock().unwrap_or_else(PoisonError::into_inner).child_token()
    }

    /// Ends the work of every request so far, with all its processes.
    pub fn stop_everything(&self) {
        std::mem::take(&mut *self.everything.lock().unwrap_or_else(PoisonError::into_inner)).cancel();
    }

    pub fn site(&self, folder: Option<&Path>) -> Site {
        let home = self.machine.home.clone();
        let own = real(&home.join("Clark"));
        let folder = folder.map(real).and_then(|folder| Some((project_around(&folder, &home)?, folder)));
        let added = self.limits.workspaces().into_iter().map(|folder| real(&folder));
        let mut workspaces = vec![own.clone()];
        for workspace in folder.iter().map(|(project, _)| project.clone()).chain(added) {
            if !workspaces.contains(&workspace) && check_workspace(&workspace, &home).is_ok() {
                workspaces.push(workspace);
            }
        }
        Site { cwd: folder.map_or(own, |(_, folder)| folder), workspaces, home }
    }

    /// The evidence is None if the call shows nothing either way.
    pub async fn call(
        &self,
        tool: &dyn Tool,
        arguments: Value,
        asking: Asking<'_>,
    ) -> (Result<String, ToolError>, Option<Evidence>) {
        self.call_under(None, tool, arguments, asking).await
    }

    /// With an overseer, its mandate takes the place of the request's words.
    pub async fn call_under(
        &self,
        overseer: Option<&dyn Overseer>,
        tool: &dyn Tool,
        arguments: Value,
        asking: Asking<'_>,
    ) -> (Result<String, ToolError>, Option<Evidence>) {
        let (result, evidence) = match self.admit(overseer.map(Overseer::mandate), tool, arguments, &asking).await {
            Ok((permit, entry)) => {
                let result = match overseer {
                    Some(overseer) => self.oversee(overseer, tool, permit.clone(), entry).await,
                    None => self.carry_out(tool, permit.clone(), entry).await,
                };
                let (effects, is_check) = (permit.effects(), permit.ran_check());
                let acts = is_check || effects.iter().any(|it| it.category != Category::Read && it.verb != Verb::Use);
                let evidence = Evidence { succeeded: result.is_ok(), acts, edits: effects.iter().any(edits), is_check };
                (
                    result,
                    Some(evidence).filter(|_| {
                        permit.effects().iter().any(|effect| effect.verb != Verb::Use) || tool.reads_outside()
                    }),
                )
            }
            Err(refusal @ ToolError::Refused(_)) => (Err(refusal), Some(Evidence::REFUSED)),
            Err(other) => (Err(other), None),
        };
        let machine = self.machine.clone();
        let redact = move || match result {
            Ok(text) => Ok(machine.vault.redact(&text)),
            Err(ToolError::Failed(text)) => Err(ToolError::Failed(machine.vault.redact(&text))),
            Err(other) => Err(other),
        };
        let result = blocking(redact).await.flatten();
        (result, evidence)
    }

    async fn admit(
        &self,
        mandate: Option<&Mandate>,
        tool: &dyn Tool,
        arguments: Value,
        asking: &Asking<'_>,
    ) -> Result<(Permit, Entry), ToolError> {
        let site = self.site(asking.folder.as_deref());
        // It is made when it is first needed. With no home to write in, only the tools that need it fail.
        let make_own = || drop(std::fs::create_dir_all(&site.workspaces[0]));
        if tool.reads_outside() || tool.runs_commands() {
            make_own();
        }
        let mut effects = tool.plan(&arguments, &site)?;
        if effects.iter().any(|effect| changed_path(effect).is_some()) {
            make_own();
        }
        let digest = Sha256::digest(json!([tool.spec().name, arguments, effects, site.cwd]).to_string());
        let digest: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        let (machine, planned) = (self.machine.clone(), effects.clone());
        let look = move || {
            let paths = changed_paths(&planned);
            (!paths.is_empty() && machine.undo.can_keep(&paths), paths)
        };
        let (is_undoable, changed) = blocking(look).await?;
        effects.iter_mut().for_each(|effect| effect.is_undoable = is_undoable && changed_path(effect).is_some());

        let bounds = self.bounds(&site);
        let situation = Situation {
            rules: &self.limits.rules(),
            words: &asking.words,
            bounds: &bounds,
            outside: asking.outside.as_deref(),
            is_unsandboxed_command: tool.runs_commands() && self.machine.sandbox.kind() == clark_sandbox::Kind::None,
        };
        let categories = clark_policy::categories(&effects, &situation);
        let mut decision = match mandate {
            Some(mandate) => mandate.decide(&effects, &situation),
            None => clark_policy::decide(&effects, &situation),
        };
        if situation.rules.deny_all && tool.runs_commands() {
            decision =
                decision.narrowed_by(Decision { verdict: Verdict::Deny, reason: "commands are switched off".into() });
        }
        if decision.verdict == Verdict::Run && situation.outside.is_some() && lends_to_a_stranger(&effects) {
            let reason = "an unknown program would get the network too, so run it as a command of its own".into();
            decision = Decision { verdict: Verdict::Deny, reason };
        }
        if decision.verdict != Verdict::Deny
            && let Some(ruling) = self.guardrail(&effects, &categories, &bounds, asking).await
        {
            decision = decision.narrowed_by(ruling);
        }

        let is_approved = asking.approved.as_ref() == Some(&digest);
        let what = self.machine.vault.redact(&clark_policy::describe(&effects, &bounds));
        let spends_money = categories.contains(&Category::Financial);
        let is_obscure = effects.iter().any(|effect| effect.verb == Verb::Obscure) || lends_to_a_stranger(&effects);
        let basis = if is_approved { Basis::Approved } else { Basis::Unasked };
        let entry = Entry { turn: asking.input.turn.clone(), tool: tool.spec().name.clone(), categories, basis };
        let (outcome, refusal) = match decision {
            _ if asking.stop.is_cancelled() => (Outcome::Stopped, ToolError::Stopped),
            Decision { verdict: Verdict::Deny, reason } => (Outcome::Refused, ToolError::Refused(reason)),
            Decision { verdict: Verdict::Ask, reason } if !is_approved => {
                (Outcome::Asked, ToolError::NeedsApproval(Approval { what, reason, digest, spends_money, is_obscure }))
            }
            Decision { .. } => {
                let grant = Grant {
                    arguments,
                    effects,
                    changed,
                    site,
                    what,
                    digest,
                    is_approved,
                    is_mandated: mandate.is_some(),
                    has_outside_text: asking.outside.is_some(),
                };
                return Ok((Permit::new(grant, asking, self.machine.clone()), entry));
            }
        };
        note(self.store.audit(entry, outcome).await);
        Err(refusal)
    }

    /// None if there is nothing to judge. Reads, and Clark's own abilities, are not judged.
    async fn guardrail(
        &self,
        effects: &[Effect],
        categories: &[Category],
        bounds: &Bounds,
        asking: &Asking<'_>,
    ) -> Option<Decision> {
        let rules = self.limits.guardrails();
        let judged = effects
            .iter()
            .filter(|it| it.category.is_risky() || (it.category != Category::Read && it.verb != Verb::Use));
        let in_words = |effect: &Effect| {
            let is_repository = changed_path(effect).is_some_and(|path| path.join(".git").exists());
            let fact = if is_repository { " (a git repository)" } else { "" };
            format!("{}{fact}", clark_policy::describe(std::slice::from_ref(effect), bounds))
        };
        let case = Case { rules: &rules, effects: judged.filter(|_| !rules.is_empty()).map(in_words).collect() };
        if case.effects.is_empty() {
            return None;
        }
        // Judging can take long enough for the person to say "stop".
        let Some(opinion) = asking.interrupt.run_until_cancelled(async { asking.judge?.judge(&case).await }).await
        else {
            return Some(Decision { verdict: Verdict::Deny, reason: "the person interrupted".into() });
        };
        Some(guardrail::ruling(&case, opinion, categories.iter().any(|category| category.is_risky())))
    }

    async fn oversee(
        &self,
        overseer: &dyn Overseer,
        tool: &dyn Tool,
        permit: Permit,
        entry: Entry,
    ) -> Result<String, ToolError> {
        let mut paths = permit.changed().to_vec();
        // A program of which nothing more is known can write wherever the sandbox lets it.
        if tool.runs_commands()
            && permit.effects().iter().any(|it| it.category != Category::Read && changed_path(it).is_none())
        {
            paths.extend_from_slice(&permit.site().workspaces);
        }
        let is_remote =
            entry.categories.iter().any(|it| matches!(it, Category::ExternalWrite | Category::Communication));
        overseer.begins(Reach { paths, is_remote }).await?;
        let result = self.carry_out(tool, permit, entry).await;
        note(overseer.ended().await);
        result
    }

    /// The undo copy and the ledger's entry are durable before the effect starts, or it does not run.
    async fn carry_out(&self, tool: &dyn Tool, permit: Permit, entry: Entry) -> Result<String, ToolError> {
        let reaches_out = tool.runs_commands() || permit.effects().iter().any(|effect| effect.verb == Verb::Fetch);
        if !reaches_out && entry.categories.iter().all(|category| *category == Category::Read) {
            return tool.run(permit).await;
        }
        let begun = async {
            permit.keep_planned().await?;
            Ok(self.store.begin_effect(entry).await?)
        };
        let begun = match begun.await {
            Err(_) if tool.is_urgent() => return tool.run(permit).await,
            Err(error) => return permit.seal().await.and(Err(error)),
            Ok(begun) => begun,
        };
        let lasting = |it: &&Effect| {
            it.category != Category::Read && !matches!(it.verb, Verb::Use | Verb::Widen) && changed_path(it).is_none()
        };
        let lasting: Vec<_> = permit.effects().iter().filter(lasting).cloned().collect();
        if !lasting.is_empty() {
            let what = clark_policy::describe(&lasting, &self.bounds(permit.site()));
            let (machine, group) = (self.machine.clone(), permit.origin().to_string());
            note(blocking(move || machine.undo.cannot(&group, &machine.vault.redact(&what), Timestamp::now())).await?);
        }
        let result = tool.run(permit.clone()).await;
        let outcome = match result {
            Ok(_) => Outcome::Succeeded,
            Err(ToolError::NeedsApproval(_)) => Outcome::Asked,
            Err(_) if permit.is_stopped() => Outcome::Stopped,
            Err(_) => Outcome::Failed,
        };
        // The effect has happened either way; an entry left open only means that it is never retried.
        note(self.store.end_effect(begun, outcome).await);
        note(permit.seal().await);
        result
    }

    fn bounds(&self, site: &Site) -> Bounds {
        let Site { cwd, workspaces, home } = site.clone();
        Bounds { cwd, workspaces, home, hidden: self.machine.hidden() }
    }
}

fn note(recorded: Result<(), impl std::fmt::Display>) {
    if let Err(error) = recorded {
        tracing::warn!(%error, "an effect's record is incomplete");
    }
}

/// Whether it may change what tests would find. Committing and pushing do not.
fn edits(effect: &Effect) -> bool {
    let runs_something = effect.verb == Verb::Run && !matches!(effect.target, Target::Within { .. });
    effect.category != Category::Read && (runs_something || changed_path(effect).is_some())
}

/// The network and credentials are lent to a whole command, and so to a script that outside text may have chosen.
fn lends_to_a_stranger(effects: &[Effect]) -> bool {
    let is_unknown =
        |it: &Effect| it.verb == Verb::Run && it.category != Category::Read && matches!(it.target, Target::Named(_));
    clark_policy::needs(effects).network && effects.iter().any(is_unknown)
}

pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, ToolError> {
    tokio::task::spawn_blocking(work).await.map_err(ToolError::because)
}
