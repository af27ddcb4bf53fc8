//! Views side by side, or one below another.

use maud::{Markup, html};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::catalog::Body;
use crate::reading::{Fault, Values, at_most, require};
use crate::{Drawing, State, View};

const MOST_VIEWS: usize = 12;
const MOST_DEPTH: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Layout {
    pub direction: Direction,
    pub parts: Vec<View>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Direction {
    #[serde(alias = "horizontal")]
    Row,
    #[default]
    #[serde(alias = "vertical")]
    Column,
}

/// A layout as a model writes it. Its parts are checked one by one, and never read as stored views.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Outline {
    parts: Vec<Slot>,
    direction: Option<Direction>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Slot {
    #[serde(alias = "name")]
    view: String,
    values: Value,
}

impl Values for Outline {
    fn settle(&mut self) -> Result<(), Fault> {
        require(!self.parts.is_empty(), "parts", "a layout needs at least one part")?;
        require(self.parts.iter().all(|slot| slot.view != "timer"), "parts", "timers cannot be part of a layout")?;
        at_most("parts", self.parts.len(), MOST_VIEWS)
    }
}

impl Layout {
    pub fn new(outline: Outline) -> Result<Self, Fault> {
        let read = |(at, slot): (usize, &Slot)| {
            View::read(&slot.view, &slot.values).map_err(|fault| fault.in_part(at, &slot.view))
        };
        let parts = outline.parts.iter().enumerate().map(read).collect::<Result<_, _>>()?;
        let layout = Self { direction: outline.direction.unwrap_or_default(), parts };
        require(layout.depth() <= MOST_DEPTH, "parts", &format!("layouts nest at most {MOST_DEPTH} deep"))?;
        at_most("parts", layout.parts.iter().map(|view| view.widgets().len()).sum(), MOST_VIEWS)?;
        Ok(layout)
    }

    fn depth(&self) -> usize {
        let inner = |view: &View| if let Body::Layout(layout) = &view.body { layout.depth() } else { 0 };
        1 + self.parts.iter().map(inner).max().unwrap_or(0)
    }

    pub fn draw(&self, state: &State, drawing: &Drawing, next_part: &mut usize) -> Markup {
        html! {
            div.v-parts.v-across[self.direction == Direction::Row] {
                @for view in &self.parts {
                    div {
                        @if let Some(title) = &view.title { h3.v-heading { (title) } }
                        (view.draw(state, drawing, next_part))
                    }
                }
            }
        }
    }
}
