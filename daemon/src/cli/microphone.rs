//! `clark listen`, `mute` and `unmute`. The last two say the phrase that a person would.

use anyhow::{Context, Result, ensure};
use clark_protocol::Manner;

use super::client::Daemon;
use super::state::NOT_RUNNING;
use super::{ask, print};
use crate::Format;
use crate::home::Home;

pub async fn listen(home: &Home) -> Result<()> {
    Daemon::find(home)?.context(NOT_RUNNING)?.listen().await
}

pub async fn mute(home: &Home, length: &str) -> Result<()> {
    let phrase =
        if length.is_empty() { "mute".into() } else { format!("mute for {}", length.trim_start_matches("for ")) };
    ensure!(
        clark_language::mute_request(&phrase).is_some(),
        "{length:?} is not a length of time; try `clark mute 30 minutes`"
    );
    tell(home, phrase).await
}

pub async fn unmute(home: &Home) -> Result<()> {
    tell(home, "unmute".into()).await
}

async fn tell(home: &Home, phrase: String) -> Result<()> {
    ask::converse(home, phrase, Manner::Typed, Format { json: false }).await?;
    Ok(print("")?)
}
