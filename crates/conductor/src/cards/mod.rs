//! The open question card, and what an input means to it. A spoken answer and a click both end in [`answered`].

mod ask;
mod wording;

use clark_language::{Asked, Language, Response, respond};
use clark_protocol::{Author, Card, CardAnswer, CardId, CardKind, ConversationId, Input, Refusal, Reply};
use clark_store::{Claim, StoreError, StoredCard};
use jiff::{SignedDuration, Timestamp};

pub use ask::AskUser;
pub use wording::{answer_in_words, hint};

use crate::route::{Plan, Route};
use crate::turn::{Conclusion, Turn};
use crate::{Shared, refusal};

const LASTS: SignedDuration = SignedDuration::from_mins(15);

pub fn expiry(stored: &StoredCard) -> Timestamp {
    stored.at + LASTS
}

/// The card that can be answered now.
pub async fn open(shared: &Shared, conversation: &ConversationId) -> Result<Option<StoredCard>, StoreError> {
    Ok(unexpired(shared, conversation).await?.filter(|stored| stored.answer.is_none()))
}

async fn unexpired(shared: &Shared, conversation: &ConversationId) -> Result<Option<StoredCard>, StoreError> {
    let latest = shared.surroundings.store.latest_card(conversation.clone()).await?;
    Ok(latest.filter(|stored| shared.now() < expiry(stored)))
}

/// The card that this input may answer. A program answers only what its own request led to.
pub async fn open_to(shared: &Shared, input: &Input) -> Result<Option<StoredCard>, StoreError> {
    Ok(unexpired(shared, &input.conversation).await?.filter(|stored| {
        let is_open = stored.answer.as_ref().is_none_or(|(_, turn)| Some(turn) == input.replaces.as_ref());
        // What carries on the request that led to the question is no answer to it.
        let carries_on = Some(&stored.turn) == input.replaces.as_ref();
        is_open && !carries_on && (input.author == Author::Person || input.author == stored.asker)
    }))
}

/// None for words that are about something else.
pub fn hear(stored: &StoredCard, text: &str) -> Option<Plan> {
    let StoredCard { card, among, .. } = stored;
    let asked = match card.kind {
        CardKind::Single => Asked::One { options: &card.options, among },
        CardKind::Multiple => Asked::Many { options: &card.options },
        CardKind::Confirm => Asked::YesOrNo,
        CardKind::Text => Asked::Anything,
    };
    let again = |among| Some(Route::AskAgain { stored: stored.clone().into(), among }.into());
    let answer = match respond(&asked, text) {
        Response::Chose(options) => CardAnswer::Options(options),
        Response::Yes => CardAnswer::Yes,
        Response::No => CardAnswer::No,
        Response::Words | Response::Qualified => CardAnswer::Text(text.trim().into()),
        Response::Cancel => CardAnswer::Dismissed,
        Response::Unsure(among) => return again(Some(among)),
        Response::Repeat => return again(None),
        Response::Stop => return Some(Route::Stop.into()),
        Response::Unrelated => return None,
    };
    Some(answered(card, answer, Language::of(text)))
}

/// The card that a click names, if it is still open and the answer is one that it offers.
pub async fn clicked(shared: &Shared, input: &Input, id: &CardId, answer: &CardAnswer) -> Result<Card, Refusal> {
    let open = open_to(shared, input).await.map_err(refusal::unsaved)?;
    let card = open.map(|stored| stored.card).filter(|card| card.id == *id).ok_or_else(refusal::card_closed)?;
    let fits = match (card.kind, answer) {
        (CardKind::Single, CardAnswer::Options(chosen)) => matches!(chosen[..], [only] if only < card.options.len()),
        (CardKind::Multiple, CardAnswer::Options(chosen)) => {
            chosen.is_sorted_by(|a, b| a < b) && chosen.iter().all(|&option| option < card.options.len())
        }
        (CardKind::Confirm, CardAnswer::Yes | CardAnswer::No) | (CardKind::Text, CardAnswer::Text(_)) => true,
        (_, answer) => *answer == CardAnswer::Dismissed,
    };
    if fits { Ok(card) } else { Err(refusal::stale("That is not one of this question's answers.")) }
}

pub fn answered(card: &Card, answer: CardAnswer, language: Language) -> Plan {
    let (route, notes) = match wording::for_model(card, &answer) {
        Some(note) => (Route::Model, vec![note]),
        None => (Route::Say(wording::dropped(language).into()), Vec::new()),
    };
    Plan { route, notes, claim: Some(Claim::Card { id: card.id.clone(), answer }) }
}

/// Reads the whole card out again, or asks which of `among` was meant.
pub async fn ask_again(
    shared: &Shared,
    turn: &Turn,
    StoredCard { card, .. }: StoredCard,
    among: Option<Vec<usize>>,
) -> Result<Conclusion, StoreError> {
    let words = match &among {
        Some(among) => wording::unsure(&card, among),
        None => format!("{}\n{}", card.question, wording::options(&card)),
    };
    let in_play = among.filter(|among| !among.is_empty()).unwrap_or_else(|| (0..card.options.len()).collect());
    shared.surroundings.store.narrow_card(card.id.clone(), in_play).await?;
    turn.log.push(Reply::Card { card });
    Ok(turn.host_answer(words.trim_end(), None))
}

pub async fn dismiss(shared: &Shared, input: &Input) -> Result<(), StoreError> {
    let Some(stored) = open_to(shared, input).await? else { return Ok(()) };
    shared.surroundings.store.dismiss_card(stored.card.id, input.turn.clone()).await
}
