//! The timers that are running. Only the host can fill this view.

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
    /// What its button does. With none it has no button.
    pub cancel: Option<Call>,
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
        u64::try_from(self.ends.as_millisecond() - now.as_millisecond()).unwrap_or(0).div_ceil(1000)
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
            left => format!("{} left", spoken(left)),
        }
    }

    fn draw(&self, canvas: &Canvas) -> Markup {
        let (now, ends) = (canvas.drawing.now.timestamp(), self.ends.as_millisecond());
        let share = (self.seconds_left(now) as f64 / self.seconds.max(1) as f64).min(1.0);
        let cancel = self.cancel.as_ref().and_then(|_| canvas.action(Verb::Cancel { name: self.name.clone(), ends }));
        let (verb, live) = (if self.ringing { "Stop" } else { "Cancel" }, canvas.is_live().then_some(()));
        let note = match &self.name {
            _ if self.ringing => Some("Time's up".into()),
            Some(_) => Some(spoken(self.seconds).as_str().into()),
            None => None,
        };
        html! {
            li.v-timer.v-ringing[self.ringing] data-ends=[live.map(|()| ends)]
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
                @if let Some(action) = cancel {
                    button.button.primary[self.ringing] type="button" aria-label={ (verb) " " (self.label()) " timer" }
                        data-action=(action) { (verb) }
                }
            }
        }
    }
}

impl Widget for Timers {
    fn text(&self, part: &Part, now: Timestamp) -> String {
        if self.timers.is_empty() {
            return self.summary(part, now);
        }
        let row = |it: &Timer| vec![it.label(), if it.ringing { "ringing".to_owned() } else { it.clock(now) }];
        aligned(self.timers.iter().map(row), &[1])
    }

    fn summary(&self, _: &Part, now: Timestamp) -> String {
        if self.timers.is_empty() {
            return "No timers are running.".to_owned();
        }
        readings(self.timers.iter().map(|timer| (timer.label(), timer.standing(now))))
    }

    fn html(&self, _: &Part, canvas: &Canvas) -> Markup {
        html! {
            ul.v-timers { @for timer in &self.timers { (timer.draw(canvas)) } }
            (when_empty(&self.timers, "No timers are running"))
        }
    }

    fn values(&self, _: &Part) -> Value {
        json!({})
    }

    fn status(&self, part: &Part, now: Timestamp) -> Option<String> {
        Some(self.text(part, now).replace('\n', "; "))
    }

    fn act(&self, _: &mut Part, verb: &Verb) -> Result<Done, ActionError> {
        let Verb::Cancel { name, ends } = verb else { return Err(ActionError::NotOffered) };
        let timer = self.timers.iter().find(|timer| timer.name == *name && timer.ends.as_millisecond() == *ends);
        timer.ok_or(ActionError::TimerGone)?.cancel.clone().map(Done::Call).ok_or(ActionError::NotOffered)
    }
}
