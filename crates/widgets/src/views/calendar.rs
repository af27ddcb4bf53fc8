//! A month at a time, beside its events.

use jiff::Span;
use jiff::civil::{Date, DateTime, Time};

use super::prelude::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Calendar {
    /// By start, once settled.
    #[serde(deserialize_with = "items", alias = "items")]
    events: Vec<Event>,
    /// The month to open on, if not that of the first event.
    month: Option<Text>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Event {
    #[serde(alias = "date", alias = "when")]
    #[schemars(with = "String")]
    start: Moment,
    #[serde(alias = "title", alias = "label", alias = "name")]
    text: Text,
    #[serde(default)]
    #[schemars(with = "Option<String>")]
    end: Option<Moment>,
    #[serde(default, alias = "description", alias = "location")]
    note: Option<Text>,
}

impl Item for Event {
    const MAIN: &'static str = "start";
    const SECOND: &'static str = "text";
}

/// A day, or a time on the wall clock that day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(super) struct Moment {
    date: Date,
    time: Option<Time>,
}

impl TryFrom<String> for Moment {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let text = text.trim();
        let read = text.parse::<DateTime>().ok().filter(|read| read.year() > 0 && text.contains('-'));
        let read =
            read.ok_or("expected a date such as 2031-05-24, or a local time with no Z such as 2031-05-24T15:30")?;
        let time = Time::new(read.hour(), read.minute(), 0, 0).ok().filter(|_| text.len() > "2031-05-24".len());
        Ok(Self { date: read.date(), time })
    }
}

impl From<Moment> for String {
    fn from(moment: Moment) -> Self {
        format!("{}{}", moment.date, moment.time.map(|time| time.strftime("T%H:%M").to_string()).unwrap_or_default())
    }
}

impl Moment {
    fn clock(self) -> Option<String> {
        self.time.map(|time| time.strftime(if time.minute() == 0 { "%-I %p" } else { "%-I:%M %p" }).to_string())
    }

    pub fn written(self, day: &str) -> String {
        format!("{}{}", self.date.strftime(day), self.clock().map(|clock| format!(" at {clock}")).unwrap_or_default())
    }
}

impl Event {
    fn last_day(&self) -> Date {
        self.end.unwrap_or(self.start).date
    }

    fn hours(&self) -> String {
        let start = self.start.clock().unwrap_or_else(|| "All day".to_owned());
        match self.end.map(|end| (end, end.clock())) {
            Some((end, _)) if end.date != self.start.date => format!("{start}, until {}", end.written("%b %-d")),
            Some((_, Some(end))) => format!("{start} – {end}"),
            _ => start,
        }
    }
}

impl Values for Calendar {
    const HINT: &'static str = "ISO local times";

    fn settle(&mut self) -> Result<(), Fault> {
        at_most("events", self.events.len(), 1000)?;
        for (at, event) in self.events.iter().enumerate() {
            let is_ordered =
                event.end.is_none_or(|end| end >= event.start || (end.date, end.time) == (event.start.date, None));
            require(is_ordered, &format!("events[{at}].end"), "the event ends before it starts")?;
        }
        self.events.sort_by_key(|event| event.start);
        require(self.month_at(0).is_some(), "month", "give a month such as 2031-05, or leave it out and give an event")
    }
}

impl Calendar {
    /// The first day of the month that lies `offset` months from the opening one.
    fn month_at(&self, offset: i32) -> Option<Date> {
        let opening = match &self.month {
            Some(month) => month.parse().or_else(|_| format!("{month}-01").parse::<Date>()).ok()?,
            None => self.events.first()?.start.date,
        };
        opening.first_of_month().checked_add(Span::new().try_months(offset).ok()?).ok()
    }

    fn shown(&self, part: &Part) -> Date {
        self.month_at(part.month).or_else(|| self.month_at(0)).unwrap_or_default()
    }

    fn between(&self, first: Date, last: Date) -> impl Iterator<Item = (usize, &Event)> {
        self.events.iter().enumerate().filter(move |(_, event)| event.start.date <= last && event.last_day() >= first)
    }

    fn in_month(&self, month: Date) -> Vec<(usize, &Event)> {
        self.between(month, month.last_of_month()).collect()
    }

    fn step(&self, part: &Part, months: i32) -> Option<Verb> {
        let offset = part.month.checked_add(months)?;
        self.month_at(offset).map(|_| Verb::Month { offset })
    }

