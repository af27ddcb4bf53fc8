//! Acting on a widget. A click and a phrase both end in [`plan`].

use clark_protocol::{ConversationId, Input, Refusal, WidgetId};
use clark_store::{Claim, StoreError};
use clark_widgets::{Action, Outcome};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Board, Place, Widget};
use crate::refusal;
use crate::route::{Plan, Route};

/// What the action does to the widget as it is now, with the words for it.
pub async fn acted(board: &Board, id: &WidgetId, revision: u32, action: &Value) -> Result<(Plan, String), Refusal> {
    let widget = board.get(id).await.map_err(refusal::unsaved)?;
    let widget = widget.filter(|widget| widget.revision == revision).ok_or_else(refusal::widget_changed)?;
    let action = Action::deserialize(action).map_err(|_| refusal::stale("That widget has no such action."))?;
    plan(&widget, &action).map_err(refusal::stale)
}

/// A phrase is for the focused widget, or else for the only one in sight that it fits.
pub async fn understand(board: &Board, input: &Input) -> Result<Option<Plan>, StoreError> {
    let reading = |widget: &Widget| {
        let action = widget.view.understand(&widget.state, &input.text)?;
        let refused = |why| Plan { draws_on: widget.turn.clone(), ..Route::Say(why).into() };
        Some(plan(widget, &action).map_or_else(refused, |(plan, _)| plan))
    };
    let focused = board.focused(&input.conversation).await?;
    if let Some(plan) = focused.as_ref().and_then(reading) {
        return Ok(Some(plan));
    }
    let mut others = Vec::new();
    if input.conversation == ConversationId::main() {
        others = board.store().pinned_widgets().await?;
    }
    if let Some(newest) = board.store().newest_widget(input.conversation.clone()).await? {
        others.extend(board.store().widgets_of(newest.turn).await?.into_iter().filter(|other| !other.is_pinned));
    }
    let mut plans = Vec::new();
    for other in others {
        plans.extend(board.load(other).await?.as_ref().and_then(reading));
    }
    Ok(plans.pop().filter(|_| plans.is_empty()))
}

fn plan(widget: &Widget, action: &Action) -> Result<(Plan, String), String> {
    let claim = |state| {
        let (id, revision) = (widget.id.clone(), widget.revision);
        (widget.place != Place::Live).then(|| Claim::Widget { id, revision, state: json!(state).to_string() })
    };
    let (plan, words) = match widget.view.act(&widget.state, action).map_err(|error| error.to_string())? {
        Outcome::Changed { state, said } => (Plan { claim: claim(state), ..Route::Say(said.clone()).into() }, said),
        Outcome::Submitted { state, message } => (Plan { claim: claim(state), ..Route::Model.into() }, message),
        Outcome::Call(call) => (Route::Call { tool: call.tool, arguments: call.arguments }.into(), call.words),
    };
    Ok((Plan { draws_on: widget.turn.clone(), ..plan }, words))
}
