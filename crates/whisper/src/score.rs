//! How likely it is that a short sound starts with a given phrase.

use std::sync::atomic::AtomicBool;

use crate::decoder::{Reading, Sound};
use crate::encoder::SAMPLES_PER_FRAME;
use crate::spellings::Part;
use crate::vocabulary::Token;
use crate::{Cancelled, Language, Prompt, Spellings, Whisper};

/// A forced reading cannot loop, so it needs much less silence after the sound than a transcript does.
const MIN_FRAMES: usize = 192;
const SILENT_FRAMES: usize = 64;

/// The most decoder steps spent on spellings that come to nothing.
const MAX_DETOURS: usize = 12;

/// The log-probability from which a lead-in counts as heard. Following them all would make every refusal slow.
const HEARD: f32 = -3.;

/// Log-probabilities, summed over the spellings of a phrase.
#[derive(Clone, Copy, Debug)]
pub struct Score {
    pub whole: f32,
    /// With everything up to the end of the greeting taken for granted, if the phrase has one.
    pub name: f32,
}

/// A short sound, encoded once and scored any number of times.
pub struct Glimpse<'a> {
    whisper: &'a Whisper,
    sound: Sound<'a>,
    cancel: &'a AtomicBool,
}

/// A spelling under way: `unread` is all that `reading` lacks of it.
struct Branch<'a> {
    whole: f32,
    greeting: f32,
    reading: Reading<'a>,
    unread: Vec<Token>,
    rest: &'a Spellings,
    depth: usize,
}

impl Whisper {
    pub fn glimpse<'a>(&'a self, samples: &[i16], cancel: &'a AtomicBool) -> Result<Glimpse<'a>, Cancelled> {
        let frames = (samples.len() / SAMPLES_PER_FRAME + SILENT_FRAMES).max(MIN_FRAMES);
        Ok(Glimpse { whisper: self, sound: self.threads.install(|| self.hear(samples, frames, cancel))?, cancel })
    }
}

impl Glimpse<'_> {
    pub fn language(&self) -> Language {
        let vocabulary = &self.whisper.vocabulary;
        vocabulary.spoken_language(&self.whisper.threads.install(|| self.sound.reading().next(&[vocabulary.start])))
    }

    /// Scores the claim that the sound starts with `phrase` in whole words.
    ///
    /// A spelling is dropped once it falls below `floor`, so other speech is refused in a step or two.
    pub fn score(
        &self,
        phrase: &Spellings,
        language: Language,
        prompt: &Prompt,
        floor: f32,
    ) -> Result<Score, Cancelled> {
        let vocabulary = &self.whisper.vocabulary;
        let (reading, unread) = (self.sound.reading(), vocabulary.preamble(prompt, language));
        let mut open = vec![Branch { whole: 0., greeting: 0., reading, unread, rest: phrase, depth: 0 }];
        self.whisper.threads.install(|| {
            let (mut total, mut best_greeting, mut steps, mut deepest) = (0f32, None, 0, 0);
            while let Some(Branch { whole, greeting, mut reading, unread, rest, depth }) = open.pop() {
                deepest = deepest.max(depth);
                // What is left would add little to a phrase already found.
                if steps > deepest + MAX_DETOURS || whole.exp() < total / 8. {
                    break;
                }
                Cancelled::check(self.cancel)?;
                let odds = reading.next(&unread);
                steps += 1;
                if rest.complete {
                    total += whole.exp() * vocabulary.word_ends(&odds);
                    best_greeting.get_or_insert(greeting);
                    continue;
                }
                for (&token, rest) in &rest.next {
                    let step = odds[token as usize];
                    if whole + step >= floor && (rest.part != Part::LeadIn || step >= HEARD) {
                        let greeting = if rest.part == Part::Greeting { whole + step } else { greeting };
                        let (reading, unread) = (reading.clone(), vec![token]);
                        open.push(Branch { whole: whole + step, greeting, reading, unread, rest, depth: depth + 1 });
                    }
                }
                open.sort_by(|a, b| a.whole.total_cmp(&b.whole));
            }
            Ok(Score { whole: total.ln(), name: total.ln() - best_greeting.unwrap_or(0.) })
        })
    }
}
