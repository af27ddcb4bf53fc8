//! The model loop, and two back ends behind one trait: any OpenAI-compatible server, and a GGUF
//! file run in this process. Knows nothing of storage or policy.

mod chat;
mod converse;
mod embedded;
mod error;
mod fit;
mod limited;
mod markup;
mod model;
mod server;
#[cfg(test)]
mod tests;

pub use converse::{Owed, Turn, converse};
pub use embedded::EmbeddedModel;
pub use error::ModelError;
pub use fit::{BYTES_A_TOKEN, contents};
pub use limited::Limited;
pub use model::{Capacity, Instructions, Model, Output, Priority, Request};
pub use server::ServerModel;
