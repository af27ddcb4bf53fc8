//! The thread that runs the hearing engines, so that they hold up neither audio nor turn-taking.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};

use clark_speech::{Cancel, HearingError, Opening, Recognition, Recognizer, WakeScorer};
use tokio::sync::mpsc::Sender;

use crate::driver::Message;
use crate::ear::{Ear, PRE_ROLL};
use crate::machine::{Moment, Purpose, Span, Ticket};

/// Jobs that may wait. Past this the engines cannot keep up, and jobs are refused.
const BACKLOG: usize = 32;

#[derive(Clone)]
pub struct Hearing {
    pub recognizer: Arc<dyn Recognizer>,
    /// None for an open microphone.
    pub wake: Option<Arc<dyn WakeScorer>>,
}

impl Hearing {
    pub(crate) fn wake_window(&self) -> Option<usize> {
        self.wake.as_ref().map(|scorer| scorer.window())
    }
}

enum Job {
    Wake { span: Span, sound: Vec<i16>, cancel: Cancel },
    Words { ticket: Ticket, purpose: Purpose, opens: Option<Opening>, more: Vec<i16>, cancel: Cancel },
}

/// The utterance that the engine has open.
#[derive(Clone, Copy)]
struct Stream {
    from: Moment,
    after_wake: bool,
    sent_to: Moment,
}

pub struct Transcriber {
    jobs: SyncSender<Job>,
    stream: Option<Stream>,
    cancel_words: Cancel,
    cancel_wakes: Cancel,
}

impl Transcriber {
    pub fn start(hearing: Hearing, results: Sender<Message>) -> Self {
        let (jobs, queue) = sync_channel(BACKLOG);
        crate::spawn("hearing", move || {
            let mut recognition = None;
            for job in queue {
                // A panic on one sound must not leave Clark deaf while it shows that it listens.
                let failure = if let Job::Words { ticket, .. } = job {
                    Some(Message::Words { ticket, transcript: None })
                } else {
                    None
                };
                if let Some(result) =
                    catch_unwind(AssertUnwindSafe(|| run(&hearing, &mut recognition, job))).unwrap_or(failure)
                {
                    let _ = results.blocking_send(result);
                }
            }
        });
        Self { jobs, stream: None, cancel_words: Cancel::new(), cancel_wakes: Cancel::new() }
    }

    pub fn score_wake(&self, ear: &Ear, span: Span) {
        let job = Job::Wake { span, sound: ear.sound_with_pre_roll(span), cancel: self.cancel_wakes.clone() };
        let _ = self.jobs.try_send(job);
    }

    pub fn cancel_wakes(&mut self) {
        std::mem::take(&mut self.cancel_wakes).cancel();
    }

    /// Sends only the sound that the engine does not have yet. Returns whether the job was taken.
    pub fn transcribe(&mut self, ear: &Ear, ticket: Ticket, span: Span, after_wake: bool, purpose: Purpose) -> bool {
        self.cancel();
        let open = self.stream.filter(|stream| stream.from == span.from && stream.after_wake == after_wake);
        let from = open.map_or(span.from.saturating_sub(PRE_ROLL), |stream| stream.sent_to);
        let opens = open.is_none().then_some(if after_wake { Opening::WakePhrase } else { Opening::Unknown });
        let (more, sent_to) = ear.sound(Span { from, to: span.to });
        let taken =
            self.jobs.try_send(Job::Words { ticket, purpose, opens, more, cancel: self.cancel_words.clone() }).is_ok();
        self.stream = taken.then_some(Stream { from: span.from, after_wake, sent_to });
        taken
    }

    pub fn cancel(&mut self) {
        std::mem::take(&mut self.cancel_words).cancel();
    }
}

fn run(hearing: &Hearing, recognition: &mut Option<Box<dyn Recognition>>, job: Job) -> Option<Message> {
    match job {
        Job::Wake { span, sound, cancel } => {
            let wakes = !cancel.is_cancelled() && matches!(hearing.wake.as_ref()?.wakes(&sound, &cancel), Ok(true));
            wakes.then_some(Message::Woke(span))
        }
        Job::Words { ticket, purpose, opens, more, cancel } => {
            if let Some(opening) = opens {
                *recognition = Some(hearing.recognizer.open(opening));
            }
            let recognition = recognition.as_mut()?;
            recognition.push(&more);
            let transcript = match purpose {
                _ if cancel.is_cancelled() => return None,
                Purpose::Caption => recognition.interim(&cancel),
                Purpose::Draft => recognition.draft(&cancel),
            };
            match transcript {
                Err(HearingError::Cancelled) => None,
                other => {
                    let transcript = other.inspect_err(|error| tracing::warn!(%error, "transcription failed")).ok();
                    Some(Message::Words { ticket, transcript })
                }
            }
        }
    }
}
