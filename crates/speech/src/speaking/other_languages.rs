//! Languages other than English, whose numbers and signs espeak reads.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::words::Word;
use super::{Language, among, has_digit, is_capitalised, regex};

const TITLES: &str = "Dr Dra Prof Mr Mrs Sr Sra Srta Mme Mlle Hr Fr St Nr TP Tp TS ThS PGS GS BS";

pub fn may_be_abbreviation(word: &Word) -> bool {
    let is_short = word.text.len() <= 2 && word.text.is_ascii();
    word.mark == Some('.') && (is_short || word.text.contains('.') || among(&word.text, TITLES))
}

/// Drops a dot that does not end the sentence.
pub fn resolve_abbreviation(word: &mut Word, next: &str) {
    let is_initial = word.text.len() == 1 && word.text.starts_with(char::is_alphabetic);
    if next.starts_with(char::is_lowercase) || (is_initial && is_capitalised(next)) || among(&word.text, TITLES) {
        word.mark = None;
    }
}

pub fn binds_to_next(word: &Word) -> bool {
    word.mark.is_none() && (has_digit(&word.text) || among(&word.text, TITLES))
}

pub fn tidy(language: Language, text: &str) -> String {
    static ROUND: LazyLock<Regex> = LazyLock::new(|| regex(r"(?-u:\b)[1-9][0-9.]*000(?-u:\b)"));
    if language != Language::Vietnamese {
        return text.to_owned();
    }
    let text = ROUND.replace_all(text, |found: &Captures| vietnamese_thousands(&found[0]).unwrap_or(found[0].into()));
    text.replace('×', " nhân ").replace('°', " độ ")
}

/// espeak ends a round number with "không trăm" (no hundreds), which no speaker says.
fn vietnamese_thousands(written: &str) -> Option<String> {
    let number: u64 = written.replace('.', "").parse().ok()?;
    let groups =
        [(number / 1_000_000_000, "tỷ"), (number / 1_000_000 % 1000, "triệu"), (number / 1000 % 1000, "nghìn")];
    let said = groups.iter().filter(|group| group.0 > 0).map(|(count, scale)| format!("{count} {scale}"));
    Some(said.collect::<Vec<_>>().join(" "))
}
