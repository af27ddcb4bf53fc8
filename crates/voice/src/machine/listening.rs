//! One utterance, from its first sound to a commit or to nothing.

use clark_protocol::{Manner, Revision};

use super::meaning::Meaning;
use super::{
    Access, Action, Company, Cue, Ending, Heard, Invitation, Machine, Moment, Purpose, Span, Speech, Subject, Talk,
    Ticket, Timer, TurnNumber, Waking, timer,
};

/// A committed utterance, remembered in case the person had not finished.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    turn: TurnNumber,
    pub span: Span,
    access: Access,
    after_wake: bool,
}

#[derive(Debug)]
pub struct Utterance {
    turn: TurnNumber,
    pub start: Moment,
    pub access: Access,
    /// Whether its sound opens with the wake phrase.
    pub after_wake: bool,
    /// How the answer before it ended.
    pub after: Ending,
    /// The request that this may be the rest of.
    pub continues: Option<Request>,
    /// The turn that this has been joined to.
    pub replaces: Option<TurnNumber>,
    /// Clark had begun to answer its first half aloud, and must not do that twice.
    pub was_talked_over: bool,
    words: Words,
    caption_due: Moment,
    /// The text that the conductor is working on.
    draft: Option<String>,
    revision: Revision,
}

#[derive(Debug)]
enum Words {
    Unknown,
    Asked { ticket: Ticket, purpose: Purpose },
    Known { meaning: Meaning, settles: Moment },
}

impl Machine {
    pub(super) fn on_speech(&mut self, since: Moment, now: Moment) {
        if self.utterance.as_ref().is_some_and(|it| it.access != Access::StopOnly && now >= self.limit(it)) {
            return;
        }
        self.talk = Talk::Talking { since };
        if self.utterance.is_some() {
            return self.go_on(now);
        }
        let invitation = self.invitation.filter(|invitation| since <= invitation.until);
        let continues = self.speech.and_then(|speech| self.carried_on(speech, since));
        let answering = self.speech.is_some_and(|speech| speech.answers().is_some());
        let access = match invitation {
            Some(invitation) => invitation.access,
            None if continues.is_some() || self.waking == Waking::OpenMicrophone => Access::Invited,
            None if answering && self.takes_follow_ups() => Access::Invited,
            None if self.speech.is_some() || self.ringing.is_some() => Access::StopOnly,
            None => return,
        };
        let after = invitation.map_or(Ending::Statement, |invitation| invitation.after);
        let utterance = self.open(since, access, now);
        (utterance.after, utterance.continues) = (after, continues);
    }

    /// Someone who has leant back or turned away can still say "stop".
    pub(super) fn on_murmur(&mut self, span: Span, now: Moment) {
        if self.utterance.is_none()
            && self.speech.is_some()
            && matches!(self.talk, Talk::Quiet { since } if since < span.from)
        {
            self.talk = Talk::Quiet { since: span.to };
            self.open(span.from, Access::StopOnly, now);
        }
    }

    fn carried_on(&self, speech: Speech, since: Moment) -> Option<Request> {
        let soon = if speech.audible { self.timings.carry_on } else { self.timings.carry_on_unanswered };
        speech.answers().filter(|request| {
            since <= request.span.to + soon
                && since < request.span.from + self.timings.longest_request
                && request.access != Access::StopOnly
                && self.company != Company::Crowd
        })
    }

    pub(super) fn on_wake(&mut self, at: Moment, company: Company, now: Moment) {
        if !self.wants_wake(at) {
            return;
        }
        self.close();
        (self.company, self.invitation) = (company, None);
        // The phrase was too quiet for the focus of the time, so its speech went unreported.
        if matches!(self.talk, Talk::Quiet { since } if since <= at) {
            self.talk = Talk::Quiet { since: now };
        }
        self.open(at, Access::Woken, now).after_wake = true;
    }

    pub(super) fn on_push_to_talk(&mut self, now: Moment) {
        self.close();
        self.company = Company::Alone;
        self.invite(now);
        if matches!(self.talk, Talk::Talking { .. }) {
            self.on_speech(now, now);
        }
    }

    pub(super) fn on_deaf(&mut self, now: Moment) {
        self.close();
        (self.talk, self.invitation) = (Talk::Quiet { since: now }, None);
        self.set_paused(false);
    }

