//! The model loop: ask, look up, validate, run, and ask again with the results.

use async_trait::async_trait;
use clark_protocol::{Author, Message, Part, ToolCall, ToolResult, ToolSpec};
use futures::TryStreamExt;

use crate::markup::Markup;
use crate::model::MAX_CALLS;
use crate::{Model, ModelError, Output, Request};

const MAX_STEPS: usize = 8;
const LAST_STEP: &str = "You have no tool calls left. Say what was done and what was not.";
const FAULTS_TOLD: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owed {
    Answer,
    /// The person has their answer, so the model may add to it or say nothing.
    Anything,
    /// The person has been asked a question, which ends the turn.
    Nothing,
}

/// What the loop is handed.
#[async_trait]
pub trait Turn: Send {
    /// The answer as it streams, free of reasoning and markup.
    async fn text(&mut self, delta: &str);

    /// Called only for a known tool whose arguments fit its schema. It may wait for long.
    async fn run_tool(&mut self, call: &ToolCall) -> ToolResult;

    /// A finished step: the model's message, then, if it made calls, one message with all their
    /// results. A step that fails is not recorded.
    async fn record(&mut self, messages: Vec<Message>);

    /// After a step with calls, which may have changed what the model should be shown.
    async fn revise(&mut self, _request: &mut Request) {}

    /// Steps that may call tools. One more follows, without them.
    fn most_steps(&self) -> usize {
        MAX_STEPS
    }

    /// What the tools run so far leave for the model to do.
    fn owed(&self) -> Owed {
        Owed::Answer
    }
}

/// Runs the model until it has answered. `Ok` means that the person has been told something.
pub async fn converse(model: &dyn Model, mut request: Request, turn: &mut dyn Turn) -> Result<(), ModelError> {
    let last = turn.most_steps();
    for number in 0..=last {
        if number == last {
            request.tools.clear();
            request.instructions.without_tools = format!("{}\n\n{LAST_STEP}", request.instructions.with_tools);
        }
        let mut step = Step::ask(model, &request, turn).await?;
        if step.calls.is_empty() {
            if step.text.is_empty() {
                return match turn.owed() {
                    Owed::Answer => Err(if number == 0 { ModelError::Empty } else { ModelError::Unreported }),
                    Owed::Anything | Owed::Nothing => Ok(()),
                };
            }
            turn.record(vec![step.into_message()]).await;
            return Ok(());
        }
        if number == last {
            break;
        }
        // Ending the text now, not when the next step starts, lets it be spoken while the tools run.
        if !step.text.ends_with(char::is_whitespace) {
            step.take(Output::Text("\n".into()), turn).await?;
        }
        let mut results = Vec::new();
        for call in &step.calls {
            let result = match validate(&request.tools, call) {
                Ok(()) => ToolResult { call: call.id.clone(), ..turn.run_tool(call).await },
                Err(why) => ToolResult { call: call.id.clone(), text: format!("Nothing ran. {why}"), failed: true },
            };
            results.push(Part::Result(result));
        }
        let messages = vec![step.into_message(), Message::new(Author::Host, results)];
        request.messages.extend_from_slice(&messages);
        turn.record(messages).await;
        if turn.owed() == Owed::Nothing {
            return Ok(());
        }
        turn.revise(&mut request).await;
    }
    Err(ModelError::Runaway)
}

/// The error tells the model how to do better.
fn validate(tools: &[ToolSpec], call: &ToolCall) -> Result<(), String> {
    if !call.arguments.is_object() {
        return Err("The arguments must be one complete, valid JSON object.".into());
    }
    let Some(tool) = tools.iter().find(|tool| tool.name == call.name) else {
        let names: Vec<_> = tools.iter().map(|tool| &tool.name).collect();
        return Err(format!("There is no tool {:?}. The tools are {names:?}.", call.name));
    };
    let validator = jsonschema::validator_for(&tool.schema)
        .map_err(|error| format!("This tool cannot be used, as its schema is broken: {error}"))?;
    let faults: Vec<_> = validator
        .iter_errors(&call.arguments)
        .take(FAULTS_TOLD)
        .map(|fault| format!("arguments{}: {}", fault.instance_path(), fault.masked()))
        .collect();
    if faults.is_empty() { Ok(()) } else { Err(format!("Correct this and call again: {}.", faults.join("; "))) }
}

/// One reply of the model.
#[derive(Default)]
struct Step {
    text: String,
    calls: Vec<ToolCall>,
    opaque: Vec<Part>,
}

impl Step {
    async fn ask(model: &dyn Model, request: &Request, turn: &mut dyn Turn) -> Result<Self, ModelError> {
        let mut outputs = model.stream(request).await?;
        let (mut step, mut markup) = (Self::default(), Markup::default());
        while let Some(output) = outputs.try_next().await? {
            for output in if let Output::Text(delta) = output { markup.push(&delta) } else { vec![output] } {
                step.take(output, turn).await?;
            }
        }
        if let Some(output) = markup.finish() {
            step.take(output, turn).await?;
        }
        Ok(step)
    }

    async fn take(&mut self, output: Output, turn: &mut dyn Turn) -> Result<(), ModelError> {
        match output {
            Output::Text(delta) => {
                let delta = if self.text.is_empty() { delta.trim_start() } else { &delta };
                if !delta.is_empty() {
                    self.text.push_str(delta);
                    turn.text(delta).await;
                }
            }
            Output::Call(_) if self.calls.len() == MAX_CALLS => return Err(ModelError::Runaway),
            Output::Call(mut call) => {
                if call.id.is_empty() || self.calls.iter().any(|earlier| earlier.id == call.id) {
                    call.id = format!("call_{}", uuid::Uuid::new_v4().simple());
                }
                self.calls.push(call);
            }
            Output::Opaque { provider, data } => self.opaque.push(Part::Opaque { provider, data }),
        }
        Ok(())
    }

    fn into_message(self) -> Message {
        let text = (!self.text.is_empty()).then_some(Part::Text { text: self.text });
        let calls = self.calls.into_iter().map(Part::Call);
        Message::new(Author::Model, text.into_iter().chain(calls).chain(self.opaque).collect())
    }
}
