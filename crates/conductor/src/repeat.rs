//! "Repeat that": Clark's last answer or notice, word for word.

use std::sync::{LazyLock, Weak};

use async_trait::async_trait;
use clark_language::Language::{self, English, Vietnamese};
use clark_language::{Asked, Grammar, Response, Sentence, respond};
use clark_pack::{Nothing, Permit, Site, ToolError, TypedTool};
use clark_protocol::{Category, ConversationId, DataClass, Effect, Input, Message};
use clark_store::{Pending, StoreError, StoredTurn, TurnState};
use futures::StreamExt;

use crate::connection::each;
use crate::{Shared, locked};

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(&[include_str!("repeat.grammar")]));

const TURNS_READ: u32 = 8;

pub fn is_asked(text: &str) -> bool {
    let Some(sentence) = Sentence::new(text).map(Sentence::without_fillers) else { return false };
    GRAMMAR.accepts("repeat", &sentence)
        || (!GRAMMAR.accepts("not_repeat", &sentence) && respond(&Asked::Anything, text) == Response::Repeat)
}

/// Keeps the latest notice, which is no part of any turn. Never returns.
pub async fn follow_notices(shared: &Shared) {
    let notices = each(shared.surroundings.notices.subscribe());
    notices.for_each(async |notice| *locked(&shared.last_notice) = Some((notice.text, shared.now()))).await;
}

/// The words, and the question that they leave open.
pub async fn last_said(shared: &Shared, input: &Input) -> Result<(String, Option<Pending>), StoreError> {
    let store = &shared.surroundings.store;
    let reply = |turn: &StoredTurn| match turn.state {
        TurnState::Kept => "I've kept your request, and will answer it when I have a language model.".into(),
        _ => turn.messages[1..].iter().map(Message::text).collect::<String>().trim().to_owned(),
    };
    let is_other =
        |turn: &StoredTurn| turn.input.turn != input.turn && Some(&turn.input.turn) != input.replaces.as_ref();
    let turns = store.current_turns(input.conversation.clone(), TURNS_READ).await?;
    let last = turns.into_iter().rfind(|it| is_other(it) && it.input.author == input.author && !reply(it).is_empty());
    let notice = locked(&shared.last_notice).clone().filter(|_| input.conversation == ConversationId::main());
    let notice = notice.filter(|(_, at)| last.as_ref().is_none_or(|last| last.at < *at));
    // The model has the first telling, or may not have it.
    store.withhold(input.turn.clone()).await?;
    store.quote(input.turn.clone(), last.iter().map(|last| last.input.turn.clone()).collect()).await?;
    Ok(match (notice, last, Language::of(&input.text)) {
        (Some((text, _)), ..) => (text, None),
        (_, Some(last), _) => (reply(&last), last.pending),
        (.., English) => ("I haven't said anything yet.".into(), None),
        (.., Vietnamese) => ("Tôi chưa nói gì cả.".into(), None),
    })
}

pub struct RepeatAnswer(pub Weak<Shared>);

#[async_trait]
impl TypedTool for RepeatAnswer {
    const NAME: &'static str = "repeat_answer";
    const DESCRIPTION: &'static str = "Say your last answer or notice again, word for word.";
    const CUES: &'static str = "repeat again t_hear t_catch pardon nhắc_lại nói_lại";
    const CLASS: DataClass = DataClass::Public;
    type Arguments = Nothing;

    fn plan(&self, _: &Nothing, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::Read, "my last answer")])
    }

    /// The host says it, since the model may not be allowed to read it.
    async fn run(&self, _: Nothing, permit: Permit) -> Result<String, ToolError> {
        let (shared, turn) = Shared::turn_of(&self.0, &permit)?;
        turn.interpose(&last_said(&shared, permit.asked()).await?.0, clark_agent::Owed::Nothing);
        Ok("Said again.".into())
    }
}
