//! All that a pack can reach.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use clark_effects::Permit;
use clark_protocol::{Notice, TurnId};
use clark_store::{Record, Store, StoreError};
use clark_widgets::View;
use jiff::ZonedDateTime;
use tokio::sync::broadcast;

use crate::{News, WallClock};

/// How long this process will be there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    Daemon,
    /// It ends after one message, so nothing that it schedules happens until a daemon runs.
    OneMessage,
}

/// What the conductor and every pack share.
#[derive(Clone)]
pub struct Surroundings {
    pub store: Store,
    pub clock: Arc<dyn WallClock>,
    pub lifetime: Lifetime,
    pub notices: broadcast::Sender<Notice>,
    views: Arc<Mutex<HashMap<TurnId, Vec<View>>>>,
}

impl Surroundings {
    pub fn new(store: Store, clock: Arc<dyn WallClock>, lifetime: Lifetime) -> Self {
        Self { store, clock, lifetime, notices: broadcast::Sender::new(64), views: Arc::default() }
    }

    /// What the turn's latest call has asked to show.
    pub fn take_views(&self, turn: &TurnId) -> Vec<View> {
        self.views().remove(turn).unwrap_or_default()
    }

    fn views(&self) -> MutexGuard<'_, HashMap<TurnId, Vec<View>>> {
        self.views.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn host(&self, pack: &'static str) -> Host {
        Host { pack, shared: self.clone() }
    }

    /// Tells the person something, at a quiet moment.
    pub fn notify(&self, text: String) {
        // With nobody listening there is nobody to tell.
        let _ = self.notices.send(Notice { text });
    }
}

/// One pack's handle: it reaches that pack's records and no others.
#[derive(Clone)]
pub struct Host {
    pack: &'static str,
    shared: Surroundings,
}

impl Host {
    pub fn now(&self) -> ZonedDateTime {
        self.shared.clock.now()
    }

    pub fn lifetime(&self) -> Lifetime {
        self.shared.lifetime
    }

    /// Soonest first.
    pub async fn records(&self) -> Result<Vec<Record>, StoreError> {
        self.shared.store.records(self.pack).await
    }

    /// Removes the records with these keys and writes those, with their schedule, all or nothing.
    pub async fn change(&self, remove: Vec<String>, put: Vec<Record>) -> Result<(), StoreError> {
        self.change_and_tell(remove, put, Vec::new()).await
    }

    /// The same, with news of it in the same transaction.
    pub async fn change_and_tell(
        &self,
        remove: Vec<String>,
        put: Vec<Record>,
        news: Vec<News>,
    ) -> Result<(), StoreError> {
        let now = self.now().timestamp();
        let own = put.into_iter().map(|record| (self.pack, record));
        let put = own.chain(news.into_iter().map(|news| news.into_record(now))).collect();
        self.shared.store.change_records(self.pack, remove, put).await
    }

    /// Puts a widget under the reply, once the call has ended.
    pub fn show(&self, permit: &Permit, view: View) {
        self.shared.views().entry(permit.asked().turn.clone()).or_default().push(view);
    }

    /// Its live view has changed, though its records have not.
    pub fn redraw(&self) {
        self.shared.store.touch_records();
    }

    pub fn notify(&self, text: String) {
        self.shared.notify(text);
    }
}
