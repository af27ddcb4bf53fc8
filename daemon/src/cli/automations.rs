//! `clark automations`

use anyhow::{Context, Result};
use clark_jobs::AutomationInfo;
use reqwest::Method;
use serde_json::json;

use super::client::Client;
use super::state::NOT_RUNNING;
use super::{local, print, print_json};
use crate::home::Home;
use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Automations {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print the address and the secret of an automation's webhook
    Hook { number: u64 },
}

impl Automations {
    pub async fn run(self, home: &Home) -> Result<()> {
        let client = Client::open(home).await?;
        let all: Vec<AutomationInfo> = match &client {
            Client::Daemon(daemon) => daemon.json(Method::GET, "/automations").await?,
            Client::Alone(assistant) => assistant.conductor.automations().list().await?,
        };
        match self.command {
            Some(Command::Hook { number }) => {
                let path = all.into_iter().find(|it| it.number == number).and_then(|it| it.hook);
                let path =
                    path.with_context(|| format!("no automation {number} has a webhook; see `clark automations`"))?;
                let (address, secret) = match &client {
                    Client::Daemon(daemon) => {
                        let route = format!("/automations/{number}/secret");
                        (daemon.address, daemon.json(Method::GET, &route).await?)
                    }
                    Client::Alone(assistant) => {
                        (Settings::load(home)?.address()?, assistant.conductor.automations().secret(number).await?)
                    }
                };
                let (url, secret) = (format!("http://{address}{path}"), secret.unwrap_or_default());
                if self.json {
                    return print_json(&json!({ "url": url, "secret": secret }));
                }
                print(format!("url\t{url}\nsecret\t{secret}"))?;
            }
            None if self.json => return print_json(&all),
            None if all.is_empty() => return Ok(print("There are no automations.")?),
            None => all.iter().try_for_each(|automation| print(line(automation)))?,
        }
        if matches!(client, Client::Alone(_)) {
            eprintln!("Automations run only while the daemon does. {NOT_RUNNING}");
        }
        Ok(())
    }
}

fn line(AutomationInfo { number, when, then, paused, last_run, next_run, .. }: &AutomationInfo) -> String {
    let next = if *paused { "paused".into() } else { format!("next {}", next_run.map_or("-".into(), local)) };
    format!("{number}\t{when}\t{then}\tlast {}\t{next}", last_run.map_or("-".into(), local))
}
