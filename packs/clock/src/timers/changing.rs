//! The tool that pauses, resumes, lengthens, shortens and restarts timers.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use clark_language::Language;
use clark_pack::{Permit, Site, ToolError, TypedTool};
use clark_protocol::{Category, Effect, TurnId};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::timer::Timer;
use super::tools::{CUES, Choosing, LONGEST, Refusal, length_in_seconds, touches};
use super::wording;
use crate::book::Book;
use crate::schedule::Schedule;
use crate::words::given;

pub struct ChangeTimer(pub Arc<Schedule>);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Pause,
    Resume,
    Add,
    Subtract,
    Restart,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    pub action: Action,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Changing {
    #[serde(flatten)]
    pub change: Change,
    #[serde(flatten)]
    pub choosing: Choosing,
}

impl Action {
    /// Whether this timer is likelier to be meant than the others.
    pub fn suits(self, timer: &Timer) -> bool {
        match self {
            Self::Pause => timer.paused.is_none() && timer.ring.is_none(),
            Self::Resume => timer.paused.is_some(),
            Self::Subtract => timer.ring.is_none(),
            Self::Add | Self::Restart => timer.ring.is_some(),
        }
    }

    fn apply(self, timer: &mut Timer, amount: Option<Duration>, now: Timestamp, turn: &TurnId) -> Result<(), Refusal> {
        let (left, whole, was_paused) = (timer.left(now), timer.whole_length(), timer.paused.is_some());
        let (left, whole) = match (self, amount) {
            (Self::Pause | Self::Resume, _) if left.is_zero() => return Ok(()),
            (Self::Pause | Self::Resume, _) => (left, whole),
            (Self::Add | Self::Subtract, None) => return Err(Refusal::Unreadable),
            (Self::Add, Some(more)) => (left + more, if left.is_zero() { more } else { whole + more }),
            (Self::Subtract, Some(less)) if less >= left => return Err(Refusal::NotThatMuch),
            (Self::Subtract, Some(less)) => (left - less, whole.saturating_sub(less)),
            (Self::Restart, length) => {
                timer.seconds = length.map_or(timer.seconds, |length| length.as_secs());
                (timer.length(), timer.length())
            }
        };
        if left > LONGEST {
            return Err(Refusal::TooLong);
        }
        timer.run_for(left, now, turn);
        let is_paused = self == Self::Pause || (was_paused && matches!(self, Self::Add | Self::Subtract));
        (timer.changed, timer.paused) = (Some((now, whole)), is_paused.then_some(left));
        Ok(())
    }
}

#[async_trait]
impl TypedTool for ChangeTimer {
    const NAME: &'static str = "change_timer";
    const DESCRIPTION: &'static str = "Pause, resume or restart a timer, or add or subtract an amount of time.";
    const CUES: &'static str = CUES;
    type Arguments = Changing;

    fn plan(&self, _: &Changing, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(touches(Category::LocalWrite))
    }

    async fn run(&self, Changing { change, choosing }: Changing, permit: Permit) -> Result<String, ToolError> {
        let (asked, language, action) = (permit.asked(), Language::of(&permit.asked().text), change.action);
        let amount = given(&change.amount).map(|text| length_in_seconds(text, language)).transpose()?;
        let change = |book: &mut Book| {
            let (mut chosen, now) = (choosing.pick(book, |timer| action.suits(timer), language)?, book.now.timestamp());
            for timer in &mut chosen {
                let done = action.apply(timer, amount.map(Duration::from_secs), now, &asked.turn);
                done.map_err(|refusal| refusal.said_in(language))?;
                book.remove(&timer.key);
                book.timers.push(timer.clone());
            }
            Ok(wording::changed(action, &chosen, now, language))
        };
        self.0.edit(asked, change).await
    }
}
