use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::{Arc, Mutex};

use tempfile::TempDir;

use super::{about, vault_with};
use crate::keychain::Keychain;
use crate::{About, ExposeSecret, SecretError, SecretString, Vault};

#[derive(Clone, Copy, Default, PartialEq)]
enum Condition {
    #[default]
    Open,
    Locked,
    Absent,
}

#[derive(Default)]
struct Ring {
    condition: Condition,
    entries: HashMap<String, String>,
    calls: usize,
}

#[derive(Clone, Default)]
struct StandIn(Arc<Mutex<Ring>>);

impl StandIn {
    fn vault(&self, home: &Path) -> Vault {
        Vault::with_keychain(home, Box::new(self.clone()))
    }

    fn becomes(&self, condition: Condition) {
        self.0.lock().unwrap().condition = condition;
    }

    fn calls(&self) -> usize {
        self.0.lock().unwrap().calls
    }

    fn call<T>(&self, call: impl FnOnce(&mut HashMap<String, String>) -> T) -> Result<T, SecretError> {
        let mut ring = self.0.lock().unwrap();
        ring.calls += 1;
        if ring.condition == Condition::Open {
            Ok(call(&mut ring.entries))
        } else {
            Err(SecretError::Keyring("locked".into()))
        }
    }
}

impl Keychain for StandIn {
    fn exists(&self) -> Result<bool, SecretError> {
        Ok(self.call(|_| ()).is_ok() || self.0.lock().unwrap().condition == Condition::Locked)
    }

    fn get(&self, account: &str) -> Result<Option<SecretString>, SecretError> {
        self.call(|entries| entries.get(account).cloned().map(SecretString::from))
    }

    fn set(&self, account: &str, value: &str) -> Result<(), SecretError> {
        self.call(|entries| drop(entries.insert(account.into(), value.into())))
    }

    fn delete(&self, account: &str) -> Result<(), SecretError> {
        self.call(|entries| drop(entries.remove(account)))
    }
}

fn value(vault: &Vault, name: &str) -> Option<String> {
    vault.value(name).unwrap().map(|value| value.expose_secret().into())
}

fn on_disk(home: &TempDir) -> String {
    fs::read_dir(home.path().join("secrets"))
        .unwrap()
        .map(|file| fs::read_to_string(file.unwrap().path()).unwrap())
        .collect()
}

#[test]
fn a_secret_is_kept_privately_replaced_and_removed() {
    let (home, vault) = vault_with(&[("B", "first-value\r\n"), ("A", "other-value")]);
    assert_eq!(vault.list().unwrap(), [about("A"), about("B")]);
    assert_eq!(value(&vault, "B").unwrap(), "first-value");
    for (path, mode) in [("secrets", 0o700), ("secrets/list.json", 0o600), ("secrets/values.json", 0o600)] {
        assert_eq!(home.path().join(path).metadata().unwrap().permissions().mode() & 0o777, mode);
    }
    vault.put(about("B"), "second-value").unwrap();
    assert_eq!(value(&vault, "B").unwrap(), "second-value");
    assert!(vault.remove("B").unwrap());
    assert!(!vault.remove("B").unwrap());
    assert_eq!(value(&vault, "B"), None);
    assert!(!on_disk(&home).contains("first-value") && !on_disk(&home).contains("second-value"));
}

#[test]
fn bad_secrets_are_refused_without_repeating_them() {
    let (_home, vault) = vault_with(&[]);
    let refusal = |about, value: &str| vault.put(about, value).unwrap_err();
    for name in ["", "_", "token", "1A", "A-B", "A=B", "É", &"A".repeat(65)] {
        assert!(matches!(refusal(about(name), "hunter22"), SecretError::Name), "{name}");
    }
    for name in ["PATH", "LD_PRELOAD", "BASH_ENV", "PYTHONPATH", "GIT_SSH_COMMAND", "SSH_ASKPASS", "NODE_OPTIONS"] {
        assert!(matches!(refusal(about(name), "hunter22"), SecretError::Reserved(_)), "{name}");
    }
    assert!(matches!(refusal(about("A"), "ééééé\n"), SecretError::Short));
    assert!(matches!(refusal(about("A"), "        "), SecretError::Short));
    assert!(matches!(refusal(about("A"), &"a".repeat(20_000)), SecretError::Long));
    assert!(matches!(refusal(about("A"), "hunter\0two"), SecretError::Nul));
    assert!(matches!(refusal(About { programs: vec![], ..about("A") }, "hunter22"), SecretError::Programs));
    assert!(matches!(refusal(About { purpose: "is hunter22".into(), ..about("A") }, "hunter22"), SecretError::Exposed));
    assert_eq!(vault.list().unwrap(), []);
}

