//! `clark open`

use anyhow::{Context, Result};

use super::client::Daemon;
use super::print;
use super::state::NOT_RUNNING;
use crate::home::Home;
use crate::screens;

pub async fn open(home: &Home, only_print: bool) -> Result<()> {
    let link = Daemon::find(home)?.context(NOT_RUNNING)?.link().await?;
    print(&link)?;
    if !only_print && let Err(why) = screens::launch(&link) {
        eprintln!("Open that link in a browser, since {why}. It works once, within five minutes.");
    }
    Ok(())
}
