//! The `ask_secret` tool. The value goes from the card to the vault, and is never part of a message.

use std::sync::Weak;

use async_trait::async_trait;
use clark_agent::Owed;
use clark_pack::{Permit, Site, ToolError, TypedTool};
use clark_protocol::{Card, CardId, CardKind, Category, DataClass, Effect, Reply};
use clark_secrets::About;
use clark_store::StoredCard;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Purpose, check_room, new_card};
use crate::Shared;

const LONGEST: usize = 500;

pub struct AskSecret(pub Weak<Shared>);

#[derive(Deserialize, JsonSchema)]
pub struct Wanted {
    name: String,
    purpose: String,
    programs: Vec<String>,
}

#[async_trait]
impl TypedTool for AskSecret {
    const NAME: &'static str = "ask_secret";
    const DESCRIPTION: &'static str = "Have the person enter a key or password, as a variable for these programs.";
    const CUES: &'static str = "key token password secret credential login log_in sign_in mật_khẩu khóa";
    const CLASS: DataClass = DataClass::Secret;
    type Arguments = Wanted;

    fn plan(&self, _: &Wanted, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::Read, "a question")])
    }

    async fn run(&self, Wanted { name, purpose, programs }: Wanted, permit: Permit) -> Result<String, ToolError> {
        let (shared, turn) = Shared::turn_of(&self.0, &permit)?;
        check_room(&shared, &turn.input).await?;
        let question = format!("I need the secret {name}, for {} alone, to {purpose}.", programs.join(" and "));
        if question.len() > LONGEST || programs.is_empty() {
            return Err(ToolError::Failed(format!(
                "Name at least one program, and keep it all under {LONGEST} bytes."
            )));
        }
        let card = Card { id: CardId::random(), kind: CardKind::Secret, question, options: Vec::new() };
        let purpose = Some(serde_json::json!(Purpose::Secret(About { name, purpose, programs })));
        shared.surroundings.store.add_card(StoredCard { purpose, ..new_card(&shared, &turn, &card) }).await?;
        let reading = format!("{} {}", card.question, super::wording::options(&card));
        turn.log.push(Reply::Card { card });
        turn.interpose(&reading, Owed::Nothing);
        Ok("Asked. You will be told when it has been saved.".into())
    }
}
