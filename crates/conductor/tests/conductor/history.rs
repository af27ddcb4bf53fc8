use clark_conductor::search_for;
use clark_protocol::AnsweredBy;
use clark_store::{Chat, Search};
use jiff::SignedDuration;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::rig::{Step::*, *};

const DAY: SignedDuration = SignedDuration::from_hours(24);

#[tokio::test]
async fn a_search_finds_words_by_speaker_and_day() {
    let rig = Rig::new([Say("Call a plumber about boilers."), Say("Vâng."), Say("Good."), Say("Hm."), Say("Hm.")]);
    rig.ask("The boiler is leaking").await;
    rig.ask("Tôi muốn đi Đà Nẵng").await;
    rig.wait(DAY * 8);
    rig.ask("They mended the boiler, and the long pipe that runs beside it too").await;
    rig.wait(DAY);
    let cases = [
        ("What did I say about the boiler last week?", "On Monday, May 6, you said: “The boiler is leaking”"),
        ("what did you tell me about the boiler", "On Monday, May 6, I said: “Call a plumber about boilers.”"),
        ("When did I mention leaks?", "On Monday, May 6, you said: “The boiler is leaking”"),
        ("search my history for da nang", "On Monday, May 6, you said: “Tôi muốn đi Đà Nẵng”"),
        ("Tuần trước tôi đã nói gì về đà nẵng?", "Ngày 6 tháng 5 bạn nói: “Tôi muốn đi Đà Nẵng”"),
        (
            "what did I say about leaking today",
            "Nothing at that time. On Monday, May 6, you said: “The boiler is leaking”",
        ),
        ("What did I say about \"NEAR(x* ^y)?", "I found nothing like that in our conversations."),
    ];
    for (question, expected) in cases {
        assert_eq!(rig.ask(question).await.text, expected, "{question}");
    }
    assert!(rig.ask("What did we talk about yesterday?").await.text.starts_with("Yesterday you said: “They mended"));
    // The shorter message is the better match, though it is older.
    let both = rig.ask("what did I say about the boiler").await.text;
    assert!(both.starts_with("On Monday") && both.contains("Yesterday") && !both.contains("what did"), "{both}");
    for other in ["What did I say about that?", "what did Lincoln say about liberty"] {
        assert_eq!(rig.ask(other).await.answered_by, AnsweredBy::Model);
    }
}

#[tokio::test]
async fn deleting_leaves_no_word_in_the_files() {
    let rig = Rig::new([Say("Quixotic indeed."), Say("Fine."), Say("Fine.")]);
    rig.ask("My zygomatic bone aches").await;
    rig.fill(120).await;
    rig.ask("/new").await;
    rig.ask("The harbour is calm").await;
    assert!(rig.ask("what did I say about the bone").await.text.contains("zygomatic"));
    assert!(rig.ask("repeat that").await.text.contains("zygomatic"));
    let chats = rig.store.chats().await.unwrap();
    assert_eq!(
        chats.iter().map(|chat| (chat.name.to_string(), chat.turns)).collect::<Vec<_>>(),
        [("current".into(), 3), ("122".into(), 122)]
    );
    assert!(rig.is_on_disk("zygomat"));

    assert_eq!(rig.store.delete_chat(Some(Chat::Earlier(121)), None).await.unwrap(), 0);
    assert_eq!(rig.store.delete_chat(Some(Chat::Earlier(122)), None).await.unwrap(), 122);
    assert!(!rig.is_on_disk("ygomat") && !rig.is_on_disk("uixot"));
    assert_eq!(rig.stored().await, ["The harbour is calm", "Fine."]);

    assert!(rig.ask("Delete this conversation").await.text.ends_with("Shall I?"));
    assert!(rig.is_on_disk("arbour"));
    assert!(rig.ask("yes").await.text.starts_with("Deleted."));
    assert!(!rig.is_on_disk("arbour"));
    rig.ask("The harbour is rough").await;
    let found = rig.store.search(Search { words: vec!["harbour".into()], most: 5, ..Search::default() }).await.unwrap();
    assert_eq!(found.into_iter().map(|it| it.text).collect::<Vec<_>>(), ["The harbour is rough"]);
}

#[tokio::test]
async fn the_last_answer_is_said_again() {
    let others =
        ["what are the options", "say that again in French", "repeat the alarm every day", "do it again", "sorry"];
    let rig = Rig::new([Say("It is far.")].into_iter().chain(others.map(|_| Say("Hm."))));
    assert_eq!(rig.ask("Pardon?").await.text, "I haven't said anything yet.");
    rig.ask("How far?").await;
    for said in [
        "Repeat that.",
        "Sorry, I missed that. Could you say it once more?",
        "what was that",
        "I wasn't listening, what did you say?",
        "Lặp lại câu vừa rồi được không?",
        "Nói lại đi",
    ] {
        assert_eq!(rig.ask(said).await.text, "It is far.", "{said}");
    }
    for said in others {
        assert_eq!(rig.ask(said).await.answered_by, AnsweredBy::Model, "{said}");
    }
}

/// Up to five of these words, or of any characters.
fn jumble(words: &'static str) -> impl Strategy<Value = String> {
    let word = select(words.split(' ').collect::<Vec<_>>()).prop_map(String::from);
    prop::collection::vec(prop_oneof![9 => word, 1 => ".{0,4}"], 0..6).prop_map(|words| words.join(" "))
}

#[test]
fn no_words_and_no_time_break_a_search() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let _inside = runtime.enter();
    let rig = Rig::new([]);
    runtime.block_on(rig.fill(3));
    let words = jumble("filler đà NEAR( AND OR NOT \" ' * ^ - + : ( ) { } words: ² \u{301} \0 % ;");
    let time = prop_oneof![
        jumble(
            "in on the last this a few 0 3 31st 1.5 9999 days weeks years ago march sunday thứ ngày tháng năm trước"
        ),
        "(|in the last |in |march )(minus )?[0-9]{1,20}(| days ago| weeks| months ago| years ago|th)",
        "(-00)?(0000|1969|2030|9999)-(01|02|12)-(01|29|31)",
    ];
    let config = ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() };
    let outcome = TestRunner::new(config).run(&(words, time), |(words, time)| {
        let now = "2030-05-06T09:00[Europe/London]".parse().unwrap();
        let raw = Search { words: words.split(' ').map(Into::into).collect(), most: 5, ..Search::default() };
        let built = [(&*words, None), ("", Some(&*time))].map(|(words, time)| search_for(words, time, &now).ok());
        for search in built.into_iter().flatten().chain([raw]) {
            prop_assert!(search.during.as_ref().is_none_or(|during| during.start < during.end));
            runtime.block_on(rig.store.search(search))?;
        }
        Ok(())
    });
    outcome.unwrap();
}
