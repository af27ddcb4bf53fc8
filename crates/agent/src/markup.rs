//! Separates a streamed answer from the `<think>` and `<tool_call>` markup that models mix into it.

use clark_protocol::ToolCall;
use serde_json::{Value, json};

use crate::Output;

pub const THINK_OPEN: &str = "<think>";
pub const THINK_CLOSE: &str = "</think>";
pub const CALL_OPEN: &str = "<tool_call>";
pub const CALL_CLOSE: &str = "</tool_call>";

#[derive(Clone, Copy, Default, PartialEq)]
enum Inside {
    #[default]
    Answer,
    Reasoning,
    Call,
}

impl Inside {
    /// The tags that count here, and where each leads. A stray closing tag is dropped.
    fn tags(self) -> &'static [(&'static str, Self)] {
        const TAGS: &[(&str, Inside)] = &[
            (THINK_CLOSE, Inside::Answer),
            ("</thinking>", Inside::Answer),
            (CALL_CLOSE, Inside::Answer),
            (THINK_OPEN, Inside::Reasoning),
            ("<thinking>", Inside::Reasoning),
            (CALL_OPEN, Inside::Call),
        ];
        match self {
            Self::Answer => TAGS,
            Self::Reasoning => &TAGS[..2],
            Self::Call => &TAGS[2..3],
        }
    }
}

pub fn is_tag(text: &[u8]) -> bool {
    Inside::Answer.tags().iter().any(|(tag, _)| tag.as_bytes() == text)
}

/// Holds back only what could still become a tag.
#[derive(Default)]
pub struct Markup {
    inside: Inside,
    held: String,
    call: CallText,
}

impl Markup {
    pub fn push(&mut self, delta: &str) -> Vec<Output> {
        let input = std::mem::take(&mut self.held) + delta;
        let mut rest = input.as_str();
        let mut outputs = Vec::new();
        while let Some(next) = rest.chars().next() {
            let tags = if next == '<' && !self.call.in_string { self.inside.tags() } else { &[] };
            if let Some(&(tag, inside)) = tags.iter().find(|(tag, _)| rest.starts_with(tag)) {
                if self.inside == Inside::Call {
                    outputs.push(std::mem::take(&mut self.call).parse());
                }
                self.inside = inside;
                rest = &rest[tag.len()..];
                continue;
            }
            if tags.iter().any(|(tag, _)| tag.starts_with(rest)) {
                self.held = rest.to_owned();
                break;
            }
            match (self.inside, outputs.last_mut()) {
                (Inside::Answer, Some(Output::Text(text))) => text.push(next),
                (Inside::Answer, _) => outputs.push(Output::Text(next.into())),
                (Inside::Call, _) => self.call.push(next),
                (Inside::Reasoning, _) => {}
            }
            rest = &rest[next.len_utf8()..];
        }
        outputs
    }

    /// What is left at the end of the reply. Models often omit a call's closing tag.
    pub fn finish(self) -> Option<Output> {
        match self.inside {
            Inside::Answer if !self.held.is_empty() => Some(Output::Text(self.held)),
            Inside::Call => Some(self.call.parse()),
            _ => None,
        }
    }
}

/// The JSON of a call so far. Strings are followed so that a tag within one ends nothing.
#[derive(Default)]
struct CallText {
    json: String,
    in_string: bool,
    escaped: bool,
}

impl CallText {
    fn push(&mut self, next: char) {
        self.in_string ^= next == '"' && !self.escaped;
        self.escaped = next == '\\' && !self.escaped;
        self.json.push(next);
    }

    fn parse(self) -> Output {
        let (name, arguments) = match serde_json::from_str::<Value>(&self.json) {
            Ok(call) => {
                let arguments = call.get("arguments").or(call.get("parameters")).unwrap_or(&Value::Null);
                (call["name"].as_str().unwrap_or_default().to_owned(), parse_arguments(&argument_text(arguments)))
            }
            Err(_) => (String::new(), Value::String(self.json)),
        };
        Output::Call(ToolCall { id: String::new(), name, arguments })
    }
}

/// Arguments arrive as JSON, or as a string that holds JSON or a piece of it.
pub fn argument_text(arguments: &Value) -> String {
    match arguments {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

pub fn parse_arguments(text: &str) -> Value {
    match text.trim() {
        "" | "null" => json!({}),
        text => serde_json::from_str(text).unwrap_or_else(|_| text.into()),
    }
}
