//! The latest turns, as many as fit.

use std::borrow::Cow;

use clark_agent::Capacity;
use clark_protocol::{ConversationId, Message, Part};
use clark_store::{StoreError, StoredTurn};

use super::Budget;
use super::classes::may_see;
use crate::Shared;

const HISTORY_TURNS: u32 = 24;
pub const MOST_TURNS_READ: u32 = HISTORY_TURNS + 8;
/// The start of the history moves this many turns at a time, so that a model's cache outlives most turns.
const HISTORY_STRIDE: i64 = 8;

pub async fn turns(
    shared: &Shared,
    conversation: &ConversationId,
    capacity: Capacity,
    wanted: impl Fn(&StoredTurn) -> bool,
) -> Result<Vec<StoredTurn>, StoreError> {
    let mut turns = shared.surroundings.store.current_turns(conversation.clone(), MOST_TURNS_READ).await?;
    let is_whole = turns.len() < MOST_TURNS_READ as usize;
    turns.retain(|turn| may_see(shared, capacity, turn) && wanted(turn));
    Ok(turns.split_off(start(&turns, Budget::of(capacity).history, is_whole)))
}

/// The latest turn is always shown, however long it is.
fn start(turns: &[StoredTurn], most_bytes: usize, is_whole: bool) -> usize {
    let mut bytes = 0;
    let fitting = turns.iter().rev().take(HISTORY_TURNS as usize).take_while(|turn| {
        bytes += parts(turn).map(|text| text.len()).sum::<usize>();
        bytes <= most_bytes
    });
    let oldest = turns.len().saturating_sub(fitting.count().max(1));
    if oldest == 0 && is_whole {
        return 0;
    }
    let older_half = oldest..oldest.midpoint(turns.len());
    older_half.into_iter().find(|&index| turns[index].position % HISTORY_STRIDE == 0).unwrap_or(oldest)
}

fn parts(turn: &StoredTurn) -> impl Iterator<Item = Cow<'_, str>> {
    turn.messages.iter().flat_map(clark_agent::contents)
}

/// All that a model would read of the turn.
pub fn every_word(turn: &StoredTurn) -> String {
    parts(turn).collect::<Vec<_>>().join("\n")
}

/// Cuts a reply to what the person heard.
pub fn as_heard(mut message: Message) -> Option<Message> {
    if let Some(mut left) = message.heard {
        message.parts.retain_mut(|part| {
            let Part::Text { text } = part else { return true };
            let heard = text.floor_char_boundary(left);
            left = left.saturating_sub(text.len());
            text.truncate(heard);
            !text.trim().is_empty()
        });
    }
    (!message.parts.is_empty()).then_some(message)
}
