//! Questions that the host puts to the person, and what they do on a screen.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::{CardId, WidgetId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CardKind {
    Single,
    Multiple,
    Confirm,
    Text,
    /// The host's own: leave for one call.
    Approval,
    /// The host's own: a secret, which is entered on the card and is never part of a message.
    Secret,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Card {
    pub id: CardId,
    pub kind: CardKind,
    pub question: String,
    /// Empty unless the kind is `single` or `multiple`.
    pub options: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CardAnswer {
    /// Places in `options`, from 0.
    Options(Vec<usize>),
    Yes,
    No,
    Text(String),
    /// The person does not want to answer.
    Dismissed,
}

/// A click. It names its target, so there are no words to interpret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Gesture {
    Answer { card: CardId, answer: CardAnswer },
    Act { widget: WidgetId, revision: u32, action: Value },
}
