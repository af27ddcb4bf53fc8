//! A label or an answer as terms: words, and numbers in one spelling, grouped in clauses.

use super::sound::letters_and_marks;
use crate::Sentence;
use crate::number::{leading_number, word};

#[rustfmt::skip]
const ORDINALS: [&str; 20] = [
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh",
    "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth", "eighteenth", "nineteenth",
    "twentieth",
];
/// Longer runs of digits are names, and a float would round them.
const MOST_DIGITS: usize = 15;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Word,
    Cardinal(f64),
    Ordinal(usize),
}

pub(super) struct Term {
    pub kind: Kind,
    /// As it was written, with no marks and no spaces.
    pub letters: String,
    pub marks: Vec<char>,
    pub opens_clause: bool,
}

#[derive(Default)]
pub(super) struct Terms {
    /// What grammars read: "2" for "two" and "hai", "2nd" for "second".
    pub keys: Vec<String>,
    pub terms: Vec<Term>,
}

impl Terms {
    pub fn new(text: &str) -> Self {
        let mut all = Self::default();
        for clause in clauses(text) {
            let Some(sentence) = Sentence::new(&clause) else { return Self::default() };
            let words = split_numbers(sentence.into_words());
            let mut at = 0;
            while at < words.len() {
                let (kind, key, length) = leading_term(&words[at..]);
                let (letters, marks) = match &words[at..at + length] {
                    [word] => letters_and_marks(word),
                    several => letters_and_marks(&several.concat()),
                };
                all.keys.push(key);
                all.terms.push(Term { kind, letters, marks, opens_clause: at == 0 });
                at += length;
            }
        }
        all
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Empty past the end.
    pub fn key(&self, at: usize) -> &str {
        word(&self.keys, at)
    }

    /// The key before this one in its clause, or an empty one.
    pub fn previous(&self, at: usize) -> &str {
        if self.terms[at].opens_clause { "" } else { self.key(at - 1) }
    }

    /// From here to the end of the clause.
    pub fn clause(&self, at: usize) -> &[String] {
        let end = (at + 1..self.len()).find(|&next| self.terms[next].opens_clause).unwrap_or(self.len());
        &self.keys[at..end]
    }
}

/// The number that a recogniser may have meant by this word.
pub(super) fn misheard_number(word: &str) -> Option<f64> {
    match word {
        "won" => Some(1.0),
        "to" | "too" => Some(2.0),
        "for" | "fore" => Some(4.0),
        "ate" => Some(8.0),
        _ => None,
    }
}

/// Also spells out the marks that a sentence would drop or take for a part of a number: "1-3", "#2".
fn clauses(text: &str) -> Vec<String> {
    let mut clauses = Vec::new();
    let mut clause = String::new();
    let mut before = ' ';
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        let after = letters.peek().copied().unwrap_or(' ');
        let in_number = before.is_ascii_digit() && after.is_ascii_digit();
        match letter {
            '-' | '–' if in_number => clause.push_str(" to "),
            '#' if after.is_ascii_digit() => clause.push_str(" number "),
            ',' | ':' if in_number => clause.push(letter),
            '.' if after.is_alphanumeric() => clause.push(letter),
            ',' | ':' | '.' | ';' | '!' | '?' | '…' | '—' | '(' | ')' | '\n' => {
                clauses.push(std::mem::take(&mut clause))
            }
            _ => clause.push(letter),
        }
        before = letter;
    }
    clauses.push(clause);
    clauses
}

/// Brings what is written nearer to what is said: "3:00pm" is "3 pm", "$5" is "5 dollars", "an hour" is "1 hour".
fn split_numbers(words: Vec<String>) -> Vec<String> {
    let mut split: Vec<String> = Vec::with_capacity(words.len());
    for word in words {
        if word.contains(|c: char| c.is_ascii_digit()) && written_ordinal(&word).is_none() {
            let is_price = split.pop_if(|last| last == "$").is_some();
            let word = word.replace(":00", "");
            for mut rest in word.split([':', '/']) {
                while let Some(first) = rest.chars().next() {
                    let end = rest.find(|c: char| c.is_alphabetic() != first.is_alphabetic()).unwrap_or(rest.len());
                    split.push(rest[..end].into());
                    rest = &rest[end..];
                }
            }
            split.extend(is_price.then(|| "dollars".into()));
            continue;
        }
        if let [before @ .., article] = &mut split[..]
            && matches!(article.as_str(), "a" | "an")
            && before.last().is_none_or(|word| !matches!(word.as_str(), "half" | "of"))
            && matches!(word.as_str(), "minute" | "hour" | "day" | "week" | "month" | "year")
        {
            *article = "1".into();
        }
        match word.as_str() {
            "o'clock" => {}
            "+" => split.push("plus".into()),
            "%" => split.push("percent".into()),
            "#" => split.push("sharp".into()),
            _ => split.push(word),
        }
    }
    split
}

fn written_ordinal(word: &str) -> Option<usize> {
    let spelled = ORDINALS.iter().position(|ordinal| *ordinal == word).map(|at| at + 1);
    spelled.or_else(|| ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending)?.parse().ok()))
}

/// Its kind, its key and how many words it takes.
fn leading_term(words: &[String]) -> (Kind, String, usize) {
    let english = |place: usize, length| {
        let ending = ["th", "st", "nd", "rd"].get(place % 10).filter(|_| place / 10 != 1).unwrap_or(&"th");
        (Kind::Ordinal(place), format!("{place}{ending}"), length)
    };
    // "Không" is zero, but far more often it is "no".
    let cardinal = |words: &[String]| {
        leading_number(words).filter(|_| word(words, 0) != "không" && word(words, 0).len() <= MOST_DIGITS)
    };
    if words[0] == "thứ" {
        let named = ["nhất", "nhì", "", "tư"].iter().position(|name| words.get(1).is_some_and(|word| word == name));
        let counted = || cardinal(&words[1..]).map(|(place, length)| (place as usize, length));
        if let Some((place, length)) = named.map(|at| (at + 1, 1)).or_else(counted) {
            return (Kind::Ordinal(place), format!("thứ {place}"), length + 1);
        }
    }
    match (written_ordinal(&words[0]), written_ordinal(word(words, 1)), cardinal(words)) {
        (Some(place), ..) => english(place, 1),
        (_, Some(units @ ..10), Some((tens, 1))) if words[0].ends_with("ty") => english(tens as usize + units, 2),
        (.., Some((value, length))) => (Kind::Cardinal(value), value.to_string(), length),
        _ => (Kind::Word, words[0].clone(), 1),
    }
}
