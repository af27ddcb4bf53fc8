//! Adding a workspace by asking for it, which the person always confirms.

use std::sync::Arc;

use async_trait::async_trait;
use clark_pack::{Permit, Site, ToolError, TypedTool, check_workspace, real};
use clark_protocol::{Author, Effect};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Preferences, failed};

pub struct Add(pub Arc<dyn Preferences>);

#[derive(Deserialize, JsonSchema)]
pub struct Folder {
    path: String,
}

#[async_trait]
impl TypedTool for Add {
    const NAME: &'static str = "add_workspace";
    const DESCRIPTION: &'static str = "Ask for leave to work in another folder.";
    const CUES: &'static str = "workspace work_in access thư_mục";
    type Arguments = Folder;

    fn plan(&self, Folder { path }: &Folder, site: &Site) -> Result<Vec<Effect>, ToolError> {
        let folder = real(&site.expand(path));
        check_workspace(&folder, &site.home).map_err(|why| ToolError::Refused(why.into()))?;
        Ok(vec![Effect::widen(format!("work in {} from now on", site.listed(&[folder])))])
    }

    async fn run(&self, Folder { path }: Folder, permit: Permit) -> Result<String, ToolError> {
        if permit.asked().author != Author::Person {
            return Err(ToolError::Refused("only the person can add a workspace".into()));
        }
        self.0.add_workspace(&real(&permit.site().expand(&path))).map_err(failed)?;
        Ok("That folder is a workspace now.".into())
    }
}
