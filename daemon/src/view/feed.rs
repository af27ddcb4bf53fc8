//! One tab's stream of changes. It opens with the whole page as it is, so a tab that reconnects has missed nothing.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Query, State};
use axum::response::sse::{Event, KeepAlive, Sse};
use clark_conductor::{Exchange, card_expiry};
use clark_protocol::{ConversationId, Reply, TurnId, WidgetId};
use clark_store::{Change, StoreError};
use futures::stream::{self, BoxStream, SelectAll};
use futures::{FutureExt, Stream, StreamExt};
use tokio::sync::mpsc;
use tokio::time::{MissedTickBehavior, interval, sleep};

use super::news::{Message, News, sources};
use super::patches::{self, Patch, WINDOW};
use super::state::{self, PageState};
use super::{Tab, html};
use crate::gateway::{Gateway, Shared};

const LEVELS_EVERY: Duration = Duration::from_millis(60);
/// A reply is drawn whole each time, so deltas are gathered for a frame, and a millisecond more for each so many bytes.
const FRAME: Duration = Duration::from_millis(12);
const BYTES_A_MILLISECOND: u64 = 2000;
/// The wall clock decides when a card expires, and the system's timers stand still during sleep.
const LOOK_EVERY: Duration = Duration::from_secs(5);
/// After more stored events than this at once, it is quicker to send the page again.
const MOST_EVENTS: u32 = 200;

pub async fn follow(
    State(gateway): Shared,
    Query(tab): Query<Tab>,
) -> Sse<impl Stream<Item = Result<Event, Infallible>>> {
    let (out, mut messages) = mpsc::channel(16);
    tokio::spawn(async move {
        let closed = out.clone();
        let feed = Feed { gateway, tab, out, seq: 0, first: 0, live: HashMap::new(), sent: Sent::default() };
        tokio::select! {
            // The page connects again, and is sent everything.
            Err(error) = feed.run() => tracing::warn!(%error, "a view could not be kept up to date"),
            () = closed.closed() => {}
        }
    });
    let event = |message: Message| Ok(Event::default().json_data(message).unwrap_or_default());
    Sse::new(stream::poll_fn(move |context| messages.poll_recv(context)).map(event)).keep_alive(KeepAlive::default())
}

struct Feed {
    gateway: Arc<Gateway>,
    tab: Tab,
    out: mpsc::Sender<Message>,
    /// The last stored event that has been drawn.
    seq: i64,
    /// The position of the first turn that the page was sent.
    first: i64,
    live: HashMap<TurnId, Exchange>,
    sent: Sent,
}

/// What the page was last told of the parts that are drawn every time.
#[derive(Default)]
struct Sent {
    state: Option<PageState>,
    regions: Vec<Patch>,
    inbox: Vec<Patch>,
    /// The revision of each pack's widget.
    live: HashMap<WidgetId, u32>,
    /// The turns whose card was open, or whose reply was being spoken, and how far.
    marked: HashSet<(TurnId, Option<usize>)>,
}

#[derive(Default)]
struct Stale {
    is_everything: bool,
    is_inbox: bool,
    turns: HashSet<TurnId>,
    widgets: Vec<WidgetId>,
}

/// Those that differ from the last that were sent, whose place they all take.
fn unsent(drawn: Vec<Patch>, sent: &mut Vec<Patch>) -> Vec<Patch> {
    let before = std::mem::replace(sent, drawn);
    sent.iter().filter(|patch| !before.contains(patch)).cloned().collect()
}