    pub(super) fn on_words(&mut self, ticket: Ticket, heard: Heard, now: Moment) {
        let Some(utterance) = &self.utterance else { return };
        let words = match utterance.words {
            Words::Asked { ticket: asked, purpose: Purpose::Caption } if asked == ticket => Words::Unknown,
            Words::Asked { ticket: asked, purpose: Purpose::Draft } if asked == ticket => {
                let end = self.end_of_speech(now);
                let (meaning, wait) = self.interpret(utterance, heard.clone(), end);
                Words::Known { meaning, settles: end + wait }
            }
            _ => return,
        };
        if let Some(utterance) = &mut self.utterance {
            (utterance.words, utterance.caption_due) = (words, now + self.timings.between_captions);
        }
        if let Heard::Text(text) | Heard::Doubtful(text) = heard
            && !text.is_empty()
            && self.shows_captions()
        {
            self.act(Action::Caption(text));
        }
    }

    pub(super) fn listening_timers(&self) -> [Option<Timer>; 2] {
        let Some(utterance) = &self.utterance else { return [None, None] };
        let timings = &self.timings;
        match (self.talk, &utterance.words) {
            (Talk::Talking { since }, words) => {
                let next = match words {
                    _ if utterance.draft.is_some() => {
                        Some(timer(since + timings.draft_outlived, |it, _| it.withdraw()))
                    }
                    Words::Unknown if self.shows_captions() => {
                        Some(timer(utterance.caption_due, |this, now| this.transcribe(Purpose::Caption, now)))
                    }
                    _ => None,
                };
                [next, Some(timer(self.limit(utterance), Self::cut_short))]
            }
            (Talk::Quiet { since }, Words::Unknown | Words::Asked { purpose: Purpose::Caption, .. }) => {
                // Someone who pauses often is not transcribed at every breath.
                let due = since + self.least_wait(utterance, since).saturating_sub(timings.draft_lead) / 2;
                let due = if self.is_masked() { due.max(since + timings.masked_tail) } else { due };
                [Some(timer(due, |this, now| this.transcribe(Purpose::Draft, now))), None]
            }
            (Talk::Quiet { .. }, Words::Asked { .. }) => [None, None],
            (Talk::Quiet { since }, Words::Known { meaning, settles }) => match meaning {
                Meaning::Request(text) if utterance.draft.as_ref() != Some(text) => {
                    // A draft ends the answer under way for good, so half a word must not be taken for a request.
                    let sure = if self.speech.is_some() { since + timings.before_cutting } else { since };
                    [Some(timer(settles.saturating_sub(timings.draft_lead).max(sure), |this, _| this.draft())), None]
                }
                _ => [Some(timer(*settles, Self::settle)), None],
            },
        }
    }

    pub(super) fn has_draft(&self) -> bool {
        self.utterance.as_ref().is_some_and(|utterance| utterance.draft.is_some())
    }

    /// When the utterance ends, even if the speech does not.
    fn limit(&self, utterance: &Utterance) -> Moment {
        utterance.start
            + match (utterance.access, self.company) {
                (Access::StopOnly, _) => self.timings.longest_stop,
                _ if self.may_be_overheard(utterance) => self.timings.longest_follow_up,
                (_, Company::Crowd) => self.timings.longest_in_crowd,
                _ => self.timings.longest_request,
            }
    }

    fn open(&mut self, start: Moment, access: Access, now: Moment) -> &mut Utterance {
        if access != Access::StopOnly {
            self.set_paused(true);
        }
        let turn = self.next_number();
        self.utterance.insert(Utterance {
            turn,
            start,
            access,
            after_wake: false,
            after: Ending::Statement,
            continues: None,
            replaces: None,
            was_talked_over: false,
            words: Words::Unknown,
            caption_due: now + self.timings.between_captions,
            draft: None,
            revision: 0,
        })
    }

    /// Drops the utterance and all work on it.
    fn close(&mut self) {
        self.withdraw();
        if let Some(Utterance { words: Words::Asked { .. }, .. }) = self.utterance.take() {
            self.act(Action::CancelTranscription);
        }
    }

    /// The pause was not the end. A transcription under way can still serve as a caption, if one is due.
    fn go_on(&mut self, now: Moment) {
        let shows_captions = self.shows_captions();
        let Some(utterance) = &mut self.utterance else { return };
        match std::mem::replace(&mut utterance.words, Words::Unknown) {
            Words::Asked { ticket, .. } if shows_captions && now >= utterance.caption_due => {
                utterance.words = Words::Asked { ticket, purpose: Purpose::Caption };
            }
            Words::Asked { .. } => self.act(Action::CancelTranscription),
            Words::Unknown | Words::Known { .. } => {}
        }
    }

