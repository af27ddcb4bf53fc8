//! Making an automation, and asking the person first where that grants something.

use std::path::PathBuf;

use async_trait::async_trait;
use clark_language::{Language, When};
use clark_pack::{AUTOMATIONS, Lifetime, Mandate, Permit, Record, Site, ToolError, TypedTool, project_around, real};
use clark_protocol::{Category, Effect, Manner, TurnId};
use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::automation::{Action, Automation, Hook, Trigger, Watch};
use super::conditions::{self, Conditions, Day, Field};
use super::wording::{moment, plain, say};
use super::{Automations, listing, scan};

const MOST_AUTOMATIONS: usize = 100;
/// Of all the arguments. The person has to be able to read them on a card.
const MOST_BYTES: usize = 3000;
const LAST_NUMBER: &str = "last-number";

pub struct Make(pub Automations);

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Schedule,
    Timer,
    NewFile,
    ChangedFile,
    Webhook,
    Github,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Making {
    pub trigger: Kind,
    /// The schedule ("every weekday at 9"), timer's name, folder or GitHub event (issues.opened).
    pub on: Option<String>,
    /// Words to say. With neither this nor task, Clark says what happened.
    pub remind: Option<String>,
    /// A goal that stands alone.
    pub task: Option<String>,
    /// What the task may do: read, local-write (the default two), external-write, destructive, communication, media-capture.
    #[schemars(with = "Option<Vec<String>>")]
    pub allow: Option<Vec<Category>>,
    pub once: Option<bool>,
    /// Only from and until these times of day.
    pub hours: Option<Vec<String>>,
    pub days: Option<Vec<Day>>,
    /// Only file names like this.
    pub glob: Option<String>,
    /// Only a webhook body with these.
    pub fields: Option<Vec<Field>>,
}

fn wrong(sentence: &str) -> ToolError {
    ToolError::Failed(sentence.into())
}

/// A model often sends "" for what it means to leave out.
fn given(text: &Option<String>) -> Option<String> {
    text.as_deref().map(plain).filter(|text| !text.is_empty())
}

impl Making {
    fn conditions(&self) -> Result<Conditions, ToolError> {
        let hours = match self.hours.as_deref().unwrap_or_default() {
            [] => Some(None),
            [from, to] => conditions::hours(from, to).map(Some),
            _ => None,
        };
        let hours =
            hours.ok_or_else(|| wrong("The hours must be two different times of day, such as 9:00 and 17:00."))?;
        let mut days = self.days.clone().unwrap_or_default();
        days.sort();
        days.dedup();
        let all = Conditions { hours, days, glob: given(&self.glob), fields: self.fields.clone().unwrap_or_default() };
        let is_for_names = all.names().is_ok() && matches!(self.trigger, Kind::NewFile | Kind::ChangedFile);
        if all.glob.as_ref().is_some_and(|glob| !is_for_names || glob.contains('/')) {
            return Err(wrong("A glob is a pattern for the names of files in a watched folder, such as *.pdf."));
        }
        let has_body = matches!(self.trigger, Kind::Webhook | Kind::Github);
        if all.fields.iter().any(|field| !has_body || (field.equals.is_none() && field.contains.is_none())) {
            return Err(wrong("A field is for a webhook or GitHub, and needs `equals` or `contains`."));
        }
        Ok(all)
    }
}

