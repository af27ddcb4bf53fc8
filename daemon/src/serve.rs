//! The daemon: starts every part and runs until it is told to stop.

use std::sync::Mutex;

use anyhow::{Context, Result, bail};
use clark_pack::Lifetime;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::assistant::Assistant;
use crate::chat_model::{self, Choice};
use crate::gateway::Gateway;
use crate::home::{Access, Home};
use crate::settings::Settings;
use crate::status::Status;
use crate::{terminal, voice};

/// A longer log is started afresh.
const LOG_BYTES: u64 = 1_000_000;

pub async fn serve(home: Home) -> Result<()> {
    let settings = Settings::load(&home)?;
    let wanted = settings.address()?;
    let store = match home.access().await? {
        Access::Store(store) => store,
        Access::Daemon(address) => {
            bail!("Clark is already running for {}, at {address}; see `clark status`", home.folder().display())
        }
    };
    start_log(&home)?;
    let listener = TcpListener::bind(wanted).await.with_context(|| {
        format!("cannot listen on {wanted}; set CLARK_LISTEN to another address, or to 127.0.0.1:0 for any free port")
    })?;
    let address = listener.local_addr()?;
    let mut terminate = signal(SignalKind::terminate())?;

    let assistant = Assistant::new(store, Lifetime::Daemon);
    let status =
        watch::Sender::new(Status { wake_phrase: settings.wake_phrase().map(Into::into), ..Status::default() });
    terminal::show(address, &assistant, status.subscribe());
    let choice = Choice::of(&settings);
    let controls = voice::start(settings, &assistant, &status).await?;
    let gateway = Gateway::new(&home, assistant.clone(), status.subscribe(), controls)?;
    let _published = home.publish(address)?;

    let set_model = |model, condition| {
        assistant.models.send_replace(model);
        status.send_modify(|status| status.model = condition);
    };
    tokio::select! {
        served = gateway.serve(listener) => served?,
        () = chat_model::provide(&home, choice, set_model) => {}
        () = assistant.conductor.attend() => {}
        _ = terminate.recv() => {}
        _ = tokio::signal::ctrl_c() => {}
    }
    terminal::leave();
    Ok(())
}

/// Faults go to a file, so that the terminal stays a conversation. It holds no words and no sound.
fn start_log(home: &Home) -> Result<()> {
    let log = home.open_private("clark.log")?;
    if log.metadata()?.len() > LOG_BYTES {
        log.set_len(0)?;
    }
    // Libraries log what servers send them, so only Clark's own lines are kept.
    let own = Targets::new().with_target("clark", tracing::Level::WARN);
    tracing_subscriber::fmt().with_ansi(false).with_writer(Mutex::new(log)).finish().with(own).init();
    Ok(())
}
