//! Timers, which count down a length.

pub mod changing;
pub mod phrases;
pub mod timer;
pub mod tools;
pub mod wording;
