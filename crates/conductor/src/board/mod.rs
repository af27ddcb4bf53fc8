//! The widgets on the screen: reading them, pinning them, and which has the focus.

mod act;
mod show;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use clark_pack::{LiveView, Pack, Store, StoreError, Surroundings};
use clark_protocol::{ConversationId, TurnId, WidgetId};
use clark_store::StoredWidget;
use clark_widgets::{State, View};
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::sync::broadcast;

pub use act::{acted, understand};
pub use show::{ShowView, show_from_pack, show_samples};

use crate::locked;

/// How many views are kept parsed.
const VIEWS_KEPT: usize = 32;

#[derive(Clone)]
pub struct Widget {
    pub id: WidgetId,
    /// An action must name it, so that it does what the person saw it would.
    pub revision: u32,
    pub view: Arc<View>,
    pub state: State,
    pub place: Place,
    /// The turn that showed it, unless it is live.
    pub turn: Option<TurnId>,
    pub is_sample: bool,
    /// When it was shown; from [`Board::focused`], when it took the focus.
    pub at: Timestamp,
}

#[derive(Clone, PartialEq)]
pub enum Place {
    /// Under the reply that showed it.
    Turn(TurnId),
    Pinned,
    /// A pack keeps it on the screen.
    Live,
}

pub struct Board {
    surroundings: Surroundings,
    packs: Vec<Arc<dyn Pack>>,
    /// The widget that the person last turned to, and when.
    chosen: Mutex<Option<(WidgetId, Timestamp)>>,
    parsed: Mutex<HashMap<(WidgetId, u32), Arc<View>>>,
    changes: broadcast::Sender<WidgetId>,
}

impl Board {
    pub(crate) fn new(surroundings: Surroundings, packs: Vec<Arc<dyn Pack>>) -> Self {
        let changes = broadcast::Sender::new(256);
        Self { surroundings, packs, chosen: Mutex::default(), parsed: Mutex::default(), changes }
    }

    fn store(&self) -> &Store {
        &self.surroundings.store
    }

    /// Names each stored widget that is shown, changed, pinned or focused.
    pub fn watch(&self) -> broadcast::Receiver<WidgetId> {
        self.changes.subscribe()
    }

    pub async fn get(&self, id: &WidgetId) -> Result<Option<Widget>, StoreError> {
        if let Some(pack) = self.packs.iter().find(|pack| pack.name() == id.as_str()) {
            return live(&**pack).await;
        }
        match self.store().widget(id.clone()).await? {
            Some(stored) => self.load(stored).await,
            None => Ok(None),
        }
    }

    pub async fn live(&self) -> Result<Vec<Widget>, StoreError> {
        let mut widgets = Vec::new();
        for pack in &self.packs {
            widgets.extend(live(&**pack).await?);
        }
        Ok(widgets)
    }

    /// The one that was shown or turned to last, and when.
    pub async fn focus(&self, conversation: &ConversationId) -> Result<Option<(WidgetId, Timestamp)>, StoreError> {
        let newest = self.store().newest_widget(conversation.clone()).await?.map(|widget| (widget.id, widget.at));
        if *conversation != ConversationId::main() {
            return Ok(newest);
        }
        let live: Vec<_> = self.live().await?.into_iter().map(|widget| (widget.id, widget.at)).collect();
        let mut chosen = locked(&self.chosen).clone();
        if let Some((id, _)) = &chosen
            && live.iter().all(|(live, _)| live != id)
            && self.store().widget(id.clone()).await?.is_none()
        {
            chosen = None;
        }
        Ok(live.into_iter().chain(newest).chain(chosen).max_by_key(|(_, at)| *at))
    }

    pub async fn focused(&self, conversation: &ConversationId) -> Result<Option<Widget>, StoreError> {
        let Some((id, at)) = self.focus(conversation).await? else { return Ok(None) };
        Ok(self.get(&id).await?.map(|widget| Widget { at, ..widget }))
    }

    pub fn turn_to(&self, id: WidgetId) {
        *locked(&self.chosen) = Some((id.clone(), self.surroundings.clock.now().timestamp()));
        self.changed(id);
    }

    pub async fn pin(&self, id: WidgetId, is_pinned: bool) -> Result<(), StoreError> {
        self.store().pin_widget(id.clone(), is_pinned).await?;
        self.changed(id);
        Ok(())
    }

    pub(crate) fn look_away(&self) {
        *locked(&self.chosen) = None;
    }

    fn changed(&self, id: WidgetId) {
        // With no view open there is nobody to tell.
        let _ = self.changes.send(id);
    }

    async fn load(&self, stored: StoredWidget) -> Result<Option<Widget>, StoreError> {
        let key = (stored.id.clone(), stored.edition);
        let known = locked(&self.parsed).get(&key).cloned();
        let view = match known {
            Some(view) => view,
            None => {
                let Some(text) = self.store().widget_view(stored.id.clone()).await? else { return Ok(None) };
                let view = Arc::new(serde_json::from_str(&text).unwrap_or_else(|_| View::as_text(&json!(text))));
                let mut parsed = locked(&self.parsed);
                if parsed.len() == VIEWS_KEPT {
                    parsed.clear();
                }
                parsed.entry(key).or_insert(view).clone()
            }
        };
        Ok(Some(Widget {
            state: stored.state.and_then(|state| serde_json::from_str(&state).ok()).unwrap_or_default(),
            turn: Some(stored.turn.clone()),
            place: if stored.is_pinned { Place::Pinned } else { Place::Turn(stored.turn) },
            id: stored.id,
            revision: stored.revision,
            view,
            is_sample: stored.is_sample,
            at: stored.at,
        }))
    }
}

async fn live(pack: &dyn Pack) -> Result<Option<Widget>, StoreError> {
    Ok(pack.live_view().await?.map(|LiveView { view, at }| {
        Widget {
            id: WidgetId::new(pack.name()),
            // Nothing counts its changes, so its values stand for its revision.
            revision: digest(&json!(view)),
            view: Arc::new(view),
            state: State::default(),
            place: Place::Live,
            turn: None,
            is_sample: false,
            at,
        }
    }))
}

pub fn digest(value: &Value) -> u32 {
    let mut hasher = DefaultHasher::new();
    value.to_string().hash(&mut hasher);
    hasher.finish() as u32
}
