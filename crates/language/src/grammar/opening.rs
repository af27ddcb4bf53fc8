//! What a pattern can begin with. Nearly every try at a pattern fails on its first word, and this says so in one step.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

const BLOCKS: usize = 16;

/// A word's bit in an [`Opening`]. Words may share one, which only costs a try.
#[derive(Clone, Copy)]
pub struct Mark(usize);

impl Mark {
    pub fn of(word: &str) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::new().hash_one(word) as usize % (BLOCKS * 64))
    }
}

#[derive(Clone, Copy)]
pub struct Opening {
    first_words: [u64; BLOCKS],
    pub may_be_empty: bool,
}

impl Opening {
    pub const NEVER: Self = Self { first_words: [0; BLOCKS], may_be_empty: false };
    pub const NO_WORDS: Self = Self { may_be_empty: true, ..Self::NEVER };
    pub const ANY_WORD: Self = Self { first_words: [u64::MAX; BLOCKS], ..Self::NEVER };

    pub fn word(word: &str) -> Self {
        let (Mark(bit), mut opening) = (Mark::of(word), Self::NEVER);
        opening.first_words[bit / 64] = 1 << (bit % 64);
        opening
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            first_words: std::array::from_fn(|at| self.first_words[at] | other.first_words[at]),
            may_be_empty: self.may_be_empty || other.may_be_empty,
        }
    }

    pub fn then(self, next: Self) -> Self {
        if self.may_be_empty { Self { may_be_empty: next.may_be_empty, ..self.or(next) } } else { self }
    }

    pub fn allows(&self, Mark(bit): Mark) -> bool {
        self.first_words[bit / 64] >> (bit % 64) & 1 == 1
    }
}
