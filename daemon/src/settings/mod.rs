//! Settings: `config.toml`, with each key overridden by `CLARK_` and its name in the environment.

use std::io::ErrorKind;
use std::net::{SocketAddr, ToSocketAddrs};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use toml_edit::DocumentMut;

use crate::home::Home;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    listen: Option<String>,
    pub model: Option<String>,
    pub model_url: Option<String>,
    pub model_key: Option<String>,
    wake: Option<String>,
    language: Option<String>,
    whisper: Option<String>,
    pub voice: Option<String>,
    pub microphone: Option<String>,
    pub speaker: Option<String>,
}

impl Settings {
    pub fn load(home: &Home) -> Result<Self> {
        let mut settings: Self = toml_edit::de::from_str(&read(home)?).with_context(|| mistake_in(home))?;
        for (variable, value) in [
            ("CLARK_LISTEN", &mut settings.listen),
            ("CLARK_MODEL", &mut settings.model),
            ("CLARK_MODEL_URL", &mut settings.model_url),
            ("CLARK_MODEL_KEY", &mut settings.model_key),
            ("CLARK_WAKE", &mut settings.wake),
            ("CLARK_LANGUAGE", &mut settings.language),
            ("CLARK_WHISPER", &mut settings.whisper),
            ("CLARK_VOICE", &mut settings.voice),
            ("CLARK_MICROPHONE", &mut settings.microphone),
            ("CLARK_SPEAKER", &mut settings.speaker),
        ] {
            let given = std::env::var(variable).ok().into_iter().chain(value.take());
            *value = given.map(|text| text.trim().to_owned()).find(|text| !text.is_empty());
        }
        // Nobody means these as a phrase, and an open microphone is too much to guess.
        if let Some(wake) =
            settings.wake.as_ref().filter(|wake| ["none", "false", "0"].contains(&&*wake.to_lowercase()))
        {
            bail!("the wake phrase is {wake:?}; for an open microphone, set it to \"off\"");
        }
        Ok(settings)
    }

    /// Changes one key of the file, keeping its comments and layout.
    pub fn save(home: &Home, key: &str, value: &str) -> Result<()> {
        let mut document: DocumentMut = read(home)?.parse().with_context(|| mistake_in(home))?;
        let mut new = toml_edit::Value::from(value);
        if let Some(old) = document.get(key).and_then(toml_edit::Item::as_value) {
            *new.decor_mut() = old.decor().clone();
        }
        document[key] = new.into();
        home.replace("config.toml", &document.to_string()).map(drop)
    }

    pub fn address(&self) -> Result<SocketAddr> {
        let text = self.listen.as_deref().unwrap_or("127.0.0.1:8765");
        let address = text.to_socket_addrs().ok().and_then(Iterator::min);
        let address =
            address.with_context(|| format!("CLARK_LISTEN is {text:?}; give an address such as 127.0.0.1:8765"))?;
        ensure!(
            address.ip().is_loopback(),
            "CLARK_LISTEN is {text}, but Clark listens only on loopback, such as 127.0.0.1"
        );
        Ok(address)
    }

    /// None for an open microphone.
    pub fn wake_phrase(&self) -> Option<&str> {
        Some(self.wake.as_deref().unwrap_or("hey clark")).filter(|phrase| !phrase.eq_ignore_ascii_case("off"))
    }

    /// The language to listen for, or None to detect it in each utterance. `en-US` and `vi_VN` are taken too.
    pub fn heard_language(&self) -> Option<String> {
        let code = self.language.as_deref().and_then(|tag| tag.split(['-', '_']).next()).unwrap_or("en");
        Some(code.to_lowercase()).filter(|code| code != "auto")
    }

    pub fn spoken_language(&self) -> String {
        self.heard_language().unwrap_or_else(|| "en".into())
    }

    pub fn whisper(&self) -> &str {
        self.whisper.as_deref().unwrap_or(clark_models::DEFAULT_WHISPER)
    }
}

fn read(home: &Home) -> Result<String> {
    match std::fs::read_to_string(home.config()) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(String::new()),
        other => other.with_context(|| format!("cannot read {} as UTF-8 text", home.config().display())),
    }
}

fn mistake_in(home: &Home) -> String {
    format!("{} has a mistake", home.config().display())
}
