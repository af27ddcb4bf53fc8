//! The open views, and the one-time links that sign new ones in.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use clark_settings::{Pane, Preferences};
use subtle::ConstantTimeEq;
use tokio::sync::broadcast;

use crate::home::random_token;
use crate::settings::Config;

const LINK_LASTS: Duration = Duration::from_mins(5);
const MOST_LINKS: usize = 16;

#[derive(Clone)]
pub struct Screens {
    address: SocketAddr,
    /// Each unused link's code, and when it was made.
    codes: Arc<Mutex<VecDeque<(String, SystemTime)>>>,
    /// Every open view listens here.
    pub panes: broadcast::Sender<Pane>,
}

impl Screens {
    pub fn new(address: SocketAddr) -> Self {
        Self { address, codes: Arc::default(), panes: broadcast::Sender::new(8) }
    }

    /// The code is in the fragment, which a browser sends to no server.
    pub fn link(&self) -> Result<String> {
        let (code, mut codes) = (random_token()?, self.codes());
        if codes.len() == MOST_LINKS {
            codes.pop_front();
        }
        codes.push_back((code.clone(), SystemTime::now()));
        Ok(format!("http://{}/#code={code}", self.address))
    }

    /// Whether the code was good. It is not good again.
    pub fn redeem(&self, given: &str) -> bool {
        let mut codes = self.codes();
        let found = codes.iter().position(|(code, _)| code.as_bytes().ct_eq(given.as_bytes()).into());
        found.and_then(|at| codes.remove(at)).is_some_and(|(_, made)| made.elapsed().is_ok_and(|age| age < LINK_LASTS))
    }

    fn codes(&self) -> MutexGuard<'_, VecDeque<(String, SystemTime)>> {
        self.codes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Opens the link in the person's browser. The error is a clause.
pub fn launch(link: &str) -> Result<(), &'static str> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(target_os = "linux") && !["DISPLAY", "WAYLAND_DISPLAY", "BROWSER"].into_iter().any(is_set) {
        return Err("there is no desktop here to open it on");
    }
    open::that_detached(link).map_err(|_| "no browser could be started")
}

/// What the settings pack changes. There are no screens without a daemon.
#[derive(Clone)]
pub struct Controls {
    pub config: Config,
    pub screens: Option<Screens>,
}

impl Preferences for Controls {
    fn speed(&self) -> f32 {
        self.config.get().speed()
    }

    fn set(&self, key: &str, value: &str) -> Result<(), String> {
        self.config.apply(key, value).map_err(|error| format!("{error:#}"))
    }

    fn add_workspace(&self, folder: &Path) -> Result<(), String> {
        self.config.add("workspaces", &folder.to_string_lossy()).map_err(|error| format!("{error:#}"))
    }

    fn show(&self, pane: Pane) -> Result<(), String> {
        let screens =
            self.screens.as_ref().ok_or("the view needs the daemon, so start `clark`, or use `clark config`")?;
        if screens.panes.send(pane).is_ok() {
            return Ok(());
        }
        let link = screens.link().map_err(|error| error.to_string())?;
        let pane = serde_json::json!(pane);
        launch(&format!("{link}&pane={}", pane.as_str().unwrap_or_default()))
            .map_err(|why| format!("{why}; `clark open` prints a link"))
    }
}
