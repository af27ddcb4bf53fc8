//! The `delete_history` tool. It always asks first.

use std::sync::Weak;

use async_trait::async_trait;
use clark_language::Language::{self, English, Vietnamese};
use clark_pack::{Permit, Site, ToolError, TypedTool};
use clark_protocol::{Author, Category, ConversationId, Effect};
use clark_store::Chat;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Shared;

pub struct DeleteHistory(pub Weak<Shared>);

#[derive(Deserialize, JsonSchema)]
pub struct Extent {
    all: Option<bool>,
}

#[async_trait]
impl TypedTool for DeleteHistory {
    const NAME: &'static str = "delete_history";
    const DESCRIPTION: &'static str = "Delete this conversation, or all of them, for good.";
    const CUES: &'static str = "history conversation chat lịch_sử trò_chuyện";
    type Arguments = Extent;

    fn plan(&self, _: &Extent, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::LocalWrite, "our conversations")])
    }

    async fn run(&self, Extent { all }: Extent, permit: Permit) -> Result<String, ToolError> {
        let (shared, asked) = (Shared::turn_of(&self.0, &permit)?.0, permit.asked());
        if asked.author != Author::Person || asked.conversation != ConversationId::main() {
            return Err(ToolError::Refused("only the person can delete a conversation".into()));
        }
        let (chat, what) = if all == Some(true) {
            (None, "all our conversations")
        } else {
            (Some(Chat::Current), "this conversation")
        };
        permit.confirm(format!("delete {what} for good"), "deleting cannot be undone")?;
        shared.surroundings.store.delete_chat(chat, Some(asked.turn.clone())).await?;
        Ok(match Language::of(&permit.persons_words().join(" ")) {
            English => "Deleted. Your memories, lists and reminders are still there.",
            Vietnamese => "Đã xóa. Những điều ghi nhớ, danh sách và lời nhắc vẫn còn.",
        }
        .into())
    }
}
