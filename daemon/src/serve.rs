//! The daemon: starts every part and runs until it is told to stop.

use std::net::SocketAddr;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Context, Result, bail};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::assistant::Assistant;
use crate::backup::swap;
use crate::endpoints::Endpoints;
use crate::gateway::Gateway;
use crate::home::{Access, Home};
use crate::screens::{Controls, Screens};
use crate::settings::Config;
use crate::status::Status;
use crate::{chat_model, desk, terminal};

/// A longer log is started afresh.
const LOG_BYTES: u64 = 1_000_000;
/// Tells the daemon that takes this one's place where the open views will look for it.
const RESUME_AT: &str = "CLARK_RESUME_AT";

pub async fn serve(home: Home) -> Result<()> {
    // Now, since the file may have been replaced by the time that it is needed.
    let program = std::env::current_exe()?;
    if let Some(address) = run(home).await? {
        // As after a crash: whatever was acknowledged is on disk, and the locks go with the open files.
        let error = Command::new(program).env(RESUME_AT, address.to_string()).exec();
        return Err(error).context("cannot start again with the restored data; start `clark`");
    }
    Ok(())
}

/// Returns its address if it has to start again, because a backup is being restored.
async fn run(home: Home) -> Result<Option<SocketAddr>> {
    let store = match home.access().await? {
        Access::Store(store) => store,
        Access::Daemon(address) => {
            bail!("Clark is already running for {}, at {address}; see `clark status`", home.folder().display())
        }
    };
    let config = Config::load(&home)?;
    let resumed = std::env::var(RESUME_AT).ok().and_then(|address| address.parse::<SocketAddr>().ok());
    let wanted = resumed.filter(|address| address.ip().is_loopback()).map_or_else(|| config.get().address(), Ok)?;
    start_log(&home)?;
    let listener = TcpListener::bind(wanted).await.with_context(|| {
        format!("cannot listen on {wanted}; set CLARK_LISTEN to another address, or to 127.0.0.1:0 for any free port")
    })?;
    let address = listener.local_addr()?;
    let mut terminate = signal(SignalKind::terminate())?;

    let screens = Screens::new(address);
    let assistant = Assistant::new(store, &home, Controls { config: config.clone(), screens: Some(screens.clone()) })?;
    let wake_phrase = config.get().wake_phrase().map(Into::into);
    let status = watch::Sender::new(Status { wake_phrase, muted: assistant.is_muted().await?, ..Status::default() });
    let endpoints = Endpoints {
        assistant: assistant.clone(),
        config: config.clone(),
        status: status.clone(),
        engines: Default::default(),
        floor: Default::default(),
        present: Default::default(),
    };
    terminal::show(address, &assistant, status.subscribe(), &config);
    desk::pop_up(&assistant, config.clone());
    let gateway = Gateway::new(&home, endpoints.clone(), screens)?;
    // On a worker of its own, so that carrying a turn waits for nothing else here.
    let device = tokio::spawn({
        let endpoints = endpoints.clone();
        async move { endpoints.attend_device().await }
    });
    let _published = home.publish(address)?;

    let set_model = |model, condition| {
        assistant.models.send_replace(model);
        status.send_modify(|status| status.model = condition);
    };
    let attend = async {
        // What a crash cut off is announced once, so the speaker has to be there for it.
        let _ = endpoints.present.subscribe().wait_for(|present| !present.is_empty()).await;
        assistant.conductor.attend().await;
    };
    let mut resume_at = None;
    tokio::select! {
        served = gateway.serve(listener) => served?,
        attended = device => attended??,
        () = endpoints.engines.provide(&config, &status) => {}
        () = chat_model::provide(&config, set_model) => {}
        () = config.follow() => {}
        () = attend => {}
        () = assistant.prune() => {}
        () = swap::wanted(&home) => {
            assistant.conductor.gate().stop_everything();
            resume_at = Some(address);
        }
        _ = terminate.recv() => {}
        _ = tokio::signal::ctrl_c() => {}
    }
    terminal::leave();
    Ok(resume_at)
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
