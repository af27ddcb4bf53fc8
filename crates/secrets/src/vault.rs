//! Storing values, and remembering them for redaction.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use crate::keychain::{Keychain, System};
use crate::known::Known;
use crate::shelf::{Listed, Place, Shelf};
use crate::{About, SecretError, SecretString, shapes};

/// How long redaction leaves a locked keyring alone, since each try may put a prompt on the screen.
const RETRY: Duration = Duration::from_secs(600);

/// The person's secrets.
pub struct Vault {
    shelf: Shelf,
    keychain: Option<Box<dyn Keychain>>,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    list: Vec<Listed>,
    known: Arc<Known>,
    /// Set while some value could not be read.
    retry_at: Option<Instant>,
}

impl Vault {
    /// A vault in Clark's home that keeps values in the OS keyring, or in a private file where there is none.
    pub fn new(folder: &Path) -> Self {
        Self::with_keychain(folder, Box::new(System))
    }

    /// A vault that never contacts the keyring.
    pub fn in_file(folder: &Path) -> Self {
        Self { shelf: Shelf::new(folder), keychain: None, cache: Mutex::default() }
    }

    pub(crate) fn with_keychain(folder: &Path, keychain: Box<dyn Keychain>) -> Self {
        Self { keychain: Some(keychain), ..Self::in_file(folder) }
    }

    /// In order of name.
    pub fn list(&self) -> Result<Vec<About>, SecretError> {
        Ok(self.shelf.list()?.into_iter().map(|listed| listed.about).collect())
    }

    /// Stores a secret, replacing one of the same name. A keyring that refuses is an error, not a reason to use a file.
    pub fn put(&self, about: About, value: &str) -> Result<(), SecretError> {
        let value = about.accept(value)?;
        let name = about.name.clone();
        let _lock = self.shelf.lock()?;
        let mut list = self.shelf.list()?;
        let place = match &self.keychain {
            Some(keychain) if keychain.exists()? => {
                let account = self.shelf.account(&name)?;
                keychain.set(&account, value)?;
                Place::Keyring { account }
            }
            _ => {
                self.shelf.change_values(|values| values.insert(name.clone(), value.into()))?;
                Place::File
            }
        };
        let old = take(&mut list, &name);
        let clock = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_micros() as u64);
        let revision = clock.max(old.as_ref().map_or(0, |old| old.revision.saturating_add(1)));
        let moved = old.filter(|old| old.place != place);
        list.push(Listed { about, place, revision });
        list.sort_by(|a, b| a.about.name.cmp(&b.about.name));
        self.shelf.set_list(&list)?;
        match moved.map(|old| self.erase(&old)) {
            // The value went to the file because that keyring is out of reach.
            None | Some(Err(SecretError::Keyring(_))) => Ok(()),
            Some(erased) => erased,
        }
    }

    /// Whether there was such a secret. It stays listed unless its value is really gone.
    pub fn remove(&self, name: &str) -> Result<bool, SecretError> {
        if self.listed(name)?.is_none() {
            return Ok(false);
        }
        let _lock = self.shelf.lock()?;
        let mut list = self.shelf.list()?;
        let Some(old) = take(&mut list, name) else { return Ok(false) };
        self.erase(&old)?;
        self.shelf.set_list(&list)?;
        Ok(true)
    }

    /// The value, which `redact` knows from then on even if the keyring locks.
    pub fn value(&self, name: &str) -> Result<Option<SecretString>, SecretError> {
        let Some(listed) = self.listed(name)? else { return Ok(None) };
        let value = self.fetch(&listed)?;
        let mut cache = self.cache();
        if let Some(known) = cache.known.with(name, &value) {
            cache.known = Arc::new(known);
        }
        Ok(Some(value))
    }

    /// Replaces stored values, plain or encoded, by `[secret NAME]`, and well-known keys by `[redacted key]`.
    pub fn redact(&self, text: &str) -> String {
        let known = self.known();
        let stored = known.spans(text).into_iter().map(|(span, name)| (span, Some(name)));
        let mut spans: Vec<_> = stored.chain(shapes::keys(text).map(|(span, _)| (span, None))).collect();
        spans.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));

        let mut redacted = String::with_capacity(text.len());
        let mut done = 0;
        let mut spans = spans.into_iter().peekable();
        while let Some((mut span, mut name)) = spans.next() {
            while let Some((next, other)) = spans.next_if(|(next, _)| next.start < span.end) {
                span.end = span.end.max(next.end);
                name = name.or(other);
            }
            redacted += &text[done..text.floor_char_boundary(span.start).max(done)];
            redacted += &name.map_or("[redacted key]".into(), |name| format!("[secret {name}]"));
            done = text.ceil_char_boundary(span.end);
        }
        redacted + &text[done..]
    }

    /// Says what key a message holds: "the secret NAME", "an OpenAI key".
    pub fn find(&self, text: &str) -> Option<String> {
        let stored = self.known().whole_in(text).map(|name| format!("the secret {name}"));
        stored.or_else(|| shapes::keys(text).next().map(|(_, kind)| kind.into()))
    }

    fn listed(&self, name: &str) -> Result<Option<Listed>, SecretError> {
        Ok(take(&mut self.shelf.list()?, name))
    }

    fn fetch(&self, listed: &Listed) -> Result<SecretString, SecretError> {
        let value = match &listed.place {
            Place::File => self.shelf.values()?.remove(&listed.about.name).map(SecretString::from),
            Place::Keyring { account } => self.keychain()?.get(account)?,
        };
        value.ok_or_else(|| SecretError::Lost(listed.about.name.clone()))
    }

    fn erase(&self, listed: &Listed) -> Result<(), SecretError> {
        match &listed.place {
            Place::File => self.shelf.change_values(|values| values.remove(&listed.about.name)),
            Place::Keyring { account } => self.keychain()?.delete(account),
        }
    }

    fn keychain(&self) -> Result<&dyn Keychain, SecretError> {
        self.keychain.as_deref().ok_or_else(|| SecretError::Keyring("it is turned off".into()))
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The values as of now. Whatever cannot be read stays as it was last known.
    fn known(&self) -> Arc<Known> {
        let mut cache = self.cache();
        if let Ok(list) = self.shelf.list()
            && (list != cache.list || cache.retry_at.is_some_and(|at| at <= Instant::now()))
        {
            let mut values = Vec::new();
            let mut keyring_failed = false;
            cache.retry_at = None;
            for listed in &list {
                let name = &listed.about.name;
                let fetched = (!keyring_failed || listed.place == Place::File).then(|| self.fetch(listed));
                keyring_failed |= matches!(fetched, Some(Err(SecretError::Keyring(_))));
                let value = fetched.and_then(Result::ok).or_else(|| {
                    cache.retry_at = Some(Instant::now() + RETRY);
                    cache.known.value(name).cloned()
                });
                values.extend(value.map(|value| (name.clone(), value)));
            }
            cache.known = Arc::new(Known::new(values));
            cache.list = list;
        }
        cache.known.clone()
    }
}

fn take(list: &mut Vec<Listed>, name: &str) -> Option<Listed> {
    list.iter().position(|listed| listed.about.name == name).map(|index| list.remove(index))
}
