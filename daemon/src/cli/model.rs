//! `clark model`

use std::path::Path;

use anyhow::{Result, ensure};
use clark_models::{DEFAULT_CHAT, Library};

use super::{print, show_progress};
use crate::chat_model::Choice;
use crate::home::Home;
use crate::settings::{Config, Settings};

#[derive(clap::Subcommand)]
pub enum Model {
    /// Download a GGUF model and make it the chat model
    Get {
        /// owner/repo, owner/repo:Q4_K_M or owner/repo/file.gguf on Hugging Face, or a file
        #[arg(default_value = DEFAULT_CHAT)]
        repo: String,
    },
    /// List the model files on this computer
    List,
}

impl Model {
    pub async fn run(self, home: &Home) -> Result<()> {
        let library = Library::from_env()?;
        match self {
            Self::Get { repo } => {
                Settings::load(home)?;
                let file = std::path::absolute(library.gguf(&repo, &show_progress).await?)?.display().to_string();
                let choice = Choice::Embedded(file.clone());
                if let Err(error) = choice.open(&drop).await {
                    // A download that passed its check has done what was asked, even if this build cannot run it.
                    ensure!(!Path::new(&repo).exists(), "{error} The chat model is unchanged.");
                    return Ok(print(format!(
                        "{file} is here, but it does not load, so the chat model is unchanged. {error}"
                    ))?);
                }
                // With a server set, `model` is the model's name there.
                if Settings::load(home)?.given("model_url").is_none() {
                    Config::unread(home).set("model", &file)?;
                }
                if Choice::of(&Settings::load(home)?) == choice {
                    print(format!("{file} is now the chat model."))?;
                } else {
                    print(format!(
                        "{file} is here. To use it, set CLARK_MODEL to that path, with no model server or profile set."
                    ))?;
                }
            }
            Self::List => {
                for (name, bytes) in library.list() {
                    print(format!("{:>7} MB  {name}", bytes.div_ceil(1_000_000)))?;
                }
                print(format!("Models are kept in {}.", library.folder().display()))?;
            }
        }
        Ok(())
    }
}
