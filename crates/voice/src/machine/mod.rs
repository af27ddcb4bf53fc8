//! The turn machine: inputs and a time in, actions and the next deadline out. No clock, threads or I/O.

mod announcing;
mod io;
mod listening;
mod meaning;
#[cfg(test)]
mod tests;
mod timings;

use std::collections::VecDeque;

use announcing::Ringing;
pub use io::*;
use listening::{Request, Utterance};
pub use timings::Timings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Waking {
    ByPhrase,
    OpenMicrophone,
}

/// What an utterance is entitled to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Access {
    /// It came with the wake phrase or the hotkey: whatever it says is a request.
    Woken,
    /// It is a request if its words seem meant for Clark.
    Invited,
    /// It can only end what is speaking or ringing.
    StopOnly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Talk {
    Talking { since: Moment },
    Quiet { since: Moment },
}

/// Leave to speak without the wake phrase.
#[derive(Clone, Copy, Debug)]
struct Invitation {
    until: Moment,
    access: Access,
    after: Ending,
}

/// What Clark is saying, or owes.
#[derive(Clone, Copy, Debug)]
struct Speech {
    subject: Subject,
    audible: bool,
    paused: bool,
}

#[derive(Clone, Copy, Debug)]
enum Subject {
    Answer(Request),
    Ring,
    Notice,
}

impl Speech {
    fn answers(self) -> Option<Request> {
        if let Subject::Answer(request) = self.subject { Some(request) } else { None }
    }
}

#[derive(Debug)]
pub struct Machine {
    timings: Timings,
    waking: Waking,
    talk: Talk,
    utterance: Option<Utterance>,
    speech: Option<Speech>,
    invitation: Option<Invitation>,
    company: Company,
    /// Turns since the wake phrase.
    follow_ups: u32,
    /// The end of the latest request. Sound before it has been dealt with.
    settled: Moment,
    ringing: Option<Ringing>,
    notices: VecDeque<String>,
    last_number: u64,
    actions: Vec<Action>,
}

impl Machine {
    pub fn new(timings: Timings, waking: Waking) -> Self {
        Self {
            timings,
            waking,
            talk: Talk::Quiet { since: Moment::ZERO },
            utterance: None,
            speech: None,
            invitation: None,
            company: Company::Alone,
            follow_ups: u32::MAX,
            settled: Moment::ZERO,
            ringing: None,
            notices: VecDeque::new(),
            last_number: 0,
            actions: Vec::new(),
        }
    }

    pub fn handle(&mut self, input: Input, now: Moment) -> Vec<Action> {
        match input {
            Input::Speech { since } => self.on_speech(since, now),
            Input::Pause { since } if matches!(self.talk, Talk::Talking { .. }) => self.talk = Talk::Quiet { since },
            Input::Pause { .. } => {}
            Input::Murmur(span) => self.on_murmur(span, now),
            Input::Woke { at, company } => self.on_wake(at, company, now),
            Input::PushToTalk => self.on_push_to_talk(now),
            Input::Words { ticket, heard } => self.on_words(ticket, heard, now),
            Input::Hush => {
                self.cut();
                self.invitation.take_if(|invitation| invitation.after == Ending::Card);
            }
            Input::Deaf => self.on_deaf(now),
            Input::Audible => self.speech.iter_mut().for_each(|speech| speech.audible = true),
            Input::Spoken { ending } => self.on_spoken(ending, now),
            Input::Working if self.speech.is_some_and(|speech| !speech.paused) => self.act(Action::Cue(Cue::Working)),
            Input::Working => {}
            Input::Notice(text) => self.on_notice(text),
            Input::Ringing(texts) => self.on_ringing(texts, now),
        }
        self.advance(now)
    }

    /// Does whatever has fallen due.
    pub fn advance(&mut self, now: Moment) -> Vec<Action> {
        while let Some((_, step)) = self.timers().filter(|(due, _)| *due <= now).min_by_key(|(due, _)| *due) {
            step(self, now);
        }
        std::mem::take(&mut self.actions)
    }

    /// When to call [`Self::advance`], if no input comes first.
    pub fn deadline(&self) -> Option<Moment> {
        self.timers().map(|(due, _)| due).min()
    }

