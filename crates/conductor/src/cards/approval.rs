//! Approval cards. The host builds them from the real effects, and each is good for one call.

use std::time::Duration;

use clark_agent::Owed;
use clark_pack::{Approval, News, ToolError};
use clark_protocol::{Author, Card, CardAnswer, CardId, CardKind, ConversationId, Input, Manner, Reply, ToolCall};
use clark_store::{StoredCard, StoredTurn};
use jiff::SignedDuration;

use super::{Purpose, new_card, open};
use crate::Shared;
use crate::calls::Caller;
use crate::turn::Turn;

/// From the start of the turn that read the question out.
const RIGHT_AFTER: SignedDuration = SignedDuration::from_secs(60);
const LOOK_EVERY: Duration = Duration::from_millis(250);

/// In a conversation, asking ends the turn, and so is an error for the call. A task waits, and gets the digest.
pub async fn ask(
    shared: &Shared,
    turn: &Turn,
    call: &ToolCall,
    caller: Caller,
    approval: Approval,
) -> Result<String, ToolError> {
    // It ends with fixed words, so that no echo of it can be a yes.
    let command =
        call.arguments["command"].as_str().or(call.arguments["line"].as_str()).filter(|_| approval.is_obscure);
    let command =
        command.map(|command| format!("\n\n    {}\n\n", command.replace('\n', "\n    "))).unwrap_or(" ".into());
    let question = format!("I'm about to {}.{command}Shall I?", approval.what);
    let card = Card { id: CardId::random(), kind: CardKind::Approval, question, options: Vec::new() };
    let in_task = turn.waiting.is_some();
    let purpose = Purpose::Approval { approval: approval.clone(), call: call.clone(), caller, in_task };
    let stored = |card: &Card| StoredCard { purpose: Some(serde_json::json!(purpose)), ..new_card(shared, turn, card) };
    let Some(waiting) = &turn.waiting else {
        // Only the person can answer, and the running conversation is the one that they see.
        if turn.input.conversation != ConversationId::main() {
            return Err(ToolError::Refused(format!(
                "{}, and nobody can approve it in this conversation",
                approval.reason
            )));
        }
        super::check_room(shared, &turn.input).await?;
        shared.surroundings.store.add_card(stored(&card)).await?;
        turn.log.push(Reply::Card { card: card.clone() });
        turn.interpose(&card.question, Owed::Nothing);
        return Err(ToolError::NeedsApproval(approval));
    };

    waiting.send_replace(true);
    let main = ConversationId::main();
    let mut card = card;
    let answered = async {
        // Another card may take its place before it is answered, and then it is put again.
        loop {
            let stored = StoredCard { conversation: main.clone(), ..stored(&card) };
            {
                let _one_at_a_time = shared.asking.lock().await;
                while open(shared, &main).await?.is_some() {
                    tokio::time::sleep(LOOK_EVERY).await;
                }
                shared.surroundings.store.add_card(StoredCard { at: shared.now(), ..stored }).await?;
            }
            shared.surroundings.tell(News::Passing(format!("A task needs you. {}", card.question)));
            while open(shared, &main).await?.is_some_and(|open| open.card.id == card.id) {
                tokio::time::sleep(LOOK_EVERY).await;
            }
            let asked = shared.surroundings.store.card_of(turn.input.turn.clone()).await?;
            if asked.as_ref().is_none_or(|asked| asked.answer.is_some() || shared.now() >= super::expiry(asked)) {
                return Ok::<_, ToolError>(asked);
            }
            card.id = CardId::random();
        }
    };
    let answered = turn.stop.run_until_cancelled(answered).await;
    waiting.send_replace(false);
    if answered.is_none() {
        shared.surroundings.store.dismiss_card(card.id.clone(), turn.input.turn.clone()).await?;
    }
    match answered.ok_or(ToolError::Stopped)??.and_then(|stored| stored.answer) {
        Some((CardAnswer::Yes, _)) => Ok(approval.digest),
        _ => Err(ToolError::Refused("the person did not approve it".into())),
    }
}

/// Whether a yes in words is the person's answer to this card, and not to something that Clark has said since.
/// Without the wake phrase it could be a television's, so it must come straight after the whole question, said aloud.
pub fn counts(shared: &Shared, stored: &StoredCard, input: &Input, previous: Option<&StoredTurn>) -> bool {
    let is_reading = |turn: &StoredTurn| turn.input.turn == *stored.read_in.as_ref().unwrap_or(&stored.turn);
    let was_just_heard = previous.is_some_and(|previous| {
        let is_whole = previous.messages.iter().all(|message| message.heard.is_none());
        let is_recent = shared.now().duration_since(previous.at.max(stored.at)) < RIGHT_AFTER;
        is_whole && is_recent && previous.input.manner != Manner::Typed
    });
    let is_deliberate = input.manner != Manner::SpokenWithoutWake;
    input.author == Author::Person && previous.is_none_or(is_reading) && (is_deliberate || was_just_heard)
}
