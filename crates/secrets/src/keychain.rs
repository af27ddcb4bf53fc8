//! The keyring of the operating system.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use keyring::{Entry, Error};

use crate::{SecretError, SecretString};

const SERVICE: &str = "clark";
/// Long enough to type a password into the keyring's own prompt.
const PATIENCE: Duration = Duration::from_secs(60);

pub trait Keychain: Send + Sync {
    fn exists(&self) -> Result<bool, SecretError>;
    fn get(&self, account: &str) -> Result<Option<SecretString>, SecretError>;
    fn set(&self, account: &str, value: &str) -> Result<(), SecretError>;
    fn delete(&self, account: &str) -> Result<(), SecretError>;
}

pub struct System;

impl Keychain for System {
    fn exists(&self) -> Result<bool, SecretError> {
        patiently(|| Ok(Entry::store_status().is_ok()))
    }

    fn get(&self, account: &str) -> Result<Option<SecretString>, SecretError> {
        with_entry(account, |entry| unless_missing(entry.get_password().map(SecretString::from)))
    }

    fn set(&self, account: &str, value: &str) -> Result<(), SecretError> {
        let value = value.to_owned();
        with_entry(account, move |entry| entry.set_password(&value))
    }

    fn delete(&self, account: &str) -> Result<(), SecretError> {
        with_entry(account, |entry| unless_missing(entry.delete_credential()).map(drop))
    }
}

fn unless_missing<T>(result: keyring::Result<T>) -> keyring::Result<Option<T>> {
    match result {
        Err(Error::NoEntry) => Ok(None),
        other => other.map(Some),
    }
}

fn with_entry<T: Send + 'static>(
    account: &str,
    call: impl FnOnce(Entry) -> keyring::Result<T> + Send + 'static,
) -> Result<T, SecretError> {
    let account = account.to_owned();
    patiently(move || call(Entry::new(SERVICE, &account)?))
}

/// A call has its own thread: a prompt that nobody answers never returns, and the D-Bus client may start a runtime,
/// which panics inside the caller's.
fn patiently<T: Send + 'static>(call: impl FnOnce() -> keyring::Result<T> + Send + 'static) -> Result<T, SecretError> {
    let (sender, answer) = mpsc::sync_channel(1);
    thread::Builder::new()
        .name("keyring".into())
        .spawn(move || drop(sender.send(call())))
        .map_err(|error| SecretError::Keyring(error.to_string()))?;
    let result = answer.recv_timeout(PATIENCE).map_err(|_| SecretError::Keyring("it did not answer".into()))?;
    result.map_err(|error| SecretError::Keyring(error.to_string()))
}
