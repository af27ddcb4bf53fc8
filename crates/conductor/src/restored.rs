//! A restored store holds a moment that has passed. What was under way or has fallen due since may have happened
//! already, so none of it happens again.

use clark_pack::{AUTOMATIONS, INBOX, News, StoreError};
use clark_protocol::EndpointId;

use crate::{Conductor, kept};

impl Conductor {
    /// For a conductor that is not attending. Repeating records move on to their next time, and what would have rung
    /// becomes news for the inbox.
    pub async fn pass_over_the_past(&self) -> Result<(), StoreError> {
        let shared = &self.0;
        let store = &shared.surroundings.store;
        for pack in &shared.packs {
            pack.restored().await?;
        }
        for (name, record) in store.due_records(shared.now()).await? {
            let pack = shared.packs.iter().find(|pack| pack.name() == name);
            if let Some(pack) = pack.filter(|_| News::of(&record).is_none()) {
                pack.due(record).await?;
            }
        }
        let rings = store.ringing_records().await?.into_iter();
        let missed = rings.filter_map(|(_, record)| record.ringing).map(News::Notice).collect();
        shared.surroundings.host(INBOX).change_and_tell(Vec::new(), Vec::new(), missed).await?;

        for stored in store.unanswered_turns().await? {
            kept::close(shared, &stored.input, "This was unanswered in a backup, so I didn't act on it.").await?;
        }
        self.stop_everything(EndpointId::new("restore")).await?;
        let signals = store.records(AUTOMATIONS).await?.into_iter().filter(|record| News::of(record).is_some());
        store.change_records(AUTOMATIONS, signals.map(|record| record.key).collect(), Vec::new()).await
    }
}
