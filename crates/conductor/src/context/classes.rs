//! How far each piece of the context may travel.

use clark_agent::Capacity;
use clark_protocol::{DataClass, Message, Part, TurnId};
use clark_store::{StoreError, StoredTurn, TurnState};

use crate::{Shared, outside, words};

pub struct Block {
    pub class: DataClass,
    pub text: String,
}

/// A kept request is answered on its own, not in passing.
pub fn may_see(shared: &Shared, capacity: Capacity, turn: &StoredTurn) -> bool {
    turn.state != TurnState::Kept && is_open_to(shared, capacity, turn)
}

pub fn is_open_to(shared: &Shared, capacity: Capacity, turn: &StoredTurn) -> bool {
    !turn.is_withheld && class_of_turn(shared, turn) <= capacity.sees
}

/// For what a pack asks or keeps on the screen.
pub fn class_of_pack(shared: &Shared, name: &str) -> DataClass {
    shared.pack_classes.get(name).copied().unwrap_or_default()
}

/// A turn that answers a card or acts on a widget repeats its words, so it is kept as close as the turn that made it.
pub async fn inherit(shared: &Shared, turn: &TurnId, source: TurnId) -> Result<(), StoreError> {
    let store = &shared.surroundings.store;
    let Some(source) = store.turn(source).await? else { return Ok(()) };
    if source.is_withheld {
        store.withhold(turn.clone()).await?;
    }
    match class_of_turn(shared, &source) {
        class if class > DataClass::Internal => store.classify(turn.clone(), class).await,
        _ => Ok(()),
    }
}

/// That of its most private part, since an answer repeats what its tools found.
pub fn class_of_turn(shared: &Shared, turn: &StoredTurn) -> DataClass {
    let of_part = |part: &Part| match part {
        Part::Note { text } if outside::is_reference(text) => Some(DataClass::Confidential),
        Part::Call(call) => shared.tool(&call.name).map(|tool| tool.class()),
        _ => None,
    };
    let classes = turn.messages.iter().flat_map(|it| it.parts.iter().filter_map(of_part).chain([it.class]));
    classes.max().unwrap_or_default()
}

/// A reply is as private as a block from which it took a word that no less private block has.
pub fn class_of_reply(reply: &Message, blocks: &[Block]) -> DataClass {
    if blocks.iter().all(|block| block.class <= DataClass::Internal) {
        return DataClass::Internal;
    }
    let mut unexplained =
        words::stems(&reply.calls().fold(reply.text(), |text, call| format!("{text} {}", call.arguments)));
    let mut blocks: Vec<_> = blocks.iter().collect();
    blocks.sort_by_key(|block| block.class);
    let mut class = DataClass::Internal;
    for block in blocks {
        if words::stems(&block.text).iter().filter(|stem| unexplained.remove(*stem)).count() > 0 {
            class = class.max(block.class);
        }
    }
    class
}
