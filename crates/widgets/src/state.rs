//! What the person has done to a view.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// Stored as JSON. Numbers in it are positions in the view's values, and those that do not fit are ignored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    /// In reading order, without the untouched ones at the end. A view that is no layout has one part.
    parts: Vec<Part>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Part {
    #[serde(skip_serializing_if = "is_default")]
    pub selected: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub sort: Option<Sort>,
    #[serde(skip_serializing_if = "is_default")]
    pub filter: String,
    #[serde(skip_serializing_if = "is_default")]
    pub page: usize,
    /// Items whose tick or fold is the opposite of how it began.
    #[serde(skip_serializing_if = "is_default")]
    pub flipped: BTreeSet<usize>,
    /// Each moved item with its new column, the latest last.
    #[serde(skip_serializing_if = "is_default")]
    pub moved: Vec<(usize, usize)>,
    /// Months from the one that a calendar opens on.
    #[serde(skip_serializing_if = "is_default")]
    pub month: i32,
    /// A sent form's answers, one for each field.
    #[serde(skip_serializing_if = "is_default")]
    pub sent: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sort {
    pub column: usize,
    pub order: Order,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Order {
    Ascending,
    Descending,
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl State {
    pub(crate) fn part(&self, at: usize) -> Part {
        self.parts.get(at).cloned().unwrap_or_default()
    }

    pub(crate) fn with(&self, at: usize, part: Part) -> Self {
        let mut parts = self.parts.clone();
        parts.resize_with(parts.len().max(at + 1), Part::default);
        parts[at] = part;
        while parts.pop_if(|part| is_default(part)).is_some() {}
        Self { parts }
    }
}

impl Part {
    pub fn flag(&self, item: usize, initial: bool) -> bool {
        initial != self.flipped.contains(&item)
    }

    pub fn flip(&mut self, item: usize) {
        if !self.flipped.remove(&item) {
            self.flipped.insert(item);
        }
    }
}
