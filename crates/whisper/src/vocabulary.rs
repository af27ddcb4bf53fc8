//! Text to tokens and back, and what the special tokens mean.

use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use tokenizers::{DecodeOptions, EncodeOptions, Tokenizer};

use crate::LoadError;
use crate::weights::read_json;

pub type Token = u32;

/// Smaller vocabularies belong to the English-only models.
const MULTILINGUAL_SIZE: usize = 51_865;

/// A language that the model knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Language(Token);

/// Text that the model takes to have come before the sound. It sways spelling and style.
#[derive(Default)]
pub struct Prompt(pub(crate) Vec<Token>);

#[derive(Deserialize)]
struct Generation {
    suppress_tokens: Vec<Token>,
    begin_suppress_tokens: Vec<Token>,
}

pub struct Vocabulary {
    tokenizer: Tokenizer,
    generation: Generation,
    /// Ends the text. Every token above it is special, and every token below it is text.
    pub end: Token,
    pub start: Token,
    pub english: Language,
    previous: Token,
    transcribe: Token,
    no_timestamps: Token,
    /// Empty for an English-only model.
    languages: Range<Token>,
    /// Tokens that open a note on a sound, such as "[music]" or "(coughs)".
    notes: Vec<Token>,
    /// Tokens that carry on the word before them.
    suffixes: Vec<Token>,
}

/// The probability that the next token is one of `tokens`.
fn share(odds: &[f32], tokens: &[Token]) -> f32 {
    tokens.iter().map(|&token| odds[token as usize].exp()).sum()
}

fn rule_out(odds: &mut [f32], tokens: &[Token]) {
    for &token in tokens {
        if let Some(odds) = odds.get_mut(token as usize) {
            *odds = f32::NEG_INFINITY;
        }
    }
}

/// The likeliest of `tokens`.
pub fn likeliest(odds: &[f32], tokens: impl Iterator<Item = Token>) -> Option<Token> {
    tokens.max_by(|&a, &b| odds[a as usize].total_cmp(&odds[b as usize]))
}

impl Vocabulary {
    pub fn load(folder: &Path, size: usize) -> Result<Self, LoadError> {
        let path = folder.join("tokenizer.json");
        let tokenizer = tokenizers::from_file(&path).map_err(|cause| LoadError::file(&path, cause))?;
        let special = |name: &str| {
            let token =
                tokenizer.token_to_id(&format!("<|{name}|>")).filter(|&token| (1..size).contains(&(token as usize)));
            token.ok_or_else(|| LoadError::Unsupported(format!("its tokenizer has no <|{name}|>")))
        };
        let (end, start) = (special("endoftext")?, special("startoftranscript")?);
        let starting = |test: fn(&str) -> bool| {
            (0..end).filter(|&token| tokenizer.id_to_token(token).is_some_and(|piece| test(&piece))).collect()
        };
        Ok(Self {
            generation: read_json(&folder.join("generation_config.json"))?,
            end,
            start,
            english: Language(start + 1),
            previous: special("startofprev")?,
            transcribe: special("transcribe")?,
            no_timestamps: special("notimestamps")?,
            languages: if size < MULTILINGUAL_SIZE { 0..0 } else { start + 1..special("translate")? },
            // The tokenizer writes bytes as letters: "Ġ" is a space, and "âĻ" begins the musical notes.
            notes: starting(|piece| {
                ["[", "(", "*", "âĻ"].iter().any(|mark| piece.trim_start_matches('Ġ').starts_with(mark))
            }),
            suffixes: starting(|piece| piece.starts_with(|first: char| first.is_ascii_alphabetic() || first == '\'')),
            tokenizer,
        })
    }

    pub fn language(&self, code: &str) -> Option<Language> {
        if code == "en" {
            return Some(self.english);
        }
        self.tokenizer.token_to_id(&format!("<|{code}|>")).filter(|token| self.languages.contains(token)).map(Language)
    }

    /// Text tokens only, so that typed text cannot act as a special token.
    pub fn encode(&self, text: &str) -> Vec<Token> {
        let encodings = self.tokenizer.encode(text, &EncodeOptions::no_specials()).wait().unwrap_or_default();
        encodings.iter().flat_map(|encoding| encoding.ids()).copied().filter(|&token| token < self.end).collect()
    }

    /// A character that was left half written is dropped.
    pub fn decode(&self, tokens: &[Token]) -> String {
        let text = self.tokenizer.decode(tokens, &DecodeOptions::default()).unwrap_or_default();
        text.replace(char::REPLACEMENT_CHARACTER, "")
    }

    /// The token without its case, spacing and punctuation, if anything is left.
    pub fn bare(&self, token: Token) -> Option<String> {
        let mut piece = self.tokenizer.id_to_token(token)?.to_ascii_lowercase();
        piece.retain(|letter| letter != 'Ġ' && !letter.is_ascii_punctuation());
        (!piece.is_empty()).then_some(piece)
    }

    /// What the decoder reads before it writes.
    pub fn preamble(&self, prompt: &Prompt, language: Language) -> Vec<Token> {
        let mut tokens = Vec::new();
        if !prompt.0.is_empty() {
            tokens.push(self.previous);
            tokens.extend(&prompt.0);
        }
        tokens.push(self.start);
        if !self.languages.is_empty() {
            tokens.extend([language.0, self.transcribe]);
        }
        tokens.push(self.no_timestamps);
        tokens
    }

    /// The token for time zero. Each one after it is a frame of the encoder later.
    pub fn time_zero(&self) -> Token {
        self.no_timestamps + 1
    }

    /// From the odds after the start token.
    pub fn spoken_language(&self, odds: &[f32]) -> Language {
        likeliest(odds, self.languages.clone()).map_or(self.english, Language)
    }

    /// From the odds after the start token. The models name this token differently but agree on its place.
    pub fn no_speech(&self, odds: &[f32]) -> f32 {
        share(odds, &[self.no_timestamps - 1])
    }

    /// The probability that a note on a sound comes next, or nothing at all.
    pub fn no_words(&self, odds: &[f32]) -> f32 {
        share(odds, &self.notes) + share(odds, &[self.end])
    }

    /// The probability that the last word is complete.
    pub fn word_ends(&self, odds: &[f32]) -> f32 {
        (1. - share(odds, &self.suffixes)).max(0.)
    }

    /// Rules out carrying on the last word.
    pub fn end_word(&self, odds: &mut [f32]) {
        rule_out(odds, &self.suffixes);
    }

    /// The likeliest token that may follow `written`.
    pub fn choose(&self, odds: &mut [f32], written: &[Token]) -> Token {
        let at_start = if written.is_empty() { &self.generation.begin_suppress_tokens[..] } else { &[] };
        rule_out(odds, at_start);
        rule_out(odds, &self.generation.suppress_tokens);
        likeliest(odds, 0..self.end + 1).unwrap_or(self.end)
    }
}
