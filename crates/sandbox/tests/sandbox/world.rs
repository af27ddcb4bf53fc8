use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clark_sandbox::{Finished, Job, Kind, Sandbox};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

pub const HELPER: &str = env!("CARGO_BIN_EXE_clark-sandbox-helper");
pub const PATIENCE: Duration = Duration::from_secs(30);

pub struct World {
    kind: Kind,
    pub root: TempDir,
    pub home: PathBuf,
    pub workspace: PathBuf,
    pub variables: Vec<(String, String)>,
}

impl World {
    pub fn new(kind: Kind) -> Self {
        Self::under(kind, env!("CARGO_TARGET_TMPDIR"))
    }

    pub fn under(kind: Kind, folder: impl AsRef<Path>) -> Self {
        let root = tempfile::tempdir_in(folder).unwrap();
        let home = root.path().join("home");
        let workspace = home.join("project");
        fs::create_dir_all(&workspace).unwrap();
        let toolchain = Path::new(env!("CARGO")).parent().unwrap().display();
        let variables = vec![("PATH".into(), format!("{toolchain}:/usr/local/bin:/usr/bin:/bin"))];
        Self { kind, root, home, workspace, variables }
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.variables.push((name.into(), value.to_string()));
    }

    /// Writes a file under the home folder.
    pub fn file(&self, path: &str, text: &str) -> PathBuf {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    pub fn sandbox(&self) -> Sandbox {
        let sandbox = Sandbox::new(HELPER.into(), self.home.join(".clark/caches"), self.home.clone())
            .with_environment(self.variables.clone())
            .only(self.kind);
        assert_eq!(sandbox.kind(), self.kind, "these tests need bwrap and Linux 6.12");
        sandbox
    }

    pub fn job(&self, command: &str) -> Job {
        Job {
            command: command.into(),
            cwd: self.workspace.clone(),
            writable: vec![self.workspace.clone()],
            hidden: vec![self.home.join(".clark")],
            deadline: Some(PATIENCE),
            ..Job::default()
        }
    }

    pub async fn run(&self, job: Job) -> Finished {
        self.sandbox().run(job, CancellationToken::new()).await.unwrap()
    }

    pub async fn output_of(&self, job: Job) -> String {
        let finished = self.run(job).await;
        assert!(finished.succeeded(), "{}", finished.report());
        finished.stdout
    }

    pub async fn output(&self, command: &str) -> String {
        self.output_of(self.job(command)).await
    }

    pub async fn assert_fails(&self, job: Job) -> Finished {
        let command = job.command.clone();
        let finished = self.run(job).await;
        assert!(!finished.succeeded() && !finished.stderr.contains("not found"), "{command}: {}", finished.report());
        finished
    }
}

/// For what only another process can bring about.
pub async fn until(condition: impl Fn() -> bool) {
    let polling = async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(PATIENCE, polling).await.expect("it never happened");
}
