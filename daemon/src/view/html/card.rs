//! Question cards. An open one is drawn above the composer, where no widget can be.

use clark_conductor::{Purpose, answer_in_words, card_hint};
use clark_protocol::{Author, Card, CardAnswer, CardKind};
use clark_store::StoredCard;
use maud::{Markup, html};
use serde_json::json;

use super::icons::{self, icon};
use super::sentence;

pub fn card(open: Option<&StoredCard>) -> Markup {
    html! {
        div #card aria-live="polite" {
            @if let Some(stored @ StoredCard { card, among, asker, .. }) = open {
                form.card.approval[card.kind == CardKind::Approval] id=(format!("card-{}", card.id)) data-card=(card.id) aria-labelledby="question" {
                    header {
                        span.seal {
                            @if card.kind == CardKind::Approval { "Clark needs your approval" } @else { "Clark asks" }
                            @match asker {
                                Author::Person => {},
                                Author::Automation => ", for a task",
                                _ => ", for a program",
                            }
                        }
                        button.round type="button" aria-label="Never mind" data-answer=(json!(CardAnswer::Dismissed)) {
                            (icon(icons::CLOSE))
                        }
                    }
                    // A command that the question quotes is shown below it.
                    h2 #question { (card.question.lines().filter(|line| !line.starts_with("    ")).collect::<Vec<_>>().join(" ")) }
                    @if let Some(Purpose::Approval { call, .. }) = Purpose::of(stored) {
                        @if let Some(command) = call.arguments["command"].as_str().or(call.arguments["line"].as_str()) {
                            pre.command tabindex="0" { (command) }
                        }
                    }
                    (answers(card, among))
                    @match Purpose::of(stored) {
                        Some(Purpose::Approval { approval, .. }) if approval.spends_money => p.hint { "Spending money needs a click." },
                        Some(Purpose::Approval { approval, .. }) => p.hint { (sentence(&approval.reason)) " " (sayings(card)) },
                        _ => p.hint { (sayings(card)) },
                    }
                }
            }
        }
    }
}

fn sayings(card: &Card) -> Markup {
    html! { "Say " @for words in card_hint(card) { q { (words) } " " } }
}

fn answers(card: &Card, among: &[usize]) -> Markup {
    let options = || card.options.iter().enumerate();
    let is_wordy = card.options.iter().any(|label| label.chars().count() > 28);
    html! {
        @match card.kind {
            CardKind::Single => div.options.wordy[is_wordy] {
                @for (at, label) in options() {
                    button.option.unlikely[!among.contains(&at)] type="button" data-answer=(json!(CardAnswer::Options(vec![at]))) {
                        span.number { (at + 1) } (label)
                    }
                }
            },
            CardKind::Multiple => {
                div.options.wordy[is_wordy] {
                    @for (at, label) in options() {
                        label.option { span.number { (at + 1) } (label) input type="checkbox" name="option" value=(at); }
                    }
                }
                button.button.primary { "Choose these" }
            },
            CardKind::Confirm | CardKind::Approval => div.options.pair {
                button.option type="button" data-answer=(json!(CardAnswer::Yes)) { "Yes" }
                button.option type="button" data-answer=(json!(CardAnswer::No)) { "No" }
            },
            CardKind::Secret => div.free {
                input.field name="secret" type="password" aria-labelledby="question" autocomplete="off" required;
                button.button.primary { "Save" }
            },
            CardKind::Text => div.free {
                input.field name="text" aria-labelledby="question" autocomplete="off" required;
                button.button.primary { "Answer" }
            },
        }
    }
}

/// What is left in the conversation.
pub fn closed(StoredCard { card, answer, .. }: &StoredCard) -> Markup {
    html! {
        p.asked {
            span { (card.question) }
            @match answer {
                None | Some((CardAnswer::Dismissed, _)) => em { "Not answered" },
                Some((answer, _)) => strong { (icon(icons::DONE)) (answer_in_words(card, answer)) },
            }
        }
    }
}
