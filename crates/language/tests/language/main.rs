//! The tables here are model-labelled.

mod when;

use std::path::Path;
use std::time::{Duration, Instant};

use clark_language::Completeness::{Finished, Unfinished};
use clark_language::*;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use unicode_normalization::UnicodeNormalization;

/// Each table is a list of sentences with `|` between them, tried composed and decomposed.
#[track_caller]
fn check(test: impl Fn(&str) -> bool, accepted: &str, refused: &str) {
    let rows = [(accepted, true), (refused, false)]
        .into_iter()
        .flat_map(|(table, expected)| table.split('|').map(move |text| (text.trim(), expected)));
    let wrong: Vec<_> = rows
        .filter(|&(text, expected)| test(text) != expected || test(&text.nfd().collect::<String>()) != expected)
        .collect();
    assert_eq!(wrong, []);
}

#[test]
fn a_stop_is_the_whole_sentence() {
    check(
        is_stop,
        "stop | Okay, stop it, please. | Clark, stop! | Stop. Stop. Stop. | be quiet | That’s enough. | Never mind. | cancel
        | No, no, stop talking. | could you please stop | Dừng lại. | thôi | thôi đủ rồi | đừng nói nữa | huỷ đi",
        "the bus stop is near | don't stop | stop the pizza timer | stop listening | stop everything | okay | cancel my order
        | đúng | đừng | đừng dừng lại | dung | ",
    );
}

#[test]
fn ringing_is_dismissed_by_a_stop_or_an_acknowledgement() {
    check(
        is_dismissal,
        "stop | Okay. | Thanks, Clark. | Got it. | turn it off | stop the timer | Stop the alarm! | okay okay thank you | tắt đi | cảm ơn",
        "don't turn it off | stop the pizza timer | okay what time is it | turn off the lights | đừng tắt | Hey Clark | um",
    );
}

#[test]
fn backchannels_and_fillers_ask_for_nothing() {
    check(
        is_backchannel,
        "Mm-hm. | Mm-hmm. | Uh-huh. | Yeah, yeah. | Right. | OK | Oh, I see. | Ha ha ha! | (laughs) | ừ | Vâng ạ. | đúng rồi",
        "yeah, but wait | no | uh-uh | right now | stop | dừng | đừng | ",
    );
    check(is_filler, "Um... | uh, um | Hmm. | ờ", "um, stop | yes | uh-huh | ừ | ");
}

#[test]
fn muting_may_have_a_length() {
    check(
        |text| mute_request(text) == Some(MuteRequest::UntilLifted),
        "Mute. | Clark, stop listening. | turn the mic off please | tắt mic | đừng nghe nữa",
        "don't mute | unmute | mute the TV | mute for an hour | mute for 0 minutes | đừng tắt mic",
    );
    for text in
        ["Mute the microphone for an hour.", "stop listening for the next 60 minutes", "tắt mic trong một tiếng"]
    {
        assert_eq!(mute_request(text), Some(MuteRequest::For(Duration::from_secs(3600))), "{text}");
    }
}

#[test]
fn whole_requests_are_finished_and_fragments_are_not() {
    check(
        |text| completeness(text) == Finished,
        "where did my package end up? | what is it made of? | turn it on | what time is it | who said that | Stop.
        | can I get a large latte with some soy milk | I'd like a twelve ounce iced mocha with a bit of sweetener
        | what should I wear | what's the weather like | tell me what time it is | how are you | can penguins fly
        | what does ephemeral mean | wake me at 6 am | what's the weather in May | why not | yes | set a timer for 5 minutes
        | compare the price of gold and the price of silver | which is bigger, the sun or the moon | bây giờ là mấy giờ",
        "Tell me about the history. | I want to know if penguins. | Write a short note. | When does the last train? | how many moons
        | is it safe | what did the Romans | can I get a latte with some soy | look up local",
    );
    check(
        |text| completeness(text) == Unfinished,
        "Tell me. | Could you? | Could you explain? | I want to know. | Compare. | What causes? | Hey Clark, | What? | what time is it in
        | What is the difference between a process? | Compare the price of gold. | Which is bigger? | What is the best way?
        | If I leave now. | Set a timer. | set a timer for five | a latte and | what is my | can I get a large | How far away is?
        | tell me a joke, | so I was thinking... | what is, um | who wrote | turn off | cho tôi biết về | giá vàng và",
        "tell me a joke",
    );
}