impl Feed {
    async fn run(mut self) -> Result<Infallible, StoreError> {
        let mut news = sources(&self.gateway);
        let mut stale = Stale { is_everything: true, ..Stale::default() };
        let (mut ticks, mut levels) = (interval(LEVELS_EVERY), [0; 2]);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        for exchange in self.gateway.assistant.conductor.under_way() {
            self.take(News::Began(exchange), &mut stale, &mut news).await;
        }
        loop {
            let look_again = self.draw(std::mem::take(&mut stale)).await?;
            let written: usize = self.live.values().map(|exchange| exchange.text().len()).sum();
            if written > 0 {
                sleep(FRAME + Duration::from_millis(written as u64 / BYTES_A_MILLISECOND)).await;
            }
            let mut look_again = std::pin::pin!(sleep(look_again));
            let mut next = loop {
                tokio::select! {
                    next = news.next() => break next,
                    () = &mut look_again => break None,
                    _ = ticks.tick() => {
                        let now = state::levels(&self.gateway, &self.tab);
                        if std::mem::replace(&mut levels, now) != now {
                            self.tell(Message::Levels(now)).await;
                        }
                    }
                }
            };
            while let Some(item) = next {
                self.take(item, &mut stale, &mut news).await;
                next = news.next().now_or_never().flatten();
            }
        }
    }

    async fn tell(&self, message: Message) {
        // When the tab has gone, this task is dropped.
        let _ = self.out.send(message).await;
    }

    async fn take(&mut self, item: News, stale: &mut Stale, news: &mut SelectAll<BoxStream<'static, News>>) {
        match item {
            News::Began(exchange) if exchange.input().conversation == ConversationId::main() => {
                let turn = exchange.input().turn.clone();
                if self.live.insert(turn.clone(), exchange.clone()).is_none() {
                    news.push(exchange.replies().map(move |reply| News::Replied(turn.clone(), reply)).boxed());
                }
            }
            News::Replied(turn, reply) => {
                match reply {
                    Reply::Delayed { reason } => self.tell(Message::Notice(reason)).await,
                    _ if reply.is_last() => drop(self.live.remove(&turn)),
                    _ => {}
                }
                stale.turns.insert(turn);
            }
            News::Widget(id) if !stale.widgets.contains(&id) => stale.widgets.push(id),
            News::Tell(message) => self.tell(message).await,
            News::Stored => stale.is_inbox = true,
            News::FellBehind => stale.is_everything = true,
            News::Other | News::Began(_) | News::Widget(_) => {}
        }
    }

    /// Returns when to look even if there is no news.
    async fn draw(&mut self, mut stale: Stale) -> Result<Duration, StoreError> {
        let (gateway, main) = (self.gateway.clone(), ConversationId::main());
        let (store, conductor) = (&gateway.assistant.surroundings.store, &gateway.assistant.conductor);
        let card = conductor.open_card(&main).await?;
        let said = gateway.endpoints.present.borrow().values().filter_map(|it| it.said.clone()).collect::<Vec<_>>();
        let marked = said.into_iter().map(|said| (said.turn, Some(said.offset)));
        let marked: HashSet<_> = marked.chain(card.iter().map(|card| (card.turn.clone(), None))).collect();
        stale.turns.extend(marked.symmetric_difference(&self.sent.marked).map(|(turn, _)| turn.clone()));
        let is_inbox_stale = stale.is_inbox;
        self.sent.marked = marked;

        let changes = if stale.is_everything { None } else { self.changes(stale).await? };
        let is_page = changes.is_none();
        let mut all = match changes {
            Some(changes) => changes,
            None => self.page().await?,
        };
        all.extend(self.live_widgets().await?);
        let is_empty = store.current_turns(main.clone(), 1).await?.is_empty();
        let status = gateway.endpoints.status.borrow().clone();
        let mistake = gateway.endpoints.config.watch_mistake().borrow().clone();
        let regions = vec![
            Patch::fixed("card", html::card(card.as_ref())),
            Patch::fixed("welcome", html::welcome(&status, &gateway.endpoints.config.get(), is_empty)),
            Patch::fixed("health", html::health(&status, mistake.as_deref())),
        ];
        // A card expires with nothing stored.
        if is_inbox_stale || regions.first() != self.sent.regions.first() {
            let inbox = gateway.assistant.inbox.contents().await?;
            let button = html::inbox_button(inbox.waiting.len() + inbox.notices.len());
            let drawn = vec![Patch::fixed("open-inbox", button), Patch::fixed("inbox-body", html::inbox(&inbox))];
            all.extend(unsent(drawn, &mut self.sent.inbox));
        }
        all.extend(unsent(regions, &mut self.sent.regions));
        if !all.is_empty() {
            self.tell(if is_page { Message::Page(all) } else { Message::Patches(all) }).await;
        }

        let focus = conductor.board().focus(&main).await?.map(|(id, _)| id);
        let ringing = store.ringing_records().await?.into_iter().find_map(|(_, record)| record.ringing);
        let state = state::of(&gateway, &self.tab, self.live.values(), focus.as_ref(), ringing);
        if self.sent.state.replace(state.clone()).as_ref() != Some(&state) {
            self.tell(Message::State(state)).await;
        }
        let now = gateway.assistant.surroundings.clock.now().timestamp();
        Ok(card.map_or(Duration::MAX, |card| card_expiry(&card).duration_since(now).unsigned_abs().min(LOOK_EVERY)))
    }

