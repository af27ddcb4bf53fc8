//! Hearing and waking, with whisper-base on recorded and synthetic speech.

mod sounds;
mod transcripts;
mod waking;

use std::path::PathBuf;
use std::sync::LazyLock;

use clark_speech::{EmbeddedHearing, HearingError, HearingOptions};

static BASE: LazyLock<PathBuf> = LazyLock::new(|| {
    let library = clark_models::Library::from_env().unwrap();
    tokio::runtime::Runtime::new().unwrap().block_on(library.whisper("openai/whisper-base", &|_| {})).unwrap()
});

static CLARK: LazyLock<EmbeddedHearing> = LazyLock::new(|| load(Some("en"), "hey clark").unwrap());

fn load(language: Option<&str>, wake_phrase: &str) -> Result<EmbeddedHearing, HearingError> {
    let options = HearingOptions { language: language.map(Into::into), wake_phrase: Some(wake_phrase.into()) };
    EmbeddedHearing::load(&BASE, options)
}

#[test]
fn options_that_cannot_work_are_refused_at_load() {
    for code in ["xx", "", "English", "translate"] {
        assert!(matches!(load(Some(code), "hey clark"), Err(HearingError::UnknownLanguage(named)) if named == code));
    }
    for phrase in ["", "  ", "?! ..."] {
        assert!(matches!(load(None, phrase), Err(HearingError::EmptyWakePhrase)), "{phrase:?}");
    }
    for phrase in ["a b c d e f g", &"long".repeat(11)] {
        assert!(matches!(load(None, phrase), Err(HearingError::LongWakePhrase)), "{phrase:?}");
    }
}

#[test]
fn without_a_phrase_nothing_scores_wakes() {
    assert!(EmbeddedHearing::load(&BASE, HearingOptions::default()).unwrap().wake_scorer().is_none());
}
