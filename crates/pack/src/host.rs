//! All that a pack can reach.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use clark_effects::Permit;
use clark_protocol::{Notice, TurnId};
use clark_store::{Record, Store, StoreError};
use clark_widgets::View;
use jiff::ZonedDateTime;
use tokio::sync::broadcast;

use crate::{INBOX, News, WallClock};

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
    has_inbox: Arc<AtomicBool>,
}

impl Surroundings {
    pub fn new(store: Store, clock: Arc<dyn WallClock>, lifetime: Lifetime) -> Self {
        let notices = broadcast::Sender::new(64);
        Self { store, clock, lifetime, notices, views: Arc::default(), has_inbox: Arc::default() }
    }

    /// What the turn's latest call has asked to show.
    pub fn take_views(&self, turn: &TurnId) -> Vec<View> {
        self.views().remove(turn).unwrap_or_default()
    }

    fn views(&self) -> MutexGuard<'_, HashMap<TurnId, Vec<View>>> {
        self.views.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn host(&self, pack: &'static str) -> Host {
        self.has_inbox.fetch_or(pack == INBOX, Relaxed);
        Host { pack, shared: self.clone() }
    }

    /// Tells the person something that is worth keeping.
    pub fn notify(&self, text: String) {
        self.tell(News::Notice(text));
    }

    /// Hands news to the inbox, or announces it if it cannot be kept. A crash just now loses it, which
    /// [`Host::change_and_tell`] rules out.
    pub fn tell(&self, news: News) {
        let text = news.text().map(String::from);
        if !self.has_inbox.load(Relaxed) {
            return text.into_iter().for_each(|text| self.announce(text));
        }
        let (shared, record) = (self.clone(), news.into_record(self.clock.now().timestamp()));
        tokio::spawn(Store::even_if_full(async move {
            if shared.store.change_records(INBOX, Vec::new(), vec![record]).await.is_err() {
                text.into_iter().for_each(|text| shared.announce(text));
            }
        }));
    }

    /// Says it at the next pause, whatever the hour, and keeps nothing.
    pub fn announce(&self, text: String) {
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

    pub async fn record(&self, key: &str) -> Result<Option<Record>, StoreError> {
        self.shared.store.record(self.pack, key.into()).await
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

    pub fn tell(&self, news: News) {
        self.shared.tell(news);
    }

    pub fn announce(&self, text: String) {
        self.shared.announce(text);
    }
}
