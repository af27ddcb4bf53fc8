//! What a view is drawn with.

use jiff::ZonedDateTime;
use maud::{Markup, html};

use crate::Action;
use crate::action::{Tongue, Verb};
use crate::loose::Text;
use crate::state::Part;

#[derive(Clone, Copy, Debug)]
pub struct Drawing<'a> {
    /// A prefix for element ids that is unique on the page.
    pub id: &'a str,
    pub mode: Mode,
    pub now: &'a ZonedDateTime,
    /// `https://host/{z}/{x}/{y}.png`, as the person set it.
    pub tiles: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Live,
    /// For export: no controls and no tiles, and every row rather than a page.
    Static,
}

/// The drawing of one part.
pub(crate) struct Canvas<'a> {
    pub drawing: &'a Drawing<'a>,
    pub part: usize,
}

impl Canvas<'_> {
    pub fn is_live(&self) -> bool {
        self.drawing.mode == Mode::Live
    }

    pub fn id(&self, name: impl std::fmt::Display) -> String {
        format!("{}-{}-{name}", self.drawing.id, self.part)
    }

    /// The value of a `data-action` attribute, which a static page has none of.
    pub fn action(&self, verb: Verb) -> Option<String> {
        let action = self.is_live().then_some(Action { verb, part: self.part, reply: Tongue::English })?;
        serde_json::to_string(&action).ok()
    }

    /// A button that is on or off. A static page gets its looks alone.
    pub fn toggle(&self, class: &str, is_on: bool, verb: Verb, label: Markup) -> Markup {
        html! {
            @if let Some(action) = self.action(verb) {
                button.(class).v-on[is_on] type="button" aria-pressed=(is_on) data-action=(action) { (label) }
            } @else {
                div.(class).v-on[is_on] { (label) }
            }
        }
    }

    /// A button that selects the item, or lets go of it.
    pub fn choice(&self, class: &str, part: &Part, item: usize, label: Markup) -> Markup {
        self.toggle(class, part.selected == Some(item), select(part, item), label)
    }

    /// Back and forward, each disabled where it has no verb.
    pub fn stepper(&self, noun: &str, back: Option<Verb>, forward: Option<Verb>) -> Markup {
        html! {
            @if self.is_live() {
                span.v-stepper {
                    @for (name, class, verb) in [("Previous", "v-back", back), ("Next", "v-forward", forward)] {
                        @let action = verb.and_then(|verb| self.action(verb));
                        button.button.(class) type="button" id=(self.id(class)) aria-label={ (name) " " (noun) }
                            disabled[action.is_none()] data-action=[action] { span.v-chevron {} }
                    }
                }
            }
        }
    }
}

pub(crate) fn select(part: &Part, item: usize) -> Verb {
    Verb::Select { item: (part.selected != Some(item)).then_some(item) }
}

/// A name with its note beneath.
pub(crate) fn entry(text: &str, note: &Option<Text>) -> Markup {
    html! { span.v-entry { span.v-name { (text) } @if let Some(note) = note { span.v-note { (note) } } } }
}

pub(crate) fn when_empty<T>(items: &[T], words: &str) -> Markup {
    html! { @if items.is_empty() { p.v-empty { (words) } } }
}

/// A share from 0 to 1 as an SVG length. Drawings placed by shares stretch while their text keeps its size.
pub(crate) fn percent(share: f64) -> String {
    format!("{:.2}%", share * 100.0)
}

/// The class that gives the nth series its colour.
pub(crate) fn hue(at: usize) -> String {
    format!("v-hue-{}{}", at % 6 + 1, if at % 12 < 6 { "" } else { " v-pale" })
}
