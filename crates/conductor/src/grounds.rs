//! What a request stands on beside its own words: a folder, an earlier request, a question that it agrees to.

use clark_language::{Asked, Response, respond};
use clark_protocol::{AnsweredBy, Author, Input, Message};
use clark_store::{StoreError, StoredTurn};
use jiff::SignedDuration;

use crate::arrival::{self, Arrival};
use crate::route::{Plan, Route};
use crate::{Shared, context};

/// How long "here" goes on meaning the folder of the last `clark ask`, between one message and the next.
const FOLDER_LASTS: SignedDuration = SignedDuration::from_hours(1);

/// The input as it is stored and acted on.
pub async fn request(shared: &Shared, input: &Input, plan: &Plan) -> Result<Input, StoreError> {
    let mut request = input.clone();
    request.notes.extend_from_slice(&plan.notes);
    let store = &shared.surroundings.store;
    let grounds = &mut request.grounds;
    (grounds.follows, grounds.agreed_to) = (grounds.follows.take().or(plan.follows.clone()), plan.agreed_to.clone());
    if let Some(followed) = grounds.follows.clone() {
        grounds.folder = store.turn(followed).await?.and_then(|stored| stored.input.grounds.folder);
    } else if grounds.folder.is_none() && input.author == Author::Person {
        let last = store
            .current_turns(input.conversation.clone(), 4)
            .await?
            .into_iter()
            .rfind(|it| it.input.author == Author::Person);
        grounds.folder = last
            .filter(|last| shared.now().duration_since(last.at) < FOLDER_LASTS)
            .and_then(|it| it.input.grounds.folder);
    }
    Ok(request)
}

/// For words that go to the model.
pub fn for_model(shared: &Shared, input: &Input, previous: Option<&StoredTurn>) -> Plan {
    let plan = Plan::from(Route::Model);
    let under_way = shared.under_way_before(input).into_iter().find(|turn| turn.input.author == input.author);
    if let Some(turn) = under_way.filter(|_| arrival::of(&input.text) == Arrival::Steers) {
        return Plan { follows: Some(turn.input.turn.clone()), notes: vec![arrival::STEERING_NOTE.into()], ..plan };
    }
    let Some(previous) = previous else { return plan };
    let agreed_to = proposal(previous).filter(|_| respond(&Asked::YesOrNo, &input.text) == Response::Yes);
    let was_cut =
        previous.answered_by != Some(AnsweredBy::Model) || previous.messages.iter().any(|it| it.heard.is_some());
    let carries_on = agreed_to.is_some() || (was_cut && arrival::is_going_on(&input.text));
    Plan { follows: carries_on.then(|| previous.input.turn.clone()), agreed_to, ..plan }
}

/// The question with which a reply ended, as far as it was heard. Whatever it quoted before that proposes nothing.
fn proposal(turn: &StoredTurn) -> Option<String> {
    let heard: String =
        turn.messages[1..].iter().cloned().filter_map(context::as_heard).map(|it| Message::text(&it)).collect();
    let asked = heard.trim_end().strip_suffix('?')?;
    let start = [". ", "! ", "? ", "\n"].iter().filter_map(|end| Some(asked.rfind(end)? + end.len())).max();
    Some(format!("{}?", &asked[start.unwrap_or(0)..]))
}
