//! How far some things have come.

use super::prelude::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Progress {
    #[serde(deserialize_with = "items")]
    items: Vec<Gauge>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Gauge {
    #[serde(alias = "name")]
    label: Text,
    /// A percentage when there is no total.
    value: Number,
    #[serde(default, alias = "max")]
    total: Option<Number>,
    #[serde(default)]
    unit: Option<Text>,
}

impl Item for Gauge {
    const MAIN: &'static str = "label";
}

impl Values for Progress {
    /// One gauge with no list around it.
    fn reshape(fields: &Fields) -> Result<Option<Fields>, Fault> {
        Ok(fields.contains_key("value").then(|| {
            let mut gauge = fields.clone();
            let title = gauge.remove("title");
            gauge.entry("label").or_insert(title.unwrap_or_else(|| "Progress".into()));
            Fields::from_iter([("items".to_owned(), json!([gauge]))])
        }))
    }

    fn settle(&mut self) -> Result<(), Fault> {
        at_most("items", self.items.len(), 50)?;
        self.items.iter().enumerate().try_for_each(|(at, gauge)| {
            let is_sound = gauge.value.0 >= 0.0 && gauge.total.is_none_or(|total| total.0 > 1e-100);
            require(is_sound, &format!("items[{at}]"), "the value cannot be negative, and the total must be above zero")
        })
    }
}

impl Gauge {
    fn share(&self) -> f64 {
        self.value.0 / self.total.map_or(100.0, |total| total.0)
    }

    /// Rounded down, so that 100% means finished.
    fn percentage(&self) -> String {
        format!("{}%", figure((self.share() * 100.0 + 1e-9).floor()))
    }

    fn counted(&self) -> Option<String> {
        let [value, total] = [self.value, self.total?].map(|it| with_unit(&figure(it.0), self.unit.as_deref()));
        // "82 of 114 steps", but "$3,400 of $9,000".
        let is_suffixed = value.starts_with(|c: char| c.is_ascii_digit());
        Some(format!("{} of {total}", if is_suffixed { figure(self.value.0) } else { value }))
    }
}

impl Widget for Progress {
    fn text(&self, _: &Part, _: Timestamp) -> String {
        let row = |it: &Gauge| {
            vec![
                it.label.to_string(),
                format!("{:░<24}", bar(it.share())),
                it.percentage(),
                it.counted().unwrap_or_default(),
            ]
        };
        aligned(self.items.iter().map(row), &[2])
    }

    fn summary(&self, _: &Part, _: Timestamp) -> String {
        unless_empty(&self.items, readings(self.items.iter().map(|gauge| (&gauge.label, gauge.percentage()))))
    }

    fn html(&self, _: &Part, _: &Canvas) -> Markup {
        html! {
            @for gauge in &self.items {
                div.v-gauge.v-full[gauge.share() >= 1.0] {
                    (entry(&gauge.label, &gauge.counted().as_deref().map(Text::from)))
                    span.v-figure { (gauge.percentage()) }
                    progress value=(format!("{:.4}", gauge.share().min(1.0))) aria-label=(gauge.label) {}
                }
            }
            (when_empty(&self.items, "Nothing under way"))
        }
    }

    fn values(&self, _: &Part) -> Value {
        json(self)
    }
}
