//! What can be done to a view, and what comes of it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::State;
use crate::state::{Order, is_default};

/// As JSON, `{"do": "sort", "column": 1, "order": "ascending"}`.
///
/// An action names the state that it wants, never a step, so doing it twice is doing it once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Action {
    #[serde(flatten)]
    pub(crate) verb: Verb,
    /// Which part of a layout, in reading order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) part: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) reply: Tongue,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(crate) enum Verb {
    Select {
        item: Option<usize>,
    },
    Sort {
        column: usize,
        order: Order,
    },
    Filter {
        text: String,
    },
    /// Counted from 1.
    Page {
        page: usize,
    },
    Tick {
        items: Vec<usize>,
        done: bool,
    },
    Move {
        item: usize,
        column: usize,
    },
    Month {
        offset: i32,
    },
    Fold {
        items: Vec<usize>,
        folded: bool,
    },
    Submit {
        answers: BTreeMap<String, String>,
    },
    /// Not by position: that shifts when another timer ends between the drawing and the click.
    Press {
        button: String,
    },
}

/// The language of the spoken confirmation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Tongue {
    #[default]
    #[serde(rename = "en")]
    English,
    #[serde(rename = "vi")]
    Vietnamese,
}

/// A tool call that the host bound to a button. No view that a model writes can hold one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub tool: String,
    pub arguments: serde_json::Value,
    /// Shown as the person's request: "Cancel the pizza timer."
    pub words: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// `said` is spoken after an action by voice.
    Changed {
        state: State,
        said: String,
    },
    /// A form was sent; `message` goes to the model as the person's.
    Submitted {
        state: State,
        message: String,
    },
    Call(Call),
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ActionError {
    #[error("This view can't do that.")]
    NotOffered,
    #[error("That isn't in this view.")]
    Missing,
    #[error("The pages go from 1 to {0}.")]
    NoSuchPage(usize),
    #[error("A filter can have at most {0} characters.")]
    LongFilter(usize),
    #[error("That form has already been sent.")]
    AlreadySent,
    #[error("{label} needs {wanted}.")]
    BadAnswer { label: String, wanted: &'static str },
    #[error("That timer or alarm is no longer there.")]
    TimerGone,
}
