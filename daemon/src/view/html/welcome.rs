//! What an empty conversation shows, and what is downloading or wrong.

use maud::{Markup, html};

use super::sentence;
use crate::settings::{AUTONOMY, Settings};
use crate::status::{Condition, Status};
use crate::view::state::capitalised;

/// None of them needs a language model, which may be an hour's download away.
const THINGS_TO_SAY: [&str; 3] = ["What time is it?", "Set a tea timer for three minutes.", "Speak slower."];

pub fn welcome(status: &Status, settings: &Settings, is_empty: bool) -> Markup {
    let phrase = status.wake_phrase.as_deref().map(|phrase| format!("{}, ", capitalised(phrase)));
    html! {
        div #welcome hidden[!is_empty] {
            h2 { "Three things to try" }
            @for words in THINGS_TO_SAY {
                button.try data-say=(words) {
                    @if let Some(phrase) = &phrase { span { (phrase) } (words[..1].to_lowercase()) (words[1..]) } @else { (words) }
                }
            }
            @if settings.given("mode").is_none() { p.lack { (AUTONOMY) " Change that under Settings, Control." } }
            @for (name, condition) in [("voice", &status.voice), ("speaker", &status.speaker), ("language model", &status.model)] {
                @if let Condition::Unavailable(why) = condition {
                    p.lack { strong { "No " (name) ". " } (sentence(why)) }
                }
            }
        }
    }
}

pub fn health(status: &Status, mistake: Option<&str>) -> Markup {
    html! {
        div #health {
            @for (name, condition) in status.parts() {
                @if let (Some(percent), Condition::Downloading(detail)) = (condition.percent(), condition) {
                    label.download title=(detail) {
                        strong { (name) }
                        progress max="100" value=(percent) {}
                        span { (detail.rsplit(", ").next().unwrap_or_default()) }
                    }
                }
            }
            @if let Some(mistake) = mistake {
                p.mistake { (sentence(mistake)) " The earlier settings stay in force." }
            }
        }
    }
}
