//! The one durable schedule, on a supplied wall clock.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use clark_pack::{Pack, StoreError, Surroundings};
use futures::FutureExt;
use futures::future::try_join_all;

/// The system's timers stand still during sleep and ignore a changed clock, so no wait is longer than this.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

/// Hands each record to its pack when it falls due. Never returns.
pub async fn run(surroundings: Surroundings, packs: Vec<Arc<dyn Pack>>) {
    let mut changes = surroundings.store.watch_records();
    let mut followed = None;
    loop {
        let zone = Some(surroundings.clock.now().time_zone().clone());
        if zone != followed {
            match try_join_all(packs.iter().map(|pack| pack.follow_zone())).await {
                Ok(_) => followed = zone,
                Err(error) => tracing::warn!(%error, "the schedule is not yet in this time zone"),
            }
        }
        let wait = deliver_due(&surroundings, &packs).await.unwrap_or_else(|error| {
            tracing::warn!(%error, "the schedule could not be read");
            LONGEST_WAIT
        });
        let _ = tokio::time::timeout(wait, changes.changed()).await;
    }
}

/// Returns how long to wait before looking again.
async fn deliver_due(surroundings: &Surroundings, packs: &[Arc<dyn Pack>]) -> Result<Duration, StoreError> {
    let Surroundings { store, clock, .. } = surroundings;
    let now = clock.now().timestamp();
    for (name, record) in store.due_records(now).await? {
        // The records of a pack that is not loaded wait for it.
        let Some(pack) = packs.iter().find(|pack| pack.name() == name) else { continue };
        // One pack's bug must not silence every other's alarms.
        match AssertUnwindSafe(pack.due(record)).catch_unwind().await {
            Ok(Ok(())) => {}
            Ok(Err(error)) => tracing::warn!(%error, pack = name, "a due record will be tried again"),
            Err(_) => tracing::error!(pack = name, "a pack panicked on a due record"),
        }
    }
    let next = store.next_due_after(now).await?;
    Ok(next.map_or(LONGEST_WAIT, |due| due.duration_since(now).unsigned_abs().min(LONGEST_WAIT)))
}
