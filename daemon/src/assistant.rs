//! Puts the conductor and the packs together. The only place that names a pack's type.

use std::sync::Arc;

use clark_conductor::{Conductor, ModelState, Parts};
use clark_pack::{Gate, Lifetime, Store, StoreError, Surroundings, SystemClock};
use tokio::sync::watch;

use crate::screens::Controls;

#[derive(Clone)]
pub struct Assistant {
    pub conductor: Conductor,
    pub surroundings: Surroundings,
    pub models: watch::Sender<ModelState>,
}

impl Assistant {
    pub fn new(store: Store, controls: Controls) -> Self {
        let lifetime = if controls.screens.is_some() { Lifetime::Daemon } else { Lifetime::OneMessage };
        let surroundings = Surroundings::new(store.clone(), Arc::new(SystemClock), lifetime);
        let models = watch::Sender::new(ModelState::Loading);
        let conductor = Conductor::new(Parts {
            gate: Gate::new(store, None),
            packs: vec![
                Arc::new(clark_microphone::Microphone(surroundings.host(clark_microphone::NAME))),
                Arc::new(clark_clock::Clock::new(surroundings.host(clark_clock::NAME))),
                Arc::new(clark_settings::Settings(Arc::new(controls))),
            ],
            surroundings: surroundings.clone(),
            models: models.subscribe(),
        });
        Self { conductor, surroundings, models }
    }

    pub async fn timers(&self) -> Result<Vec<clark_clock::TimerInfo>, StoreError> {
        clark_clock::timers(&self.surroundings.host(clark_clock::NAME)).await
    }

    pub async fn is_muted(&self) -> Result<bool, StoreError> {
        clark_microphone::is_muted(&self.surroundings.host(clark_microphone::NAME)).await
    }
}
