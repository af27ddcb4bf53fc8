//! Pausing, resuming, running and deleting.

use async_trait::async_trait;
use clark_language::{Language, Sentence};
use clark_pack::{AUTOMATIONS, Lifetime, Permit, Site, ToolError, TypedTool};
use clark_protocol::{Category, Effect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::automation::{Automation, Occurrence};
use super::machine::Response;
use super::wording::{listed, no_such, say};
use super::{Automations, listing};
use crate::tasks::Makers;

pub struct Manage(pub Automations);

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    #[default]
    Pause,
    Resume,
    Run,
    Delete,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Managing {
    pub action: Change,
    pub number: Option<u64>,
    /// Words from its description, instead of a number.
    pub about: Option<String>,
    #[serde(default)]
    pub all: bool,
    #[serde(default)]
    #[schemars(skip)]
    pub newest: bool,
}

#[async_trait]
impl TypedTool for Manage {
    const NAME: &'static str = "change_automation";
    const DESCRIPTION: &'static str = "Pause, resume, run now or delete an automation.";
    const CUES: &'static str = listing::CUES;
    type Arguments = Managing;

    fn plan(&self, _: &Managing, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::LocalWrite, "your automations")])
    }

    async fn run(&self, managing: Managing, permit: Permit) -> Result<String, ToolError> {
        let (this, language) = (&self.0, listing::language(&permit));
        let _changing = this.0.changing.lock().await;
        let (chosen, now) = (self.choose(&managing, language).await?, this.0.host.now());
        let verb = ["pause", "resume", "run", "delete"][managing.action as usize];
        let what = match &chosen[..] {
            [only] => format!("{verb} automation {}: {}", only.number, this.voice(Language::English, &now).whole(only)),
            all => format!("{verb} {}", named(all, Language::English)),
        };
        this.check_asker(Self::NAME, &permit, &what)?;
        if managing.action == Change::Delete && chosen.len() > 1 {
            permit.confirm(what, "deleting them cannot be undone")?;
        }
        if managing.action == Change::Run && this.0.host.lifetime() == Lifetime::OneMessage {
            return Err(ToolError::Refused("automations run only in the daemon, so start it with `clark`".into()));
        }

        let which = named(&chosen, language);
        for automation in chosen {
            self.change(automation, managing.action).await?;
            this.0.stirred.notify_one();
        }
        Ok(match managing.action {
            Change::Pause => say!(language, "I paused {which}.", "Đã tạm dừng {which}."),
            Change::Resume => say!(language, "I resumed {which}.", "Đã bật lại {which}."),
            Change::Run => say!(language, "I started {which}.", "Đã bắt đầu chạy {which}."),
            Change::Delete => say!(language, "I deleted {which}.", "Đã xóa {which}."),
        })
    }
}

fn numbers(all: &[Automation], language: Language) -> String {
    listed(all.iter().map(|it| it.number.to_string()).collect(), language)
}

fn named(all: &[Automation], language: Language) -> String {
    let (numbers, count) = (numbers(all, language), all.len());
    match count {
        1 => say!(language, "automation {numbers}", "tự động hóa {numbers}"),
        ..=listing::MOST_SPOKEN => say!(language, "automations {numbers}", "các tự động hóa {numbers}"),
        _ => say!(language, "{count} automations", "{count} tự động hóa"),
    }
}

impl Manage {
    async fn choose(&self, managing: &Managing, language: Language) -> Result<Vec<Automation>, ToolError> {
        let (mut all, now) = (self.0.all().await?, self.0.0.host.now());
        let stems = |text: &str| -> Vec<String> {
            let words = text.split_whitespace().filter_map(Sentence::new).flat_map(|it| it.words().to_vec());
            words.map(|word| word.trim_end_matches('s').into()).collect()
        };
        let about = stems(managing.about.as_deref().unwrap_or_default());
        all.retain(|it| {
            let described = stems(&self.0.voice(it.language(), &now).whole(it));
            managing.number.is_none_or(|number| number == it.number) && about.iter().all(|it| described.contains(it))
        });
        if managing.newest {
            all.drain(..all.len().saturating_sub(1));
        }
        let numbers = numbers(&all, language);
        match all.len() {
            0 => Err(no_such(language)),
            2.. if !managing.all => Err(say!(
                language,
                "That could be any of automations {numbers}. Say it again with the number.",
                "Đó có thể là tự động hóa {numbers}. Hãy nói lại kèm số."
            )),
            _ => Ok(all),
        }
        .map_err(ToolError::Failed)
    }

    async fn change(&self, mut automation: Automation, change: Change) -> Result<(), ToolError> {
        let (shared, now) = (&self.0.0, self.0.0.host.now());
        match change {
            Change::Pause => {
                automation.pause();
                shared.host.change(Vec::new(), vec![automation.record()]).await?;
            }
            Change::Resume if automation.is_paused => {
                automation.resume(&now);
                let put = self.0.baseline(&automation).await?.into_iter().chain([(AUTOMATIONS, automation.record())]);
                shared.store.change_records(AUTOMATIONS, Vec::new(), put.collect()).await?;
            }
            Change::Resume => {}
            Change::Run => {
                let offered = automation.offered.clone().unwrap_or_default();
                let signal = Occurrence {
                    automation: automation.number,
                    at: now.timestamp(),
                    makers: Makers::default(),
                    ..offered
                };
                automation.ran(signal.at);
                self.0.respond(automation.clone(), &signal, Response::Act, Vec::new()).await?;
            }
            Change::Delete => shared.host.change(vec![automation.key()], Vec::new()).await?,
        }
        // Its leave ends here, for the runs under way too.
        if matches!(change, Change::Pause | Change::Delete) {
            shared.tasks.stop_runs(automation.number).await?;
        }
        Ok(())
    }
}
