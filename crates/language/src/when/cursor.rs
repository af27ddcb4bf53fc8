//! A place in a list of words.

use std::ops::RangeInclusive;

use crate::duration::leading_duration;
use crate::number::{leading_number, word};

/// The words that are left. A reader that fails may leave it anywhere, so each try is made through [`Self::attempt`].
#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [String]);

impl<'a> Cursor<'a> {
    pub fn peek(&self) -> &'a str {
        word(self.0, 0)
    }

    pub fn skip(&mut self, count: usize) {
        self.0 = &self.0[count.min(self.0.len())..];
    }

    /// Moves on only if `read` succeeds.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut trial = *self;
        let found = read(&mut trial)?;
        *self = trial;
        Some(found)
    }

    /// Takes the first of these phrases that comes next. They are parted by `|`.
    pub fn take(&mut self, phrases: &str) -> bool {
        let (words, next) = (self.0, self.peek());
        // Nearly every try fails, and this says so soonest.
        if next.is_empty() || !phrases.contains(next) {
            return false;
        }
        let comes = |phrase: &&str| {
            phrase.starts_with(next) && phrase.split(' ').enumerate().all(|(at, part)| word(words, at) == part)
        };
        phrases.split('|').find(comes).map(|phrase| self.skip(phrase.split(' ').count())).is_some()
    }

    pub fn expect(&mut self, phrases: &str) -> Option<()> {
        self.take(phrases).then_some(())
    }

    /// The value of the first row whose phrases come next.
    pub fn pick<T: Copy>(&mut self, rows: &[(&str, T)]) -> Option<T> {
        rows.iter().find(|(phrases, _)| self.take(phrases)).map(|&(_, value)| value)
    }

    /// The place of the first row whose phrases come next.
    pub fn place(&mut self, rows: &[&str]) -> Option<i8> {
        rows.iter().position(|phrases| self.take(phrases)).map(|at| at as i8)
    }

    pub fn whole<T: TryFrom<i64> + PartialOrd>(&mut self, range: RangeInclusive<T>) -> Option<T> {
        let (value, used) = leading_number(self.0).filter(|_| !self.peek().contains(['.', ',', '/']))?;
        let whole = T::try_from(value as i64).ok().filter(|whole| value.fract() == 0.0 && range.contains(whole))?;
        self.skip(used);
        Some(whole)
    }

    /// In seconds.
    pub fn duration(&mut self) -> Option<u32> {
        let (seconds, used) = leading_duration(self.0).filter(|(seconds, _)| (1.0..1e9).contains(seconds))?;
        self.skip(used);
        Some(seconds.round() as u32)
    }
}