#[test]
fn the_rooms_sentences_are_finished() {
    let clips = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/room/clips");
    let files =
        ["questions", "pauses", "interruptions"].into_iter().flat_map(|folder| clips.join(folder).read_dir().unwrap());
    let texts: Vec<_> =
        files.map(|file| file.unwrap().path()).filter(|path| path.extension() == Some("txt".as_ref())).collect();
    assert!(!texts.is_empty());
    for text in texts.iter().map(|path| std::fs::read_to_string(path).unwrap()) {
        assert_eq!(completeness(&text), Finished, "{text}");
    }
}

/// Many cuts leave a whole sentence ("what time is it | in Paris"), so not all can be caught.
#[test]
fn public_sentences_are_finished_whole_and_mostly_not_when_cut() {
    let Some(folder) = std::env::var_os("CLARK_CORPORA") else { return println!("skipped: CLARK_CORPORA is not set") };
    for (file, most_held, least_caught) in
        [("open-questions", 3.0, 65.0), ("everyday", 7.0, 65.0), ("timers", 0.0, 40.0), ("yes-no", 6.0, 55.0)]
    {
        let rows = std::fs::read_to_string(Path::new(&folder).join(format!("sentences/{file}.jsonl"))).unwrap();
        let rows: Vec<serde_json::Value> = rows.lines().map(|row| serde_json::from_str(row).unwrap()).collect();
        let whole: Vec<&str> = rows.iter().map(|row| row["text"].as_str().unwrap()).collect();
        let cut: Vec<&str> = whole.iter().flat_map(|text| text.match_indices(' ').map(|(at, _)| &text[..at])).collect();
        let waits = |texts: &[&str]| {
            100.0 * texts.iter().filter(|text| completeness(text) != Finished).count() as f64 / texts.len() as f64
        };
        let started = Instant::now();
        let (held, caught) = (waits(&whole), waits(&cut));
        let each = started.elapsed() / (whole.len() + cut.len()) as u32;
        println!(
            "{file}: {held:.1}% of {} whole held, {caught:.1}% of {} cuts caught, {each:?} each",
            whole.len(),
            cut.len()
        );
        assert!(held <= most_held && caught >= least_caught, "{file}");
    }
}

#[test]
fn durations_are_read_however_they_are_put() {
    for (seconds, texts) in [
        (
            5400,
            "an hour and a half|1.5 hours|1h30m|1h30|1½ hours|one and a half hours|one point five hours|một tiếng rưỡi|1,5 giờ",
        ),
        (30, "half a minute|1/2 a minute|.5 min|Thirty seconds.|ba mươi giây"),
        (900, "a quarter of an hour|a quarter hour|mười lăm phút|15p"),
        (1500, "twenty-five minutes|hai mươi lăm phút|hai lăm phút"),
        (150, "two and a half minutes|2 minutes, 30 seconds|a hundred and fifty secs|một trăm rưỡi giây|2 minutes 30"),
        (120, "a couple of minutes|2min|một trăm hai giây"),
        (1800, "half an hour|a half-hour|nửa tiếng|nửa giờ đồng hồ|1,800 seconds"),
        (3630, "an hour and half a minute"),
    ] {
        for text in texts.split('|') {
            assert_eq!(parse_duration(text), Some(Duration::from_secs(seconds)), "{text}");
        }
    }
    for text in [
        "",
        "five",
        "minutes",
        "-5 minutes",
        "5 minutes 2 hours",
        "5 minutes ago",
        "1/0 hours",
        "1e9 hours",
        "5 minutes and",
    ] {
        assert_eq!(parse_duration(text), None, "{text}");
    }
}

