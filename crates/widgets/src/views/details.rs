//! Labelled facts about one thing.

use super::prelude::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Details {
    #[serde(deserialize_with = "items", alias = "fields")]
    items: Vec<Fact>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Fact {
    #[serde(alias = "name", alias = "key")]
    label: Text,
    value: Text,
}

impl Item for Fact {
    const MAIN: &'static str = "label";
}

impl Values for Details {
    fn settle(&mut self) -> Result<(), Fault> {
        at_most("items", self.items.len(), 200)
    }
}

/// Also how a form shows its answers.
pub(super) fn facts<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Markup {
    html! { dl.v-facts { @for (label, value) in pairs { div { dt { (label) } dd { (value) } } } } }
}

impl Widget for Details {
    fn text(&self, _: &Part, _: Timestamp) -> String {
        aligned(self.items.iter().map(|fact| vec![fact.label.to_string(), fact.value.to_string()]), &[])
    }

    fn summary(&self, _: &Part, _: Timestamp) -> String {
        unless_empty(&self.items, readings(self.items.iter().map(|fact| (&fact.label, &fact.value))))
    }

    fn html(&self, _: &Part, _: &Canvas) -> Markup {
        html! {
            (facts(self.items.iter().map(|fact| (&*fact.label, &*fact.value))))
            (when_empty(&self.items, "No details"))
        }
    }

    fn values(&self, _: &Part) -> Value {
        json(self)
    }
}
