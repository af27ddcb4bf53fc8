//! `clark secret`

use std::io::IsTerminal;

use anyhow::{Result, ensure};
use clark_secrets::{About, Vault};

use super::print;
use crate::home::Home;

#[derive(clap::Subcommand)]
pub enum Secret {
    /// Store a secret, read from the terminal unseen, or from standard input
    Set {
        /// The variable that commands get it as, such as GITHUB_TOKEN
        name: String,
        /// What it is for; the model sees this
        #[arg(long)]
        purpose: String,
        /// The programs that may have it
        #[arg(long = "for", value_name = "PROGRAM", required = true, value_delimiter = ',')]
        programs: Vec<String>,
    },
    /// Delete a secret
    Remove { name: String },
    /// List the secrets, without their values
    List,
}

impl Secret {
    pub fn run(self, home: &Home) -> Result<()> {
        home.create()?;
        let vault = Vault::new(&clark_pack::real(home.folder()));
        match self {
            Self::Set { name, purpose, programs } => {
                let input = std::io::stdin();
                let value = if input.is_terminal() {
                    rpassword::prompt_password(format!("{name}: "))
                } else {
                    std::io::read_to_string(input)
                };
                vault.put(About { name, purpose, programs }, &value?)?;
            }
            Self::Remove { name } => ensure!(vault.remove(&name)?, "there is no secret called {name}"),
            Self::List => {
                for About { name, purpose, programs } in vault.list()? {
                    print(format!("{name}\t{}\t{purpose}", programs.join(",")))?;
                }
            }
        }
        Ok(())
    }
}
