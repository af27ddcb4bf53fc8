//! One request and its reply.

use clark_conductor::was_cut_short;
use clark_protocol::{AnsweredBy, Author, Manner, Message, Part, ToolCall, TurnId};
use clark_store::{StoredCard, StoredTurn, TurnState};
use maud::{Markup, html};

use super::icons::{self, icon};
use super::markdown::{Voice, markdown};
use super::{card, sentence};
use crate::status::Condition;

/// Of a call's arguments, and of its result.
const MOST_SHOWN: usize = 600;

pub struct Turn<'a> {
    pub stored: &'a StoredTurn,
    /// The reply, while it is being written.
    pub so_far: Option<String>,
    /// How much of it has been spoken, while it is being spoken.
    pub said: Option<usize>,
    /// With whether it is still open.
    pub card: Option<(&'a StoredCard, bool)>,
    pub model: &'a Condition,
}

pub fn turn_id(turn: &TurnId) -> String {
    format!("turn-{turn}")
}

pub fn widgets_id(turn: &TurnId) -> String {
    format!("widgets-{turn}")
}

pub fn turn(turn: &Turn) -> Markup {
    let StoredTurn { input, position, opens, state, answered_by, messages, .. } = turn.stored;
    let reply = &messages[1..];
    let mut text = turn.so_far.clone().unwrap_or_else(|| reply.iter().map(Message::text).collect());
    // The card itself takes the place of its reading.
    text.truncate(text.floor_char_boundary(turn.card.map_or(usize::MAX, |(card, _)| card.read_from as usize)));
    let voice = cut_at(reply).map(Voice::Cut).or(turn.said.map(Voice::Reached));
    html! {
        article.turn id=(turn_id(&input.turn)) data-order=(position) {
            @if *opens {
                p.afresh { "New conversation" }
            } @else {
                p.request {
                    @if input.author != Author::Person { small { "A program" } }
                    @if input.manner != Manner::Typed { (icon(icons::MICROPHONE)) }
                    (input.text)
                }
                (steps(reply))
                @if !text.trim().is_empty() {
                    div.reply.failed[*answered_by == Some(AnsweredBy::Nobody) && !was_cut_short(&text)] {
                        (markdown(&text, voice))
                    }
                } @else if *state == TurnState::Kept {
                    p.reply.failed { "I'll answer this when I have a language model. " (why_not(turn.model)) }
                } @else if turn.so_far.is_some() && turn.card.is_none() {
                    p.waiting aria-label="Thinking" { i {} i {} i {} }
                }
                @if let Some((stored, false)) = turn.card { (card::closed(stored)) }
            }
            div.widgets id=(widgets_id(&input.turn)) data-keep {}
        }
    }
}

fn why_not(model: &Condition) -> String {
    match model {
        Condition::Unavailable(why) => sentence(why),
        Condition::Ready(name) => format!("{name} could not be reached."),
        Condition::Starting | Condition::Downloading(_) => String::new(),
    }
}

/// Where the voice was interrupted, in bytes of the whole reply.
fn cut_at(reply: &[Message]) -> Option<usize> {
    let (index, heard) = reply.iter().enumerate().find_map(|(index, message)| Some((index, message.heard?)))?;
    Some(reply[..index].iter().map(|message| message.text().len()).sum::<usize>() + heard)
}

/// The model's tool calls, folded away. A view or a card that worked is there to be seen.
fn steps(reply: &[Message]) -> Markup {
    let mut steps = Vec::new();
    for (index, message) in reply.iter().enumerate().filter(|(_, message)| message.author == Author::Model) {
        let results = || reply.get(index + 1).into_iter().flat_map(|next| &next.parts);
        for part in &message.parts {
            let Part::Call(call @ ToolCall { id, name, .. }) = part else { continue };
            let result = results()
                .find_map(|part| if let Part::Result(it) = part { (it.call == *id).then_some(it) } else { None });
            if result.is_none_or(|result| result.failed) || !["show_view", "ask_user"].contains(&name.as_str()) {
                steps.push((call, result));
            }
        }
    }
    let short = |text: &str| match text.char_indices().nth(MOST_SHOWN) {
        Some((at, _)) => format!("{}…", &text[..at]),
        None => text.to_owned(),
    };
    html! {
        @if !steps.is_empty() {
            details.steps {
                summary { @if steps.len() == 1 { "1 step" } @else { (steps.len()) " steps" } }
                @for (call, result) in steps {
                    code { strong { (call.name) } " " (short(&call.arguments.to_string())) }
                    @if let Some(result) = result { p.failed[result.failed] { (short(&result.text)) } }
                }
            }
        }
    }
}
