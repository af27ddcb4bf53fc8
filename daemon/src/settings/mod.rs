//! Settings: `config.toml`, with each key overridden by `CLARK_` and its name in the environment.

mod config;
mod keys;
mod languages;
mod limits;
mod profiles;

use std::collections::BTreeMap;
use std::net::SocketAddr;

use anyhow::Result;

pub use config::Config;
pub use keys::{KEYS, Key};
pub use languages::languages;
pub use limits::{AUTONOMY, MODES, expanded, rule_key, users_home};

use crate::home::Home;

/// The values that have been given, each of which has passed its key's check.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    values: BTreeMap<&'static str, String>,
    profiles: Vec<(String, Settings)>,
}

impl Settings {
    pub fn load(home: &Home) -> Result<Self> {
        config::parse(home, &config::read(home)?)
    }

    pub fn given(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(String::as_str)
    }

    /// The value given, or else the key's default.
    pub fn get(&self, key: &str) -> &str {
        self.given(key).or_else(|| Some(Key::named(key).ok()?.default)).unwrap_or_default()
    }

    pub fn differs(&self, other: &Self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.get(key) != other.get(key))
    }

    pub fn address(&self) -> Result<SocketAddr> {
        keys::address(self.get("listen"))
    }

    /// None for an open microphone.
    pub fn wake_phrase(&self) -> Option<&str> {
        Some(self.get("wake")).filter(|phrase| !phrase.eq_ignore_ascii_case("off"))
    }

    /// The language to listen for, or None to detect it in each utterance.
    pub fn heard_language(&self) -> Option<String> {
        Some(languages::code(self.get("language"))).filter(|code| code != "auto")
    }

    pub fn spoken_language(&self) -> String {
        self.heard_language().unwrap_or_else(|| "en".into())
    }

    pub fn whisper(&self) -> &str {
        self.get("whisper")
    }

    pub fn speed(&self) -> f32 {
        self.get("speed").parse().unwrap_or(1.0)
    }

    pub fn theme(&self) -> String {
        self.get("theme").to_lowercase()
    }

    /// The map tiles' address, and its origin.
    pub fn map_tiles(&self) -> Option<(&str, String)> {
        let tiles = self.given("map_tiles")?;
        Some((tiles, keys::tile_origin(tiles).ok()?))
    }
}
