//! Who answers: a stop, else a pack's phrase, else the model.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use clark_pack::{Pack, Phrase};
use clark_protocol::{Author, Input, Message, Part, ToolCall, ToolResult};
use clark_store::{Pending, Record, StoreError};
use futures::FutureExt;
use jiff::SignedDuration;

use crate::turn::{Activity, Conclusion, Turn};
use crate::{Shared, think};

/// How long a pack's question stays open.
const QUESTION_LASTS: SignedDuration = SignedDuration::from_mins(2);

enum Route {
    Dismiss(Vec<(String, Record)>),
    Stop,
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
    if clark_language::is_stop(&input.text) {
        return Ok(Route::Stop);
    }
    let question = open_question(shared, input).await?;
    for pack in &shared.packs {
        let asked = question.as_ref().filter(|question| question.pack == pack.name());
        if let Some(phrase) = pack.phrase(&input.text, asked.map(|question| &question.state)).await {
            return Ok(Route::Phrase(pack.clone(), phrase));
        }
    }
    Ok(Route::Model)
}

async fn open_question(shared: &Shared, input: &Input) -> Result<Option<Pending>, StoreError> {
    let now = shared.surroundings.clock.now().timestamp();
    let recent = shared.surroundings.store.recent_turns(input.conversation.clone(), 3).await?;
    let previous =
        recent.into_iter().rfind(|it| it.input.turn != input.turn && Some(&it.input.turn) != input.replaces.as_ref());
    Ok(previous
        .filter(|previous| now.duration_since(previous.at) < QUESTION_LASTS)
        .and_then(|previous| previous.pending))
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
    let running = shared.running();
    let others = running.values().filter(|other| {
        other.began < turn.began
            && other.is_committed()
            && other.input.conversation == turn.input.conversation
            && chosen(&other.input)
    });
    others.inspect(|other| other.interrupt.cancel()).count()
}
