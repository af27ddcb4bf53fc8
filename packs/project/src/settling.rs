//! The person's tools: applying the change and discarding it.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use clark_language::Language::{self, English, Vietnamese};
use clark_pack::{Nothing, Permit, Site, ToolError, TypedTool};
use clark_protocol::{Author, Category, Effect};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::change::{Change, Desk, Snapshot, name_files};

async fn persons_change(desk: &Desk, permit: &Permit) -> Result<(Change, Language), ToolError> {
    if permit.asked().author != Author::Person {
        return Err(ToolError::Refused("only the person can apply or discard a change".into()));
    }
    let change = desk.open().await?.ok_or_else(|| ToolError::Failed("No change is open.".into()))?;
    Ok((change, Language::of(&permit.asked().text)))
}

pub struct ApplyChange(pub Arc<Desk>);

#[derive(Deserialize, JsonSchema)]
pub struct Applying {
    project: String,
    snapshot: Option<Snapshot>,
}

#[async_trait]
impl TypedTool for ApplyChange {
    const NAME: &'static str = "apply_change";
    const DESCRIPTION: &'static str = "Bring the change that was shown into the project.";
    const FOR_MODEL: bool = false;
    const RUNS_COMMANDS: bool = true;
    type Arguments = Applying;

    fn plan(&self, Applying { project, snapshot }: &Applying, site: &Site) -> Result<Vec<Effect>, ToolError> {
        let unseen = || ToolError::Failed("You haven't seen the change yet. Ask me to show it first.".into());
        let write = |file| Ok(Effect::write(site.locate_entry(&Path::new(project).join(file).to_string_lossy())?.path));
        snapshot.as_ref().ok_or_else(unseen)?.files.iter().map(write).collect()
    }

    async fn run(&self, applying: Applying, permit: Permit) -> Result<String, ToolError> {
        let _busy = self.0.occupy().await;
        let (change, language) = persons_change(&self.0, &permit).await?;
        let shown = change.shown.as_ref().map(|shown| &shown.snapshot);
        let Some(snapshot) =
            shown.filter(|_| shown == applying.snapshot.as_ref() && change.project == applying.project)
        else {
            return Err(ToolError::Refused("the change on show is no longer the one that you asked for".into()));
        };
        let conflicts = change.apply(snapshot, &permit).await?;
        if !conflicts.is_empty() {
            let files = name_files(&conflicts);
            return Err(ToolError::Failed(match language {
                English => format!("The change conflicts with your edits in {files}, so I changed nothing."),
                Vietnamese => format!("Thay đổi xung đột với phần bạn đã sửa trong {files}, nên tôi chưa đổi gì."),
            }));
        }
        let has_later_edits = change.snapshot(&permit).await.is_ok_and(|(now, _)| now != *snapshot);
        self.0.close().await?;
        let files = name_files(&snapshot.files);
        let applied = match (language, has_later_edits) {
            (English, false) => format!("Applied the change to {files}."),
            (English, true) => format!("Applied the change to {files}, without the edits made after I showed it."),
            (Vietnamese, false) => format!("Đã áp dụng thay đổi cho {files}."),
            (Vietnamese, true) => format!("Đã áp dụng thay đổi cho {files}, trừ phần sửa sau khi hiển thị."),
        };
        // The change is in, so a folder left behind does not make this a failure.
        Ok(match change.remove(&permit).await {
            Ok(()) => applied,
            Err(error) => format!("{applied} {error}"),
        })
    }
}

pub struct DiscardChange(pub Arc<Desk>);

#[async_trait]
impl TypedTool for DiscardChange {
    const NAME: &'static str = "discard_change";
    const DESCRIPTION: &'static str = "Drop the open change.";
    const FOR_MODEL: bool = false;
    const RUNS_COMMANDS: bool = true;
    type Arguments = Nothing;

    fn plan(&self, _: &Nothing, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::LocalWrite, "discarding the open change")])
    }

    async fn run(&self, _: Nothing, permit: Permit) -> Result<String, ToolError> {
        let _busy = self.0.occupy().await;
        let (change, language) = persons_change(&self.0, &permit).await?;
        // Closed first, so that a folder which cannot be removed does not block every later change.
        self.0.close().await?;
        change.remove(&permit).await?;
        Ok(match language {
            English => "Discarded the change. Your files are as they were.",
            Vietnamese => "Đã bỏ thay đổi. Các tệp của bạn vẫn như cũ.",
        }
        .into())
    }
}
