//! The wall clock, supplied so that it can be set.

use std::sync::{Mutex, PoisonError};

use jiff::ZonedDateTime;

pub trait WallClock: Send + Sync {
    /// The time in the person's zone.
    fn now(&self) -> ZonedDateTime;
}

pub struct SystemClock;

impl WallClock for SystemClock {
    fn now(&self) -> ZonedDateTime {
        ZonedDateTime::now()
    }
}

/// Stands still until it is set. For testing packs.
pub struct ManualClock(Mutex<ZonedDateTime>);

impl ManualClock {
    pub fn new(now: ZonedDateTime) -> Self {
        Self(Mutex::new(now))
    }

    pub fn set(&self, now: ZonedDateTime) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = now;
    }
}

impl WallClock for ManualClock {
    fn now(&self) -> ZonedDateTime {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
