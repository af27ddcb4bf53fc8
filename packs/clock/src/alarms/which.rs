//! Picking alarms and reminders out from the others, and the tool that lists them.

use async_trait::async_trait;
use clark_language::{Language, TimePhrase};
use clark_pack::{Host, Permit, Site, ToolError, TypedTool};
use clark_protocol::{Category, Effect};
use clark_widgets::View;
use clark_widgets::capitalised;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::alarm::{Alarm, Kind, Stage};
use super::setting::touches;
use super::wording;
use crate::book::Book;
use crate::words::{given, keep_named};

pub const CUES: &str = "alarm reminder wake báo_thức nhắc";

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Which {
    pub kind: Option<Kind>,
    pub name: Option<String>,
    pub when: Option<String>,
    // Only the soonest of them.
    #[serde(default)]
    #[schemars(skip)]
    pub next: bool,
    // Those chosen by a button, or in answer to "Which one?"
    #[schemars(skip)]
    pub keys: Option<Vec<String>>,
}

impl Which {
    pub fn keyed(keys: Vec<String>) -> Self {
        Self { keys: Some(keys), ..Self::default() }
    }

    pub fn is_narrowed(&self) -> bool {
        given(&self.name).or(given(&self.when)).is_some()
    }

    /// The days that it names, if it names particular ones: "tomorrow's alarm".
    pub fn days(&self, book: &Book) -> Vec<Date> {
        given(&self.when).and_then(TimePhrase::parse).map(|phrase| phrase.days(&book.now)).unwrap_or_default()
    }

    pub fn select(&self, book: &Book) -> Vec<Alarm> {
        let is_listed = |alarm: &&Alarm| match &self.keys {
            Some(keys) => keys.contains(&alarm.key),
            None => alarm.stage != Stage::Told,
        };
        let mut alarms: Vec<_> = book.alarms.iter().filter(is_listed).cloned().collect();
        alarms.retain(|alarm| self.kind.is_none_or(|kind| kind == alarm.kind));
        if let Some(phrase) = given(&self.when).map(TimePhrase::parse) {
            let (now, days) = (&book.now, self.days(book));
            alarms.retain(|alarm| phrase.is_some_and(|phrase| phrase.describes(&alarm.when, &alarm.next_in(now), now)));
            alarms.retain(|alarm| days.is_empty() || days.iter().any(|day| !alarm.skipped.contains(day)));
        }
        if let Some(wanted) = given(&self.name) {
            keep_named(&mut alarms, wanted, |alarm| alarm.text.as_deref());
        }
        if self.next {
            alarms.retain(|alarm| alarm.ring.is_none());
            alarms.truncate(1);
        }
        alarms
    }
}

pub struct ListAlarms(pub Host);

#[async_trait]
impl TypedTool for ListAlarms {
    const NAME: &'static str = "list_alarms";
    const DESCRIPTION: &'static str = "List alarms and reminders.";
    const CUES: &'static str = CUES;
    type Arguments = Which;

    fn plan(&self, _: &Which, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(touches(Category::Read))
    }

    async fn run(&self, which: Which, permit: Permit) -> Result<String, ToolError> {
        let (book, language) = (Book::load(&self.0).await?, Language::of(&permit.asked().text));
        let (chosen, now) = (which.select(&book), &book.now);
        let row = |alarm: &Alarm| {
            let what = alarm.text.clone().unwrap_or_else(|| wording::noun(Some(alarm.kind), 1, language).into());
            let repeat = if alarm.when.repeats() { alarm.when.say(now, language) } else { String::new() };
            [what, wording::next(alarm, now, language), repeat].map(|cell| capitalised(&cell))
        };
        let table = json!({
            "title": capitalised(wording::noun(which.kind, 2, language)),
            "columns": language.either(["What", "Next", "Repeats"], ["Nội dung", "Lần tới", "Lặp lại"]),
            "rows": chosen.iter().map(row).collect::<Vec<_>>(),
        });
        if let (Ok(view), [_, _, ..]) = (View::parse("table", &table), chosen.as_slice()) {
            self.0.show(&permit, view);
        }
        Ok(match chosen.as_slice() {
            [] => wording::not_found(&which, &book, language),
            [alarm] if which.next => wording::the_next(alarm, now, language),
            _ => wording::status(&chosen, now, language),
        })
    }
}
