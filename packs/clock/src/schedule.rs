//! Every change to the timers. Each holds one lock from its read to its write, so that a timer cancelled
//! just as it falls due stays cancelled.

use std::time::Duration;

use clark_language::Language;
use clark_pack::{Host, Record, StoreError};
use clark_protocol::Input;
use tokio::sync::Mutex;

use crate::timer::{self, Timer};
use crate::wording;

pub const MOST_TIMERS: usize = 100;
const RINGS_FOR: Duration = Duration::from_secs(5 * 60);
/// A timer that ended longer ago than this is old news, and rings only briefly.
const STALE_AFTER: Duration = Duration::from_secs(15 * 60);
const STALE_RINGS_FOR: Duration = Duration::from_secs(30);

pub struct Schedule {
    pub host: Host,
    changing: Mutex<()>,
}

impl Schedule {
    pub fn new(host: Host) -> Self {
        Self { host, changing: Mutex::new(()) }
    }

    /// `None` when there is no room for another.
    pub async fn set(&self, name: Option<String>, seconds: u64, asked: &Input) -> Result<Option<Timer>, StoreError> {
        let _changing = self.changing.lock().await;
        let (replaced, kept): (Vec<_>, Vec<_>) = timer::load(&self.host)
            .await?
            .into_iter()
            .partition(|timer| asked.replaces.as_ref() == Some(&timer.set_by));
        let mut keys = (0..MOST_TIMERS).map(|count| format!("{}/{count}", asked.turn));
        let free = keys.find(|key| kept.iter().all(|timer| timer.key != *key));
        let Some(key) = free.filter(|_| kept.len() < MOST_TIMERS) else { return Ok(None) };

        let now = self.host.now().timestamp();
        // The store keeps `due` to the millisecond, and the two must agree.
        let ends = now + Duration::from_secs(seconds)
            - Duration::from_nanos(now.subsec_nanosecond().rem_euclid(1_000_000) as u64);
        let language = Language::of(&asked.text);
        let timer = Timer { key, ringing: false, name, seconds, ends, language, set_by: asked.turn.clone() };
        self.host.change(replaced.into_iter().map(|timer| timer.key).collect(), vec![timer.to_record()]).await?;
        Ok(Some(timer))
    }

    /// Removes the timers that `choose` picks from those there are, and returns them.
    pub async fn cancel<E: From<StoreError>>(
        &self,
        choose: impl FnOnce(Vec<Timer>) -> Result<Vec<Timer>, E>,
    ) -> Result<Vec<Timer>, E> {
        let _changing = self.changing.lock().await;
        let chosen = choose(timer::load(&self.host).await?)?;
        self.host.change(chosen.iter().map(|timer| timer.key.clone()).collect(), Vec::new()).await?;
        Ok(chosen)
    }

    pub async fn dismiss(&self, key: String) -> Result<(), StoreError> {
        let _changing = self.changing.lock().await;
        self.host.change(vec![key], Vec::new()).await
    }

    /// A running timer starts to ring, and a ringing one gives up.
    pub async fn fall_due(&self, key: String) -> Result<(), StoreError> {
        let _changing = self.changing.lock().await;
        let now = self.host.now().timestamp();
        let is_due = |record: &Record| record.key == key && record.due.is_some_and(|due| due <= now);
        let Some(record) = self.host.records().await?.into_iter().find(is_due) else { return Ok(()) };
        // Left in place, an unreadable record would fall due for ever.
        let Some(timer) = Timer::from_record(&record) else { return self.host.change(vec![key], Vec::new()).await };

        let late = now.duration_since(timer.ends).unsigned_abs();
        if timer.ringing {
            self.host.change(vec![key], Vec::new()).await?;
            self.host.notify(wording::missed(&timer, &self.host.now()));
            return Ok(());
        }
        let gives_up = now + if late > STALE_AFTER { STALE_RINGS_FOR } else { RINGS_FOR };
        let ringing = Record { due: Some(gives_up), ringing: Some(wording::ringing(&timer, late)), ..record };
        self.host.change(Vec::new(), vec![ringing]).await
    }
}
