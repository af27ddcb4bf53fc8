//! What an utterance's words call for, and how long to wait for more.

use std::time::Duration;

use clark_language::{
    Aside, Completeness, aside, completeness, is_backchannel, is_dismissal, is_filler, is_retraction, is_stop,
    snooze_request, sounds_like_stop, starts_afresh,
};

use super::listening::Utterance;
use super::{Access, Company, Ending, Heard, Machine, Moment, Waking};

#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    /// A cough, "mm-hm", Clark's own echo, or talk meant for someone else.
    Nothing,
    WakeAlone,
    /// End the speech; there is nothing to ask the conductor.
    Stop,
    /// The rest of the request that Clark has just cut in on.
    Continuation,
    Request(String),
    Unintelligible,
}

impl Machine {
    /// The meaning, and the silence that settles it.
    pub(super) fn interpret(&self, utterance: &Utterance, heard: Heard, end: Moment) -> (Meaning, Duration) {
        let timings = &self.timings;
        let nothing = (Meaning::Nothing, timings.after_nothing);
        // A fragment of a request can look like anything, so what follows one closely is not judged.
        let follows_closely =
            utterance.continues.is_some_and(|first| utterance.start <= first.span.to + timings.carry_on);
        let is_sounding = self.ringing.is_some() || self.speech.is_some_and(|speech| speech.audible);
        let text = match heard {
            Heard::Text(text) | Heard::Doubtful(text) if is_sounding && sounds_like_stop(&text) => "Stop.".into(),
            Heard::Text(text) => text,
            Heard::Echo(text) | Heard::Doubtful(text) if utterance.access == Access::Woken => text,
            // A clear "stop" must work even over a reply that has the word in it.
            Heard::Echo(text) if is_stop(&text) && utterance.access == Access::Invited => text,
            Heard::Doubtful(text) if is_stop(&text) || follows_closely || !self.may_be_overheard(utterance) => text,
            Heard::Failed if utterance.access == Access::Woken => {
                return (Meaning::Unintelligible, timings.after_nothing);
            }
            Heard::Echo(_) | Heard::Doubtful(_) | Heard::Failed => return nothing,
        };

        if text.is_empty() || (is_filler(&text) && !is_backchannel(&text)) {
            return match (utterance.after_wake, text.is_empty()) {
                (true, true) => (Meaning::WakeAlone, timings.before_chime),
                (true, false) => (Meaning::WakeAlone, timings.after_unfinished),
                (false, _) => nothing,
            };
        }
        // Anybody's "yeah", on a television too, must not silence a timer.
        let is_trusted = utterance.access != Access::StopOnly;
        let dismisses = self.ringing.is_some() && is_dismissal(&text) && (is_trusted || !is_backchannel(&text));
        let snoozes = self.ringing.is_some() && snooze_request(&text).is_some();
        if dismisses || snoozes || (is_trusted && is_retraction(&text)) {
            return (Meaning::Request(text), timings.after_finished);
        }
        if self.speech.is_some() && is_stop(&text) {
            return (Meaning::Stop, timings.after_finished);
        }

        let aside = if self.may_be_overheard(utterance) && !follows_closely { aside(&text) } else { Aside::No };
        match utterance.access {
            Access::StopOnly => return nothing,
            Access::Invited if is_backchannel(&text) && utterance.after == Ending::Statement => return nothing,
            Access::Invited if aside == Aside::Yes => return nothing,
            Access::Invited if utterance.continues.is_some() && aside == Aside::No && !starts_afresh(&text) => {
                return (Meaning::Continuation, Duration::ZERO);
            }
            Access::Invited | Access::Woken => {}
        }

        let by_words = match completeness(&text) {
            Completeness::Finished if aside == Aside::No => timings.after_finished,
            Completeness::Extendable if aside == Aside::No => timings.after_extendable,
            // An option's name is no sentence, and is all that a card asks for.
            Completeness::Unsure if utterance.after == Ending::Card => timings.after_extendable,
            Completeness::Finished | Completeness::Extendable | Completeness::Unsure => timings.after_unsure,
            Completeness::Unfinished => timings.after_unfinished,
        };
        (Meaning::Request(text), by_words.max(self.least_wait(utterance, end)))
    }

    /// Nothing but its timing says that it is meant for Clark.
    pub(super) fn may_be_overheard(&self, utterance: &Utterance) -> bool {
        let is_unasked = utterance.replaces.is_none() && utterance.after == Ending::Statement;
        self.waking == Waking::ByPhrase && utterance.access == Access::Invited && is_unasked
    }

    /// The wait that circumstances call for, whatever the words.
    pub(super) fn least_wait(&self, utterance: &Utterance, end: Moment) -> Duration {
        if utterance.access == Access::StopOnly {
            Duration::ZERO
        } else if end.saturating_sub(utterance.start) > self.timings.long {
            self.timings.after_long
        } else if utterance.was_talked_over {
            self.timings.after_unsure
        } else if self.company == Company::Background {
            self.timings.after_masked
        } else if utterance.replaces.is_some() {
            self.timings.after_extendable
        } else {
            Duration::ZERO
        }
    }
}
