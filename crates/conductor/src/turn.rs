//! The life of one turn: work starts on the draft, and nothing is stored or done before the commit.

use std::collections::hash_map::Entry;
use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use clark_agent::Owed;
use clark_pack::Evidence;
use clark_protocol::{Answer, AnsweredBy, Author, Input, Message, Refusal, RefusalCause, Reply, WidgetId};
use clark_store::{Claim, Ending, Pending, StoredTurn};
use futures::FutureExt;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::log::Log;
use crate::refusal::{self, unsaved};
use crate::route::{Plan, Route};
use crate::{Exchange, Shared, context, grounds, locked, patience, route};

const BUG: &str = "Something went wrong inside me. Check the result before you ask again.";

pub struct Turn {
    pub input: Input,
    /// None for a kept request, which is older than any other.
    pub began: Option<Instant>,
    pub log: Log,
    /// Ends the reply. A tool that is running still finishes.
    pub interrupt: CancellationToken,
    /// Ends its tools too.
    pub stop: CancellationToken,
    /// For a task: set while it waits for approval.
    pub waiting: Option<watch::Sender<bool>>,
    evidence: Mutex<Vec<Evidence>>,
    /// It was talked over, so its answer has to be announced.
    is_unheard: AtomicBool,
    pub activity: watch::Sender<Activity>,
    stage: watch::Sender<Stage>,
    /// What the host has said during the model's step, and what that leaves the model to do.
    interposed: Mutex<(Vec<Message>, Owed)>,
    stand_in: Mutex<Option<WidgetId>>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Stage {
    Draft,
    Committed,
    /// The request is on disk.
    Accepted,
}

/// What the turn is waiting for.
#[derive(Clone, Copy, PartialEq)]
pub enum Activity {
    Loading,
    Model,
    Tool,
}

/// How a turn ends.
pub struct Conclusion {
    /// What is left to store.
    pub messages: Vec<Message>,
    pub ending: Ending,
}

impl Turn {
    pub fn new(input: Input, stop: CancellationToken) -> Self {
        Self {
            input,
            stop,
            waiting: None,
            evidence: Mutex::default(),
            is_unheard: AtomicBool::new(false),
            began: Some(Instant::now()),
            log: Log::default(),
            interrupt: CancellationToken::new(),
            activity: watch::Sender::new(Activity::Model),
            stage: watch::Sender::new(Stage::Draft),
            interposed: Mutex::new((Vec::new(), Owed::Answer)),
            stand_in: Mutex::default(),
        }
    }

    pub fn in_task(input: Input, stop: CancellationToken, waiting: watch::Sender<bool>) -> Self {
        Self { waiting: Some(waiting), ..Self::new(input, stop) }
    }

    /// What each of its calls on files, commands and pages came to.
    pub fn evidence(&self) -> MutexGuard<'_, Vec<Evidence>> {
        locked(&self.evidence)
    }

    /// Whether it is doing something, and not only talking.
    pub fn is_at_work(&self) -> bool {
        *self.activity.borrow() == Activity::Tool || !self.evidence().is_empty()
    }

    pub fn go_unheard(&self) {
        self.is_unheard.store(true, Relaxed);
    }

    pub fn commit(&self) {
        self.stage.send_replace(Stage::Committed);
    }

    pub fn is_committed(&self) -> bool {
        *self.stage.borrow() >= Stage::Committed
    }

    pub async fn accepted(&self) {
        self.reached(Stage::Accepted).await;
    }

    async fn reached(&self, stage: Stage) {
        // The sender is in `self`, so the wait cannot fail.
        let _ = self.stage.subscribe().wait_for(|now| *now >= stage).await;
    }

    /// Adds the host's own words to the reply, and returns them as a message.
    pub fn say(&self, words: &str) -> Message {
        let gap = if self.log.text().ends_with(|last: char| !last.is_whitespace()) { " " } else { "" };
        let text = format!("{gap}{words}");
        self.log.push(Reply::Delta { text: text.clone() });
        Message::from_text(Author::Host, text)
    }

    /// Says the host's words from inside a tool. They are stored after the step's results.
    pub fn interpose(&self, words: &str, owed: Owed) {
        let mut interposed = locked(&self.interposed);
        interposed.0.extend((!words.is_empty()).then(|| self.say(words)));
        interposed.1 = owed;
    }

    pub fn take_interposed(&self) -> Vec<Message> {
        std::mem::take(&mut locked(&self.interposed).0)
    }

    pub fn owed(&self) -> Owed {
        locked(&self.interposed).1
    }

    /// The widget that shows bad values as text. The model's correction takes its place.
    pub fn stand_in(&self) -> MutexGuard<'_, Option<WidgetId>> {
        locked(&self.stand_in)
    }

    pub fn host_answer(&self, words: &str, pending: Option<Pending>) -> Conclusion {
        Conclusion { messages: vec![self.say(words)], ending: Ending::Done(AnsweredBy::Host, pending) }
    }

    pub fn failure(&self, cause: &str) -> Conclusion {
        Conclusion { messages: vec![self.say(cause)], ending: Ending::Done(AnsweredBy::Nobody, None) }
    }
}

pub async fn conduct(shared: Arc<Shared>, turn: Arc<Turn>) {
    let last = take(&shared, &turn).await.map_or_else(Reply::Refused, Reply::Done);
    // Even a refusal waits, so that a draft leaves the table only by its own connection's word.
    turn.reached(Stage::Committed).await;
    shared.running().remove(&turn.input.turn);
    if let Reply::Done(answer) = &last
        && turn.is_unheard.load(Relaxed)
        && !turn.interrupt.is_cancelled()
    {
        shared.surroundings.announce(answer.text.trim().rsplit('\n').next().unwrap_or_default().into());
    }
    turn.log.push(last);
}

