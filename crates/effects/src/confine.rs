//! From what the gate granted to what the sandbox allows.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clark_protocol::{Category, Target};
use clark_sandbox::{Git, Job, Kind, Network, Sandbox};
use tokio_util::sync::CancellationToken;

use crate::permit::Grant;
use crate::{ToolError, real};

/// In each repository: what later runs, or instructs a model.
const INSTRUCTING: [&str; 6] = [".git/hooks", ".git/config", "AGENTS.md", "CLAUDE.md", ".envrc", ".agents"];
const TIME_TO_LOOK: Duration = Duration::from_secs(10);

/// What later runs or instructs, in and around `cwd`, apart from what the call was allowed to change.
pub fn guarded(grant: &Grant, cwd: &Path) -> Vec<PathBuf> {
    let is_granted = |path: &PathBuf| {
        grant.effects.iter().filter(|effect| effect.category != Category::Read).any(|effect| {
            let is_risky = effect.category.is_risky();
            matches!(&effect.target, Target::Path(it) if it.starts_with(path) || (is_risky && path.starts_with(it)))
        })
    };
    let workspaces = &grant.site.workspaces;
    let inner =
        workspaces.iter().flat_map(|it| it.read_dir().into_iter().flatten().flatten()).map(|it| real(&it.path()));
    let near = inner.chain(cwd.ancestors().map(Into::into)).filter(|folder| folder.join(".git").is_dir());
    let mut roots: Vec<_> =
        near.filter(|it| workspaces.iter().any(|up| it.starts_with(up))).chain(workspaces.clone()).collect();
    roots.sort();
    roots.dedup();
    roots.iter().flat_map(|root| INSTRUCTING.map(|path| root.join(path))).filter(|path| !is_granted(path)).collect()
}

/// The workspaces, and the registries.
pub fn plain(
    grant: &Grant,
    hidden: &[PathBuf],
    command: &str,
    cwd: &Path,
    guarded: &[PathBuf],
    sandbox: &Sandbox,
) -> Job {
    // A missing path would need a stand-in on the disk, and Landlock would freeze the folder around any.
    let can_bind = |path: &&PathBuf| path.exists() && sandbox.kind() != Kind::Landlock;
    Job {
        command: command.into(),
        cwd: cwd.into(),
        writable: grant.site.workspaces.iter().filter(|workspace| workspace.is_dir()).cloned().collect(),
        read_only: guarded.iter().filter(can_bind).cloned().collect(),
        hidden: hidden.to_vec(),
        ..Job::default()
    }
}

/// Adds what this one call's effects need.
pub async fn widened(mut job: Job, grant: &Grant, sandbox: &Sandbox) -> Result<Job, ToolError> {
    let needs = clark_policy::needs(&grant.effects);
    for remote in &needs.git_remotes {
        job.writable.extend(local_remote(&job, remote, sandbox).await?);
    }
    job.network = if needs.network { Network::Open } else { Network::Registries };
    job.git = if needs.is_git_remote { Git::AsPerson } else { Git::Anonymous };
    job.revealed = needs.credentials.iter().map(|path| real(&grant.site.home.join(path))).collect();
    Ok(job)
}

/// The bare repository on this computer that a push goes to. git itself is asked, inside the sandbox.
async fn local_remote(job: &Job, remote: &str, sandbox: &Sandbox) -> Result<Option<PathBuf>, ToolError> {
    let command = r#"name=${REMOTE:-$(git config "branch.$(git branch --show-current).remote" || echo origin)}
        git remote get-url --push -- "$name" || printf %s "$name""#;
    let env = vec![("REMOTE".into(), remote.into())];
    let look = Job { command: command.into(), env, deadline: Some(TIME_TO_LOOK), ..job.clone() };
    let said = sandbox.run(look, CancellationToken::new()).await.map_err(ToolError::because)?.stdout;
    let path = real(&job.cwd.join(said.trim().trim_start_matches("file://")));
    let is_bare = path.join("objects").is_dir() && path.join("HEAD").is_file();
    Ok(is_bare.then_some(path))
}
