//! Whisper checkpoints, by size, repository or folder.

use std::path::{Path, PathBuf};

use crate::library::first_missing;
use crate::name::{HubFile, is_path, last_part, own_path};
use crate::{Library, ModelsError, OnProgress};

pub const DEFAULT_WHISPER: &str = "openai/whisper-base";

const SIZES: [&str; 6] = ["tiny", "base", "small", "medium", "large", "turbo"];
const FILES: [&str; 5] =
    ["config.json", "generation_config.json", "preprocessor_config.json", "tokenizer.json", "model.safetensors"];

impl Library {
    /// The folder of the checkpoint `base`, `openai/whisper-base` or `/a/folder`, downloaded if need be.
    pub async fn whisper(&self, name: &str, on: OnProgress<'_>) -> Result<PathBuf, ModelsError> {
        if let Some(folder) = self.find_whisper(name) {
            return Ok(folder);
        }
        let (repo, files) = to_download(name)?;
        self.download(&repo, &files, on).await?;
        Ok(self.folder().join(repo))
    }

    /// Whether the checkpoint is here, or is named like one that can be downloaded.
    pub fn check_whisper(&self, name: &str) -> Result<(), ModelsError> {
        self.find_whisper(name).map_or_else(|| to_download(name).map(drop), |_| Ok(()))
    }

    pub fn find_whisper(&self, name: &str) -> Option<PathBuf> {
        let mut places = vec![own_path(name)];
        if let Some((repo, _)) = on_hub(name) {
            places.extend([&repo, name, last_part(&repo)].map(|place| self.folder().join(place)));
        }
        places.into_iter().find(|folder| lacking(folder).is_none())
    }
}

fn to_download(name: &str) -> Result<(String, Vec<HubFile>), ModelsError> {
    if let Some(path) = lacking(&own_path(name)).filter(|_| is_path(name)) {
        return Err(ModelsError::Missing { path });
    }
    let size = name.trim_start_matches("whisper-").split(['.', '-']).next().unwrap_or_default();
    on_hub(name).filter(|_| name.contains('/') || SIZES.contains(&size)).ok_or_else(|| ModelsError::BadName {
        name: name.into(),
        expected: "a Whisper size such as base or small, a repository such as openai/whisper-base, or a folder",
    })
}

fn lacking(folder: &Path) -> Option<PathBuf> {
    first_missing(FILES.map(|file| folder.join(file)))
}

fn on_hub(name: &str) -> Option<(String, Vec<HubFile>)> {
    let repo = match name.strip_prefix("whisper-").unwrap_or(name) {
        _ if name.is_empty() || is_path(name) => return None,
        _ if name.contains('/') => name.into(),
        "turbo" => "openai/whisper-large-v3-turbo".into(),
        size => format!("openai/whisper-{size}"),
    };
    let files = FILES.iter().map(|file| HubFile::new(&repo, file)).collect::<Option<_>>()?;
    Some((repo, files))
}

/// The checkpoint that a file in the library would belong to.
pub(crate) fn model_of(path: &str) -> Option<String> {
    path.rsplit_once('/').filter(|(_, file)| FILES.contains(file)).map(|(folder, _)| folder.into())
}
