use clark_speech::{Cancel, EmbeddedHearing, HearingError, Opening, Recognizer, Transcript};

use crate::sounds::{error_rate, framed, noises, room, silence, spoken, spoken_in, words};
use crate::{CLARK, load};

fn transcript(hearing: &EmbeddedHearing, opening: Opening, sound: &[i16]) -> Transcript {
    let mut recognition = hearing.open(opening);
    recognition.push(sound);
    recognition.finish(&Cancel::new()).unwrap()
}

fn heard(sound: &[i16]) -> String {
    transcript(&CLARK, Opening::Unknown, sound).text
}

fn request(sound: &[i16]) -> String {
    transcript(&CLARK, Opening::WakePhrase, sound).text
}

fn cancelled() -> Cancel {
    let cancel = Cancel::new();
    cancel.clone().cancel();
    cancel
}

#[test]
fn questions_are_heard_with_the_name_and_the_closing_mark() {
    let (mut all_said, mut all_heard) = (String::new(), String::new());
    for (said, sound) in room("questions") {
        let Transcript { text, confidence } = transcript(&CLARK, Opening::Unknown, &framed(&sound, 200, 30));
        assert!(text.contains("Clark") && text.ends_with(['.', '?']) && confidence > 0.5, "{text:?} {confidence}");
        all_said += &said;
        all_heard += &text;
    }
    assert!(error_rate(&all_said, &all_heard) < 0.12, "{all_heard}");
}

#[test]
fn the_wake_phrase_is_left_out_and_the_first_word_after_it_kept() {
    let mut misheard = Vec::new();
    for (said, sound) in room("questions").into_iter().chain(room("pauses")) {
        let text = request(&framed(&sound, 300, 300));
        let (first, said) = (words(&text).remove(0), words(&said));
        assert!(text.starts_with(char::is_alphabetic), "{text:?}");
        assert!(![&said[0], &said[1], &said[3]].contains(&&first), "{text}");
        misheard.extend((first != said[2]).then_some(text));
    }
    assert!(misheard.len() <= 1, "{misheard:?}");
    assert_eq!(words(&request(&spoken("Um, hey Clark, can you hear me?"))), words("can you hear me"));
}

#[test]
fn counting_right_after_the_phrase_or_after_a_pause_keeps_one() {
    let count = "one, two, three, four, five";
    assert_eq!(words(&request(&spoken(&format!("Hey Clark {count}")))), words(count));
    for pause in [0, 300, 2000] {
        let sound = [framed(&spoken("Hey Clark"), 250, 0), silence(pause), framed(&spoken(count), 0, 100)].concat();
        assert_eq!(words(&request(&sound)), words(count), "after {pause} ms");
    }
}

#[test]
fn no_request_is_invented_after_a_lone_phrase() {
    for phrase in ["Hey Clark", "Hey clock", "A Clark"] {
        assert_eq!(transcript(&CLARK, Opening::WakePhrase, &spoken(phrase)), Transcript::default(), "{phrase}");
    }
    for (name, noise) in noises() {
        assert_eq!(request(&[spoken("Hey Clark"), noise].concat()), "", "{name}");
    }
}

#[test]
fn noise_gives_no_words_but_a_real_thank_you_does() {
    for (name, noise) in noises().into_iter().chain([("nothing", vec![]), ("one sample", vec![i16::MIN])]) {
        assert_eq!((heard(&noise), request(&noise)), Default::default(), "{name}");
    }
    for short in ["thank you", "no", "stop"] {
        assert_eq!(words(&heard(&spoken(short))), words(short));
    }
}

#[test]
fn real_repeats_and_the_words_of_the_prompt_are_kept_when_said() {
    for said in ["Go away. Go away.", "One, two, three. One, two, three.", "I was talking to the assistant."] {
        assert_eq!(words(&heard(&spoken(said))), words(said));
    }
}

#[test]
fn other_scripts_come_out_whole_whether_the_language_is_set_or_detected() {
    let detecting = load(None, "hey clark").unwrap();
    for (code, said, start, end) in [
        ("vi", "Xin chào, hôm nay thời tiết thế nào? Tôi muốn đặt hẹn giờ năm phút.", "Xin chào", "phút"),
        ("ja", "こんにちは。ありがとうございます。", "こんにちは", "ございます"),
    ] {
        for hearing in [&load(Some(code), "hey clark").unwrap(), &detecting] {
            let text = transcript(hearing, Opening::Unknown, &spoken_in(code, said)).text;
            assert!(text.starts_with(start) && text.contains(end), "{text}");
        }
    }
}

#[test]
fn a_minute_of_speech_arrives_whole_through_repeated_drafts() {
    let mut recognition = CLARK.open(Opening::Unknown);
    let (mut said, mut length) = (String::new(), 0);
    for (index, (text, sound)) in room("chatter").into_iter().chain(room("questions")).enumerate() {
        let sound = framed(&sound, 400, 400);
        recognition.push(&sound);
        (said, length) = (said + &text, length + sound.len());
        if index % 5 == 4 {
            assert!(error_rate(&said, &recognition.draft(&Cancel::new()).unwrap().text) < 0.1);
        }
    }
    assert!(length > 50 * 16_000);
    let text = recognition.finish(&Cancel::new()).unwrap().text;
    assert!(error_rate(&said, &text) < 0.1, "{text}");
    assert_eq!(text.matches("Clark").count(), said.matches("Clark").count(), "{text}");
}

#[test]
fn captions_along_the_way_do_not_change_the_final_words() {
    for (_, sound) in room("chatter") {
        let sound = framed(&sound, 250, 100);
        let mut recognition = CLARK.open(Opening::Unknown);
        for part in sound.chunks(14_000) {
            recognition.interim(&Cancel::new()).unwrap();
            recognition.push(part);
        }
        assert_eq!(recognition.finish(&Cancel::new()).unwrap().text, heard(&sound));
    }
}

#[test]
fn a_cancelled_draft_loses_nothing_and_finishing_after_a_draft_does_no_work() {
    let mut recognition = CLARK.open(Opening::Unknown);
    recognition.push(&spoken("Thank you."));
    assert!(matches!(recognition.draft(&cancelled()), Err(HearingError::Cancelled)));
    let draft = recognition.draft(&Cancel::new()).unwrap();
    assert_eq!(draft.text, "Thank you.");
    assert_eq!(recognition.finish(&cancelled()).unwrap(), draft);
}
