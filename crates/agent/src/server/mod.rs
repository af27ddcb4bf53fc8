//! Any server that speaks OpenAI's Chat Completions.

mod endpoint;
mod failure;
mod frames;
mod reply;
#[cfg(test)]
mod stand_in;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;
use std::time::Duration;

use async_trait::async_trait;
use clark_protocol::Message;
use genai::chat::{ChatOptions, ChatRequest, Tool};
use serde_json::{Value, json};

use self::endpoint::Endpoint;
use self::failure::Failure;
use self::reply::Patience;
use crate::model::Outputs;
use crate::{Capacity, Model, ModelError, Request, chat};

/// The first output may wait for a model to load. Later, some servers go quiet while a call is written.
const PATIENCE: Patience = Patience { first: Duration::from_secs(120), next: Duration::from_secs(45) };

/// How this server lets its model use tools.
#[derive(Clone, Copy, Debug, PartialEq)]
enum ToolUse {
    Plain,
    /// OpenAI's reasoning models take tools on this route only with reasoning turned off.
    WithoutReasoning,
    Never,
}

pub struct ServerModel {
    endpoint: Endpoint,
    /// The name given, or else the server's first, once it is known.
    model: OnceLock<String>,
    /// Set once the server has refused plain tool use and accepted something else.
    tool_use: OnceLock<ToolUse>,
    patience: Patience,
}

impl ServerModel {
    /// Sends nothing yet. With no `model`, the server's first chat model is used.
    pub fn new(base_url: &str, model: Option<&str>, key: Option<String>) -> Result<Self, ModelError> {
        Ok(Self {
            endpoint: Endpoint::new(base_url, key.as_deref())?,
            model: model.map_or_else(OnceLock::new, |name| name.to_owned().into()),
            tool_use: OnceLock::new(),
            patience: PATIENCE,
        })
    }

    /// Finds the chosen model in the server's list, or chooses one.
    async fn find_model(&self) -> Result<&str, ModelError> {
        let listed = self.endpoint.models().await?;
        let mut ids = listed.iter().filter_map(|entry| entry["id"].as_str());
        let Some(name) = self.model.get() else {
            let first = ids.find(|id| !id.to_lowercase().contains("embed")).ok_or(ModelError::NoModels)?;
            return Ok(self.model.get_or_init(|| first.to_owned()));
        };
        // Ollama lists a bare name with ":latest", Gemini puts "models/" before it, and llama-server
        // with one model answers to any name.
        let same = |id: &str| [Some(id), id.strip_suffix(":latest"), id.strip_prefix("models/")].contains(&Some(name));
        let any_name = matches!(&listed[..], [only] if only["owned_by"] == "llamacpp");
        if any_name || ids.any(same) { Ok(name) } else { Err(ModelError::NoSuchModel(name.clone())) }
    }

    async fn ask(&self, model: &str, request: &Request, history: &[Message], how: ToolUse) -> Result<Outputs, Failure> {
        let tools = if how == ToolUse::Never { &[][..] } else { &request.tools };
        let mut messages = chat::messages(request, history, tools);
        for call in messages.iter_mut().filter_map(|message| message.get_mut("tool_calls")?.as_array_mut()).flatten() {
            call["function"]["arguments"] = call["function"]["arguments"].to_string().into();
        }
        // These go past genai, which would cut "a::" or "-high" from a name and drop thought signatures.
        let mut body = json!({"model": model, "messages": Value::Array(messages)});
        if how == ToolUse::WithoutReasoning {
            body["reasoning_effort"] = "none".into();
        }
        let mut chat = ChatRequest::default();
        if !tools.is_empty() {
            chat = chat.with_tools(tools.iter().map(|tool| {
                Tool::new(&*tool.name).with_description(&tool.description).with_schema(tool.schema.clone())
            }));
        }
        reply::start(&self.endpoint, chat, ChatOptions::default().with_extra_body(body), self.patience).await
    }
}

#[async_trait]
impl Model for ServerModel {
    fn name(&self) -> &str {
        self.model.get().map_or("the server's first model", String::as_str)
    }

    fn capacity(&self) -> Capacity {
        Capacity { is_small: is_named_small(self.name()), ..Capacity::default() }
    }

    /// Asks again only while the server has sent no output, so nothing is said or done twice.
    async fn stream(&self, request: &Request) -> Result<Outputs, ModelError> {
        let model = match self.model.get() {
            Some(model) => model,
            None => self.find_model().await?,
        };
        let mut history = &request.messages[..];
        let mut how = self.tool_use.get().copied().unwrap_or(ToolUse::Plain);
        let mut retried = false;
        loop {
            let failure = match self.ask(model, request, history, how).await {
                Ok(outputs) => {
                    if how != ToolUse::Plain {
                        self.tool_use.get_or_init(|| how);
                    }
                    return Ok(outputs);
                }
                Err(failure) => failure,
            };
            let error = failure.error(model);
            if how != ToolUse::Never && !request.tools.is_empty() && failure.refuses_tools() {
                let blames_reasoning = how == ToolUse::Plain && failure.mentions(&["reasoning_effort"]);
                how = if blames_reasoning { ToolUse::WithoutReasoning } else { ToolUse::Never };
                tracing::info!(?how, "the model server refused tools as offered");
            } else if error == ModelError::TooLong {
                history = newer_half(history).ok_or(error)?;
            } else if let Some(pause) = failure.retry_pause(&error).filter(|_| !retried) {
                retried = true;
                tokio::time::sleep(pause).await;
            } else {
                return Err(error);
            }
        }
    }

    async fn prepare(&self, _: &Request) {
        // Listing the models leaves a connection in the pool. A fault will show when it matters.
        if let Err(error) = self.find_model().await {
            tracing::debug!(%error, "could not warm the connection to the model server");
        }
    }

    async fn check(&self) -> Result<(), ModelError> {
        self.find_model().await.map(drop)
    }
}

/// Local models give their size in their name, as `qwen3:1.7b` and `gemma3-270m` do.
fn is_named_small(name: &str) -> bool {
    let name = name.to_lowercase();
    let size = |part: &str, unit| part.strip_suffix(unit).and_then(|number| number.parse::<f32>().ok());
    let is_small = |part| size(part, 'b').is_some_and(|it| it <= 9.0) || size(part, 'm').is_some_and(|it| it >= 100.0);
    name.split([':', '-', '_', '/']).any(is_small)
}

/// `None` when only the latest exchange is left.
fn newer_half(history: &[Message]) -> Option<&[Message]> {
    let starts: Vec<_> = (1..history.len()).filter(|&index| chat::is_user(&history[index])).collect();
    starts.get(starts.len() / 2).map(|&start| &history[start..])
}
