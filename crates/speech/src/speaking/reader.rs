//! Groups the words that are read together ("$3 million", "Dr. Lee") and has each group spelled out.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::words::{Word, ends_sentence};
use super::{Language, english, other_languages, regex};

/// In bytes. An endless run of numbers is read in groups of about this size.
const LONGEST_GROUP: usize = 100;

/// Words that a chunk must not be cut between.
pub struct Phrase {
    pub spoken: String,
    pub written: Range<usize>,
}

pub struct Reader {
    language: Language,
    /// A word that the next one explains, such as "St.".
    undecided: Option<Word>,
    group: Option<Word>,
    /// The word before the group, and the last word of all. Both are empty at the start of a sentence,
    /// and a sentence's first word is in lower case, so a capital means a name.
    before: String,
    last: String,
    out: Vec<Phrase>,
}

impl Reader {
    pub fn new(language: Language) -> Self {
        Self { language, undecided: None, group: None, before: String::new(), last: String::new(), out: Vec::new() }
    }

    pub fn push(&mut self, word: Word) -> Vec<Phrase> {
        self.decide(&word.text);
        let is_abbreviation = match self.language {
            Language::English => english::may_be_abbreviation(&self.last, &word),
            _ => other_languages::may_be_abbreviation(&word),
        };
        if is_abbreviation {
            self.undecided = Some(word);
        } else {
            self.add(word);
        }
        std::mem::take(&mut self.out)
    }

    pub fn end_line(&mut self) -> Vec<Phrase> {
        self.decide("");
        self.close_group();
        self.last.clear();
        std::mem::take(&mut self.out)
    }

    fn decide(&mut self, next: &str) {
        if let Some(mut word) = self.undecided.take() {
            match self.language {
                Language::English => english::resolve_abbreviation(&self.last, &mut word, next),
                _ => other_languages::resolve_abbreviation(&mut word, next),
            }
            self.add(word);
        }
    }

    fn add(&mut self, word: Word) {
        let binds = match self.language {
            Language::English => english::binds_to_next(&self.last, &word),
            _ => other_languages::binds_to_next(&word),
        };
        let last = match word.mark {
            Some(mark) if ends_sentence(mark) => String::new(),
            _ if self.last.is_empty() => word.text.to_lowercase(),
            _ => word.text.clone(),
        };
        let last = std::mem::replace(&mut self.last, last);
        let group = match self.group.take() {
            Some(Word { mut text, mark, written }) => {
                text.extend(mark);
                Word { text: text + " " + &word.text, mark: word.mark, written: written.start..word.written.end }
            }
            None => {
                self.before = last;
                word
            }
        };
        let is_full = group.text.len() >= LONGEST_GROUP;
        self.group = Some(group);
        if is_full || !binds {
            self.close_group();
        }
    }

    fn close_group(&mut self) {
        let Some(group) = self.group.take() else { return };
        let text = match self.language {
            Language::English => english::spell_out(&self.before, &group.text),
            language => other_languages::tidy(language, &group.text),
        };
        let mut spoken = with_pauses(&text).trim_end().to_owned();
        spoken.extend(group.mark.map(|mark| format!(" {mark}")));
        self.out.push(Phrase { spoken, written: group.written });
    }
}

/// Brackets and dashes are heard as commas, and other stray signs not at all.
fn with_pauses(text: &str) -> String {
    static PAUSE: LazyLock<Regex> = LazyLock::new(|| regex(r"[()（）|–—]|--+|(?:^| )-(?: |$)"));
    static SILENT: LazyLock<Regex> = LazyLock::new(|| regex(r#"[<>{}\[\]#~^`"“”«»„「」『』•·\p{So}--°]"#));
    SILENT.replace_all(&PAUSE.replace_all(text, " , "), " ").into_owned()
}
