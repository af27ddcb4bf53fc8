//! Following everything that happens.

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::{Event, KeepAlive, Sse};
use clark_conductor::Connection;
use clark_store::{Change, Store};
use futures::{Stream, StreamExt, stream, stream_select};
use tokio::sync::watch;

use super::{Problem, Rejection, Shared};
use crate::status::Status;

const PAGE: u32 = 200;

type Item = Result<Event, axum::Error>;

/// Follow events.
///
/// `message` and `heard` events are stored and numbered: reconnect with `Last-Event-ID` to miss none. `status`, which
/// carries live captions, `notice`, `ringing` and `hush` are not stored.
#[utoipa::path(
    get,
    path = "/events",
    params(("Last-Event-ID" = Option<i64>, Header, description = "Resume after this message; 0 is the very start")),
    responses(
        (status = OK, description = "Events", body = String, content_type = "text/event-stream"),
        (status = "default", description = "Refused", body = Problem),
    ),
    security(("bearer" = [])),
)]
pub async fn follow(State(gateway): Shared, headers: HeaderMap) -> Result<Sse<impl Stream<Item = Item>>, Rejection> {
    let store = gateway.assistant.surroundings.store.clone();
    let after = match headers.get("last-event-id").map(|id| id.to_str().ok()?.parse().ok()) {
        Some(seq) => seq.ok_or_else(|| Rejection::new(StatusCode::BAD_REQUEST, "Last-Event-ID must be a number."))?,
        None => store.last_seq().await?,
    };
    let connection = gateway.assistant.conductor.connect().with_news();
    let events = stream_select!(
        stored(store, after).boxed(),
        statuses(gateway.endpoints.status.subscribe()).boxed(),
        news(connection).boxed()
    );
    Ok(Sse::new(events).keep_alive(KeepAlive::default()))
}

fn stored(store: Store, after: i64) -> impl Stream<Item = Item> {
    let pages = stream::unfold((store.watch_events(), store, after), async |(mut added, store, after)| {
        loop {
            let page = store.events_after(after, PAGE).await.ok()?;
            if let Some(last) = page.last().map(|event| event.seq) {
                return Some((stream::iter(page), (added, store, last)));
            }
            added.changed().await.ok()?;
        }
    });
    pages.flatten().map(|event| {
        let name = if matches!(event.change, Change::Heard { .. }) { "heard" } else { "message" };
        Event::default().event(name).id(event.seq.to_string()).json_data(event)
    })
}

fn statuses(mut status: watch::Receiver<Status>) -> impl Stream<Item = Item> {
    status.mark_changed();
    stream::unfold(status, async |mut status| {
        status.changed().await.ok()?;
        let event = Event::default().event("status").json_data(&*status.borrow_and_update());
        Some((event, status))
    })
}

fn news(connection: Connection) -> impl Stream<Item = Item> {
    stream::unfold(connection, async |mut connection| {
        let event = match connection.next().await {
            clark_protocol::Event::Notice(notice) => Event::default().event("notice").json_data(notice),
            clark_protocol::Event::Ringing(all) => Event::default().event("ringing").json_data(all),
            clark_protocol::Event::Hush { from } => Event::default().event("hush").json_data(from),
            clark_protocol::Event::Reply { .. } => return None,
        };
        Some((event, connection))
    })
}
