//! Watches the folders of the automations that are on, and turns what arrives in them into signals.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Duration;

use clark_pack::{AUTOMATIONS, News, Record, StoreError, ToolError};
use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use serde::Deserialize;
use serde_json::json;

use super::automation::{Automation, Occurrence, Trigger, Watch};
use super::hooks::DELIVERIES;
use super::machine::STALE;
use super::scan::{self, Arrival, Known};
use super::{Automations, wording};

/// What each watched folder is known to hold, by its automation's number. It is large, so it is stored apart.
pub const FOLDERS: &str = "automations/folders";
/// More files than this at once are one signal.
const MOST_SINGLY: usize = 5;
const MOST_NAMED: usize = 100;
/// However many events there are, a folder is looked at no more often.
const PACE: Duration = Duration::from_millis(300);
const WHILE_UNWATCHED: Duration = Duration::from_secs(2);
/// A mount, and a change made on another computer, send no event.
const AT_LEAST_EVERY: Duration = Duration::from_secs(60);

/// With no folder to watch it holds no thread.
#[derive(Default)]
struct Eyes {
    folders: BTreeSet<PathBuf>,
    watcher: Option<RecommendedWatcher>,
}

impl Automations {
    /// Never returns.
    pub async fn watch_folders(&self) {
        let mut eyes = Eyes::default();
        loop {
            let wait = self.look(&mut eyes).await.unwrap_or_else(|error| {
                tracing::warn!(%error, "watched folders will be looked at again");
                Some(WHILE_UNWATCHED)
            });
            let stirred = self.0.stirred.notified();
            match wait {
                Some(wait) => drop(tokio::join!(tokio::time::timeout(wait, stirred), tokio::time::sleep(PACE))),
                None => stirred.await,
            }
        }
    }

    /// Returns how long it may be until the next look, unless there is nothing to look at.
    async fn look(&self, eyes: &mut Eyes) -> Result<Option<Duration>, ToolError> {
        let watched = self.watched().await?;
        let folders: BTreeSet<_> = watched.iter().map(|(_, watch, _)| watch.folder.clone()).collect();
        if folders != eyes.folders {
            *eyes = Eyes { folders, watcher: None };
        }
        if watched.is_empty() {
            return Ok(None);
        }
        let (mut moved, stirred) = (std::mem::take(eyes), self.0.stirred.clone());
        let open = move || {
            let config = Config::default().with_event_kinds(EventKindMask::CORE);
            let new = || RecommendedWatcher::new(move |_| stirred.notify_one(), config).ok();
            moved.watcher = moved.watcher.or_else(new);
            // A watch ends with its folder, so it is renewed in case this is another of the same name.
            let mut watch = |folder: &&PathBuf| {
                moved.watcher.as_mut().is_some_and(|it| it.watch(folder, RecursiveMode::NonRecursive).is_ok())
            };
            let sees_all = moved.folders.iter().filter(&mut watch).count() == moved.folders.len();
            (moved, sees_all)
        };
        let sees_all;
        (*eyes, sees_all) = tokio::task::spawn_blocking(open).await.map_err(ToolError::because)?;

        let mut wait = if sees_all { AT_LEAST_EVERY } else { WHILE_UNWATCHED };
        for (automation, watch, known) in watched {
            wait = wait.min(self.look_in(automation, watch, known).await?);
        }
        Ok(Some(wait))
    }

    /// It also drops what was kept for automations that are gone.
    async fn watched(&self) -> Result<Vec<(Automation, Watch, Known)>, StoreError> {
        let _changing = self.0.changing.lock().await;
        let (all, store) = (self.all().await?, &self.0.store);
        let folders = store.records(FOLDERS).await?;
        for (pack, records) in [(FOLDERS, &folders), (DELIVERIES, &store.records(DELIVERIES).await?)] {
            let keys = records.iter().map(|record| record.key.clone());
            let gone: Vec<_> = keys.filter(|key| all.iter().all(|it| it.number.to_string() != *key)).collect();
            if !gone.is_empty() {
                store.change_records(pack, gone, Vec::new()).await?;
            }
        }
        let with_known = |automation: Automation| {
            let Trigger::Folder(watch) = automation.trigger.clone() else { return None };
            let record = folders.iter().find(|record| record.key == automation.number.to_string())?;
            Some((automation, watch, Known::deserialize(&record.value).ok()?))
        };
        Ok(all.into_iter().filter(|automation| !automation.is_paused).filter_map(with_known).collect())
    }

