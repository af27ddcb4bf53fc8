//! Tests of what the back ends share, and the fixtures of all tests.

mod chat;
mod converse;
mod markup;

use async_trait::async_trait;
use clark_protocol::{Author, Message, Part, ToolCall, ToolResult, ToolSpec};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::{Instructions, Model, ModelError, Priority, Request, Turn};

pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn timer() -> ToolSpec {
    let schema = json!({
        "type": "object",
        "properties": {"minutes": {"type": "integer", "minimum": 1, "maximum": 90}, "sound": {"$ref": "#/$defs/Sound"}},
        "required": ["minutes", "sound"],
        "additionalProperties": false,
        "$defs": {"Sound": {"enum": ["bell", "horn"]}},
    });
    ToolSpec { name: "set_timer".into(), description: "Sets a timer".into(), schema }
}

pub fn request(words: &str) -> Request {
    Request {
        instructions: Instructions {
            with_tools: "You are Clark. Use your tools.".into(),
            without_tools: "You are Clark. Answer in one short sentence.".into(),
        },
        tools: vec![timer()],
        messages: vec![person(words)],
        context: String::new(),
        priority: Priority::Turn,
    }
}

pub fn person(words: &str) -> Message {
    Message::from_text(Author::Person, words)
}

pub fn call(id: &str, name: &str, arguments: Value) -> ToolCall {
    ToolCall { id: id.into(), name: name.into(), arguments }
}

pub fn timer_call(id: &str) -> ToolCall {
    call(id, "set_timer", json!({"minutes": 5, "sound": "bell"}))
}

pub fn calling(call: ToolCall) -> Message {
    Message::new(Author::Model, vec![Part::Call(call)])
}

pub fn result(call: &str, text: &str) -> Message {
    Message::new(Author::Host, vec![Part::Result(ToolResult { call: call.into(), text: text.into(), failed: false })])
}

/// Everything that the loop did in a turn.
#[derive(Default)]
pub struct Transcript {
    pub deltas: Vec<String>,
    pub ran: Vec<ToolCall>,
    pub recorded: Vec<Message>,
}

impl Transcript {
    pub async fn of(model: &dyn Model, request: Request) -> (Self, Result<(), ModelError>) {
        let mut transcript = Self::default();
        let outcome = crate::converse(model, request, &mut transcript).await;
        (transcript, outcome)
    }

    pub async fn of_answer(model: &dyn Model, request: Request) -> Self {
        let (transcript, outcome) = Self::of(model, request).await;
        outcome.unwrap();
        transcript
    }

    pub fn said(&self) -> String {
        self.deltas.concat()
    }
}

#[async_trait]
impl Turn for Transcript {
    async fn text(&mut self, delta: &str) {
        self.deltas.push(delta.into());
    }

    async fn run_tool(&mut self, call: &ToolCall) -> ToolResult {
        self.ran.push(call.clone());
        ToolResult { call: call.id.clone(), text: "Timer set".into(), failed: false }
    }

    async fn record(&mut self, messages: Vec<Message>) {
        self.recorded.extend(messages);
    }
}
