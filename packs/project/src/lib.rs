//! Code changes in a separate git worktree. The model works there; only the person brings the result in.

mod change;
mod drafting;
mod git;
mod settling;

use std::sync::{Arc, LazyLock};

use async_trait::async_trait;
use clark_language::{Grammar, Sentence};
use clark_pack::{Host, LiveView, Pack, Phrase, StoreError, Tool, TypedTool, tool};
use serde_json::{Value, json};

use change::Desk;
use drafting::{BeginChange, ShowChange};
use settling::{ApplyChange, DiscardChange};

pub const NAME: &str = "project";

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(&[include_str!("phrases.grammar")]));

pub struct Project(Arc<Desk>);

impl Project {
    pub fn new(host: Host) -> Self {
        Self(Arc::new(Desk::new(host)))
    }
}

#[async_trait]
impl Pack for Project {
    fn name(&self) -> &'static str {
        NAME
    }

    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        let desk = || self.0.clone();
        vec![
            tool(BeginChange(desk())),
            tool(ShowChange(desk())),
            tool(ApplyChange(desk())),
            tool(DiscardChange(desk())),
        ]
    }

    async fn phrase(&self, sentence: &str, _asked: Option<&Value>) -> Option<Phrase> {
        let sentence = Sentence::new(sentence)?.without_fillers();
        let rule = ["apply", "discard"].into_iter().find(|rule| GRAMMAR.accepts(rule, &sentence))?;
        let change = self.0.open().await.ok()??;
        Some(if rule == "apply" {
            // The call names what was on show, so that its plan, and any approval, are bound to just that.
            let snapshot = change.shown.map(|shown| shown.snapshot);
            Phrase::Call {
                tool: ApplyChange::NAME,
                arguments: json!({ "project": change.project, "snapshot": snapshot }),
            }
        } else {
            Phrase::Call { tool: DiscardChange::NAME, arguments: json!({}) }
        })
    }

    async fn live_view(&self) -> Result<Option<LiveView>, StoreError> {
        let shown = self.0.open().await?.and_then(|change| change.shown);
        Ok(shown.map(|shown| LiveView { view: shown.view, at: shown.at.parse().unwrap_or_default() }))
    }
}
