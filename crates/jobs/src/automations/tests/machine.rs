use clark_language::When;
use clark_pack::Mandate;
use clark_protocol::TurnId;
use jiff::{SignedDuration, ZonedDateTime};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::TUESDAY;
use crate::automations::automation::{Action, Automation, Occurrence, Trigger};
use crate::automations::machine::{Response, STALE};
use crate::tasks::Makers;

fn task(number: u64, trigger: Trigger, now: &ZonedDateTime) -> Automation {
    let mut automation = Automation {
        number,
        trigger,
        conditions: Default::default(),
        action: Action::Task { goal: String::new(), folder: "/".into(), mandate: Mandate::default() },
        is_once: false,
        is_vietnamese: false,
        made_by: TurnId::new(""),
        is_paused: false,
        last: None,
        next: None,
        reading: None,
        recent: Vec::new(),
        offered: None,
    };
    automation.resume(now);
    automation
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// However the clock jumps, and whenever it is paused.
    #[test]
    fn no_time_of_a_schedule_runs_twice_late_or_paused(
        words in prop::sample::select(&["every 10 minutes", "every hour", "every day at 2:30 am", "every weekday at 9 am"][..]),
        steps in prop::collection::vec((prop_oneof![-30..90i64, 0..5000i64], 0..10u8), 0..60),
    ) {
        let mut now: ZonedDateTime = "2027-03-12T12:00:00-05:00[America/New_York]".parse().unwrap();
        let mut automation = task(1, Trigger::Schedule(When::parse(words, &now).unwrap()), &now);
        let mut latest = now.timestamp();
        for (minutes, choice) in steps {
            now = &now + SignedDuration::from_mins(minutes);
            let was_due = automation.next.is_some_and(|next| next <= now.timestamp());
            let signal = automation.tick(&now);
            prop_assert_eq!(signal.is_some(), was_due);
            if let Some(signal) = signal {
                prop_assert!(signal.at > latest && signal.at <= now.timestamp() && !automation.is_paused);
                let is_late = now.timestamp().duration_since(signal.at) > STALE;
                prop_assert_eq!(automation.hear(&signal, &now), if is_late { Response::OfferLate } else { Response::Act });
                latest = signal.at;
            }
            prop_assert!(automation.tick(&now).is_none() && automation.next.is_none() == automation.is_paused);
            match choice {
                0 => automation.pause(),
                1 if now.timestamp() >= latest => automation.resume(&now),
                _ => {}
            }
        }
    }

    /// Each run sets off those that it feeds, itself among them perhaps.
    #[test]
    fn however_they_feed_each_other_it_ends_and_none_is_its_own_ancestor(
        feeds in prop::collection::vec(prop::collection::vec((0..4u64, any::<bool>()), 0..4), 4),
        starts in prop::collection::vec((0..4u64, 0..20i64), 1..40),
    ) {
        let mut now: ZonedDateTime = TUESDAY.parse().unwrap();
        let mut all: Vec<_> = (0..4).map(|number| task(number, Trigger::Timer { name: None }, &now)).collect();
        let mut runs = Vec::new();
        for (first, minutes) in starts {
            now = &now + SignedDuration::from_mins(minutes);
            let at = now.timestamp();
            let mut waiting = vec![(Occurrence { automation: first, at, ..Occurrence::default() }, Vec::new())];
            while let Some((signal, mut ancestors)) = waiting.pop() {
                let (number, automation) = (signal.automation, &mut all[signal.automation as usize]);
                let is_owed = !automation.is_paused && !ancestors.contains(&number);
                let response = automation.hear(&signal, &now);
                let is_right = if is_owed { matches!(response, Response::Act | Response::Pause) } else { response != Response::Act };
                prop_assert!(is_right);
                if response != Response::Act {
                    continue;
                }
                runs.push((number, at));
                let lately = runs.iter().filter(|(other, then)| *other == number && at.duration_since(*then).as_hours() < 1);
                prop_assert!(lately.count() <= automation.most_an_hour());
                ancestors.push(number);
                for &(automation, is_sure) in &feeds[number as usize] {
                    let (surely, perhaps) = if is_sure { (signal.lineage(), Vec::new()) } else { (Vec::new(), signal.lineage()) };
                    let makers = Makers { surely, perhaps };
                    waiting.push((Occurrence { automation, at, makers, ..Occurrence::default() }, ancestors.clone()));
                }
            }
        }
    }
}
