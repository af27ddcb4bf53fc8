//! Transcription, with guards for the ways in which Whisper makes text up.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::decoder::{MAX_TOKENS, Sound};
use crate::encoder::{MAX_FRAMES, SAMPLES_PER_FRAME};
use crate::repeats::repeating_end;
use crate::search::{Greedy, Search};
use crate::timing::Timing;
use crate::vocabulary::{Token, likeliest};
use crate::{Cancelled, Language, Prompt, SAMPLE_RATE, Spellings, Whisper};

/// Silence after the sound, by which the decoder knows that the speech is over.
const SILENT_FRAMES: usize = 128;

/// Nothing is written when the probability of no speech, times that of opening with a note such as "(coughs)", is
/// above this. The first alone overlaps for a cough and for speech in noise. Both are asked without the prompt,
/// which makes speech seem likelier than it is.
const NOT_SPEECH: f32 = 0.06;

/// large-v3-turbo has lost the no-speech token: it gives less than this whatever it hears.
const UNTRAINED: f32 = 1e-6;

/// Such a model answers noise with a few stock tokens ("Thank you."), though no first word is likelier than `GUESSING`.
const STOCK_PHRASE: usize = 5;
const GUESSING: f32 = 0.3;

/// Guessed tokens that are checked in one pass over the weights.
pub(crate) const LOOKAHEAD: usize = 7;

/// A repeat this many tokens long is doubted without waiting for its end.
const LONG_REPEAT: usize = 8;

/// A sound this long is written with the time of each sentence. That takes more steps, but without it the decoder
/// skips whole sentences.
const TIMED: usize = 6 * SAMPLE_RATE;

/// What is known about a sound before it is heard.
#[derive(Clone, Copy)]
pub struct Hints<'a> {
    /// `None` detects it.
    pub language: Option<Language>,
    /// The prompt for speech in a given language.
    pub prompt: &'a (dyn Fn(Language) -> Prompt + Sync),
    /// A phrase that the sound is known to start with. It is left out of the text.
    pub opening: Option<&'a Spellings>,
    /// What was made of the start of this same sound. It saves time and does not sway the words.
    pub earlier: Option<&'a Transcription>,
}

#[derive(Clone, Debug, Default)]
pub struct Transcription {
    /// As the model wrote it, with a leading space in languages that space their words. Empty without speech.
    pub text: String,
    /// The probability of each token of the text.
    pub probabilities: Vec<f32>,
    /// For a long sound, the sample at which the text ends. The decoder often gives up before the speech does.
    pub end: Option<usize>,
    /// The opening, then the text.
    pub(crate) tokens: Vec<Token>,
}

impl Transcription {
    fn text_tokens(&self) -> &[Token] {
        &self.tokens[self.tokens.len() - self.probabilities.len()..]
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Window {
    /// Quick, but it can make the decoder say everything twice.
    Short,
    /// The 30 s that the model was trained on. A repeat that ends by itself here was really said.
    Full,
}

/// One attempt at a sound.
struct Pass<'a> {
    whisper: &'a Whisper,
    sound: Sound<'a>,
    window: Window,
    samples: usize,
    hints: Hints<'a>,
    cancel: &'a AtomicBool,
}

impl Whisper {
    /// Transcribes up to 30 s of sound. Raising `cancel` ends it at the next layer or token.
    pub fn transcribe(&self, samples: &[i16], hints: Hints, cancel: &AtomicBool) -> Result<Transcription, Cancelled> {
        let pass = |window, frames| {
            let sound = self.hear(samples, frames, cancel)?;
            Pass { whisper: self, sound, window, samples: samples.len(), hints, cancel }.run()
        };
        let frames = (samples.len() / SAMPLES_PER_FRAME + SILENT_FRAMES).max(self.min_frames);
        self.threads.install(|| match pass(Window::Short, frames)? {
            Some(transcription) => Ok(transcription),
            None => Ok(pass(Window::Full, MAX_FRAMES)?.unwrap_or_default()),
        })
    }
}

impl Pass<'_> {
    /// Gives `None` when only the full window can tell whether a repeat is real.
    fn run(&self) -> Result<Option<Transcription>, Cancelled> {
        let vocabulary = &self.whisper.vocabulary;
        let mut unprompted = self.sound.reading();
        let odds = unprompted.next(&[vocabulary.start]);
        let language = self.hints.language.unwrap_or_else(|| vocabulary.spoken_language(&odds));
        let no_speech = vocabulary.no_speech(&odds);
        let mut first_word = || unprompted.next(&vocabulary.preamble(&Prompt::default(), language)[1..]);
        // A sound only reaches the full window once the short one has found speech in it.
        let may_be_noise = self.window == Window::Short;
        if may_be_noise && no_speech > NOT_SPEECH && no_speech * vocabulary.no_words(&first_word()) > NOT_SPEECH {
            return Ok(Some(Transcription::default()));
        }
        let prompt = (self.hints.prompt)(language);
        let written = match self.write(&prompt, language)? {
            Some(written) if self.echoes(&written, &prompt) => self.write(&Prompt::default(), language)?,
            written => written,
        };
        Ok(written.map(|written| {
            let unvetted = may_be_noise && no_speech < UNTRAINED && written.tokens.len() <= STOCK_PHRASE;
            if unvetted && first_word().iter().all(|odds| odds.exp() < GUESSING) { Default::default() } else { written }
        }))
    }

