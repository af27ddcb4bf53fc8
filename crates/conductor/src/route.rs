//! Who answers: a stop, else a pack's phrase, else the model.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use clark_pack::{Pack, Phrase};
use clark_protocol::{Author, ConversationId, Input, Message, Part, ToolCall, ToolResult};
use clark_store::{Pending, Record, StoreError, StoredTurn, TurnState};
use futures::FutureExt;
use jiff::SignedDuration;

use crate::turn::{Activity, Conclusion, Turn};
use crate::{Shared, kept, think};

/// How long a pack's question stays open, and "that" means the last request.
const QUESTION_LASTS: SignedDuration = SignedDuration::from_mins(2);

enum Route {
    Dismiss(Vec<(String, Record)>),
    Stop,
    /// Take back a request that is waiting for a model.
    Drop(Box<Input>),
    Phrase(Arc<dyn Pack>, Phrase),
    Model,
}

pub async fn answer(shared: &Shared, turn: &Turn) -> Conclusion {
    let answered = async { follow(shared, turn, choose(shared, &turn.input).await?).await };
    // A bug in a pack or an adapter must not leave the person waiting for ever.
    match AssertUnwindSafe(answered).catch_unwind().await {
        Ok(Ok(conclusion)) => conclusion,
        Ok(Err(error)) => turn.failure(&format!("I couldn't do that, because {error}.")),
        Err(_) => turn.failure("Something went wrong inside me. Check the result before you ask again."),
    }
}

/// Only reads, because the input may be a draft.
async fn choose(shared: &Shared, input: &Input) -> Result<Route, StoreError> {
    if clark_language::is_dismissal(&input.text) {
        let ringing = shared.surroundings.store.ringing_records().await?;
        if !ringing.is_empty() {
            return Ok(Route::Dismiss(ringing));
        }
    }
    let previous = previous_turn(shared, input).await?;
    if let Some(previous) = previous.as_ref().filter(|_| clark_language::is_retraction(&input.text)) {
        if previous.state == TurnState::Kept {
            return Ok(Route::Drop(previous.input.clone().into()));
        }
        for pack in &shared.packs {
            if let Some(phrase) = pack.take_back(&previous.input.turn).await {
                return Ok(Route::Phrase(pack.clone(), phrase));
            }
        }
    }
    if clark_language::is_stop(&input.text) {
        return Ok(Route::Stop);
    }
    let question = previous.and_then(|previous| previous.pending);
    for pack in &shared.packs {
        let asked = question.as_ref().filter(|question| question.pack == pack.name());
        if let Some(phrase) = pack.phrase(&input.text, asked.map(|question| &question.state)).await {
            return Ok(Route::Phrase(pack.clone(), phrase));
        }
    }
    Ok(Route::Model)
}

/// The same author's last turn, if it was only just now.
async fn previous_turn(shared: &Shared, input: &Input) -> Result<Option<StoredTurn>, StoreError> {
    let now = shared.surroundings.clock.now().timestamp();
    let mut recent = shared.surroundings.store.recent_turns(input.conversation.clone(), 8).await?;
    recent.retain(|it| it.input.turn != input.turn && Some(&it.input.turn) != input.replaces.as_ref());
    Ok(recent.into_iter().rfind(|it| it.input.author == input.author && now.duration_since(it.at) < QUESTION_LASTS))
}

async fn follow(shared: &Shared, turn: &Turn, route: Route) -> Result<Conclusion, StoreError> {
    if !matches!(route, Route::Model) {
        turn.accepted().await;
    }
    Ok(match route {
        Route::Dismiss(ringing) => {
            for (name, record) in ringing {
                if let Some(pack) = shared.packs.iter().find(|pack| pack.name() == name) {
                    pack.dismiss(record).await?;
                }
            }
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
        Route::Phrase(pack, Phrase::Ask { question, state }) => {
            turn.host_answer(&question, Some(Pending { pack: pack.name().into(), state }))
        }
        Route::Phrase(_, Phrase::Call { tool, arguments }) => {
            // Nine letters and digits, which is all that the strictest model server takes back as an id.
            let id = clark_protocol::TurnId::random().as_str().replace('-', "")[..9].to_owned();
            let call = ToolCall { id, name: tool.into(), arguments };
            let result = call_tool(shared, turn, &call).await;
            let mut conclusion = turn.host_answer(&result.text, None);
            // A model that later reads an answer with no call behind it learns to claim without acting.
            let steps = [Part::Call(call), Part::Result(result)].map(|part| Message::new(Author::Host, vec![part]));
            conclusion.messages.splice(..0, steps);
            conclusion
        }
        Route::Model => think::think(shared, turn).await?,
    })
}

/// The one way from a turn to a tool, for the model and for phrases.
pub async fn call_tool(shared: &Shared, turn: &Turn, call: &ToolCall) -> ToolResult {
    turn.accepted().await;
    turn.activity.send_replace(Activity::Tool);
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
