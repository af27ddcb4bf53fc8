//! A turn that the model answers.

use std::time::Duration;

use async_trait::async_trait;
use clark_agent::{Capacity, ModelError, Owed, Request};
use clark_pack::TypedTool;
use clark_protocol::{AnsweredBy, Author, Input, Manner, Message, Reply, ToolCall, ToolResult};
use clark_store::{Ending, StoreError};
use futures::future::join_all;
use tokio::sync::watch;

use crate::arrival::{self, Arrival};
use crate::calls::{self, Caller};
use crate::context::{self, Block, MoreTools};
use crate::turn::{Activity, Conclusion, Turn};
use crate::{ModelState, Shared, claims, memory, route};

/// How long to wait for an interrupted reply to store what it had said. One inside a slow tool takes longer.
const SETTLING: Duration = Duration::from_millis(100);

const STOPPED: &str = "(Stopped.)";
const INTERRUPTED: &str = "(Interrupted.)";

const STEPS: usize = 16;
const STEPS_IN_A_TASK: usize = 80;

enum Halt {
    NoModel(String),
    Model(ModelError),
    Store(StoreError),
    Interrupted,
}

/// `done` is a step that the host has taken already, which the model goes on from.
pub async fn think(
    shared: &Shared,
    turn: &Turn,
    request: &Input,
    done: Vec<Message>,
) -> Result<Conclusion, StoreError> {
    let recorded = usize::from(!done.is_empty());
    if recorded > 0 {
        shared.surroundings.store.add_messages(request.turn.clone(), done.clone()).await?;
        turn.activity.send_replace(Activity::Model);
    }
    let arrival = arrival::of(&request.text);
    let mut steps = Steps {
        shared,
        turn,
        request,
        arrival,
        capacity: Capacity::default(),
        blocks: Vec::new(),
        deletions: shared.surroundings.store.watch_deletions(),
        has_acted: recorded > 0,
        taken: done,
        unrecorded: String::new(),
        recorded,
        unsaved: None,
    };
    let work = async {
        // Typing is committed at once, so it can wait to read what the reply that it ends had said.
        if turn.input.manner == Manner::Typed || request.notes.iter().any(|note| note == arrival::STEERING_NOTE) {
            take_over(shared, turn, arrival).await;
            converse(&mut steps).await
        } else {
            tokio::join!(take_over(shared, turn, arrival), converse(&mut steps)).1
        }
    };
    let outcome = tokio::select! {
        outcome = work => outcome,
        () = interrupted(turn) => Err(Halt::Interrupted),
    };
    if let Some(error) = steps.unsaved {
        return Err(error);
    }

    // A task is never kept: it fails, and is reported.
    let untouched = steps.recorded == 0 && steps.unrecorded.is_empty() && turn.waiting.is_none();
    let mut conclusion = match outcome {
        Ok(()) => {
            let is_empty_handed = !steps.has_acted && turn.owed() == Owed::Answer;
            let mut correction = claims::correction(&request.text, &turn.log.text()).filter(|_| is_empty_handed);
            // After "go on", the work may be that of the turn before.
            if let Some(followed) = request.grounds.follows.clone().filter(|_| correction.is_some())
                && shared.surroundings.store.began_effects(followed).await?
            {
                correction = None;
            }
            let messages = correction.map(|words| turn.say(words)).into_iter().collect();
            Conclusion { messages, ending: Ending::Done(AnsweredBy::Model, None) }
        }
        Err(Halt::NoModel(why)) if untouched => keep(turn, &why),
        Err(Halt::NoModel(why)) => turn.failure(&why),
        Err(Halt::Model(error)) if error.is_unreachable() && untouched => keep(turn, &error.to_string()),
        Err(Halt::Model(error)) => turn.failure(&error.to_string()),
        Err(Halt::Store(error)) => return Err(error),
        Err(Halt::Interrupted) if turn.stop.is_cancelled() => turn.failure(STOPPED),
        Err(Halt::Interrupted) => turn.failure(INTERRUPTED),
    };
    if !steps.unrecorded.is_empty() {
        let mut said = Message::from_text(Author::Model, steps.unrecorded);
        said.class = context::class_of_reply(&said, &steps.blocks);
        conclusion.messages.insert(0, said);
    }
    Ok(conclusion)
}

/// Whether a reply that nobody finished was ended by the person, and not by a fault.
pub fn was_cut_short(reply: &str) -> bool {
    reply.ends_with(STOPPED) || reply.ends_with(INTERRUPTED)
}

/// The person's new request ends the reply to their last one. Programs are answered side by side.
async fn take_over(shared: &Shared, turn: &Turn, arrival: Arrival) {
    turn.accepted().await;
    let is_persons = |other: &Input| other.author == Author::Person;
    if !is_persons(&turn.input) {
        return;
    }
    route::interrupt_others(shared, turn, |other| is_persons(other) && arrival != Arrival::Beside);
    if arrival == Arrival::Steers {
        let steered = shared.under_way_before(&turn.input).into_iter().filter(|other| other.interrupt.is_cancelled());
        join_all(steered.collect::<Vec<_>>().iter().map(|other| other.log.ended())).await;
    }
}

/// The excuse is not stored: the answer will take its place.
fn keep(turn: &Turn, why: &str) -> Conclusion {
    turn.say(&format!("{why} I've kept your request, and will answer it when I can."));
    Conclusion { messages: Vec::new(), ending: Ending::Kept }
}

/// A running tool is never dropped: the interruption takes hold once its result is stored.
async fn interrupted(turn: &Turn) {
    turn.interrupt.cancelled().await;
    let _ = turn.activity.subscribe().wait_for(|activity| *activity != Activity::Tool).await;
}

async fn converse(steps: &mut Steps<'_>) -> Result<(), Halt> {
    let Steps { shared, turn, .. } = *steps;
    let ending: Vec<_> = shared.running().values().filter(|other| other.interrupt.is_cancelled()).cloned().collect();
    let _ = tokio::time::timeout(SETTLING, join_all(ending.iter().map(|other| other.log.ended()))).await;

    turn.activity.send_replace(Activity::Loading);
    shared.model_wanted.notify_one();
    let mut models = shared.models.clone();
    let state = models.wait_for(|state| !matches!(state, ModelState::Loading)).await.map(|state| state.clone());
    let model = match state {
        Ok(ModelState::Ready(model)) => model,
        Ok(ModelState::Absent(why)) => return Err(Halt::NoModel(why)),
        Ok(ModelState::Loading) | Err(_) => return Err(Halt::NoModel("The language model stopped loading.".into())),
    };
    turn.activity.send_replace(Activity::Model);
    steps.capacity = model.capacity();
    let request = steps.plan().await.map_err(Halt::Store)?;
    clark_agent::converse(&*model, request, steps).await.map_err(Halt::Model)
}

struct Steps<'a> {
    shared: &'a Shared,
    turn: &'a Turn,
    request: &'a Input,
    arrival: Arrival,
    capacity: Capacity,
    /// What the model has been shown.
    blocks: Vec<Block>,
    deletions: watch::Receiver<()>,
    /// A call that did more than read has succeeded.
    has_acted: bool,
    /// The finished steps, as the model knows them.
    taken: Vec<Message>,
    /// The text of the step in progress.
    unrecorded: String,
    recorded: usize,
    unsaved: Option<StoreError>,
}

impl Steps<'_> {
    async fn plan(&mut self) -> Result<Request, StoreError> {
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
        if wants_tools || self.deletions.has_changed().unwrap_or(false) {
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
        self.recorded += 1;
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