    /// Every timer, derived from the state so that none can be left set by mistake.
    fn timers(&self) -> impl Iterator<Item = Timer> + use<> {
        let lapse =
            self.invitation.map(|it| timer(it.until + self.timings.onset_lag, |this, _| this.invitation = None));
        self.listening_timers().into_iter().chain(self.announcing_timers()).chain([lapse]).flatten()
    }

    pub fn focus(&self, now: Moment) -> Focus {
        let invited = self.invitation.map(|invitation| invitation.access);
        let answering = self.speech.is_some_and(|speech| speech.answers().is_some());
        let may_carry_on =
            self.speech.and_then(Speech::answers).is_some_and(|it| now <= it.span.to + self.timings.carry_on);
        if self.is_addressed() || invited == Some(Access::Woken) || may_carry_on {
            Focus::Request
        } else if self.ringing.is_none()
            && (answering
                || self.invitation.is_some_and(|it| self.waking == Waking::ByPhrase || it.after == Ending::Card))
        {
            Focus::Interjection
        } else {
            Focus::Anyone
        }
    }

    pub fn phase(&self) -> Phase {
        match self.speech {
            _ if self.is_addressed() => Phase::Listening,
            Some(Speech { audible: true, .. }) => Phase::Speaking,
            Some(_) => Phase::Thinking,
            None if self.invitation.is_some() || self.waking == Waking::OpenMicrophone => Phase::Listening,
            None => Phase::Asleep,
        }
    }

    pub fn set_waking(&mut self, waking: Waking) {
        self.waking = waking;
    }

    /// Whether a turn is in progress here, from its first word to the end of its answer.
    pub fn is_engaged(&self) -> bool {
        let was_woken = self.invitation.is_some_and(|invitation| invitation.access == Access::Woken);
        was_woken || self.is_addressed() || self.has_draft() || self.speech.and_then(Speech::answers).is_some()
    }

    pub fn is_announcing(&self) -> bool {
        self.speech.is_some_and(|speech| speech.answers().is_none())
    }

    /// Whether a wake phrase that began then would matter. Inside a request it does not.
    pub fn wants_wake(&self, at: Moment) -> bool {
        at >= self.settled && !self.utterance.as_ref().is_some_and(|utterance| utterance.after_wake)
    }

    /// The earliest sound that may still be transcribed.
    pub fn needs_sound_from(&self) -> Option<Moment> {
        let answered = self.speech.and_then(|speech| speech.answers());
        let continued = self.utterance.as_ref().and_then(|utterance| utterance.continues);
        let requests = answered.into_iter().chain(continued).map(|request| request.span.from);
        requests.chain(self.utterance.as_ref().map(|utterance| utterance.start)).min()
    }

    fn is_addressed(&self) -> bool {
        self.utterance.as_ref().is_some_and(|utterance| utterance.access != Access::StopOnly)
    }

    fn on_spoken(&mut self, after: Ending, now: Moment) {
        let Some(speech) = self.speech.take() else { return };
        if speech.paused {
            self.act(Action::Resume);
        }
        // Clark has asked, so it listens among other voices too, unless they cannot be told from the person's.
        let awaits_answer =
            after == Ending::Card && self.company != Company::Crowd && self.follow_ups < self.timings.most_answers;
        if speech.answers().is_some() && (awaits_answer || self.takes_follow_ups()) {
            let open = if after == Ending::Card { self.timings.card_invitation } else { self.timings.invitation };
            let until = now + self.timings.last_syllable + open;
            self.invitation = Some(Invitation { until, access: Access::Invited, after });
        }
    }

    fn takes_follow_ups(&self) -> bool {
        self.waking == Waking::OpenMicrophone
            || (self.company == Company::Alone && self.follow_ups < self.timings.most_follow_ups)
    }

    fn set_paused(&mut self, paused: bool) {
        if let Some(speech) = self.speech.as_mut().filter(|speech| speech.paused != paused) {
            speech.paused = paused;
            self.act(if paused { Action::Pause } else { Action::Resume });
        }
    }

    fn cut(&mut self) {
        if self.speech.take().is_some() {
            self.act(Action::Cut);
        }
    }

    fn act(&mut self, action: Action) {
        self.actions.push(action);
    }

    fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }
}

type Timer = (Moment, fn(&mut Machine, Moment));

fn timer(due: Moment, step: fn(&mut Machine, Moment)) -> Timer {
    (due, step)
}
