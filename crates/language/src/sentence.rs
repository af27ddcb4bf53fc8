//! Text as a list of plain words.

use std::borrow::Borrow;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::control::{fillers_among, is_filler};
use crate::duration::unit_seconds;

const MOST_BYTES: usize = 2000;
/// A grammar keeps the places between words in the bits of one `u128`.
pub(crate) const MOST_WORDS: usize = 127;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    English,
    Vietnamese,
}

impl Language {
    /// The language to answer in. Marks that French and Spanish loans also have ("café") do not count.
    pub fn of(text: &str) -> Self {
        let is_vietnamese = |word: &&str| {
            let marked = |c| matches!(c, 'ă' | 'đ' | 'ơ' | 'ư' | 'ĩ' | 'ũ' | 'ì' | '\u{1ea0}'..='\u{1ef9}');
            word.chars().any(marked) || ["phút", "giây", "hôm", "ngày", "nào", "là", "còn", "lâu"].contains(word)
        };
        let words = Sentence::new(text).map(|sentence| sentence.words).unwrap_or_default();
        let marked = words.iter().map(String::as_str).filter(is_vietnamese).count();
        // A Vietnamese name ("a timer for phở") does not make the sentence Vietnamese.
        let english = ["a", "the", "for", "called", "named", "my", "is", "set", "cancel", "minute", "minutes"];
        let plain = words.iter().filter(|word| english.contains(&word.as_str())).count();
        if marked > plain { Self::Vietnamese } else { Self::English }
    }

    pub fn either<T>(self, english: T, vietnamese: T) -> T {
        match self {
            Self::English => english,
            Self::Vietnamese => vietnamese,
        }
    }

    /// "a, b and c".
    pub fn listed(self, items: &[impl Borrow<str>]) -> String {
        say_list(items, self.either("and", "và"))
    }
}

/// "a, b or c", where "or" is the last link.
pub fn say_list(items: &[impl Borrow<str>], last_link: &str) -> String {
    match items {
        [first @ .., last] if !first.is_empty() => format!("{} {last_link} {}", first.join(", "), last.borrow()),
        _ => items.concat(),
    }
}

/// Lower-case composed words, with tones kept, punctuation dropped and contractions spelled out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sentence {
    words: Vec<String>,
}

impl Sentence {
    /// `None` for text too long to be a phrase: over 2,000 bytes or 127 words.
    pub fn new(text: &str) -> Option<Self> {
        if text.len() > MOST_BYTES {
            return None;
        }
        let (text, straight) = (text.to_lowercase(), |c| if matches!(c, '’' | '‘' | '`' | 'ʼ') { '\'' } else { c });
        // Every pack reads every sentence, and composing is most of the work.
        let letters: Vec<char> =
            if text.is_ascii() { text.chars().map(straight).collect() } else { text.nfc().map(straight).collect() };
        let mut spaced = String::with_capacity(text.len());
        for (at, &letter) in letters.iter().enumerate() {
            let before = at.checked_sub(1).map_or(' ', |at| letters[at]);
            let after = letters.get(at + 1).copied().unwrap_or(' ');
            match letter {
                '½' => spaced.push_str(" 1/2 "),
                '¼' => spaced.push_str(" 1/4 "),
                '¾' => spaced.push_str(" 3/4 "),
                '&' => spaced.push_str(" and "),
                '\'' if before.is_alphanumeric() && after.is_alphabetic() => spaced.push(letter),
                '.' | ',' | '/' | ':' if before.is_ascii_digit() && after.is_ascii_digit() => spaced.push(letter),
                '.' if before.is_whitespace() && after.is_ascii_digit() => spaced.push_str("0."),
                '-' | '−' if before.is_whitespace() && after.is_ascii_digit() => spaced.push_str("minus "),
                // These carry meaning, so a phrase has to account for them.
                '$' | '%' | '+' | '=' | '€' | '£' | '#' | '@' => spaced.extend([' ', letter, ' ']),
                _ if letter.is_alphanumeric() || is_combining_mark(letter) => spaced.push(letter),
                _ => spaced.push(' '),
            }
        }
        let words: Vec<String> = spaced.split_whitespace().flat_map(spell_out).map(String::from).collect();
        (words.len() <= MOST_WORDS).then_some(Self { words })
    }

