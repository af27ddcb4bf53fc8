//! The timers that are running, and the alarms and reminders that are near. Only the host can fill this view.

use std::time::Duration;

use clark_language::{Language, say_duration};

use super::prelude::*;
use crate::Call;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timer {
    pub name: Option<String>,
    /// The whole length.
    pub seconds: u64,
    #[serde(with = "milliseconds")]
    pub ends: Timestamp,
    pub ringing: bool,
    /// The seconds that are left, while it stands still.
    #[serde(default)]
    pub paused: Option<u64>,
    #[serde(default)]
    pub buttons: Vec<Button>,
}

/// An alarm or a reminder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alarm {
    pub time: String,
    pub name: String,
    /// Its day, or how it repeats.
    pub note: String,
    pub ringing: bool,
    pub buttons: Vec<Button>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Button {
    /// Unlike any other in the view, and the same each time that it is drawn.
    pub id: String,
    pub label: String,
    pub call: Call,
}

/// While something rings, its last button is the one to reach for.
fn buttons(buttons: &[Button], owner: &str, ringing: bool, canvas: &Canvas) -> Markup {
    html! {
        div.v-buttons {
            @for (at, button) in buttons.iter().enumerate() {
                @if let Some(action) = canvas.action(Verb::Press { button: button.id.clone() }) {
                    button.button.primary[ringing && at + 1 == buttons.len()] type="button"
                        aria-label={ (button.label) " " (owner) } data-action=(action) { (button.label) }
                }
            }
        }
    }
}

mod milliseconds {
    use jiff::Timestamp;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(time: &Timestamp, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_i64(time.as_millisecond())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(source: D) -> Result<Timestamp, D::Error> {
        Timestamp::from_millisecond(i64::deserialize(source)?).map_err(D::Error::custom)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Timers {
    pub timers: Vec<Timer>,
    #[serde(default)]
    pub alarms: Vec<Alarm>,
}

/// All that a model may say of this view.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NoValues {}

impl Values for NoValues {
    const HINT: &'static str = "shows running timers, sets none";

    fn settle(&mut self) -> Result<(), Fault> {
        Ok(())
    }
}

fn spoken(seconds: u64) -> String {
    say_duration(Duration::from_secs(seconds), Language::English)
}

impl Timer {
    /// Rounded up, so that zero is the end.
    fn seconds_left(&self, now: Timestamp) -> u64 {
        let running = u64::try_from(self.ends.as_millisecond() - now.as_millisecond()).unwrap_or(0).div_ceil(1000);
        self.paused.unwrap_or(running)
    }

    fn clock(&self, now: Timestamp) -> String {
        let left = self.seconds_left(now);
        match (left / 3600, left / 60 % 60, left % 60) {
            (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
            (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
        }
    }

    fn label(&self) -> String {
        self.name.as_deref().map_or_else(|| spoken(self.seconds), brief)
    }

    fn standing(&self, now: Timestamp) -> String {
        match self.seconds_left(now) {
            _ if self.ringing => "ringing".to_owned(),
            0 => "finished".to_owned(),
            left if self.paused.is_some() => format!("paused with {} left", spoken(left)),
            left => format!("{} left", spoken(left)),
        }
    }

    fn draw(&self, canvas: &Canvas) -> Markup {
        let (now, ends) = (canvas.drawing.now.timestamp(), self.ends.as_millisecond());
        let share = (self.seconds_left(now) as f64 / self.seconds.max(1) as f64).min(1.0);
        let live = (canvas.is_live() && self.paused.is_none()).then_some(());
        let note = match &self.name {
            _ if self.ringing => Some("Time's up".into()),
            _ if self.paused.is_some() => Some("Paused".into()),
            Some(_) => Some(spoken(self.seconds).as_str().into()),
            None => None,
        };
        html! {
            li.v-timer.v-ringing[self.ringing].v-paused[self.paused.is_some()] data-ends=[live.map(|()| ends)]
                data-seconds=[live.map(|()| self.seconds)] {
                div.v-dial {
                    svg viewBox="0 0 100 100" aria-hidden="true" {
                        circle.v-track cx="50" cy="50" r="46" {}
                        circle.v-ring cx="50" cy="50" r="46" pathLength="1"
                            stroke-dasharray=(format!("{share:.4} 2")) {}
                    }
                    span.v-figure.v-long[self.seconds >= 3600] role="timer" data-left { (self.clock(now)) }
                }
                (entry(&self.label(), &note))
                (buttons(&self.buttons, &format!("{} timer", self.label()), self.ringing, canvas))
            }
        }
    }
}

impl Alarm {
    fn standing(&self) -> String {
        format!("{}, {}", self.time, self.note)
    }

    fn draw(&self, canvas: &Canvas) -> Markup {
        html! {
            li.v-alarm.v-ringing[self.ringing] {
                span.v-figure { (self.time) }
                (entry(&self.name, &Some(self.note.as_str().into())))
                (buttons(&self.buttons, &format!("{}, {}", brief(&self.name), self.time), self.ringing, canvas))
            }
        }
    }
}

impl Timers {
    fn is_empty(&self) -> bool {
        self.timers.is_empty() && self.alarms.is_empty()
    }
}

impl Widget for Timers {
    fn text(&self, part: &Part, now: Timestamp) -> String {
        if self.is_empty() {
            return self.summary(part, now);
        }
        let row = |it: &Timer| match it.paused {
            _ if it.ringing => vec![it.label(), "ringing".to_owned()],
            Some(_) => vec![it.label(), format!("paused at {}", it.clock(now))],
            None => vec![it.label(), it.clock(now)],
        };
        let alarms = self.alarms.iter().map(|alarm| vec![brief(&alarm.name), alarm.standing()]);
        aligned(self.timers.iter().map(row).chain(alarms), &[1])
    }

    fn summary(&self, _: &Part, now: Timestamp) -> String {
        if self.is_empty() {
            return "No timers are running.".to_owned();
        }
        let timers = self.timers.iter().map(|timer| (timer.label(), timer.standing(now)));
        let alarms = self.alarms.iter().map(|alarm| (brief(&alarm.name), alarm.standing()));
        readings(timers.chain(alarms).collect::<Vec<_>>().into_iter())
    }

    fn html(&self, _: &Part, canvas: &Canvas) -> Markup {
        html! {
            @if !self.timers.is_empty() { ul.v-timers { @for timer in &self.timers { (timer.draw(canvas)) } } }
            @if self.alarms.is_empty() {
                (when_empty(&self.timers, "No timers are running"))
            } @else {
                ul.v-alarms { @for alarm in &self.alarms { (alarm.draw(canvas)) } }
            }
        }
    }

    fn values(&self, _: &Part) -> Value {
        json!({})
    }

    fn status(&self, part: &Part, now: Timestamp) -> Option<String> {
        Some(self.text(part, now).replace('\n', "; "))
    }

    fn act(&self, _: &mut Part, verb: &Verb) -> Result<Done, ActionError> {
        let Verb::Press { button } = verb else { return Err(ActionError::NotOffered) };
        let all = self.timers.iter().map(|it| &it.buttons).chain(self.alarms.iter().map(|it| &it.buttons));
        all.flatten().find(|it| it.id == *button).map(|it| Done::Call(it.call.clone())).ok_or(ActionError::TimerGone)
    }
}
