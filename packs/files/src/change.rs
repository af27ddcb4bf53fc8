//! Writing, editing, moving and deleting.

use async_trait::async_trait;
use clark_pack::{Permit, Site, ToolError, TypedTool};
use clark_protocol::{DataClass, Effect};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::disk;
use crate::place::Place;

pub struct WriteFile;

#[derive(Deserialize, JsonSchema)]
pub struct Writing {
    path: String,
    text: String,
}

#[async_trait]
impl TypedTool for WriteFile {
    const NAME: &'static str = "write_file";
    const DESCRIPTION: &'static str = "Create or replace a file.";
    const CUES: &'static str =
        "file folder directory document txt md csv json tệp thư_mục write save create viết lưu tạo";
    const CLASS: DataClass = DataClass::Confidential;
    type Arguments = Writing;

    fn plan(&self, writing: &Writing, site: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::write(Place::file_or_new("write", &writing.path, site)?.path())])
    }

    async fn run(&self, Writing { path, text }: Writing, permit: Permit) -> Result<String, ToolError> {
        let place = Place::file_or_new("write", &path, permit.site())?;
        let written = place.work(&permit, move |dir, path| {
            // A model never sees how a file was saved, so it cannot be the one to keep that.
            let mut saved = disk::read(dir, path).unwrap_or_default();
            saved.replace_all(&text);
            disk::replace(dir, path, &saved.encode())
        });
        written.await.map(|()| format!("Wrote {}.", place.shown))
    }
}

pub struct EditFile;

#[derive(Deserialize, JsonSchema)]
pub struct Editing {
    path: String,
    old: String,
    new: String,
}

#[async_trait]
impl TypedTool for EditFile {
    const NAME: &'static str = "edit_file";
    const DESCRIPTION: &'static str = "Replace text that occurs once in a file.";
    const CUES: &'static str = "edit change replace fix correct update append typo code sửa thay";
    const CLASS: DataClass = DataClass::Confidential;
    type Arguments = Editing;

    fn plan(&self, editing: &Editing, site: &Site) -> Result<Vec<Effect>, ToolError> {
        if editing.old.is_empty() {
            return Err(ToolError::Failed(
                "The old text is empty. Give the text to replace, or use write_file.".into(),
            ));
        }
        Ok(vec![Effect::write(Place::file("edit", &editing.path, site)?.path())])
    }

    async fn run(&self, Editing { path, old, new }: Editing, permit: Permit) -> Result<String, ToolError> {
        let place = Place::file("edit", &path, permit.site())?;
        let edited = place.work(&permit, move |dir, path| {
            let mut text = disk::read(dir, path)?;
            text.replace_once(&old, &new)?;
            disk::replace(dir, path, &text.encode())
        });
        edited.await.map(|()| format!("Edited {}.", place.shown))
    }
}

pub struct MoveFile;

#[derive(Deserialize, JsonSchema)]
pub struct Moving {
    from: String,
    to: String,
}

impl Moving {
    fn ends(&self, site: &Site) -> Result<(Place, Place), ToolError> {
        let from = Place::removable("move", &self.from, site)?;
        Place::destination(&from, &self.to, site).map(|to| (from, to))
    }
}

#[async_trait]
impl TypedTool for MoveFile {
    const NAME: &'static str = "move_file";
    const DESCRIPTION: &'static str = "Move or rename a file or folder.";
    const CUES: &'static str = "move rename tidy organize organise chuyển đổi_tên";
    type Arguments = Moving;

    fn plan(&self, moving: &Moving, site: &Site) -> Result<Vec<Effect>, ToolError> {
        let (from, to) = moving.ends(site)?;
        Ok(vec![Effect::write(from.path()), Effect::write(to.path())])
    }

    async fn run(&self, moving: Moving, permit: Permit) -> Result<String, ToolError> {
        let (from, to) = moving.ends(permit.site())?;
        to.confirm(&permit)?;
        let report = format!("Moved {} to {}.", from.shown, to.shown);
        from.work(&permit, move |dir, path| disk::rename(dir, path, &to.workspace()?, &to.located.relative)).await?;
        Ok(report)
    }
}

pub struct DeleteFile;

#[derive(Deserialize, JsonSchema)]
pub struct Deleting {
    path: String,
}

#[async_trait]
impl TypedTool for DeleteFile {
    const NAME: &'static str = "delete_file";
    const DESCRIPTION: &'static str = "Delete a file or folder.";
    const CUES: &'static str = "bin erase delete remove trash rid xóa xoá";
    type Arguments = Deleting;

    fn plan(&self, deleting: &Deleting, site: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::delete(Place::removable("delete", &deleting.path, site)?.path())])
    }

    async fn run(&self, Deleting { path }: Deleting, permit: Permit) -> Result<String, ToolError> {
        let place = Place::removable("delete", &path, permit.site())?;
        place.work(&permit, disk::remove).await.map(|()| format!("Deleted {}.", place.shown))
    }
}
