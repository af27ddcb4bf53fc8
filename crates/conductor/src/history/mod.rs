//! Searching and deleting what has been said.

mod delete;
mod search;
mod span;

use std::sync::{Arc, LazyLock, Weak};

use async_trait::async_trait;
use clark_language::{Grammar, Sentence};
use clark_pack::{Ability, Pack, Phrase, Tool, TypedTool, tool};
use serde_json::{Value, json};

use delete::DeleteHistory;
pub use search::{SearchHistory, search_for};

use crate::{Shared, words};

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(&[include_str!("phrases.grammar")]));

const NAME: &str = "history";

pub struct History(pub Weak<Shared>);

#[async_trait]
impl Pack for History {
    fn name(&self) -> &'static str {
        NAME
    }

    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        vec![tool(SearchHistory(self.0.clone())), tool(DeleteHistory(self.0.clone()))]
    }

    fn abilities(&self) -> &'static [Ability] {
        &[Ability {
            english: ["History", "What did I say about the boiler last week?"],
            vietnamese: ["Lịch sử", "Tuần trước tôi đã nói gì về máy giặt?"],
        }]
    }

    async fn phrase(&self, sentence: &str, _: Option<&Value>) -> Option<Phrase> {
        let sentence = Sentence::new(sentence)?.without_fillers();
        let delete = |all| Some(Phrase::Call { tool: DeleteHistory::NAME, arguments: json!({ "all": all }) });
        if GRAMMAR.accepts("delete_current", &sentence) {
            return delete(false);
        }
        if GRAMMAR.accepts("delete_all", &sentence) {
            return delete(true);
        }
        let found = GRAMMAR.read("search", &sentence)?;
        let (about, when) = (found.get("topic"), found.get("span"));
        let now = self.0.upgrade()?.surroundings.clock.now();
        // "What did I say about that?" needs the model, to know what "that" is.
        let is_vague = about.as_ref().is_some_and(|about| words::telling(about).is_empty());
        if is_vague || when.as_ref().is_some_and(|when| span::parse(when, &now).is_none()) {
            return None;
        }
        let by =
            if found.has("yours") { Some("clark") } else { (found.has("mine") || about.is_none()).then_some("person") };
        Some(Phrase::Call { tool: SearchHistory::NAME, arguments: json!({ "about": about, "when": when, "by": by }) })
    }
}
