//! The notices as they are stored, and every change to them. Each change holds one lock from its read to its write.

use std::cmp::Reverse;

use clark_pack::{News, Record, StoreError};
use clark_protocol::TurnId;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Inbox, wording};

pub const MOST_NOTICES: usize = 200;
pub const UNDO_FOR: SignedDuration = SignedDuration::from_mins(5);
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
const MOST_BYTES: usize = 4000;
/// Of those that arrive together. The rest are counted.
const MOST_ANNOUNCED: usize = 10;
/// The record that stays due, and so is looked at every second, until the quiet ends.
const HELD: &str = "held";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    /// Never used again, so that a click on a stale page cannot hit another notice.
    pub id: String,
    pub text: String,
    pub at: Timestamp,
    /// Rises with each notice, whatever the clock does.
    order: u64,
    /// The store deletes it with this turn.
    quotes: Option<TurnId>,
    /// It came in quiet hours, and has not been mentioned yet.
    is_held: bool,
    /// When it was last read out on request.
    pub(crate) read_at: Option<Timestamp>,
    pub(crate) dismissed: Option<Dismissal>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Dismissal {
    pub by: TurnId,
    pub at: Timestamp,
}

impl Notice {
    fn key(&self) -> String {
        format!("notice/{}", self.id)
    }

    fn ends(&self) -> Timestamp {
        self.dismissed.as_ref().map_or(self.at + KEPT_FOR, |dismissed| dismissed.at + UNDO_FOR)
    }

    fn record(&self) -> Record {
        Record { key: self.key(), value: json!(self), due: Some(self.ends()), ringing: None }
    }

    fn of(record: &Record) -> Option<Self> {
        Self::deserialize(&record.value).ok()
    }
}

/// Whether news is announced as it is filed.
#[derive(Clone, Copy, PartialEq)]
enum Manner {
    Aloud,
    Quiet,
    Silent,
}

impl Inbox {
    /// Newest first, with those whose dismissal can still be undone.
    pub(crate) async fn notices(&self) -> Result<Vec<Notice>, StoreError> {
        let now = self.now();
        let mut notices: Vec<_> = self.0.host.records().await?.iter().filter_map(Notice::of).collect();
        notices.retain(|notice| notice.ends() > now);
        notices.sort_by_key(|notice| Reverse(notice.order));
        Ok(notices)
    }

    /// Stores what `edit` changes, and returns what it does.
    async fn edit<T>(&self, edit: impl FnOnce(&mut [Notice]) -> T) -> Result<T, StoreError> {
        let _changing = self.0.changing.lock().await;
        let before = self.notices().await?;
        let mut after = before.clone();
        let result = edit(&mut after);
        let changed = after.iter().zip(before).filter(|(after, before)| *after != before);
        let changed: Vec<_> = changed.map(|(after, _)| after.record()).collect();
        if !changed.is_empty() {
            self.0.host.change(Vec::new(), changed).await?;
        }
        Ok(result)
    }

    /// Returns how many were chosen.
    pub(crate) async fn dismiss_where(
        &self,
        by: TurnId,
        is_chosen: impl Fn(&Notice) -> bool,
    ) -> Result<usize, StoreError> {
        let dismissal = Dismissal { by, at: self.now() };
        self.edit(|notices| {
            let chosen = notices.iter_mut().filter(|notice| notice.dismissed.is_none() && is_chosen(notice));
            chosen.map(|notice| notice.dismissed.insert(dismissal.clone())).count()
        })
        .await
    }

    /// For a click. It names the notices that were on the screen, so one that has only just come stays.
    pub async fn dismiss_notices(&self, ids: &[String]) -> Result<usize, StoreError> {
        self.dismiss_where(TurnId::random(), |notice| ids.contains(&notice.id)).await
    }

    /// Undoes the dismissal by this turn, or else the latest. Returns how many notices are back.
    pub async fn bring_back(&self, by: Option<TurnId>) -> Result<usize, StoreError> {
        self.edit(|notices| {
            let by = by.or_else(|| Some(latest_dismissal(notices)?.by.clone()));
            notices.iter_mut().filter_map(|it| it.dismissed.take_if(|it| Some(&it.by) == by.as_ref())).count()
        })
        .await
    }

    pub(crate) async fn mark_read(&self, ids: &[&str]) -> Result<(), StoreError> {
        self.edit(|notices| {
            for notice in notices.iter_mut().filter(|notice| ids.contains(&&*notice.id)) {
                (notice.read_at, notice.is_held) = (Some(self.now()), false);
            }
        })
        .await
    }

