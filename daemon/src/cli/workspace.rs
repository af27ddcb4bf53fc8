//! `clark workspace`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clark_pack::real;

use super::print;
use crate::home::Home;
use crate::settings::{Config, expanded};

#[derive(clap::Subcommand)]
pub enum Workspace {
    /// Let Clark work in a folder
    Add { folder: PathBuf },
    /// Take that back
    Remove { folder: PathBuf },
    /// List the folders
    List,
}

impl Workspace {
    pub fn run(self, home: &Home) -> Result<()> {
        let config = Config::load(home)?;
        let all = config.get().list("workspaces");
        match self {
            Self::Add { folder } => config.add("workspaces", &real(&folder).to_string_lossy()),
            Self::Remove { folder } => {
                let is_other = |it: &&String| !expanded(it).is_ok_and(|it| real(&it) == real(&folder));
                let others: Vec<_> = all.iter().filter(is_other).cloned().collect();
                ensure!(others.len() < all.len(), "{} is not one of the added workspaces", folder.display());
                config.apply("workspaces", &others.join("\n"))
            }
            Self::List => Ok(["~/Clark".into()].into_iter().chain(all).try_for_each(print)?),
        }
    }
}
