//! What the daemon can do right now, for the terminal, `clark status` and the event stream.

use std::time::Duration;

use clark_audio::DeviceState;
use clark_voice::{Phase, Report, Stages};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

const TURNS_KEPT: usize = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    #[default]
    Starting,
    /// Waiting for the wake phrase.
    Asleep,
    Listening,
    Thinking,
    Speaking,
    Muted,
    /// There is no working microphone, or nothing to understand it with.
    Deaf,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "state", content = "detail", rename_all = "snake_case")]
pub enum Condition {
    #[default]
    Starting,
    Downloading(String),
    Ready(String),
    /// With the cause and the next step.
    Unavailable(String),
}

impl Condition {
    /// How far a download has got.
    pub fn percent(&self) -> Option<u8> {
        let Self::Downloading(detail) = self else { return None };
        detail.rsplit_once('%')?.0.rsplit(' ').next()?.parse().ok()
    }
}

/// Milliseconds from the end of the person's speech to each stage.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TurnTimes {
    pub transcribed: u32,
    pub first_words: u32,
    pub synthesised: u32,
    pub committed: u32,
    pub audible: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Status {
    pub state: State,
    /// Null for an open microphone.
    pub wake_phrase: Option<String>,
    pub muted: bool,
    pub microphone: Condition,
    pub speaker: Condition,
    pub hearing: Condition,
    pub voice: Condition,
    pub model: Condition,
    /// What has been made out of the request being spoken.
    pub caption: Option<String>,
    /// The latest spoken turns, oldest first.
    pub turns: Vec<TurnTimes>,
    #[serde(skip)]
    pub phase: Option<Phase>,
}

impl Status {
    pub fn parts(&self) -> [(&'static str, &Condition); 5] {
        let Self { microphone, speaker, hearing, voice, model, .. } = self;
        [("Microphone", microphone), ("Speaker", speaker), ("Hearing", hearing), ("Voice", voice), ("Model", model)]
    }

    /// Makes a change, and keeps `state` true to it.
    pub fn change(&mut self, change: impl FnOnce(&mut Self)) {
        change(self);
        self.state = match (self.phase, &self.hearing, &self.microphone) {
            (Some(Phase::Thinking), ..) => State::Thinking,
            (Some(Phase::Speaking), ..) => State::Speaking,
            _ if self.muted => State::Muted,
            (_, Condition::Unavailable(_), _) | (_, _, Condition::Unavailable(_)) => State::Deaf,
            (Some(Phase::Listening), Condition::Ready(_), Condition::Ready(_)) => State::Listening,
            (_, Condition::Ready(_), Condition::Ready(_)) => State::Asleep,
            _ => State::Starting,
        };
    }

    pub fn take_report(&mut self, report: Report) {
        match report {
            Report::Phase(phase) => (self.phase, self.caption) = (Some(phase), None),
            Report::Microphone(device) => self.microphone = device.into(),
            Report::Speaker(device) => self.speaker = device.into(),
            Report::Caption(text) => self.caption = Some(text),
            Report::Said(_) => {}
            Report::Timed(stages) => {
                self.turns.drain(..(self.turns.len() + 1).saturating_sub(TURNS_KEPT));
                self.turns.push(stages.into());
            }
        }
    }

    /// The state in a sentence.
    pub fn headline(&self) -> String {
        match (self.state, &self.wake_phrase, &self.caption) {
            (State::Starting, ..) => "Getting ready.".into(),
            (State::Asleep, Some(phrase), _) => format!("Ready. Say “{phrase}”."),
            (State::Listening, _, Some(caption)) => format!("Listening: {caption}"),
            (State::Asleep | State::Listening, ..) => "Listening.".into(),
            (State::Thinking, ..) => "Thinking.".into(),
            (State::Speaking, ..) => "Speaking.".into(),
            (State::Muted, ..) => "Muted. Run `clark unmute` to bring me back.".into(),
            (State::Deaf, ..) => "I can't hear; `clark doctor` says why. You can still type with `clark ask`.".into(),
        }
    }

    /// What to show for one part. A microphone that is closed on purpose is not starting.
    pub fn describe<'a>(&self, condition: &'a Condition) -> &'a str {
        match condition {
            Condition::Starting if self.muted || self.state == State::Deaf => "closed",
            Condition::Starting => "starting",
            Condition::Downloading(detail) | Condition::Ready(detail) | Condition::Unavailable(detail) => detail,
        }
    }
}

impl From<DeviceState> for Condition {
    fn from(device: DeviceState) -> Self {
        match device {
            DeviceState::Ready { name } => Self::Ready(name),
            DeviceState::Missing { why } => Self::Unavailable(why),
            DeviceState::Closed => Self::Starting,
            DeviceState::Silent => Self::Unavailable("muted by the system; unmute it in the sound settings".into()),
        }
    }
}

impl From<Stages> for TurnTimes {
    fn from(stages: Stages) -> Self {
        let ms = |time: Duration| time.as_millis() as u32;
        Self {
            transcribed: ms(stages.transcribed),
            first_words: ms(stages.first_words),
            synthesised: ms(stages.synthesised),
            committed: ms(stages.committed),
            audible: ms(stages.audible),
        }
    }
}
