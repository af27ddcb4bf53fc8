//! The Control tab: what Clark may do, and what it has done.

use clark_protocol::Category;
use clark_sandbox::Kind;
use clark_secrets::About;
use clark_store::{Audited, Basis, Outcome};
use clark_widgets::capitalised;
use maud::{Markup, html};

use super::form::{Form, pairs, row};
use super::moment;
use crate::settings::{MODES, Settings, rule_key};

const MOST_LISTED: usize = 30;

pub fn control(settings: &Settings, sandbox: Kind, secrets: &[About], audit: &[Audited]) -> Markup {
    let form = Form { settings };
    let verdicts = [("", "As the mode says"), ("allow", "Allow"), ("ask", "Ask"), ("deny", "Deny")];
    let ran = |it: &&Audited| !matches!(it.outcome, Outcome::Asked | Outcome::Refused) && it.basis == Basis::Unasked;
    html! {
        div #control-body {
            section {
                h3 { "What Clark may do" }
                (row("mode", "Mode", form.choice("mode", pairs(&MODES)), html! {
                    @if sandbox == Kind::None {
                        small.lack { "There is no sandbox here, so every command asks. Install bubblewrap." }
                    } @else {
                        small { "Commands run in a sandbox (" (sandbox.name()) ")." }
                    }
                }))
                (row("workspaces", "Workspaces", form.lines("workspaces", "One folder a line"), html! {
                    small { "Besides ~/Clark, and the project in which you run clark ask." }
                }))
                (row("guardrails", "Your rules", form.lines("guardrails", "Never delete a git repository"), html! {
                    small { "One a line, in plain words. The model checks each change against them." }
                }))
                (row("tasks", "Tasks at once", form.choice("tasks", pairs(&[("1", "1"), ("3", "3"), ("5", "5")])), html! {}))
            }
            section {
                h3 { "By kind of effect" }
                @for category in Category::ALL {
                    @let key = rule_key(category);
                    (row(&key, &in_words(category), form.choice(&key, pairs(&verdicts)), html! {}))
                }
            }
            section {
                h3 { "Secrets" }
                @for About { name, purpose, programs } in secrets {
                    div.entry {
                        span { strong { (name) } small { (purpose) "; for " (programs.join(", ")) } }
                        button.button data-secret=(name) aria-label={ "Remove " (name) } { "Remove" }
                    }
                }
                @if secrets.is_empty() { p.none { "None. Clark asks for one on a card when it needs it." } }
            }
            section #unasked {
                h3 { "Ran without asking" }
                @for Audited { at, tool, categories, outcome, .. } in audit.iter().filter(ran).take(MOST_LISTED) {
                    div.entry {
                        span {
                            strong { (capitalised(&tool.replace('_', " "))) }
                            small { (categories.iter().map(|it| in_words(*it)).collect::<Vec<_>>().join(", ")) }
                        }
                        span { (format!("{outcome:?}")) small { (moment(*at)) } }
                    }
                }
                @if !audit.iter().any(|it| ran(&it)) { p.none { "Nothing yet." } }
            }
        }
    }
}

fn in_words(category: Category) -> String {
    capitalised(&category.name().replace('-', " "))
}
