//! The model keys in `config.toml`, which are secrets although they are kept among the settings.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item, TableLike};

const KEY: &str = "model_key";

/// The top of the file with no name, and then each profile with its own.
fn each_profile(settings: &mut DocumentMut, mut visit: impl FnMut(Option<&str>, &mut dyn TableLike)) {
    visit(None, settings.as_table_mut());
    let profiles = settings.as_table_mut().get_mut("profiles").and_then(Item::as_table_like_mut);
    for (name, profile) in profiles.into_iter().flat_map(|profiles| profiles.iter_mut()) {
        profile.as_table_like_mut().into_iter().for_each(|profile| visit(Some(name.get()), profile));
    }
}

fn read(file: &Path) -> Option<DocumentMut> {
    fs::read_to_string(file).ok()?.parse().ok()
}

/// Takes them out of a copy of the settings, and returns their names.
pub fn remove(file: &Path) -> Result<Vec<String>> {
    let mut removed = Vec::new();
    if file.exists() && String::from_utf8_lossy(&fs::read(file)?).contains(KEY) {
        let mistake = "config.toml has a mistake, so its keys cannot be left out; mend it, or use --with-secrets";
        let mut settings = read(file).context(mistake)?;
        each_profile(&mut settings, |name, profile| {
            let name = name.map_or(KEY.into(), |name| format!("profiles.{name}.{KEY}"));
            removed.extend(profile.remove(KEY).map(|_| name));
        });
        fs::write(file, settings.to_string())?;
    }
    Ok(removed)
}

/// Gives each restored profile that has no key the present one, unless it would then go to another server.
pub fn carry_over(present: &Path, restored: &Path) -> Result<()> {
    let Some((mut old, mut new)) = read(present).zip(read(restored)) else { return Ok(()) };
    let place = |name: Option<&str>, profile: &dyn TableLike| {
        [name, profile.get("model_url").and_then(Item::as_str)].map(|part| part.map(String::from))
    };
    let mut keys = Vec::new();
    each_profile(&mut old, |name, profile| {
        keys.extend(profile.get(KEY).map(|key| (place(name, profile), key.clone())))
    });
    each_profile(&mut new, |name, profile| {
        if let Some((_, key)) = keys.iter().find(|(from, _)| *from == place(name, profile)) {
            profile.entry(KEY).or_insert(key.clone());
        }
    });
    Ok(fs::write(restored, new.to_string())?)
}
