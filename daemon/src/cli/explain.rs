//! `clark explain`

use anyhow::Result;
use clark_pack::{Machine, Site, Words, real};
use clark_policy::{Bounds, Situation};
use clark_protocol::{Author, Manner};
use serde_json::json;

use super::{print, print_json};
use crate::Format;
use crate::home::Home;
use crate::settings::{Settings, users_home};

#[derive(clap::Args)]
pub struct Explain {
    /// A shell command; it is not run
    #[arg(allow_hyphen_values = true)]
    command: String,
    /// What you would have typed to Clark
    #[arg(long, value_name = "WORDS", default_value = "", allow_hyphen_values = true)]
    asked: String,
    #[command(flatten)]
    format: Format,
}

impl Explain {
    pub fn run(self, own: &Home) -> Result<()> {
        let (cwd, home) = (real(&std::env::current_dir()?), users_home()?);
        let site = Site { workspaces: vec![cwd.clone()], cwd: cwd.clone(), home: home.clone() };
        let effects = site.classify(&self.command, &cwd).effects;
        let bounds =
            Bounds { hidden: Machine::hidden_in(&home, &real(own.folder())), workspaces: site.workspaces, cwd, home };
        let situation = Situation {
            rules: &Settings::load(own)?.rules(),
            words: &[Words { text: self.asked, author: Author::Person, manner: Manner::Typed, agreed_to: None }],
            bounds: &bounds,
            outside: None,
            is_unsandboxed_command: false,
        };
        let decision = clark_policy::decide(&effects, &situation);
        let categories: Vec<_> =
            clark_policy::categories(&effects, &situation).into_iter().map(|it| it.name()).collect();
        if self.format.json {
            return print_json(
                &json!({ "decision": decision.verdict.name(), "categories": categories, "reason": decision.reason }),
            );
        }
        let what = clark_policy::describe(&effects, &bounds);
        Ok(print(format!(
            "{}: {}.\nIt would {what} ({}).",
            decision.verdict.name(),
            decision.reason,
            categories.join(", ")
        ))?)
    }
}
