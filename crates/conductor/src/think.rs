//! A turn that the model answers.

use std::time::Duration;

use clark_agent::{ModelError, Owed};
use clark_protocol::{AnsweredBy, Author, Input, Manner, Message};
use clark_store::{Ending, StoreError};
use futures::future::join_all;

use crate::arrival::{self, Arrival};
use crate::steps::Steps;
use crate::turn::{Activity, Conclusion, Turn};
use crate::{ModelState, Shared, claims, route};

/// How long to wait for an interrupted reply to store what it had said. One inside a slow tool takes longer.
const SETTLING: Duration = Duration::from_millis(100);

const STOPPED: &str = "(Stopped.)";
const INTERRUPTED: &str = "(Interrupted.)";

enum Halt {
    NoModel(String),
    Model(ModelError),
    Store(StoreError),
    Interrupted,
}

/// `done` is a step that the host has taken already, which the model goes on from.
pub async fn think(
    shared: &Shared,
    turn: &Turn,
    request: &Input,
    done: Vec<Message>,
) -> Result<Conclusion, StoreError> {
    if !done.is_empty() {
        shared.surroundings.store.add_messages(request.turn.clone(), done.clone()).await?;
        turn.activity.send_replace(Activity::Model);
    }
    let arrival = arrival::of(&request.text);
    let mut steps = Steps::new(shared, turn, request, arrival, done);
    let work = async {
        // Typing is committed at once, so it can wait to read what the reply that it ends had said.
        if turn.input.manner == Manner::Typed || request.notes.iter().any(|note| note == arrival::STEERING_NOTE) {
            take_over(shared, turn, arrival).await;
            converse(&mut steps).await
        } else {
            tokio::join!(take_over(shared, turn, arrival), converse(&mut steps)).1
        }
    };
    let outcome = tokio::select! {
        outcome = work => outcome,
        () = interrupted(turn) => Err(Halt::Interrupted),
    };
    if let Some(error) = steps.unsaved.take() {
        return Err(error);
    }

    // A task is never kept: it fails, and is reported.
    let untouched = steps.is_untouched() && turn.waiting.is_none();
    let mut conclusion = match outcome {
        Ok(()) => {
            let is_empty_handed = !steps.has_acted && turn.owed() == Owed::Answer;
            let mut correction = is_empty_handed.then(|| claims::correction(&request.text, &turn.log.text())).flatten();
            // After "go on", the work may be that of the turn before.
            if let Some(followed) = request.grounds.follows.clone().filter(|_| correction.is_some())
                && shared.surroundings.store.began_effects(followed).await?
            {
                correction = None;
            }
            let messages = correction.map(|words| turn.say(words)).into_iter().collect();
            Conclusion { messages, ending: Ending::Done(AnsweredBy::Model, None) }
        }
        Err(Halt::NoModel(why)) if untouched => keep(turn, &why),
        Err(Halt::NoModel(why)) => turn.failure(&why),
        Err(Halt::Model(error)) if error.is_unreachable() && untouched => keep(turn, &error.to_string()),
        Err(Halt::Model(error)) => turn.failure(&error.to_string()),
        Err(Halt::Store(error)) => return Err(error),
        Err(Halt::Interrupted) if turn.stop.is_cancelled() => turn.failure(STOPPED),
        Err(Halt::Interrupted) => turn.failure(INTERRUPTED),
    };
    conclusion.messages.splice(..0, steps.finish().await?);
    Ok(conclusion)
}

/// Whether a reply that nobody finished was ended by the person, and not by a fault.
pub fn was_cut_short(reply: &str) -> bool {
    reply.ends_with(STOPPED) || reply.ends_with(INTERRUPTED)
}

/// The person's new request ends the reply to their last one. Programs are answered side by side.
async fn take_over(shared: &Shared, turn: &Turn, arrival: Arrival) {
    turn.accepted().await;
    let is_persons = |other: &Input| other.author == Author::Person;
    if !is_persons(&turn.input) {
        return;
    }
    route::interrupt_others(shared, turn, |other| is_persons(other) && arrival != Arrival::Beside);
    if arrival == Arrival::Steers {
        let steered = shared.under_way_before(&turn.input).into_iter().filter(|other| other.interrupt.is_cancelled());
        join_all(steered.collect::<Vec<_>>().iter().map(|other| other.log.ended())).await;
    }
}

/// The excuse is not stored: the answer will take its place.
fn keep(turn: &Turn, why: &str) -> Conclusion {
    turn.say(&format!("{why} I've kept your request, and will answer it when I can."));
    Conclusion { messages: Vec::new(), ending: Ending::Kept }
}

/// A running tool is never dropped: the interruption takes hold once its result is stored.
async fn interrupted(turn: &Turn) {
    turn.interrupt.cancelled().await;
    let _ = turn.activity.subscribe().wait_for(|activity| *activity != Activity::Tool).await;
}

async fn converse(steps: &mut Steps<'_>) -> Result<(), Halt> {
    let Steps { shared, turn, .. } = *steps;
    let ending: Vec<_> = shared.running().values().filter(|other| other.interrupt.is_cancelled()).cloned().collect();
    let _ = tokio::time::timeout(SETTLING, join_all(ending.iter().map(|other| other.log.ended()))).await;

    turn.activity.send_replace(Activity::Loading);
    shared.model_wanted.notify_one();
    let mut models = shared.models.clone();
    let state = models.wait_for(|state| !matches!(state, ModelState::Loading)).await.map(|state| state.clone());
    let model = match state {
        Ok(ModelState::Ready(model)) => model,
        Ok(ModelState::Absent(why)) => return Err(Halt::NoModel(why)),
        Ok(ModelState::Loading) | Err(_) => return Err(Halt::NoModel("The language model stopped loading.".into())),
    };
    turn.activity.send_replace(Activity::Model);
    steps.capacity = model.capacity();
    let request = steps.plan().await.map_err(Halt::Store)?;
    clark_agent::converse(&*model, request, steps).await.map_err(Halt::Model)
}
