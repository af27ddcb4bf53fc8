//! The settings that say what Clark may do.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use clark_pack::{Limits, Mode, Rules, Verdict, check_workspace, real};
use clark_protocol::Category;

use super::{Config, Settings};

/// Said until the person has chosen a mode.
pub const AUTONOMY: &str = "Clark is autonomous: it does what you ask in its workspaces without asking again.";
/// Each mode, and what it means to the person.
pub const MODES: [(&str, &str); 4] = [
    ("autonomous", "Autonomous: does what your words ask"),
    ("guarded", "Guarded: asks before anything risky"),
    ("ask", "Ask: asks before any change"),
    ("deny", "Deny: touches no file, command or page"),
];
pub const VERDICTS: [(&str, Verdict); 3] = [("allow", Verdict::Run), ("ask", Verdict::Ask), ("deny", Verdict::Deny)];

pub fn rule_key(category: Category) -> String {
    format!("rule_{}", category.name().replace('-', "_"))
}

pub fn users_home() -> Result<PathBuf> {
    std::env::home_dir().map(|home| real(&home)).context("there is no home folder; set HOME")
}

impl Settings {
    pub fn mode(&self) -> String {
        self.get("mode").to_lowercase()
    }

    pub fn list(&self, key: &str) -> Vec<String> {
        self.get(key).lines().map(Into::into).collect()
    }

    pub fn rules(&self) -> Rules {
        let verdict =
            |category| VERDICTS.into_iter().find(|(name, _)| self.get(&rule_key(category)).eq_ignore_ascii_case(name));
        Rules {
            deny_all: self.mode() == "deny",
            mode: match &*self.mode() {
                "autonomous" => Mode::Autonomous,
                "guarded" => Mode::Guarded,
                _ => Mode::Ask,
            },
            categories: Category::ALL
                .into_iter()
                .filter_map(|category| Some((category, verdict(category)?.1)))
                .collect(),
        }
    }
}

impl Limits for Config {
    fn rules(&self) -> Rules {
        self.get().rules()
    }

    fn guardrails(&self) -> Vec<String> {
        self.get().list("guardrails")
    }

    fn workspaces(&self) -> Vec<PathBuf> {
        self.get().list("workspaces").iter().filter_map(|folder| expanded(folder).ok()).collect()
    }

    fn tasks_at_once(&self) -> usize {
        self.get().get("tasks").parse().unwrap_or(1)
    }
}

pub fn expanded(folder: &str) -> Result<PathBuf> {
    let path = PathBuf::from(folder);
    let path =
        path.strip_prefix("~").map_or_else(|_| Ok(path.clone()), |rest| users_home().map(|home| home.join(rest)))?;
    ensure!(path.is_absolute(), "give the whole path, from / or ~");
    Ok(path)
}

pub(super) fn mode(name: &str) -> Result<()> {
    ensure!(MODES.iter().any(|(mode, _)| name.eq_ignore_ascii_case(mode)), "choose autonomous, guarded, ask or deny");
    Ok(())
}

pub(super) fn rule(name: &str) -> Result<()> {
    ensure!(VERDICTS.iter().any(|(verdict, _)| name.eq_ignore_ascii_case(verdict)), "choose allow, ask or deny");
    Ok(())
}

pub(super) fn tasks(count: &str) -> Result<()> {
    ensure!(["1", "3", "5"].contains(&count), "choose 1, 3 or 5");
    Ok(())
}

pub(super) fn workspace(folder: &str) -> Result<()> {
    check_workspace(&real(&expanded(folder)?), &users_home()?).map_err(|why| anyhow!(why))
}
