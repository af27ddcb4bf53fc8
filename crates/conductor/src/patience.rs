//! No turn waits in silence: first a cue, then a reason.

use std::time::Duration;

use clark_protocol::Reply;
use futures::StreamExt;
use futures::future::ready;
use tokio::time::{Instant, timeout_at};

use crate::turn::{Activity, Turn};

const CUE_AFTER: Duration = Duration::from_millis(1500);
const REASON_AFTER: Duration = Duration::from_secs(8);
const REMINDER_EVERY: Duration = Duration::from_secs(15);

pub async fn with_cues<T>(turn: &Turn, work: impl Future<Output = T>) -> T {
    tokio::select! {
        biased;
        done = work => done,
        never = fill_silences(turn) => match never {},
    }
}

/// A silence runs from the commit, or from the latest words.
async fn fill_silences(turn: &Turn) -> std::convert::Infallible {
    turn.accepted().await;
    let has_words = |reply: &Reply| matches!(reply, Reply::Delta { text } if !text.trim().is_empty());
    let mut words = turn.log.follow().filter(|reply| ready(has_words(reply))).chain(futures::stream::pending());
    loop {
        let since = Instant::now();
        let reminders = (1..).map(|count| REASON_AFTER + REMINDER_EVERY * count);
        for silence in [CUE_AFTER, REASON_AFTER].into_iter().chain(reminders) {
            if timeout_at(since + silence, words.next()).await.is_ok() {
                break;
            }
            turn.log.push(if silence == REASON_AFTER { reason(turn) } else { Reply::Working });
        }
    }
}

fn reason(turn: &Turn) -> Reply {
    let reason = match *turn.activity.borrow() {
        Activity::Loading => "I'm still loading the language model.",
        Activity::Model => "I'm still waiting for the language model.",
        Activity::Tool => "I'm still working on that.",
    };
    Reply::Delayed { reason: reason.into() }
}
