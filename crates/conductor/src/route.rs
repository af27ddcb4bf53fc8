//! Who answers: a stop, the open card, a command or a pack's phrase, a widget, and else the model.

use std::sync::Arc;

use clark_agent::Owed;
use clark_language::Language;
use clark_pack::{Pack, Phrase};
use clark_protocol::{
    AnsweredBy, Author, CardKind, ConversationId, Gesture, Input, Refusal, ToolCall, ToolResult, TurnId,
};
use clark_store::{Claim, Ending, Pending, Record, StoreError, StoredCard, StoredTurn, TurnState};
use jiff::SignedDuration;
use serde_json::Value;

use crate::calls::{self, Caller};
use crate::commands::{self, Command};
use crate::turn::{Conclusion, Turn};
use crate::{Place, Shared, board, cards, context, grounds, kept, memory, refusal, repeat, think};

/// How long a pack's question stays open, and "that" means the last request.
const QUESTION_LASTS: SignedDuration = SignedDuration::from_mins(2);

pub enum Route {
    Dismiss(Vec<(String, Record)>),
    Stop,
    /// Take back a request that is waiting for a model.
    Drop(Box<Input>),
    /// The card was not understood among these options, or is wanted again whole.
    AskAgain {
        stored: Box<StoredCard>,
        among: Option<Vec<usize>>,
    },
    Command(Command),
    Say(String),
    Repeat,
    Ask {
        question: String,
        pending: Pending,
    },
    Call {
        tool: String,
        arguments: Value,
    },
    /// The call that the person has just allowed.
    Approved {
        call: ToolCall,
        caller: Caller,
        digest: String,
    },
    Model,
}

impl Route {
    /// Whether it goes ahead even when the request cannot be stored.
    pub fn is_urgent(&self, shared: &Shared) -> bool {
        match self {
            Self::Dismiss(_) | Self::Stop | Self::Command(Command::Stop) => true,
            Self::Call { tool, .. } => shared.tool(tool).is_some_and(|tool| tool.is_urgent()),
            _ => false,
        }
    }
}

/// What an input will do once it is committed.
pub struct Plan {
    pub route: Route,
    pub claim: Option<Claim>,
    /// For the model, beside the input's own.
    pub notes: Vec<String>,
    /// As in [`clark_protocol::Grounds`].
    pub follows: Option<TurnId>,
    pub agreed_to: Option<String>,
    /// The turn that made the card or widget whose words this one repeats.
    pub draws_on: Option<TurnId>,
}

impl From<Route> for Plan {
    fn from(route: Route) -> Self {
        Self { route, claim: None, notes: Vec::new(), follows: None, agreed_to: None, draws_on: None }
    }
}

/// Only reads, because the input may be a draft.
pub async fn plan(shared: &Shared, input: &Input) -> Result<Plan, Refusal> {
    match input.gesture.as_deref() {
        Some(Gesture::Answer { card, answer }) => {
            let stored = cards::clicked(shared, input, card, answer).await?;
            Ok(cards::answered(&stored, answer.clone(), Language::of(&stored.card.question)))
        }
        Some(Gesture::Act { widget, revision, action }) => {
            Ok(board::acted(&shared.board, widget, *revision, action).await?.0)
        }
        None if input.author == Author::Automation => Ok(Route::Model.into()),
        None => interpret(shared, input).await.map_err(refusal::unsaved),
    }
}

/// For a request that has waited. The cards and widgets of now are not what it was about.
pub async fn plan_again(shared: &Shared, input: &Input) -> Route {
    let captured = if input.notes.is_empty() { pack_phrase(&shared.packs, input, None).await } else { None };
    captured.map_or(Route::Model, |(_, route)| route)
}