    async fn look_in(&self, automation: Automation, watch: Watch, before: Known) -> Result<Duration, ToolError> {
        let (names, now) = (automation.conditions.names().map_err(ToolError::because)?, self.0.host.now().timestamp());
        let look = move || scan::scan(&watch, &names, &before, now).map(|scan| (scan.known != before, scan));
        match tokio::task::spawn_blocking(look).await.map_err(ToolError::because)? {
            Ok((has_changed, scan)) => {
                if has_changed {
                    let signals = self.signals(&automation, scan.arrivals).await?;
                    let signals = signals.into_iter().map(|signal| (AUTOMATIONS, signal.record()));
                    let put = signals.chain([known_record(&automation, &scan.known)]).collect();
                    self.0.store.change_records(FOLDERS, Vec::new(), put).await?;
                }
                Ok(if scan.is_busy { PACE } else { AT_LEAST_EVERY })
            }
            Err(error) if error.kind() == ErrorKind::QuotaExceeded => {
                let _changing = self.0.changing.lock().await;
                if let Some(mut current) = self.all().await?.into_iter().find(|it| it.number == automation.number) {
                    current.pause();
                    let news = vec![News::Notice(wording::too_many_files(&current))];
                    self.0.host.change_and_tell(Vec::new(), vec![current.record()], news).await?;
                }
                Ok(PACE)
            }
            // What it held stays known, so a disk that comes back brings only what is new.
            Err(_) => Ok(WHILE_UNWATCHED),
        }
    }

    async fn signals(&self, automation: &Automation, arrivals: Vec<Arrival>) -> Result<Vec<Occurrence>, StoreError> {
        let (traces, now) = (self.0.tasks.traces().await?, self.0.host.now());
        // Files of different making or age are answered differently, so they are never in one signal.
        let mut groups: Vec<(_, Vec<Arrival>)> = Vec::new();
        for arrival in arrivals {
            if automation.conditions.admit_time(&arrival.at.to_zoned_datetime(now.time_zone().clone())) {
                let kind =
                    (traces.of_file(&arrival.path, arrival.at), now.timestamp().duration_since(arrival.at) > STALE);
                match groups.iter_mut().find(|(other, _)| *other == kind) {
                    Some((_, group)) => group.push(arrival),
                    None => groups.push((kind, vec![arrival])),
                }
            }
        }
        let mut signals = Vec::new();
        for ((makers, is_late), group) in groups {
            let is_one = is_late || makers.perhaps.contains(&automation.number) || group.len() > MOST_SINGLY;
            for batch in group.chunks(if is_one { group.len() } else { 1 }) {
                let files: Vec<_> = batch.iter().take(MOST_NAMED).map(|arrival| arrival.path.clone()).collect();
                signals.push(Occurrence {
                    automation: automation.number,
                    at: batch[0].at,
                    summary: Some(wording::files_arrived(automation, &files, batch.len())),
                    payload: Some(json!({ "count": batch.len(), "files": files.iter().map(|it| it.to_string_lossy()).collect::<Vec<_>>() }).to_string()),
                    files: files.into_iter().filter(|path| path.to_str().is_some()).collect(),
                    makers: makers.clone(),
                });
            }
        }
        Ok(signals)
    }

    /// The record of what its folder holds now, if it watches one.
    pub(super) async fn baseline(&self, automation: &Automation) -> Result<Option<(&'static str, Record)>, ToolError> {
        let Trigger::Folder(watch) = automation.trigger.clone() else { return Ok(None) };
        let names = automation.conditions.names().map_err(ToolError::because)?;
        let known = tokio::task::spawn_blocking(move || scan::baseline(&watch, &names)).await;
        let known = known.map_err(ToolError::because)?;
        let known = known.map_err(|error| ToolError::Failed(format!("I can't watch that folder: {error}.")))?;
        Ok(Some(known_record(automation, &known)))
    }
}

fn known_record(automation: &Automation, known: &Known) -> (&'static str, Record) {
    (FOLDERS, Record { key: automation.number.to_string(), value: json!(known), due: None, ringing: None })
}