    async fn page(&mut self) -> Result<Vec<Patch>, StoreError> {
        let store = &self.gateway.assistant.surroundings.store;
        self.seq = store.last_seq().await?;
        self.sent = Sent { marked: std::mem::take(&mut self.sent.marked), ..Sent::default() };
        let turns = store.current_turns(ConversationId::main(), WINDOW).await?;
        let latest = store.turns_before(ConversationId::main(), i64::MAX, 1).await?.pop();
        self.first =
            turns.first().map(|turn| turn.position).or(latest.map(|opening| opening.position + 1)).unwrap_or(0);
        let mut all = patches::window(&self.gateway, &turns, i64::MAX).await?;
        for pinned in store.pinned_widgets().await? {
            all.push(patches::widget(&self.gateway, &pinned.id).await?);
        }
        Ok(all)
    }

    /// None if the whole page has to be sent.
    async fn changes(&mut self, Stale { mut turns, widgets, .. }: Stale) -> Result<Option<Vec<Patch>>, StoreError> {
        let store = &self.gateway.assistant.surroundings.store;
        let events = store.events_after(self.seq, MOST_EVENTS).await?;
        if events.len() == MOST_EVENTS as usize {
            return Ok(None);
        }
        self.seq = events.last().map_or(self.seq, |event| event.seq);
        for event in events.into_iter().filter(|event| event.conversation == ConversationId::main()) {
            if let Change::Message { replaces: Some(first_half), .. } = event.change {
                turns.insert(first_half);
            }
            turns.insert(event.turn);
        }
        let mut all = Vec::new();
        for id in turns {
            all.push(match store.turn(id.clone()).await? {
                Some(stored) if stored.position < self.first || stored.input.conversation != ConversationId::main() => {
                    continue;
                }
                Some(stored) if stored.opens => return Ok(None),
                Some(stored) => patches::turn(&self.gateway, &stored, self.live.get(&id)).await?,
                None => Patch::remove(html::turn_id(&id)),
            });
        }
        for id in widgets {
            all.push(patches::widget(&self.gateway, &id).await?);
        }
        Ok(Some(all))
    }

    async fn live_widgets(&mut self) -> Result<Vec<Patch>, StoreError> {
        let (mut before, mut all) = (std::mem::take(&mut self.sent.live), Vec::new());
        for widget in self.gateway.assistant.conductor.board().live().await? {
            self.sent.live.insert(widget.id.clone(), widget.revision);
            if before.remove(&widget.id) != Some(widget.revision) {
                all.push(patches::drawn(&self.gateway, widget).await);
            }
        }
        all.extend(before.keys().map(|gone| Patch::remove(html::widget_id(gone))));
        Ok(all)
    }
}
