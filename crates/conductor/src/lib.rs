//! What an input becomes. Speech and typing both arrive through [`Connection::send`].

mod arrival;
mod board;
mod calls;
mod cards;
mod claims;
mod click;
mod commands;
mod connection;
mod context;
mod grounds;
mod help;
mod history;
mod judge;
mod kept;
mod log;
mod memory;
mod outside;
mod patience;
mod refusal;
mod repeat;
mod restored;
mod route;
mod steps;
mod think;
mod turn;
mod undo;
mod words;
mod work;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use clark_agent::Model;
use clark_jobs::{Automations, Tasks};
use clark_pack::{Gate, Pack, Permit, StoreError, Surroundings, Tool, ToolError, tool};
use clark_protocol::{ConversationId, DataClass, EndpointId, Input, Reply, TurnId};
use clark_store::StoredCard;
use futures::stream::BoxStream;
use jiff::Timestamp;
use tokio::sync::{Notify, broadcast, watch};

pub use board::{Board, Place, Widget};
pub use cards::{Purpose, answer_in_words, expiry as card_expiry, hint as card_hint};
pub use commands::COMMANDS;
pub use connection::Connection;
pub use history::search_for;
pub use think::was_cut_short;
use turn::{Activity, Turn};
pub use words::excerpt_about;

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
    /// The most private that each pack's tools can find, and at least internal.
    pack_classes: HashMap<&'static str, DataClass>,
    board: Board,
    tasks: Tasks,
    automations: Automations,
    /// Held by the task that is next to ask the person.
    asking: tokio::sync::Mutex<()>,
    models: watch::Receiver<ModelState>,
    /// Drafts, and turns that are being answered.
    running: Mutex<HashMap<TurnId, Arc<Turn>>>,
    accepted: broadcast::Sender<Exchange>,
    hush: broadcast::Sender<EndpointId>,
    /// With when it was said.
    last_notice: Mutex<Option<(String, Timestamp)>>,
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

    /// The reply's text so far.
    pub fn text(&self) -> String {
        self.0.log.text()
    }

    pub fn is_running_a_tool(&self) -> bool {
        *self.0.activity.borrow() == Activity::Tool
    }
}

impl Conductor {
    pub fn new(Parts { surroundings, gate, mut packs, models }: Parts) -> Self {
        let tasks = Tasks::new(&surroundings);
        packs.push(Arc::new(tasks.clone()));
        let automations = Automations::new(&surroundings, tasks.clone(), gate.machine.clone());
        // First, or "remind me to … when the timer ends" would be taken for a reminder that lacks its time.
        packs.insert(0, Arc::new(automations.clone()));
        let own = |shared: &Weak<Shared>| -> [Arc<dyn Tool>; 5] {
            [
                Arc::new(board::ShowView::new(shared.clone())),
                tool(cards::AskUser(shared.clone())),
                tool(cards::AskSecret(shared.clone())),
                tool(undo::Undo(shared.clone())),
                tool(context::MoreTools(shared.clone())),
            ]
        };
        Self(Arc::new_cyclic(|shared| {
            packs.push(Arc::new(memory::Memories(shared.clone())));
            packs.push(Arc::new(history::History(shared.clone())));
            packs.push(Arc::new(help::Help(shared.clone())));
            let tools: Vec<_> = packs.iter().map(|pack| pack.tools()).collect();
            let class =
                |tools: &Vec<Arc<dyn Tool>>| tools.iter().map(|it| it.class()).fold(DataClass::Internal, Ord::max);
            Shared {
                pack_classes: packs.iter().map(|pack| pack.name()).zip(tools.iter().map(class)).collect(),
                tools: tools.into_iter().flatten().chain(own(shared)).collect(),
                board: Board::new(surroundings.clone(), packs.clone()),
                tasks,
                automations,
                asking: Default::default(),
                surroundings,
                gate,
                packs,
                models,
                running: Mutex::default(),
                accepted: broadcast::Sender::new(256),
                hush: broadcast::Sender::new(16),
                request_kept: Notify::new(),
                model_wanted: Notify::new(),
                last_notice: Mutex::default(),
            }
        }))
    }

    pub fn connect(&self) -> Connection {
        Connection::new(self.0.clone())
    }

    pub fn watch(&self) -> broadcast::Receiver<Exchange> {
        self.0.accepted.subscribe()
    }

    /// The turns that are being answered now.
    pub fn under_way(&self) -> Vec<Exchange> {
        self.0.running().values().filter(|turn| turn.is_committed()).cloned().map(Exchange).collect()
    }

    pub fn gate(&self) -> &Gate {
        &self.0.gate
    }

    pub fn automations(&self) -> &Automations {
        &self.0.automations
    }

    /// In the order in which their phrases are tried.
    pub fn packs(&self) -> &[Arc<dyn Pack>] {
        &self.0.packs
    }

    pub fn board(&self) -> &Board {
        &self.0.board
    }

    pub async fn open_card(&self, conversation: &ConversationId) -> Result<Option<StoredCard>, StoreError> {
        cards::open(&self.0, conversation).await
    }

    /// Waits until a request needs the model.
    pub async fn model_wanted(&self) {
        self.0.model_wanted.notified().await;
    }

    /// What a daemon does between messages: it runs the schedule and the tasks, answers kept requests when a model
    /// arrives, and keeps the model ready. Never returns.
    pub async fn attend(&self) {
        let shared = &self.0;
        tokio::join!(
            clark_pack::Store::even_if_full(clark_jobs::run(shared.surroundings.clone(), shared.packs.clone())),
            kept::answer_when_possible(shared),
            context::keep_prepared(shared),
            repeat::follow_notices(shared),
            shared.tasks.supervise(self),
            shared.automations.watch_folders(),
        );
    }
}

impl Shared {
    fn running(&self) -> MutexGuard<'_, HashMap<TurnId, Arc<Turn>>> {
        locked(&self.running)
    }

    /// The other turns that are being answered in this input's conversation.
    fn under_way_before(&self, input: &Input) -> Vec<Arc<Turn>> {
        let is_other =
            |turn: &&Arc<Turn>| turn.input.turn != input.turn && turn.input.conversation == input.conversation;
        self.running().values().filter(is_other).filter(|turn| turn.is_committed()).cloned().collect()
    }

    fn tool(&self, name: &str) -> Option<&Arc<dyn Tool>> {
        self.tools.iter().find(|tool| tool.spec().name == name)
    }

    fn now(&self) -> Timestamp {
        self.surroundings.clock.now().timestamp()
    }

    /// For the conductor's own tools, which add to the reply of the turn that called them.
    fn turn_of(shared: &Weak<Self>, permit: &Permit) -> Result<(Arc<Self>, Arc<Turn>), ToolError> {
        let shared = shared.upgrade();
        let turn = shared.as_ref().and_then(|shared| shared.running().get(&permit.asked().turn).cloned());
        shared.zip(turn).ok_or_else(|| ToolError::Refused("that request is over".into()))
    }

    fn ready_model(&self) -> Option<Arc<dyn Model>> {
        match &*self.models.borrow() {
            ModelState::Ready(model) => Some(model.clone()),
            _ => None,
        }
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
