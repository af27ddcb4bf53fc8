//! A typed wake phrase, and the ways in which a transcript might write it.

use std::collections::BTreeSet;
use std::time::Duration;

use clark_whisper::{Part, Slot};
use unicode_normalization::UnicodeNormalization;

use super::HearingError;

pub const MAX_WORDS: usize = 6;
pub const MAX_LETTERS: usize = 40;

/// Words that call to someone, and so are not part of a name.
const GREETINGS: [&str; 5] = ["Hey", "Hi", "Hello", "Okay", "OK"];

/// What else people say on their way into the phrase.
const FILLERS: [&str; 9] = ["Um", "Uh", "Erm", "Oh", "Ah", "So", "Well", "Yeah", "Alright"];

/// What a transcript may put after a word.
const MARKS: [&str; 7] = ["", ",", ".", "!", "...", "-", "、"];

pub struct Phrase {
    words: Vec<String>,
}

fn capitalized(word: &str) -> String {
    let lower = word.to_lowercase();
    let mut letters = lower.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

impl Phrase {
    pub fn parse(typed: &str) -> Result<Self, HearingError> {
        let words: Vec<String> = (typed.split_whitespace())
            .filter(|word| word.contains(char::is_alphanumeric))
            .map(|word| word.trim_matches(|mark: char| mark.is_ascii_punctuation()).nfc().collect())
            .collect();
        if words.is_empty() {
            Err(HearingError::EmptyWakePhrase)
        } else if words.len() > MAX_WORDS || words.concat().chars().count() > MAX_LETTERS {
            Err(HearingError::LongWakePhrase)
        } else {
            Ok(Self { words })
        }
    }

    /// The phrase's greeting, if it has one, and the rest.
    fn parts(&self) -> (Option<&str>, &[String]) {
        match &self.words[..] {
            [first, name @ ..] if !name.is_empty() && GREETINGS.iter().any(|word| word.eq_ignore_ascii_case(first)) => {
                (Some(first), name)
            }
            name => (None, name),
        }
    }

    /// What the phrase calls the assistant: "Clark" for "hey clark".
    pub fn name(&self) -> String {
        self.parts().1.iter().map(|word| capitalized(word)).collect::<Vec<_>>().join(" ")
    }

    pub fn could_be_english(&self) -> bool {
        self.words.iter().all(|word| word.is_ascii())
    }

    /// How long an unhurried speaker takes. Bytes stand in for sounds: scripts with longer letters say more in each.
    pub fn duration(&self) -> Duration {
        Duration::from_millis(80) * self.words.join(" ").len() as u32
    }

    /// The phrase in each likely case and punctuation, alone and after a filler.
    pub fn slots(&self) -> Vec<Slot> {
        let fillers = GREETINGS.iter().chain(&FILLERS);
        let lead_ins = fillers.flat_map(|word| MARKS.map(|mark| format!(" {word}{mark}"))).chain([String::new()]);
        let mut slots = vec![Slot { part: Part::LeadIn, texts: lead_ins.collect() }];
        let greets = self.parts().0.is_some();
        for (index, word) in self.words.iter().enumerate() {
            let part = if greets && index == 0 { Part::Greeting } else { Part::Name };
            if index > 0 {
                slots.push(Slot { part, texts: MARKS.map(Into::into).into() });
            }
            let mut cases = BTreeSet::from([word.clone(), word.to_lowercase(), word.to_uppercase(), capitalized(word)]);
            if cases.contains("ok") || cases.contains("okay") {
                cases.extend(["OK", "Okay", "okay"].map(Into::into));
            }
            let mut texts: Vec<_> = cases.iter().map(|case| format!(" {case}")).collect();
            // Names get run together, and some scripts have no spaces at all.
            if index > usize::from(greets) || !word.is_ascii() {
                texts.extend(cases);
            }
            slots.push(Slot { part, texts });
        }
        slots
    }
}
