//! What each view in the catalog implements.

use jiff::Timestamp;
use maud::Markup;
use serde::Serialize;
use serde_json::Value;

use crate::action::Verb;
use crate::canvas::Canvas;
use crate::phrases::Request;
use crate::state::Part;
use crate::{ActionError, Call};

pub(crate) trait Widget {
    fn text(&self, part: &Part, now: Timestamp) -> String;

    fn summary(&self, part: &Part, now: Timestamp) -> String;

    fn html(&self, part: &Part, canvas: &Canvas) -> Markup;

    /// The values as they stand, in the shape that the model wrote them.
    fn values(&self, part: &Part) -> Value;

    /// Whether [`Self::values`] leaves something out.
    fn is_abridged(&self, _part: &Part) -> bool {
        false
    }

    /// What the model should know that the values do not say.
    fn status(&self, _part: &Part, _now: Timestamp) -> Option<String> {
        None
    }

    /// What can be selected now, in the order shown.
    fn choices(&self, _part: &Part) -> Vec<Choice<'_>> {
        Vec::new()
    }

    /// The selected item in full, for the model.
    fn selection(&self, _item: usize, _part: &Part) -> Option<Value> {
        None
    }

    fn sheet(&self) -> Option<&dyn Sheet> {
        None
    }

    /// Anything but selecting, which is the same for every view.
    fn act(&self, _part: &mut Part, _verb: &Verb) -> Result<Done, ActionError> {
        Err(ActionError::NotOffered)
    }

    fn understand(&self, _part: &Part, _request: &Request) -> Option<Verb> {
        None
    }
}

/// A view that exports as a spreadsheet.
pub(crate) trait Sheet {
    /// The header first.
    fn records(&self, part: &Part) -> Vec<Vec<String>>;
}

/// An item's position in the values, and its name.
pub(crate) type Choice<'a> = (usize, &'a str);

pub(crate) enum Done {
    /// The confirmation in English and in Vietnamese.
    Changed(String, String),
    Submitted(String),
    Call(Call),
}

pub(crate) fn json(values: &impl Serialize) -> Value {
    serde_json::to_value(values).unwrap_or_default()
}
