//! Model profiles: the `model` settings are the one called `default`, and each `[profiles.NAME]` table is another.

use anyhow::{Context, Result, bail, ensure};
use clark_protocol::DataClass;
use toml_edit::Item;

use super::{Key, Settings, config};

pub const DEFAULT: &str = "default";
/// The settings that a profile is made of.
const FIELDS: [&str; 5] = ["model", "model_url", "model_key", "model_context", "model_sees"];
const LONGEST_NAME: usize = 40;
const LEAST_TOKENS: usize = 2048;

impl Settings {
    /// `default` comes first, and the others in the file's order.
    pub fn profile_names(&self) -> Vec<String> {
        [DEFAULT.into()].into_iter().chain(self.profiles.iter().map(|(name, _)| name.clone())).collect()
    }

    /// The model settings that are in use. A profile takes none from the default, least of all its key.
    pub fn profile(&self) -> Self {
        let chosen = self.profiles.iter().find(|(name, _)| name == self.get("profile"));
        let mut values = chosen.map_or(self, |(_, profile)| profile).values.clone();
        values.retain(|key, _| FIELDS.contains(key));
        Self { values, profiles: Vec::new() }
    }

    pub fn model_context(&self) -> Option<usize> {
        self.given("model_context")?.parse().ok()
    }

    pub fn model_sees(&self) -> DataClass {
        class(self.get("model_sees")).unwrap_or(DataClass::Public)
    }

    /// Falling back on another model could send it what the chosen one was meant to keep.
    pub(super) fn check_profile(&self) -> Result<()> {
        let (name, names) = (self.get("profile"), self.profile_names());
        ensure!(names.iter().any(|it| it == name), "profile cannot be {name:?}: choose {}", names.join(" or "));
        Ok(())
    }
}

pub(super) fn read(item: &Item) -> Result<Vec<(String, Settings)>> {
    let example = "write each profile as a table, such as [profiles.big]";
    let read_one = |(name, item): (&str, &Item)| {
        let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || " -_.".contains(letter));
        ensure!(
            is_plain && (1..=LONGEST_NAME).contains(&name.len()),
            "a profile's name is up to {LONGEST_NAME} letters and digits"
        );
        ensure!(![DEFAULT, "next"].contains(&&*name.to_lowercase()), "a profile cannot be called {name}");
        let mut profile = Settings::default();
        for (field, item) in item.as_table_like().context(example)?.iter() {
            if !FIELDS.contains(&field) {
                bail!(
                    "the profile {name} cannot have {field}: it takes {}, and other settings go above the first table",
                    FIELDS.join(", ")
                );
            }
            let key = Key::named(field)?;
            let value = config::value_of(key, item).with_context(|| format!("in the profile {name}"))?;
            profile.values.extend(value.map(|value| (key.name, value)));
        }
        Ok((name.to_owned(), profile))
    };
    item.as_table_like().context(example)?.iter().map(read_one).collect()
}

pub(super) fn class(name: &str) -> Result<DataClass> {
    serde_json::from_value(name.to_lowercase().into()).ok().context("choose public, internal, confidential or secret")
}

pub(super) fn context(tokens: &str) -> Result<()> {
    ensure!(
        tokens.parse().is_ok_and(|tokens: usize| tokens >= LEAST_TOKENS),
        "give a number of tokens, at least {LEAST_TOKENS}"
    );
    Ok(())
}
