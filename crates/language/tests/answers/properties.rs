use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

use super::*;

const LABELS: [&str; 24] = [
    "Milk",
    "Chocolate milk",
    "Don't save",
    "Save",
    "No sugar",
    "Yes",
    "No",
    "First class",
    "2 hours",
    "10 minutes",
    "Last week",
    "All",
    "None",
    "Other",
    "Stop the server",
    "Salt and pepper",
    "Không đường",
    "Thứ hai",
    "Wait",
    "What if",
    "C++",
    "The end",
    "Maybe later",
    "One more",
];
const YESES: [&str; 10] =
    ["yes", "okay", "sure", "go ahead", "do it", "that's right", "absolutely", "please", "ừ", "được"];
const DENIALS: [&str; 12] =
    ["no", "not", "don't", "never", "nope", "isn't", "can't", "không", "đừng", "chưa", "dừng", "stop"];
const SOUP: &str = "(\\PC{0,3}|(the|one|to|first|last|second|from|not|no|wait|all|but|and|or|milk|save|number|thứ|cái|2|0|1,3|9-1|\
    99999999999999999999th|\\$|hours|because|latter)[ ,.'-]){0,10}";

fn some_labels() -> impl Strategy<Value = Vec<String>> {
    subsequence(LABELS.map(String::from).to_vec(), 1..=20).prop_shuffle()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_label_or_a_number_picks_its_option(options in some_labels(), index in 0..20usize) {
        let index = index % options.len();
        let among = Vec::from_iter(0..options.len());
        let label = &options[index];
        for asked in [Asked::One { options: &options, among: &among }, Asked::Many { options: &options }] {
            for said in [label.clone(), format!("{}, please.", label.to_lowercase()), format!("number {}", index + 1)] {
                prop_assert_eq!(respond(&asked, &said), chose([index]), "{}", said);
            }
        }
    }

    #[test]
    fn a_denial_anywhere_is_never_a_yes(
        mut words in prop::collection::vec(select(&YESES[..]), 0..5),
        denial in select(&DENIALS[..]),
        at in 0..5usize,
        gap in select(&[" ", ", ", ". "][..]),
    ) {
        words.insert(at.min(words.len()), denial);
        prop_assert_ne!(respond(&Asked::YesOrNo, &words.join(gap)), Yes);
    }

    #[test]
    fn any_text_gives_indices_in_range(
        options in prop_oneof![some_labels(), prop::collection::vec(SOUP, 0..5)],
        among in prop::collection::vec(0..100usize, 0..4),
        said in SOUP,
    ) {
        let one = respond(&Asked::One { options: &options, among: &among }, &said);
        prop_assert!(!matches!(&one, Chose(chosen) if chosen.len() != 1));
        for response in [one, respond(&Asked::Many { options: &options }, &said)] {
            prop_assert!(!matches!(response, Yes | No | Words | Qualified));
            if let Chose(indices) | Unsure(indices) = response {
                prop_assert!(indices.is_sorted_by(|a, b| a < b) && indices.iter().all(|&index| index < options.len()));
            }
        }
        for asked in [Asked::YesOrNo, Asked::Anything] {
            prop_assert!(!matches!(respond(&asked, &said), Chose(_)));
        }
    }
}
