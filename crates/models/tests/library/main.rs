mod failures;
mod names;
mod server;
mod transfers;

use clark_models::{DEFAULT_WHISPER, Library};

/// From huggingface.co on the first run, so the pinned digests are held against the real files.
#[tokio::test]
async fn the_default_speech_models_arrive_by_name() {
    let library = Library::from_env().unwrap();
    let whisper = library.whisper("base", &|_| {}).await.unwrap();
    assert_eq!(whisper.join("model.safetensors").metadata().unwrap().len(), 290_403_936);
    assert_eq!(library.find_whisper(DEFAULT_WHISPER), Some(whisper));

    let voice = library.voice(&library.voice_for("en").await.unwrap(), &|_| {}).await.unwrap();
    let settings: serde_json::Value =
        serde_json::from_slice(&std::fs::read(voice.with_added_extension("json")).unwrap()).unwrap();
    assert_eq!(settings["audio"]["sample_rate"], 22_050);
}
