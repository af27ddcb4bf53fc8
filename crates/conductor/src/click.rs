//! Clicks. One that answers, asks or acts becomes an [`Input`] like any other; sorting and paging leave no turn.

use clark_protocol::{Author, EndpointId, Gesture, Input, Refusal, Reply, TurnId};
use clark_store::Claim;
use futures::StreamExt;

use crate::route::{Plan, Route};
use crate::{Conductor, board, cards, refusal};

/// Where a widget's action comes from, when it becomes a turn.
pub const WIDGET_ENDPOINT: &str = "widget";

impl Conductor {
    /// Returns once the click has been taken. Any reply goes on by itself.
    pub async fn click(&self, endpoint: EndpointId, gesture: Gesture) -> Result<(), Refusal> {
        let shared = &self.0;
        let mut input = Input { gesture: Some(gesture.clone().into()), ..Input::typed(endpoint, Author::Person, "") };
        input.text = match gesture {
            Gesture::Answer { card, answer } => {
                cards::answer_in_words(&cards::clicked(shared, &input, &card, &answer).await?.card, &answer)
            }
            Gesture::Act { widget, revision, action } => {
                match board::acted(&shared.board, &widget, revision, &action).await? {
                    (Plan { route: Route::Say(_), claim: Some(Claim::Widget { id, state, .. }), .. }, _) => {
                        let change = shared.surroundings.store.change_widget(id, revision, state);
                        let is_first = change.await.map_err(refusal::unsaved)?;
                        shared.board.turn_to(widget);
                        return if is_first { Ok(()) } else { Err(refusal::widget_changed()) };
                    }
                    (_, words) => {
                        // The second click of two is then a repeat of the first.
                        input.turn = TurnId::new(format!("{widget}@{revision}:{}", board::digest(&action)));
                        input.endpoint = EndpointId::new(WIDGET_ENDPOINT);
                        words
                    }
                }
            }
        };
        match self.connect().ask(input).await.next().await {
            Some(Reply::Refused(refusal)) => Err(refusal),
            _ => Ok(()),
        }
    }
}
