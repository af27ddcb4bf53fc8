//! Whatever happens in whatever order, the machine keeps its promises.

use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::machine::*;

const TEXTS: &[&str] = &[
    "",
    "um",
    "stop",
    "mm-hm",
    "okay",
    "cancel that",
    "She went",
    "what time is it",
    "could you",
    "which is bigger",
    "She went to the shop on Monday.",
];

#[derive(Clone, Debug)]
enum Step {
    Speech,
    Pause,
    Woke(u64, Company),
    /// Answers the latest transcription, or a stale one.
    Words(Heard, bool),
    Other(Input),
    Murmur,
    Wait,
}

fn step() -> impl Strategy<Value = (u64, Step)> {
    let text = || select(TEXTS).prop_map(String::from);
    let heard = prop_oneof![8 => text().prop_map(Heard::Text), 1 => text().prop_map(Heard::Echo), 1 => text().prop_map(Heard::Doubtful), 1 => Just(Heard::Failed)];
    let other = select(vec![
        Input::PushToTalk,
        Input::Deaf,
        Input::Hush,
        Input::Audible,
        Input::Spoken { ending: Ending::Statement },
        Input::Spoken { ending: Ending::Question },
        Input::Spoken { ending: Ending::Card },
        Input::Working,
        Input::Notice("news".into()),
        Input::Ringing(vec!["ring".into()]),
        Input::Ringing(Vec::new()),
    ]);
    let company = select(vec![Company::Alone, Company::Alone, Company::Background, Company::Sporadic, Company::Crowd]);
    let step = prop_oneof![
        3 => Just(Step::Speech),
        4 => Just(Step::Pause),
        2 => (0..1500u64, company).prop_map(|(ago, company)| Step::Woke(ago, company)),
        6 => (heard, prop::bool::weighted(0.9)).prop_map(|(heard, fresh)| Step::Words(heard, fresh)),
        3 => other.prop_map(Step::Other),
        1 => Just(Step::Murmur),
        3 => Just(Step::Wait),
    ];
    (prop_oneof![10 => 0..300u64, 5 => 300..3000u64, 1 => 3000..130_000u64], step)
}

/// What the driver would believe, from the actions alone.
#[derive(Default)]
struct Observer {
    ticket: Option<Ticket>,
    draft: Option<TurnNumber>,
    committed: Vec<TurnNumber>,
    speaking: bool,
    paused: bool,
    talking: bool,
}

impl Observer {
    fn see(&mut self, actions: Vec<Action>) {
        for action in actions {
            match action {
                Action::Transcribe { ticket, .. } => self.ticket = Some(ticket),
                Action::CancelTranscription => self.ticket = None,
                Action::Draft { turn, ref text, replaces, .. } => {
                    assert!(self.draft.is_none() && !self.speaking, "a draft while another is live or Clark speaks");
                    assert!(!text.is_empty() && !self.committed.contains(&turn));
                    assert!(replaces.is_none_or(|old| self.committed.last() == Some(&old)));
                    self.draft = Some(turn);
                }
                Action::Withdraw { turn } => assert_eq!(self.draft.take(), Some(turn)),
                Action::Commit { turn, span } => {
                    assert_eq!(self.draft.take(), Some(turn), "only the live draft is committed");
                    assert!(!self.speaking && !self.paused, "an answer over another");
                    assert!(
                        !self.talking || span.to - span.from >= Timings::DEFAULT.longest_in_crowd,
                        "an answer over the person"
                    );
                    self.committed.push(turn);
                    self.speaking = true;
                }
                Action::Announce(_) => {
                    assert!(!self.speaking && !self.paused && self.draft.is_none(), "an announcement over a turn");
                    self.speaking = true;
                }
                Action::Pause => assert!(self.speaking && !std::mem::replace(&mut self.paused, true)),
                Action::Resume => assert!(std::mem::take(&mut self.paused)),
                Action::Cut => {
                    assert!(self.speaking);
                    (self.speaking, self.paused) = (false, false);
                }
                Action::Caption(_) | Action::Cue(_) => {}
            }
        }
    }

    fn feed(&mut self, machine: &mut Machine, input: Input, now: Moment) {
        match input {
            Input::Speech { .. } => self.talking = true,
            Input::Pause { .. } | Input::Deaf => self.talking = false,
            Input::Spoken { .. } => self.speaking = false,
            _ => {}
        }
        self.see(machine.handle(input, now));
        self.talking &= matches!(machine.talk, Talk::Talking { .. });
        assert!(machine.deadline().is_none_or(|deadline| deadline > now), "a deadline that would spin");
    }

    fn wait(&mut self, machine: &mut Machine, until: Moment) {
        while let Some(deadline) = machine.deadline().filter(|deadline| *deadline <= until) {
            self.see(machine.advance(deadline));
            self.talking &= matches!(machine.talk, Talk::Talking { .. });
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_order_of_events_breaks_a_promise_or_leaves_it_stuck(
        waking in select(vec![Waking::ByPhrase, Waking::OpenMicrophone]),
        steps in prop::collection::vec(step(), 0..80),
    ) {
        let (mut machine, mut seen, mut now) = (Machine::new(Timings::DEFAULT, waking), Observer::default(), Duration::from_secs(2));
        let mut was_called = false;
        for (delay, step) in steps {
            now += Duration::from_millis(delay);
            seen.wait(&mut machine, now);
            let input = match step {
                Step::Speech => Input::Speech { since: now },
                Step::Pause => Input::Pause { since: now },
                Step::Woke(ago, company) => Input::Woke { at: now - Duration::from_millis(ago), company },
                Step::Words(heard, fresh) => Input::Words { ticket: seen.ticket.take_if(|_| fresh).unwrap_or(0), heard },
                Step::Other(input) => input,
                Step::Murmur => Input::Murmur(Span { from: now - Duration::from_millis(500), to: now }),
                Step::Wait => continue,
            };
            was_called |= matches!(input, Input::Woke { .. } | Input::PushToTalk | Input::Ringing(_));
            seen.feed(&mut machine, input, now);
            prop_assert!(was_called || waking == Waking::OpenMicrophone || (seen.draft.is_none() && seen.committed.is_empty()));
        }

        // The room falls silent, and everything that was asked for finishes.
        seen.feed(&mut machine, Input::Pause { since: now }, now);
        seen.feed(&mut machine, Input::Ringing(Vec::new()), now);
        for _ in 0..40 {
            now += Duration::from_secs(3);
            seen.wait(&mut machine, now);
            if let Some(ticket) = seen.ticket.take() {
                seen.feed(&mut machine, Input::Words { ticket, heard: Heard::Text("what time is it".into()) }, now);
            } else if seen.speaking && !seen.paused {
                seen.feed(&mut machine, Input::Spoken { ending: Ending::Statement }, now);
            }
        }
        prop_assert!(!seen.speaking && !seen.paused && seen.draft.is_none());
        prop_assert!(machine.utterance.is_none() && machine.deadline().is_none() && machine.needs_sound_from().is_none());
    }
}
