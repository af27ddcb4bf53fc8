//! The model's tools: beginning a change and showing it.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use clark_pack::{Nothing, Permit, Site, ToolError, TypedTool};
use clark_protocol::{Category, DataClass, Effect};
use clark_widgets::View;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::change::{Change, Desk, Shown, name_files};
use crate::git::Repository;

/// Within what a diff view takes.
const MOST_SHOWN_LINES: usize = 1_990;
const MOST_SHOWN_BYTES: usize = 100_000;

pub struct BeginChange(pub Arc<Desk>);

#[derive(Deserialize, JsonSchema)]
pub struct Beginning {
    project: Option<String>,
}

#[async_trait]
impl TypedTool for BeginChange {
    const NAME: &'static str = "begin_change";
    const DESCRIPTION: &'static str = "Call before changing a git project's code.";
    const CUES: &'static str = "code bug refactor implement feature repo repository git function test diff mã lỗi";
    const CLASS: DataClass = DataClass::Confidential;
    const RUNS_COMMANDS: bool = true;
    type Arguments = Beginning;

    fn plan(&self, beginning: &Beginning, site: &Site) -> Result<Vec<Effect>, ToolError> {
        let folder = site.folder(beginning.project.as_deref())?;
        let copy = Effect::new(Category::LocalWrite, format!("a separate copy of {}", site.shown(&folder)));
        Ok(vec![Effect::read(folder), copy])
    }

    async fn run(&self, Beginning { project }: Beginning, permit: Permit) -> Result<String, ToolError> {
        let (_busy, site) = (self.0.occupy().await, permit.site());
        let repository = Repository::around(&site.folder(project.as_deref())?, &permit).await?;
        let shown = |path: &str| site.shown(Path::new(path));
        let (state, change) = match self.0.open().await?.filter(|open| Path::new(&open.worktree).exists()) {
            Some(open) if [&open.project, &open.worktree].contains(&&repository.top) => {
                ("A change is already open", open)
            }
            Some(open) => {
                return Err(ToolError::Failed(format!(
                    "A change to {} is still open. The person must first say \"apply it\" or \"discard it\".",
                    shown(&open.project)
                )));
            }
            None => {
                let change = repository.begin(&permit).await?;
                self.0.save(&change).await?;
                ("A copy of the last commit is ready", change)
            }
        };
        Ok(format!(
            "{state} in {}. Edit files and run the tests in that folder only, then call show_change.",
            shown(&change.worktree)
        ))
    }
}

pub struct ShowChange(pub Arc<Desk>);

#[async_trait]
impl TypedTool for ShowChange {
    const NAME: &'static str = "show_change";
    const DESCRIPTION: &'static str = "Show the finished change's diff.";
    const CUES: &'static str = "code bug refactor implement feature repo repository git function test diff mã lỗi";
    const CLASS: DataClass = DataClass::Confidential;
    const RUNS_COMMANDS: bool = true;
    type Arguments = Nothing;

    fn plan(&self, _: &Nothing, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::LocalWrite, "showing the open change")])
    }

    async fn run(&self, _: Nothing, permit: Permit) -> Result<String, ToolError> {
        let _busy = self.0.occupy().await;
        let none = || ToolError::Failed("No change is open. Call begin_change first.".into());
        let change = self.0.open().await?.ok_or_else(none)?;
        let (snapshot, patch) = change.snapshot(&permit).await?;
        if snapshot.files.is_empty() {
            let worktree = permit.site().shown(Path::new(&change.worktree));
            self.0.save(&Change { shown: None, ..change }).await?;
            return Err(ToolError::Failed(format!("Nothing has changed in {worktree}. Make the edits there.")));
        }
        let files = name_files(&snapshot.files);
        let shown = Shown { snapshot, view: view(&change, &patch)?, at: self.0.host.now().timestamp().to_string() };
        self.0.save(&Change { shown: Some(shown), ..change }).await?;
        Ok(format!("The diff of {files} is shown, not applied. The person can say \"apply it\" or \"discard it\"."))
    }
}

fn view(change: &Change, patch: &str) -> Result<View, ToolError> {
    let start = &patch[..patch.floor_char_boundary(MOST_SHOWN_BYTES)];
    let mut shown: String = start.split_inclusive('\n').take(MOST_SHOWN_LINES).collect();
    if shown.len() < patch.len() {
        shown += &format!("\nThe rest is too long to show. All of it is in {}.patch", change.worktree);
    }
    let name = Path::new(&change.project).file_name().unwrap_or_default().display();
    View::parse("diff", &json!({ "title": format!("Change to {name}"), "patch": shown }))
        .map_err(|error| ToolError::Failed(error.to_string()))
}
