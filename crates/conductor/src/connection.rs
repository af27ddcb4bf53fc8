//! One endpoint's line to the conductor.

use std::sync::Arc;

use clark_protocol::{Command, Event, Input, MAX_INPUT_BYTES, Notice, Refusal, RefusalCause, Reply, Revision, TurnId};
use futures::stream::{self, BoxStream, SelectAll};
use futures::{Stream, StreamExt};
use tokio::sync::broadcast::{self, error::RecvError};
use tokio::task::AbortHandle;

use crate::Shared;
use crate::turn::{self, Turn};

/// Turns in progress at once, from all endpoints.
const MOST_RUNNING: usize = 256;
const HOW_KEYS_GO_IN: &str = "Store a key with `clark secret set`, or on the card that I show when I need one.";

/// Dropping it withdraws its draft. A committed turn carries on.
pub struct Connection {
    shared: Arc<Shared>,
    draft: Option<(Arc<Turn>, AbortHandle)>,
    events: SelectAll<BoxStream<'static, Event>>,
}

impl Connection {
    pub(crate) fn new(shared: Arc<Shared>) -> Self {
        Self { shared, draft: None, events: SelectAll::new() }
    }

    /// Also receive notices, hushes, and what is ringing.
    pub fn with_news(mut self) -> Self {
        self.events.push(each(self.shared.surroundings.notices.subscribe()).map(Event::Notice).boxed());
        self.events.push(each(self.shared.hush.subscribe()).map(|from| Event::Hush { from }).boxed());
        self.events.push(ringing(&self.shared).boxed());
        self
    }

    pub async fn send(&mut self, command: Command) {
        match command {
            Command::Draft { input, revision } => self.draft(input, revision).await,
            Command::Commit { turn } => {
                if let Some((draft, _)) = self.draft.take_if(|(draft, _)| draft.input.turn == turn) {
                    draft.commit();
                }
            }
            Command::Withdraw { turn } => {
                if self.draft.as_ref().is_some_and(|(draft, _)| draft.input.turn == turn) {
                    self.withdraw();
                }
            }
            Command::Heard { turn, offset } => heard(&self.shared, turn, offset, |_| true).await,
            // Talking over Clark stops the voice, not running work.
            Command::TalkedOver { turn, offset } => heard(&self.shared, turn, offset, |it| !it.is_at_work()).await,
        }
    }

    /// Waits for the next event. Cancelling the wait loses nothing.
    pub async fn next(&mut self) -> Event {
        match self.events.next().await {
            Some(event) => event,
            None => std::future::pending().await,
        }
    }

    /// Sends a typed message and returns its reply, which starts with `Accepted` or `Refused`.
    pub async fn ask(mut self, input: Input) -> BoxStream<'static, Reply> {
        for command in Command::at_once(input) {
            self.send(command).await;
        }
        let replies = |event| async { if let Event::Reply { reply, .. } = event { Some(reply) } else { None } };
        std::mem::take(&mut self.events).filter_map(replies).boxed()
    }

    async fn draft(&mut self, input: Input, revision: Revision) {
        self.withdraw();
        let turn = input.turn.clone();
        let replies = self.start(input).await.unwrap_or_else(|refusal| stream::iter([Reply::Refused(refusal)]).boxed());
        self.events.push(replies.map(move |reply| Event::Reply { turn: turn.clone(), revision, reply }).boxed());
    }

    async fn start(&mut self, mut input: Input) -> Result<BoxStream<'static, Reply>, Refusal> {
        let refuse = |cause, reason| Err(Refusal { cause, reason });
        if input.text.len() > MAX_INPUT_BYTES {
            let reason = format!("That message is over the limit of {MAX_INPUT_BYTES} bytes. Send it in parts.");
            return refuse(RefusalCause::TooLong, reason);
        }
        if input.text.trim().is_empty() {
            return refuse(RefusalCause::Empty, "The message is empty.".into());
        }
        let machine = self.shared.gate.machine.clone();
        // A locked keyring can take long.
        let screened = tokio::task::spawn_blocking(move || {
            input.notes.iter_mut().for_each(|note| *note = machine.vault.redact(note));
            machine.vault.find(&input.text).map_or(Ok(input), Err)
        });
        let input = match screened.await.unwrap_or_else(|_| Err("something that I could not check".into())) {
            Ok(input) => input,
            Err(key) => {
                return refuse(
                    RefusalCause::Secret,
                    format!("That holds {key}, so I have neither kept nor sent it. {HOW_KEYS_GO_IN}"),
                );
            }
        };
        let mut running = self.shared.running();
        if let Some(first) = running.get(&input.turn) {
            return turn::check_repeat(&first.input, &input).map(|()| first.log.follow());
        }
        if running.len() >= MOST_RUNNING {
            let reason = format!("I'm already answering {MOST_RUNNING} messages. Send it again in a moment.");
            return refuse(RefusalCause::Unavailable, reason);
        }
        let turn = Arc::new(Turn::new(input, self.shared.gate.stop_signal()));
        running.insert(turn.input.turn.clone(), turn.clone());
        let task = tokio::spawn(turn::conduct(self.shared.clone(), turn.clone()));
        let replies = turn.log.follow();
        self.draft = Some((turn, task.abort_handle()));
        Ok(replies)
    }

    fn withdraw(&mut self) {
        if let Some((draft, task)) = self.draft.take() {
            task.abort();
            self.shared.running().remove(&draft.input.turn);
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.withdraw();
    }
}

async fn heard(shared: &Shared, id: TurnId, offset: usize, ends: fn(&Turn) -> bool) {
    let running = shared.running().get(&id).cloned();
    if let Some(turn) = running.filter(|turn| turn.is_committed()) {
        if ends(&turn) {
            turn.interrupt.cancel();
        } else {
            turn.go_unheard();
        }
        // Its row must exist before it can be marked.
        tokio::select! { () = turn.accepted() => {}, () = turn.log.ended() => {} }
    }
    if let Err(error) = shared.surroundings.store.set_heard(id, offset).await {
        tracing::warn!(%error, "how much of a reply was heard was not recorded");
    }
}

pub fn each<T: Clone>(receiver: broadcast::Receiver<T>) -> impl Stream<Item = T> {
    stream::unfold(receiver, |mut receiver| async {
        loop {
            match receiver.recv().await {
                Ok(item) => return Some((item, receiver)),
                Err(RecvError::Lagged(_)) => {}
                Err(RecvError::Closed) => return None,
            }
        }
    })
}

/// Ringing is a stored state, so an endpoint that connects late, or after a restart, rings too.
fn ringing(shared: &Shared) -> impl Stream<Item = Event> + use<> {
    let store = shared.surroundings.store.clone();
    let mut changes = store.watch_records();
    changes.mark_changed();
    stream::unfold((store, changes, Vec::new()), |(store, mut changes, last)| async move {
        loop {
            changes.changed().await.ok()?;
            let Ok(records) = store.ringing_records().await else { continue };
            let now: Vec<_> =
                records.into_iter().filter_map(|(_, it)| it.ringing).map(|text| Notice { text }).collect();
            if now != last {
                return Some((Event::Ringing(now.clone()), (store, changes, now)));
            }
        }
    })
}
