//! The settings that are changed in passing, such as the speaking speed, and what the view shows.

mod workspace;

use std::path::Path;
use std::sync::{Arc, LazyLock};

use async_trait::async_trait;
use clark_language::Language::{self, English, Vietnamese};
use clark_language::{Grammar, Sentence};
use clark_pack::{Pack, Permit, Phrase, Site, Tool, ToolError, TypedTool, tool};
use clark_protocol::{Author, Category, Effect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The speeds that "slower" and "faster" step through.
const SPEEDS: [f32; 8] = [0.5, 0.7, 0.85, 1.0, 1.2, 1.4, 1.7, 2.0];

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(&[include_str!("phrases.grammar")]));

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Pane {
    Conversation,
    Settings,
    Glance,
    Inbox,
}

/// What the daemon lends this pack. Each error is a clause that gives the cause.
pub trait Preferences: Send + Sync {
    fn speed(&self) -> f32;
    fn set(&self, key: &str, value: &str) -> Result<(), String>;
    fn add_workspace(&self, folder: &Path) -> Result<(), String>;
    /// Shows the pane in every open view, or opens one.
    fn show(&self, pane: Pane) -> Result<(), String>;
}

pub struct Settings(pub Arc<dyn Preferences>);

#[async_trait]
impl Pack for Settings {
    fn name(&self) -> &'static str {
        "settings"
    }

    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        vec![tool(Adjust(self.0.clone())), tool(Show(self.0.clone())), tool(workspace::Add(self.0.clone()))]
    }

    async fn phrase(&self, sentence: &str, _asked: Option<&Value>) -> Option<Phrase> {
        let sentence = Sentence::new(sentence)?.without_fillers();
        let said = |rules: &[&'static str]| rules.iter().copied().find(|rule| GRAMMAR.accepts(rule, &sentence));
        let adjust = said(&["slower", "faster", "normal", "dark", "light", "system"])
            .map(|change| Phrase::Call { tool: Adjust::NAME, arguments: json!({ "change": change }) });
        adjust.or_else(|| {
            let pane = said(&["settings", "conversation", "glance"])?;
            Some(Phrase::Call { tool: Show::NAME, arguments: json!({ "pane": pane }) })
        })
    }
}

fn persons_language(permit: &Permit) -> Result<Language, ToolError> {
    if permit.asked().author != Author::Person {
        return Err(ToolError::Refused("only the person can change or open the settings".into()));
    }
    Ok(Language::of(&permit.asked().text))
}

fn failed(cause: String) -> ToolError {
    ToolError::Failed(format!("I couldn't do that: {cause}."))
}

struct Adjust(Arc<dyn Preferences>);

#[derive(Deserialize, JsonSchema)]
struct Adjustment {
    change: Change,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Change {
    Slower,
    Faster,
    Normal,
    Dark,
    Light,
    System,
}

#[async_trait]
impl TypedTool for Adjust {
    const NAME: &'static str = "adjust";
    const DESCRIPTION: &'static str = "Change your speaking speed or the screen's theme.";
    const CUES: &'static str =
        "speak talk speed slow slower fast faster quick theme dark light bright nói chậm nhanh giao_diện";
    type Arguments = Adjustment;

    fn plan(&self, _: &Adjustment, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::LocalWrite, "the settings")])
    }

    async fn run(&self, Adjustment { change }: Adjustment, permit: Permit) -> Result<String, ToolError> {
        let (language, now) = (persons_language(&permit)?, self.0.speed());
        let speed = |speed: Option<f32>| speed.map(|speed| ("speed", speed.to_string()));
        let theme = |name: &str| Some(("theme", name.to_owned()));
        let (setting, english, vietnamese) = match change {
            Change::Slower => (
                speed(SPEEDS.into_iter().rfind(|&step| step < now)),
                "Okay, I'll speak slower.",
                "Được, tôi sẽ nói chậm hơn.",
            ),
            Change::Faster => (
                speed(SPEEDS.into_iter().find(|&step| step > now)),
                "Okay, I'll speak faster.",
                "Được, tôi sẽ nói nhanh hơn.",
            ),
            Change::Normal => (speed(Some(1.0)), "Back to my usual speed.", "Tôi nói lại tốc độ bình thường."),
            Change::Dark => (theme("dark"), "Dark mode is on.", "Đã bật chế độ tối."),
            Change::Light => (theme("light"), "Light mode is on.", "Đã bật chế độ sáng."),
            Change::System => (theme("system"), "The theme follows the system.", "Giao diện sẽ theo hệ thống."),
        };
        Ok(match (setting.map(|(key, value)| self.0.set(key, &value)).transpose().map_err(failed)?, language) {
            (Some(()), English) => english,
            (Some(()), Vietnamese) => vietnamese,
            (None, English) => "That's as far as my speed goes.",
            (None, Vietnamese) => "Tôi không đổi tốc độ thêm được nữa.",
        }
        .into())
    }
}

struct Show(Arc<dyn Preferences>);

#[derive(Deserialize, JsonSchema)]
struct Showing {
    pane: Pane,
}

#[async_trait]
impl TypedTool for Show {
    const NAME: &'static str = "show_pane";
    const DESCRIPTION: &'static str = "Show the conversation, the settings or glance mode.";
    const FOR_MODEL: bool = false;
    type Arguments = Showing;

    fn plan(&self, _: &Showing, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::Read, "the screen")])
    }

    async fn run(&self, Showing { pane }: Showing, permit: Permit) -> Result<String, ToolError> {
        let language = persons_language(&permit)?;
        self.0.show(pane).map_err(failed)?;
        Ok(match (pane, language) {
            (Pane::Settings, English) => "Here are the settings.",
            (Pane::Glance, English) => "Glance mode is on.",
            (Pane::Conversation, English) => "Here's the conversation.",
            (Pane::Inbox, English) => "Here's your inbox.",
            (_, Vietnamese) => "Đã mở trên màn hình.",
        }
        .into())
    }
}
