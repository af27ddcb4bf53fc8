//! Runs one endpoint's turn machine: it feeds the machine, and does what the machine asks.

mod hearing;
mod speaking;

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::SyncSender;
use std::time::Instant;

use clark_audio::{Endpoint, EndpointEvent, Outlook, cues};
use clark_protocol::{Author, Command, ConversationId, EndpointId, Event, Revision, TurnId};
use clark_speech::{Synthesizer, Transcript};
use tokio::sync::mpsc;

use crate::ear::Ear;
use crate::machine::{Action, Cue, Input, Machine, Moment, Phase, Span, Ticket, Timings, TurnNumber, Waking};
use crate::report::{Report, Stopwatch};
use crate::speech::Speech;
use crate::synthesis::{Job, Made};
use crate::transcriber::{Hearing, Transcriber};

/// What the daemon tells a voice.
pub enum Control {
    /// The microphone stays closed until this comes.
    Hearing(Hearing),
    /// Speech waits until this comes. None means that there will be no voice.
    Speaking(Option<Arc<dyn Synthesizer>>),
    Muted(bool),
    PushToTalk,
    Conductor(Event),
}

pub enum Message {
    Control(Control),
    Endpoint(Box<EndpointEvent>),
    Woke(Span),
    Words { ticket: Ticket, transcript: Option<Transcript> },
    Made { speech: u64, made: Made },
}

pub struct Settings {
    pub endpoint: EndpointId,
    pub language: String,
    pub waking: Waking,
}

/// The daemon's end of a running voice.
pub struct Voice {
    pub controls: Controls,
    /// For the conductor.
    pub commands: mpsc::Receiver<Command>,
    pub reports: mpsc::Receiver<Report>,
}

#[derive(Clone)]
pub struct Controls(mpsc::Sender<Message>);

impl Controls {
    pub async fn send(&self, control: Control) {
        let _ = self.0.send(Message::Control(control)).await;
    }

    /// Waits for room first and for `control` second, so that cancelling loses nothing.
    pub async fn forward(&self, control: impl Future<Output = Control>) {
        match self.0.reserve().await {
            Ok(room) => room.send(Message::Control(control.await)),
            Err(_) => std::future::pending().await,
        }
    }
}

impl Voice {
    /// `open` is given the function that its endpoint reports to. The endpoint starts with its microphone closed.
    pub fn start<E: Endpoint + 'static>(
        settings: Settings,
        open: impl FnOnce(Box<dyn FnMut(EndpointEvent) + Send>) -> E,
    ) -> std::io::Result<Self> {
        let (messages, inbox) = mpsc::channel(1024);
        let (commands, commands_out) = mpsc::channel(64);
        let (reports, reports_out) = mpsc::channel(256);
        let from_endpoint = messages.clone();
        let endpoint = open(Box::new(move |event| drop(from_endpoint.blocking_send(Message::Endpoint(event.into())))));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
        let controls = Controls(messages.clone());
        crate::spawn("turns", move || {
            let driver = Driver {
                machine: Machine::new(Timings::DEFAULT, settings.waking),
                settings,
                endpoint: Box::new(endpoint),
                epoch: Instant::now(),
                run: TurnId::random(),
                listener: None,
                is_muted: false,
                synthesis: Synthesis::Loading,
                speech: None,
                speeches: 0,
                answering: None,
                stopwatch: Stopwatch::default(),
                phase: Phase::Asleep,
                inputs: VecDeque::new(),
                outbox: Vec::new(),
                messages,
                reports,
            };
            runtime.block_on(driver.run(inbox, commands));
        });
        Ok(Self { controls, commands: commands_out, reports: reports_out })
    }
}

struct Listener {
    hearing: Hearing,
    ear: Ear,
    transcriber: Transcriber,
}

enum Synthesis {
    Loading,
    Ready(SyncSender<Job>),
    Unavailable,
}

struct Driver {
    settings: Settings,
    machine: Machine,
    endpoint: Box<dyn Endpoint>,
    epoch: Instant,
    /// Makes this run's turn numbers into ids that no other run has used.
    run: TurnId,
    listener: Option<Listener>,
    is_muted: bool,
    synthesis: Synthesis,
    speech: Option<Speech>,
    speeches: u64,
    /// The draft or turn that `speech` answers.
    answering: Option<(TurnId, Revision)>,
    stopwatch: Stopwatch,
    phase: Phase,
    inputs: VecDeque<Input>,
    outbox: Vec<Command>,
    messages: mpsc::Sender<Message>,
    reports: mpsc::Sender<Report>,
}

