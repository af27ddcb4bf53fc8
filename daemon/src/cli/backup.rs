//! `clark backup` and `clark restore`

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clark_secrets::{ExposeSecret, Vault};

use super::print;
use crate::backup::archive::{self, Secret};
use crate::backup::{self, Prepared, keys, swap};
use crate::home::Home;

#[derive(clap::Args)]
pub struct Backup {
    /// A new file, or a folder for one named after the time; this folder unless given
    file: Option<PathBuf>,
    /// Include the secrets and the model keys, in plain text
    #[arg(long)]
    with_secrets: bool,
}

fn vault(home: &Home) -> Vault {
    Vault::new(&clark_pack::real(home.folder()))
}

impl Backup {
    pub async fn run(self, home: &Home) -> Result<()> {
        let mut file = std::path::absolute(self.file.unwrap_or(".".into()))?;
        if file.is_dir() {
            file.push(format!("clark-{}.tar.gz", backup::time_as_name()));
        }
        ensure!(file.symlink_metadata().is_err(), "{} is there already; give another name", file.display());
        let _lock = backup::begin(home).await?;
        let (vault, mut secrets, mut left_out) = (vault(home), Vec::new(), Vec::new());
        for about in vault.list()? {
            match self.with_secrets.then(|| vault.value(&about.name)).transpose()?.flatten() {
                Some(value) => secrets.push(Secret { about, value: value.expose_secret().into() }),
                None => left_out.push(about.name),
            }
        }
        let keys = write(home, self.with_secrets.then_some(&secrets), &file);
        left_out.extend(keys.with_context(|| format!("no backup was written to {}", file.display()))?);
        print(format!("Backed up to {}.", file.display()))?;
        if !left_out.is_empty() {
            let how = if self.with_secrets { "their values are gone" } else { "--with-secrets includes them" };
            print(format!("These secrets were left out: {}; {how}.", left_out.join(", ")))?;
        }
        Ok(())
    }
}

/// The file appears whole or not at all. The work is done beside it, since Clark's own disk may be the full one.
/// With no `secrets` it leaves out the model keys too, and returns their names.
fn write(home: &Home, secrets: Option<&[Secret]>, file: &Path) -> Result<Vec<String>> {
    let folder = file.parent().filter(|folder| folder.is_dir()).context("there is no such folder")?;
    let work = tempfile::Builder::new()
        .prefix(".clark-backup-")
        .permissions(PermissionsExt::from_mode(0o700))
        .tempdir_in(folder)?;
    backup::gather(home.folder(), work.path())?;
    let left_out = if secrets.is_none() { keys::remove(&work.path().join(archive::CONFIG))? } else { Vec::new() };
    let packed = tempfile::NamedTempFile::new_in(work.path())?;
    archive::pack(work.path(), secrets.unwrap_or_default(), packed.as_file())?;
    packed.persist_noclobber(file).map_err(|failed| failed.error)?;
    std::fs::File::open(folder)?.sync_all()?;
    Ok(left_out)
}

pub async fn restore(home: &Home, source: &Path) -> Result<()> {
    let _lock = backup::begin(home).await?;
    let staged = swap::stage(home)?;
    let prepared = backup::prepare(source, home, &staged).await.inspect_err(|_| swap::discard(home));
    let Prepared { secrets, automations } =
        prepared.with_context(|| format!("nothing was changed, because {} cannot be restored", source.display()))?;
    let safety = swap::commit(home, &staged)?;
    swap::see_through(home).await?;
    print(format!("Restored {}.", source.display()))?;
    if safety.exists() {
        print(format!("What it replaced is in {}; restore that folder to go back.", safety.display()))?;
    }
    if automations > 0 {
        print(format!(
            "Automations that are on: {automations}. `clark automations` lists them; any that you had paused or deleted since are back."
        ))?;
    }
    // One that is here stays: it is likely the newer, and the safety copy would not hold it.
    let vault = vault(home);
    for Secret { about, value } in secrets {
        if vault.value(&about.name)?.is_none() {
            vault.put(about, &value).context("the secrets were not all restored")?;
        }
    }
    Ok(())
}
