//! Puts the conductor and the packs together. The only place that names a pack's type.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use clark_conductor::{Conductor, ModelState, Parts};
use clark_inbox::Inbox;
use clark_pack::{Gate, INBOX, Lifetime, Machine, Store, StoreError, Surroundings, SystemClock};
use directories::BaseDirs;
use tokio::sync::watch;

use crate::chat_model::Switchboard;
use crate::desk::Wiring;
use crate::home::Home;
use crate::screens::Controls;
use crate::settings::{Config, users_home};

#[derive(Clone)]
pub struct Assistant {
    pub conductor: Conductor,
    pub inbox: Inbox,
    pub surroundings: Surroundings,
    pub models: watch::Sender<ModelState>,
}

pub fn machine(own: &Home) -> anyhow::Result<Machine> {
    let caches = BaseDirs::new().context("there is no home folder; set HOME")?.cache_dir().join("clark/sandbox");
    Ok(Machine::new(&users_home()?, own.folder(), caches, std::env::current_exe()?))
}

impl clark_weather::Setup for Config {
    fn server(&self) -> Option<String> {
        self.get().given("weather_url").map(String::from)
    }

    fn locale(&self) -> Option<String> {
        ["LC_ALL", "LC_MEASUREMENT", "LANG"]
            .iter()
            .filter_map(|name| std::env::var(name).ok())
            .find(|it| !it.is_empty())
    }
}

impl Assistant {
    pub fn new(store: Store, own: &Home, controls: Controls) -> anyhow::Result<Self> {
        let lifetime = if controls.screens.is_some() { Lifetime::Daemon } else { Lifetime::OneMessage };
        let surroundings = Surroundings::new(store.clone(), Arc::new(SystemClock), lifetime);
        let models = watch::Sender::new(ModelState::Loading);
        let weather =
            clark_weather::Weather::new(surroundings.host(clark_weather::NAME), Arc::new(controls.config.clone()));
        let inbox = Inbox::new(surroundings.host(INBOX), Arc::new(Wiring(surroundings.clone(), controls.clone())));
        let conductor = Conductor::new(Parts {
            gate: Gate::new(store, Arc::new(controls.config.clone()), machine(own)?),
            packs: vec![
                Arc::new(clark_microphone::Microphone(surroundings.host(clark_microphone::NAME))),
                Arc::new(inbox.clone()),
                Arc::new(clark_clock::Clock::new(surroundings.host(clark_clock::NAME))),
                Arc::new(clark_profiles::Profiles(Arc::new(Switchboard {
                    config: controls.config.clone(),
                    models: models.clone(),
                }))),
                Arc::new(clark_settings::Settings(Arc::new(controls))),
                Arc::new(clark_files::Files),
                Arc::new(clark_shell::Shell::new(surroundings.host(clark_shell::NAME))),
                Arc::new(clark_web::Web),
                Arc::new(clark_project::Project::new(surroundings.host(clark_project::NAME))),
                Arc::new(clark_calculator::Calculator::new(surroundings.host(clark_calculator::NAME))),
                Arc::new(weather),
                // Last, since they take almost any words as an item or a note.
                Arc::new(clark_lists::Lists::new(surroundings.host(clark_lists::LISTS))),
                Arc::new(clark_lists::Notes::new(surroundings.host(clark_lists::NOTES))),
            ],
            surroundings: surroundings.clone(),
            models: models.subscribe(),
        });
        Ok(Self { conductor, inbox, surroundings, models })
    }

    /// Drops the undo copies that are too old to be used. Never returns.
    pub async fn prune(&self) {
        loop {
            let machine = self.conductor.gate().machine.clone();
            if let Ok(Err(error)) =
                tokio::task::spawn_blocking(move || machine.undo.prune(jiff::Timestamp::now())).await
            {
                tracing::warn!(%error, "old undo copies were not removed");
            }
            tokio::time::sleep(Duration::from_hours(1)).await;
        }
    }

    pub async fn timers(&self) -> Result<Vec<clark_clock::TimerInfo>, StoreError> {
        clark_clock::timers(&self.surroundings.host(clark_clock::NAME)).await
    }

    pub async fn is_muted(&self) -> Result<bool, StoreError> {
        clark_microphone::is_muted(&self.surroundings.host(clark_microphone::NAME)).await
    }
}

#[cfg(test)]
mod tests;
