//! Commands, and one terminal that stays open. Both run in the gate's sandbox.

mod terminal;

use std::sync::Arc;

use async_trait::async_trait;
use clark_pack::{Host, LiveView, Pack, Permit, Phrase, Site, StoreError, Tool, ToolError, TypedTool, tool};
use clark_protocol::{Category, DataClass, Effect};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use terminal::Screen;

pub const NAME: &str = "shell";

pub struct Shell(Screen);

impl Shell {
    pub fn new(host: Host) -> Self {
        Self(Screen::new(host))
    }
}

#[async_trait]
impl Pack for Shell {
    fn name(&self) -> &'static str {
        NAME
    }

    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        vec![tool(Run), tool(self.0.clone())]
    }

    async fn phrase(&self, sentence: &str, _asked: Option<&Value>) -> Option<Phrase> {
        self.0.phrase(sentence)
    }

    async fn live_view(&self) -> Result<Option<LiveView>, StoreError> {
        Ok(self.0.view())
    }

    fn is_working(&self) -> bool {
        self.0.is_open()
    }
}

struct Run;

#[derive(Deserialize, JsonSchema)]
struct Command {
    command: String,
    folder: Option<String>,
    #[serde(default)]
    secrets: Vec<String>,
}

#[async_trait]
impl TypedTool for Run {
    const NAME: &'static str = "run_command";
    const DESCRIPTION: &'static str =
        "Run a bash command. folder is a path or a project's name; secrets become variables.";
    const CLASS: DataClass = DataClass::Confidential;
    const READS_OUTSIDE: bool = true;
    const RUNS_COMMANDS: bool = true;
    type Arguments = Command;

    fn plan(&self, Command { command, folder, secrets }: &Command, site: &Site) -> Result<Vec<Effect>, ToolError> {
        let mut effects = site.classify(command, &site.folder(folder.as_deref())?).effects;
        // So that its use is in the audit, even by a command that only reads.
        effects.extend(secrets.iter().map(|name| Effect::new(Category::LocalWrite, format!("the secret {name}"))));
        Ok(effects)
    }

    async fn run(&self, Command { command, folder, secrets }: Command, permit: Permit) -> Result<String, ToolError> {
        let finished = permit.run_with_secrets(&command, &permit.site().folder(folder.as_deref())?, &secrets).await?;
        if finished.succeeded() { Ok(finished.report()) } else { Err(ToolError::Failed(finished.report())) }
    }
}
