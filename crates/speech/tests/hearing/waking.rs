use std::path::PathBuf;

use clark_speech::{Cancel, EmbeddedHearing};

use crate::sounds::{framed, noises, recordings, room, spoken, spoken_in};
use crate::{CLARK, load};

fn wakes(hearing: &EmbeddedHearing, sound: &[i16]) -> bool {
    let scorer = hearing.wake_scorer().unwrap();
    scorer.wakes(&sound[..sound.len().min(scorer.window())], &Cancel::new()).unwrap()
}

#[test]
fn the_phrase_wakes_loud_or_faint_whatever_the_pre_roll() {
    for (said, sound) in room("questions").into_iter().chain(room("pauses")) {
        assert!(wakes(&CLARK, &framed(&sound, 200, 30)), "{said}");
        let faint: Vec<i16> = framed(&sound, 300, 300).iter().map(|sample| sample / 20).collect();
        assert!(wakes(&CLARK, &faint), "faint: {said}");
    }
}

#[test]
fn the_phrase_wakes_alone_and_after_a_filler() {
    for said in ["Hey Clark", "Okay, hey Clark, what day is it?", "Um, hey Clark, turn it off."] {
        assert!(wakes(&CLARK, &spoken(said)), "{said}");
    }
}

#[test]
fn chatter_near_misses_and_noise_do_not_wake() {
    for (said, sound) in room("chatter").into_iter().chain(room("interruptions")) {
        assert!(!wakes(&CLARK, &framed(&sound, 250, 100)), "{said}");
    }
    for said in [
        "Clark said it was fine.",
        "Hey, Mark, come here.",
        "Hey, park over there.",
        "Hey Clarkson, nice car.",
        "Hey, look at that.",
        "The clerk was rude.",
        "Eight o'clock is too late.",
        "Take part in the game.",
    ] {
        assert!(!wakes(&CLARK, &spoken(said)), "{said}");
    }
    for (name, noise) in noises().into_iter().chain([("nothing", vec![])]) {
        assert!(!wakes(&CLARK, &noise), "{name}");
    }
}

#[test]
fn a_phrase_may_be_in_any_script_and_an_english_one_works_in_any_language() {
    for (language, phrase, voice) in
        [("vi", "hey clark", "en-us"), ("vi", "xin chào", "vi"), ("ja", "おはようございます", "ja")]
    {
        let hearing = load(Some(language), phrase).unwrap();
        assert!(wakes(&hearing, &spoken_in(voice, phrase)), "{phrase}");
        assert!(!wakes(&hearing, &spoken("What time is it?")), "{phrase}");
    }
}

#[test]
fn a_longer_phrase_gets_a_longer_window() {
    let phrase = "Good morning, kitchen computer!";
    let hearing = load(None, phrase).unwrap();
    assert!(hearing.wake_scorer().unwrap().window() > CLARK.wake_scorer().unwrap().window());
    assert!(wakes(&hearing, &spoken(phrase)));
    assert!(!wakes(&hearing, &spoken("Good morning, everybody!")));
}

#[test]
fn real_voices_wake_their_own_phrase_and_no_other() {
    let Some(corpora) = std::env::var_os("CLARK_CORPORA").map(PathBuf::from) else {
        return eprintln!("skipped: CLARK_CORPORA is not set");
    };
    let phrases = ["jarvis", "computer", "smart mirror", "view glass"];
    let folders = phrases.map(|phrase| corpora.join("wake").join(phrase.replace(' ', "-")));
    let clips: Vec<_> =
        folders.iter().chain([&corpora.join("orders/questions")]).flat_map(|folder| recordings(folder)).collect();
    for (phrase, folder) in phrases.into_iter().zip(&folders) {
        let hearing = load(Some("en"), phrase).unwrap();
        let woken = clips.iter().filter(|(_, sound)| wakes(&hearing, &framed(sound, 250, 200)));
        let (right, wrong): (Vec<_>, Vec<_>) = woken.map(|(path, _)| path).partition(|path| path.starts_with(folder));
        let said = clips.iter().filter(|(path, _)| path.starts_with(folder)).count();
        eprintln!("{phrase}: {} of {said}, and {} of {} others", right.len(), wrong.len(), clips.len() - said);
        assert!(wrong.is_empty(), "{phrase} woke on {wrong:?}");
        assert!(right.len() * 100 >= said * 95, "{phrase}: {} of {said}", right.len());
    }
}
