//! Runs one endpoint's turn machine: it feeds the machine, and does what the machine asks.

mod hearing;
mod speaking;

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::SyncSender;
use std::time::Instant;

use clark_audio::{DeviceState, Endpoint, EndpointEvent, Outlook, cues};
use clark_protocol::{Author, Command, ConversationId, EndpointId, Event, TurnId};
use clark_speech::{Synthesizer, Transcript};
use tokio::sync::mpsc;

use crate::ear::Ear;
use crate::machine::{Action, Cue, Input, Machine, Moment, Phase, Span, Ticket, Timings, TurnNumber, Waking};
use crate::report::{Report, Said, Stopwatch};
use crate::speech::Speech;
use crate::synthesis::{Job, Made};
use crate::transcriber::{Hearing, Transcriber};
use crate::{Floor, Meter};

/// What an endpoint reports to.
pub type OnEvent = Box<dyn FnMut(EndpointEvent) + Send>;

/// What the daemon tells a voice.
pub enum Control {
    /// The microphone is closed while there is none.
    Hearing(Option<Hearing>),
    /// Speech waits until this comes. None means that there will be no voice.
    Speaking(Option<Arc<dyn Synthesizer>>),
    Language(String),
    /// Other devices take the place of the present ones.
    Devices(Box<dyn FnOnce(OnEvent) -> Box<dyn Endpoint> + Send>),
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
    pub floor: Floor,
}

/// The daemon's end of a running voice.
pub struct Voice {
    pub controls: Controls,
    /// For the conductor.
    pub commands: mpsc::Receiver<Command>,
    pub reports: mpsc::Receiver<Report>,
    pub meter: Meter,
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
    pub fn start<E: Endpoint + 'static>(settings: Settings, open: impl FnOnce(OnEvent) -> E) -> std::io::Result<Self> {
        let (messages, inbox) = mpsc::channel(1024);
        let (commands, commands_out) = mpsc::channel(64);
        let (reports, reports_out) = mpsc::channel(256);
        let endpoint = open(reporting_to(messages.clone()));
        let meter = Meter::default();
        let meter_out = meter.clone();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
        let controls = Controls(messages.clone());
        crate::spawn("turns", move || {
            let driver = Driver {
                machine: Machine::new(Timings::DEFAULT, Waking::ByPhrase),
                settings,
                endpoint: Box::new(endpoint),
                epoch: Instant::now(),
                run: TurnId::random(),
                listener: None,
                is_muted: false,
                has_speaker: false,
                synthesis: Synthesis::Loading,
                speech: None,
                speeches: 0,
                said: None,
                meter,
                stopwatch: Stopwatch::default(),
                phase: Phase::Asleep,
                inputs: VecDeque::new(),
                outbox: Vec::new(),
                messages,
                reports,
            };
            runtime.block_on(driver.run(inbox, commands));
        });
        Ok(Self { controls, commands: commands_out, reports: reports_out, meter: meter_out })
    }
}

fn reporting_to(messages: mpsc::Sender<Message>) -> OnEvent {
    Box::new(move |event| drop(messages.blocking_send(Message::Endpoint(event.into()))))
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
    has_speaker: bool,
    synthesis: Synthesis,
    speech: Option<Speech>,
    speeches: u64,
    /// As last reported.
    said: Option<Said>,
    meter: Meter,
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
        loop {
            let deadline = self.machine.deadline().map(|deadline| self.epoch + deadline);
            let message = tokio::select! {
                biased;
                () = commands.closed() => break,
                message = inbox.recv() => message,
                () = tokio::time::sleep_until(deadline.unwrap_or(self.epoch).into()), if deadline.is_some() => None,
            };
            if let Some(message) = message {
                self.receive(message);
            }
            self.step();
            for command in self.outbox.drain(..) {
                let _ = commands.send(command).await;
            }
        }
        self.settings.floor.release(&self.settings.endpoint);
        // An endpoint that is waiting to report could not be closed.
        inbox.close();
    }

    fn now(&self) -> Moment {
        self.epoch.elapsed()
    }

    fn receive(&mut self, message: Message) {
        match message {
            Message::Control(Control::Hearing(hearing)) => self.set_hearing(hearing),
            Message::Control(Control::Speaking(voice)) => self.set_voice(voice),
            Message::Control(Control::Language(language)) => self.settings.language = language,
            Message::Control(Control::Devices(open)) => self.set_devices(open(reporting_to(self.messages.clone()))),
            Message::Control(Control::Muted(is_muted)) => self.set_muted(is_muted),
            Message::Control(Control::PushToTalk) => self.push_to_talk(),
            Message::Control(Control::Conductor(event)) => self.on_conductor(event),
            Message::Endpoint(event) => match *event {
                EndpointEvent::Frame(frame) => self.on_frame(&frame),
                EndpointEvent::Microphone(state) => self.on_microphone(state),
                EndpointEvent::Speaker(state) => {
                    self.has_speaker = matches!(state, DeviceState::Ready { .. });
                    self.report(Report::Speaker(state));
                }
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
            let mut actions = match self.inputs.pop_front() {
                Some(input) => self.machine.handle(input, self.now()),
                None => self.machine.advance(self.now()),
            };
            let Settings { endpoint, floor, .. } = &self.settings;
            if self.needs_floor() && !floor.claim(endpoint) {
                // Another endpoint has the person, so what was begun here is let go.
                actions.retain(|action| {
                    !matches!(
                        action,
                        Action::Draft { .. } | Action::Commit { .. } | Action::Announce(_) | Action::Cue(Cue::Wake)
                    )
                });
                actions.extend(
                    [Input::Deaf, Input::Hush]
                        .into_iter()
                        .flat_map(|input| self.machine.handle(input, self.epoch.elapsed())),
                );
            }
            actions.into_iter().for_each(|action| self.perform(action));
            if self.inputs.is_empty() {
                self.keep_speaking();
            }
            if self.inputs.is_empty() {
                break;
            }
        }
        if !self.needs_floor() {
            self.settings.floor.release(&self.settings.endpoint);
        }
        if self.phase != self.machine.phase() {
            self.enter(self.machine.phase());
        }
        self.show_speech();
    }

    /// Every endpoint is given each notice, and the first that can be heard says it.
    fn needs_floor(&self) -> bool {
        self.machine.is_engaged() || (self.has_speaker && self.machine.is_announcing())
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
                    notes: Vec::new(),
                    gesture: None,
                    grounds: Box::default(),
                };
                self.begin_speech(Some((input.turn.clone(), revision)));
                if let Some(Command::Heard { turn, offset }) =
                    self.outbox.pop_if(|last| matches!(last, Command::Heard { .. }))
                {
                    self.outbox.push(Command::TalkedOver { turn, offset });
                }
                self.outbox.push(Command::Draft { input, revision });
            }
            Action::Withdraw { turn } => {
                self.speech = None;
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

    fn set_devices(&mut self, endpoint: Box<dyn Endpoint>) {
        let old = std::mem::replace(&mut self.endpoint, endpoint);
        // Closing waits for the sound server, and for this thread to take the last events.
        crate::spawn("closing", move || drop(old));
        self.inputs.extend([Input::Deaf, Input::Hush]);
        self.enter(self.phase);
        self.set_muted(self.is_muted);
    }

    fn turn_id(&self, number: TurnNumber) -> TurnId {
        TurnId::new(format!("{}-{number}", self.run))
    }

    /// A watcher that falls behind misses reports; it never holds up the conversation.
    fn report(&self, report: Report) {
        let _ = self.reports.try_send(report);
    }
}
