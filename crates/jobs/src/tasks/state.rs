//! A task's life, and what counts as success. Pure.

use clark_language::Sentence;
use clark_pack::Evidence;
use serde::{Deserialize, Serialize};

/// A goal with one of these words is about code that can be checked.
const CHECKABLE: [&str; 14] = [
    "test",
    "tests",
    "build",
    "compile",
    "lint",
    "fix",
    "bug",
    "refactor",
    "implement",
    "code",
    "clippy",
    "thử",
    "dịch",
    "lỗi",
];

/// A goal that opens with one of these asks only for an answer.
const INQUIRING: [&str; 16] = [
    "tell",
    "check",
    "find",
    "look",
    "search",
    "read",
    "summarize",
    "summarise",
    "research",
    "list",
    "count",
    "compare",
    "review",
    "tìm",
    "đọc",
    "tóm",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Queued,
    Running,
    /// For the person's approval.
    Waiting,
    Succeeded,
    /// It finished, and nothing that it did shows that the goal was met.
    Unverified,
    Failed,
    Stopped,
    /// Clark went down first. It is never run again.
    Lost,
}

#[derive(Clone, Debug)]
pub enum Event {
    Started,
    Asked,
    Answered,
    /// The worker has said that it is done.
    Finished {
        goal: String,
        evidence: Vec<Evidence>,
    },
    Broke,
    Stopped,
    Restarted,
}

impl State {
    pub fn is_over(self) -> bool {
        !matches!(self, Self::Queued | Self::Running | Self::Waiting)
    }

    /// An event that does not fit changes nothing.
    pub fn after(self, event: &Event) -> Self {
        match (self, event) {
            _ if self.is_over() => self,
            (_, Event::Stopped) => Self::Stopped,
            (_, Event::Restarted) => Self::Lost,
            (Self::Queued, Event::Started) | (Self::Waiting, Event::Answered) => Self::Running,
            (Self::Queued, _) => self,
            (_, Event::Asked) => Self::Waiting,
            (_, Event::Broke) => Self::Failed,
            (_, Event::Finished { goal, evidence }) => judge(goal, evidence),
            (_, Event::Started | Event::Answered) => self,
        }
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::Waiting => "waiting for your approval",
            Self::Succeeded => "done",
            Self::Unverified => "finished, with nothing to show that it worked",
            Self::Failed => "failed",
            Self::Stopped => "stopped",
            Self::Lost => "cut off when I was shut down, so check the result",
        }
    }

    pub fn in_vietnamese(self) -> &'static str {
        match self {
            Self::Queued => "đang xếp hàng",
            Self::Running => "đang chạy",
            Self::Waiting => "đang chờ bạn đồng ý",
            Self::Succeeded => "xong",
            Self::Unverified => "đã chạy xong, nhưng không có gì cho thấy là thành công",
            Self::Failed => "thất bại",
            Self::Stopped => "đã dừng",
            Self::Lost => "bị ngắt khi tôi bị tắt, nên hãy kiểm tra kết quả",
        }
    }
}

/// Work on code needs a check that passed after its last edit. A question needs something to have been read, and
/// other work something to have been done. A last action that failed, or was refused, fails any of them.
fn judge(goal: &str, evidence: &[Evidence]) -> State {
    let goal = Sentence::new(&goal[..goal.floor_char_boundary(250)]);
    let words = goal.as_ref().map(Sentence::words).unwrap_or_default();
    let is_checkable = words.iter().any(|word| CHECKABLE.contains(&&**word));
    let is_question = !is_checkable && words.first().is_some_and(|word| INQUIRING.contains(&&**word));
    let last_action = evidence.iter().rfind(|step| step.acts);
    let last_check = evidence.iter().rfind(|step| step.is_check || step.edits).filter(|step| step.is_check);
    let shown = match (is_checkable, is_question) {
        (true, _) => last_check.is_some(),
        (_, true) => evidence.iter().any(|step| step.succeeded),
        _ => last_action.is_some(),
    };
    match [last_action, last_check].into_iter().flatten().all(|step| step.succeeded) {
        false => State::Failed,
        true if shown => State::Succeeded,
        true => State::Unverified,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;

    const READ: Evidence = Evidence { succeeded: true, acts: false, edits: false, is_check: false };
    const COMMIT: Evidence = Evidence { acts: true, ..READ };
    const EDIT: Evidence = Evidence { edits: true, ..COMMIT };
    const PASS: Evidence = Evidence { is_check: true, ..EDIT };
    const FAIL: Evidence = Evidence { succeeded: false, ..PASS };

    #[test]
    fn success_needs_evidence_that_bears_on_the_goal() {
        let cases: [(&str, &[Evidence], State); 13] = [
            ("Fix, test and commit", &[EDIT, PASS, COMMIT], State::Succeeded),
            ("Fix, test and commit", &[EDIT, FAIL, COMMIT], State::Failed),
            ("Run the tests and push", &[PASS, Evidence::REFUSED], State::Failed),
            ("Upgrade serde", &[READ], State::Unverified),
            ("Find the invoice", &[READ], State::Succeeded),
            ("Fix the parser", &[], State::Unverified),
            ("Fix the parser", &[READ, EDIT], State::Unverified),
            ("Fix the parser", &[PASS, EDIT], State::Unverified),
            ("Fix the parser", &[FAIL, EDIT, PASS, READ], State::Succeeded),
            ("Run the tests", &[PASS, FAIL, READ], State::Failed),
            ("Sort my photos", &[], State::Unverified),
            ("Sort my photos", &[READ, EDIT], State::Succeeded),
            ("Sort my photos", &[FAIL, READ], State::Failed),
        ];
        for (goal, evidence, state) in cases {
            assert_eq!(judge(goal, evidence), state, "{goal} {evidence:?}");
        }
    }

    fn events() -> Vec<Event> {
        let finished = |evidence: &[Evidence]| Event::Finished { goal: "test".into(), evidence: evidence.into() };
        let plain = [Event::Started, Event::Asked, Event::Answered, Event::Broke, Event::Stopped, Event::Restarted];
        plain.into_iter().chain([finished(&[]), finished(&[PASS]), finished(&[FAIL])]).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_task_ends_once_and_succeeds_only_from_running_with_evidence(all in prop::collection::vec(select(events()), 0..12)) {
            let mut state = State::Queued;
            for event in all {
                let next = state.after(&event);
                prop_assert!(!state.is_over() || next == state);
                prop_assert!(next != State::Queued || state == State::Queued);
                if next == State::Succeeded && state != next {
                    let has_passed = matches!(&event, Event::Finished { evidence, .. } if evidence == &[PASS]);
                    prop_assert!(state != State::Queued && has_passed);
                }
                state = next;
            }
            prop_assert!(state.after(&Event::Stopped).is_over() && state.after(&Event::Restarted).is_over());
        }
    }
}
