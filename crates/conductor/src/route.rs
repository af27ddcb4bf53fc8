//! Who answers: a stop, the open card, a command or a pack's phrase, a widget, and else the model.

use clark_agent::Owed;
use clark_language::Language;
use clark_pack::Phrase;
use clark_protocol::{Author, CardKind, ConversationId, Gesture, Input, Message, Part, Refusal, ToolCall, ToolResult};
use clark_store::{Claim, Pending, Record, StoreError, StoredCard, StoredTurn, TurnState};
use jiff::SignedDuration;
use serde_json::Value;

use crate::commands::{self, Command};
use crate::turn::{Activity, Conclusion, Turn};
use crate::{Shared, board, cards, kept, refusal, think};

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
    Ask {
        question: String,
        pending: Pending,
    },
    Call {
        tool: String,
        arguments: Value,
    },
    Model,
}

/// What an input will do once it is committed.
pub struct Plan {
    pub route: Route,
    pub claim: Option<Claim>,
    /// For the model, beside the input's own.
    pub notes: Vec<String>,
}

impl From<Route> for Plan {
    fn from(route: Route) -> Self {
        Self { route, claim: None, notes: Vec::new() }
    }
}

/// Only reads, because the input may be a draft.
pub async fn plan(shared: &Shared, input: &Input) -> Result<Plan, Refusal> {
    match input.gesture.as_deref() {
        Some(Gesture::Answer { card, answer }) => {
            let card = cards::clicked(shared, input, card, answer).await?;
            Ok(cards::answered(&card, answer.clone(), Language::of(&card.question)))
        }
        Some(Gesture::Act { widget, revision, action }) => {
            Ok(board::acted(&shared.board, widget, *revision, action).await?.0)
        }
        None => interpret(shared, input).await.map_err(refusal::unsaved),
    }
}

/// For a request that has waited. The cards and widgets of now are not what it was about.
pub async fn plan_again(shared: &Shared, input: &Input) -> Route {
    if input.notes.is_empty() { pack_phrase(shared, input, None).await } else { None }.unwrap_or(Route::Model)
}

async fn interpret(shared: &Shared, input: &Input) -> Result<Plan, StoreError> {
    if let Some(command) = commands::slash(&input.text) {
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
        match cards::hear(&stored, &input.text) {
            // Phrases come first if the card could not tell, takes any words at all, or is older than a pack's question.
            unsure @ Some(Plan { route: Route::AskAgain { among: Some(_), .. }, .. }) => to_card = unsure,
            Some(plan) if stored.card.kind != CardKind::Text && question.is_none() => return Ok(plan),
            other => to_card = other,
        }
    }
    if let Some(previous) = previous.as_ref().filter(|_| clark_language::is_retraction(&input.text))
        && let Some(route) = take_back(shared, previous).await
    {
        return Ok(route.into());
    }
    let is_stop = clark_language::is_stop(&input.text);
    if !is_stop && input.notes.is_empty() {
        if let Some(route) = pack_phrase(shared, input, question).await {
            return Ok(route.into());
        }
        if let Some(command) = commands::phrase(&input.text) {
            return Ok(Route::Command(command).into());
        }
        if input.owns_screen()
            && let Some(plan) = board::understand(&shared.board, input).await?
        {
            return Ok(plan);
        }
    }
    let otherwise = if is_stop { Route::Stop } else { Route::Model };
    Ok(to_card.unwrap_or(otherwise.into()))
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

async fn pack_phrase(shared: &Shared, input: &Input, question: Option<&Pending>) -> Option<Route> {
    for pack in &shared.packs {
        let asked = question.filter(|question| question.pack == pack.name());
        if let Some(phrase) = pack.phrase(&input.text, asked.map(|question| &question.state)).await {
            return Some(from_phrase(pack.name(), phrase));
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
        Route::Ask { question, pending } => turn.host_answer(&question, Some(pending)),
        Route::Call { tool, arguments } => {
            // Nine letters and digits, which is all that the strictest model server takes back as an id.
            let id = clark_protocol::TurnId::random().as_str().replace('-', "")[..9].to_owned();
            let call = ToolCall { id, name: tool, arguments };
            let result = call_tool(shared, turn, &call).await;
            let mut conclusion = turn.host_answer(&result.text, None);
            // A model that later reads an answer with no call behind it learns to claim without acting.
            let steps = [Part::Call(call), Part::Result(result)].map(|part| Message::new(Author::Host, vec![part]));
            conclusion.messages.splice(..0, steps);
            conclusion
        }
        Route::Model => think::think(shared, turn, request).await?,
    })
}

pub async fn silence(shared: &Shared, ringing: Vec<(String, Record)>) -> Result<(), StoreError> {
    for (name, record) in ringing {
        if let Some(pack) = shared.packs.iter().find(|pack| pack.name() == name) {
            pack.dismiss(record).await?;
        }
    }
    Ok(())
}

/// The one way from a turn to a tool, for the model and for phrases.
pub async fn call_tool(shared: &Shared, turn: &Turn, call: &ToolCall) -> ToolResult {
    turn.accepted().await;
    turn.activity.send_replace(Activity::Tool);
    turn.interpose("", Owed::Answer);
    let outcome = match shared.tools.iter().find(|tool| tool.spec().name == call.name) {
        Some(tool) => shared.gate.call(&**tool, call.arguments.clone(), &turn.input).await.map_err(|e| e.to_string()),
        None => Err(format!("There is no tool called {}.", call.name)),
    };
    ToolResult { call: call.id.clone(), failed: outcome.is_err(), text: outcome.unwrap_or_else(|cause| cause) }
}

/// Interrupts the chosen replies that were under way in this conversation before `turn`, and counts them.
pub fn interrupt_others(shared: &Shared, turn: &Turn, chosen: impl Fn(&Input) -> bool) -> usize {
    // A reply may be written long before it has been spoken.
    if turn.began.is_some() && turn.input.conversation == ConversationId::main() {
        let _ = shared.hush.send(turn.input.endpoint.clone());
    }
    let running = shared.running();
    let others = running.values().filter(|other| {
        other.began < turn.began
            && other.is_committed()
            && other.input.conversation == turn.input.conversation
            && chosen(&other.input)
    });
    others.inspect(|other| other.interrupt.cancel()).count()
}
