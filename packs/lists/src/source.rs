//! Whose words a stored text is.
//!
//! What a model writes into a list or a note may come from a page, and would reach a later prompt looking like the
//! person's own. So it is marked as copied. Each reading tool has two forms: the one that counts as outside text reads
//! everything, and the other, which phrases use when they can, leaves out what was copied.

use std::collections::HashSet;

use clark_pack::Permit;

pub fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// The words of the person's request.
pub struct Said(HashSet<String>);

impl Said {
    pub fn of(permit: &Permit) -> Self {
        Self(permit.persons_words().into_iter().flat_map(words).collect())
    }

    pub fn lacks(&self, text: &str) -> bool {
        words(text).any(|word| !self.0.contains(&word))
    }
}

/// On one line, without the characters that would command a terminal.
pub fn tidy(text: &str) -> String {
    let pieces = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    pieces.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join(" ")
}
