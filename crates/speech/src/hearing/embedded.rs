//! Hearing on this computer, with Whisper.

use std::path::Path;
use std::sync::Arc;

use clark_whisper::{Hints, Language, Prompt, Transcription, Whisper};

use super::phrase::Phrase;
use super::pieces::{after_phrase, first_cut, unwritten_from};
use super::wake::Wake;
use super::{Cancel, HearingError, Opening, Recognition, Recognizer, Transcript, WakeScorer};

/// Credits from the subtitles that Whisper learned on, which it writes for sound that it cannot make out.
const STOCK_LINES: [&str; 4] =
    ["subscribe cho kênh", "đăng ký kênh để ủng hộ", "amara.org", "ご視聴ありがとうございました"];

#[derive(Clone, Debug, Default)]
pub struct HearingOptions {
    /// A code such as `en` or `vi`. `None` detects the language of each utterance.
    pub language: Option<String>,
    pub wake_phrase: Option<String>,
}

/// The model, and what it is told about every sound.
pub struct Engine {
    pub whisper: Whisper,
    pub language: Option<Language>,
    name: String,
}

impl Engine {
    /// Makes the assistant's name as likely as the common words that sound like it.
    pub fn name_prompt(&self, language: Language) -> Prompt {
        self.prompt(language, "")
    }

    /// Does the same for "timer", which is otherwise heard as "time of" or "Alzheimer".
    fn request_prompt(&self, language: Language) -> Prompt {
        self.prompt(language, ", about a timer or a question")
    }

    fn prompt(&self, language: Language, topic: &str) -> Prompt {
        let name = &self.name;
        // An English sentence would draw other languages towards English.
        let english = language == self.whisper.english();
        self.whisper.prompt(&if english {
            format!("Talking to {name}, the assistant{topic}.")
        } else {
            format!("{name}.")
        })
    }
}

/// Clones share one model.
#[derive(Clone)]
pub struct EmbeddedHearing {
    engine: Arc<Engine>,
    wake: Option<Arc<Wake>>,
}

impl EmbeddedHearing {
    /// Loads the `openai/whisper-*` model in `folder`.
    pub fn load(folder: &Path, options: HearingOptions) -> Result<Self, HearingError> {
        let phrase = options.wake_phrase.as_deref().map(Phrase::parse).transpose()?;
        let whisper = Whisper::load(folder)?;
        let known = |code: String| whisper.language(&code).ok_or(HearingError::UnknownLanguage(code));
        let language = options.language.map(known).transpose()?;
        let name = phrase.as_ref().map_or_else(|| "Clark".into(), Phrase::name);
        let engine = Arc::new(Engine { whisper, language, name });
        let wake = phrase.map(|phrase| Wake::new(engine.clone(), phrase)).transpose()?.map(Arc::new);
        Ok(Self { engine, wake })
    }

    /// `None` without a wake phrase.
    pub fn wake_scorer(&self) -> Option<Arc<dyn WakeScorer>> {
        Some(self.wake.clone()?)
    }
}

impl Recognizer for EmbeddedHearing {
    fn open(&self, opening: Opening) -> Box<dyn Recognition> {
        Box::new(Utterance {
            engine: self.engine.clone(),
            opening: self.wake.clone().filter(|_| opening == Opening::WakePhrase),
            settled: Vec::new(),
            sound: Vec::new(),
            heard: 0,
            latest: Transcription::default(),
        })
    }
}

struct Utterance {
    engine: Arc<Engine>,
    opening: Option<Arc<Wake>>,
    /// The pieces of a long utterance that are done with.
    settled: Vec<Transcription>,
    /// The sound after them.
    sound: Vec<i16>,
    /// How much of that sound `latest` covers.
    heard: usize,
    latest: Transcription,
}

impl Utterance {
    fn transcribe(&self, samples: &[i16], cancel: &Cancel) -> Result<Transcription, HearingError> {
        let hints = Hints {
            language: self.engine.language,
            prompt: &|language| self.engine.request_prompt(language),
            opening: self.opening.as_ref().filter(|_| self.settled.is_empty()).map(|wake| &wake.spellings),
            earlier: Some(&self.latest),
        };
        let whole = self.engine.whisper.transcribe(samples, hints, &cancel.0)?;
        // The decoder can take the phrase for all that was said. If more was, that is heard on its own.
        let stopped_short = self.opening.as_ref().filter(|_| hints.opening.is_some() && !has_words(&whole.text));
        let Some(rest) = stopped_short.and_then(|wake| after_phrase(samples, wake.phrase.duration())) else {
            return Ok(whole);
        };
        let mut rest =
            self.engine.whisper.transcribe(rest, Hints { opening: None, earlier: None, ..hints }, &cancel.0)?;
        // The cut is a guess, and after a long "um" it falls before the phrase, which may be misheard.
        if let Some((_, request)) = rest.text.split_once(&self.engine.name) {
            rest.text = request.into();
        } else if rest.text.split_whitespace().count() < 3 {
            return Ok(whole);
        }
        rest.end = None;
        Ok(rest)
    }

    fn transcript(&self) -> Transcript {
        let pieces = || self.settled.iter().chain([&self.latest]);
        let text: String = pieces().map(|piece| piece.text.as_str()).collect();
        // The punctuation that closed the wake phrase is not part of the request.
        let text = text.trim_start_matches(|mark: char| mark.is_whitespace() || ",.!?:;…、。，！？".contains(mark));
        if !has_words(text) || STOCK_LINES.iter().any(|line| text.to_lowercase().contains(line)) {
            return Transcript::default();
        }
        let probabilities: Vec<f32> = pieces().flat_map(|piece| &piece.probabilities).copied().collect();
        let confidence = probabilities.iter().sum::<f32>() / probabilities.len() as f32;
        Transcript { text: text.trim_end().to_owned(), confidence }
    }
}

fn has_words(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}

impl Recognition for Utterance {
    fn push(&mut self, samples: &[i16]) {
        self.sound.extend_from_slice(samples);
    }

    /// A caption is a whole draft here, and the next draft is the quicker for having it to check against.
    fn interim(&mut self, cancel: &Cancel) -> Result<Transcript, HearingError> {
        self.draft(cancel)
    }

    fn draft(&mut self, cancel: &Cancel) -> Result<Transcript, HearingError> {
        while self.heard < self.sound.len() {
            let length = first_cut(&self.sound).unwrap_or(self.sound.len());
            let text = self.transcribe(&self.sound[..length], cancel)?;
            let cut = text.end.and_then(|end| unwritten_from(&self.sound[..length], end)).unwrap_or(length);
            if cut == self.sound.len() {
                (self.latest, self.heard) = (text, cut);
            } else {
                self.settled.push(text);
                self.sound.drain(..cut);
                (self.latest, self.heard) = Default::default();
            }
        }
        Ok(self.transcript())
    }

    fn finish(mut self: Box<Self>, cancel: &Cancel) -> Result<Transcript, HearingError> {
        self.draft(cancel)
    }
}
