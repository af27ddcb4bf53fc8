//! What an endpoint sends to the conductor.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{ConversationId, EndpointId, Gesture, TurnId};

/// The longest message that Clark accepts: about thirty pages.
pub const MAX_INPUT_BYTES: usize = 100_000;

/// Whose words these are. Only the person's words can grant anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    Person,
    Program,
    Automation,
    Peer,
    /// Clark's own fixed words, and the results of tools.
    Host,
    Model,
}

/// How the words arrived. Speech can be misheard, and without the wake phrase it may not be meant for Clark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Manner {
    Typed,
    SpokenWithWake,
    SpokenWithoutWake,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Input {
    pub turn: TurnId,
    pub conversation: ConversationId,
    pub endpoint: EndpointId,
    pub author: Author,
    pub manner: Manner,
    pub text: String,
    /// The turn that was committed before the person had finished. This text holds both halves.
    pub replaces: Option<TurnId>,
    /// For the model: the contents of what the text refers to.
    pub notes: Vec<String>,
    /// The click that the text puts into words.
    pub gesture: Option<Box<Gesture>>,
    pub grounds: Box<Grounds>,
}

/// What a request stands on, beside its own words. Only the host sets these.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Grounds {
    /// Where the person ran `clark ask`.
    pub folder: Option<String>,
    /// The turn whose request this carries on, so that the words of that one still count.
    pub follows: Option<TurnId>,
    /// For a plain yes: the question that the person had just heard.
    pub agreed_to: Option<String>,
}

impl Input {
    /// Whether it may change what is shown in its conversation. The running one is the person's.
    pub fn owns_screen(&self) -> bool {
        self.author == Author::Person || self.conversation != ConversationId::main()
    }

    /// A new turn in the running conversation.
    pub fn typed(endpoint: EndpointId, author: Author, text: impl Into<String>) -> Self {
        Self {
            turn: TurnId::random(),
            conversation: ConversationId::main(),
            endpoint,
            author,
            manner: Manner::Typed,
            text: text.into(),
            replaces: None,
            notes: Vec::new(),
            gesture: None,
            grounds: Box::default(),
        }
    }
}

/// Counts the drafts of one turn. A reply to an older one is stale.
pub type Revision = u32;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// A guess at the whole request, replacing any earlier draft of the turn. Work may start on it, but
    /// nothing is stored and no tool runs.
    Draft { input: Input, revision: Revision },
    /// The latest draft is the request.
    Commit { turn: TurnId },
    /// The draft was wrong: forget it.
    Withdraw { turn: TurnId },
    /// The reply was cut short, and the person heard this many bytes of its text.
    Heard { turn: TurnId, offset: usize },
    /// The same, by a new request. That one decides what becomes of any work under way.
    TalkedOver { turn: TurnId, offset: usize },
}

impl Command {
    /// Typing is a draft committed at once.
    pub fn at_once(input: Input) -> [Self; 2] {
        let turn = input.turn.clone();
        [Self::Draft { input, revision: 0 }, Self::Commit { turn }]
    }
}
