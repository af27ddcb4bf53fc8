//! One module for each view.

pub mod board;
pub mod calendar;
pub mod chart;
pub mod checklist;
pub mod code;
pub mod details;
pub mod diagram;
pub mod diff;
pub mod form;
pub mod image;
pub mod list;
pub mod map;
pub mod metrics;
pub mod plain;
pub mod progress;
pub mod table;
pub mod timeline;
pub mod timer;
pub mod tree;
pub mod weather;

/// What nearly every view is written with.
mod prelude {
    pub(crate) use jiff::Timestamp;
    pub(crate) use maud::{Markup, html};
    pub(crate) use schemars::JsonSchema;
    pub(crate) use serde::{Deserialize, Serialize};
    pub(crate) use serde_json::{Value, json};

    pub(crate) use crate::ActionError;
    pub(crate) use crate::action::Verb;
    pub(crate) use crate::canvas::{Canvas, entry, hue, percent, when_empty};
    pub(crate) use crate::figures::{extent, figure, with_unit};
    pub(crate) use crate::loose::{Item, Number, Text, items};
    pub(crate) use crate::names::Names;
    pub(crate) use crate::phrases::Request;
    pub(crate) use crate::reading::{Fault, Fields, Values, at_most, require};
    pub(crate) use crate::state::Part;
    pub(crate) use crate::widget::{Choice, Done, Sheet, Widget, json};
    pub(crate) use crate::wording::*;
}
