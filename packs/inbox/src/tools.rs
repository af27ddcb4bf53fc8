//! Reading the inbox, dismissing notices, and bringing them back.

use async_trait::async_trait;
use clark_language::{Language, Sentence};
use clark_pack::{Permit, Site, Store, ToolError, TypedTool};
use clark_protocol::{Author, Category, DataClass, Effect, TurnId};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Inbox, Notice, wording};

/// Of notices, at a time.
const MOST_READ: usize = 5;

pub fn persons_language(permit: &Permit, deed: &str) -> Result<Language, ToolError> {
    if permit.asked().author != Author::Person {
        return Err(ToolError::Refused(format!("only the person can {deed}")));
    }
    Ok(Language::of(&permit.asked().text))
}

pub struct Read(pub Inbox);

#[derive(Deserialize, JsonSchema)]
pub struct Reading {
    /// Leave out the notices that have been read out before.
    #[serde(default)]
    only_unread: bool,
    #[serde(default)]
    #[schemars(skip)]
    only_newest: bool,
    /// Open it on the screen too.
    #[serde(default)]
    show: bool,
}

#[async_trait]
impl TypedTool for Read {
    const NAME: &'static str = "read_inbox";
    const DESCRIPTION: &'static str = "What waits on the person, and your numbered notices. Not email.";
    const CUES: &'static str = "inbox notice notification miss waiting away happen hộp_thư thông_báo bỏ_lỡ";
    /// A task's report may quote a file.
    const CLASS: DataClass = DataClass::Confidential;
    const READS_OUTSIDE: bool = true;
    type Arguments = Reading;

    fn plan(&self, _: &Reading, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::Read, "the inbox")])
    }

    async fn run(
        &self,
        Reading { only_unread, only_newest, show }: Reading,
        permit: Permit,
    ) -> Result<String, ToolError> {
        let (inbox, asked) = (&self.0, permit.asked());
        let mut notices = inbox.notices().await?;
        notices.retain(|notice| notice.dismissed.is_none());
        let wanted = if only_newest { 1 } else { notices.len() };
        let numbered =
            (1..).zip(&notices).take(wanted).filter(|(_, notice)| !(only_unread && notice.read_at.is_some()));
        let read: Vec<_> = numbered.clone().take(MOST_READ).collect();
        let more = numbered.skip(MOST_READ).filter(|(_, notice)| notice.read_at.is_none()).count();
        if asked.author == Author::Person {
            let ids: Vec<_> = read.iter().map(|(_, notice)| &*notice.id).collect();
            Store::even_if_full(inbox.mark_read(&ids)).await?;
            if show {
                inbox.0.desk.show();
            }
        }
        let waiting = inbox.0.desk.waiting().await?;
        let reading = wording::Reading { waiting: &waiting, read: &read, total: notices.len(), more };
        Ok(reading.in_words(&inbox.0.host.now(), Language::of(&asked.text)))
    }
}

pub struct Dismiss(pub Inbox);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Dismissing {
    #[serde(default)]
    all: bool,
    /// 1 is the newest, and -1 the oldest.
    #[serde(default)]
    numbers: Vec<i64>,
    /// Words that the notices hold.
    about: Option<String>,
}

#[async_trait]
impl TypedTool for Dismiss {
    const NAME: &'static str = "dismiss_notices";
    const DESCRIPTION: &'static str = "Remove notices from the inbox.";
    const CUES: &'static str = "inbox notice notification dismiss hộp_thư thông_báo";
    type Arguments = Dismissing;

    fn plan(&self, _: &Dismissing, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::LocalWrite, "the inbox")])
    }

    async fn run(&self, Dismissing { all, numbers, about }: Dismissing, permit: Permit) -> Result<String, ToolError> {
        let (inbox, language) = (&self.0, persons_language(&permit, "dismiss notices")?);
        if let Some(first_half) = permit.asked().replaces.clone() {
            inbox.bring_back(Some(first_half)).await?;
        }
        let there = inbox.contents().await?;
        let count = there.notices.len();
        let place = |number: &i64| usize::try_from(if *number < 0 { count as i64 + number } else { number - 1 }).ok();
        let ids: Option<Vec<_>> = numbers.iter().map(|number| Some(&there.notices.get(place(number)?)?.id)).collect();
        let Some(ids) = ids else { return Err(ToolError::Failed(wording::no_such_notice(count, language))) };
        let is_chosen = |notice: &Notice| {
            all || ids.contains(&&notice.id) || about.as_ref().is_some_and(|about| mentions(&notice.text, about))
        };
        match inbox.dismiss_where(permit.asked().turn.clone(), is_chosen).await? {
            0 if count > 0 => Err(ToolError::Failed(wording::no_such_notice(count, language))),
            dismissed => Ok(wording::dismissed(dismissed, if all { there.waiting.len() } else { 0 }, language)),
        }
    }
}

pub fn mentions(text: &str, about: &str) -> bool {
    let words = |text: &str| -> Vec<String> {
        text.split_whitespace().filter_map(Sentence::new).flat_map(|word| word.words().to_vec()).collect()
    };
    let (held, wanted) = (words(text), words(about));
    !wanted.is_empty() && wanted.iter().all(|word| held.contains(word))
}

pub struct BringBack(pub Inbox);

#[derive(Deserialize, JsonSchema)]
pub struct Bringing {
    #[schemars(skip)]
    dismissed_by: Option<String>,
}

#[async_trait]
impl TypedTool for BringBack {
    const NAME: &'static str = "restore_notices";
    const DESCRIPTION: &'static str = "Undo the last dismissal of notices, within five minutes.";
    const CUES: &'static str = "inbox notice notification dismiss hộp_thư thông_báo";
    type Arguments = Bringing;

    fn plan(&self, _: &Bringing, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::LocalWrite, "the inbox")])
    }

    async fn run(&self, Bringing { dismissed_by }: Bringing, permit: Permit) -> Result<String, ToolError> {
        let language = persons_language(&permit, "bring notices back")?;
        Ok(wording::brought_back(self.0.bring_back(dismissed_by.map(TurnId::new)).await?, language))
    }
}
