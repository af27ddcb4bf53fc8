//! The settings file: reading it, changing one key of it, and following it while Clark runs.

use std::io::ErrorKind;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use clark_pack::{Machine, real};
use jiff::Timestamp;
use tokio::sync::watch;
use toml_edit::{DocumentMut, Item, TomlError, Value};

use super::{KEYS, Key, Settings, profiles};
use crate::home::Home;

const LOOK_EVERY: Duration = Duration::from_millis(400);

/// The settings as they are now. Clones share them.
#[derive(Clone)]
pub struct Config {
    home: Home,
    settings: watch::Sender<Settings>,
    /// Why the file is not being followed.
    mistake: watch::Sender<Option<String>>,
    changing: Arc<Mutex<()>>,
}

impl Config {
    pub fn load(home: &Home) -> Result<Self> {
        Ok(Self { settings: watch::Sender::new(Settings::load(home)?), ..Self::unread(home) })
    }

    /// It starts from the defaults, so that a file with a mistake can still be mended.
    pub fn unread(home: &Home) -> Self {
        Self { home: home.clone(), settings: Default::default(), mistake: Default::default(), changing: Arc::default() }
    }

    pub fn get(&self) -> Settings {
        self.settings.borrow().clone()
    }

    pub fn watch(&self) -> watch::Receiver<Settings> {
        self.settings.subscribe()
    }

    pub fn watch_mistake(&self) -> watch::Receiver<Option<String>> {
        self.mistake.subscribe()
    }

    /// Waits until one of `keys` is no longer as it is in `from`.
    pub async fn changed(&self, from: &Settings, keys: &[&str]) {
        // The sender is in `self`, so the wait cannot fail.
        let _ = self.watch().wait_for(|now| now.differs(from, keys)).await;
    }

    /// Changes one key of the file, keeping its comments and layout. An empty value goes back to the default.
    /// Unless the whole result is valid, the file is left alone.
    pub fn set(&self, name: &str, value: &str) -> Result<()> {
        let _changing = self.changing.lock().unwrap_or_else(PoisonError::into_inner);
        let mut document = document(&read(&self.home)?).with_context(|| mistake_in(&self.home))?;
        match value.trim() {
            "" if name != "profiles" && document.remove(name).is_some() => {}
            "" => return Key::named(name).map(drop),
            value => {
                let key = Key::named(name)?;
                let items = if key.is_list() {
                    value.lines().map(str::trim).filter(|it| !it.is_empty()).collect()
                } else {
                    vec![value]
                };
                // An item that was good when it was added may be away for now.
                let known = self.get().list(name);
                items
                    .iter()
                    .filter(|item| !key.is_list() || !known.iter().any(|it| it == *item))
                    .try_for_each(|item| key.vet(item))?;
                let mut new = match value.parse::<Value>() {
                    _ if key.is_list() => items.into_iter().collect(),
                    Ok(number) if key.is_number() => number,
                    _ => value.into(),
                };
                if let Some(old) = document.get(name).and_then(Item::as_value) {
                    *new.decor_mut() = old.decor().clone();
                }
                document[name] = new.into();
            }
        }
        let text = document.to_string();
        let settings = parse(&self.home, &text)?;
        self.home.create()?;
        let (undo, now) = (Machine::undo_in(self.home.folder()), Timestamp::now());
        let step =
            undo.keep(&now.to_string(), &format!("change the setting {name}"), &[real(&self.home.config())], now)?;
        self.home.replace("config.toml", &text)?;
        undo.seal(step)?;
        self.take(Ok(settings));
        Ok(())
    }

    /// As [`Self::set`], for a person who expects it to take effect.
    pub fn apply(&self, name: &str, value: &str) -> Result<()> {
        if let Some(key) = Key::named(name).ok().filter(|key| key.in_environment().is_some()) {
            bail!("{name} is set by {} in Clark's environment", key.variable());
        }
        self.set(name, value)
    }

    /// Adds an item to a list.
    pub fn add(&self, name: &str, item: &str) -> Result<()> {
        let mut items = self.get().list(name);
        items.retain(|other| other != item);
        self.apply(name, &[items.join("\n"), item.into()].join("\n"))
    }

    /// Takes up what is written in the file by other means. Never returns.
    pub async fn follow(&self) {
        let (mut seen, mut taken) = (None, None);
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            let _changing = self.changing.lock().unwrap_or_else(PoisonError::into_inner);
            let text = Some(read(&self.home).ok());
            // An editor's save can leave the file empty for a moment, so a text counts once it is seen twice.
            if std::mem::replace(&mut seen, text.clone()) == text && std::mem::replace(&mut taken, text) != seen {
                self.take(Settings::load(&self.home));
            }
        }
    }

    /// A file that is half edited changes nothing.
    fn take(&self, loaded: Result<Settings>) {
        let mistake = loaded.as_ref().err().map(|error| format!("{error:#}"));
        self.mistake.send_if_modified(|known| std::mem::replace(known, mistake.clone()) != mistake);
        if let Ok(loaded) = loaded {
            self.settings.send_if_modified(|known| std::mem::replace(known, loaded.clone()) != loaded);
        }
    }
}

pub(super) fn read(home: &Home) -> Result<String> {
    match std::fs::read_to_string(home.config()) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(String::new()),
        other => other.with_context(|| format!("cannot read {} as UTF-8 text", home.config().display())),
    }
}

pub(super) fn parse(home: &Home, text: &str) -> Result<Settings> {
    let mut settings = from_file(text).with_context(|| mistake_in(home))?;
    for key in &KEYS {
        if let Some(value) = key.in_environment() {
            key.check(&key.variable(), &value)?;
            settings.values.insert(key.name, value);
        }
    }
    settings.check_profile().with_context(|| mistake_in(home))?;
    Ok(settings)
}

fn from_file(text: &str) -> Result<Settings> {
    let mut settings = Settings::default();
    for (name, item) in document(text)?.iter() {
        if name == "profiles" {
            settings.profiles = profiles::read(item)?;
        } else {
            let key = Key::named(name)?;
            settings.values.extend(value_of(key, item)?.map(|value| (key.name, value)));
        }
    }
    Ok(settings)
}

/// None if it is empty.
pub(super) fn value_of(key: &Key, item: &Item) -> Result<Option<String>> {
    let name = key.name;
    let text = |value: &Value| match value {
        Value::String(text) => Ok(text.value().trim().to_owned()),
        Value::Float(number) if key.is_number() => Ok(number.value().to_string()),
        Value::Integer(number) if key.is_number() => Ok(number.value().to_string()),
        Value::Boolean(is_on) if name == "notifications" => Ok(if *is_on.value() { "on" } else { "off" }.into()),
        _ => Err(anyhow!("{name} must be text in quotes")),
    };
    let mut items = match item.as_value().with_context(|| format!("{name} must be text in quotes"))? {
        Value::Array(items) if key.is_list() => items.iter().map(text).collect::<Result<_>>()?,
        value => vec![text(value)?],
    };
    items.retain(|item| !item.is_empty());
    items.iter().try_for_each(|item| key.check(name, item))?;
    Ok((!items.is_empty()).then(|| items.join("\n")))
}

/// The parser's own message quotes the line, which may hold a key.
fn document(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|error: TomlError| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        anyhow!("line {}: {}", before.matches('\n').count() + 1, error.message().trim().replace('\n', "; "))
    })
}

fn mistake_in(home: &Home) -> String {
    format!("{} has a mistake", home.config().display())
}