    /// Keeps the news that has arrived, without a word about it now or later.
    pub async fn file_silently(&self) -> Result<(), StoreError> {
        let _changing = self.0.changing.lock().await;
        self.file(Manner::Silent).await?;
        self.release_held().await.map(drop)
    }

    pub(crate) async fn fall_due(&self, key: String) -> Result<(), StoreError> {
        let _changing = self.0.changing.lock().await;
        let is_due = |record: &Record| record.due.is_some_and(|due| due <= self.now());
        let Some(record) = self.0.host.record(&key).await?.filter(is_due) else { return Ok(()) };
        if News::of(&record).is_some() {
            return self.file(if self.is_quiet().await? { Manner::Quiet } else { Manner::Aloud }).await;
        }
        if key != HELD {
            return self.0.host.change(vec![key], Vec::new()).await;
        }
        if !self.is_quiet().await?
            && let Some(words) = wording::after_quiet(&self.release_held().await?, self.0.desk.language())
        {
            self.0.host.announce(words);
        }
        Ok(())
    }

    /// Turns all the news into notices. They are stored before they are announced, so a crash repeats none.
    async fn file(&self, manner: Manner) -> Result<(), StoreError> {
        let mut kept = self.notices().await?;
        let (mut remove, mut fresh, mut said) = (Vec::new(), Vec::new(), Vec::new());
        let newest = kept.first().map_or(0, |newest| newest.order);
        for (record, order) in self.0.host.records().await?.into_iter().zip(newest + 1..) {
            let Some(news) = News::of(&record) else { continue };
            remove.push(record.key);
            let text = news.text().unwrap_or_default().trim();
            let is_answer = matches!(news, News::OnRequest { is_answer: true, .. });
            let is_said = manner == Manner::Aloud || (manner == Manner::Quiet && is_answer);
            said.extend((is_said && !text.is_empty()).then(|| text.to_owned()));
            let quotes = match &news {
                News::OnRequest { turn, .. } => Some(turn.clone()),
                _ => None,
            };
            if !text.is_empty() && !matches!(news, News::Passing(_)) {
                fresh.push(Notice {
                    id: TurnId::random().to_string(),
                    text: shortened(text, MOST_BYTES),
                    at: record.due.unwrap_or_else(|| self.now()),
                    order,
                    quotes,
                    is_held: manner == Manner::Quiet && !is_said,
                    read_at: None,
                    dismissed: None,
                });
            }
        }
        fresh.drain(..fresh.len().saturating_sub(MOST_NOTICES));
        // What has been dismissed makes room first.
        kept.sort_by_key(|notice| notice.dismissed.is_some());
        remove.extend(kept.iter().skip(MOST_NOTICES - fresh.len()).map(Notice::key));
        let held = Record { key: HELD.into(), value: Value::Null, due: Some(self.now()), ringing: None };
        let held = fresh.iter().any(|notice| notice.is_held).then_some(held);
        self.0.host.change(remove, fresh.iter().map(Notice::record).chain(held).collect()).await?;

        let more = said.len().saturating_sub(MOST_ANNOUNCED);
        let more = (more > 0).then(|| wording::more_in_inbox(more, self.0.desk.language()));
        said.into_iter().take(MOST_ANNOUNCED).chain(more).for_each(|text| self.0.host.announce(text));
        Ok(())
    }

    /// Returns those that are still worth a mention.
    async fn release_held(&self) -> Result<Vec<Notice>, StoreError> {
        let mut held = self.notices().await?;
        held.retain_mut(|notice| std::mem::take(&mut notice.is_held));
        self.0.host.change(vec![HELD.into()], held.iter().map(Notice::record).collect()).await?;
        held.retain(|notice| notice.dismissed.is_none());
        Ok(held)
    }
}

pub(crate) fn latest_dismissal(notices: &[Notice]) -> Option<&Dismissal> {
    notices.iter().filter_map(|notice| notice.dismissed.as_ref()).max_by_key(|dismissal| dismissal.at)
}

pub(crate) fn shortened(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.into();
    }
    let start = &text[..text.floor_char_boundary(bytes)];
    format!(
        "{}…",
        start.rsplit_once(' ').filter(|(words, _)| words.len() > bytes / 2).map_or(start, |(words, _)| words)
    )
}
