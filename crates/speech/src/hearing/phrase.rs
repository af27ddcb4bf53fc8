//! A typed wake phrase, and the ways in which a transcript might write it.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::time::Duration;

use clark_whisper::Spelling;

use super::HearingError;

pub const MAX_WORDS: usize = 6;
pub const MAX_LETTERS: usize = 40;

/// Words that call to someone, and so are not part of a name.
const GREETINGS: [&str; 5] = ["Hey", "Hi", "Hello", "Okay", "OK"];

/// What else people say on their way into the phrase.
const FILLERS: [&str; 9] = ["Um", "Uh", "Erm", "Oh", "Ah", "So", "Well", "Yeah", "Alright"];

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
            .map(|word| word.trim_matches(|mark: char| mark.is_ascii_punctuation()).to_owned())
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
    pub fn spellings(&self) -> Vec<Spelling> {
        let (greeting, name) = self.parts();
        let mut names = cases(&name[..1]);
        if name.len() > 1 {
            names = joined(&joined(&names, ["", " ", ", ", "-"]), cases(&name[1..]));
        }
        let greetings = match greeting {
            Some(word) if ["ok", "okay"].contains(&&*word.to_lowercase()) => &cases(&["ok"]) | &cases(&["okay"]),
            Some(word) => cases(&[word]),
            None => [String::new()].into(),
        };
        let gaps: &[&str] = if greeting.is_some() { &[" ", ", ", "! ", ". "] } else { &[" "] };
        let spaced = |word: &str| if word.is_empty() { String::new() } else { format!(" {word}") };
        let fillers = GREETINGS.iter().chain(&FILLERS).map(|word| spaced(word));
        let mut all = Vec::new();
        for lead_in in joined(fillers, ["", ",", ".", "..."]).into_iter().chain([String::new()]) {
            for greeting in greetings.iter().map(|word| spaced(word)) {
                let spelling = |name| Spelling { lead_in: lead_in.clone(), greeting: greeting.clone(), name };
                all.extend(joined(gaps, &names).into_iter().map(spelling));
            }
        }
        // Scripts that do not space their words start without a space too.
        if !self.could_be_english() {
            let unspaced = cases(&self.words).into_iter().map(|words| words.replace(' ', ""));
            all.extend(unspaced.map(|name| Spelling { lead_in: String::new(), greeting: String::new(), name }));
        }
        all
    }
}

/// The words as typed, in lower case, in capitals, and with capital initials.
fn cases(words: &[impl AsRef<str>]) -> BTreeSet<String> {
    let changes: [fn(&str) -> String; 4] = [str::to_owned, str::to_lowercase, str::to_uppercase, capitalized];
    changes.map(|change| words.iter().map(|word| change(word.as_ref())).collect::<Vec<_>>().join(" ")).into()
}

/// Each of `starts` followed by each of `ends`.
fn joined(
    starts: impl IntoIterator<Item: Display>,
    ends: impl IntoIterator<Item: Display> + Clone,
) -> BTreeSet<String> {
    starts.into_iter().flat_map(|start| ends.clone().into_iter().map(move |end| format!("{start}{end}"))).collect()
}
