//! Where and when speech is cut.

use clark_speech::Script;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{by_character, chunks_of, texts};

/// The first chunk, and what had been written when it came.
fn first_chunk(reply: &str) -> (String, &str) {
    let (mut script, mut end) = (Script::new("en"), 0);
    let spoken = by_character(reply).find_map(|delta| {
        end += delta.len();
        script.push(delta).into_iter().next()
    });
    (spoken.unwrap().spoken, &reply[..end])
}

#[test]
fn the_first_chunk_comes_as_soon_as_it_can_stand_alone() {
    for (reply, spoken, written) in [
        ("Sure, I can.", "Sure,", "Sure,"),
        ("No. It is not.", "No.", "No. "),
        ("The meeting is on Friday.", "The meeting", "The meeting "),
        ("It is in the top drawer.", "It is in the top", "It is in the top "),
        ("**Your package** is here.", "Your package", "**Your package** "),
        ("It is $3.5 million in all.", "It is three point five million dollars in all.", "It is $3.5 million in all. "),
        ("It is 7:05 pm in Rome.", "It is seven oh five P-M", "It is 7:05 pm "),
        ("Ask Dr. Ann Lee today please.", "Ask Doctor Ann Lee today", "Ask Dr. Ann Lee today "),
    ] {
        assert_eq!(first_chunk(&format!("{reply} ")), (spoken.to_owned(), written));
    }
}

#[test]
fn a_whole_reply_is_cut_early_only_when_its_first_sentence_is_long() {
    assert_eq!(texts(&chunks_of("en", ["Timer set for five minutes."])), ["Timer set for five minutes."]);
    let long = "Your package has been set for Tuesday, unless something changes. It is big, and heavy.";
    let expected = ["Your package", "has been set for Tuesday,", "unless something changes.", "It is big, and heavy."];
    assert_eq!(texts(&chunks_of("en", [long])), expected);
}

#[test]
fn chunks_point_at_their_written_words_across_messages() {
    let messages = ["<think>é</think>Café, **$5**. Go", "\n- Next one"];
    let mut script = Script::new("en");
    let chunks = messages.map(|message| [script.push(message), script.finish()].concat()).concat();
    let reply = messages.concat();
    let written: Vec<_> = chunks.into_iter().map(|chunk| &reply[chunk.written]).collect();
    assert_eq!(written, ["Café, **$5**.", "Go", "Next one"]);
}

#[test]
fn endless_input_gives_bounded_chunks() {
    for unit in ["word ", "the ", "9", "9 ", "$9.99+", "% ", "好", "é", "`", "[", "<a ", "#", "Dr. ", "a, ", "\u{301}"]
    {
        let chunks = chunks_of("en", [&unit.repeat(3000), " end"]);
        assert!(!chunks.is_empty(), "{unit}");
        assert!(chunks.iter().all(|chunk| chunk.spoken.chars().count() <= 300), "{unit}");
    }
}

fn replies() -> impl Strategy<Value = Vec<String>> {
    let parts = "<think>|</think>|<br>|<|>|```|`|~~~|**|*|_|[|](|]|(|)|!|# |- |1. |\n|\n\n|    | | | | |.|. |,|:|/|-|$|%|\
        0|1|12|30|1980|99999999999999999999|th|s|km|pm|Dr|St|U.S|May|the|word|Name|II|https://x.org|é|好|。|😀|½|°";
    let known = prop::sample::select(parts.split('|').chain(["|"]).map(str::to_owned).collect::<Vec<_>>());
    prop::collection::vec(prop_oneof![20 => known, 1 => any::<char>().prop_map(String::from)], 0..40)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn the_words_do_not_depend_on_the_deltas(parts in replies(), language in "en|vi|zh") {
        let reply = parts.concat();
        let splits = [vec![reply.as_str()], parts.iter().map(String::as_str).collect(), by_character(&reply).collect()];
        let words = splits.map(|deltas| {
            let chunks = chunks_of(&language, deltas);
            let mut end = 0;
            for chunk in &chunks {
                assert!(chunk.written.start >= end && reply.get(chunk.written.clone()).is_some(), "{chunks:?}");
                assert!(!chunk.spoken.is_empty() && !chunk.spoken.contains(['*', '`', '#', '[', '<', '😀']), "{chunk:?}");
                end = chunk.written.end;
            }
            // A mark that arrives after its chunk has left is dropped.
            texts(&chunks).join(" ").replace(|c: char| !c.is_alphanumeric() && c != ' ', "")
        });
        prop_assert_eq!(&words[0], &words[1]);
        prop_assert_eq!(&words[0], &words[2]);
    }
}
