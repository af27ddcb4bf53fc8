//! Everything that can change what a page shows, as one stream, and what a page is told.

use std::time::Duration;

use clark_conductor::Exchange;
use clark_protocol::{Reply, TurnId, WidgetId};
use clark_settings::Pane;
use futures::StreamExt;
use futures::stream::{self, BoxStream, SelectAll};
use serde::Serialize;
use tokio::sync::{broadcast, watch};

use super::patches::Patch;
use super::state::PageState;
use crate::gateway::Gateway;
use crate::status::Status;

/// Quiet hours begin and end with nothing stored.
const QUIET_CHECK: Duration = Duration::from_secs(20);

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    /// The whole page: what it does not name is removed.
    Page(Vec<Patch>),
    Patches(Vec<Patch>),
    State(PageState),
    Levels([u8; 2]),
    Notice(String),
    Pane(Pane),
    /// Something that the settings show has changed.
    Settings(()),
    /// A record has changed, and so a memory may have.
    Records(()),
}

pub enum News {
    /// Something that is looked at every time anyway.
    Other,
    /// Something that the inbox is drawn from.
    Stored,
    Began(Exchange),
    Replied(TurnId, Reply),
    Widget(WidgetId),
    Tell(Message),
    /// Changes were missed, or turns deleted, so the whole page is sent again.
    FellBehind,
}

pub fn sources(gateway: &Gateway) -> SelectAll<BoxStream<'static, News>> {
    let (endpoints, conductor) = (&gateway.endpoints, &gateway.assistant.conductor);
    let store = &gateway.assistant.surroundings.store;
    let mut parts = endpoints.status.borrow().parts().map(|(_, condition)| condition.clone());
    let on_status = move |status: &Status| {
        let now = status.parts().map(|(_, condition)| condition.clone());
        if std::mem::replace(&mut parts, now) == parts { News::Other } else { News::Tell(Message::Settings(())) }
    };
    stream::select_all([
        changes(store.watch_events(), |()| News::Stored),
        changes(store.watch_records(), |()| News::Stored),
        changes(endpoints.config.watch(), |_| News::Stored),
        stream::repeat(()).then(|()| tokio::time::sleep(QUIET_CHECK)).map(|()| News::Stored).boxed(),
        changes(store.watch_records(), |()| News::Tell(Message::Records(()))),
        changes(store.watch_deletions(), |()| News::FellBehind),
        changes(endpoints.present.subscribe(), |_| News::Other),
        changes(endpoints.floor.watch(), |_| News::Other),
        changes(endpoints.config.watch_mistake(), |_| News::Other),
        changes(endpoints.config.watch(), |_| News::Tell(Message::Settings(()))),
        changes(endpoints.status.subscribe(), on_status),
        each(conductor.watch(), News::Began),
        each(conductor.board().watch(), News::Widget),
        each(gateway.assistant.surroundings.notices.subscribe(), |notice| News::Tell(Message::Notice(notice.text))),
        each(gateway.screens.panes.subscribe(), |pane| News::Tell(Message::Pane(pane))),
    ])
}

fn changes<T: Send + Sync + 'static>(
    value: watch::Receiver<T>,
    news: impl FnMut(&T) -> News + Send + 'static,
) -> BoxStream<'static, News> {
    stream::unfold((value, news), |(mut value, mut news)| async move {
        value.changed().await.ok()?;
        let item = news(&value.borrow_and_update());
        Some((item, (value, news)))
    })
    .boxed()
}

fn each<T: Clone + Send + 'static>(items: broadcast::Receiver<T>, news: fn(T) -> News) -> BoxStream<'static, News> {
    stream::unfold(items, move |mut items| async move {
        match items.recv().await {
            Ok(item) => Some((news(item), items)),
            Err(broadcast::error::RecvError::Lagged(_)) => Some((News::FellBehind, items)),
            Err(broadcast::error::RecvError::Closed) => None,
        }
    })
    .boxed()
}
