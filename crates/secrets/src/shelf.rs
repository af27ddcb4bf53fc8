//! The vault's files: `secrets/list.json`, and `secrets/values.json` for values that are in no keyring.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::{About, SecretError};

const VERSION: u32 = 1;
const LIST: &str = "list.json";
const VALUES: &str = "values.json";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    #[serde(flatten)]
    pub about: About,
    pub place: Place,
    /// Differs for each value, so that the list alone tells another process that its cache is stale.
    pub revision: u64,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    File,
    Keyring { account: String },
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    secrets: T,
}

pub struct Shelf {
    folder: PathBuf,
}

impl Shelf {
    pub fn new(home: &Path) -> Self {
        Self { folder: home.join("secrets") }
    }

    /// Shuts out other writers until the file is dropped. Readers need no lock, since files change by rename.
    pub fn lock(&self) -> Result<File, SecretError> {
        let lock = || {
            DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
            File::open(self.folder.join(".."))?.sync_all()?;
            let folder = File::open(&self.folder)?;
            folder.lock()?;
            Ok(folder)
        };
        lock().map_err(at(&self.folder))
    }

    /// The folder is part of a keyring account, so that two homes do not share a secret.
    pub fn account(&self, name: &str) -> Result<String, SecretError> {
        Ok(format!("{name} in {}", self.folder.canonicalize().map_err(at(&self.folder))?.display()))
    }

    pub fn list(&self) -> Result<Vec<Listed>, SecretError> {
        self.read(LIST)
    }

    pub fn set_list(&self, list: &[Listed]) -> Result<(), SecretError> {
        self.write(LIST, list)
    }

    pub fn values(&self) -> Result<BTreeMap<String, String>, SecretError> {
        self.read(VALUES)
    }

    pub fn change_values<T>(&self, change: impl FnOnce(&mut BTreeMap<String, String>) -> T) -> Result<(), SecretError> {
        let mut values = self.values()?;
        change(&mut values);
        self.write(VALUES, values)
    }

    fn read<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T, SecretError> {
        let path = self.folder.join(name);
        match fs::read(&path) {
            // The parser's own message is dropped, since it can quote a value.
            Ok(bytes) => match serde_json::from_slice(&bytes) {
                Ok(Versioned { version: VERSION, secrets }) => Ok(secrets),
                _ => Err(SecretError::Unreadable(path)),
            },
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(T::default()),
            Err(error) => Err(at(&path)(error)),
        }
    }

    fn write(&self, name: &str, secrets: impl Serialize) -> Result<(), SecretError> {
        let path = self.folder.join(name);
        let write = || {
            // A temporary file is made with mode 0600.
            let mut file = NamedTempFile::new_in(&self.folder)?;
            file.write_all(&serde_json::to_vec_pretty(&Versioned { version: VERSION, secrets })?)?;
            file.as_file().sync_all()?;
            file.persist(&path)?;
            File::open(&self.folder)?.sync_all()
        };
        write().map_err(at(&path))
    }
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> SecretError {
    move |cause| SecretError::Io { path: path.into(), cause }
}
