//! Question cards. An open one is drawn above the composer, where no widget can be.

use clark_conductor::{answer_in_words, card_hint};
use clark_protocol::{Author, Card, CardAnswer, CardKind};
use clark_store::StoredCard;
use maud::{Markup, html};
use serde_json::json;

use super::icons::{self, icon};

pub fn card(open: Option<&StoredCard>) -> Markup {
    html! {
        div #card aria-live="polite" {
            @if let Some(StoredCard { card, among, asker, .. }) = open {
                form.card id=(format!("card-{}", card.id)) data-card=(card.id) aria-labelledby="question" {
                    header {
                        span.seal { "Clark asks" @if *asker != Author::Person { ", for a program" } }
                        button.round type="button" aria-label="Never mind" data-answer=(json!(CardAnswer::Dismissed)) {
                            (icon(icons::CLOSE))
                        }
                    }
                    h2 #question { (card.question) }
                    (answers(card, among))
                    p.hint { "Say " @for words in card_hint(card) { q { (words) } " " } }
                }
            }
        }
    }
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
            CardKind::Confirm => div.options.pair {
                button.option type="button" data-answer=(json!(CardAnswer::Yes)) { "Yes" }
                button.option type="button" data-answer=(json!(CardAnswer::No)) { "No" }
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
