use clark_protocol::AnsweredBy;
use clark_store::{Chat, Search};
use jiff::SignedDuration;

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
    for said in ["Repeat that.", "Sorry, I missed that. Could you say it once more?", "what was that", "Nói lại đi"]
    {
        assert_eq!(rig.ask(said).await.text, "It is far.", "{said}");
    }
    for said in others {
        assert_eq!(rig.ask(said).await.answered_by, AnsweredBy::Model, "{said}");
    }
}