#[test]
fn the_language_is_that_of_the_sentence_not_of_a_name() {
    check(
        |text| Language::of(text) == Language::Vietnamese,
        "hẹn giờ 5 phút | ba phút | hôm nay | đặt timer 5 phút",
        "set a timer for phở | café | what time is it | cancel the bánh mì timer",
    );
}

#[test]
fn long_text_is_no_phrase() {
    assert!(is_stop(&"stop ".repeat(127)));
    for text in ["stop ".repeat(128), "stop ".repeat(100_000)] {
        assert!(!is_stop(&text));
        assert_eq!(completeness(&text), Completeness::Unsure);
    }
}

fn in_english(number: usize) -> String {
    let small: Vec<_> = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(' ').collect();
    let tens: Vec<_> = "twenty thirty forty fifty sixty seventy eighty ninety".split(' ').collect();
    let (head, link, rest) = match number {
        ..20 => return small[number].into(),
        20..100 => (tens[number / 10 - 2].into(), "-", number % 10),
        100..1000 => (in_english(number / 100) + " hundred", " and ", number % 100),
        _ => (in_english(number / 1000) + " thousand", ", ", number % 1000),
    };
    if rest == 0 { head } else { head + link + &in_english(rest) }
}

fn in_vietnamese(number: usize) -> String {
    let digit = |digit: usize| "không một hai ba bốn năm sáu bảy tám chín".split(' ').nth(digit).unwrap();
    let hundreds = |number: usize| match number % 100 {
        0 => format!("{} trăm", digit(number / 100)),
        rest @ ..10 => format!("{} trăm linh {}", digit(number / 100), digit(rest)),
        rest => format!("{} trăm {}", digit(number / 100), in_vietnamese(rest)),
    };
    match number {
        ..10 => digit(number).into(),
        10..100 => format!("{} mươi {}", digit(number / 10), digit(number % 10))
            .replace("một mươi", "mười")
            .replace("i không", "i")
            .replace("i năm", "i lăm")
            .replace("mươi một", "mươi mốt"),
        100..1000 => hundreds(number),
        _ if number.is_multiple_of(1000) => in_vietnamese(number / 1000) + " nghìn",
        _ => format!("{} nghìn {}", in_vietnamese(number / 1000), hundreds(number % 1000)),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn numbers_in_words_read_back(number in prop_oneof![0..1000usize, 0..1_000_000usize]) {
        for text in [in_english(number), in_vietnamese(number), number.to_string()] {
            prop_assert_eq!(parse_number(&text), Some(number as f64), "{}", text);
        }
    }

    #[test]
    fn said_durations_read_back(seconds in 0..2_000_000u64, language in select(&[Language::English, Language::Vietnamese][..])) {
        let length = Duration::from_secs(seconds);
        prop_assert_eq!(parse_duration(&say_duration(length, language)), Some(length));
    }

    #[test]
    fn any_text_is_safe_and_every_stop_dismisses(
        text in "(\\PC{0,3}|(stop|okay|and|a|half|hour|hundred|point|trăm|linh|rưỡi|mute|for|1/2|1h|9,9)[ ,.'-]){0,8}",
    ) {
        let _ = (parse_duration(&text), parse_number(&text), mute_request(&text), completeness(&text));
        prop_assert!(!is_stop(&text) || is_dismissal(&text));
        prop_assert!(!(is_stop(&text) && is_backchannel(&text)));
    }
}

#[test]
fn a_lone_digit_after_a_vietnamese_thousand_counts_hundreds() {
    for (text, value) in [("một nghìn hai", 1200.0), ("hai ngàn mốt", 2100.0), ("một nghìn lẻ hai", 1002.0)]
    {
        assert_eq!(parse_number(text), Some(value), "{text}");
    }
}
