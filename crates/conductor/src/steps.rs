//! The conductor's side of the model loop: what each step is shown, may call, and leaves in the store.

use async_trait::async_trait;
use clark_agent::{Capacity, Owed, Request};
use clark_pack::TypedTool;
use clark_protocol::{Author, DataClass, Input, Message, Part, Reply, ToolCall, ToolResult};
use clark_store::StoreError;
use tokio::sync::watch;

use crate::arrival::Arrival;
use crate::calls::{self, Caller};
use crate::context::{self, Block, MoreTools};
use crate::turn::{Activity, Turn};
use crate::{Shared, memory};

const STEPS: usize = 16;
const STEPS_IN_A_TASK: usize = 80;
const OUTDATED: &str = "(Something has been forgotten since, so this is no longer shown.)";

pub struct Steps<'a> {
    pub shared: &'a Shared,
    pub turn: &'a Turn,
    request: &'a Input,
    arrival: Arrival,
    pub capacity: Capacity,
    /// What the model has been shown.
    blocks: Vec<Block>,
    deletions: watch::Receiver<()>,
    /// Something was forgotten or deleted after the model had been shown it.
    is_outdated: bool,
    /// A call that did more than read has succeeded.
    pub has_acted: bool,
    /// The finished steps, as the model knows them.
    taken: Vec<Message>,
    /// The text of the step in progress.
    unrecorded: String,
    pub unsaved: Option<StoreError>,
}

impl<'a> Steps<'a> {
    /// `done` is what the host has done already.
    pub fn new(shared: &'a Shared, turn: &'a Turn, request: &'a Input, arrival: Arrival, done: Vec<Message>) -> Self {
        Self {
            shared,
            turn,
            request,
            arrival,
            capacity: Capacity::default(),
            blocks: Vec::new(),
            deletions: shared.surroundings.store.watch_deletions(),
            is_outdated: false,
            has_acted: !done.is_empty(),
            taken: done,
            unrecorded: String::new(),
            unsaved: None,
        }
    }

    pub fn is_untouched(&self) -> bool {
        self.taken.is_empty() && self.unrecorded.is_empty()
    }

    /// Returns the words of a step that was cut short.
    pub async fn finish(mut self) -> Result<Option<Message>, StoreError> {
        let mut said = Message::from_text(Author::Model, std::mem::take(&mut self.unrecorded));
        said.class = context::class_of_reply(&said, &self.blocks);
        // Forgetting could not look at words that had yet to be stored.
        let is_private = self.taken.iter().chain([&said]).any(|message| message.class > DataClass::Internal);
        if is_private && (self.is_outdated || self.has_deleted()) {
            self.shared.surroundings.store.withhold(self.request.turn.clone()).await?;
        }
        Ok(Some(said).filter(|said| !said.text().is_empty()))
    }

    fn has_deleted(&self) -> bool {
        self.deletions.has_changed().unwrap_or(false)
    }

    /// Takes out what this turn's own steps had read from memory and history.
    fn drop_recollections(&mut self) {
        let mut recalling = Vec::new();
        for part in self.taken.iter_mut().flat_map(|message| &mut message.parts) {
            match part {
                Part::Call(call) => {
                    recalling.retain(|id| *id != call.id);
                    recalling.extend(memory::recalls(&call.name).then(|| call.id.clone()));
                }
                Part::Result(result) if recalling.contains(&result.call) => result.text = OUTDATED.into(),
                _ => {}
            }
        }
    }

    pub async fn plan(&mut self) -> Result<Request, StoreError> {
        self.deletions.mark_unchanged();
        let planned = context::plan(self.shared, self.request, self.arrival, self.capacity, &self.taken).await?;
        self.blocks = planned.blocks;
        Ok(planned.request)
    }
}

#[async_trait]
impl clark_agent::Turn for Steps<'_> {
    async fn text(&mut self, delta: &str) {
        self.unrecorded.push_str(delta);
        self.turn.log.push(Reply::Delta { text: delta.into() });
    }

    async fn run_tool(&mut self, call: &ToolCall) -> ToolResult {
        let not_run = |why: &str| ToolResult { call: call.id.clone(), text: format!("Not run: {why}."), failed: true };
        if self.turn.interrupt.is_cancelled() {
            return not_run("the person interrupted");
        }
        if self.turn.owed() == Owed::Nothing {
            return not_run("the person has yet to answer your question");
        }
        let mut result = calls::call(self.shared, self.turn, self.request, call, Caller::Model, None).await;
        if !result.failed {
            let began = self.shared.surroundings.store.began_effects(self.request.turn.clone());
            self.has_acted = self.has_acted || began.await.unwrap_or(true);
            if memory::is_announced(&call.name) {
                self.turn.interpose(&format!("{} ", result.text), Owed::Anything);
                result.text = "Done, and the person has been told. Do not repeat it.".into();
            }
        }
        result
    }

    async fn revise(&mut self, request: &mut Request) {
        let wants_tools =
            self.taken.iter().rev().take(2).flat_map(Message::calls).any(|call| call.name == MoreTools::NAME);
        let has_deleted = self.has_deleted();
        if has_deleted {
            self.is_outdated = true;
            self.drop_recollections();
        }
        if wants_tools || has_deleted {
            match self.plan().await {
                Ok(planned) => *request = planned,
                // The old request may hold what has just been forgotten.
                Err(_) => (request.context, request.messages) = (String::new(), self.taken.clone()),
            }
        }
    }

    fn most_steps(&self) -> usize {
        if self.turn.waiting.is_some() { STEPS_IN_A_TASK } else { STEPS }
    }

    fn owed(&self) -> Owed {
        self.turn.owed()
    }

    async fn record(&mut self, mut messages: Vec<Message>) {
        for message in &mut messages {
            message.class = context::class_of_reply(message, &self.blocks);
        }
        self.taken.extend_from_slice(&messages);
        messages.extend(self.turn.take_interposed());
        self.turn.accepted().await;
        // Writing is not to be interrupted either, or the text would be stored twice.
        self.turn.activity.send_replace(Activity::Tool);
        self.unrecorded.clear();
        if let Err(error) = self.shared.surroundings.store.add_messages(self.turn.input.turn.clone(), messages).await {
            self.unsaved = Some(error);
            self.turn.interrupt.cancel();
        }
        self.turn.activity.send_replace(Activity::Model);
        if self.turn.interrupt.is_cancelled() {
            // The loop is dropped here, before it can ask the model again.
            std::future::pending().await
        }
    }
}
