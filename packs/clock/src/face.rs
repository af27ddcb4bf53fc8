//! The running timers, as a widget.

use clark_language::Language::{English, Vietnamese};
use clark_language::say_duration;
use clark_pack::{LiveView, TypedTool};
use clark_widgets::{Call, View};
use serde_json::json;

use crate::timers::timer::Timer;
use crate::timers::tools::CancelTimer;

pub fn of(timers: Vec<Timer>) -> Option<LiveView> {
    // One that has begun to ring is news too.
    let at =
        timers.iter().map(|timer| if timer.ring.is_some() { timer.ends } else { timer.ends - timer.length() }).max()?;
    Some(LiveView { view: View::timers(timers.into_iter().map(face).collect()), at })
}

fn face(timer: Timer) -> clark_widgets::Timer {
    let called = timer.name.clone().unwrap_or_else(|| say_duration(timer.length(), timer.language));
    let words = match (timer.language, &timer.name) {
        (English, Some(_)) => format!("Cancel the {called} timer."),
        (English, None) => format!("Cancel the timer for {called}."),
        (Vietnamese, _) => format!("Hủy hẹn giờ {called}."),
    };
    let cancel = Call { tool: CancelTimer::NAME.into(), arguments: json!({ "keys": [timer.key] }), words };
    let (ringing, seconds) = (timer.ring.is_some(), timer.whole_length().as_secs());
    let Timer { name, ends, .. } = timer;
    clark_widgets::Timer { name, seconds, ends, ringing, cancel: Some(cancel) }
}
