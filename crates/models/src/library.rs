//! The folder of models, and the settings that say where it is and where it is filled from.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::hub::Hub;
use crate::name::{HubFile, own_path, size_of_file};
use crate::{ModelsError, OnProgress, download, gguf, voice, whisper};

const HUB: &str = "https://huggingface.co";
const PATIENCE: Duration = Duration::from_secs(8);
/// A voice lies seven levels down. The limit also ends a loop of links.
const DEPTH: usize = 8;

#[derive(Clone)]
pub struct Library {
    folder: PathBuf,
    /// `None` when downloads are forbidden.
    hub: Option<Arc<Hub>>,
}

impl Library {
    pub fn from_env() -> Result<Self, ModelsError> {
        Self::from_vars(|name| std::env::var_os(name))
    }

    /// Like [`Self::from_env`], with the variables looked up by the caller. An empty one counts as unset.
    pub fn from_vars(lookup: impl Fn(&str) -> Option<OsString>) -> Result<Self, ModelsError> {
        let path = |name| lookup(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let text = |name| Some(lookup(name)?.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty());

        let cache = path("XDG_CACHE_HOME")
            .filter(|cache| cache.is_absolute())
            .or_else(|| directories::BaseDirs::new().map(|folders| folders.cache_dir().into()));
        let folder = path("CLARK_MODELS_DIR").map(own_path).or(cache.map(|cache| cache.join("clark/models"))).ok_or(
            ModelsError::Setting { name: "HOME", problem: "set it, or name a folder for models in CLARK_MODELS_DIR" },
        )?;

        if text("HF_HUB_OFFLINE").is_some_and(|value| ["1", "true", "yes", "on"].contains(&&*value.to_lowercase())) {
            return Ok(Self { folder, hub: None });
        }
        let endpoint = text("HF_ENDPOINT");
        let seconds =
            |text: String| text.parse().ok().filter(|s| (0.01..=1e6).contains(s)).map(Duration::from_secs_f64);
        let patience = match text("CLARK_DOWNLOAD_TIMEOUT") {
            Some(value) => seconds(value).ok_or(ModelsError::Setting {
                name: "CLARK_DOWNLOAD_TIMEOUT",
                problem: "it must be a number of seconds, such as 30",
            })?,
            // A machine-wide allowance for a slow way to the hub must not hide a mistyped mirror for minutes.
            None => {
                text("HF_HUB_DOWNLOAD_TIMEOUT").filter(|_| endpoint.is_none()).and_then(seconds).unwrap_or(PATIENCE)
            }
        };
        let hub = Hub::new(endpoint.as_deref().unwrap_or(HUB), text("HF_TOKEN").as_deref(), patience)?;
        Ok(Self { folder, hub: Some(Arc::new(hub)) })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The models that are here, each with a name that finds it and its size in bytes.
    pub fn list(&self) -> Vec<(String, u64)> {
        let mut models = BTreeMap::new();
        for path in files_under(&self.folder) {
            if let Some(name) = [whisper::model_of, voice::model_of, gguf::model_of].iter().find_map(|of| of(&path)) {
                *models.entry(name).or_default() += size_of_file(&self.folder.join(path)).unwrap_or(0);
            }
        }
        models.retain(|name, _| self.find_whisper(name).or(self.find_voice(name)).or(self.find_gguf(name)).is_some());
        models.into_iter().collect()
    }

    pub(crate) fn hub(&self, what: &str) -> Result<&Hub, ModelsError> {
        self.hub.as_deref().ok_or_else(|| ModelsError::Offline { what: what.into(), folder: self.folder.clone() })
    }

    pub(crate) async fn download(&self, what: &str, files: &[HubFile], on: OnProgress<'_>) -> Result<(), ModelsError> {
        download::fetch(self.hub(what)?, &self.folder, files, on).await
    }
}

/// The visible files under `folder`, as sorted relative paths.
pub(crate) fn files_under(folder: &Path) -> Vec<String> {
    let (mut files, mut pending) = (Vec::new(), vec![(String::new(), 1)]);
    while let Some((prefix, depth)) = pending.pop() {
        for entry in folder.join(&prefix).read_dir().into_iter().flatten().flatten() {
            let Some(name) = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.')) else {
                continue;
            };
            if size_of_file(&entry.path()).is_some() {
                files.push(format!("{prefix}{name}"));
            } else if depth < DEPTH {
                pending.push((format!("{prefix}{name}/"), depth + 1));
            }
        }
    }
    files.sort();
    files
}

/// The first of `paths` that is not there.
pub(crate) fn first_missing(paths: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
    paths.into_iter().find(|path| size_of_file(path).is_none())
}
