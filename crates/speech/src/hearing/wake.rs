//! Waking on any typed phrase, by how likely Whisper finds it that the speech starts so.

use std::sync::Arc;
use std::time::Duration;

use clark_whisper::{Glimpse, Language, Prompt, SAMPLE_RATE, Spellings};

use super::embedded::Engine;
use super::phrase::Phrase;
use super::{Cancel, HearingError, WakeScorer};

/// Room around the phrase: the sound before the onset, a filler, and enough after it to tell that its last word ended.
const SLACK: Duration = Duration::from_millis(1300);

// The thresholds are log-probabilities, and the same for every phrase.

/// From here up, the phrase was said.
const SURE: f32 = -4.;

/// Below either of these it was not. What lies between is a near miss, and gets a second look with the name as the prompt.
const HOPELESS: f32 = -12.;
const HOPELESS_NAME: f32 = -7.;

/// On the second look a slurred greeting is forgiven ("A Clark", "Take Clark"), but not a missing one...
const SECOND_WHOLE: f32 = -6.;

/// ...and the name must now beat its rivals. "Clock" gives way to it, while a real "Mark" or "park" does not.
const SECOND_NAME: f32 = -1.3;

pub struct Wake {
    engine: Arc<Engine>,
    pub phrase: Phrase,
    pub spellings: Spellings,
}

impl Wake {
    pub fn new(engine: Arc<Engine>, phrase: Phrase) -> Result<Self, HearingError> {
        let spellings = engine.whisper.spellings(&phrase.slots()).ok_or(HearingError::LongWakePhrase)?;
        Ok(Self { engine, phrase, spellings })
    }

    fn starts(&self, glimpse: &Glimpse, language: Language) -> Result<bool, HearingError> {
        let first = glimpse.score(&self.spellings, language, &Prompt::default(), HOPELESS)?;
        if first.whole >= SURE {
            return Ok(true);
        }
        if first.whole < HOPELESS || first.name < HOPELESS_NAME {
            return Ok(false);
        }
        // Several spellings a little below the bar can add up to it.
        let second = glimpse.score(&self.spellings, language, &self.engine.name_prompt(language), SECOND_WHOLE - 2.)?;
        Ok(second.whole >= SECOND_WHOLE && second.name >= SECOND_NAME)
    }
}

impl WakeScorer for Wake {
    fn window(&self) -> usize {
        (self.phrase.duration() + SLACK).as_millis() as usize * SAMPLE_RATE / 1000
    }

    fn wakes(&self, from_onset: &[i16], cancel: &Cancel) -> Result<bool, HearingError> {
        let whisper = &self.engine.whisper;
        let glimpse = whisper.glimpse(&from_onset[..from_onset.len().min(self.window())], &cancel.0)?;
        // People keep an English phrase whatever language they go on in.
        let english = self.phrase.could_be_english().then(|| whisper.english());
        let spoken = self.engine.language.unwrap_or_else(|| glimpse.language());
        for language in english.into_iter().chain((Some(spoken) != english).then_some(spoken)) {
            if self.starts(&glimpse, language)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
