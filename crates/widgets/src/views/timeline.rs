//! Events in the order given.

use super::calendar::Moment;
use super::prelude::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Timeline {
    #[serde(deserialize_with = "items", alias = "items")]
    events: Vec<Milestone>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Milestone {
    #[serde(alias = "date", alias = "time", alias = "year")]
    when: Text,
    #[serde(alias = "title", alias = "label", alias = "event")]
    text: Text,
    #[serde(default, alias = "description")]
    note: Option<Text>,
}

impl Item for Milestone {
    const MAIN: &'static str = "when";
    const SECOND: &'static str = "text";
}

impl Values for Timeline {
    fn settle(&mut self) -> Result<(), Fault> {
        at_most("events", self.events.len(), 500)
    }
}

impl Milestone {
    /// Any words will do, but an ISO date is written out.
    fn when(&self) -> String {
        let moment = Moment::try_from(self.when.to_string());
        moment.map_or_else(|_| self.when.to_string(), |moment| moment.written("%b %-d, %Y"))
    }
}

impl Widget for Timeline {
    fn text(&self, part: &Part, _: Timestamp) -> String {
        let row = |(at, it): (usize, &Milestone)| {
            vec![format!("{}{}", pointer(part.selected, at), it.when()), noted(&it.text, it.note.as_deref())]
        };
        aligned(self.events.iter().enumerate().map(row), &[])
    }

    fn summary(&self, _: &Part, _: Timestamp) -> String {
        let said = |event: &Milestone| format!("{}: {}", brief(&event.when()), brief(&event.text));
        match self.events.as_slice() {
            [first, .., last] => format!("First, {}. Last, {}.", said(first), said(last)),
            few => unless_empty(few, few.iter().map(|event| said(event) + ".").collect()),
        }
    }

    fn html(&self, part: &Part, canvas: &Canvas) -> Markup {
        html! {
            ol.v-milestones {
                @for (at, event) in self.events.iter().enumerate() {
                    @let label = html! {
                        span.v-when { (event.when()) } span.v-rail {} (entry(&event.text, &event.note))
                    };
                    li { (canvas.choice("v-milestone v-choice", part, at, label)) }
                }
            }
            (when_empty(&self.events, "No events"))
        }
    }

    fn values(&self, _: &Part) -> Value {
        json(self)
    }

    fn choices(&self, _: &Part) -> Vec<Choice<'_>> {
        self.events.iter().map(|event| &*event.text).enumerate().collect()
    }

    fn selection(&self, item: usize, _: &Part) -> Option<Value> {
        self.events.get(item).map(json)
    }
}
