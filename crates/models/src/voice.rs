//! Piper voices, by name, path or language.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::library::first_missing;
use crate::name::{HubFile, is_path, last_part, own_path, size_of_file};
use crate::{Library, ModelsError, OnProgress, blocking};

const REPO: &str = "rhasspy/piper-voices";
const CATALOGUE: &str = "voices.json";
const QUALITIES: [&str; 4] = ["medium", "high", "low", "x_low"];

#[derive(Deserialize)]
struct Listed {
    #[serde(default)]
    num_speakers: u32,
}

impl Library {
    /// The `.onnx` file of a voice such as `en_US-ljspeech-medium`, downloaded if need be, or of a path.
    /// Its `.onnx.json` is beside it.
    pub async fn voice(&self, name: &str, on: OnProgress<'_>) -> Result<PathBuf, ModelsError> {
        if let Some(model) = self.find_voice(name) {
            return Ok(model);
        }
        let files = to_download(name)?;
        self.download(name, &files, on).await?;
        Ok(files[1].place_in(self.folder()))
    }

    /// Whether the voice is here, or is named like one that can be downloaded.
    pub fn check_voice(&self, name: &str) -> Result<(), ModelsError> {
        self.find_voice(name).map_or_else(|| to_download(name).map(drop), |_| Ok(()))
    }

    pub fn find_voice(&self, name: &str) -> Option<PathBuf> {
        let mut places = vec![own_path(name)];
        places.extend(on_hub(name).map(|[_, model]| model.place_in(self.folder())));
        if !name.contains('/') {
            places.push(self.folder().join(format!("{}.onnx", name.trim_end_matches(".onnx"))));
        }
        places.into_iter().find(|model| lacking(model).is_none())
    }

    /// The name of the default voice for a language such as `de` or `pt-BR`.
    pub async fn voice_for(&self, language: &str) -> Result<String, ModelsError> {
        let locale = language.trim().to_lowercase().replace('-', "_");
        match family(&locale) {
            "en" => return Ok("en_US-ljspeech-medium".into()),
            "vi" => return Ok("vi_VN-vais1000-medium".into()),
            _ => {}
        }
        let no_voice = || ModelsError::NoVoice { language: language.into() };
        let catalogue = HubFile::new(REPO, CATALOGUE).ok_or_else(no_voice)?;
        let path = catalogue.place_in(self.folder());
        if size_of_file(&path).is_none() {
            if let Some(name) = best(&locale, self.list().into_iter().map(|(name, _)| (name, 1))) {
                return Ok(name);
            }
            self.download(&catalogue.to_string(), &[catalogue], &|_| {}).await?;
        }
        let listed = blocking(move || {
            let read = || Ok(serde_json::from_slice::<BTreeMap<String, Listed>>(&std::fs::read(&path)?)?);
            read().map_err(|error| {
                // Kept, a damaged catalogue would fail the same way for ever.
                let _ = std::fs::remove_file(&path);
                ModelsError::disk(&path, error)
            })
        });
        best(&locale, listed.await?.into_iter().map(|(name, voice)| (name, voice.num_speakers))).ok_or_else(no_voice)
    }
}

/// Prefers the region asked for, medium quality (the quickest that sounds well), one speaker, then the language's
/// namesake region, as in `de_DE`.
fn best(wanted: &str, voices: impl Iterator<Item = (String, u32)>) -> Option<String> {
    let ranked = voices.filter_map(|(name, speakers)| {
        let (locale, _, quality) = parts(&name)?;
        let locale = Some(locale.to_lowercase()).filter(|locale| family(locale) == family(wanted))?;
        let quality = QUALITIES.iter().position(|known| *known == quality)?;
        Some((locale != wanted, quality, speakers > 1, !locale.ends_with(family(wanted)), name))
    });
    ranked.min().map(|(.., name)| name)
}

fn family(locale: &str) -> &str {
    locale.split('_').next().unwrap_or(locale)
}

/// The locale, speaker and quality in a voice's name.
fn parts(name: &str) -> Option<(&str, &str, &str)> {
    let (locale, rest) = name.split_once('-').filter(|_| !name.contains(['/', '.']))?;
    let (speaker, quality) = rest.rsplit_once('-')?;
    Some((locale, speaker, quality))
}

fn to_download(name: &str) -> Result<[HubFile; 2], ModelsError> {
    if let Some(path) = lacking(&own_path(name)).filter(|_| is_path(name) || name.ends_with(".onnx")) {
        return Err(ModelsError::Missing { path });
    }
    on_hub(name).ok_or_else(|| ModelsError::BadName {
        name: name.into(),
        expected: "a Piper voice such as en_US-ljspeech-medium, or the path of an .onnx file",
    })
}

fn lacking(model: &Path) -> Option<PathBuf> {
    first_missing([model.into(), model.with_added_extension("json")])
}

/// The settings, then the model.
fn on_hub(name: &str) -> Option<[HubFile; 2]> {
    let (locale, speaker, quality) = parts(name)?;
    let model = format!("{}/{locale}/{speaker}/{quality}/{name}.onnx", family(locale));
    Some([HubFile::new(REPO, &format!("{model}.json"))?, HubFile::new(REPO, &model)?])
}

/// The voice that a file in the library would belong to.
pub(crate) fn model_of(path: &str) -> Option<String> {
    last_part(path).trim_end_matches(".json").strip_suffix(".onnx").map(Into::into)
}
