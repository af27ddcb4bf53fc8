//! What an input becomes. Speech and typing both arrive through [`Connection::send`].

mod connection;
mod context;
mod kept;
mod log;
mod patience;
mod route;
mod think;
mod turn;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use clark_agent::Model;
use clark_pack::{Gate, Pack, Surroundings, Tool};
use clark_protocol::{EndpointId, Input, Reply, TurnId};
use futures::stream::BoxStream;
use tokio::sync::{Notify, broadcast, watch};

pub use connection::Connection;
use turn::Turn;

#[derive(Clone)]
pub enum ModelState {
    Ready(Arc<dyn Model>),
    /// It is on disk and will be ready in moments, so requests wait for it.
    Loading,
    /// Sentences that say why there is none and how to get one, or how far the download is.
    Absent(String),
}

pub struct Parts {
    pub surroundings: Surroundings,
    pub gate: Gate,
    pub packs: Vec<Arc<dyn Pack>>,
    pub models: watch::Receiver<ModelState>,
}

#[derive(Clone)]
pub struct Conductor(Arc<Shared>);

struct Shared {
    surroundings: Surroundings,
    gate: Gate,
    packs: Vec<Arc<dyn Pack>>,
    tools: Vec<Arc<dyn Tool>>,
    models: watch::Receiver<ModelState>,
    /// Drafts, and turns that are being answered.
    running: Mutex<HashMap<TurnId, Arc<Turn>>>,
    accepted: broadcast::Sender<Exchange>,
    hush: broadcast::Sender<EndpointId>,
    request_kept: Notify,
    model_wanted: Notify,
}

/// An accepted turn, for anyone who shows the conversation. Drafts are never shown.
#[derive(Clone)]
pub struct Exchange(Arc<Turn>);

impl Exchange {
    pub fn input(&self) -> &Input {
        &self.0.input
    }

    /// The whole reply, from its start.
    pub fn replies(&self) -> BoxStream<'static, Reply> {
        self.0.log.follow()
    }
}

impl Conductor {
    pub fn new(Parts { surroundings, gate, packs, models }: Parts) -> Self {
        let tools = packs.iter().flat_map(|pack| pack.tools()).collect();
        Self(Arc::new(Shared {
            surroundings,
            gate,
            packs,
            tools,
            models,
            running: Mutex::default(),
            accepted: broadcast::Sender::new(256),
            hush: broadcast::Sender::new(16),
            request_kept: Notify::new(),
            model_wanted: Notify::new(),
        }))
    }

    pub fn connect(&self) -> Connection {
        Connection::new(self.0.clone())
    }

    pub fn watch(&self) -> broadcast::Receiver<Exchange> {
        self.0.accepted.subscribe()
    }

    /// Waits until a request needs the model.
    pub async fn model_wanted(&self) {
        self.0.model_wanted.notified().await;
    }

    /// What a daemon does between messages: it runs the schedule, answers kept requests when a model
    /// arrives, and keeps the model ready. Never returns.
    pub async fn attend(&self) {
        let shared = &self.0;
        tokio::join!(
            clark_jobs::run(shared.surroundings.clone(), shared.packs.clone()),
            kept::answer_when_possible(shared),
            context::keep_prepared(shared),
        );
    }
}

impl Shared {
    fn running(&self) -> MutexGuard<'_, HashMap<TurnId, Arc<Turn>>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn ready_model(&self) -> Option<Arc<dyn Model>> {
        match &*self.models.borrow() {
            ModelState::Ready(model) => Some(model.clone()),
            _ => None,
        }
    }
}
