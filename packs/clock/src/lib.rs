//! The time, the date and timers.
