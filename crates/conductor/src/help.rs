//! "What can you do?", answered from what the packs say of themselves.

use std::sync::{Arc, LazyLock, Weak};

use async_trait::async_trait;
use clark_language::Language::{self, English, Vietnamese};
use clark_language::{Grammar, Sentence};
use clark_pack::{Nothing, Pack, Permit, Phrase, Site, Tool, ToolError, TypedTool, tool};
use clark_protocol::{Category, DataClass, Effect};
use clark_widgets::View;
use serde_json::{Value, json};

use crate::Shared;
use crate::repeat::RepeatAnswer;

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(&[include_str!("help.grammar")]));

const MOST_SPOKEN: usize = 9;
/// What people ask for most is named first. The packs' own order is that in which their phrases are tried.
const LEADING: [&str; 6] = ["clock", "lists", "notes", "weather", "memory", "calculator"];

const NAME: &str = "help";

pub struct Help(pub Weak<Shared>);

#[async_trait]
impl Pack for Help {
    fn name(&self) -> &'static str {
        NAME
    }

    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        vec![tool(Self(self.0.clone())), tool(RepeatAnswer(self.0.clone()))]
    }

    async fn phrase(&self, sentence: &str, _: Option<&Value>) -> Option<Phrase> {
        let asks = GRAMMAR.accepts("help", &Sentence::new(sentence)?.without_fillers());
        asks.then(|| Phrase::Call { tool: Self::NAME, arguments: json!({}) })
    }
}

#[async_trait]
impl TypedTool for Help {
    const NAME: &'static str = "list_abilities";
    const DESCRIPTION: &'static str = "Show what you can do, with things to say.";
    const CUES: &'static str = "ability capability capable feature skill help_with you_do làm_được";
    const CLASS: DataClass = DataClass::Public;
    type Arguments = Nothing;

    fn plan(&self, _: &Nothing, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::Read, "my abilities")])
    }

    async fn run(&self, _: Nothing, permit: Permit) -> Result<String, ToolError> {
        let (shared, language) = (Shared::turn_of(&self.0, &permit)?.0, Language::of(&permit.asked().text));
        let mut packs: Vec<_> = shared.packs.iter().collect();
        packs.sort_by_key(|pack| LEADING.iter().position(|name| *name == pack.name()).unwrap_or(LEADING.len()));
        let abilities = packs.iter().flat_map(|pack| pack.abilities());
        let lines: Vec<_> = abilities.map(|it| if language == English { it.english } else { it.vietnamese }).collect();
        let items: Vec<_> = lines.iter().map(|[topic, example]| json!({ "label": topic, "value": example })).collect();
        let title = if language == English { "Things to say" } else { "Bạn có thể nói" };
        let view = View::parse("details", &json!({ "title": title, "items": items })).map_err(ToolError::because)?;
        shared.surroundings.host(NAME).show(&permit, view);
        let topics =
            lines.iter().take(MOST_SPOKEN).map(|[topic, _]| topic.to_lowercase()).collect::<Vec<_>>().join(", ");
        Ok(match language {
            English => format!(
                "I can help with {topics} and more. With a language model I also answer questions, and work with files, \
                 commands and web pages. There are examples on the screen."
            ),
            Vietnamese => format!(
                "Tôi có thể giúp bạn với {topics} và nhiều việc khác. Khi có mô hình ngôn ngữ, tôi còn trả lời câu hỏi và làm \
                 việc với tệp, lệnh, trang web. Ví dụ có trên màn hình."
            ),
        })
    }
}