impl Make {
    /// All but its number and who made it.
    fn draft(&self, making: &Making, site: &Site, now: &ZonedDateTime) -> Result<Automation, ToolError> {
        if json!(making).to_string().len() > MOST_BYTES {
            return Err(ToolError::Failed(format!("An automation is described in at most {MOST_BYTES} bytes.")));
        }
        let trigger = self.trigger(making, site, now)?;
        let action = match (given(&making.task), given(&making.remind)) {
            (Some(_), Some(_)) => return Err(wrong("An automation has a reminder or a task, and not both.")),
            (None, None) if making.trigger == Kind::Schedule => {
                return Err(wrong("A schedule needs a reminder or a task."));
            }
            (None, text) => Action::Remind { text: text.map(|text| text.trim_end_matches('.').into()) },
            (Some(goal), None) => {
                let allowed = making.allow.clone().filter(|allowed| !allowed.is_empty());
                let mut categories = allowed.unwrap_or(vec![Category::LocalWrite]);
                categories.push(Category::Read);
                categories.sort();
                categories.dedup();
                let mandate = Mandate { categories, words: goal.clone(), subjects: Vec::new() };
                Action::Task { goal, folder: beyond_reach(&trigger, site).unwrap_or(site.cwd.clone()), mandate }
            }
        };
        let mut automation = Automation {
            number: 0,
            is_once: if let Trigger::Schedule(when) = &trigger { !when.repeats() } else { making.once == Some(true) },
            trigger,
            conditions: making.conditions()?,
            action,
            is_vietnamese: false,
            made_by: TurnId::new(""),
            is_paused: false,
            last: None,
            next: None,
            reading: None,
            recent: Vec::new(),
            offered: None,
        };
        automation.resume(now);
        if making.trigger == Kind::Schedule && automation.next.is_none() {
            return Err(wrong("That schedule never falls within those hours and days."));
        }
        Ok(automation)
    }

    fn trigger(&self, making: &Making, site: &Site, now: &ZonedDateTime) -> Result<Trigger, ToolError> {
        let (on, hook) = (given(&making.on), || Hook::random().map_err(ToolError::because));
        Ok(match making.trigger {
            Kind::Schedule => match on.and_then(|on| When::parse(&on, now)) {
                Some(when) if when.interval().is_some_and(|interval| interval.as_secs() < 60) => {
                    return Err(wrong("An automation repeats at most once a minute."));
                }
                Some(when) => Trigger::Schedule(when),
                None => return Err(wrong("I need a time that is still to come, such as “every weekday at 9 AM”.")),
            },
            Kind::Timer => Trigger::Timer { name: on },
            Kind::NewFile | Kind::ChangedFile => {
                let folder = real(&find_folder(making.on.as_deref().unwrap_or_default().trim(), site)?);
                scan::check_folder(&folder, &self.0.0.machine).map_err(|why| ToolError::Refused(why.into()))?;
                Trigger::Folder(Watch { folder, changes: making.trigger == Kind::ChangedFile })
            }
            Kind::Webhook => Trigger::Webhook(hook()?),
            Kind::Github if on.iter().flat_map(|on| on.chars()).all(|it| matches!(it, 'a'..='z' | '_' | '.' | '2')) => {
                Trigger::Github { hook: hook()?, event: on }
            }
            Kind::Github => return Err(wrong("A GitHub event is written like push or pull_request.opened.")),
        })
    }

    /// The end of "Shall I …?", from the automation itself and not from a model's account of it.
    fn proposal(&self, automation: &Automation, making: &Making, now: &ZonedDateTime) -> String {
        let voice = self.0.voice(Language::English, now);
        // "In ten minutes" would be another time by the yes, and so another call.
        let is_moving = making.trigger == Kind::Schedule && automation.is_once;
        let cause = given(&making.on).filter(|_| is_moving).unwrap_or_else(|| voice.cause(automation));
        format!("set up an automation that acts without asking: {cause}, {}", voice.action(&automation.action))
    }
}

/// The workspace that a task would gain in order to reach the files of its watched folder.
fn beyond_reach(trigger: &Trigger, site: &Site) -> Option<PathBuf> {
    let Trigger::Folder(Watch { folder, .. }) = trigger else { return None };
    let is_inside = site.workspaces.iter().any(|workspace| folder.starts_with(workspace));
    project_around(folder, &site.home).filter(|_| !is_inside)
}

/// By its path, or by its name here, in the home folder or in a workspace.
fn find_folder(given: &str, site: &Site) -> Result<PathBuf, ToolError> {
    if given.contains(['/', '~']) {
        return Ok(site.expand(given));
    }
    let name = given.to_lowercase();
    let near = [&site.cwd, &site.home].into_iter().flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
    let is_called = |path: &PathBuf| path.file_name().is_some_and(|it| it.to_string_lossy().to_lowercase() == name);
    let found = near.map(|entry| entry.path()).find(|path| is_called(path) && path.is_dir());
    let unknown = |_| ToolError::Failed(format!("I can't tell which folder “{given}” is. Give me its path."));
    found.map_or_else(|| site.folder(Some(given)).map_err(unknown), Ok)
}

