//! Arithmetic and unit conversion, in English and Vietnamese, with no model.
//!
//! A sentence is read into an expression for fend, which does the arithmetic, and into the words that say it back.

mod answer;
mod parser;
mod question;
mod term;
mod tokens;
mod units;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use clark_language::Language::{self, English, Vietnamese};
use clark_pack::{Ability, Host, Pack, Permit, Phrase, Record, Site, StoreError, Tool, ToolError, TypedTool, tool};
use clark_protocol::{Category, DataClass, Effect, TurnId};
use clark_widgets::View;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use answer::Amount;
use question::Text;

pub const NAME: &str = "calculator";
const LAST: &str = "last";
/// How long "that" means the last result.
const RESULT_LASTS: Duration = Duration::from_mins(2);

pub struct Calculator(Host);

impl Calculator {
    pub fn new(host: Host) -> Self {
        // Reading the tables now keeps it out of the first turn.
        Text::new("1 m in cm");
        Self(host)
    }
}

#[async_trait]
impl Pack for Calculator {
    fn name(&self) -> &'static str {
        NAME
    }

    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        vec![tool(Calculate(self.0.clone()))]
    }

    fn abilities(&self) -> &'static [Ability] {
        &[
            Ability {
                english: ["Arithmetic", "What's 15% of 80?"],
                vietnamese: ["Tính toán", "12 nhân 14 bằng bao nhiêu?"],
            },
            Ability {
                english: ["Units", "How many cups are in a litre?"],
                vietnamese: ["Đổi đơn vị", "Đổi 5 dặm sang km"],
            },
        ]
    }

    async fn phrase(&self, sentence: &str, _asked: Option<&Value>) -> Option<Phrase> {
        let (text, language) = (Text::new(sentence)?, tokens::language(sentence));
        if text.read(None, language).is_none() {
            // The store is read only for what would be a sum, were there a result to go on from.
            text.could_go_on(language).then_some(())?;
            text.read(Some(&Last::load(&self.0).await.ok()??.result), language)?;
        }
        Some(Phrase::Call { tool: Calculate::NAME, arguments: json!(Sum { expression: sentence.into() }) })
    }

    async fn due(&self, record: Record) -> Result<(), StoreError> {
        self.0.change(vec![record.key], Vec::new()).await
    }
}

#[derive(Serialize, Deserialize)]
struct Last {
    turn: TurnId,
    result: Amount,
    /// What that turn went on from, for a sentence that replaces it.
    before: Option<Amount>,
}

impl Last {
    async fn load(host: &Host) -> Result<Option<Self>, StoreError> {
        let is_fresh = |record: &&Record| record.due.is_some_and(|due| due > host.now().timestamp());
        Ok(host.records().await?.iter().find(is_fresh).and_then(|record| Self::deserialize(&record.value).ok()))
    }
}

struct Calculate(Host);

#[derive(Serialize, Deserialize, JsonSchema)]
struct Sum {
    expression: String,
}

#[async_trait]
impl TypedTool for Calculate {
    const NAME: &'static str = "calculate";
    const DESCRIPTION: &'static str =
        "Work out a sum or convert units, like \"(3+4)*2^5\" or \"70 F in C\". No currencies.";
    const CUES: &'static str = "calculate compute convert math maths sum total plus minus times divide divided multiply \
        multiplied subtract percent percentage root square squared average half split tip how_many how_much \
        tính cộng trừ nhân chia phần_trăm căn đổi bao_nhiêu";
    const CLASS: DataClass = DataClass::Public;
    type Arguments = Sum;

    fn plan(&self, _: &Sum, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::Read, "the calculator")])
    }

    async fn run(&self, Sum { expression }: Sum, permit: Permit) -> Result<String, ToolError> {
        let asked = permit.asked();
        let last = Last::load(&self.0).await?;
        let before =
            last.and_then(|last| if asked.replaces == Some(last.turn) { last.before } else { Some(last.result) });
        let asked_in = tokens::language(&asked.text);
        let question = Text::new(&expression).and_then(|text| text.read(before.as_ref(), asked_in));
        let question = question.ok_or_else(|| unreadable(asked_in))?;
        let worked =
            tokio::task::spawn_blocking(move || answer::work_out(&question)).await.map_err(ToolError::because)?;
        let answer = worked.map_err(ToolError::Failed)?;

        let last = json!(Last { turn: asked.turn.clone(), result: answer.amount, before });
        let due = Some(self.0.now().timestamp() + RESULT_LASTS);
        self.0.change(Vec::new(), vec![Record { key: LAST.into(), value: last, due, ringing: None }]).await?;
        if let Ok(view) = View::parse("metrics", &answer.widget) {
            self.0.show(&permit, view);
        }
        Ok(answer.sentence)
    }
}

fn unreadable(language: Language) -> ToolError {
    let most = tokens::MOST_TOKENS;
    ToolError::Failed(match language {
        English => format!(
            "I can't read that sum. I take up to {most} numbers and signs, such as (3+4)*2, sqrt(2) or 5 km in miles."
        ),
        Vietnamese => format!(
            "Tôi không đọc được phép tính đó. Tôi nhận tối đa {most} số và dấu, ví dụ (3+4)*2 hoặc 5 km sang dặm."
        ),
    })
}
