//! Identifiers, each its own type so that one cannot stand in for another.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
        pub struct $name(String);

        impl $name {
            pub fn new(id: impl Into<String>) -> Self {
                Self(id.into())
            }

            pub fn random() -> Self {
                Self(uuid::Uuid::new_v4().to_string())
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&self.0)
            }
        }
    };
}

id! {
    /// One input and everything that answers it. The sender picks it, so that a resend is recognised.
    TurnId
}
id! {
    /// A run of messages that share a context.
    ConversationId
}
id! {
    /// Where an input came from and where its reply goes: the device, a file, an HTTP caller.
    EndpointId
}
id! {
    /// One question put to the person.
    CardId
}
id! {
    /// One instance of a view. It stays the same when its values change.
    WidgetId
}

impl ConversationId {
    /// The one running conversation, which speech and the CLI share.
    pub fn main() -> Self {
        Self::new("main")
    }
}
