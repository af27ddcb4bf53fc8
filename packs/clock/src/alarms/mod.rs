//! Alarms and reminders, which wait for a time. An alarm rings; a reminder is told once.

pub mod alarm;
pub mod changing;
pub mod phrases;
pub mod reminding;
pub mod setting;
pub mod which;
pub mod wording;
