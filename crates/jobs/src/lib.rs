//! Work that outlasts a turn: the schedule, tasks and automations.

mod automations;
mod schedule;
mod tasks;

pub use automations::{AutomationInfo, Automations, DELIVERIES, Delivery, HookError, MOST_HOOK_BYTES, Receipt};
pub use schedule::run;
pub use tasks::{Assignment, Run, Tasks, Work, Worker};
