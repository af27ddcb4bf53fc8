//! The one durable schedule.