#[async_trait]
impl TypedTool for Make {
    const NAME: &'static str = "make_automation";
    const DESCRIPTION: &'static str = "From now on, remind the person or start a task when something happens.";
    const CUES: &'static str = "automation automate automatically whenever when every each daily nightly weekly hourly \
        schedule watch webhook github tự_động khi hễ mỗi hằng hàng_ngày hàng_tuần theo_dõi";
    type Arguments = Making;

    fn plan(&self, making: &Making, site: &Site) -> Result<Vec<Effect>, ToolError> {
        let now = self.0.0.host.now();
        let automation = self.draft(making, site, &now)?;
        let widens = matches!(&automation.action, Action::Task { mandate, folder, .. }
            if *folder != site.cwd || mandate.categories.iter().any(|category| category.is_risky()));
        Ok(vec![match widens {
            true => Effect::widen(self.proposal(&automation, making, &now)),
            false => Effect::new(Category::LocalWrite, "your automations"),
        }])
    }

    async fn run(&self, making: Making, permit: Permit) -> Result<String, ToolError> {
        let (this, asked, language) = (&self.0, permit.asked(), listing::language(&permit));
        let (host, now) = (&this.0.host, this.0.host.now());
        let mut automation = self.draft(&making, permit.site(), &now)?;
        let proposal = self.proposal(&automation, &making, &now);
        this.check_asker(Self::NAME, &permit, &proposal)?;
        if let Action::Task { mandate, .. } = &mut automation.action {
            if asked.manner == Manner::SpokenWithoutWake {
                permit.confirm(proposal, "speech without the wake phrase is not enough for that")?;
            }
            // A goal that the person has not seen is a model's words, which grant nothing.
            if !permit.is_approved() {
                mandate.words = permit.persons_words().join("\n");
            }
        }

        let _changing = this.0.changing.lock().await;
        let records = host.records().await?;
        let all = records.iter().filter_map(Automation::of);
        let (replaced, kept): (Vec<_>, Vec<_>) = all.partition(|it| asked.replaces.as_ref() == Some(&it.made_by));
        if kept.len() >= MOST_AUTOMATIONS {
            return Err(ToolError::Refused(format!("you have {MOST_AUTOMATIONS} automations already")));
        }
        let last = records.iter().find(|record| record.key == LAST_NUMBER).and_then(|record| record.value.as_u64());
        let number = last.unwrap_or(0) + 1;
        (automation.number, automation.made_by) = (number, asked.turn.clone());
        automation.is_vietnamese = language == Language::Vietnamese;
        let counter = Record { key: LAST_NUMBER.into(), value: json!(number), due: None, ringing: None };
        let own = [automation.record(), counter].map(|record| (AUTOMATIONS, record));
        let put = own.into_iter().chain(this.baseline(&automation).await?).collect();
        this.0.store.change_records(AUTOMATIONS, replaced.iter().map(Automation::key).collect(), put).await?;
        this.0.stirred.notify_one();

        let voice = this.voice(language, &now);
        let (cause, action) = (voice.cause(&automation), voice.action(&automation.action));
        let mut said = say!(
            language,
            "Automation {number}: {cause}, I'll {action}.",
            "Tự động hóa {number}: {cause}, tôi sẽ {action}."
        );
        if let Some(first) = automation.next.filter(|_| !automation.is_once).map(|next| moment(next, &now, language)) {
            said += &say!(language, " The first time is {first}.", " Lần đầu là {first}.");
        }
        if automation.hook().is_some() {
            said += &say!(
                language,
                " To connect it, run `clark automations hook {number}` in a terminal.",
                " Để kết nối, hãy chạy `clark automations hook {number}` trong terminal."
            );
        }
        if host.lifetime() == Lifetime::OneMessage {
            said +=
                &say!(language, " It works only while the daemon runs.", " Nó chỉ hoạt động khi Clark đang chạy nền.");
        }
        Ok(said)
    }
}
