//! The tools, the phrase and the panel through which tasks are started and seen.

use std::sync::{Arc, LazyLock};

use async_trait::async_trait;
use clark_language::{Grammar, Sentence};
use clark_pack::{LiveView, Nothing, Pack, Permit, Phrase, Site, StoreError, Tool, ToolError, TypedTool, tool};
use clark_protocol::{Author, Category, DataClass, Effect};
use clark_widgets::View;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{NAME, Task, Tasks};

const LONGEST_GOAL: usize = 4000;

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(&[include_str!("phrases.grammar")]));

#[async_trait]
impl Pack for Tasks {
    fn name(&self) -> &'static str {
        NAME
    }

    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        vec![tool(Start(self.clone())), tool(List(self.clone())), tool(Stop(self.clone()))]
    }

    async fn phrase(&self, sentence: &str, _asked: Option<&Value>) -> Option<Phrase> {
        let is_listing = GRAMMAR.accepts("listing", &Sentence::new(sentence)?.without_fillers());
        is_listing.then(|| Phrase::Call { tool: List::NAME, arguments: json!({}) })
    }

    async fn live_view(&self) -> Result<Option<LiveView>, StoreError> {
        let open: Vec<_> = self.all().await?.into_iter().filter(|task| !task.state.is_over()).collect();
        let item = |task: &Task| json!({ "label": format!("Task {}, {}", task.number, task.state.in_words()), "value": task.short_goal() });
        let view =
            View::parse("details", &json!({ "title": "Tasks", "items": open.iter().map(item).collect::<Vec<_>>() }))
                .ok();
        let at = open.last().and_then(|task| Timestamp::from_millisecond(task.at).ok());
        Ok(view.zip(at).map(|(view, at)| LiveView { view, at }))
    }

    fn is_working(&self) -> bool {
        !self.running().is_empty()
    }
}

fn touches(category: Category) -> Result<Vec<Effect>, ToolError> {
    Ok(vec![Effect::new(category, "my tasks")])
}

struct Start(Tasks);

#[derive(Deserialize, JsonSchema)]
struct Goal {
    goal: String,
}

#[async_trait]
impl TypedTool for Start {
    const NAME: &'static str = "start_task";
    const DESCRIPTION: &'static str =
        "Do long work, such as a slow build or a code change, in the background. The goal must stand alone.";
    const CUES: &'static str =
        "while_i background task meanwhile build test refactor implement fix later tác_vụ chạy_nền";
    type Arguments = Goal;

    fn plan(&self, Goal { goal }: &Goal, _: &Site) -> Result<Vec<Effect>, ToolError> {
        if goal.trim().is_empty() || goal.len() > LONGEST_GOAL {
            return Err(ToolError::Failed(format!("The goal must be 1 to {LONGEST_GOAL} bytes long.")));
        }
        touches(Category::LocalWrite)
    }

    async fn run(&self, Goal { goal }: Goal, permit: Permit) -> Result<String, ToolError> {
        if permit.asked().author == Author::Automation {
            return Err(ToolError::Refused("a task cannot start another".into()));
        }
        let number = self.0.add(goal, permit.asked().turn.clone()).await?.map_err(ToolError::Refused)?;
        Ok(format!("Task {number} is under way. The person will be told how it ends; do not say that it is done."))
    }
}

struct List(Tasks);

#[async_trait]
impl TypedTool for List {
    const NAME: &'static str = "list_tasks";
    const DESCRIPTION: &'static str = "How tasks are going.";
    const CUES: &'static str = "task progress working_on going finish tác_vụ";
    // A report is written by a model that has read files and pages.
    const CLASS: DataClass = DataClass::Confidential;
    const READS_OUTSIDE: bool = true;
    type Arguments = Nothing;

    fn plan(&self, _: &Nothing, _: &Site) -> Result<Vec<Effect>, ToolError> {
        touches(Category::Read)
    }

    async fn run(&self, _: Nothing, _: Permit) -> Result<String, ToolError> {
        let all = self.0.all().await?;
        let open: Vec<_> = all.iter().filter(|task| !task.state.is_over()).map(Task::in_words).collect();
        Ok(match all.last() {
            Some(last) if open.is_empty() => format!("Nothing now. The last was this. {}", last.in_words()),
            Some(_) => open.join("\n"),
            None => "Nothing just now.".into(),
        })
    }
}

struct Stop(Tasks);

#[derive(Deserialize, JsonSchema)]
struct Which {
    number: u64,
}

#[async_trait]
impl TypedTool for Stop {
    const NAME: &'static str = "stop_task";
    const DESCRIPTION: &'static str = "Stop one task.";
    const CUES: &'static str = "task tác_vụ";
    type Arguments = Which;

    fn plan(&self, _: &Which, _: &Site) -> Result<Vec<Effect>, ToolError> {
        touches(Category::LocalWrite)
    }

    async fn run(&self, Which { number }: Which, _: Permit) -> Result<String, ToolError> {
        match self.0.stop(Some(number)).await? {
            0 => Err(ToolError::Failed(format!("No task {number} is running."))),
            _ => Ok(format!("Task {number} is stopped.")),
        }
    }
}
