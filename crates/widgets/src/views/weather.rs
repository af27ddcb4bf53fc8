//! A forecast. Only the host can fill this view, and it gives every word in the person's language.

use super::prelude::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forecast {
    /// The time that was asked about.
    pub lead: Period,
    /// "Wind" and "12 km/h".
    pub facts: Vec<(String, String)>,
    pub days: Vec<Period>,
    /// "°C" or "°F".
    pub unit: String,
    /// When it was fetched, since the widget stays as it is.
    pub as_of: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Period {
    pub name: String,
    pub sky: Sky,
    pub words: String,
    pub low: i16,
    pub high: i16,
    /// Of rain or snow, in percent.
    pub chance: Option<u8>,
    /// Whether it is one of the days asked about.
    pub is_asked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sky {
    Sun,
    Moon,
    SunAndCloud,
    Cloud,
    Fog,
    Rain,
    Snow,
    Storm,
}

const CREDIT: &str = "Weather data by Open-Meteo.com";
/// A lower chance is not worth a glance.
const NOTABLE_CHANCE: u8 = 20;

impl Sky {
    fn draw(self) -> Markup {
        const SUN: &str =
            "M24 15a9 9 0 1 0 .01 0zM24 4v4M24 40v4M4 24h4M40 24h4M10 10l3 3M35 35l3 3M10 38l3-3M35 13l3-3";
        const SMALL_SUN: &str = "M17 11a7 7 0 1 0 .01 0zM17 3v3M2 18h3M6 7l2 2M28 7l-2 2";
        const MOON: &str = "M21 8a16 16 0 1 0 19 20A14 14 0 0 1 21 8z";
        const HIGH_CLOUD: &str = "M14 31a8 8 0 0 1-1-16 11.5 11.5 0 0 1 22-1 8.5 8.5 0 0 1 0 17z";
        const LOW_CLOUD: &str = "M14 39a8 8 0 0 1-1-16 11.5 11.5 0 0 1 22-1 8.5 8.5 0 0 1 0 17z";
        let shapes: &[_] = match self {
            Self::Sun => &[("v-sun", SUN)],
            Self::Moon => &[("v-sun", MOON)],
            Self::SunAndCloud => &[("v-sun", SMALL_SUN), ("v-cloud", LOW_CLOUD)],
            Self::Cloud => &[("v-cloud", LOW_CLOUD)],
            Self::Fog => &[("v-cloud", HIGH_CLOUD), ("v-cloud", "M10 37h28M15 43h18")],
            Self::Rain => &[("v-cloud", HIGH_CLOUD), ("v-wet", "M16 37l-2 6M25 37l-2 6M34 37l-2 6")],
            Self::Snow => &[("v-cloud", HIGH_CLOUD), ("v-wet", "M14 38h.1M24 38h.1M34 38h.1M19 44h.1M29 44h.1")],
            Self::Storm => &[("v-cloud", HIGH_CLOUD), ("v-sun", "M26 26l-7 11h5l-2 9 9-12h-5z")],
        };
        html! {
            svg.v-sky viewBox="0 0 48 48" aria-hidden="true" {
                @for (class, shape) in shapes { path class=(class) d=(shape) {} }
            }
        }
    }
}

impl Period {
    fn range(&self, unit: &str) -> String {
        if self.low == self.high {
            format!("{}{unit}", self.high)
        } else {
            format!("{} to {}{unit}", self.low, self.high)
        }
    }

    /// `scale` is the lowest and highest temperature of all the days.
    fn draw(&self, scale: (f64, f64)) -> Markup {
        let share = |degrees: f64| (degrees - scale.0) / (scale.1 - scale.0).max(1.0);
        html! {
            li.v-on[self.is_asked] {
                span.v-period { (self.name) }
                span role="img" aria-label=(self.words) title=(self.words) { (self.sky.draw()) }
                span.v-chance { @if let Some(chance @ NOTABLE_CHANCE..) = self.chance { (chance) "%" } }
                span.v-amount.v-low { (self.low) "°" }
                svg.v-span aria-hidden="true" {
                    line x1="0%" x2="100%" y1="50%" y2="50%" {}
                    line x1=(percent(share(self.low.into()))) x2=(percent(share(self.high.into()))) y1="50%" y2="50%" {}
                }
                span.v-amount { (self.high) "°" }
            }
        }
    }
}

impl Widget for Forecast {
    fn text(&self, _: &Part, _: Timestamp) -> String {
        let row = |it: &Period| {
            let chance = it.chance.map(|chance| format!("{chance}%")).unwrap_or_default();
            vec![it.name.clone(), it.words.clone(), it.range(&self.unit), chance]
        };
        let lead = Some(&self.lead).filter(|lead| self.days.iter().all(|day| day.name != lead.name));
        format!("{}\n{CREDIT} (CC BY 4.0)", aligned(lead.into_iter().chain(&self.days).map(row), &[2, 3]))
    }

    fn summary(&self, _: &Part, _: Timestamp) -> String {
        format!("{}: {}, {}.", self.lead.name, self.lead.words, self.lead.range(&self.unit))
    }

    fn html(&self, _: &Part, _: &Canvas) -> Markup {
        let (lead, scale) = (&self.lead, extent(self.days.iter().flat_map(|day| [day.low, day.high].map(f64::from))));
        html! {
            div.v-outlook {
                (lead.sky.draw())
                div {
                    p.v-note { (lead.name) }
                    p.v-figure {
                        (lead.high) (self.unit)
                        @if lead.low != lead.high { small { " / " (lead.low) "°" } }
                    }
                    p.v-name { (lead.words) }
                }
                dl { @for (label, value) in &self.facts { div { dt { (label) } dd { (value) } } } }
            }
            ul.v-week { @for day in &self.days { (day.draw(scale)) } }
            p.v-credit {
                span { (self.as_of) }
                span {
                    a href="https://open-meteo.com/" target="_blank" rel="noreferrer" { (CREDIT) } " ("
                    a href="https://creativecommons.org/licenses/by/4.0/" target="_blank" rel="noreferrer" { "CC BY 4.0" }
                    ")"
                }
            }
        }
    }

    fn values(&self, _: &Part) -> Value {
        json!({})
    }

    fn status(&self, part: &Part, now: Timestamp) -> Option<String> {
        Some(format!("{}; {}", self.as_of, one_line(&self.text(part, now).replace('\n', "; "))))
    }
}
