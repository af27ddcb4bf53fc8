//! Requests that were acknowledged and not answered: kept for want of a model, or cut off by a crash.

use std::time::Duration;

use clark_pack::News;
use clark_protocol::{AnsweredBy, Author, Input, Message};
use clark_store::{Ending, StoreError, StoredTurn, TurnState};
use jiff::SignedDuration;

use crate::{Shared, turn};

/// After this a request is offered again rather than run: the person may have moved on.
const STALE: SignedDuration = SignedDuration::from_mins(15);
const RETRY: Duration = Duration::from_secs(2);

pub async fn answer_when_possible(shared: &Shared) {
    loop {
        let left = go_through(shared).await.unwrap_or_else(|error| {
            tracing::warn!(%error, "kept requests could not be read");
            1
        });
        if left == 0 {
            shared.request_kept.notified().await;
        }
        tokio::time::sleep(RETRY).await;
    }
}

/// Returns how many requests still wait.
async fn go_through(shared: &Shared) -> Result<usize, StoreError> {
    let store = &shared.surroundings.store;
    let unanswered = store.unanswered_turns().await?;
    let waiting = unanswered.len();
    let (kept, open): (Vec<_>, Vec<_>) = unanswered.into_iter().partition(|turn| turn.state == TurnState::Kept);
    for stored in open {
        recover(shared, stored.input).await?;
    }
    if kept.is_empty() || !model_answers(shared).await {
        return Ok(waiting);
    }

    let now = shared.surroundings.clock.now().timestamp();
    let mut stale = Vec::new();
    for (index, StoredTurn { input, at, .. }) in kept.iter().enumerate() {
        let same = |later: &StoredTurn| {
            (&later.input.conversation, &later.input.text, &later.input.notes)
                == (&input.conversation, &input.text, &input.notes)
        };
        if kept[index + 1..].iter().any(same) {
            close(shared, input, "This was asked again, and is answered there.").await?;
        } else if now.duration_since(*at) > STALE {
            close(shared, input, "This waited too long for a model, so I didn't act on it.").await?;
            stale.extend(Some(input).filter(|input| input.author == Author::Person));
        } else if let Some(answer) = turn::resume(shared, input.clone()).await
            && input.author == Author::Person
        {
            let text = format!("Earlier you asked {}. {}", quote(input), answer.text);
            shared.surroundings.tell(News::OnRequest { turn: input.turn.clone(), text, is_answer: true });
        }
    }
    if let Some(latest) = stale.pop() {
        let others = if stale.is_empty() { String::new() } else { format!(", and {} more", stale.len()) };
        let offer = format!("A while ago I couldn't answer {}{others}. Ask again if you still want it.", quote(latest));
        shared.surroundings.tell(News::OnRequest { turn: latest.turn.clone(), text: offer, is_answer: false });
    }
    Ok(waiting)
}

async fn model_answers(shared: &Shared) -> bool {
    match shared.ready_model() {
        Some(model) => !model.check().await.is_err_and(|error| error.is_unreachable()),
        None => false,
    }
}

/// An open turn that nothing is running was cut off. If it had begun an effect, it is never run again.
async fn recover(shared: &Shared, input: Input) -> Result<(), StoreError> {
    let store = &shared.surroundings.store;
    // In this order, because a turn is stored as done before it leaves the table.
    if shared.running().contains_key(&input.turn) {
        return Ok(());
    }
    let Some(stored) = store.turn(input.turn.clone()).await?.filter(|it| it.state == TurnState::Open) else {
        return Ok(());
    };
    // Its task is reported by the supervisor.
    if input.author == Author::Automation {
        if let Some(asked) = store.card_of(input.turn.clone()).await? {
            store.dismiss_card(asked.card.id, input.turn.clone()).await?;
        }
        return close(shared, &input, "I was shut down partway through.").await;
    }
    if stored.messages.len() == 1 && !store.began_effects(input.turn.clone()).await? {
        return store.end_turn(input.turn, Vec::new(), Ending::Kept).await;
    }
    let report = format!("I was shut down partway through {}. Check the result before you ask again.", quote(&input));
    close(shared, &input, &report).await?;
    shared.surroundings.tell(News::OnRequest { turn: input.turn, text: report, is_answer: false });
    Ok(())
}

pub async fn close(shared: &Shared, input: &Input, why: &str) -> Result<(), StoreError> {
    let note = vec![Message::from_text(Author::Host, why)];
    shared.surroundings.store.end_turn(input.turn.clone(), note, Ending::Done(AnsweredBy::Nobody, None)).await
}

/// Enough of a request to recognise it by ear.
fn quote(input: &Input) -> String {
    let words: Vec<_> = input.text.split_whitespace().take(13).collect();
    let shown = words[..words.len().min(12)].join(" ");
    let shown = shown[..shown.floor_char_boundary(200)].trim_end_matches(['.', '?', '!', ',']);
    format!("“{shown}{}”", if words.len() > 12 { "…" } else { "" })
}
