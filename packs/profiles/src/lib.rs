//! Changing the language model, among the profiles that the person has set up.

use std::sync::{Arc, LazyLock};

use async_trait::async_trait;
use clark_language::Language::{self, English, Vietnamese};
use clark_language::{Grammar, Sentence, parse_number};
use clark_pack::{Pack, Permit, Phrase, Site, Tool, ToolError, TypedTool, tool};
use clark_protocol::{Author, Category, DataClass, Effect};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(&[include_str!("phrases.grammar")]));

const NEXT: &str = "next";

/// What the daemon lends this pack.
#[async_trait]
pub trait Choices: Send + Sync {
    /// There is at least one.
    fn names(&self) -> Vec<String>;
    fn current(&self) -> String;
    /// Once it returns, no new turn goes to the model before. The error is a clause.
    async fn choose(&self, name: &str) -> Result<(), String>;
}

#[derive(Clone)]
pub struct Profiles(pub Arc<dyn Choices>);

#[async_trait]
impl Pack for Profiles {
    fn name(&self) -> &'static str {
        "profiles"
    }

    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        vec![tool(self.clone())]
    }

    async fn phrase(&self, text: &str, _asked: Option<&Value>) -> Option<Phrase> {
        let arguments = read(text, || self.0.names())?;
        Some(Phrase::Call { tool: Self::NAME, arguments })
    }
}

fn read(text: &str, names: impl Fn() -> Vec<String>) -> Option<Value> {
    let sentence = Sentence::new(text)?.without_fillers();
    if GRAMMAR.accepts("which", &sentence) {
        return Some(json!({}));
    }
    if GRAMMAR.accepts("next", &sentence) {
        return Some(json!({ "to": NEXT }));
    }
    let named = |rule| GRAMMAR.read(rule, &sentence)?.get("name");
    let known = named("unmarked").and_then(|name| find(&name, names()));
    let name = known
        .or_else(|| named("slashed").filter(|_| text.trim_start().starts_with('/')))
        .or_else(|| named("marked"))?;
    Some(json!({ "to": name }))
}

/// A name may be heard as "GPT four" or with a letter wrong.
fn find(said: &str, mut names: Vec<String>) -> Option<String> {
    let plain = |name: &str| -> String {
        let words = name.split(|letter: char| !letter.is_alphanumeric());
        words.map(|word| parse_number(word).map_or_else(|| word.to_lowercase(), |number| number.to_string())).collect()
    };
    let digits = |name: &str| name.matches(char::is_numeric).collect::<String>();
    let said = plain(said);
    if let Some(exact) = names.iter().position(|name| plain(name) == said) {
        return Some(names.swap_remove(exact));
    }
    names.retain(|name| {
        said.len() > 4 && strsim::levenshtein(&plain(name), &said) == 1 && digits(name) == digits(&said)
    });
    names.pop().filter(|_| names.is_empty())
}

#[derive(Deserialize, JsonSchema)]
pub struct Switch {
    to: Option<String>,
}

#[async_trait]
impl TypedTool for Profiles {
    const NAME: &'static str = "switch_model";
    const DESCRIPTION: &'static str = "Change to another language model by its profile's name, or list the names.";
    const CUES: &'static str = "model profile llm brain smarter mô_hình";
    const CLASS: DataClass = DataClass::Public;
    type Arguments = Switch;

    fn plan(&self, Switch { to }: &Switch, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(if to.is_some() { Category::LocalWrite } else { Category::Read }, "the model")])
    }

    async fn run(&self, Switch { to }: Switch, permit: Permit) -> Result<String, ToolError> {
        let (names, current, asked) = (self.0.names(), self.0.current(), permit.asked());
        let language = Language::of(&asked.text);
        let state = match (names.len(), names.join(", "), language) {
            (1, _, English) => "I have one model. Add others as profiles in config.toml.".to_owned(),
            (1, _, Vietnamese) => "Tôi chỉ có một mô hình. Hãy thêm hồ sơ khác trong config.toml.".to_owned(),
            (_, all, English) => format!("I'm using {current}. The choices are {all}."),
            (_, all, Vietnamese) => format!("Tôi đang dùng {current}. Có thể chọn: {all}."),
        };
        let Some(to) = to.filter(|to| !to.trim().is_empty() && names.len() > 1) else { return Ok(state) };
        if asked.author != Author::Person {
            return Err(ToolError::Refused("only the person can change the model".into()));
        }
        let after = || names.iter().cycle().skip_while(|name| **name != current).nth(1).cloned();
        let Some(name) = (if to == NEXT && names.contains(&current) { after() } else { find(&to, names.clone()) })
        else {
            let unknown = if language == English {
                "No model has that name."
            } else {
                "Không có mô hình nào tên như vậy."
            };
            return Err(ToolError::Failed(format!("{unknown} {state}")));
        };
        // The conversation will go to that model's server, so a model's own choice is not enough.
        if read(&asked.text, || names.clone()).is_none() {
            permit.confirm(format!("switch to the model {name}"), "the conversation will go to it")?;
        }
        self.0.choose(&name).await.map_err(ToolError::because)?;
        Ok(if language == English { format!("Switched to {name}.") } else { format!("Đã chuyển sang {name}.") })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_switch_is_told_from_other_requests() {
        let read = |text| super::read(text, || ["default", "gpt-4", "claude"].map(String::from).into());
        let cases = [
            ("Switch to GPT four, please.", "gpt-4"),
            ("use the Claud model", "claude"),
            ("go back to the default model", "default"),
            ("chuyển sang mô hình claude", "claude"),
            ("/model next", "next"),
            ("Try another model.", "next"),
            ("/model gpt-4", "gpt 4"),
            ("switch the model to mistral", "mistral"),
        ];
        for (text, to) in cases {
            assert_eq!(read(text), Some(serde_json::json!({ "to": to })), "{text}");
        }
        assert_eq!(read("/model"), Some(serde_json::json!({})));
        for text in
            ["switch to gpt 5", "switch to dark mode", "model a bridge", "use the linear model", "what model is my car"]
        {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
