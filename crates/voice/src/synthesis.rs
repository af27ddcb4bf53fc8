//! The thread that runs the voice, one chunk at a time.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};

use clark_audio::Sound;
use clark_speech::{Cancel, Script, SpeakingError, Synthesizer};
use tokio::sync::mpsc::Sender;

use crate::driver::Message;

/// Sound goes out in pieces this many to the second, which is how finely Clark knows what was heard.
const PIECES_A_SECOND: usize = 10;

pub struct Job {
    /// Which speech this belongs to.
    pub speech: u64,
    pub spoken: String,
    pub cancel: Cancel,
}

pub enum Made {
    Piece(Sound),
    ChunkDone,
}

/// Jobs sent to the result are made in order.
pub fn start(voice: Arc<dyn Synthesizer>, results: Sender<Message>) -> SyncSender<Job> {
    // Only one job is live at a time. The others were cancelled, and are skipped at once.
    let (jobs, queue) = sync_channel::<Job>(64);
    crate::spawn("voice", move || {
        for Job { speech, spoken, cancel } in queue.iter().filter(|job| !job.cancel.is_cancelled()) {
            let send = |made| drop(results.blocking_send(Message::Made { speech, made }));
            let mut sink = |samples: &[f32]| {
                for piece in samples.chunks(voice.rate() as usize / PIECES_A_SECOND) {
                    send(Made::Piece(Sound { rate: voice.rate(), samples: piece.to_vec() }));
                }
                if cancel.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            // One sentence's failure, even a panic, must not cost the ones after it.
            if let Ok(Err(error)) = catch_unwind(AssertUnwindSafe(|| voice.speak(&spoken, &mut sink))) {
                tracing::warn!(%error, "a sentence could not be spoken");
            }
            send(Made::ChunkDone);
        }
    });
    jobs
}

/// Reads a whole written text as a reply would be read, handing over the sound as it is made.
pub fn read_aloud(
    voice: &dyn Synthesizer,
    language: &str,
    text: &str,
    mut sink: impl FnMut(&[f32]),
) -> Result<(), SpeakingError> {
    let mut script = Script::new(language);
    script.push(text).into_iter().chain(script.finish()).try_for_each(|chunk| {
        voice.speak(&chunk.spoken, &mut |slice| {
            sink(slice);
            ControlFlow::Continue(())
        })
    })
}
