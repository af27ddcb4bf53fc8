//! `clark config`

use anyhow::Result;

use super::print;
use crate::home::Home;
use crate::settings::{self, KEYS, Key, Settings};

#[derive(clap::Args)]
pub struct Config {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print one setting
    Get { key: String },
    /// Change one setting; a running daemon takes it up within a second
    Set {
        key: String,
        #[arg(required = true, allow_hyphen_values = true)]
        value: Vec<String>,
    },
    /// Go back to a setting's default
    Unset { key: String },
}

impl Config {
    pub fn run(self, home: &Home) -> Result<()> {
        let (name, value) = match self.action {
            None => return list(home),
            Some(Action::Get { key }) => return Ok(print(shown(Key::named(&key)?, &Settings::load(home)?))?),
            Some(Action::Set { key, value }) => (key, value.join(" ")),
            Some(Action::Unset { key }) => (key, String::new()),
        };
        settings::Config::unread(home).set(&name, &value)?;
        if let Some(key) = Key::named(&name).ok().filter(|key| key.in_environment().is_some()) {
            eprintln!("Saved, but {} overrides it for as long as that is set.", key.variable());
        }
        Ok(())
    }
}

fn shown<'a>(key: &Key, settings: &'a Settings) -> &'a str {
    if key.is_secret() && settings.given(key.name).is_some() { "(hidden)" } else { settings.get(key.name) }
}

fn list(home: &Home) -> Result<()> {
    let settings = Settings::load(home)?;
    for key in &KEYS {
        let source = key.in_environment().map(|_| format!(" (from {})", key.variable())).unwrap_or_default();
        print(format!("# {}{source}\n{} = {:?}", key.about, key.name, shown(key, &settings)))?;
    }
    Ok(print(format!("\nThe file is {}.", home.config().display()))?)
}
