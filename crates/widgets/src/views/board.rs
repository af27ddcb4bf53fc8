//! Items in columns, which the person moves between them.

use super::prelude::*;
use crate::names::{is_that, only};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Board {
    #[serde(deserialize_with = "items")]
    columns: Vec<Column>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Column {
    #[serde(alias = "title", alias = "label")]
    name: Text,
    #[serde(default, deserialize_with = "items", alias = "cards")]
    items: Vec<Ticket>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Ticket {
    #[serde(alias = "title", alias = "label", alias = "name")]
    text: Text,
    #[serde(default, alias = "description")]
    note: Option<Text>,
}

impl Item for Column {
    const MAIN: &'static str = "name";
    const SECOND: &'static str = "items";
}

impl Item for Ticket {
    const SECOND: &'static str = "note";
}

impl Values for Board {
    fn settle(&mut self) -> Result<(), Fault> {
        at_most("columns", self.columns.len(), 8)?;
        at_most("columns.items", self.tickets().count(), 500)
    }
}

/// A column's name and its tickets, each with its number.
type Lane<'a> = (&'a Text, Vec<(usize, &'a Ticket)>);

impl Board {
    /// Each with the column that it began in. A ticket's number is its place here.
    fn tickets(&self) -> impl Iterator<Item = (usize, &Ticket)> {
        self.columns.iter().enumerate().flat_map(|(at, column)| column.items.iter().map(move |ticket| (at, ticket)))
    }

    /// A moved ticket goes to the foot of its new column.
    fn lanes(&self, part: &Part) -> Vec<Lane<'_>> {
        let mut lanes: Vec<Lane> = self.columns.iter().map(|column| (&column.name, Vec::new())).collect();
        let mut placed: Vec<_> =
            self.tickets().enumerate().map(|(item, (home, ticket))| (0, home, item, ticket)).collect();
        for (turn, &(item, column)) in part.moved.iter().enumerate() {
            if let Some(place) = placed.get_mut(item).filter(|_| column < lanes.len()) {
                (place.0, place.1) = (turn + 1, column);
            }
        }
        placed.sort_by_key(|place| place.0);
        for (_, column, item, ticket) in placed {
            lanes[column].1.push((item, ticket));
        }
        lanes
    }

    fn column_named(&self, said: &str) -> Option<usize> {
        Names::new(&self.columns.iter().map(|column| &*column.name).enumerate().collect::<Vec<_>>()).find(said)
    }
}

impl Widget for Board {
    fn text(&self, part: &Part, _: Timestamp) -> String {
        lines(self.lanes(part).into_iter().flat_map(|(name, tickets)| {
            let heading = format!("{} ({})", one_line(name), tickets.len());
            let line = |(at, it): (usize, &Ticket)| {
                pointer(part.selected, at).to_owned() + &noted(&it.text, it.note.as_deref())
            };
            std::iter::once(heading).chain(tickets.into_iter().map(line))
        }))
    }

    fn summary(&self, part: &Part, _: Timestamp) -> String {
        let lanes = self.lanes(part);
        let said = lanes.iter().map(|(name, tickets)| format!("{} in {name}", tickets.len()));
        let first = lanes.iter().find_map(|(name, tickets)| Some((name, tickets.first()?.1)));
        let first = first.map(|(name, ticket)| format!("{} starts with {}.", brief(name), brief(&ticket.text)));
        unless_empty(&lanes, format!("{}. {}", some_of(said), first.unwrap_or_default()))
    }

    fn html(&self, part: &Part, canvas: &Canvas) -> Markup {
        html! {
            div.v-lanes {
                @for (here, (name, tickets)) in self.lanes(part).into_iter().enumerate() {
                    div.v-lane.(hue(here)) {
                        h3 { span.v-swatch {} (name) small { (tickets.len()) } }
                        ul {
                            @for (item, ticket) in tickets {
                                li {
                                    (canvas.choice("v-ticket", part, item, entry(&ticket.text, &ticket.note)))
                                    @if canvas.is_live() && part.selected == Some(item) {
                                        div.v-moves {
                                            @for (column, to) in
                                                self.columns.iter().enumerate().filter(|to| to.0 != here) {
                                                button.button type="button" aria-label={ "Move to " (to.name) }
                                                    data-action=[canvas.action(Verb::Move { item, column })] {
                                                        "→ " (to.name)
                                                    }
                                            }
                                        }
                                    }
                                }
                            }
                        }
                    }
                }
            }
            (when_empty(&self.columns, "No columns"))
        }
    }

    fn values(&self, part: &Part) -> Value {
        let column = |(name, tickets): Lane| Column {
            name: name.clone(),
            items: tickets.into_iter().map(|(_, ticket)| ticket.clone()).collect(),
        };
        json(&Self { columns: self.lanes(part).into_iter().map(column).collect() })
    }

    fn choices(&self, part: &Part) -> Vec<Choice<'_>> {
        self.lanes(part).into_iter().flat_map(|lane| lane.1).map(|(item, ticket)| (item, &*ticket.text)).collect()
    }

    fn selection(&self, item: usize, part: &Part) -> Option<Value> {
        self.lanes(part).iter().find_map(|(name, tickets)| {
            Some(json!({ "item": tickets.iter().find(|ticket| ticket.0 == item)?.1, "column": name }))
        })
    }

    fn act(&self, part: &mut Part, verb: &Verb) -> Result<Done, ActionError> {
        let &Verb::Move { item, column } = verb else { return Err(ActionError::NotOffered) };
        let ((home, ticket), to) =
            self.tickets().nth(item).zip(self.columns.get(column)).ok_or(ActionError::Missing)?;
        part.moved.retain(|moved| moved.0 != item);
        part.moved.extend((column != home).then_some((item, column)));
        let (ticket, to) = (brief(&ticket.text), brief(&to.name));
        Ok(Done::Changed(format!("Moved {ticket} to {to}."), format!("Đã chuyển {ticket} sang {to}.")))
    }

    fn understand(&self, part: &Part, request: &Request) -> Option<Verb> {
        let Request::Move(said) = request else { return None };
        let (words, tickets) = (said.split(' ').collect::<Vec<_>>(), Names::new(&self.choices(part)));
        let links = ["to", "into", "in", "under", "sang", "qua", "vào", "đến", "tới", "về"];
        let mut readings: Vec<Verb> = (1..words.len())
            .filter(|&at| links.contains(&words[at]))
            .filter_map(|at| {
                let ticket = words[..at].join(" ");
                let ticket = ticket.strip_suffix(" back").or(ticket.strip_suffix(" over")).unwrap_or(&ticket);
                let item = if is_that(ticket) { part.selected? } else { tickets.find(ticket)? };
                Some(Verb::Move { item, column: self.column_named(&words[at + 1..].join(" "))? })
            })
            .collect();
        readings.dedup();
        only(readings.into_iter())
    }
}
