//! What must hold for a signal to count. The host checks these; no model is asked.

use clark_language::parse_time_of_day;
use globset::{GlobBuilder, GlobMatcher};
use jiff::civil::{Time, Weekday};
use jiff::{SignedDuration, ZonedDateTime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Conditions {
    /// From the first until the second, which may be on the next day.
    pub hours: Option<[Time; 2]>,
    /// With none, any day.
    pub days: Vec<Day>,
    pub glob: Option<String>,
    pub fields: Vec<Field>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Day {
    Mon,
    Tue,
    Wed,
    Thu,
    Fri,
    Sat,
    Sun,
}

impl Day {
    pub const WORKING: [Self; 5] = [Self::Mon, Self::Tue, Self::Wed, Self::Thu, Self::Fri];
    pub const WEEKEND: [Self; 2] = [Self::Sat, Self::Sun];

    pub fn weekday(self) -> Weekday {
        Weekday::Monday.wrapping_add(self as i8)
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Field {
    /// Such as sender.login
    pub path: String,
    pub equals: Option<Value>,
    pub contains: Option<String>,
}

impl Field {
    /// Case is ignored. A list on the way holds if any of its items does.
    fn holds(&self, value: &Value, path: &[&str]) -> bool {
        let as_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from).to_lowercase();
        match (value, path) {
            (Value::Array(items), _) => items.iter().any(|item| self.holds(item, path)),
            (_, [key, rest @ ..]) => value.get(key).is_some_and(|inner| self.holds(inner, rest)),
            (_, []) => {
                let text = as_text(value);
                self.equals.as_ref().is_none_or(|wanted| as_text(wanted) == text)
                    && self.contains.as_ref().is_none_or(|part| text.contains(&part.to_lowercase()))
            }
        }
    }
}

impl Conditions {
    pub fn admit_time(&self, at: &ZonedDateTime) -> bool {
        let time = at.time();
        let is_within =
            |[from, to]: [Time; 2]| if from < to { from <= time && time < to } else { from <= time || time < to };
        self.hours.is_none_or(is_within)
            && (self.days.is_empty() || self.days.iter().any(|day| day.weekday() == at.weekday()))
    }

    pub fn admit_body(&self, body: &Value) -> bool {
        self.fields.iter().all(|field| field.holds(body, &field.path.split_terminator('.').collect::<Vec<_>>()))
    }

    pub fn names(&self) -> Result<GlobMatcher, globset::Error> {
        Ok(GlobBuilder::new(self.glob.as_deref().unwrap_or("*")).case_insensitive(true).build()?.compile_matcher())
    }
}

/// "9" to "5" is the working day, and "22:00" to "6:00" the night.
pub fn hours(from: &str, to: &str) -> Option<[Time; 2]> {
    let (from, to) = (parse_time_of_day(from)?, parse_time_of_day(to)?);
    let later = to.wrapping_add(SignedDuration::from_hours(12));
    let is_afternoon = to < from && from < later && from.hour() <= 12;
    (from != to).then_some([from, if is_afternoon { later } else { to }])
}
