//! Decides where speech is cut into chunks.

use std::ops::Range;

use super::reader::Phrase;
use super::words::{ends_sentence, is_mark};
use super::{Language, among, is_capitalised};

/// A stretch of a reply to say in one breath.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    /// Normalised words, with punctuation. With no last mark, the sentence goes on in the next chunk.
    pub spoken: String,
    /// Its bytes in the written reply.
    pub written: Range<usize>,
}

/// How many characters a chunk needs before it is cut at a clause mark, between two words that can
/// be parted, or between any two phrases. The end of a sentence always cuts.
#[derive(Clone, Copy)]
struct Limits {
    clause: usize,
    word: usize,
    phrase: usize,
}

/// The listener is waiting. Ten characters last about half a second, in which the next chunk is made.
const FIRST: Limits = Limits { clause: 0, word: 10, phrase: 60 };
/// Only the first chunk's sound covers the wait for this one.
const SECOND: Limits = Limits { clause: 12, word: 70, phrase: 100 };
const LATER: Limits = Limits { clause: 90, word: 180, phrase: 220 };
/// Cut here even inside a phrase.
const LONGEST: usize = 280;

/// Words that lean on the next one, so that a cut after them would be heard.
const ENGLISH_LEANING: &str = "a an the of to in on at by for from with about into over under than as and or but if \
    my your his her its our their i very not minus plus times point twenty thirty forty fifty sixty seventy eighty \
    ninety hundred thousand million one two three four five six seven eight nine";
const VIETNAMESE_LEANING: &str = "và của là ở các những một cho với để từ trong vào lúc sẽ đã đang rất";

pub struct Chunker {
    language: Language,
    limits: Limits,
    spoken: String,
    /// Empty, at the end of the last chunk, while nothing is pending.
    written: Range<usize>,
    has_spoken: bool,
    out: Vec<Chunk>,
}

impl Chunker {
    pub fn starting_at(at: usize, language: Language) -> Self {
        Self { language, limits: FIRST, spoken: String::new(), written: at..at, has_spoken: false, out: Vec::new() }
    }

    /// Gives up the early first chunk.
    pub fn wait_for_a_mark(&mut self) {
        self.limits = SECOND;
    }

    pub fn has_spoken(&self) -> bool {
        self.has_spoken
    }

    pub fn take(&mut self) -> Vec<Chunk> {
        std::mem::take(&mut self.out)
    }

    pub fn push(&mut self, phrase: Phrase) {
        for word in phrase.spoken.split_whitespace() {
            if let Some(mark) = word.chars().next().filter(|_| word.chars().all(is_mark)) {
                self.punctuate(mark);
            } else if word.contains(|c: char| c.is_alphanumeric() || "+=×÷/%&°$€£¥₫".contains(c)) {
                if self.length() + word.chars().count() >= LONGEST {
                    self.release();
                }
                if self.spoken.is_empty() {
                    self.written.start = phrase.written.start.max(self.written.end);
                } else {
                    self.spoken.push(' ');
                }
                self.spoken += word;
            }
            if !self.spoken.is_empty() {
                self.written.end = phrase.written.end;
            }
        }
        let is_ripe = match self.spoken.chars().next_back() {
            Some(mark) if is_mark(mark) => ends_sentence(mark) || self.length() >= self.limits.clause,
            _ => false,
        };
        if is_ripe {
            self.release();
        }
    }

    /// The line goes on after the last phrase, so it may be cut there without a mark.
    pub fn continue_line(&mut self) {
        if self.length() >= self.limits.phrase || (self.length() >= self.limits.word && self.can_part()) {
            self.release();
        }
    }

    /// Headings and list items become sentences.
    pub fn end_line(&mut self) {
        if !self.spoken.ends_with(':') {
            self.punctuate('.');
        }
        self.release();
    }

    /// Of two marks in a row, the first stays unless only the second ends the sentence.
    fn punctuate(&mut self, mark: char) {
        match self.spoken.chars().next_back() {
            Some(last) if !is_mark(last) => self.spoken.push(mark),
            Some(last) if !ends_sentence(last) && ends_sentence(mark) => {
                self.spoken.pop();
                self.spoken.push(mark);
            }
            _ => {}
        }
    }

    fn length(&self) -> usize {
        self.spoken.chars().count()
    }

    fn can_part(&self) -> bool {
        let Some((earlier, last)) = self.spoken.rsplit_once(' ') else { return false };
        match self.language {
            // A capital may be the first of a name's words.
            _ if is_capitalised(last) && last.contains(char::is_lowercase) => false,
            Language::English => !among(&last.to_lowercase(), ENGLISH_LEANING),
            Language::Vietnamese => earlier.contains(' ') && !among(last, VIETNAMESE_LEANING),
            // Articles and prepositions are short in most languages.
            Language::Other => last.chars().count() > 3,
        }
    }

    fn release(&mut self) {
        if self.spoken.is_empty() {
            return;
        }
        let spoken = std::mem::take(&mut self.spoken);
        let is_brief = spoken.chars().count() < FIRST.phrase;
        self.limits = if is_brief && !self.has_spoken { SECOND } else { LATER };
        self.has_spoken = true;
        self.out.push(Chunk { spoken, written: self.written.clone() });
        self.written.start = self.written.end;
    }
}
