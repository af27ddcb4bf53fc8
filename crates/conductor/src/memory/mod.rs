//! What the person has asked Clark to remember. Each record is one sentence, which they can read and delete.

mod phrases;
mod tools;
mod wording;

use std::collections::HashSet;
use std::sync::{Arc, Weak};

use async_trait::async_trait;
use clark_pack::{Ability, Pack, Phrase, Tool, TypedTool, tool};
use clark_protocol::{ConversationId, Message, TurnId};
use clark_store::{Memory, StoreError};
use serde_json::Value;

pub use phrases::forget_just_said;

use crate::{Conductor, Shared, context, history, words};

pub const NAME: &str = "memory";

const FRAMING: &str = "like love hate prefer enjoy favourite favorite call name live work take use need make keep put always \
    never usually often every each day time good best new thích ghét tên gọi sống làm dùng cần luôn thường mỗi ngày con người";

pub struct Memories(pub Weak<Shared>);

#[async_trait]
impl Pack for Memories {
    fn name(&self) -> &'static str {
        NAME
    }

    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        let shared = || self.0.clone();
        vec![tool(tools::Remember(shared())), tool(tools::ListMemories(shared())), tool(tools::Forget(shared()))]
    }

    fn abilities(&self) -> &'static [Ability] {
        &[Ability {
            english: ["Memory", "Remember that I take my tea black."],
            vietnamese: ["Ghi nhớ", "Nhớ rằng tôi uống trà không đường."],
        }]
    }

    async fn phrase(&self, sentence: &str, asked: Option<&Value>) -> Option<Phrase> {
        phrases::read(&*self.0.upgrade()?, sentence, asked).await
    }

    async fn take_back(&self, turn: &TurnId) -> Option<Phrase> {
        let mut memories = self.0.upgrade()?.surroundings.store.memories().await.ok()?;
        memories.retain(|memory| memory.source == *turn);
        (!memories.is_empty()).then(|| phrases::forget(&memories))
    }
}

/// Whether the host itself tells the person this tool's result, so that a model cannot change memory in silence.
pub fn is_announced(tool: &str) -> bool {
    [tools::Remember::NAME, tools::Forget::NAME].contains(&tool)
}

/// Whether this tool's result may hold a memory.
pub fn recalls(tool: &str) -> bool {
    [tools::ListMemories::NAME, history::SearchHistory::NAME].contains(&tool)
}

impl Conductor {
    /// Newest first. [`clark_store::Store::chat_of`] names the conversation of each one's source.
    pub async fn memories(&self) -> Result<Vec<Memory>, StoreError> {
        self.0.surroundings.store.memories().await
    }

    pub async fn forget(&self, id: i64) -> Result<(), StoreError> {
        forget(&self.0, self.memories().await?.into_iter().filter(|memory| memory.id == id).collect(), None).await
    }
}

/// Those that have every telling word of `about`.
fn matching(mut memories: Vec<Memory>, about: &str) -> Vec<Memory> {
    let sought = words::stems(about);
    memories.retain(|memory| !sought.is_empty() && sought.is_subset(&words::stems(&memory.text)));
    memories
}

/// The words that would give a memory away. "Like" and "called" would not, and half of any conversation has them.
fn revealing(memory: &Memory) -> Vec<String> {
    let (framing, telling) = (words::stems(FRAMING), words::telling(&memory.text));
    let rest: Vec<_> = telling.iter().filter(|word| !framing.contains(words::stem(word))).cloned().collect();
    if rest.is_empty() { telling } else { rest }
}

fn revealing_stems(memory: &Memory) -> HashSet<String> {
    revealing(memory).iter().map(|word| words::stem(word).into()).collect()
}

/// The recent turns are in every prompt, so any of them with even one revealing word is withheld.
async fn forget(shared: &Shared, memories: Vec<Memory>, asked_in: Option<TurnId>) -> Result<(), StoreError> {
    let store = &shared.surroundings.store;
    let stems = memories.iter().flat_map(revealing_stems).collect();
    let recent = store.recent_turns(ConversationId::main(), context::MOST_TURNS_READ).await?;
    let telling = recent.into_iter().filter(|turn| {
        // A long list is read out in part, and shown whole.
        let lists = turn.messages.iter().flat_map(Message::calls).any(|call| call.name == tools::ListMemories::NAME);
        lists || !words::stems(&context::every_word(turn)).is_disjoint(&stems)
    });
    let turns = telling.map(|turn| turn.input.turn).chain(asked_in).collect();
    store.forget(memories.into_iter().map(|memory| (memory.clone(), revealing(&memory))).collect(), turns).await
}
