//! Classifying a command into effects, and deciding them. Pure: a command is parsed, never run.
//!
//! What is known of programs, of risky deeds and of the two languages is in the tables under `data/`.

mod decide;
mod deeds;
mod describe;
mod mandate;
mod needs;
mod places;
mod shell;
mod words;

pub use decide::{Decision, Mode, Rules, Situation, Verdict, categories, decide};
pub use describe::describe;
pub use mandate::Mandate;
pub use needs::{Needs, needs};
pub use places::{Bounds, CREDENTIALS, is_instructing};
pub use shell::{Script, classify};
pub use words::{Words, asked_categories};
