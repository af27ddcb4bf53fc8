//! `clark status`, `timers` and `stop`

use std::process::ExitCode;

use anyhow::Result;
use clark_clock::TimerInfo;
use jiff::Timestamp;
use serde_json::json;

use super::client::{Client, Daemon};
use super::{print, print_json};
use crate::Format;
use crate::home::Home;
use crate::status::TurnTimes;

pub const NOT_RUNNING: &str = "Clark is not running. Start it with `clark`.";

pub async fn status(home: &Home, format: Format) -> Result<ExitCode> {
    let Some(daemon) = Daemon::find(home)? else {
        if format.json {
            print_json(&json!({ "running": false }))?
        } else {
            print(NOT_RUNNING)?
        }
        return Ok(ExitCode::FAILURE);
    };
    let status = daemon.status().await?;
    if format.json {
        let mut all = serde_json::to_value(&status)?;
        (all["running"], all["address"]) = (true.into(), daemon.address.to_string().into());
        print_json(&all)?;
        return Ok(ExitCode::SUCCESS);
    }
    print(format!("Clark is running at http://{}. {}", daemon.address, status.headline()))?;
    for (name, condition) in status.parts() {
        print(format!("{name:>10}  {}", status.describe(condition)))?;
    }
    if !status.turns.is_empty() {
        print("\nRecent spoken turns, in ms from the end of speech:")?;
        print("transcribed  first words  synthesised    committed      audible")?;
    }
    for TurnTimes { transcribed, first_words, synthesised, committed, audible } in status.turns {
        print(format!("{transcribed:>11}  {first_words:>11}  {synthesised:>11}  {committed:>11}  {audible:>11}"))?;
    }
    Ok(ExitCode::SUCCESS)
}

pub async fn stop(home: &Home) -> Result<()> {
    let Some(daemon) = Daemon::find(home)? else {
        return Ok(print("Clark is not running, so there is nothing to stop.")?);
    };
    daemon.stop().await?;
    Ok(print("Stopped.")?)
}

pub async fn timers(home: &Home, format: Format) -> Result<()> {
    let client = Client::open(home).await?;
    let timers = client.timers().await?;
    if format.json {
        return print_json(&timers);
    }
    if timers.is_empty() {
        return Ok(print("No timers are running.")?);
    }
    for TimerInfo { name, seconds, due, ringing, paused } in &timers {
        let left = match u64::try_from(due.parse::<Timestamp>()?.as_second() - Timestamp::now().as_second()) {
            _ if *ringing => "ringing".into(),
            Ok(left) if *paused => format!("paused, {} left", clock_face(left)),
            Ok(left) => format!("{} left", clock_face(left)),
            Err(_) => "ended".into(),
        };
        print(format!("{}\t{}\t{left}", name.as_deref().unwrap_or("timer"), clock_face(*seconds)))?;
    }
    if matches!(client, Client::Alone(_)) {
        print(format!("Timers ring only while the daemon runs. {NOT_RUNNING}"))?;
    }
    Ok(())
}

fn clock_face(seconds: u64) -> String {
    format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
