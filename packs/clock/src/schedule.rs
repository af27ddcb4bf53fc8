//! Every change to the book. Each holds one lock from its read to its write, so that a timer cancelled just as it falls
//! due stays cancelled, and is one transaction, so that no crash makes anything ring twice.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use clark_pack::{Host, Record, StoreError, ToolError};
use clark_protocol::{Input, TurnId};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use crate::book::Book;
use crate::{alarms, timers};

const LAST_CHANGE: &str = "last-change";
const CAN_BE_TAKEN_BACK_FOR: Duration = Duration::from_mins(2);

/// A record's value, due time and ring.
type Columns = (Value, Option<Timestamp>, Option<String>);

/// What the latest request changed, for "cancel that" and for the rest of a sentence that was acted on too soon.
#[derive(Serialize, Deserialize)]
pub struct LastChange {
    pub turn: TurnId,
    /// By key, with nothing for a record that the request made.
    pub before: BTreeMap<String, Option<Columns>>,
    until: Timestamp,
}

impl LastChange {
    pub fn among(records: &[Record], now: Timestamp) -> Option<Self> {
        let record = records.iter().find(|record| record.key == LAST_CHANGE)?;
        Self::deserialize(&record.value).ok().filter(|last| last.until > now)
    }

    fn undone(self, records: &[Record]) -> Vec<Record> {
        let kept = records.iter().filter(|record| !self.before.contains_key(&record.key)).cloned().collect();
        let restore = |(key, before): (String, Option<_>)| {
            before.map(|(value, due, ringing)| Record { key, value, due, ringing })
        };
        [kept, self.before.into_iter().filter_map(restore).collect::<Vec<_>>()].concat()
    }
}

pub struct Schedule {
    pub host: Host,
    /// The records that the latest pass dealt with. Each is still delivered, and needs no pass of its own.
    changing: Mutex<HashSet<(String, Option<Timestamp>)>>,
}

impl Schedule {
    pub fn new(host: Host) -> Self {
        Self { host, changing: Mutex::default() }
    }

    /// Makes a change that was asked for. If it fails, nothing is stored.
    pub async fn edit<T>(
        &self,
        asked: &Input,
        change: impl FnOnce(&mut Book) -> Result<T, ToolError>,
    ) -> Result<T, ToolError> {
        let _changing = self.changing.lock().await;
        let (stored, now) = (self.host.records().await?, self.host.now());
        let (records, earlier) = match LastChange::among(&stored, now.timestamp()) {
            Some(last) if asked.replaces.as_ref() == Some(&last.turn) => (last.undone(&stored), BTreeMap::new()),
            Some(last) if last.turn == asked.turn => (stored.clone(), last.before),
            _ => (stored.clone(), BTreeMap::new()),
        };
        let mut book = Book::of(&records, now);
        let old: Vec<_> = book.items().collect();
        let answer = change(&mut book)?;
        let mut before: BTreeMap<_, _> = differences(&old, &book.items().collect::<Vec<_>>())
            .map(|(key, was, _)| (key, was.map(|was| (was.value.clone(), was.due, was.ringing.clone()))))
            .collect();
        before.extend(earlier);
        let last = LastChange { turn: asked.turn.clone(), before, until: book.now.timestamp() + CAN_BE_TAKEN_BACK_FOR };
        self.store(&stored, book, Some(last)).await?;
        Ok(answer)
    }

    /// Returns the book as it was and as it is, or `None` if it is too late.
    pub async fn take_back(&self, turn: &TurnId) -> Result<Option<(Book, Book)>, StoreError> {
        let _changing = self.changing.lock().await;
        let (stored, now) = (self.host.records().await?, self.host.now());
        let last = LastChange::among(&stored, now.timestamp()).filter(|last| last.turn == *turn);
        let Some(records) = last.map(|last| last.undone(&stored)) else { return Ok(None) };
        self.store(&stored, Book::of(&records, now.clone()), None).await?;
        Ok(Some((Book::of(&stored, now.clone()), Book::of(&records, now))))
    }

    pub async fn dismiss(&self, key: &str) -> Result<(), StoreError> {
        let _changing = self.changing.lock().await;
        self.happen(&self.host.records().await?, |book| book.remove(key)).await
    }

    /// Deals with all that is due, and with a change of time zone.
    pub async fn fall_due(&self, record: Record) -> Result<(), StoreError> {
        let mut dealt_with = self.changing.lock().await;
        if dealt_with.remove(&(record.key.clone(), record.due)) {
            return Ok(());
        }
        let (stored, now) = (self.host.records().await?, self.host.now().timestamp());
        let pass = |book: &mut Book| {
            timers::timer::fall_due(book);
            alarms::alarm::fall_due(book);
        };
        self.happen(&stored, pass).await?;
        let others = stored.into_iter().filter(|it| it.key != record.key && it.due.is_some_and(|due| due <= now));
        *dealt_with = others.map(|it| (it.key, it.due)).collect();
        Ok(())
    }

    /// Makes a change that cannot be taken back.
    async fn happen(&self, stored: &[Record], change: impl FnOnce(&mut Book)) -> Result<(), StoreError> {
        let mut book = Book::of(stored, self.host.now());
        let old: Vec<_> = book.items().collect();
        change(&mut book);
        // Putting back what has since rung would ring it again.
        let new: Vec<_> = book.items().collect();
        let is_intact = |last: &LastChange| !differences(&old, &new).any(|(key, ..)| last.before.contains_key(&key));
        let last = LastChange::among(stored, book.now.timestamp()).filter(is_intact);
        self.store(stored, book, last).await
    }

    /// A record that cannot be read is dropped: left in place, it would fall due for ever.
    async fn store(&self, stored: &[Record], book: Book, last: Option<LastChange>) -> Result<(), StoreError> {
        let mut records = book.records();
        records.extend(last.map(|last| Record {
            key: LAST_CHANGE.into(),
            due: Some(last.until),
            value: json!(last),
            ringing: None,
        }));
        let (mut remove, mut put) = (Vec::new(), Vec::new());
        for (key, _, is) in differences(stored, &records) {
            match is {
                Some(record) => put.push(record.clone()),
                None => remove.push(key),
            }
        }
        if remove.is_empty() && put.is_empty() && book.news.is_empty() {
            return Ok(());
        }
        self.host.change_and_tell(remove, put, book.news).await
    }
}

/// Each key whose record differs, with what it was and what it is.
fn differences<'a>(
    old: &'a [Record],
    new: &'a [Record],
) -> impl Iterator<Item = (String, Option<&'a Record>, Option<&'a Record>)> {
    let mut pairs: HashMap<&str, (Option<&Record>, Option<&Record>)> = HashMap::new();
    old.iter().for_each(|record| pairs.entry(&record.key).or_default().0 = Some(record));
    new.iter().for_each(|record| pairs.entry(&record.key).or_default().1 = Some(record));
    pairs.into_iter().filter(|(_, (was, is))| was != is).map(|(key, (was, is))| (key.to_owned(), was, is))
}
