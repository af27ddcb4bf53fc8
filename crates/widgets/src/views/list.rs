//! A checklist that a pack keeps. Only the host can fill this view.

use super::checklist::Checklist;
use super::prelude::*;
use crate::Call;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct List {
    pub items: Checklist,
    pub tick: Call,
    pub untick: Call,
    /// A click on values that were clicked before is taken for a repeat, so ticking again needs them to differ.
    pub edition: String,
}

impl Widget for List {
    fn text(&self, part: &Part, now: Timestamp) -> String {
        self.items.text(part, now)
    }

    fn summary(&self, part: &Part, now: Timestamp) -> String {
        self.items.summary(part, now)
    }

    fn html(&self, part: &Part, canvas: &Canvas) -> Markup {
        self.items.html(part, canvas)
    }

    /// An item may have been copied from a page, so the model gets the items from a tool, which marks them as such.
    fn values(&self, _: &Part) -> Value {
        json!({})
    }

    fn status(&self, _: &Part, _: Timestamp) -> Option<String> {
        Some("a stored list; read and change it with the list tools".to_owned())
    }

    fn act(&self, _: &mut Part, verb: &Verb) -> Result<Done, ActionError> {
        let Verb::Tick { items, done } = verb else { return Err(ActionError::NotOffered) };
        let names = self.items.named(items)?;
        let mut call = if *done { self.tick.clone() } else { self.untick.clone() };
        call.arguments.as_object_mut().ok_or(ActionError::NotOffered)?.insert("items".into(), json!(names));
        call.words = call.words.replacen("{}", &some_of(names), 1);
        Ok(Done::Call(call))
    }

    fn understand(&self, part: &Part, request: &Request) -> Option<Verb> {
        self.items.understand(part, request)
    }
}
