//! The automations as the person, a model and a program see them: never with a secret or a payload.

use async_trait::async_trait;
use clark_language::Language;
use clark_pack::{Permit, Site, StoreError, ToolError, TypedTool};
use clark_protocol::{Category, Effect};
use clark_widgets::{View, capitalised};
use jiff::{Timestamp, ZonedDateTime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Automations;
use super::automation::{Action, Automation, Trigger};
use super::wording::{Voice, moment, no_such, say};

pub const MOST_SPOKEN: usize = 5;
pub const CUES: &str = "automation automate webhook tự_động";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AutomationInfo {
    pub number: u64,
    /// The trigger and its conditions, in words.
    pub when: String,
    /// The reminder or the task, in words.
    pub then: String,
    /// What its task may do. A reminder has none.
    pub categories: Vec<Category>,
    pub paused: bool,
    pub last_run: Option<Timestamp>,
    pub next_run: Option<Timestamp>,
    /// The path at which its webhook is called.
    pub hook: Option<String>,
}

impl Automations {
    pub async fn list(&self) -> Result<Vec<AutomationInfo>, StoreError> {
        let now = self.0.host.now();
        let voice = self.voice(Language::English, &now);
        let info = |automation: Automation| AutomationInfo {
            number: automation.number,
            when: voice.cause(&automation),
            then: voice.action(&automation.action),
            hook: automation.hook().map(|hook| format!("/hooks/{}", hook.id)),
            categories: if let Action::Task { mandate, .. } = automation.action {
                mandate.categories
            } else {
                Vec::new()
            },
            paused: automation.is_paused,
            last_run: automation.last,
            next_run: automation.next,
        };
        Ok(self.all().await?.into_iter().map(info).collect())
    }

    pub(super) fn voice<'a>(&'a self, language: Language, now: &'a ZonedDateTime) -> Voice<'a> {
        Voice { language, now, home: &self.0.machine.home }
    }

    fn show(&self, all: &[Automation], language: Language, permit: &Permit) {
        let now = self.0.host.now();
        let voice = self.voice(language, &now);
        // One column of prose, so that it fits a phone.
        let row = |it: &Automation| {
            json!([it.number.to_string(), format!("{}. {}", capitalised(&voice.whole(it)), runs(it, language, &now))])
        };
        let (title, columns) = match language {
            Language::English => ("Automations", ["#", "What it does"]),
            Language::Vietnamese => ("Tự động hóa", ["#", "Làm gì"]),
        };
        let values = json!({ "title": title, "columns": columns, "rows": all.iter().map(row).collect::<Vec<_>>() });
        if let Ok(view) = View::parse("table", &values) {
            self.0.host.show(permit, view);
        }
    }
}

/// When it last ran, and when it will.
fn runs(it: &Automation, language: Language, now: &ZonedDateTime) -> String {
    let last = match it.last.map(|last| moment(last, now, language)) {
        Some(last) => say!(language, "It last ran {last}.", "Lần trước là {last}."),
        None => say!(language, "It has not run yet.", "Chưa chạy lần nào."),
    };
    match (it.next.map(|next| moment(next, now, language)), &it.trigger) {
        _ if it.is_paused => say!(language, "{last} It is paused.", "{last} Đang tạm dừng."),
        (Some(next), _) => say!(language, "{last} The next time is {next}.", "{last} Lần tới là {next}."),
        (None, Trigger::Schedule(_)) => say!(language, "Its time has passed.", "Đã lỡ giờ chạy."),
        (None, Trigger::Folder(watch)) if watch.folder.read_dir().is_err() => {
            say!(language, "{last} Its folder is missing.", "{last} Không thấy thư mục của nó.")
        }
        (None, _) => last,
    }
}

/// Of the request, and not of the yes that may have followed it.
pub fn language(permit: &Permit) -> Language {
    Language::of(permit.persons_words().first().unwrap_or(&permit.asked().text.as_str()))
}

pub struct List(pub Automations);

#[derive(Deserialize, JsonSchema)]
pub struct Page {
    /// The first number to read out.
    from: Option<u64>,
    /// Only this one, with its last and next runs.
    number: Option<u64>,
}

#[async_trait]
impl TypedTool for List {
    const NAME: &'static str = "list_automations";
    const DESCRIPTION: &'static str = "List automations.";
    const CUES: &'static str = CUES;
    type Arguments = Page;

    fn plan(&self, _: &Page, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::Read, "your automations")])
    }

    async fn run(&self, Page { from, number }: Page, permit: Permit) -> Result<String, ToolError> {
        let (all, language, now) = (self.0.all().await?, language(&permit), self.0.0.host.now());
        if all.is_empty() {
            return Ok(say!(language, "You have no automations.", "Bạn chưa có tự động hóa nào."));
        }
        if let Some(number) = number {
            let it = all.iter().find(|it| it.number == number).ok_or_else(|| ToolError::Failed(no_such(language)))?;
            let (what, runs) = (self.0.voice(language, &now).whole(it), runs(it, language, &now));
            return Ok(say!(language, "Automation {number}: {what}. {runs}", "Tự động hóa {number}: {what}. {runs}"));
        }
        self.0.show(&all, language, &permit);
        let line = |it: &Automation| {
            let (number, what) = (it.number, self.0.voice(language, &now).whole(it));
            let state = if it.is_paused { say!(language, ", paused", ", đang tạm dừng") } else { String::new() };
            say!(language, "Automation {number}{state}: {what}.", "Tự động hóa {number}{state}: {what}.")
        };
        let mut lines: Vec<_> = all.iter().filter(|it| Some(it.number) >= from).map(line).collect();
        if let more @ 1.. = lines.len().saturating_sub(MOST_SPOKEN) {
            lines.truncate(MOST_SPOKEN);
            lines.push(say!(language, "And {more} more, on the screen.", "Và {more} cái nữa, trên màn hình."));
        }
        Ok(lines.join("\n"))
    }
}