/// Answers a kept request. It is open while it runs, so after a crash its effects are not repeated.
/// Returns None if it was not answered after all.
pub async fn resume(shared: &Shared, input: Input) -> Option<Answer> {
    let (id, turn) =
        (input.turn.clone(), Arc::new(Turn { began: None, ..Turn::new(input, shared.gate.stop_signal()) }));
    match shared.running().entry(id.clone()) {
        Entry::Vacant(place) => place.insert(turn.clone()),
        Entry::Occupied(_) => return None,
    };
    turn.log.push(Reply::Accepted);
    turn.stage.send_replace(Stage::Accepted);
    let conclusion = match shared.surroundings.store.reopen_turn(id.clone()).await {
        Ok(true) => Some(answer(shared, &turn, &turn.input, route::plan_again(shared, &turn.input)).await),
        Ok(false) | Err(_) => None,
    };
    let is_answered = conclusion.as_ref().is_some_and(|it| !matches!(it.ending, Ending::Kept));
    let answer = match conclusion {
        Some(conclusion) => conclude(shared, &turn, conclusion).await,
        None => Answer { text: String::new(), answered_by: AnsweredBy::Nobody },
    };
    shared.running().remove(&id);
    turn.log.push(Reply::Done(answer.clone()));
    (is_answered && !turn.interrupt.is_cancelled()).then_some(answer)
}

async fn take(shared: &Arc<Shared>, turn: &Arc<Turn>) -> Result<Answer, Refusal> {
    let store = &shared.surroundings.store;
    if let Some(first) = store.turn(turn.input.turn.clone()).await.map_err(unsaved)? {
        check_repeat(&first.input, &turn.input)?;
        return Ok(replay(turn, &first));
    }
    // A bug in a pack or an adapter must not leave the person waiting for ever.
    let planned = AssertUnwindSafe(route::plan(shared, &turn.input)).catch_unwind().await;
    let plan = planned.unwrap_or_else(|_| Err(Refusal { cause: RefusalCause::Unavailable, reason: BUG.into() }))?;
    let request = grounds::request(shared, &turn.input, &plan).await.map_err(unsaved)?;
    let Plan { route, claim, draws_on, .. } = plan;
    let is_urgent = route.is_urgent(shared);
    let accept = async {
        turn.reached(Stage::Committed).await;
        let begun = store.begin_turn(request.clone(), shared.now(), claim.clone()).await;
        let is_first = begun.or_else(|error| if is_urgent { Ok(true) } else { Err(unsaved(error)) })?;
        match (claim, is_first) {
            (Some(Claim::Card { .. }), false) => return Err(refusal::card_closed()),
            (_, false) => return Err(refusal::widget_changed()),
            (Some(Claim::Widget { id, .. }), true) => shared.board.turn_to(id),
            // Its reading may still be going on, somewhere else.
            (Some(Claim::Card { .. }), true) => drop(shared.hush.send(turn.input.endpoint.clone())),
            (None, true) => {}
        }
        if let Some(source) = draws_on
            && let Err(error) = context::inherit(shared, &request.turn, source).await
        {
            // The claim has been made, so the request can no longer be refused.
            tracing::warn!(%error, "a turn's class was not stored");
        }
        turn.log.push(Reply::Accepted);
        turn.stage.send_replace(Stage::Accepted);
        let _ = shared.accepted.send(Exchange(turn.clone()));
        Ok(())
    };
    let answer = async { Ok(patience::with_cues(turn, answer(shared, turn, &request, async { route })).await) };
    let ((), conclusion) = tokio::try_join!(accept, answer)?;
    Ok(conclude(shared, turn, conclusion).await)
}

async fn answer(shared: &Shared, turn: &Turn, request: &Input, route: impl Future<Output = Route>) -> Conclusion {
    let answered = async { route::follow(shared, turn, request, route.await).await };
    match AssertUnwindSafe(answered).catch_unwind().await {
        Ok(Ok(conclusion)) => conclusion,
        Ok(Err(error)) => turn.failure(&format!("I couldn't do that, because {error}.")),
        Err(_) => turn.failure(BUG),
    }
}

async fn conclude(shared: &Shared, turn: &Turn, Conclusion { messages, ending }: Conclusion) -> Answer {
    let (answered_by, kept) = match ending {
        Ending::Kept => (AnsweredBy::Nobody, true),
        Ending::Done(by, _) => (by, false),
    };
    if let Err(error) = shared.surroundings.store.end_turn(turn.input.turn.clone(), messages, ending).await {
        turn.say(&format!("I couldn't save this answer, because {error}."));
    }
    if kept {
        shared.request_kept.notify_one();
    }
    Answer { text: turn.log.text(), answered_by }
}

/// A repeated id must bring the same message.
pub fn check_repeat(first: &Input, again: &Input) -> Result<(), Refusal> {
    if (&first.conversation, first.author, &first.text) == (&again.conversation, again.author, &again.text) {
        return Ok(());
    }
    let reason = "That id belongs to a different message. Send this one with a new id.".into();
    Err(Refusal { cause: RefusalCause::IdTaken, reason })
}

fn replay(turn: &Turn, first: &StoredTurn) -> Answer {
    let text = match first.answered_by {
        Some(_) => first.messages[1..].iter().map(Message::text).collect(),
        None => "I have this request already, and will answer it when I have a model.".to_owned(),
    };
    turn.log.push(Reply::Accepted);
    turn.log.push(Reply::Delta { text: text.clone() });
    Answer { text, answered_by: first.answered_by.unwrap_or(AnsweredBy::Nobody) }
}
