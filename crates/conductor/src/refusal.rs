//! Why an input was not taken.

use clark_protocol::{Refusal, RefusalCause};
use clark_store::StoreError;

pub fn stale(reason: impl Into<String>) -> Refusal {
    Refusal { cause: RefusalCause::Stale, reason: reason.into() }
}

pub fn card_closed() -> Refusal {
    stale("That question has already been answered, or has expired.")
}

pub fn widget_changed() -> Refusal {
    stale("That has changed since you saw it, so I did nothing. Look again, and repeat it if you still want to.")
}

pub fn unsaved(error: StoreError) -> Refusal {
    let reason =
        format!("I couldn't save that message, so I did nothing with it: {error}. Check the disk's free space.");
    Refusal { cause: RefusalCause::Unavailable, reason }
}
