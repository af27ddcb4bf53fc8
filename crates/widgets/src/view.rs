//! A view, and everything that the host asks of one.

use jiff::Timestamp;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::action::{Tongue, Verb};
use crate::canvas::Canvas;
use crate::catalog::{Body, Content};
use crate::loose::Text;
use crate::phrases::Request;
use crate::reading::{Fault, Fields, check_size};
use crate::shape::Detail;
use crate::state::Part;
use crate::views::checklist::Checklist;
use crate::views::list::List;
use crate::views::plain::Plain;
use crate::views::timer::Timers;
use crate::widget::{Done, Widget};
use crate::wording::{brief, clip, one_line};
use crate::{
    Action, ActionError, Alarm, Call, Drawing, Forecast, Outcome, State, Timer, ViewError, names, phrases, spreadsheet,
};

const MOST_SUMMARY_BYTES: usize = 299;

/// Stored as `{"title": "Tea", "body": {"table": {...}}}`. Only the host's own JSON is read with serde; a model's
/// goes through [`View::parse`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) title: Option<String>,
    pub(crate) body: Body,
}

impl View {
    /// Checks a model's values. A timer view comes back empty, for the host to replace.
    pub fn parse(name: &str, values: &Value) -> Result<Self, ViewError> {
        check_size(values).and_then(|()| Self::read(name, values)).map_err(|fault| {
            let part = fault.part.as_deref().filter(|&part| part != name);
            let part =
                part.and_then(|part| Some(format!("; those of {part} are {}", Body::shape(part, Detail::Full)?)));
            let advice = Body::shape(name, Detail::Full)
                .map(|shape| format!(" Its values, besides title?, are {shape}{}", part.unwrap_or_default()));
            ViewError { view: brief(name), fault, advice: advice.unwrap_or_default() }
        })
    }

    pub(crate) fn read(name: &str, values: &Value) -> Result<Self, Fault> {
        let written;
        let fields = match values {
            Value::Object(fields) => fields,
            // Small models often send the object as a string of JSON.
            Value::String(text) if text.trim_start().starts_with('{') => {
                let inner: Value = serde_json::from_str(text).map_err(|error| Fault::new("", error.to_string()))?;
                return check_size(&inner).and_then(|()| Self::read(name, &inner));
            }
            Value::Null => {
                written = Fields::new();
                &written
            }
            _ => return Err(Fault::new("", "the values must be an object")),
        };
        let title = fields.get("title").map(Text::deserialize).transpose();
        let title = title.map_err(|error| Fault::new("title", error.to_string()))?;
        let title = title.map(|title| clip(&one_line(&title), 200)).filter(|title| !title.is_empty());
        Ok(Self { title, body: Body::read(name, fields)? })
    }

    /// Values that no view would take, as plain text.
    pub fn as_text(values: &Value) -> Self {
        Self { title: None, body: Body::Text(Plain::new(values)) }
    }

    pub fn timers(timers: Vec<Timer>) -> Self {
        Self::timers_and_alarms(timers, Vec::new())
    }

    pub fn timers_and_alarms(timers: Vec<Timer>, alarms: Vec<Alarm>) -> Self {
        let title = match (timers.len(), alarms.len()) {
            (0 | 1, 0) => None,
            (_, 0) => Some("Timers"),
            (0, _) => Some("Alarms and reminders"),
            _ => Some("Timers, alarms and reminders"),
        };
        Self { title: title.map(String::from), body: Body::Timer(Timers { timers, alarms }) }
    }

    /// A checklist whose ticks stay with a pack. A tick makes one of the two calls, with the items' names as its `items`
    /// and in place of the `{}` in its words. `edition` must differ after every change, even one that restores the list.
    pub fn list<'a>(
        title: String,
        items: impl Iterator<Item = (&'a str, bool)>,
        [tick, untick]: [Call; 2],
        edition: String,
    ) -> Self {
        Self { title: Some(title), body: Body::List(List { items: Checklist::new(items), tick, untick, edition }) }
    }

    pub fn weather(place: String, forecast: Forecast) -> Self {
        Self { title: Some(place), body: Body::Weather(forecast) }
    }

