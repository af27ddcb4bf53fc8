//! The stages from a written reply to chunks, joined up.

use super::Language;
use super::chunker::{Chunk, Chunker};
use super::markup::{Markup, Piece};
use super::reader::Reader;
use super::words::Words;

/// Cutting a sentence of up to this many bytes would bring its first sound forward by very little.
const SHORT_SENTENCE: usize = 48;

/// Turns a reply that arrives in arbitrary pieces into chunks to speak. Pure.
pub struct Script {
    language: Language,
    markup: Markup,
    words: Words,
    reader: Reader,
    chunker: Chunker,
    /// Where the current message starts and, so far, ends.
    start: usize,
    end: usize,
    /// Whether the message holds anything for the person, sayable or not.
    shows_something: bool,
}

impl Script {
    /// `language` is a tag such as `en` or `vi-VN`.
    pub fn new(language: &str) -> Self {
        Self::starting_at(0, Language::from_tag(language))
    }

    fn starting_at(start: usize, language: Language) -> Self {
        Self {
            language,
            markup: Markup::starting_at(start),
            words: Words::default(),
            reader: Reader::new(language),
            chunker: Chunker::starting_at(start, language),
            start,
            end: start,
            shows_something: false,
        }
    }

    /// The chunks that `delta` completes.
    pub fn push(&mut self, delta: &str) -> Vec<Chunk> {
        if self.end == self.start && opens_with_short_sentence(delta) {
            self.chunker.wait_for_a_mark();
        }
        self.end += delta.len();
        delta.chars().for_each(|c| self.feed(c));
        self.chunker.take()
    }

    /// Ends the message and returns the rest of it. A later `push` starts a new message, outside any
    /// code block or reasoning that this one left open; the offsets carry on.
    pub fn finish(&mut self) -> Vec<Chunk> {
        // No stage holds anything back past the end of a line.
        self.feed('\n');
        let mut chunks = self.chunker.take();
        if self.shows_something && !self.chunker.has_spoken() {
            let spoken = match self.language {
                Language::Vietnamese => "Nội dung có trong câu trả lời bằng văn bản.",
                Language::English | Language::Other => "It's in the written answer.",
            };
            chunks.push(Chunk { spoken: spoken.into(), written: self.start..self.end });
        }
        *self = Self::starting_at(self.end, self.language);
        chunks
    }

    fn feed(&mut self, c: char) {
        for piece in self.markup.push(c) {
            self.shows_something |= !matches!(piece, Piece::Prose(c, _) if c.is_whitespace());
            match piece {
                Piece::Prose(c, at) => self.feed_prose(c, at),
                Piece::Unsayable => {}
            }
        }
    }

    fn feed_prose(&mut self, c: char, at: usize) {
        let phrases = self.words.push(c, at).map(|word| self.reader.push(word)).unwrap_or_default();
        let has_grown = !phrases.is_empty();
        phrases.into_iter().for_each(|phrase| self.chunker.push(phrase));
        if c == '\n' {
            self.reader.end_line().into_iter().for_each(|phrase| self.chunker.push(phrase));
            self.chunker.end_line();
        } else if has_grown {
            self.chunker.continue_line();
        }
    }
}

fn opens_with_short_sentence(delta: &str) -> bool {
    let opening = delta.split_inclusive(' ').scan(0, |length, word| {
        *length += word.len();
        (*length <= SHORT_SENTENCE).then_some(word)
    });
    opening.skip(1).any(|word| word.trim_end().ends_with(['.', '!', '?']))
}