async fn interpret(shared: &Shared, input: &Input) -> Result<Plan, StoreError> {
    if let Some(command) = commands::urgent(&input.text) {
        return Ok(Route::Command(command).into());
    }
    if clark_language::is_dismissal(&input.text) {
        let ringing = shared.surroundings.store.ringing_records().await?;
        if !ringing.is_empty() {
            return Ok(Route::Dismiss(ringing).into());
        }
    }
    let previous = previous_turn(shared, input).await?;
    let question = previous.as_ref().and_then(|previous| previous.pending.as_ref());
    let mut to_card = None;
    if let Some(stored) = cards::open_to(shared, input).await? {
        match cards::hear(shared, &stored, input, previous.as_ref()) {
            // Phrases come first if the card could not tell, takes any words at all, or is older than a pack's question.
            unsure @ Some(Plan { route: Route::AskAgain { among: Some(_), .. }, .. }) => to_card = unsure,
            Some(plan) if stored.card.kind != CardKind::Text && question.is_none() => return Ok(plan),
            other => to_card = other,
        }
    }
    if let Some(previous) =
        previous.as_ref().filter(|_| clark_language::is_retraction(&input.text) || commands::is_undo(&input.text))
        && let Some(route) = take_back(shared, previous).await
    {
        return Ok(route.into());
    }
    if let Some(previous) = &previous
        && let Some(phrase) = memory::forget_just_said(shared, &input.text, previous).await
    {
        return Ok(from_phrase(memory::NAME, phrase).into());
    }
    if commands::is_undo(&input.text) {
        return Ok(Route::Call { tool: "undo".into(), arguments: serde_json::json!({}) }.into());
    }
    let is_stop = clark_language::is_stop(&input.text);
    if !is_stop && input.notes.is_empty() {
        if let Some((pack, route)) = pack_phrase(&shared.packs, input, question).await {
            if pack.defers_to_focus()
                && input.owns_screen()
                && shared.board.focused(&input.conversation).await?.is_some_and(|it| it.place != Place::Live)
                && let Some(plan) = board::understand(&shared.board, input).await?.filter(|it| it.claim.is_some())
            {
                return Ok(plan);
            }
            // "At 9" finishes the request that left out the time.
            let is_answer = question.is_some_and(|question| question.pack == pack.name());
            let follows = previous.as_ref().filter(|_| is_answer).map(|previous| previous.input.turn.clone());
            return Ok(Plan { follows, ..route.into() });
        }
        if let Some(command) = commands::phrase(&input.text) {
            return Ok(Route::Command(command).into());
        }
        if input.owns_screen()
            && let Some(plan) = board::understand(&shared.board, input).await?
        {
            return Ok(plan);
        }
        if to_card.is_none() && repeat::is_asked(&input.text) {
            return Ok(Route::Repeat.into());
        }
    }
    Ok(to_card.unwrap_or_else(|| {
        if is_stop { Route::Stop.into() } else { grounds::for_model(shared, input, previous.as_ref()) }
    }))
}

async fn take_back(shared: &Shared, previous: &StoredTurn) -> Option<Route> {
    if previous.state == TurnState::Kept {
        return Some(Route::Drop(previous.input.clone().into()));
    }
    for pack in &shared.packs {
        if let Some(phrase) = pack.take_back(&previous.input.turn).await {
            return Some(from_phrase(pack.name(), phrase));
        }
    }
    None
}

async fn pack_phrase<'a>(
    packs: &'a [Arc<dyn Pack>],
    input: &Input,
    question: Option<&Pending>,
) -> Option<(&'a dyn Pack, Route)> {
    for pack in packs {
        let asked = question.filter(|question| question.pack == pack.name());
        if let Some(phrase) = pack.phrase(&input.text, asked.map(|question| &question.state)).await {
            return Some((&**pack, from_phrase(pack.name(), phrase)));
        }
    }
    None
}

fn from_phrase(pack: &str, phrase: Phrase) -> Route {
    match phrase {
        Phrase::Ask { question, state } => Route::Ask { question, pending: Pending { pack: pack.into(), state } },
        Phrase::Call { tool, arguments } => Route::Call { tool: tool.into(), arguments },
    }
}

