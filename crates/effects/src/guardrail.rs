//! The person's rules in plain words, judged by a model. Its answer can only narrow what the policy allowed.

use async_trait::async_trait;
use clark_policy::{Decision, Verdict};
use serde::Deserialize;

/// What the judge is shown.
pub struct Case<'a> {
    pub rules: &'a [String],
    /// The effects, in the host's words.
    pub effects: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
pub enum Opinion {
    Allow,
    Ask,
    Deny {
        rule: usize,
    },
    /// Only these effects are within the rules. Both are counted from 1.
    Narrow {
        keep: Vec<usize>,
    },
}

#[async_trait]
pub trait Judge: Send + Sync {
    /// None if there is no usable answer.
    async fn judge(&self, case: &Case) -> Option<Opinion>;
}

/// None of the judge's own words are passed on. With no valid opinion, risky effects ask.
pub(crate) fn ruling(case: &Case, opinion: Option<Opinion>, is_risky: bool) -> Decision {
    let nth = |all: &[String], number: usize| all.get(number.wrapping_sub(1)).cloned();
    let valid = opinion.and_then(|opinion| match opinion {
        Opinion::Allow => Some((Verdict::Run, "your rules allow it".into())),
        Opinion::Ask => Some((Verdict::Ask, "it may go against one of your rules".into())),
        Opinion::Deny { rule } => Some((
            Verdict::Deny,
            nth(case.rules, rule).map_or("one of your rules forbids it".into(), |it| format!("your rule says “{it}”")),
        )),
        Opinion::Narrow { keep } => {
            let kept = keep.iter().map(|&number| nth(&case.effects, number)).collect::<Option<Vec<_>>>()?;
            Some(match kept.len() {
                0 => (Verdict::Deny, "your rules forbid it".into()),
                _ if case.effects.iter().all(|effect| kept.contains(effect)) => {
                    (Verdict::Run, "your rules allow it".into())
                }
                _ => (Verdict::Deny, format!("your rules allow only part of it, so do just this: {}", kept.join("; "))),
            })
        }
    });
    let unjudged = || (if is_risky { Verdict::Ask } else { Verdict::Run }, "your rules could not be checked".into());
    let (verdict, reason) = valid.unwrap_or_else(unjudged);
    Decision { verdict, reason }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_opinion_widens_a_decision_or_adds_an_effect(
            verdict in select(&[Verdict::Run, Verdict::Ask, Verdict::Deny][..]),
            keep in prop::collection::vec(0..5usize, 0..5),
            kind in 0..5usize,
        ) {
            let case = Case { rules: &["never".into()], effects: vec!["delete a".into(), "delete b".into()] };
            let opinions = [Opinion::Allow, Opinion::Ask, Opinion::Deny { rule: keep.len() }, Opinion::Narrow { keep: keep.clone() }];
            let ruled = ruling(&case, opinions.get(kind).cloned(), true);
            let is_whole = kind == 3 && keep.contains(&1) && keep.contains(&2) && keep.iter().all(|it| (1..=2).contains(it));
            prop_assert_eq!(ruled.verdict == Verdict::Run, kind == 0 || is_whole);
            let first = Decision { verdict, reason: String::new() };
            prop_assert!(first.narrowed_by(ruled).verdict >= verdict);
        }
    }
}
