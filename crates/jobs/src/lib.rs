//! Work that outlasts a turn: the schedule, and tasks.

mod schedule;
mod tasks;

pub use schedule::run;
pub use tasks::{Assignment, Run, Tasks, Work, Worker};