    fn write(&self, prompt: &Prompt, language: Language) -> Result<Option<Transcription>, Cancelled> {
        let vocabulary = &self.whisper.vocabulary;
        let mut unread = vocabulary.preamble(prompt, language);
        let mut timing = (self.samples >= TIMED).then(|| Timing::begin(vocabulary, &mut unread));
        // More than anyone can say. Other scripts can take several tokens a letter.
        let per_second = if language == vocabulary.english { 12 } else { 30 };
        let limit = (16 + self.samples * per_second / SAMPLE_RATE).min(MAX_TOKENS - LOOKAHEAD - unread.len());
        let (mut reading, mut opening) = (self.sound.reading(), self.hints.opening);
        let (mut written, mut bare) = (Transcription::default(), Vec::new());
        let (preamble, mut search) = (unread.len(), Search::default());
        while written.tokens.len() + timing.as_ref().map_or(0, Timing::tokens) < limit {
            Cancelled::check(self.cancel)?;
            let guess = self.hints.earlier.map_or(&[][..], |earlier| continuation(&earlier.tokens, &written.tokens));
            unread.extend(guess);
            for (checked, mut odds) in reading.read(&unread, guess.len() + 1).into_iter().enumerate() {
                let token = if let Some(spellings) = opening {
                    let token = likeliest(&odds, spellings.next.keys().copied()).unwrap_or(vocabulary.end);
                    opening = spellings.next.get(&token).map(Arc::as_ref).filter(|rest| !rest.complete);
                    token
                } else {
                    if self.hints.opening.is_some() && written.probabilities.is_empty() {
                        vocabulary.end_word(&mut odds);
                    }
                    let token = vocabulary.choose(&mut odds, &written.tokens);
                    if let Some(time) = timing.as_mut().and_then(|timing| timing.choose(&odds, token)) {
                        reading.unread(guess.len() - checked);
                        unread = vec![time];
                        break;
                    }
                    search.note(vocabulary, &odds, token, written.tokens.len());
                    if token == vocabulary.end || timing.as_ref().is_some_and(Timing::is_over) {
                        if self.doubts(&bare, 2) {
                            return Ok(None);
                        }
                        match timing {
                            Some(timing) => written.end = timing.end().map(|frames| frames * SAMPLES_PER_FRAME),
                            None => {
                                let greedy = Greedy { written, reading: &reading, preamble };
                                written = search.finish(greedy, vocabulary, self.cancel)?;
                            }
                        }
                        return Ok(Some(self.finished(written)));
                    }
                    written.probabilities.push(odds[token as usize].exp());
                    token
                };
                written.tokens.push(token);
                bare.extend(vocabulary.bare(token));
                if self.doubts(&bare, LONG_REPEAT) {
                    return Ok(None);
                }
                if guess.get(checked) != Some(&token) {
                    reading.unread(guess.len() - checked);
                    unread = vec![token];
                    break;
                }
            }
        }
        Ok((self.window == Window::Full).then(|| self.finished(without_loop(written))))
    }

    /// Whether the text ends in a repeat of at least `length` tokens that this window may have caused.
    fn doubts(&self, bare: &[String], length: usize) -> bool {
        self.window == Window::Short && repeating_end(bare).is_some_and(|repeat| repeat.length >= length)
    }

    fn finished(&self, written: Transcription) -> Transcription {
        Transcription { text: self.whisper.vocabulary.decode(written.text_tokens()), ..written }
    }

    /// Whether the text has three tokens in a row from the prompt, or is nothing but two.
    fn echoes(&self, written: &Transcription, prompt: &Prompt) -> bool {
        let [text, prompt] = [written.text_tokens(), &prompt.0]
            .map(|tokens| tokens.iter().filter_map(|&token| self.whisper.vocabulary.bare(token)).collect::<Vec<_>>());
        let run = text.len().clamp(2, 3);
        text.windows(run).any(|said| prompt.windows(run).any(|prompted| said == prompted))
    }
}

/// What `earlier` went on to say after the point that `written` has reached.
pub(crate) fn continuation<'a>(earlier: &'a [Token], written: &[Token]) -> &'a [Token] {
    let matches = (1..=earlier.len()).filter(|&after| earlier.get(after - 1) == written.last());
    let from = if written.is_empty() { Some(0) } else { matches.min_by_key(|after| after.abs_diff(written.len())) };
    let rest = &earlier[from.unwrap_or(earlier.len())..];
    &rest[..rest.len().min(LOOKAHEAD)]
}

/// Keeps one turn of the loop in a text that never ended.
fn without_loop(mut written: Transcription) -> Transcription {
    let extra = repeating_end(written.text_tokens()).map_or(0, |repeat| repeat.length - repeat.period);
    written.tokens.truncate(written.tokens.len() - extra);
    written.probabilities.truncate(written.probabilities.len() - extra);
    written
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_earlier_text_is_picked_up_again_after_a_difference() {
        let earlier = [1, 2, 3, 4, 2, 5];
        assert_eq!(continuation(&earlier, &[]), earlier);
        assert_eq!(continuation(&earlier, &[9, 2]), [3, 4, 2, 5]);
        assert_eq!(continuation(&earlier, &[1, 2, 9, 2]), [5]);
        assert!(continuation(&earlier, &[1, 9]).is_empty() && continuation(&[], &[]).is_empty());
    }

    #[test]
    fn an_endless_loop_is_cut_to_one_turn_and_the_opening_kept() {
        let looping =
            Transcription { tokens: vec![7, 1, 2, 3, 2, 3, 2, 3, 2], probabilities: vec![1.; 8], ..Default::default() };
        let cut = without_loop(looping);
        assert_eq!((&cut.tokens[..], cut.text_tokens()), (&[7, 1, 2, 3][..], &[1, 2, 3][..]));
    }
}
