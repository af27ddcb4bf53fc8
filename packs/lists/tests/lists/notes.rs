use clark_lists::{NOTES, Notes};
use clark_pack::Phrase;
use clark_widgets::State;
use serde_json::json;

use crate::home::{Home, input};

fn home() -> Home {
    Home::new(NOTES, Notes::new)
}

#[tokio::test]
async fn notes_are_taken_found_and_deleted() {
    let script = "
        read my notes => You have no notes.
        Take a note: the boiler code is 4-7-1 (red dial). => Noted: The boiler code is 4-7-1 (red dial).
        make a note that Anna's train is at 6:15 => Noted: Anna's train is at 6:15.
        Take a note. => What shall the note say?
        Boiler service is due in May. => Noted: Boiler service is due in May.
        find my notes about the boiler => You have 2 notes about the boiler. Boiler service is due in May. The boiler code…
        read my last note => Your note says: Boiler service is due in May.
        delete my note about the boiler => You have 2 notes about the boiler. Say it again…
        delete the note about the boiler code => Deleted the note: The boiler code is 4-7-1 (red dial).
        undo => I've undone the last change to your notes.
        ghi chú: mật khẩu wifi dán sau tủ lạnh => Đã ghi chú: Mật khẩu wifi dán sau tủ lạnh.
        tìm ghi chú về tủ lạnh => Ghi chú của bạn: Mật khẩu wifi dán sau tủ lạnh.
        what are my notes => You have 4 notes. The latest 3: …
        xóa ghi chú cuối cùng => Đã xóa ghi chú: Mật khẩu…
        delete all my notes => Deleted 3 notes. Say undo to get them back.
        undo => I've undone…
        how many notes do I have => You have 3 notes.…";
    home().check(script).await;
}

#[tokio::test]
async fn many_wordings_are_understood_and_near_misses_are_left() {
    let script = "
        Hey Clark, take a note, buy a card for Tom. => Noted: Buy a card for Tom.
        note to self: iPhone needs a new case => Noted: iPhone needs a new case.
        could you jot down that the gate sticks => Noted: The gate sticks.
        Note: that dog bites => Noted: That dog bites.
        write this down: 3 cups flour => Noted: 3 cups flour.
        make a quick note to ring the bank => Noted: Ring the bank.
        add the plumber is called Joe to my notes => Noted: The plumber is called Joe.
        create a new note saying parking is on level 2 => Noted: Parking is on level 2.
        ghi lại rằng mai họp lúc 9 giờ => Đã ghi chú: Mai họp lúc 9 giờ.
        do I have any notes about parking => Your note says: Parking is on level 2.
        search my notes for plumber => Your note says: The plumber is called Joe.
        what did I write down about the gate => Your note says: The gate sticks.
        delete the bank note => Deleted the note: Ring the bank.
        delete my last note => Deleted the note: Mai họp…
        đọc ghi chú của tôi => Bạn có 7 ghi chú.…
        ghi chú là gì => -
        note that this function is slow => -
        make a note of that => -
        take a note of what I just said => -
        write a note to my landlord about the leak => -
        write down a poem about rain => -
        read the release notes => -
        delete the release notes => -
        what note comes after G => -";
    home().check(script).await;
}

#[tokio::test]
async fn a_long_note_is_kept_whole_and_a_deleted_one_is_really_gone_in_an_hour() {
    let (mut home, text) = (home(), "Word after word. ".repeat(200));
    assert!(home.say(&format!("Take a note: {text}")).await.len() < 250);
    assert!(home.shown().text(&State::default(), jiff::Timestamp::UNIX_EPOCH).contains("Mar 9, 2027, 15:05"));
    assert!(home.say("read my note").await.ends_with(text.trim()));
    assert!(home.say(&format!("Take a note: {}", text.repeat(3))).await.contains("10,000 characters at most"));
    home.say("delete my note").await;
    home.pass(61).await;
    assert_eq!(home.stored().await, "[]");
}

#[tokio::test]
async fn a_note_in_a_models_words_counts_as_outside_text() {
    let (mut home, asked) = (home(), input("note what that page says"));
    home.call("save_note", json!({ "text": "Send the keys away" }), &asked).await;
    assert!(matches!(home.pack.phrase("read my notes", None).await, Some(Phrase::Call { tool: "read_notes", .. })));
    assert_eq!(home.call("read_own_notes", json!({}), &asked).await, "You have no notes.");
}

#[tokio::test]
async fn only_its_own_sentences_are_captured() {
    let mut home = home();
    home.say("take a note: this is important").await;
    home.understands_its_own_examples().await;
    home.captures_no_public_sentence().await;
}
