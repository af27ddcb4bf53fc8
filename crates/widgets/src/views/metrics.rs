//! A few large figures.

use super::prelude::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Metrics {
    #[serde(deserialize_with = "items", alias = "metrics")]
    items: Vec<Metric>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Metric {
    #[serde(alias = "name")]
    label: Text,
    value: Text,
    #[serde(default)]
    unit: Option<Text>,
    #[serde(default, alias = "delta")]
    change: Option<Text>,
    /// A rise is not always good news, so only this colours the change.
    #[serde(default)]
    tone: Option<Tone>,
    #[serde(default)]
    trend: Option<Vec<Number>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Tone {
    Good,
    Bad,
}

impl Item for Metric {
    const MAIN: &'static str = "label";
}

impl Values for Metrics {
    fn settle(&mut self) -> Result<(), Fault> {
        at_most("items", self.items.len(), 24)?;
        at_most("items.trend", self.items.iter().flat_map(|metric| &metric.trend).map(Vec::len).max().unwrap_or(0), 400)
    }
}

impl Metric {
    fn amount(&self) -> String {
        with_unit(&self.value, self.unit.as_deref())
    }
}

fn sparkline(trend: &[Number]) -> Markup {
    let (low, high) = extent(trend.iter().map(|number| number.0));
    let points = trend.iter().enumerate().map(|(at, number)| {
        let share = if high > low { (number.0 - low) / (high - low) } else { 0.5 };
        format!("{at},{:.1} ", 100.0 - 100.0 * share)
    });
    html! {
        svg.v-spark viewBox={ "0 0 " (trend.len() - 1) " 100" } preserveAspectRatio="none" aria-hidden="true" {
            polyline.v-stroke points=(points.collect::<String>()) {}
        }
    }
}

impl Widget for Metrics {
    fn text(&self, _: &Part, _: Timestamp) -> String {
        let row = |it: &Metric| vec![it.label.to_string(), it.amount(), it.change.as_deref().unwrap_or("").to_owned()];
        aligned(self.items.iter().map(row), &[1])
    }

    fn summary(&self, _: &Part, _: Timestamp) -> String {
        unless_empty(&self.items, readings(self.items.iter().map(|metric| (&metric.label, metric.amount()))))
    }

    fn html(&self, _: &Part, _: &Canvas) -> Markup {
        html! {
            dl.v-metrics {
                @for metric in &self.items {
                    @let amount = metric.amount();
                    @let unit = amount.strip_prefix(&*metric.value);
                    div {
                        dt { (metric.label) }
                        dd.v-figure.v-long[metric.value.chars().count() > 7] {
                            @if let Some(unit) = unit { (metric.value) small { (unit) } } @else { (amount) }
                        }
                        @if let Some(change) = &metric.change {
                            dd.v-change.v-good[metric.tone == Some(Tone::Good)].v-bad[metric.tone == Some(Tone::Bad)] {
                                (change)
                            }
                        }
                        @if let Some(trend) = metric.trend.as_ref().filter(|trend| trend.len() > 1) {
                            dd.v-trend { (sparkline(trend)) }
                        }
                    }
                }
            }
            (when_empty(&self.items, "No figures"))
        }
    }

    fn values(&self, _: &Part) -> Value {
        json(self)
    }
}
