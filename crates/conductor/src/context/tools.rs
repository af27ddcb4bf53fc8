//! Which tools the model is offered. The core always leads, in one order.

use std::collections::HashSet;
use std::sync::Weak;

use async_trait::async_trait;
use clark_agent::Capacity;
use clark_pack::{Permit, Site, Tool, ToolError, TypedTool};
use clark_protocol::{Author, Category, DataClass, Effect, Input, Message, ToolSpec};
use clark_store::StoredTurn;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Shared, words};

const NOT_IN_A_TASK: &[&str] = &[
    "ask_user",
    "ask_secret",
    "show_view",
    "start_task",
    "remember",
    "forget",
    "delete_history",
    "switch_model",
    "make_automation",
    "change_automation",
];
/// Beside the core, for a small model.
const MOST_OTHERS: usize = 8;
/// A tool stays on offer for this many turns after its use, for "and another for the eggs".
const TURNS_KEPT: usize = 2;

pub fn for_request(
    shared: &Shared,
    capacity: Capacity,
    input: &Input,
    turns: &[StoredTurn],
    steps: &[Message],
) -> Vec<ToolSpec> {
    let asked_for = steps
        .iter()
        .flat_map(Message::calls)
        .filter_map(|call| call.arguments["need"].as_str().filter(|_| call.name == MoreTools::NAME));
    // "Yes" and "the second one" are about what was asked before them.
    let followed = turns.last().filter(|last| Some(&last.input.turn) == input.grounds.follows.as_ref());
    let texts =
        [&*input.text].into_iter().chain(input.grounds.agreed_to.as_deref()).chain(followed.map(|it| &*it.input.text));
    let (said, asked_for) = (Cues::of(texts), Cues::of(asked_for));
    let used = used(turns, steps);
    let is_task = input.author == Author::Automation;
    let mut tools = choose(shared, capacity, |tool| {
        let is_used = usize::from(used.contains(&*tool.spec().name));
        100 * asked_for.shared_with(tool, &tool.spec().name) + 2 * said.shared_with(tool, "") + 3 * is_used
    });
    tools.retain(|tool| !(is_task && NOT_IN_A_TASK.contains(&&*tool.name)));
    tools
}

/// What the next request will be offered, unless its words call for more.
pub fn before_request(shared: &Shared, capacity: Capacity, turns: &[StoredTurn]) -> Vec<ToolSpec> {
    let used = used(turns, &[]);
    choose(shared, capacity, |tool| used.contains(&*tool.spec().name).into())
}

fn choose(shared: &Shared, capacity: Capacity, bearing: impl Fn(&dyn Tool) -> usize) -> Vec<ToolSpec> {
    let allowed = shared.tools.iter().filter(|tool| tool.is_for_model() && tool.class() <= capacity.sees);
    let (mut core, mut others): (Vec<_>, Vec<_>) = allowed.partition(|tool| tool.cues().is_empty());
    if capacity.is_small {
        let mut ranked: Vec<_> = others.iter().map(|tool| bearing(&***tool)).zip(0..).filter(|it| it.0 > 0).collect();
        ranked.sort_by_key(|&(bearing, _)| std::cmp::Reverse(bearing));
        ranked.truncate(MOST_OTHERS);
        ranked.sort_by_key(|&(_, index)| index);
        others = ranked.into_iter().map(|(_, index): (_, usize)| others[index]).collect();
    } else {
        core.retain(|tool| tool.spec().name != MoreTools::NAME);
    }
    core.into_iter().chain(others).map(|tool| tool.spec().clone()).collect()
}

fn used<'a>(turns: &'a [StoredTurn], steps: &'a [Message]) -> HashSet<&'a str> {
    let lately = turns.iter().rev().take(TURNS_KEPT).flat_map(|turn| &turn.messages);
    lately.chain(steps).flat_map(Message::calls).map(|call| &*call.name).collect()
}

/// The stems of some words, and of each pair of neighbours as `a_b`.
struct Cues(HashSet<String>);

impl Cues {
    fn of<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let words: Vec<_> = texts.flat_map(|text| words::all(super::opening(text))).collect();
        let stems: Vec<_> = words.iter().map(|word| words::stem(word)).collect();
        Self(stems.windows(2).map(|pair| pair.join("_")).chain(stems.iter().map(|&stem| stem.into())).collect())
    }

    /// How many of the tool's cues, and of the words of `name`, these are.
    fn shared_with(&self, tool: &dyn Tool, name: &str) -> usize {
        if self.0.is_empty() {
            return 0;
        }
        let stemmed = |cue: &str| cue.split('_').map(words::stem).collect::<Vec<_>>().join("_");
        let cues = tool.cues().split_whitespace().chain(name.split('_'));
        cues.filter(|cue| self.0.contains(&stemmed(cue))).count()
    }
}

/// A small model's way to a tool that the request's words did not bring up. The next step is planned with its call.
pub struct MoreTools(pub Weak<Shared>);

#[derive(Deserialize, JsonSchema)]
pub struct Need {
    need: String,
}

#[async_trait]
impl TypedTool for MoreTools {
    const NAME: &'static str = "more_tools";
    const DESCRIPTION: &'static str =
        "Get tools for timers, reminders, lists, memory, weather, files, pages and more. need is a few English words.";
    const CLASS: DataClass = DataClass::Public;
    type Arguments = Need;

    fn plan(&self, _: &Need, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::Read, "my tools")])
    }

    async fn run(&self, Need { need }: Need, permit: Permit) -> Result<String, ToolError> {
        let (shared, cues) = (Shared::turn_of(&self.0, &permit)?.0, Cues::of([&*need].into_iter()));
        let tools = || shared.tools.iter().filter(|tool| tool.is_for_model());
        if tools().any(|tool| cues.shared_with(&**tool, &tool.spec().name) > 0) {
            return Ok("Any that you may use for that are on offer now.".into());
        }
        let names: Vec<_> = tools().map(|tool| &*tool.spec().name).collect();
        Err(ToolError::Failed(format!("None fits. Ask for one by name: {}.", names.join(", "))))
    }
}