/// The same author's last turn, if it was only just now.
async fn previous_turn(shared: &Shared, input: &Input) -> Result<Option<StoredTurn>, StoreError> {
    let now = shared.now();
    let mut recent = shared.surroundings.store.current_turns(input.conversation.clone(), 8).await?;
    recent.retain(|it| it.input.turn != input.turn && Some(&it.input.turn) != input.replaces.as_ref());
    Ok(recent.into_iter().rfind(|it| it.input.author == input.author && now.duration_since(it.at) < QUESTION_LASTS))
}

/// `request` is the turn's input with the plan's notes.
pub async fn follow(shared: &Shared, turn: &Turn, request: &Input, route: Route) -> Result<Conclusion, StoreError> {
    if !matches!(route, Route::Model) {
        turn.accepted().await;
    }
    Ok(match route {
        Route::Dismiss(ringing) => {
            silence(shared, ringing).await?;
            turn.host_answer("Stopped.", None)
        }
        Route::Stop => {
            let stopped = interrupt_others(shared, turn, |_| true);
            turn.host_answer(if stopped == 0 { "Okay." } else { "Stopped." }, None)
        }
        Route::Drop(request) => {
            kept::close(shared, &request, "This was taken back.").await?;
            turn.host_answer("Okay, I've dropped that request.", None)
        }
        Route::AskAgain { stored, among } => cards::ask_again(shared, turn, *stored, among).await?,
        Route::Command(command) => commands::run(shared, turn, command).await?,
        Route::Say(words) => turn.host_answer(&words, None),
        Route::Repeat => {
            let (words, pending) = repeat::last_said(shared, request).await?;
            turn.host_answer(&words, pending)
        }
        Route::Ask { question, pending } => {
            let class = context::class_of_pack(shared, &pending.pack);
            let mut conclusion = turn.host_answer(&question, Some(pending));
            conclusion.messages.iter_mut().for_each(|message| message.class = class);
            conclusion
        }
        Route::Call { tool, arguments } => {
            let call = calls::host_call(tool, arguments);
            let result = calls::call(shared, turn, request, &call, Caller::Host, None).await;
            answer_with(turn, call, result)
        }
        Route::Approved { call, caller, digest } => {
            let call = calls::host_call(call.name, call.arguments);
            let result = calls::call(shared, turn, request, &call, caller, Some(digest)).await;
            if caller == Caller::Host || turn.owed() == Owed::Nothing || turn.stop.is_cancelled() {
                return Ok(answer_with(turn, call, result));
            }
            think::think(shared, turn, request, calls::as_steps(call, result)).await?
        }
        Route::Model => think::think(shared, turn, request, Vec::new()).await?,
    })
}

/// The result is the answer, unless the call has led to a card.
fn answer_with(turn: &Turn, call: ToolCall, result: ToolResult) -> Conclusion {
    let said = if turn.owed() == Owed::Nothing { turn.take_interposed() } else { vec![turn.say(&result.text)] };
    Conclusion {
        messages: [calls::as_steps(call, result), said].concat(),
        ending: Ending::Done(AnsweredBy::Host, None),
    }
}

pub async fn silence(shared: &Shared, ringing: Vec<(String, Record)>) -> Result<(), StoreError> {
    for (name, record) in ringing {
        if let Some(pack) = shared.packs.iter().find(|pack| pack.name() == name) {
            clark_pack::Store::even_if_full(pack.dismiss(record)).await?;
        }
    }
    Ok(())
}

/// Interrupts the chosen replies that were under way in this conversation before `turn`, and counts them.
pub fn interrupt_others(shared: &Shared, turn: &Turn, chosen: impl Fn(&Input) -> bool) -> usize {
    // A reply may be written long before it has been spoken.
    if turn.began.is_some() && turn.input.conversation == ConversationId::main() {
        let _ = shared.hush.send(turn.input.endpoint.clone());
    }
    let others = shared
        .under_way_before(&turn.input)
        .into_iter()
        .filter(|other| other.began < turn.began && chosen(&other.input));
    others.inspect(|other| other.interrupt.cancel()).count()
}