    pub fn name(&self) -> &'static str {
        self.body.names().0
    }

    pub fn title(&self) -> &str {
        self.title.as_deref().unwrap_or(self.body.names().1)
    }

    /// The body as a terminal shows it, without the title.
    pub fn text(&self, state: &State, now: Timestamp) -> String {
        let texts = self.parts(state).map(|(view, widget, part)| {
            let text = Some(widget.text(&part, now)).filter(|text| !text.is_empty());
            let text = text.unwrap_or_else(|| "(empty)".to_owned());
            if self.is_layout() { format!("{}\n{text}", view.title()) } else { text }
        });
        texts.collect::<Vec<_>>().join("\n\n")
    }

    /// The gist, to be spoken: under 300 bytes.
    pub fn summary(&self, state: &State, now: Timestamp) -> String {
        let mut said = String::new();
        for (_, widget, part) in self.parts(state).take(2) {
            let next = one_line(&widget.summary(&part, now).replace(['<', '>', '*', '`'], " "));
            if said.is_empty() || said.len() + next.len() < MOST_SUMMARY_BYTES {
                said = format!("{said} {next}");
            }
        }
        clip(said.trim(), MOST_SUMMARY_BYTES)
    }

    /// The body alone: the host draws the frame and the title.
    pub fn html(&self, state: &State, drawing: &Drawing) -> Markup {
        self.draw(state, drawing, &mut 0)
    }

    pub(crate) fn draw(&self, state: &State, drawing: &Drawing, next_part: &mut usize) -> Markup {
        let body = match self.body.content() {
            Content::Layout(layout) => layout.draw(state, drawing, next_part),
            Content::Widget(widget) => {
                let part = std::mem::replace(next_part, *next_part + 1);
                widget.html(&state.part(part), &Canvas { drawing, part })
            }
        };
        html! { div class={ "view view-" (self.name()) } { (body) } }
    }

    /// Every table and chart in the view, with an empty line between them.
    pub fn csv(&self, state: &State) -> Option<Vec<u8>> {
        let sheets = self.parts(state).filter_map(|(_, widget, part)| Some(widget.sheet()?.records(&part)));
        spreadsheet::write(sheets)
    }

    pub fn has_csv(&self) -> bool {
        self.widgets().iter().any(|(_, widget)| widget.sheet().is_some())
    }

    pub fn act(&self, state: &State, action: &Action) -> Result<Outcome, ActionError> {
        let (view, widget, mut part) = self.parts(state).nth(action.part).ok_or(ActionError::Missing)?;
        let done = match action.verb {
            Verb::Select { item } => select(widget, &mut part, item)?,
            ref verb => widget.act(&mut part, verb)?,
        };
        let state = state.with(action.part, part);
        Ok(match (done, action.reply) {
            (Done::Changed(said, _), Tongue::English) | (Done::Changed(_, said), Tongue::Vietnamese) => {
                Outcome::Changed { state, said }
            }
            (Done::Submitted(answers), _) => {
                Outcome::Submitted { state, message: format!("My answers to “{}”:\n{answers}", view.title()) }
            }
            (Done::Call(call), _) => Outcome::Call(call),
        })
    }

    /// The action that the whole sentence asks for, if it can mean only one.
    pub fn understand(&self, state: &State, sentence: &str) -> Option<Action> {
        let (request, reply) = phrases::read(sentence)?;
        names::only(self.parts(state).enumerate().filter_map(|(at, (_, widget, part))| {
            let verb = match &request {
                Request::Select(name) => Verb::Select { item: Some(names::pick(&widget.choices(&part), name)?) },
                Request::Deselect => part.selected.map(|_| Verb::Select { item: None })?,
                request => widget.understand(&part, request)?,
            };
            Some(Action { verb, part: at, reply })
        }))
    }

    pub(crate) fn is_layout(&self) -> bool {
        matches!(self.body, Body::Layout(_))
    }

    /// In reading order: the view itself, or all that a layout holds.
    pub(crate) fn widgets(&self) -> Vec<(&Self, &dyn Widget)> {
        match self.body.content() {
            Content::Widget(widget) => vec![(self, widget)],
            Content::Layout(layout) => layout.parts.iter().flat_map(Self::widgets).collect(),
        }
    }

    pub(crate) fn parts<'a>(&'a self, state: &'a State) -> impl Iterator<Item = (&'a Self, &'a dyn Widget, Part)> {
        self.widgets().into_iter().enumerate().map(|(at, (view, widget))| (view, widget, state.part(at)))
    }
}

fn select(widget: &dyn Widget, part: &mut Part, item: Option<usize>) -> Result<Done, ActionError> {
    let choices = widget.choices(part);
    if choices.is_empty() && part.selected.is_none() {
        return Err(ActionError::NotOffered);
    }
    part.selected = item;
    let Some(item) = item else {
        return Ok(Done::Changed("Nothing is selected.".to_owned(), "Đã bỏ chọn.".to_owned()));
    };
    let name = brief(choices.iter().find(|choice| choice.0 == item).ok_or(ActionError::Missing)?.1);
    Ok(Done::Changed(format!("Selected {name}."), format!("Đã chọn {name}.")))
}
