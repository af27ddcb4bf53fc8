//! The conversation as it is stored and as a model reads it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::{Author, Input};

/// How far a piece of content may travel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DataClass {
    Public,
    #[default]
    Internal,
    Confidential,
    Secret,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Message {
    pub author: Author,
    pub class: DataClass,
    pub parts: Vec<Part>,
    /// For a reply that was cut short: how many bytes of its text the person heard.
    pub heard: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Part {
    Text {
        text: String,
    },
    /// What the host adds to a request for the model, such as a file that it refers to. Nobody said it.
    Note {
        text: String,
    },
    Call(ToolCall),
    Result(ToolResult),
    /// Data that a provider wants back unchanged, such as a thought signature.
    Opaque {
        provider: String,
        data: Value,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    pub arguments: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ToolResult {
    /// The id of the call that this answers.
    pub call: String,
    pub text: String,
    pub failed: bool,
}

/// A tool as a model is told of it.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema for the arguments.
    pub schema: Value,
}

impl Message {
    pub fn new(author: Author, parts: Vec<Part>) -> Self {
        Self { author, class: DataClass::default(), parts, heard: None }
    }

    pub fn from_text(author: Author, text: impl Into<String>) -> Self {
        Self::new(author, vec![Part::Text { text: text.into() }])
    }

    pub fn request(input: &Input) -> Self {
        let notes = input.notes.iter().map(|text| Part::Note { text: text.clone() });
        Self::new(input.author, [Part::Text { text: input.text.clone() }].into_iter().chain(notes).collect())
    }

    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| if let Part::Note { text } = part { Some(&**text) } else { None })
    }

    pub fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.parts.iter().filter_map(|part| if let Part::Call(call) = part { Some(call) } else { None })
    }

    /// The text parts, joined.
    pub fn text(&self) -> String {
        self.parts.iter().filter_map(|part| if let Part::Text { text } = part { Some(&**text) } else { None }).collect()
    }
}
