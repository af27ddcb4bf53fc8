mod storing;
mod text;

use tempfile::TempDir;

use crate::{About, Vault};

fn about(name: &str) -> About {
    About { name: name.into(), purpose: "deploying".into(), programs: vec!["curl".into()] }
}

fn vault_with(secrets: &[(&str, &str)]) -> (TempDir, Vault) {
    let home = TempDir::new().unwrap();
    let vault = Vault::in_file(home.path());
    for (name, value) in secrets {
        vault.put(about(name), value).unwrap();
    }
    (home, vault)
}
