//! The `ask_user` tool. The model gives the words; the host makes the card and reads it out.

use std::sync::Weak;

use async_trait::async_trait;
use clark_agent::Owed;
use clark_pack::{Permit, Site, ToolError, TypedTool};
use clark_protocol::{Card, CardId, CardKind, Category, DataClass, Effect, Reply};
use clark_widgets::one_line;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{check_room, new_card, wording};
use crate::Shared;

const MOST_OPTIONS: usize = 20;
const LONGEST_OPTION: usize = 200;
const LONGEST_QUESTION: usize = 1000;

pub struct AskUser(pub Weak<Shared>);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Question {
    question: String,
    kind: Option<Kind>,
    #[serde(default)]
    options: Vec<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Single,
    Multiple,
    Confirm,
    Text,
}

impl Question {
    fn into_card(self) -> Result<Card, String> {
        let question = one_line(&self.question);
        let kind = match self.kind {
            Some(Kind::Multiple) => CardKind::Multiple,
            Some(Kind::Confirm) => CardKind::Confirm,
            Some(Kind::Text) => CardKind::Text,
            None if self.options.is_empty() => CardKind::Text,
            Some(Kind::Single) | None => CardKind::Single,
        };
        if question.is_empty() || question.len() > LONGEST_QUESTION {
            return Err(format!("The question must be 1 to {LONGEST_QUESTION} bytes long."));
        }
        let mut options = Vec::new();
        if matches!(kind, CardKind::Single | CardKind::Multiple) {
            if !(2..=MOST_OPTIONS).contains(&self.options.len()) {
                return Err(format!("A choice needs 2 to {MOST_OPTIONS} options."));
            }
            for option in self.options.iter().map(|option| one_line(option)) {
                if option.is_empty() || option.len() > LONGEST_OPTION {
                    return Err(format!("Each option must be 1 to {LONGEST_OPTION} bytes long."));
                }
                if options.iter().any(|other: &String| other.to_lowercase() == option.to_lowercase()) {
                    return Err(format!("The option {option:?} is there twice."));
                }
                options.push(option);
            }
        }
        Ok(Card { id: CardId::random(), kind, question, options })
    }
}

#[async_trait]
impl TypedTool for AskUser {
    const NAME: &'static str = "ask_user";
    const DESCRIPTION: &'static str =
        "Ask the person something that you need to know. It is read out, and ends your turn.";
    const CLASS: DataClass = DataClass::Public;
    type Arguments = Question;

    fn plan(&self, _: &Question, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::Read, "a question")])
    }

    async fn run(&self, question: Question, permit: Permit) -> Result<String, ToolError> {
        let (shared, turn) = Shared::turn_of(&self.0, &permit)?;
        let card = question.into_card().map_err(ToolError::Failed)?;
        check_room(&shared, &turn.input).await?;
        let so_far = turn.log.text();
        shared.surroundings.store.add_card(new_card(&shared, &turn, &card)).await?;
        // Models often write the question and then call the tool with it.
        let question = if so_far.trim_end().ends_with(&card.question) { "" } else { &card.question };
        let reading = format!("{question}\n{}", wording::options(&card));
        turn.log.push(Reply::Card { card });
        turn.interpose(reading.trim(), Owed::Nothing);
        Ok("Asked. The answer will come as the person's next message.".into())
    }
}