impl Driver {
    async fn run(mut self, mut inbox: mpsc::Receiver<Message>, commands: mpsc::Sender<Command>) {
        self.enter(self.machine.phase());
        while !commands.is_closed() {
            let message = match self.machine.deadline() {
                Some(deadline) => {
                    tokio::time::timeout_at((self.epoch + deadline).into(), inbox.recv()).await.ok().flatten()
                }
                None => inbox.recv().await,
            };
            if let Some(message) = message {
                self.receive(message);
            }
            self.step();
            for command in self.outbox.drain(..) {
                let _ = commands.send(command).await;
            }
        }
    }

    fn now(&self) -> Moment {
        self.epoch.elapsed()
    }

    fn receive(&mut self, message: Message) {
        match message {
            Message::Control(Control::Hearing(hearing)) => self.set_hearing(hearing),
            Message::Control(Control::Speaking(voice)) => self.set_voice(voice),
            Message::Control(Control::Muted(is_muted)) => self.set_muted(is_muted),
            Message::Control(Control::PushToTalk) => self.push_to_talk(),
            Message::Control(Control::Conductor(event)) => self.on_conductor(event),
            Message::Endpoint(event) => match *event {
                EndpointEvent::Frame(frame) => self.on_frame(&frame),
                EndpointEvent::Microphone(state) => self.on_microphone(state),
                EndpointEvent::Speaker(state) => self.report(Report::Speaker(state)),
                EndpointEvent::Started(id) => self.on_started(id),
                EndpointEvent::Played(id) => self.speech.iter_mut().for_each(|speech| speech.played(id)),
            },
            Message::Woke(span) => self.on_woke(span),
            Message::Words { ticket, transcript } => self.on_words(ticket, transcript),
            Message::Made { speech, made } => self.on_made(speech, made),
        }
    }

    /// Runs the machine until it has nothing more to say.
    fn step(&mut self) {
        loop {
            let actions = match self.inputs.pop_front() {
                Some(input) => self.machine.handle(input, self.now()),
                None => self.machine.advance(self.now()),
            };
            actions.into_iter().for_each(|action| self.perform(action));
            if self.inputs.is_empty() {
                self.keep_speaking();
            }
            if self.inputs.is_empty() {
                break;
            }
        }
        if self.phase != self.machine.phase() {
            self.enter(self.machine.phase());
        }
    }

    fn enter(&mut self, phase: Phase) {
        self.phase = phase;
        self.endpoint.expect(if phase == Phase::Asleep { Outlook::Quiet } else { Outlook::Sound });
        self.report(Report::Phase(phase));
    }

    fn perform(&mut self, action: Action) {
        match action {
            Action::Transcribe { ticket, span, after_wake, purpose } => {
                self.transcribe(ticket, span, after_wake, purpose)
            }
            Action::CancelTranscription => self.listener.iter_mut().for_each(|listener| listener.transcriber.cancel()),
            Action::Caption(text) => self.report(Report::Caption(text)),
            Action::Draft { turn, revision, text, manner, replaces } => {
                let input = clark_protocol::Input {
                    turn: self.turn_id(turn),
                    conversation: ConversationId::main(),
                    endpoint: self.settings.endpoint.clone(),
                    author: Author::Person,
                    manner,
                    text,
                    replaces: replaces.map(|turn| self.turn_id(turn)),
                };
                self.begin_speech(Some((input.turn.clone(), revision)));
                self.outbox.push(Command::Draft { input, revision });
            }
            Action::Withdraw { turn } => {
                (self.speech, self.answering) = (None, None);
                self.outbox.push(Command::Withdraw { turn: self.turn_id(turn) });
            }
            Action::Commit { turn, span } => {
                (self.stopwatch.speech_ended, self.stopwatch.committed) = (span.to, self.now());
                self.listener.iter_mut().for_each(|listener| listener.ear.addressed(span));
                self.outbox.push(Command::Commit { turn: self.turn_id(turn) });
                self.release();
            }
            Action::Announce(text) => self.announce(&text),
            Action::Pause => self.endpoint.pause(),
            Action::Resume => self.endpoint.resume(),
            Action::Cut => self.cut(),
            Action::Cue(Cue::Wake) => self.endpoint.cue(cues::wake()),
            Action::Cue(Cue::Working) => self.endpoint.cue(cues::working()),
            Action::Cue(Cue::Ring) => self.endpoint.cue(cues::ring()),
        }
    }

    fn turn_id(&self, number: TurnNumber) -> TurnId {
        TurnId::new(format!("{}-{number}", self.run))
    }

    /// A watcher that falls behind misses reports; it never holds up the conversation.
    fn report(&self, report: Report) {
        let _ = self.reports.try_send(report);
    }
}