    fn draw_month(&self, month: Date, part: &Part, canvas: &Canvas) -> Markup {
        let events = self.in_month(month);
        html! {
            div.v-calendar {
                div {
                    div.v-month {
                        h3 { (month.strftime("%B")) " " span { (month.year()) } }
                        (canvas.stepper("month", self.step(part, -1), self.step(part, 1)))
                    }
                    (self.draw_days(month, part, canvas))
                }
                div {
                    ol.v-agenda {
                        @for &(at, event) in &events {
                            @let note = event.note.as_ref().map(|note| format!(" · {note}")).unwrap_or_default();
                            @let label = html! {
                                span.v-date {
                                    small {
                                        (event.start.date.strftime(if event.start.date < month { "%b" } else { "%a" }))
                                    }
                                    (event.start.date.day())
                                }
                                (entry(&event.text, &Some((event.hours() + &note).as_str().into())))
                            };
                            li { (canvas.choice("v-event v-choice", part, at, label)) }
                        }
                    }
                    (when_empty(&events, "Nothing this month"))
                }
            }
        }
    }

    fn draw_days(&self, month: Date, part: &Part, canvas: &Canvas) -> Markup {
        html! {
            div.v-days {
                @for initial in "MTWTFSS".chars() { small aria-hidden="true" { (initial) } }
                @for _ in 0..month.weekday().to_monday_zero_offset() { span {} }
                @for day in month.series(Span::new().days(1)).take(month.days_in_month() as usize) {
                    @let events: Vec<usize> = self.between(day, day).map(|(at, _)| at).collect();
                    @let is_today = canvas.is_live() && day == canvas.drawing.now.date();
                    @let class = if is_today { "v-day v-today" } else { "v-day" };
                    @if let Some(at) = part.selected.filter(|at| events.contains(at)).or(events.first().copied()) {
                        @let label = html! { (day.day()) span.v-dots { @for _ in events.iter().take(3) { i {} } } };
                        (canvas.choice(&format!("{class} v-busy"), part, at, label))
                    } @else {
                        span.(class) { (day.day()) }
                    }
                }
            }
        }
    }
}

impl Widget for Calendar {
    fn text(&self, part: &Part, _: Timestamp) -> String {
        let month = self.shown(part);
        let events = self.in_month(month);
        let rows = events.iter().map(|&(at, event)| {
            let day = format!("{}{}", pointer(part.selected, at), event.start.date.strftime("%a %b %e"));
            vec![day, event.hours(), noted(&event.text, event.note.as_deref())]
        });
        let heading = format!("{}: {} of {}", month.strftime("%B %Y"), events.len(), count(self.events.len(), "event"));
        format!("{heading}\n{}", aligned(rows, &[])).trim_end().to_owned()
    }

    fn summary(&self, part: &Part, _: Timestamp) -> String {
        let month = self.shown(part);
        let (events, name) = (self.in_month(month), month.strftime("%B"));
        let Some((_, first)) = events.first() else { return format!("Nothing in {name}.") };
        let when = first.start.written("%A, %B %-d");
        format!("{} in {name}, starting with {} on {when}.", count(events.len(), "event"), brief(&first.text))
    }

    fn html(&self, part: &Part, canvas: &Canvas) -> Markup {
        let mut months = std::collections::BTreeSet::from([self.shown(part)]);
        if !canvas.is_live() {
            months.extend(self.events.iter().map(|event| event.start.date.first_of_month()));
        }
        html! { @for month in months { (self.draw_month(month, part, canvas)) } }
    }

    fn values(&self, part: &Part) -> Value {
        json!({ "month": self.shown(part).strftime("%Y-%m").to_string(), "events": self.events })
    }

    fn choices(&self, part: &Part) -> Vec<Choice<'_>> {
        self.in_month(self.shown(part)).into_iter().map(|(at, event)| (at, &*event.text)).collect()
    }

    fn selection(&self, item: usize, _: &Part) -> Option<Value> {
        let event = self.events.get(item)?;
        Some(json!({ "event": event, "weekday": event.start.date.strftime("%A").to_string() }))
    }

    fn act(&self, part: &mut Part, verb: &Verb) -> Result<Done, ActionError> {
        let &Verb::Month { offset } = verb else { return Err(ActionError::NotOffered) };
        let month = self.month_at(offset).ok_or(ActionError::Missing)?;
        (part.month, part.selected) = (offset, None);
        let events = self.in_month(month).len();
        Ok(Done::Changed(
            format!(
                "{} has {}.",
                month.strftime("%B %Y"),
                if events == 0 { "no events".into() } else { count(events, "event") }
            ),
            format!("Tháng {} năm {} có {events} sự kiện.", month.month(), month.year()),
        ))
    }

    fn understand(&self, part: &Part, request: &Request) -> Option<Verb> {
        let &Request::MonthsOn(months) = request else { return None };
        self.step(part, months)
    }
}
