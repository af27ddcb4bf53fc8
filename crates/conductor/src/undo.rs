//! "Undo that". Only the person's own phrase reaches it.

use std::sync::Weak;

use async_trait::async_trait;
use clark_pack::{Nothing, Permit, Site, ToolError, TypedTool};
use clark_protocol::{Author, Category, Effect};
use clark_undo::Undone;
use jiff::Timestamp;

use crate::Shared;

pub struct Undo(pub Weak<Shared>);

#[async_trait]
impl TypedTool for Undo {
    const NAME: &'static str = "undo";
    const DESCRIPTION: &'static str = "Restore what the last request changed.";
    const FOR_MODEL: bool = false;
    type Arguments = Nothing;

    fn plan(&self, _: &Nothing, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::LocalWrite, "the last change")])
    }

    async fn run(&self, _: Nothing, permit: Permit) -> Result<String, ToolError> {
        if permit.asked().author != Author::Person {
            return Err(ToolError::Refused("only the person can undo".into()));
        }
        let machine = Shared::turn_of(&self.0, &permit)?.0.gate.machine.clone();
        let undone = tokio::task::spawn_blocking(move || machine.undo.undo(Timestamp::now())).await;
        let Some(undone) = undone.map_err(ToolError::because)?.map_err(ToolError::because)? else {
            return Ok("There is nothing from the last day to undo.".into());
        };
        Ok(report(&undone, permit.site()))
    }
}

fn report(Undone { restored, irreversible, changed_since, kept_in }: &Undone, site: &Site) -> String {
    let mut sentences = Vec::new();
    if !restored.is_empty() {
        sentences.push(format!("I've undone this: {}.", restored.join("; ")));
    }
    if !irreversible.is_empty() {
        sentences.push(format!("This can't be undone: {}.", irreversible.join("; ")));
    }
    if let [first, others @ ..] = &changed_since[..] {
        let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        sentences.push(format!("I left {}{more} alone, because of newer changes.", site.shown(first)));
        sentences.extend(kept_in.iter().map(|folder| format!("The earlier copies are in `{}`.", folder.display())));
    }
    if sentences.is_empty() { "That had changed nothing.".into() } else { sentences.join(" ") }
}
