//! A simulated room, recogniser and conductor, on a clock that jumps.

use std::collections::BTreeMap;
use std::time::Duration;

use clark_protocol::Manner;

use crate::machine::*;

const ONSET_LAG: u64 = 50;
const PAUSE_LAG: u64 = 30;
const WAKE_LAG: u64 = 450;
const TRANSCRIBING: u64 = 60;
const THINKING: u64 = 300;
const SPEAKING: u64 = 3000;
const PHRASE: &str = "Hey Clark";

fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// Each line of the script is `FROM-TO words` for speech, or `AT event`, in milliseconds.
/// Speech that starts with `~` is among other voices. Clark answers "Ask me ..." with a question, and "Quiz me ..."
/// with a card.
pub fn check(waking: Waking, script: &str, expected: &str) {
    let mut world = World::default();
    lines(script).for_each(|line| world.plan(line));
    world.run(Machine::new(Timings::DEFAULT, waking));
    assert_eq!(
        world.timeline.join("\n"),
        lines(expected).collect::<Vec<_>>().join("\n"),
        "\n{}\n",
        world.timeline.join("\n")
    );
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

#[derive(Default)]
struct World {
    now: u64,
    queue: BTreeMap<(u64, usize), Input>,
    planned: usize,
    said: Vec<(u64, u64, String)>,
    draft: (u64, String),
    /// How much is left to play, and how it ends.
    paused: Option<(u64, Ending)>,
    timeline: Vec<String>,
}

impl World {
    fn at(&mut self, time: u64, input: Input) {
        self.planned += 1;
        self.queue.insert((time, self.planned), input);
    }

    fn plan(&mut self, line: &str) {
        let (when, what) = line.split_once(' ').unwrap();
        let Some((from, to)) = when.split_once('-') else {
            let input = match what.split_once(' ').unwrap_or((what, "")) {
                ("hotkey", _) => Input::PushToTalk,
                ("hush", _) => Input::Hush,
                ("deaf", _) => Input::Deaf,
                ("notice", text) => Input::Notice(text.into()),
                ("ring", text) => Input::Ringing(vec![text.into()]),
                ("silence", _) => Input::Ringing(Vec::new()),
                other => panic!("{other:?}"),
            };
            return self.at(when.parse().unwrap(), input);
        };
        let (from, to) = (from.parse().unwrap(), to.parse().unwrap());
        let (company, what) = what.strip_prefix('~').map_or((Company::Alone, what), |rest| (Company::Background, rest));
        if what.starts_with("(softly) ") {
            self.at(to + 200, Input::Murmur(Span { from: ms(from), to: ms(to) }));
        }
        let what = what.strip_prefix("(softly) ").unwrap_or_else(|| {
            self.at(from + ONSET_LAG, Input::Speech { since: ms(from) });
            self.at(to + PAUSE_LAG, Input::Pause { since: ms(to) });
            what
        });
        if what.starts_with(PHRASE) {
            self.at(from + WAKE_LAG, Input::Woke { at: ms(from), company });
        }
        self.said.push((from, to, what.replace("(cough)", "")));
    }

    fn run(&mut self, mut machine: Machine) {
        loop {
            let deadline = machine.deadline().map(|deadline| deadline.as_millis() as u64);
            let next = self.queue.first_key_value().map(|((time, _), _)| *time);
            let Some(now) = deadline.into_iter().chain(next).min() else { return };
            assert!(now < 600_000, "it never settles: {:#?}", self.timeline);
            self.now = now;
            let actions = match self.queue.first_entry().filter(|_| next == Some(now)).map(|entry| entry.remove()) {
                Some(input) => machine.handle(input, ms(now)),
                None => machine.advance(ms(now)),
            };
            actions.into_iter().for_each(|action| self.perform(action));
        }
    }

    fn perform(&mut self, action: Action) {
        let line = match action {
            Action::Transcribe { ticket, span, after_wake, .. } => {
                let inside = self.said.iter().filter(|(from, to, _)| ms(*from) >= span.from && ms(*to) <= span.to);
                let text = inside.map(|(.., text)| text.as_str()).collect::<Vec<_>>().join(" ");
                let text = if after_wake { text.trim_start_matches(PHRASE).trim_start_matches(',') } else { &text };
                let heard = text
                    .strip_prefix("(echo) ")
                    .map_or(Heard::Text(text.trim().into()), |text| Heard::Echo(text.into()));
                return self.at(self.now + TRANSCRIBING, Input::Words { ticket, heard });
            }
            Action::CancelTranscription | Action::Caption(_) => return,
            Action::Draft { text, manner, replaces, .. } => {
                self.draft = (self.now, text.clone());
                let unwoken = if manner == Manner::SpokenWithoutWake { " (no phrase)" } else { "" };
                format!("draft {text}{unwoken}{}", if replaces.is_some() { " (replacing)" } else { "" })
            }
            Action::Withdraw { .. } => "withdraw".into(),
            Action::Commit { .. } => {
                let ending = match &self.draft.1 {
                    text if text.starts_with("Ask me") => Ending::Question,
                    text if text.starts_with("Quiz me") => Ending::Card,
                    _ => Ending::Statement,
                };
                self.play(self.now.max(self.draft.0 + THINKING), SPEAKING, ending);
                "commit".into()
            }
            Action::Announce(text) => {
                self.play(self.now, SPEAKING, Ending::Statement);
                format!("say {text}")
            }
            Action::Pause => {
                self.paused = self.stop();
                "pause".into()
            }
            Action::Resume => {
                let (left, ending) = self.paused.take().unwrap();
                self.play(self.now, left, ending);
                "resume".into()
            }
            Action::Cut => {
                self.stop();
                "cut".into()
            }
            Action::Cue(cue) => format!("cue {cue:?}"),
        };
        self.timeline.push(format!("{} {line}", self.now));
    }

    fn play(&mut self, start: u64, length: u64, ending: Ending) {
        self.at(start, Input::Audible);
        self.at(start + length, Input::Spoken { ending });
    }

    fn stop(&mut self) -> Option<(u64, Ending)> {
        let mut left = None;
        self.queue.retain(|(time, _), input| {
            if let Input::Spoken { ending } = input {
                left = Some((time - self.now, *ending));
            }
            !matches!(input, Input::Audible | Input::Spoken { .. })
        });
        left
    }
}
