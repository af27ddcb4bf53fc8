//! The time tokens around the sentences of a long sound: one closes a sentence, and the next opens another.

use crate::vocabulary::{Token, Vocabulary, likeliest};

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Opened,
    InSentence,
    Closed,
    Over,
}

pub struct Timing {
    zero: Token,
    end_of_text: Token,
    latest: Token,
    place: Place,
    tokens: usize,
}

impl Timing {
    /// Turns an untimed preamble into one that opens the first sentence.
    pub fn begin(vocabulary: &Vocabulary, preamble: &mut Vec<Token>) -> Self {
        let zero = vocabulary.time_zero();
        preamble.pop();
        preamble.push(zero);
        Self { zero, end_of_text: vocabulary.end, latest: zero, place: Place::Opened, tokens: 0 }
    }

    /// The time to write in place of `word`, the likeliest other token, if one is due.
    pub fn choose(&mut self, odds: &[f32], word: Token) -> Option<Token> {
        // Times never go back, and a sentence takes some.
        let times = self.latest + Token::from(self.place == Place::InSentence)..odds.len() as Token;
        // The model spreads its belief over neighbouring times, so they compete as one.
        let beats = |rival: Token| {
            times.clone().map(|time| odds[time as usize].exp()).sum::<f32>() > odds[rival as usize].exp()
        };
        self.place = match self.place {
            Place::InSentence if beats(word) => Place::Closed,
            Place::Closed if beats(self.end_of_text) => Place::Opened,
            Place::Closed | Place::Over => {
                self.place = Place::Over;
                return None;
            }
            Place::Opened | Place::InSentence => {
                self.place = Place::InSentence;
                return None;
            }
        };
        self.latest = likeliest(odds, times)?;
        self.tokens += 1;
        Some(self.latest)
    }

    pub fn is_over(&self) -> bool {
        self.place == Place::Over
    }

    /// The frame at which the last sentence closed, if it did.
    pub fn end(&self) -> Option<usize> {
        self.is_over().then_some((self.latest - self.zero) as usize)
    }

    pub fn tokens(&self) -> usize {
        self.tokens
    }
}
