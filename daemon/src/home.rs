//! `CLARK_HOME`: the folder that holds the database, the tokens and the settings, and through which the
//! command line finds the daemon.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::Write;
use std::net::SocketAddr;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use clark_store::{Store, StoreError};

use crate::backup::swap;

/// How long to wait for a `clark ask` that has the database to itself.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub struct Home(PathBuf);

/// One process at a time has the database. The others go through it, if it is a daemon.
pub enum Access {
    Daemon(SocketAddr),
    Store(Store),
}

/// Each has a bearer token of its own.
#[derive(Clone, Copy)]
pub enum Holder {
    Program,
    CommandLine,
    View,
}

pub fn random_token() -> Result<String> {
    let mut random = [0; 32];
    getrandom::fill(&mut random)?;
    Ok(random.iter().map(|byte| format!("{byte:02x}")).collect())
}

impl Home {
    pub fn locate() -> Result<Self> {
        let chosen = std::env::var_os("CLARK_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let usual = || Some(directories::BaseDirs::new()?.data_dir().join("clark"));
        chosen.or_else(usual).map(Self).context("there is no home folder to keep Clark's data in; set CLARK_HOME")
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    pub fn config(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    /// A folder of this one, which holds the same kinds of file.
    pub fn inner(&self, name: &str) -> Self {
        Self(self.0.join(name))
    }

    pub async fn access(&self) -> Result<Access> {
        self.create()?;
        let open = || {
            swap::finish(self)?;
            // SQLite gives its side files the database's mode, and the folder may be one that others can read.
            self.open_private("clark.db")?;
            anyhow::Ok(Store::open(&self.0)?)
        };
        let is_in_use = |error: &anyhow::Error| matches!(error.downcast_ref(), Some(StoreError::InUse(_)));
        let began = Instant::now();
        loop {
            if let Some(address) = self.daemon() {
                return Ok(Access::Daemon(address));
            }
            match open() {
                Err(error) if is_in_use(&error) && began.elapsed() < PATIENCE => {
                    tokio::time::sleep(Duration::from_millis(20)).await
                }
                Err(error) if is_in_use(&error) => bail!("{error}; wait for it to finish, or stop it"),
                opened => return Ok(Access::Store(opened?)),
            }
        }
    }

    /// The running daemon's address. The daemon holds a lock on the file, so one left by a crash is never
    /// believed, and no token goes to whatever has taken its port.
    pub fn daemon(&self) -> Option<SocketAddr> {
        let file = File::open(self.0.join("address")).ok()?;
        file.try_lock_shared().err()?;
        std::io::read_to_string(file).ok()?.trim().parse().ok()
    }

    /// The address stands for as long as the returned file is open.
    pub fn publish(&self, address: SocketAddr) -> Result<File> {
        let file = self.replace("address", &format!("{address}\n"))?;
        file.lock()?;
        Ok(file)
    }

    /// Made on first use.
    pub fn token(&self, holder: Holder) -> Result<String> {
        let name = match holder {
            Holder::Program => "token",
            Holder::CommandLine => "person-token",
            Holder::View => "view-token",
        };
        if let Some(token) = fs::read_to_string(self.0.join(name)).ok().filter(|token| !token.trim().is_empty()) {
            return Ok(token.trim().to_owned());
        }
        let token = random_token()?;
        self.replace(name, &format!("{token}\n"))?;
        Ok(token)
    }

    /// Writes a file whole or not at all, readable by its owner alone.
    pub fn replace(&self, name: &str, text: &str) -> Result<File> {
        self.create()?;
        let path = self.0.join(name);
        let write = || -> std::io::Result<File> {
            let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
            file.write_all(text.as_bytes())?;
            file.as_file().sync_all()?;
            // A link, as dotfile managers make, is written through.
            Ok(file.persist(fs::canonicalize(&path).as_ref().unwrap_or(&path))?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    /// Opens a file for appending, readable by its owner alone.
    pub fn open_private(&self, name: &str) -> Result<File> {
        let path = self.0.join(name);
        let opened = OpenOptions::new().append(true).create(true).mode(0o600).open(&path);
        opened.with_context(|| format!("cannot open {}", path.display()))
    }

    pub fn create(&self) -> Result<()> {
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&self.0);
        made.with_context(|| format!("cannot use {} as Clark's home; set CLARK_HOME to a folder", self.0.display()))
    }
}
