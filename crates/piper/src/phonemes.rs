//! Text to the phoneme ids of one sentence at a time, with the punctuation that espeak drops.

use std::collections::HashMap;
use std::time::Duration;

use unicode_normalization::UnicodeNormalization;

use crate::{Error, espeak};

/// The network's cost grows with the square of a sentence, so a longer one is said in parts.
const LONGEST_SENTENCE: usize = 400;

/// The network ends whatever it is given as one ends a sentence: slower and lower. Words that stop
/// mid-sentence get these sounds after them to take that fall, and the sound is cut where they start.
/// They open with a stop consonant so that the cut lands in its silence.
const DECOY: &str = " təbˈiː";

const START: char = '^';
const GAP: char = '_';
const END: char = '$';

pub struct Sentence {
    pub ids: Vec<i32>,
    /// How many of the ids are to be heard.
    pub heard: usize,
    pub pause: Duration,
}

impl Sentence {
    /// The ids without the decoy.
    pub fn heard_ids(&self) -> Vec<i32> {
        self.ids.iter().take(self.heard - 1).chain(self.ids.last()).copied().collect()
    }
}

/// The mark that voices are trained on for this one.
fn mark(c: char) -> Option<char> {
    match c {
        '.' | '。' | '…' | '।' => Some('.'),
        '?' | '？' | '؟' => Some('?'),
        '!' | '！' => Some('!'),
        ',' | '，' | '、' | '،' => Some(','),
        ';' | '；' => Some(';'),
        ':' | '：' => Some(':'),
        _ => None,
    }
}

/// Splits off the first sentence. Its marks are those that end a word, so not the one in `3.5`.
fn clauses<'a>(text: &mut &'a str) -> Vec<(&'a str, Option<char>)> {
    let whole = *text;
    let (mut clauses, mut start, mut end) = (Vec::new(), 0, 0);
    for (count, c) in whole.chars().enumerate() {
        let at = end;
        end += c.len_utf8();
        let ends_word = !c.is_ascii() || !whole[end..].starts_with(char::is_alphanumeric);
        let mark = mark(c).filter(|_| ends_word);
        if mark.is_some() {
            clauses.push((&whole[start..at], mark));
            start = end;
        }
        let too_long = count >= LONGEST_SENTENCE || (count >= LONGEST_SENTENCE * 3 / 4 && c.is_whitespace());
        if too_long || matches!(mark, Some('.' | '?' | '!')) {
            break;
        }
    }
    clauses.push((&whole[start..end], None));
    *text = &whole[end..];
    clauses
}

/// The phonemes of the first sentence of `text`, which is advanced past it.
pub fn next_sentence(language: &str, text: &mut &str) -> Result<String, Error> {
    let mut parts = Vec::new();
    for (clause, mark) in clauses(text) {
        let mut ipa = espeak::ipa(language, clause)?;
        if !ipa.is_empty() {
            ipa.extend(mark);
            parts.push(ipa);
        }
    }
    Ok(parts.join(" ").nfd().collect())
}

/// One run of the network, or several when spelled-out digits or symbols made the phonemes too many.
pub fn encode(phonemes: &str, table: &HashMap<String, Vec<i32>>) -> Vec<Sentence> {
    let mut parts: Vec<Vec<char>> = Vec::new();
    for word in phonemes.chars().collect::<Vec<_>>().split_inclusive(|&c| c == ' ') {
        for piece in word.chunks(LONGEST_SENTENCE) {
            match parts.last_mut() {
                Some(part) if part.len() + piece.len() <= LONGEST_SENTENCE => part.extend(piece),
                _ => parts.push(piece.to_vec()),
            }
        }
    }
    parts.iter().map(|part| sentence(part, table)).collect()
}

fn sentence(phonemes: &[char], table: &HashMap<String, Vec<i32>>) -> Sentence {
    let id = |c: char| table.get(&*c.encode_utf8(&mut [0; 4]));
    let spaced = |c: char| id(c).into_iter().flat_map(|ids| ids.iter().chain(id(GAP).into_iter().flatten())).copied();
    let last = phonemes.last().copied().and_then(mark);
    let mut ids: Vec<i32> = [START].iter().chain(phonemes).copied().flat_map(spaced).collect();
    let heard = ids.len() + 1;
    if last.is_none() {
        ids.extend(DECOY.chars().flat_map(spaced));
    }
    ids.extend(id(END).into_iter().flatten());
    let pause = match last {
        None => 10,
        Some(',') => 110,
        Some(';' | ':') => 160,
        Some(_) => 200,
    };
    Sentence { ids, heard, pause: Duration::from_millis(pause) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_are_put_back_and_end_sentences() {
        let mut text = "Two, two; 2.2? Two。two";
        let sentences = [(); 3].map(|()| next_sentence("en", &mut text).unwrap());
        assert_eq!(sentences, ["tˈuː, tˈuː; tˈuː pɔɪnt tˈuː?", "tˈuː.", "tˈuː"]);
        assert_eq!(text, "");
    }

    #[test]
    fn endless_text_is_run_in_bounded_parts_and_none_is_lost() {
        let table = HashMap::from([("a".to_owned(), vec![7])]);
        for phonemes in ["a".repeat(5000), "aaaaa ".repeat(1000)] {
            let parts = encode(&phonemes, &table);
            assert!(parts.iter().all(|part| part.ids.len() <= LONGEST_SENTENCE));
            assert_eq!(parts.iter().map(|part| part.ids.len()).sum::<usize>(), 5000);
        }
    }
}
