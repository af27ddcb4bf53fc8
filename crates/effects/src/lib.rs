//! The one gate for effects. A tool runs only with a [`Permit`], which only the gate can make.

mod changes;
mod confine;
mod gate;
mod guardrail;
mod instructing;
mod machine;
mod oversight;
mod permit;
mod site;
mod tool;

pub use clark_policy::{Mandate, Mode, Rules, Script, Verdict, Words, asked_categories};
pub use clark_sandbox::{Ending, Finished, Terminal};
pub use gate::{Approval, Asking, Evidence, Gate, Limits};
pub use guardrail::{Case, Judge, Opinion};
pub use machine::Machine;
pub use oversight::{Overseer, Reach};
pub use permit::Permit;
pub use site::{Located, Site, check_workspace, project_around, real};
pub use tool::{Tool, ToolError};
