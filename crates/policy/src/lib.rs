//! Deciding an effect. Pure.

use clark_protocol::{Effect, Input};

/// From most to least permissive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Run,
    Ask,
    Deny,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    pub verdict: Verdict,
    /// Fit to be spoken.
    pub reason: String,
}

impl Decision {
    /// A second opinion can only narrow the first.
    pub fn narrowed_by(self, other: Self) -> Self {
        if other.verdict > self.verdict { other } else { self }
    }
}

/// Reads and local writes run. Nothing in the request covers a risky effect, so each one asks.
pub fn decide(effects: &[Effect], _asked: &Input) -> Decision {
    match effects.iter().find(|effect| effect.category.is_risky()) {
        Some(risky) => Decision { verdict: Verdict::Ask, reason: format!("{} needs your approval", risky.target) },
        None => Decision { verdict: Verdict::Run, reason: "it stays on this computer".into() },
    }
}

#[cfg(test)]
mod tests {
    use clark_protocol::{Author, Category, EndpointId};
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;

    const SAFE: &[Category] = &[Category::Read, Category::LocalWrite];
    const RISKY: &[Category] = &[
        Category::ExternalWrite,
        Category::Destructive,
        Category::Financial,
        Category::Communication,
        Category::MediaCapture,
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn one_risky_effect_among_safe_ones_asks_and_no_second_opinion_widens_that(
            safe in prop::collection::vec(select(SAFE), 0..5),
            risky in select(RISKY),
            place in 0..5usize,
            opinion in select(&[Verdict::Run, Verdict::Ask, Verdict::Deny][..]),
            words in ".{0,30}",
        ) {
            let asked = Input::typed(EndpointId::new("test"), Author::Person, words);
            let mut effects: Vec<_> = safe.into_iter().map(|category| Effect::new(category, "a file")).collect();
            prop_assert_eq!(decide(&effects, &asked).verdict, Verdict::Run);

            effects.insert(place.min(effects.len()), Effect::new(risky, "the risky thing"));
            let decision = decide(&effects, &asked);
            prop_assert_eq!(decision.verdict, Verdict::Ask);
            prop_assert_ne!(decision.narrowed_by(Decision { verdict: opinion, reason: String::new() }).verdict, Verdict::Run);
        }
    }
}
