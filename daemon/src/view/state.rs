//! What the orb shows, and the line beside it.

use clark_conductor::Exchange;
use clark_protocol::WidgetId;
use serde::Serialize;

use super::{Tab, html};
use crate::endpoints::device_id;
use crate::gateway::Gateway;
use crate::status::{Condition, State, Status};

#[derive(Clone, PartialEq, Serialize)]
pub struct PageState {
    orb: &'static str,
    headline: String,
    /// The request being spoken, or else more about the state.
    detail: String,
    is_caption: bool,
    is_busy: bool,
    is_muted: bool,
    /// The element id of the focused widget.
    focus: Option<String>,
    theme: String,
    /// The origin of the map tiles, which the page's policy must allow.
    tiles: String,
}

pub fn of<'a>(
    gateway: &Gateway,
    tab: &Tab,
    mut under_way: impl Iterator<Item = &'a Exchange> + Clone,
    focus: Option<&WidgetId>,
    ringing: Option<String>,
) -> PageState {
    let (nearest, holder) = (tab.nearest(gateway), gateway.endpoints.floor.watch().borrow().clone());
    let shown = holder.unwrap_or_else(|| nearest.clone());
    let status = gateway.endpoints.status_at(&shown);
    let is_answering = under_way.clone().next().is_some();
    let (orb, headline) = match status.state {
        _ if status.caption.is_none() && ringing.is_some() => ("ringing", ringing.clone().unwrap_or_default()),
        State::Speaking => ("speaking", "Speaking".into()),
        _ if under_way.any(Exchange::is_running_a_tool) => ("working", "Working".into()),
        State::Listening if status.caption.is_some() || !is_answering => ("listening", "Listening".into()),
        State::Muted => ("muted", "Muted".into()),
        State::Thinking | State::Listening => ("thinking", "Thinking".into()),
        _ if is_answering => ("thinking", "Thinking".into()),
        State::Deaf => ("failed", "I can't hear".into()),
        State::Starting => ("starting", "Getting ready".into()),
        State::Asleep => {
            ("asleep", format!("Say “{}”", capitalised(status.wake_phrase.as_deref().unwrap_or_default())))
        }
    };
    let detail = match orb {
        "ringing" if !status.muted => "Say “stop”.".into(),
        "ringing" | "muted" => "The microphone is closed.".into(),
        "failed" => cause(&status),
        _ if shown == nearest => String::new(),
        _ if shown == device_id() => "At this computer's own microphone".into(),
        _ => "In another browser tab".into(),
    };
    let settings = gateway.endpoints.config.get();
    PageState {
        orb,
        headline,
        is_caption: status.caption.is_some(),
        is_busy: is_answering
            || gateway.assistant.conductor.is_working()
            || ringing.is_some()
            || matches!(status.state, State::Thinking | State::Speaking),
        is_muted: status.muted,
        detail: status.caption.unwrap_or(detail),
        focus: focus.map(html::widget_id),
        theme: settings.theme(),
        tiles: settings.map_tiles().map(|(_, origin)| origin).unwrap_or_default(),
    }
}

/// The microphone's level, and the voice's.
pub fn levels(gateway: &Gateway, tab: &Tab) -> [u8; 2] {
    let shown = gateway.endpoints.floor.watch().borrow().clone().unwrap_or_else(|| tab.nearest(gateway));
    let present = gateway.endpoints.present.borrow();
    present.get(&shown).map(|presence| [presence.meter.microphone(), presence.meter.voice()]).unwrap_or_default()
}

fn cause(status: &Status) -> String {
    match (&status.hearing, &status.microphone) {
        (Condition::Unavailable(why), _) => html::sentence(why),
        (_, Condition::Unavailable(why)) => {
            format!("{} Or use this browser's, with the button below.", html::sentence(why))
        }
        _ => String::new(),
    }
}

pub fn capitalised(phrase: &str) -> String {
    phrase.split(' ').map(clark_widgets::capitalised).collect::<Vec<_>>().join(" ")
}