#[test]
fn without_secrets_neither_disk_nor_keyring_is_touched() {
    let (home, ring) = (TempDir::new().unwrap(), StandIn::default());
    let vault = ring.vault(home.path());
    assert_eq!((vault.redact("hello"), vault.find("hello"), value(&vault, "A")), ("hello".into(), None, None));
    assert!(!vault.remove("A").unwrap());
    assert_eq!((ring.calls(), fs::read_dir(home.path()).unwrap().count()), (0, 0));
}

#[test]
fn homes_do_not_share_a_keyring_entry() {
    let (one, two, ring) = (TempDir::new().unwrap(), TempDir::new().unwrap(), StandIn::default());
    ring.vault(one.path()).put(about("A"), "value-one").unwrap();
    ring.vault(two.path()).put(about("A"), "value-two").unwrap();
    assert!(!on_disk(&one).contains("value-one"));
    assert!(ring.vault(two.path()).remove("A").unwrap());
    assert_eq!(value(&ring.vault(one.path()), "A").unwrap(), "value-one");
    assert_eq!(ring.0.lock().unwrap().entries.len(), 1);
}

#[test]
fn an_entry_remembers_its_place_and_leaves_the_file_when_entered_again() {
    let (home, ring) = (TempDir::new().unwrap(), StandIn::default());
    let vault = ring.vault(home.path());
    ring.becomes(Condition::Absent);
    vault.put(about("A"), "in-the-file").unwrap();
    ring.becomes(Condition::Open);
    assert_eq!(value(&vault, "A").unwrap(), "in-the-file");
    vault.put(about("A"), "in-the-ring").unwrap();
    assert!(!on_disk(&home).contains("in-the-"));
    assert!(matches!(Vault::in_file(home.path()).value("A"), Err(SecretError::Keyring(_))));
}

#[test]
fn a_locked_keyring_is_asked_once_and_what_it_gave_stays_redacted() {
    let (home, ring) = (TempDir::new().unwrap(), StandIn::default());
    let vault = ring.vault(home.path());
    vault.put(about("A"), "value-one").unwrap();
    vault.put(about("B"), "value-two").unwrap();
    ring.becomes(Condition::Locked);
    assert!(vault.put(about("C"), "value-three").is_err() && vault.remove("A").is_err());
    assert_eq!(vault.list().unwrap().len(), 2);
    let calls = ring.calls();
    vault.redact("one");
    vault.redact("two");
    assert_eq!(ring.calls(), calls + 1);

    ring.becomes(Condition::Open);
    vault.value("A").unwrap();
    ring.becomes(Condition::Locked);
    Vault::in_file(home.path()).put(about("C"), "value-three").unwrap();
    assert_eq!(vault.redact("value-one value-three"), "[secret A] [secret C]");
}

#[test]
fn redaction_follows_another_process_and_outlives_a_damaged_list() {
    let (home, daemon) = vault_with(&[("A", "value-one")]);
    assert_eq!(daemon.redact("value-one value-two"), "[secret A] value-two");
    Vault::in_file(home.path()).put(about("A"), "value-two").unwrap();
    assert_eq!(daemon.redact("value-one value-two"), "value-one [secret A]");
    fs::write(home.path().join("secrets/list.json"), "{").unwrap();
    assert_eq!(daemon.redact("value-two"), "[secret A]");
    assert!(matches!(daemon.put(about("B"), "value-three"), Err(SecretError::Unreadable(_))));
}

#[test]
fn writers_at_once_lose_nothing() {
    let (home, vault) = vault_with(&[]);
    std::thread::scope(|scope| {
        for n in 0..8 {
            let other = Vault::in_file(home.path());
            scope.spawn(move || other.put(about(&format!("K{n}")), &format!("value-{n}")).unwrap());
        }
    });
    for n in 0..8 {
        assert_eq!(value(&vault, &format!("K{n}")), Some(format!("value-{n}")));
    }
}
