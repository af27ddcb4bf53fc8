//! When only alarms and timers speak: the quiet hours of every day, and "don't disturb me".

use std::time::Duration;

use async_trait::async_trait;
use clark_pack::{Permit, Record, Site, StoreError, ToolError, TypedTool};
use clark_protocol::{Category, Effect};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::hours::{self, QuietHours};
use crate::tools::persons_language;
use crate::{Inbox, wording};

const SPELL: &str = "spell";
const LONGEST: Duration = Duration::from_hours(365 * 24);

/// A time in which the quiet hours do not decide.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Spell {
    pub from: Timestamp,
    /// None lasts until it is ended.
    pub until: Option<Timestamp>,
    pub is_quiet: bool,
}

impl Inbox {
    pub async fn is_quiet(&self) -> Result<bool, StoreError> {
        let now = self.0.host.now();
        Ok(match self.spell().await?.filter(|spell| spell.from <= now.timestamp()) {
            Some(spell) => spell.is_quiet,
            None => self.0.desk.quiet_hours().is_some_and(|hours| hours.contains(now.time())),
        })
    }

    /// One that has not ended.
    async fn spell(&self) -> Result<Option<Spell>, StoreError> {
        let spell = self.0.host.record(SPELL).await?.and_then(|record| Spell::deserialize(record.value).ok());
        Ok(spell.filter(|spell| spell.until.is_none_or(|until| until > self.now())))
    }

    async fn set_spell(&self, spell: Option<Spell>) -> Result<(), StoreError> {
        let _changing = self.0.changing.lock().await;
        let record =
            spell.map(|spell| Record { key: SPELL.into(), value: json!(spell), due: spell.until, ringing: None });
        self.0.host.change(vec![SPELL.into()], record.into_iter().collect()).await
    }

    fn spell_meant(&self, Quieting { from, until, seconds, .. }: &Quieting) -> Option<Spell> {
        let now = self.0.host.now();
        let (from, until) = match (seconds, from, until) {
            (Some(seconds), ..) => {
                let length = Some(Duration::from_secs(*seconds)).filter(|it| !it.is_zero() && *it <= LONGEST)?;
                (now.timestamp(), Some(now.timestamp() + length))
            }
            (None, None, None) => (now.timestamp(), None),
            (None, None, Some(until)) => (now.timestamp(), Some(hours::until(until, &now)?)),
            (None, Some(from), until) => {
                let spans = QuietHours::readings(from, until.as_ref()?).into_iter();
                let span = spans.min_by_key(|span| (span.length(), hours::between(now.time(), span.until)))?;
                let from = if span.contains(now.time()) { now.timestamp() } else { hours::next(span.from, &now)? };
                (from, Some(hours::next(span.until, &now)?))
            }
        };
        Some(Spell { from, until, is_quiet: true })
    }
}

pub struct SetQuiet(pub Inbox);

#[derive(Deserialize, JsonSchema)]
pub struct Quieting {
    action: Action,
    /// A time of day, such as 10 pm.
    from: Option<String>,
    until: Option<String>,
    /// For `once`, in place of times.
    seconds: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Once,
    EndNow,
    Daily,
    RemoveDaily,
    Status,
}

#[async_trait]
impl TypedTool for SetQuiet {
    const NAME: &'static str = "do_not_disturb";
    const DESCRIPTION: &'static str = "Hold notices back, once or in daily quiet hours. Alarms and timers still ring.";
    const CUES: &'static str =
        "meeting it_down quiet disturb bother interrupt notification nap peace yên_lặng yên_tĩnh làm_phiền thông_báo";
    type Arguments = Quieting;

    fn plan(&self, Quieting { action, .. }: &Quieting, _: &Site) -> Result<Vec<Effect>, ToolError> {
        let category = if *action == Action::Status { Category::Read } else { Category::LocalWrite };
        Ok(vec![Effect::new(category, "the quiet hours")])
    }

    async fn run(&self, asked: Quieting, permit: Permit) -> Result<String, ToolError> {
        let (inbox, language) = (&self.0, persons_language(&permit, "set or ask about quiet hours")?);
        let (desk, now) = (&inbox.0.desk, inbox.0.host.now());
        let unclear = || ToolError::Failed(wording::unclear_times(language).into());
        Ok(match asked.action {
            Action::Once => {
                let spell = inbox.spell_meant(&asked).ok_or_else(unclear)?;
                inbox.set_spell(Some(spell)).await?;
                format!("{} {}", wording::spell(spell, &now, language), wording::alarms_still_ring(language))
            }
            Action::EndNow => {
                let hours = desk.quiet_hours().filter(|hours| hours.contains(now.time()));
                let until = hours.and_then(|hours| hours::next(hours.until, &now));
                inbox.set_spell(until.map(|_| Spell { from: now.timestamp(), until, is_quiet: false })).await?;
                wording::quiet_ended(hours, language)
            }
            Action::Daily | Action::RemoveDaily => {
                let meant = || QuietHours::meant(asked.from.as_ref()?, asked.until.as_ref()?);
                let hours = (asked.action == Action::Daily).then(|| meant().ok_or_else(unclear)).transpose()?;
                desk.set_quiet_hours(hours).map_err(ToolError::because)?;
                // New hours undo an early end of the old ones, and turning them off means all quiet.
                if inbox.spell().await?.is_some_and(|spell| hours.is_none() || !spell.is_quiet) {
                    inbox.set_spell(None).await?;
                }
                let also = hours.map(|_| format!(" {}", wording::alarms_still_ring(language)));
                wording::daily(hours, language) + &also.unwrap_or_default()
            }
            Action::Status => {
                let spell = inbox.spell().await?.filter(|spell| spell.is_quiet);
                let spell = spell.map(|spell| wording::spell(spell, &now, language) + " ");
                spell.unwrap_or_default() + &wording::daily(desk.quiet_hours(), language)
            }
        })
    }
}
