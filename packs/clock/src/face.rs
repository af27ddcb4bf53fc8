//! The running timers, and the alarms and reminders that are near, as a widget.

use std::time::Duration;

use clark_language::Language::English;
use clark_language::{say_day, say_time};
use clark_pack::{LiveView, TypedTool};
use clark_widgets::{Button, Call, View, capitalised};
use jiff::{Timestamp, ZonedDateTime};
use serde::Serialize;
use serde_json::json;

use crate::alarms::alarm::{Alarm, Stage};
use crate::alarms::changing::{self as alarm_change, ChangeAlarm};
use crate::alarms::which::Which as WhichAlarm;
use crate::book::Book;
use crate::second_thoughts::{Snooze, Snoozing};
use crate::timers::changing::{Action, Change, ChangeTimer, Changing};
use crate::timers::timer::{Timer, Which};
use crate::timers::tools::{CancelTimer, Choosing};
use crate::{alarms, timers};

/// The shelf is for a glance. Asking lists them all.
const MOST_ALARMS: usize = 4;
const NEAR: Duration = Duration::from_hours(24);
const JUST_SET: Duration = Duration::from_mins(5);

pub fn of(Book { now, timers, mut alarms, .. }: Book) -> Option<LiveView> {
    let is_news = |alarm: &Alarm| alarm.stage != Stage::Waiting || alarm.changed + JUST_SET > now.timestamp();
    alarms.retain(|alarm| is_news(alarm) || alarm.next < now.timestamp() + NEAR);
    alarms.sort_by_key(|alarm| (alarm.ring.is_none(), !is_news(alarm)));
    alarms.truncate(MOST_ALARMS);
    alarms.sort_by_key(|alarm| alarm.next);
    let at = timers.iter().map(touched).chain(alarms.iter().map(|alarm| alarm.changed)).max()?;
    let alarms = alarms.iter().map(|alarm| row(alarm, &now)).collect();
    Some(LiveView { view: View::timers_and_alarms(timers.into_iter().map(dial).collect(), alarms), at })
}

/// One that has begun to ring is news too.
fn touched(timer: &Timer) -> Timestamp {
    match timer.changed {
        _ if timer.ring.is_some() => timer.ends,
        Some((at, _)) => at,
        None => timer.ends - timer.length(),
    }
}

fn button<T: TypedTool<Arguments: Serialize>>(
    key: &str,
    label: &str,
    arguments: T::Arguments,
    words: String,
) -> Button {
    let call = Call { tool: T::NAME.into(), arguments: json!(arguments), words };
    Button { id: format!("{key} {label}"), label: label.into(), call }
}

fn dial(timer: Timer) -> clark_widgets::Timer {
    let (key, language, ringing) = (&timer.key, timer.language, timer.ring.is_some());
    let it = timers::wording::label(&timer, language);
    let words = |english, vietnamese| language.either(format!("{english} the {it}."), format!("{vietnamese} {it}."));
    let choosing = || Choosing { which: Which::keyed(vec![key.clone()]), all: None };
    let change = |label, action, words| {
        let change = Change { action, amount: (action == Action::Add).then(|| "1 minute".into()) };
        button::<ChangeTimer>(key, label, Changing { change, choosing: choosing() }, words)
    };
    let minute = change("+1 min", Action::Add, words("Add a minute to", "Thêm một phút vào"));
    let restart = change("Restart", Action::Restart, words("Restart", "Chạy lại"));
    let mut buttons = match timer.paused {
        _ if ringing => vec![restart, minute],
        Some(_) => vec![change("Resume", Action::Resume, words("Resume", "Tiếp tục")), restart],
        None => vec![change("Pause", Action::Pause, words("Pause", "Tạm dừng")), minute],
    };
    buttons.push(button::<CancelTimer>(
        key,
        if ringing { "Stop" } else { "Cancel" },
        choosing(),
        words("Cancel", "Hủy"),
    ));
    // A view's revision is a digest of its values, so a paused timer's must stand still.
    let ends = if timer.paused.is_some() { touched(&timer) } else { timer.ends };
    let paused = timer.paused.map(|left| left.as_secs_f64().ceil() as u64);
    clark_widgets::Timer { seconds: timer.whole_length().as_secs(), name: timer.name, ends, ringing, paused, buttons }
}

fn row(alarm: &Alarm, now: &ZonedDateTime) -> clark_widgets::Alarm {
    let (key, language, next) = (&alarm.key, alarm.language, alarm.next_in(now));
    let (noun, time) = (alarms::wording::noun(Some(alarm.kind), 1, language), say_time(next.time(), language));
    let words = |english, vietnamese| {
        language.either(format!("{english} the {time} {noun}."), format!("{vietnamese} {noun} {time}."))
    };
    let change = |label, action, words| {
        button::<ChangeAlarm>(
            key,
            label,
            alarm_change::Changing::new(action, WhichAlarm::keyed(vec![key.clone()])),
            words,
        )
    };
    let cancel = |label| change(label, alarm_change::Action::Cancel, words(label, "Tắt"));
    let snooze = button::<Snooze>(
        key,
        "Snooze",
        Snoozing { duration: None, key: Some(key.clone()) },
        words("Snooze", "Báo lại"),
    );
    let day = capitalised(say_day(next.date(), now, language).trim_start_matches("on "));
    let (note, buttons) = match alarm.stage {
        Stage::Ringing => (language.either("Ringing", "Đang reo").into(), vec![snooze, cancel("Stop")]),
        Stage::Told => (language.either("Due", "Đã đến giờ").into(), vec![snooze, cancel("Dismiss")]),
        Stage::Snoozed => (language.either("Snoozed", "Báo lại").into(), vec![cancel("Cancel")]),
        Stage::Waiting if alarm.when.repeats() => {
            let skip = change("Skip", alarm_change::Action::Skip, words("Skip", "Bỏ qua"));
            (format!("{day} · {}", alarm.when.say(now, language)), vec![skip, cancel("Cancel")])
        }
        Stage::Waiting => (day, vec![cancel("Cancel")]),
    };
    let time = next.strftime(if language == English { "%-I:%M %p" } else { "%H:%M" }).to_string();
    let name = capitalised(alarm.text.as_deref().unwrap_or(noun));
    clark_widgets::Alarm { time, name, note, ringing: alarm.ring.is_some(), buttons }
}