    /// "Set a, uh, timer" becomes "set a timer".
    pub fn without_fillers(mut self) -> Self {
        let mut is_filler = fillers_among(&self.words).into_iter();
        self.words.retain(|_| is_filler.next() != Some(true));
        self
    }

    pub fn part(&self, place: Range<usize>) -> Self {
        Self { words: self.words[place].to_vec() }
    }

    pub(crate) fn into_words(self) -> Vec<String> {
        self.words
    }

    pub fn words(&self) -> &[String] {
        &self.words
    }
}

/// Lower case with no accents, so that "Đà Nẵng" is "da nang".
pub fn fold(text: &str) -> String {
    text.to_lowercase().nfd().filter(|&c| !is_combining_mark(c)).map(|c| if c == 'đ' { 'd' } else { c }).collect()
}

/// The stretch of `text` that holds these words of its [`Sentence::without_fillers`], in the writer's own spelling and
/// without the punctuation around it.
pub fn as_written(text: &str, words: Range<usize>) -> String {
    let mut passed = 0;
    let is_inside = |piece: &&str| {
        let count = Sentence::new(piece).map_or(0, |piece| piece.without_fillers().words.len());
        let first = passed;
        passed += count;
        first < words.end && passed > words.start && (count > 0 || !is_filler(piece))
    };
    let written = text.split_whitespace().filter(is_inside).collect::<Vec<_>>().join(" ");
    written.trim_end_matches(['.', ',', ';', ':', '!', '?', '…']).nfc().collect()
}

fn spell_out(word: &str) -> Vec<&str> {
    const ENDINGS: [(&str, &str); 6] =
        [("n't", "not"), ("'m", "am"), ("'re", "are"), ("'ll", "will"), ("'d", "would"), ("'ve", "have")];
    const TAKE_IS: [&str; 12] =
        ["what", "that", "it", "there", "here", "who", "where", "when", "how", "why", "he", "she"];
    match word {
        "can't" | "cant" | "cannot" => vec!["can", "not"],
        "won't" => vec!["will", "not"],
        "let's" | "lets" => vec!["let", "us"],
        "dont" | "didnt" | "doesnt" | "isnt" | "couldnt" => vec![&word[..word.len() - 2], "not"],
        "whats" | "thats" | "hows" | "wheres" => vec![&word[..word.len() - 1], "is"],
        "wanna" => vec!["want", "to"],
        "gonna" => vec!["going", "to"],
        "gotta" => vec!["got", "to"],
        "ok" => vec!["okay"],
        _ if word.starts_with(|c: char| c.is_ascii_digit()) => split_units(word),
        _ => match word.strip_suffix("'s") {
            Some(stem) if TAKE_IS.contains(&stem) => vec![stem, "is"],
            _ => ENDINGS
                .iter()
                .find_map(|(ending, full)| Some(vec![word.strip_suffix(ending).filter(|stem| !stem.is_empty())?, full]))
                .unwrap_or_else(|| vec![word]),
        },
    }
}

/// "1h30m" is four words; "3d" and "2nd" are one.
fn split_units(word: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut rest = word;
    while let Some(first) = rest.chars().next() {
        let end = rest.find(|c: char| c.is_alphabetic() != first.is_alphabetic()).unwrap_or(rest.len());
        if first.is_alphabetic() && unit_seconds(&rest[..end]).is_none() {
            return vec![word];
        }
        parts.push(&rest[..end]);
        rest = &rest[end..];
    }
    parts
}
