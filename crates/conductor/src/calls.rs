//! The one way from a turn to a tool, for the model, phrases and clicks alike.

use std::time::Duration;

use clark_agent::Owed;
use clark_pack::{Asking, Evidence, Overseer, ToolError, Words};
use clark_protocol::{Author, Input, Manner, Message, Part, ToolCall, ToolResult, TurnId};
use clark_store::{StoreError, StoredTurn};
use serde_json::Value;

use crate::cards::approval;
use crate::click::WIDGET_ENDPOINT;
use crate::judge::ModelJudge;
use crate::turn::{Activity, Turn};
use crate::{Shared, board, context, outside};

const DEADLINE: Duration = Duration::from_mins(2);
const DEADLINE_IN_A_TASK: Duration = Duration::from_mins(30);
/// How far back the words of earlier turns still count.
const MOST_FOLLOWED: usize = 12;

#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Caller {
    Model,
    Host,
}

pub fn host_call(name: String, arguments: Value) -> ToolCall {
    // Nine letters and digits, which is all that the strictest model server takes back as an id.
    ToolCall { id: TurnId::random().as_str().replace('-', "")[..9].to_owned(), name, arguments }
}

/// A model that later reads an answer with no call behind it learns to claim without acting.
pub fn as_steps(call: ToolCall, result: ToolResult) -> Vec<Message> {
    [Part::Call(call), Part::Result(result)].map(|part| Message::new(Author::Host, vec![part])).into()
}

/// `approved` is the digest that the person has just said yes to.
pub async fn call(
    shared: &Shared,
    turn: &Turn,
    request: &Input,
    call: &ToolCall,
    caller: Caller,
    mut approved: Option<String>,
) -> ToolResult {
    turn.accepted().await;
    turn.activity.send_replace(Activity::Tool);
    turn.interpose("", Owed::Answer);
    let outcome = loop {
        match attempt(shared, turn, request, call, approved.take()).await {
            Err(ToolError::NeedsApproval(wanted)) => match approval::ask(shared, turn, call, caller, wanted).await {
                Ok(digest) => approved = Some(digest),
                Err(error) => {
                    turn.evidence().extend(matches!(error, ToolError::Refused(_)).then_some(Evidence::REFUSED));
                    break Err(error);
                }
            },
            other => break other,
        }
    };
    ToolResult {
        call: call.id.clone(),
        failed: outcome.is_err(),
        text: outcome.unwrap_or_else(|cause| cause.to_string()),
    }
}

async fn attempt(
    shared: &Shared,
    turn: &Turn,
    request: &Input,
    call: &ToolCall,
    approved: Option<String>,
) -> Result<String, ToolError> {
    let tool = shared.tool(&call.name);
    let tool = tool.ok_or_else(|| ToolError::Failed(format!("There is no tool called {}.", call.name)))?;
    let chain = chain(shared, request).await?;
    let mut words: Vec<_> = chain.iter().map(as_words).collect();
    words.extend(said_since(shared, &chain).await?);
    let overseer = shared.tasks.overseer(request).await?;
    let overseer = overseer.as_ref().map(|overseer| overseer as &dyn Overseer);
    // The mandate holds the only words of the person's that a run has.
    words.extend(overseer.map(|overseer| overseer.mandate().as_words()));
    // A signal's payload is outside text even if the run's conversation is deleted under it.
    let payload = (overseer.is_some() && !request.notes.is_empty()).then(String::new);
    let outside = outside::text(shared, &chain).await?.or(payload);
    // A secret goes only to an address that the person gave, however a page links it.
    let has_secrets = call.arguments["secrets"].as_array().is_some_and(|names| !names.is_empty());
    let judge = shared.ready_model().filter(|model| tool.class() <= model.capacity().sees).map(ModelJudge);
    let asking = Asking {
        input: request,
        words,
        folder: request.grounds.folder.clone().map(Into::into),
        outside: outside.map(|text| if has_secrets { String::new() } else { text }),
        approved,
        deadline: if request.author == Author::Automation { DEADLINE_IN_A_TASK } else { DEADLINE },
        stop: turn.stop.clone(),
        interrupt: turn.interrupt.clone(),
        origin: chain[0].turn.clone(),
        judge: judge.as_ref().map(|judge| judge as _),
    };
    let (result, evidence) = shared.gate.call_under(overseer, &**tool, call.arguments.clone(), asking).await;
    turn.evidence().extend(evidence);
    board::show_from_pack(shared, turn).await;
    result
}

/// The request and those that it carries on, oldest first.
async fn chain(shared: &Shared, request: &Input) -> Result<Vec<Input>, StoreError> {
    let mut chain = vec![request.clone()];
    while let Some(earlier) = chain[0].grounds.follows.clone().filter(|_| chain.len() < MOST_FOLLOWED)
        && let Some(stored) = shared.surroundings.store.turn(earlier).await?
    {
        chain.insert(0, stored.input);
    }
    Ok(chain)
}

fn as_words(input: &Input) -> Words {
    let Input { text, author, manner, grounds, endpoint, .. } = input.clone();
    // A form's message is mostly its title and labels, which a model wrote.
    let author = if endpoint.as_str() == WIDGET_ENDPOINT { Author::Model } else { author };
    Words { text, author, manner, agreed_to: grounds.agreed_to }
}

/// What the person has said since a task was asked for. It can forbid, but like overheard speech it allows nothing.
async fn said_since(shared: &Shared, chain: &[Input]) -> Result<Vec<Words>, StoreError> {
    let [.., origin, Input { author: Author::Automation, .. }] = chain else { return Ok(Vec::new()) };
    let turns = shared.surroundings.store.recent_turns(origin.conversation.clone(), context::MOST_TURNS_READ).await?;
    let since = turns.rsplit(|turn| turn.input.turn == origin.turn).next().unwrap_or_default();
    let as_overheard = |turn: &StoredTurn| Words { manner: Manner::SpokenWithoutWake, ..as_words(&turn.input) };
    Ok(since.iter().filter(|turn| turn.input.author == Author::Person).map(as_overheard).collect())
}
