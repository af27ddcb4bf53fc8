//! Git's part, as scripts that run in the sandbox: a repository's settings can name programs to run.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions, OpenOptionsExt};
use clark_pack::{Permit, Site, ToolError};
use rustix::fs::OFlags;

use crate::change::{Change, Snapshot};

const MOST_FILES: usize = 500;
const MOST_READ_BYTES: u64 = 1_000_000;

/// Clark's own folder.
fn home(site: &Site) -> &Path {
    site.workspaces.first().unwrap_or(&site.cwd)
}

/// `doing` completes "I couldn't".
async fn run(permit: &Permit, doing: &str, script: &str, variables: &[(&str, &str)]) -> Result<String, ToolError> {
    let assignments = variables.iter().map(|(name, value)| format!("{name}='{}'\n", value.replace('\'', r"'\''")));
    let command = format!("{}{}{script}", include_str!("scripts/prelude.sh"), assignments.collect::<String>());
    let finished = permit.run(&command, home(permit.site())).await?;
    if finished.succeeded() {
        return Ok(finished.stdout.trim_end_matches('\n').to_owned());
    }
    let cause = finished.stderr.lines().next_back().map_or_else(|| finished.report(), str::to_owned);
    Err(ToolError::Failed(format!("I couldn't {doing}: {}.", cause.trim_end_matches('.'))))
}

pub struct Repository {
    pub top: String,
    head: String,
}

impl Repository {
    pub async fn around(folder: &Path, permit: &Permit) -> Result<Self, ToolError> {
        let doing = format!("begin a change in {}", permit.site().shown(folder));
        let script = include_str!("scripts/locate.sh");
        let found = run(permit, &doing, script, &[("folder", &folder.to_string_lossy())]).await?;
        let (head, top) = found.split_once('\n').unwrap_or_default();
        permit.site().locate(top)?;
        Ok(Self { top: top.to_owned(), head: head.to_owned() })
    }

    pub async fn begin(self, permit: &Permit) -> Result<Change, ToolError> {
        let changes = home(permit.site()).join(".changes");
        let variables = [("project", &*self.top), ("base", &self.head), ("changes", &changes.to_string_lossy())];
        let worktree = run(permit, "make a worktree", include_str!("scripts/begin.sh"), &variables).await?;
        Ok(Change { project: self.top, worktree, base: self.head, shown: None })
    }
}

impl Change {
    fn variables(&self) -> [(&str, &str); 3] {
        [("project", &self.project), ("worktree", &self.worktree), ("base", &self.base)]
    }

    /// With the start of its diff.
    pub async fn snapshot(&self, permit: &Permit) -> Result<(Snapshot, String), ToolError> {
        let tree = run(permit, "read the change", include_str!("scripts/snapshot.sh"), &self.variables()).await?;
        let names = String::from_utf8(self.read_beside("files", permit.site()).await?)
            .map_err(|_| ToolError::Failed("The name of a changed file is not UTF-8. Rename it first.".into()))?;
        let files: Vec<String> = names.split_terminator('\0').map(str::to_owned).collect();
        if files.len() > MOST_FILES {
            return Err(ToolError::Failed(format!(
                "The change touches more than {MOST_FILES} files. Delete build output, or list it in .gitignore."
            )));
        }
        let patch = self.read_beside("patch", permit.site()).await?;
        Ok((Snapshot { tree, files }, String::from_utf8_lossy(&patch).into_owned()))
    }

    /// Returns the files that conflict. If there are any, nothing has changed.
    pub async fn apply(&self, snapshot: &Snapshot, permit: &Permit) -> Result<Vec<String>, ToolError> {
        let variables = [&self.variables()[..], &[("tree", &snapshot.tree)]].concat();
        let conflicts = run(permit, "apply the change", include_str!("scripts/apply.sh"), &variables).await?;
        Ok(conflicts.lines().map(str::to_owned).collect())
    }

    pub async fn remove(&self, permit: &Permit) -> Result<(), ToolError> {
        run(permit, "remove the change's folder", include_str!("scripts/remove.sh"), &self.variables()).await.map(drop)
    }

    /// Any command can put a link or a pipe there, and this read is outside the sandbox.
    async fn read_beside(&self, extension: &str, site: &Site) -> Result<Vec<u8>, ToolError> {
        let (home, path) = (home(site).to_owned(), PathBuf::from(format!("{}.{extension}", self.worktree)));
        let read = tokio::task::spawn_blocking(move || {
            let relative = path.strip_prefix(&home).map_err(io::Error::other)?;
            let flags = (OFlags::NONBLOCK | OFlags::NOFOLLOW).bits().cast_signed();
            let home = Dir::open_ambient_dir(&home, ambient_authority())?;
            let file = home.open_with(relative, OpenOptions::new().read(true).custom_flags(flags))?;
            let mut bytes = Vec::new();
            file.take(MOST_READ_BYTES).read_to_end(&mut bytes).map(|_| bytes)
        });
        let read = read.await.unwrap_or_else(|error| Err(error.into()));
        read.map_err(|error| ToolError::Failed(format!("I couldn't read the change: {error}.")))
    }
}
