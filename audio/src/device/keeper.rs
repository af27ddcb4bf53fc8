//! Keeps one side's stream open for as long as it is wanted.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, OnceLock};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use super::catalog::{Side, candidates, name_of};
use super::stream::{self, Link, Stream};
use super::worker::Message;
use super::{Capture, Mailbox, spawn};

const RETRY: Duration = Duration::from_secs(1);
/// A stream with no callback for this long has stalled.
const STALL: Duration = Duration::from_millis(600);
/// Bluetooth can take seconds to start.
const START: Duration = Duration::from_secs(4);
/// Even a dead speaker takes two buffers, so it needs three callbacks to show that it runs.
const CALLBACKS_TO_START: u64 = 3;
/// Closing a speaker cuts off the sound in its buffers.
const DRAIN: Duration = Duration::from_millis(150);
/// A frozen sound server must not keep the program from ending.
const STOP_PATIENCE: Duration = Duration::from_secs(1);

pub(super) enum Report {
    Opened {
        name: String,
        link: Link,
    },
    /// A running stream ended. Another attempt follows.
    Lost(String),
    Unavailable(String),
    Closed,
}

/// What is wanted of a side just now, and the keeper to wake when that changes.
#[derive(Clone)]
pub(super) struct Wish(Arc<(AtomicBool, OnceLock<Thread>)>);

impl Wish {
    pub fn new(capture: Capture) -> Self {
        Self(Arc::new((AtomicBool::new(capture == Capture::Open), OnceLock::new())))
    }

    pub fn is_open(&self) -> bool {
        self.0.0.load(SeqCst)
    }

    pub fn ask(&self, capture: Capture) {
        let (is_open, keeper) = &*self.0;
        let open = capture == Capture::Open;
        if is_open.swap(open, SeqCst) != open {
            keeper.get().into_iter().for_each(Thread::unpark);
        }
    }
}

/// Dropping it after [`Keeper::stop`] waits for the stream to close.
pub(super) struct Keeper {
    stopping: Arc<AtomicBool>,
    thread: Thread,
    ended: Receiver<()>,
}

impl Keeper {
    pub fn start(side: Side, name: Option<String>, wish: Wish, mailbox: Mailbox) -> Self {
        let (alive, ended) = mpsc::sync_channel(0);
        let stopping = Arc::new(AtomicBool::new(false));
        let duty = Duty { side, name, wish, stopping: stopping.clone(), mailbox };
        let thread = spawn(side.noun(), move || {
            duty.run();
            drop(alive);
        });
        Self { stopping, thread: thread.thread().clone(), ended }
    }

    pub fn stop(&self) {
        self.stopping.store(true, Relaxed);
        self.thread.unpark();
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        let _ = self.ended.recv_timeout(STOP_PATIENCE);
    }
}

struct Duty {
    side: Side,
    name: Option<String>,
    wish: Wish,
    stopping: Arc<AtomicBool>,
    mailbox: Mailbox,
}

impl Duty {
    fn run(&self) {
        self.wish.0.1.get_or_init(thread::current);
        while !self.stopping.load(Relaxed) {
            if !self.wish.is_open() {
                self.report(Report::Closed);
                thread::park();
                continue;
            }
            let began = Instant::now();
            if let Err(why) = self.serve() {
                self.report(Report::Unavailable(why));
            }
            wait(RETRY.saturating_sub(began.elapsed()), RETRY, || !self.wanted());
        }
    }

    fn wanted(&self) -> bool {
        self.wish.is_open() && !self.stopping.load(Relaxed)
    }

    fn report(&self, report: Report) {
        self.mailbox.post(Message::Report(self.side, report));
    }

    /// Opens a stream and watches it until it ends.
    fn serve(&self) -> Result<(), String> {
        let (name, stream, link) = self.open()?;
        let outcome = self.watch(name, &stream, link);
        // libpulse can deadlock for good when its server dies, and the next stream must not wait for that.
        let (closing, closed) = mpsc::sync_channel::<()>(0);
        spawn("closing", move || drop((stream, closing)));
        let _ = closed.recv_timeout(STOP_PATIENCE);
        outcome
    }

    fn watch(&self, name: String, stream: &Stream, link: Link) -> Result<(), String> {
        let noun = self.side.noun();
        let callbacks = || stream.health.callbacks.load(Relaxed);
        let over = || !self.wanted() || stream.health.broken.load(Relaxed);

        wait(START, Duration::from_millis(10), || over() || callbacks() >= CALLBACKS_TO_START);
        if !self.wanted() {
            return Ok(());
        }
        if callbacks() < CALLBACKS_TO_START {
            return Err(format!("the {noun} opens but does not run; plug it in again, or restart the sound server"));
        }
        self.report(Report::Opened { name, link });

        let mut seen = 0;
        while !over() && callbacks() > seen {
            seen = callbacks();
            wait(STALL, STALL, over);
        }
        tracing::debug!(dropouts = stream.health.dropouts.load(Relaxed), "the {noun}'s stream ended");
        if self.wanted() {
            self.report(Report::Lost(format!("the {noun} stopped; it may be unplugged, or the sound server is down")));
        } else if self.side == Side::Speaker {
            thread::sleep(DRAIN);
        }
        Ok(())
    }

    fn open(&self) -> Result<(String, Stream, Link), String> {
        let mut first_error = None;
        for device in candidates(self.side, self.name.as_deref())? {
            match stream::open(self.side, &device, &self.mailbox.worker) {
                Ok((stream, link)) => return Ok((name_of(&device), stream, link)),
                Err(error) => first_error.get_or_insert_with(|| self.side.explain(&error)),
            };
        }
        Err(first_error.unwrap_or_default())
    }
}

/// Looks at `done` after every `step`, and whenever the thread is woken.
fn wait(limit: Duration, step: Duration, done: impl Fn() -> bool) {
    let began = Instant::now();
    while let Some(left) = limit.checked_sub(began.elapsed()).filter(|_| !done()) {
        thread::park_timeout(left.min(step));
    }
}
