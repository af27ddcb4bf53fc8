//! Speaking unasked: what rings, and notices.

use super::{Access, Action, Cue, Ending, Machine, Moment, Speech, Subject, Timer, timer};

/// Older notices are dropped unspoken beyond this.
const MOST_NOTICES: usize = 16;

#[derive(Debug)]
pub struct Ringing {
    texts: Vec<String>,
    next_bell: Moment,
    next_words: Moment,
}

impl Machine {
    pub(super) fn on_notice(&mut self, text: String) {
        if self.notices.len() == MOST_NOTICES {
            self.notices.pop_front();
        }
        self.notices.push_back(text);
    }

    pub(super) fn on_ringing(&mut self, texts: Vec<String>, now: Moment) {
        let before = self.ringing.take();
        if texts.is_empty() {
            // It was stopped from somewhere else, so its words end too.
            if before.is_some() && self.speech.is_some_and(|speech| matches!(speech.subject, Subject::Ring)) {
                self.cut();
            }
            return;
        }
        self.ringing = Some(match before.filter(|before| texts.iter().all(|text| before.texts.contains(text))) {
            Some(before) => Ringing { texts, ..before },
            None => Ringing { texts, next_bell: now, next_words: now + self.timings.before_ring_words },
        });
    }

    pub(super) fn announcing_timers(&self) -> [Option<Timer>; 3] {
        let is_their_turn =
            self.invitation.is_some_and(|it| it.access == Access::Woken || it.after != Ending::Statement);
        let is_free = self.speech.is_none() && !self.is_addressed() && !self.has_draft() && !is_their_turn;
        let ringing = self.ringing.as_ref();
        [
            ringing.map(|ringing| timer(ringing.next_bell, Self::bell)),
            ringing.filter(|_| is_free).map(|ringing| timer(ringing.next_words, Self::say_what_rings)),
            (is_free && !self.notices.is_empty()).then(|| timer(Moment::ZERO, Self::say_notice)),
        ]
    }

    /// The bell waits for nothing: a timer must be heard on time.
    fn bell(&mut self, now: Moment) {
        if let Some(ringing) = &mut self.ringing {
            ringing.next_bell = now + self.timings.between_bells;
            self.act(Action::Cue(Cue::Ring));
        }
    }

    fn say_what_rings(&mut self, now: Moment) {
        if let Some(ringing) = &mut self.ringing {
            ringing.next_words = now + self.timings.between_ring_words;
            let text = ringing.texts.join(" ");
            self.announce(Subject::Ring, text);
        }
    }

    fn say_notice(&mut self, _: Moment) {
        if let Some(text) = self.notices.pop_front() {
            self.announce(Subject::Notice, text);
        }
    }

    fn announce(&mut self, subject: Subject, text: String) {
        self.speech = Some(Speech { subject, audible: false, paused: false });
        self.act(Action::Announce(text));
    }
}
