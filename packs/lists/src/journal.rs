//! Every change to a pack's records, stored together with the way back from it.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use clark_language::Language::{English, Vietnamese};
use clark_pack::{Host, Nothing, Permit, Phrase, Record, Site, StoreError, ToolError, TypedTool};
use clark_protocol::{Category, Effect, Input, TurnId};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use crate::wording;

const WAY_BACK: &str = "undo";
/// After this, what was deleted is really gone.
const UNDO_LASTS: Duration = Duration::from_hours(1);

/// A pack's records, by key.
#[derive(Clone)]
pub struct Records(BTreeMap<String, Record>);

impl Records {
    pub async fn load(host: &Host) -> Result<Self, StoreError> {
        Ok(Self(host.records().await?.into_iter().map(|record| (record.key.clone(), record)).collect()))
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        T::deserialize(&self.0.get(key)?.value).ok()
    }

    pub fn all<T: DeserializeOwned>(&self, prefix: &str) -> Vec<T> {
        self.0.keys().filter(|key| key.starts_with(prefix)).filter_map(|key| self.get(key)).collect()
    }

    pub fn put(&mut self, key: &str, value: &impl Serialize, expires: Option<jiff::Timestamp>) {
        self.0.insert(key.into(), Record { key: key.into(), value: json!(value), due: expires, ringing: None });
    }

    pub fn remove(&mut self, key: &str) {
        self.0.remove(key);
    }

    /// The keys whose records differ, or are in only one of the two.
    fn changed_from<'a>(&'a self, old: &'a Self) -> impl Iterator<Item = &'a String> {
        let gone = old.0.keys().filter(|key| !self.0.contains_key(*key));
        self.0.keys().filter(|key| self.0.get(*key) != old.0.get(*key)).chain(gone)
    }

    fn go_back(&mut self, way: WayBack) {
        self.remove(WAY_BACK);
        for (key, value) in way.before {
            match value {
                Some(value) => self.put(&key, &value, None),
                None => self.remove(&key),
            }
        }
    }
}

/// What the lasting records held before the last turn that changed any.
#[derive(Serialize, Deserialize)]
struct WayBack {
    turn: TurnId,
    before: BTreeMap<String, Option<Value>>,
}

pub struct Journal {
    pub host: Host,
    /// Held from a read to its write, so that a tap and a sentence cannot lose each other's change.
    changing: Mutex<()>,
}

impl Journal {
    pub fn new(host: Host) -> Self {
        Self { host, changing: Mutex::new(()) }
    }

    /// All or nothing. What a turn changed is first taken back if `asked` is the rest of its sentence.
    pub async fn change<T>(
        &self,
        asked: &Input,
        edit: impl FnOnce(&mut Records) -> Result<T, ToolError>,
    ) -> Result<T, ToolError> {
        self.write(|records| {
            if let Some(way) = records.get::<WayBack>(WAY_BACK).filter(|way| asked.replaces.as_ref() == Some(&way.turn))
            {
                records.go_back(way);
            }
            let old = records.clone();
            let result = edit(records)?;
            let lasts = |key: &&String| records.0.get(*key).or(old.0.get(*key)).is_some_and(|it| it.due.is_none());
            let mut before: BTreeMap<_, _> =
                records.changed_from(&old).filter(lasts).map(|key| (key.clone(), old.get(key))).collect();
            if !before.is_empty() {
                // A model may make several calls for one request, and they are taken back together.
                before.extend(
                    old.get::<WayBack>(WAY_BACK)
                        .into_iter()
                        .filter(|way| way.turn == asked.turn)
                        .flat_map(|way| way.before),
                );
                let expires = self.host.now().timestamp() + UNDO_LASTS;
                records.put(WAY_BACK, &WayBack { turn: asked.turn.clone(), before }, Some(expires));
            }
            Ok(result)
        })
        .await
    }

    pub async fn take_back<P: Undoable>(&self, turn: &TurnId) -> Option<Phrase> {
        let way: WayBack = Records::load(&self.host).await.ok()?.get(WAY_BACK)?;
        (way.turn == *turn).then(|| Phrase::call::<Undo<P>>(Nothing {}))
    }

    pub async fn expire(&self) -> Result<(), StoreError> {
        let now = self.host.now().timestamp();
        self.write(|records| {
            records.0.retain(|_, record| record.due.is_none_or(|due| due > now));
            Ok(())
        })
        .await
    }

    async fn write<T, E: From<StoreError>>(&self, edit: impl FnOnce(&mut Records) -> Result<T, E>) -> Result<T, E> {
        let _changing = self.changing.lock().await;
        let old = Records::load(&self.host).await?;
        let mut new = old.clone();
        let result = edit(&mut new)?;
        let changed: Vec<_> = new.changed_from(&old).cloned().collect();
        if !changed.is_empty() {
            let put = changed.iter().filter_map(|key| new.0.remove(key)).collect();
            self.host.change(changed, put).await?;
        }
        Ok(result)
    }
}

pub trait Undoable: Send + Sync + 'static {
    const TOOL: &'static str;
    const TARGET: &'static str;

    fn touches(category: Category) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(category, Self::TARGET)])
    }
}

pub struct Undo<P>(Arc<Journal>, PhantomData<P>);

impl<P> Undo<P> {
    pub fn new(journal: Arc<Journal>) -> Self {
        Self(journal, PhantomData)
    }
}

#[async_trait]
impl<P: Undoable> TypedTool for Undo<P> {
    const NAME: &'static str = P::TOOL;
    const DESCRIPTION: &'static str = "Take back the last change.";
    const FOR_MODEL: bool = false;
    const CUES: &'static str = "undo hoàn_tác";
    type Arguments = Nothing;

    fn plan(&self, _: &Nothing, _: &Site) -> Result<Vec<Effect>, ToolError> {
        P::touches(Category::LocalWrite)
    }

    async fn run(&self, _: Nothing, permit: Permit) -> Result<String, ToolError> {
        let undo = |records: &mut Records| Ok::<_, ToolError>(records.get(WAY_BACK).map(|way| records.go_back(way)));
        Ok(match (self.0.write(undo).await?, wording::language(&permit.asked().text)) {
            (Some(()), English) => format!("I've undone the last change to {}.", P::TARGET),
            (Some(()), Vietnamese) => "Đã hoàn tác thay đổi vừa rồi.".into(),
            (None, English) => format!("There is no change to {} from the last hour to undo.", P::TARGET),
            (None, Vietnamese) => "Không có thay đổi nào trong một giờ qua để hoàn tác.".into(),
        })
    }
}
