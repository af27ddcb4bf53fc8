//! The catalog, through its public interface.

mod actions;
mod drawings;
mod phrases;
mod properties;
mod reading;
mod tables;

use clark_widgets::{Action, ActionError, Drawing, Mode, Outcome, State, View, samples};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use serde_json::Value;

fn now() -> ZonedDateTime {
    "2031-05-05T09:00:00Z".parse::<Timestamp>().unwrap().to_zoned_datetime(TimeZone::UTC)
}

/// A view with its state, as the host keeps them.
struct Shown {
    view: View,
    state: State,
}

impl Shown {
    fn of(view: View) -> Self {
        Self { view, state: State::default() }
    }

    fn new(name: &str, values: Value) -> Self {
        Self::of(View::parse(name, &values).unwrap_or_else(|error| panic!("{error}")))
    }

    fn sample(name: &str) -> Self {
        Self::of(samples(&now()).into_iter().find(|view| view.name() == name).unwrap())
    }

    fn draw(&self, mode: Mode, tiles: Option<&str>) -> String {
        self.view.html(&self.state, &Drawing { id: "w", mode, now: &now(), tiles }).into_string()
    }

    fn html(&self) -> String {
        self.draw(Mode::Live, None)
    }

    fn text(&self) -> String {
        self.view.text(&self.state, now().timestamp())
    }

    fn summary(&self) -> String {
        self.view.summary(&self.state, now().timestamp())
    }

    fn describe(&self) -> String {
        self.view.describe(&self.state, now().timestamp())
    }

    /// The values that the model is told, if it is told all of them.
    fn described(&self) -> Option<Value> {
        serde_json::from_str(self.describe().lines().last()?.strip_prefix("Current values: ")?).ok()
    }

    fn csv(&self) -> String {
        String::from_utf8(self.view.csv(&self.state).unwrap()).unwrap().strip_prefix('\u{feff}').unwrap().to_owned()
    }

    /// Every action on the page, in order.
    fn offered(&self) -> Vec<Value> {
        let unescape =
            |text: &str| text.replace("&quot;", "\"").replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
        let read = |rest: &str| serde_json::from_str(&unescape(rest.split('"').next().unwrap())).unwrap();
        self.html().split(" data-action=\"").skip(1).map(read).collect()
    }

    fn act(&mut self, action: &Action) -> Result<String, ActionError> {
        let (state, words) = match self.view.act(&self.state, action)? {
            Outcome::Changed { state, said: words } | Outcome::Submitted { state, message: words } => (state, words),
            Outcome::Call(call) => return Ok(call.words),
        };
        self.state = state;
        Ok(words)
    }

    fn click(&mut self, action: Value) -> Result<String, ActionError> {
        self.act(&serde_json::from_value(action).unwrap())
    }

    /// What Clark says back, if the view took the sentence.
    fn hear(&mut self, sentence: &str) -> Option<String> {
        let action = self.view.understand(&self.state, sentence)?;
        Some(self.act(&action).unwrap_or_else(|error| error.to_string()))
    }
}
