//! The open question card, and what an input means to it. A spoken answer and a click both end in [`answered`].

pub mod approval;
mod ask;
mod secret;
mod wording;

use clark_language::{Asked, Language, Response, respond};
use clark_pack::{Approval, ToolError};
use clark_protocol::{Author, Card, CardAnswer, CardId, CardKind, ConversationId, Input, Refusal, Reply, ToolCall};
use clark_secrets::About;
use clark_store::{Claim, StoreError, StoredCard, StoredTurn};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

pub use ask::AskUser;
pub use secret::AskSecret;
pub use wording::{answer_in_words, hint};

use crate::calls::Caller;
use crate::route::{Plan, Route};
use crate::turn::{Conclusion, Turn};
use crate::{Shared, refusal};

const LASTS: SignedDuration = SignedDuration::from_mins(15);

/// What a card of the host's own is for.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Approval { approval: Approval, call: ToolCall, caller: Caller, in_task: bool },
    Secret(About),
}

impl Purpose {
    pub fn of(stored: &StoredCard) -> Option<Self> {
        Self::deserialize(stored.purpose.as_ref()?).ok()
    }
}

fn new_card(shared: &Shared, turn: &Turn, card: &Card) -> StoredCard {
    StoredCard {
        card: card.clone(),
        turn: turn.input.turn.clone(),
        conversation: turn.input.conversation.clone(),
        asker: turn.input.author,
        at: shared.now(),
        read_from: turn.log.text().len() as u32,
        among: (0..card.options.len()).collect(),
        purpose: None,
        read_in: None,
        answer: None,
    }
}

/// A program's card must not take the place of one that the person is about to answer.
async fn check_room(shared: &Shared, input: &Input) -> Result<(), ToolError> {
    let open = open(shared, &input.conversation).await?;
    if input.author != Author::Person && open.is_some_and(|open| open.asker != input.author || open.purpose.is_some()) {
        return Err(ToolError::Refused("the person has another question to answer first".into()));
    }
    Ok(())
}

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

/// The card that this input may answer. A program answers only a question that its own request led to.
pub async fn open_to(shared: &Shared, input: &Input) -> Result<Option<StoredCard>, StoreError> {
    Ok(unexpired(shared, &input.conversation).await?.filter(|stored| {
        let is_open = stored
            .answer
            .as_ref()
            .is_none_or(|(_, turn)| Some(turn) == input.replaces.as_ref() && stored.purpose.is_none());
        // What carries on the request that led to the question is no answer to it.
        let carries_on = Some(&stored.turn) == input.replaces.as_ref();
        is_open
            && !carries_on
            && (input.author == Author::Person || (input.author == stored.asker && stored.purpose.is_none()))
    }))
}

/// None for words that are about something else.
pub fn hear(shared: &Shared, stored: &StoredCard, input: &Input, previous: Option<&StoredTurn>) -> Option<Plan> {
    let (StoredCard { card, among, .. }, text) = (stored, &input.text);
    let asked = match card.kind {
        CardKind::Single => Asked::One { options: &card.options, among },
        CardKind::Multiple => Asked::Many { options: &card.options },
        CardKind::Confirm | CardKind::Approval | CardKind::Secret => Asked::YesOrNo,
        CardKind::Text => Asked::Anything,
    };
    let again = |among| {
        let route = Route::AskAgain { stored: stored.clone().into(), among };
        Some(Plan { draws_on: Some(stored.turn.clone()), ..route.into() })
    };
    let answer = match respond(&asked, text) {
        Response::Chose(options) => CardAnswer::Options(options),
        Response::Yes => match Purpose::of(stored) {
            Some(Purpose::Approval { approval, .. }) if approval.spends_money => {
                return Some(Route::Say(wording::NEEDS_CLICK.into()).into());
            }
            Some(Purpose::Approval { .. }) if !approval::counts(shared, stored, input, previous) => return again(None),
            Some(Purpose::Secret(_)) => return again(None),
            _ => CardAnswer::Yes,
        },
        Response::No => CardAnswer::No,
        Response::Words | Response::Qualified => CardAnswer::Text(text.trim().into()),
        Response::Cancel => CardAnswer::Dismissed,
        Response::Unsure(among) => return again(Some(among)),
        Response::Repeat => return again(None),
        Response::Stop => return Some(Route::Stop.into()),
        Response::Unrelated => return None,
    };
    let mut plan = answered(stored, answer, Language::of(text));
    // A yes covers only what was heard.
    if previous.is_some_and(|previous| previous.messages.iter().any(|message| message.heard.is_some())) {
        plan.agreed_to = None;
    }
    Some(plan)
}

/// The card that a click names, if it is still open and the answer is one that it offers.
pub async fn clicked(shared: &Shared, input: &Input, id: &CardId, answer: &CardAnswer) -> Result<StoredCard, Refusal> {
    let open = open_to(shared, input).await.map_err(refusal::unsaved)?;
    let stored = open.filter(|stored| stored.card.id == *id).ok_or_else(refusal::card_closed)?;
    let card = &stored.card;
    let fits = match (card.kind, answer) {
        (CardKind::Single, CardAnswer::Options(chosen)) => matches!(chosen[..], [only] if only < card.options.len()),
        (CardKind::Multiple, CardAnswer::Options(chosen)) => {
            chosen.is_sorted_by(|a, b| a < b) && chosen.iter().all(|&option| option < card.options.len())
        }
        (CardKind::Confirm | CardKind::Approval | CardKind::Secret, CardAnswer::Yes | CardAnswer::No)
        | (CardKind::Text, CardAnswer::Text(_)) => true,
        (_, answer) => *answer == CardAnswer::Dismissed,
    };
    if fits { Ok(stored) } else { Err(refusal::stale("That is not one of this question's answers.")) }
}

pub fn answered(stored: &StoredCard, answer: CardAnswer, language: Language) -> Plan {
    let card = &stored.card;
    let for_model = |note| Plan { notes: vec![note], follows: Some(stored.turn.clone()), ..Route::Model.into() };
    let plan = match (Purpose::of(stored), &answer) {
        // The task sees the answer for itself.
        (Some(Purpose::Approval { in_task: true, .. }), CardAnswer::Yes) => {
            Route::Say("Okay, going ahead.".into()).into()
        }
        (Some(Purpose::Approval { approval, call, caller, .. }), CardAnswer::Yes) => Plan {
            follows: Some(stored.turn.clone()),
            ..Route::Approved { call, caller, digest: approval.digest }.into()
        },
        (Some(Purpose::Secret(about)), CardAnswer::Yes) => for_model(format!("(The secret {} is saved.)", about.name)),
        (Some(_), CardAnswer::No) => Route::Say("Okay, I won't.".into()).into(),
        (_, CardAnswer::Dismissed) => Route::Say(wording::dropped(language).into()).into(),
        (_, answer) => {
            let agreed_to = (*answer == CardAnswer::Yes).then(|| card.question.clone());
            Plan { agreed_to, ..for_model(wording::for_model(card, answer)) }
        }
    };
    Plan { claim: Some(Claim::Card { id: card.id.clone(), answer }), draws_on: Some(stored.turn.clone()), ..plan }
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
    shared.surroundings.store.reread_card(card.id.clone(), in_play, turn.input.turn.clone()).await?;
    turn.log.push(Reply::Card { card });
    Ok(turn.host_answer(words.trim_end(), None))
}

pub async fn dismiss(shared: &Shared, input: &Input) -> Result<(), StoreError> {
    let Some(stored) = open_to(shared, input).await? else { return Ok(()) };
    shared.surroundings.store.dismiss_card(stored.card.id, input.turn.clone()).await
}
