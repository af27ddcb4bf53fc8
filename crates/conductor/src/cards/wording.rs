//! What is said about a card, in the card's own language.

use clark_language::Language::{self, English, Vietnamese};
use clark_protocol::{Card, CardAnswer, CardKind};

/// More than this are read as a numbered list.
const FEW: usize = 3;
/// A longer label is no example of what to say.
const SHORT: usize = 24;

pub const NEEDS_CLICK: &str = "That spends money, so it needs a click on the card in the view.";

fn language(card: &Card) -> Language {
    Language::of(&card.question)
}

/// What follows the question when it is read out or printed.
pub fn options(card: &Card) -> String {
    let list = numbered(card, 0..card.options.len());
    match (card.kind, language(card)) {
        (CardKind::Multiple, English) => format!("{list}Choose any of them."),
        (CardKind::Multiple, Vietnamese) => format!("{list}Bạn có thể chọn nhiều mục."),
        (CardKind::Confirm, English) => "Yes or no?".into(),
        (CardKind::Confirm, Vietnamese) => "Có hay không?".into(),
        (CardKind::Secret, _) => "Enter it on the card in the view. Don't say it or type it here.".into(),
        (CardKind::Single | CardKind::Text | CardKind::Approval, _) => list,
    }
}

/// With a colon, since the voice does not read the numbers of a Markdown list.
fn numbered(card: &Card, options: impl IntoIterator<Item = usize>) -> String {
    let line = |at: usize| format!("{}: {}.\n", at + 1, card.options[at].trim_end_matches(['.', '!', '?']));
    options.into_iter().map(line).collect()
}

pub fn unsure(card: &Card, among: &[usize]) -> String {
    let labels: Vec<_> = among.iter().map(|&at| card.options[at].as_str()).collect();
    match (card.kind, language(card), &labels[..]) {
        (CardKind::Secret, ..) => options(card),
        (CardKind::Confirm | CardKind::Approval, English, _) => format!("I need a clear yes or no. {}", card.question),
        (CardKind::Confirm | CardKind::Approval, Vietnamese, _) => {
            format!("Tôi cần bạn trả lời rõ có hay không. {}", card.question)
        }
        (CardKind::Single, English, [only]) => format!("Do you mean {only}?"),
        (CardKind::Single, Vietnamese, [only]) => format!("Ý bạn là {only} phải không?"),
        (CardKind::Single, English, [first @ .., last]) if labels.len() <= FEW => {
            format!("Do you mean {}, or {last}?", first.join(", "))
        }
        (CardKind::Single, Vietnamese, [first @ .., last]) if labels.len() <= FEW => {
            format!("Ý bạn là {}, hay {last}?", first.join(", "))
        }
        (_, English, _) => {
            format!("I'm not sure what you chose. {}\n{}", card.question, numbered(card, among.to_vec()))
        }
        (_, Vietnamese, _) => format!("Tôi chưa rõ bạn chọn gì. {}\n{}", card.question, numbered(card, among.to_vec())),
    }
}

pub fn dropped(language: Language) -> &'static str {
    match language {
        English => "Okay, never mind.",
        Vietnamese => "Được, bỏ qua nhé.",
    }
}

/// Things that can be said to the card.
pub fn hint(card: &Card) -> Vec<String> {
    let [ordinal, several, all, yes, no, never_mind] = match language(card) {
        English => ["the second one", "one and two", "all of them", "yes", "no", "never mind"],
        Vietnamese => ["cái thứ hai", "một và hai", "tất cả", "có", "không", "bỏ qua"],
    };
    let answers = match card.kind {
        CardKind::Single => card
            .options
            .iter()
            .map(String::as_str)
            .find(|label| label.len() <= SHORT)
            .into_iter()
            .chain([ordinal])
            .collect(),
        CardKind::Multiple => vec![several, all],
        CardKind::Confirm | CardKind::Approval => vec![yes, no],
        CardKind::Text | CardKind::Secret => Vec::new(),
    };
    answers.into_iter().chain([never_mind]).map(Into::into).collect()
}

pub fn answer_in_words(card: &Card, answer: &CardAnswer) -> String {
    let [none, yes, no, never_mind] = match language(card) {
        English => ["None", "Yes", "No", "Never mind"],
        Vietnamese => ["Không chọn gì", "Có", "Không", "Bỏ qua"],
    };
    match answer {
        CardAnswer::Options(chosen) if chosen.is_empty() => none.into(),
        CardAnswer::Options(chosen) => chosen.iter().map(|&at| &*card.options[at]).collect::<Vec<_>>().join(", "),
        CardAnswer::Yes if card.kind == CardKind::Secret => "Saved".into(),
        CardAnswer::Yes => yes.into(),
        CardAnswer::No => no.into(),
        CardAnswer::Text(text) => text.clone(),
        CardAnswer::Dismissed => never_mind.into(),
    }
}

pub fn for_model(card: &Card, answer: &CardAnswer) -> String {
    let question = &card.question;
    match (card.kind, answer) {
        (CardKind::Text, _) => format!("(This answers your question: {question})"),
        (_, CardAnswer::Text(_)) => format!("(This is not a plain yes to, or one of the options of: {question})"),
        _ => format!("(The answer to \"{question}\" is: {})", answer_in_words(card, answer)),
    }
}
