//! How written English is said.

mod abbreviations;
mod numbers;
mod rules;
mod units;

pub use abbreviations::{may_be_abbreviation, resolve_abbreviation};
pub use rules::spell_out;

use super::words::Word;
use super::{among, has_digit};

const MONTHS: &str = "January February March April May June July August September October November December";

/// Whether `word`, which follows `last`, cannot be read without the word after it.
pub fn binds_to_next(last: &str, word: &Word) -> bool {
    let text = word.text.as_str();
    match word.mark {
        // A year may follow: "March 5, 2024".
        Some(',') => has_digit(text) && MONTHS.split(' ').any(|month| month.eq_ignore_ascii_case(last)),
        Some(_) => false,
        None => {
            has_digit(text)
                || (!text.is_empty() && !text.contains(char::is_alphabetic))
                || among(text, MONTHS)
                || abbreviations::is_title(text)
                || (has_digit(last) && among(text, "x million billion trillion thousand fl sq square and to"))
        }
    }
}
