//! A view as the model is told of it.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::catalog::Content;
use crate::reading::Fields;
use crate::wording::{brief, clip};
use crate::{State, View};

const MOST_BYTES: usize = 1500;
const MOST_NOTE_BYTES: usize = 600;
const WHOLE: &str = "Current values: ";
const ABRIDGED: &str = "Only PART of the values (a copy of these would lose the rest): ";
/// Ever tighter limits on the length of lists and strings.
const CUTS: [(usize, usize); 9] =
    [(usize::MAX, usize::MAX), (40, 900), (24, 400), (16, 200), (10, 100), (7, 60), (5, 40), (3, 30), (1, 20)];

impl View {
    /// The selection, then the values as they stand in the shape that [`View::parse`] takes: at most 1,500 bytes.
    pub fn describe(&self, state: &State, now: Timestamp) -> String {
        let (mut selections, mut statuses) = (String::new(), String::new());
        for (view, widget, part) in self.parts(state) {
            let place = if self.is_layout() { format!(" in “{}”", brief(view.title())) } else { String::new() };
            if let Some(item) = part.selected.and_then(|item| widget.selection(item, &part)) {
                selections += &format!("Selected{place}: {}\n", fit(&item, MOST_NOTE_BYTES / 2).0);
            }
            if let Some(status) = widget.status(&part, now) {
                statuses += &format!("Status{place}: {status}\n");
            }
        }
        let notes = clip(&format!("{selections}View: {}\n{statuses}", self.name()), MOST_NOTE_BYTES);
        let (values, is_whole) = fit(&self.values(state, &mut 0), MOST_BYTES - notes.len() - ABRIDGED.len() - 1);
        let is_whole = is_whole && !self.parts(state).any(|(_, widget, part)| widget.is_abridged(&part));
        format!("{}\n{}{values}", notes.trim_end(), if is_whole { WHOLE } else { ABRIDGED })
    }

    fn values(&self, state: &State, next_part: &mut usize) -> Value {
        let values = match self.body.content() {
            Content::Widget(widget) => widget.values(&state.part(std::mem::replace(next_part, *next_part + 1))),
            Content::Layout(layout) => {
                let part = |view: &Self| json!({ "view": view.name(), "values": view.values(state, next_part) });
                json!({ "direction": layout.direction, "parts": layout.parts.iter().map(part).collect::<Vec<_>>() })
            }
        };
        let mut titled = Fields::from_iter([("title".to_owned(), json!(self.title))]);
        if let Value::Object(fields) = values {
            titled.extend(fields);
        }
        titled.into()
    }
}

/// The JSON within `most` bytes, and whether that is all of it.
fn fit(value: &Value, most: usize) -> (String, bool) {
    let mut written = String::new();
    for (at, (items, bytes)) in CUTS.into_iter().enumerate() {
        written = cut(value, items, bytes).to_string();
        if written.len() <= most {
            return (written, at == 0);
        }
    }
    (clip(&written, most), false)
}

/// Also drops the fields that are not set.
fn cut(value: &Value, items: usize, bytes: usize) -> Value {
    match value {
        Value::String(text) => clip(text, bytes).into(),
        Value::Array(list) => list.iter().take(items).map(|item| cut(item, items, bytes)).collect(),
        Value::Object(fields) => {
            let set = fields.iter().filter(|(_, field)| !field.is_null());
            set.map(|(name, field)| (clip(name, bytes), cut(field, items, bytes))).collect()
        }
        other => other.clone(),
    }
}
