//! Fields whose answers go to the model. A form grants nothing, and its button always says "Send".

use std::collections::BTreeMap;

use jiff::civil::{Date, Time};

use super::details::facts;
use super::prelude::*;
use crate::loose::printable;

const MOST_ANSWER_LETTERS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Form {
    #[serde(deserialize_with = "items", alias = "items")]
    fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Field {
    #[serde(alias = "name")]
    label: Text,
    #[serde(default, alias = "type")]
    kind: Option<Kind>,
    #[serde(default)]
    options: Option<Vec<Text>>,
    #[serde(default, alias = "default")]
    value: Option<Text>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    required: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    #[serde(alias = "string", alias = "email")]
    Text,
    #[serde(alias = "textarea")]
    Long,
    Number,
    Date,
    Time,
    #[serde(alias = "select", alias = "radio")]
    Choice,
    #[serde(alias = "boolean")]
    Checkbox,
}

impl Item for Field {
    const MAIN: &'static str = "label";
}

impl Values for Form {
    fn settle(&mut self) -> Result<(), Fault> {
        require(!self.fields.is_empty(), "fields", "a form needs at least one field")?;
        at_most("fields", self.fields.len(), 30)?;
        self.fields.iter().enumerate().try_for_each(|(at, field)| {
            let path = format!("fields[{at}].options");
            require(field.kind() != Kind::Choice || !field.options().is_empty(), &path, "a choice needs options")?;
            at_most(&path, field.options().len(), 100)
        })
    }
}

fn input_name(at: usize) -> String {
    format!("f{at}")
}

impl Field {
    fn options(&self) -> &[Text] {
        self.options.as_deref().unwrap_or_default()
    }

    fn kind(&self) -> Kind {
        self.kind.unwrap_or(if self.options().is_empty() { Kind::Text } else { Kind::Choice })
    }

    fn preset(&self) -> &str {
        self.value.as_deref().unwrap_or_default()
    }

    /// The answer as it is kept, from what the page sent.
    fn accept(&self, given: Option<&String>) -> Result<String, ActionError> {
        let answer = given.map(|given| printable(given.trim())).unwrap_or_default();
        let wanted = match self.kind() {
            _ if answer.chars().count() > MOST_ANSWER_LETTERS => "a shorter answer",
            Kind::Checkbox if answer.is_empty() && self.required => "a tick",
            Kind::Checkbox => return Ok(if answer.is_empty() { "No" } else { "Yes" }.to_owned()),
            _ if answer.is_empty() && self.required => "an answer",
            _ if answer.is_empty() => return Ok(answer),
            Kind::Number if !answer.parse().is_ok_and(f64::is_finite) => "a number",
            Kind::Date if answer.parse::<Date>().is_err() => "a date",
            Kind::Time if answer.parse::<Time>().is_err() => "a time",
            Kind::Choice if !self.options().iter().any(|option| option.trim() == answer) => "one of its options",
            _ => return Ok(answer),
        };
        Err(ActionError::BadAnswer { label: brief(&self.label), wanted })
    }

    fn draw(&self, name: &str, id: &str) -> Markup {
        let (kind, preset) = (self.kind(), self.preset());
        let input = match kind {
            Kind::Number => "number",
            Kind::Date => "date",
            Kind::Time => "time",
            _ => "text",
        };
        html! {
            label.v-field.v-wide[kind == Kind::Long].v-check[kind == Kind::Checkbox] {
                span { (self.label) @if self.required { small { "required" } } }
                @match kind {
                    Kind::Checkbox => {
                        input type="checkbox" id=(id) name=(name) required[self.required]
                            checked[["yes", "true"].contains(&preset.to_lowercase().as_str())];
                    }
                    Kind::Long => {
                        textarea.field id=(id) name=(name) rows="3" maxlength=(MOST_ANSWER_LETTERS)
                            required[self.required] {
                            (preset)
                        }
                    }
                    Kind::Choice => {
                        select.field id=(id) name=(name) required[self.required] {
                            option value="" { "Choose…" }
                            @for option in self.options() {
                                option value=(option) selected[**option == *preset] { (option) }
                            }
                        }
                    }
                    _ => {
                        input.field type=(input) id=(id) name=(name) value=(preset) autocomplete="off"
                            required[self.required]
                            maxlength=(MOST_ANSWER_LETTERS) step=[(kind == Kind::Number).then_some("any")];
                    }
                }
            }
        }
    }
}

impl Form {
    /// Each label with what was sent, or else with what the field begins with.
    fn answers<'a>(&'a self, part: &'a Part) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.fields.iter().enumerate().map(|(at, field)| {
            (&*field.label, part.sent.as_ref().and_then(|sent| sent.get(at)).map_or(field.preset(), String::as_str))
        })
    }

    fn written(&self, part: &Part, blank: &str) -> String {
        let line = |(label, answer): (&str, &str)| {
            format!("{}: {}", one_line(label), if answer.is_empty() { blank } else { answer })
        };
        lines(self.answers(part).map(line))
    }
}

impl Widget for Form {
    fn text(&self, part: &Part, _: Timestamp) -> String {
        self.written(part, "____") + if part.sent.is_some() { "\n(sent)" } else { "" }
    }

    fn summary(&self, part: &Part, _: Timestamp) -> String {
        match part.sent {
            Some(_) => "The form has been sent.".to_owned(),
            None => format!("The form asks for {}.", some_of(self.fields.iter().map(|field| &field.label))),
        }
    }

    fn html(&self, part: &Part, canvas: &Canvas) -> Markup {
        html! {
            @if let Some(action) =
                canvas.action(Verb::Submit { answers: BTreeMap::new() }).filter(|_| part.sent.is_none()) {
                form.v-form data-action=(action) data-value="answers" {
                    @for (at, field) in self.fields.iter().enumerate() {
                        (field.draw(&input_name(at), &canvas.id(input_name(at))))
                    }
                    div.v-wide { button.button.primary type="submit" { "Send" } }
                }
            } @else {
                (facts(self.answers(part).map(|(label, answer)| (label, if answer.is_empty() { "—" } else { answer }))))
                @if part.sent.is_some() { p.v-sent.v-on { span.v-tick {} "Sent" } }
            }
        }
    }

    fn values(&self, part: &Part) -> Value {
        let filled = |(field, (_, answer)): (&Field, (&str, &str))| Field {
            value: (!answer.is_empty()).then(|| answer.into()),
            ..field.clone()
        };
        json(&Self { fields: self.fields.iter().zip(self.answers(part)).map(filled).collect() })
    }

    fn status(&self, part: &Part, _: Timestamp) -> Option<String> {
        Some(if part.sent.is_some() { "sent." } else { "not sent yet." }.to_owned())
    }

    fn act(&self, part: &mut Part, verb: &Verb) -> Result<Done, ActionError> {
        let Verb::Submit { answers } = verb else { return Err(ActionError::NotOffered) };
        if part.sent.is_some() {
            return Err(ActionError::AlreadySent);
        }
        if !answers.keys().all(|name| (0..self.fields.len()).any(|at| input_name(at) == *name)) {
            return Err(ActionError::Missing);
        }
        let accepted = self.fields.iter().enumerate().map(|(at, field)| field.accept(answers.get(&input_name(at))));
        part.sent = Some(accepted.collect::<Result<_, _>>()?);
        Ok(Done::Submitted(self.written(part, "(left blank)")))
    }
}
