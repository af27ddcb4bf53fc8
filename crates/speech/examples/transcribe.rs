//! Transcribes the English recordings whose paths arrive on standard input, one a line, and prints the milliseconds
//! taken and the text. `tests/bench/hearing.py` drives it.

use std::error::Error;
use std::time::Instant;

use clark_speech::{Cancel, EmbeddedHearing, HearingOptions, Opening, Recognizer};

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let folder = clark_models::Library::from_env()?.whisper("openai/whisper-base", &|_| {}).await?;
    let hearing = EmbeddedHearing::load(&folder, HearingOptions { language: Some("en".into()), wake_phrase: None })?;
    for path in std::io::stdin().lines() {
        let sound = clark_audio::read_recording(path?.as_ref())?;
        let start = Instant::now();
        let mut recognition = hearing.open(Opening::Unknown);
        recognition.push(&sound);
        let text = recognition.finish(&Cancel::new())?.text;
        println!("{:.2}\t{text}", start.elapsed().as_secs_f64() * 1000.);
    }
    Ok(())
}
