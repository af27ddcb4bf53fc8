//! Backups. They go through the files of `CLARK_HOME`, which only the person can reach, and through no route.

pub mod archive;
pub mod keys;
pub mod swap;

use std::fs::{self, File, TryLockError};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use clark_store::{Store, StoreError};

use crate::assistant::Assistant;
use crate::home::Home;
use crate::screens::Controls;
use crate::settings::Config;
use archive::{CONFIG, DATABASE, Secret};

/// Held through a backup or a restore, so that neither sees the other half done.
pub async fn begin(home: &Home) -> Result<File> {
    home.create()?;
    let lock = home.open_private("backup.lock")?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => bail!("another backup or restore is under way; wait for it to finish"),
        other => other?,
    }
    swap::see_through(home).await?;
    Ok(lock)
}

/// For a file or a folder. It sorts by age.
pub fn time_as_name() -> String {
    jiff::ZonedDateTime::now().strftime("%Y-%m-%d-%H%M%S").to_string()
}

/// Copies what a home stores into a folder.
pub fn gather(from: &Path, into: &Path) -> Result<()> {
    ensure!(from.join(DATABASE).is_file(), "{} holds no {DATABASE}", from.display());
    archive::create_private(&into.join(DATABASE))?;
    Store::copy(from, into)?;
    if from.join(CONFIG).exists() {
        fs::copy(from.join(CONFIG), into.join(CONFIG))?;
    }
    Ok(())
}

pub struct Prepared {
    pub secrets: Vec<Secret>,
    /// How many of its automations are on.
    pub automations: usize,
}

/// Unpacks a backup, or copies a safety copy, beside what is in use; checks it; and makes it ready to take over.
pub async fn prepare(source: &Path, home: &Home, staged: &Home) -> Result<Prepared> {
    let secrets = match source.is_dir() {
        true => gather(source, staged.folder()).map(|()| Vec::new())?,
        false => archive::unpack(source, staged.folder())?,
    };
    if !source.is_dir() {
        keys::carry_over(&home.config(), &staged.config())?;
    }
    staged.open_private(CONFIG)?.sync_all()?;
    let store = match Store::open_if_sound(staged.folder()).await {
        Err(StoreError::Newer(_)) => bail!(archive::NEWER),
        opened => opened?.context("its database is damaged")?,
    };
    let config = Config::load(staged).context("its settings cannot be used")?;
    // Restoring must not open a microphone that the person has closed.
    store.carry_over(home.folder(), clark_microphone::NAME).await?;
    // Nor make a webhook's delivery new again.
    store.carry_over(home.folder(), clark_jobs::DELIVERIES).await?;
    let assistant = Assistant::new(store.clone(), staged, Controls { config, screens: None })?;
    assistant.conductor.pass_over_the_past().await?;
    assistant.inbox.file_silently().await?;
    let automations = assistant.conductor.automations().list().await?.iter().filter(|it| !it.paused).count();
    store.close().await?;
    File::open(staged.folder().join(DATABASE))?.sync_all()?;
    Ok(Prepared { secrets, automations })
}