    fn end_of_speech(&self, now: Moment) -> Moment {
        match self.talk {
            Talk::Quiet { since } => since,
            Talk::Talking { .. } => now,
        }
    }

    fn is_masked(&self) -> bool {
        self.company == Company::Background && self.is_addressed()
    }

    /// Words are shown only once they are known to be for Clark.
    fn shows_captions(&self) -> bool {
        let is_woken = self.utterance.as_ref().is_some_and(|utterance| utterance.access == Access::Woken);
        is_woken || self.waking == Waking::OpenMicrophone
    }

    fn transcribe(&mut self, purpose: Purpose, now: Moment) {
        let ticket = self.next_number();
        let to = now.min(self.end_of_speech(now) + self.timings.masked_tail);
        let Some(utterance) = &mut self.utterance else { return };
        utterance.words = Words::Asked { ticket, purpose };
        let (span, after_wake) = (Span { from: utterance.start, to }, utterance.after_wake);
        self.act(Action::Transcribe { ticket, span, after_wake, purpose });
    }

    /// The speech has gone on too long: take what there is, or let it go if it was not clearly for Clark.
    fn cut_short(&mut self, now: Moment) {
        self.talk = Talk::Quiet { since: now };
        if !self.is_addressed() || self.utterance.as_ref().is_some_and(|it| self.may_be_overheard(it)) {
            self.close();
            self.set_paused(false);
        }
    }

    fn draft(&mut self) {
        self.withdraw();
        self.cut();
        let Some(utterance) = &mut self.utterance else { return };
        let Words::Known { meaning: Meaning::Request(text), .. } = &utterance.words else { return };
        utterance.draft = Some(text.clone());
        utterance.revision += 1;
        let manner = if utterance.access == Access::Woken { Manner::SpokenWithWake } else { Manner::SpokenWithoutWake };
        let Utterance { turn, revision, replaces, .. } = *utterance;
        let draft = Action::Draft { turn, revision, text: text.clone(), manner, replaces };
        self.act(draft);
    }

    fn withdraw(&mut self) {
        if let Some(utterance) = &mut self.utterance
            && utterance.draft.take().is_some()
        {
            let turn = utterance.turn;
            self.act(Action::Withdraw { turn });
        }
    }

    /// The silence has lasted as long as the words asked for.
    fn settle(&mut self, now: Moment) {
        let Some(Utterance { words: Words::Known { meaning, .. }, .. }) = &self.utterance else { return };
        match meaning {
            Meaning::Request(_) => return self.commit(now),
            Meaning::Continuation => return self.join(now),
            Meaning::Nothing => self.set_paused(false),
            Meaning::WakeAlone => self.invite(now),
            Meaning::Stop => self.cut(),
            Meaning::Unintelligible => {
                self.cut();
                self.on_notice("Something went wrong with my hearing. Please say that again.".into());
            }
        }
        self.close();
    }

    fn invite(&mut self, now: Moment) {
        self.cut();
        self.act(Action::Cue(Cue::Wake));
        let until = now + self.timings.invitation;
        self.invitation = Some(Invitation { until, access: Access::Woken, after: Ending::Statement });
    }

    /// Both halves are heard again as one, which also gives the second the context of the first.
    fn join(&mut self, now: Moment) {
        let was_talked_over = self.speech.is_some_and(|speech| speech.audible);
        self.cut();
        let Some(utterance) = &mut self.utterance else { return };
        if let Some(Request { turn, span, access, after_wake }) = utterance.continues.take() {
            (utterance.start, utterance.access, utterance.after_wake) = (span.from, access, after_wake);
            (utterance.replaces, utterance.was_talked_over) = (Some(turn), was_talked_over);
        }
        self.transcribe(Purpose::Draft, now);
    }

    fn commit(&mut self, now: Moment) {
        let Some(Utterance { turn, start, access, after_wake, .. }) = self.utterance.take() else { return };
        let span = Span { from: start, to: self.end_of_speech(now) };
        self.follow_ups = match access {
            Access::Woken => 0,
            Access::Invited => self.follow_ups.saturating_add(1),
            Access::StopOnly => u32::MAX,
        };
        let subject = Subject::Answer(Request { turn, span, access, after_wake });
        self.speech = Some(Speech { subject, audible: false, paused: false });
        (self.invitation, self.settled) = (None, span.to);
        self.act(Action::Commit { turn, span });
    }
}
