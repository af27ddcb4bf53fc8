//! Abbreviations, and whether the dot after one also ends the sentence.

use super::super::words::Word;
use super::super::{among, has_digit, is_capitalised};
use super::{MONTHS, units};

/// Each table is pairs of a written and a spoken form.
type Table = &'static [(&'static str, &'static str)];

#[rustfmt::skip]
const TITLES: Table = &[
    ("Mr", "Mister"), ("Mrs", "Missus"), ("Ms", "Miz"), ("Dr", "Doctor"), ("Prof", "Professor"), ("St", "Saint"),
    ("Mt", "Mount"), ("Ft", "Fort"), ("Capt", "Captain"), ("Lt", "Lieutenant"), ("Sgt", "Sergeant"),
    ("Col", "Colonel"), ("Gov", "Governor"), ("Sen", "Senator"), ("Rep", "Representative"), ("Rev", "Reverend"),
    ("Pres", "President"),
];

/// These lead into more words. Matched in any case.
#[rustfmt::skip]
const LEADING: Table = &[
    ("e.g", "for example"), ("i.e", "that is"), ("vs", "versus"), ("approx", "approximately"), ("cf", "compare"),
    ("a.k.a", "also known as"), ("aka", "also known as"), ("w/", "with"), ("w/o", "without"),
    ("incl", "including"), ("esp", "especially"),
];

/// These may be a sentence's last word.
#[rustfmt::skip]
const TRAILING: Table = &[
    ("etc", "et cetera"), ("Jr", "Junior"), ("Sr", "Senior"), ("Inc", "Incorporated"), ("Ltd", "Limited"),
    ("Corp", "Corporation"), ("Ave", "Avenue"), ("Blvd", "Boulevard"), ("Rd", "Road"), ("Ln", "Lane"),
    ("Hwy", "Highway"), ("Dept", "Department"), ("dept", "department"), ("misc", "miscellaneous"),
    ("appt", "appointment"), ("Ph.D", "P-H-D"), ("PhD", "P-H-D"), ("N/A", "not applicable"), ("St", "Street"),
    ("Dr", "Drive"), ("al", "al"), ("Co", "Co"), ("Bros", "Brothers"),
];

/// Abbreviations only when a number follows.
#[rustfmt::skip]
const NUMBERED: Table = &[
    ("No", "number"), ("p", "page"), ("pp", "pages"), ("Fig", "figure"), ("fig", "figure"), ("Vol", "volume"),
    ("vol", "volume"), ("Ch", "chapter"), ("ch", "chapter"), ("Apt", "apartment"), ("ext", "extension"),
    ("ca", "circa"), ("v", "version"), ("Tel", "telephone"),
];

const WEEKDAYS: &str = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday";
const SHORT_DATES: &str =
    "Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec Mon Tue Tues Wed Thu Thur Thurs Fri Sat Sun";
/// These are words or names too.
const AMBIGUOUS_DATES: &str = "Jan Mar Jun Wed Sat Sun";
const ZONES: &str = "Eastern Central Mountain Pacific ET PT CT EST EDT PST PDT CST CDT MST UTC GMT BST CET";
const SENTENCE_STARTERS: &str = "A An The It It's I I'm I'll He She They We You You'll This That That's These Those \
    There There's Here His Her Its Their Our Your My In On At If But And So Then However When What Would Do Is Let For";

fn look_up(table: Table, written: &str) -> Option<&'static str> {
    table.iter().find(|entry| entry.0 == written).map(|entry| entry.1)
}

/// The month or weekday that `short` stands for.
pub fn full_date(short: &str) -> Option<&'static str> {
    let full = MONTHS.split(' ').chain(WEEKDAYS.split(' ')).find(|full| full.starts_with(short));
    full.filter(|_| among(short, SHORT_DATES))
}

pub fn is_title(word: &str) -> bool {
    TITLES.iter().any(|title| title.1 == word)
}

/// Splits off an opening bracket.
fn parts(word: &Word) -> (&str, &str) {
    word.text.split_at(word.text.len() - word.text.trim_start_matches('(').len())
}

/// "J", "U.S" and "p.m".
fn is_initials(text: &str) -> bool {
    let is_letter = |part: &str| part.len() == 1 && part.starts_with(char::is_alphabetic);
    text.split('.').all(is_letter) && text != "I" && (text.len() > 1 || is_capitalised(text))
}

/// "7 p.m", "5ft" and "2 tbsp".
fn is_measure(last: &str, text: &str) -> bool {
    let unit = text.trim_start_matches(|c: char| !c.is_alphabetic());
    (has_digit(last) || has_digit(text) || among(last, "fl sq"))
        && (units::name(unit).is_some() || among(&unit.to_lowercase(), "a.m p.m in fl sq"))
}

pub fn may_be_abbreviation(last: &str, word: &Word) -> bool {
    let (_, text) = parts(word);
    // A sentence that starts with "No." is an answer, and should not wait.
    let is_numbered = look_up(NUMBERED, text).is_some() && !(last.is_empty() && text == "No");
    [TITLES, TRAILING].iter().any(|table| look_up(table, text).is_some())
        || look_up(LEADING, &text.to_lowercase()).is_some()
        || among(text, SHORT_DATES)
        || (word.mark == Some('.') && (is_numbered || is_initials(text) || is_measure(last, text)))
}

/// Spells out `word`, which stands between `last` and `next`, and drops a dot that ends no sentence.
pub fn resolve_abbreviation(last: &str, word: &mut Word, next: &str) {
    let (bracket, text) = parts(word);
    let starts_sentence = among(next, SENTENCE_STARTERS);
    let name_follows = is_capitalised(next) && !starts_sentence && matches!(word.mark, None | Some('.'));
    let number_follows = next.starts_with(|c: char| c.is_ascii_digit());
    let follows_street_name = (is_capitalised(last) && !is_title(last) && !among(last, WEEKDAYS))
        || (has_digit(last) && last.ends_with(char::is_alphabetic));
    let is_dotted = word.mark == Some('.') && next.starts_with(char::is_lowercase);
    let is_date =
        !among(text, AMBIGUOUS_DATES) || is_dotted || number_follows || has_digit(last) || among(next, SHORT_DATES);

    let (spoken, ends_sentence) = if let Some(spoken) = look_up(LEADING, &text.to_lowercase()) {
        (spoken, false)
    } else if let Some(title) = look_up(TITLES, text)
        && (name_follows || among(text, "Mr Mrs Ms"))
        && !(text == "St" && follows_street_name)
    {
        (title, false)
    } else if text == "Dr" && !follows_street_name {
        ("Doctor", starts_sentence)
    } else if let Some(spoken) = look_up(TRAILING, text) {
        (spoken, is_capitalised(next))
    } else if let Some(date) = full_date(text).filter(|_| is_date) {
        (date, is_capitalised(next) && !among(next, SHORT_DATES) && !among(next, MONTHS))
    } else if is_measure(last, text) {
        let goes_on = [WEEKDAYS, ZONES].iter().any(|list| among(next, list)) && text.contains('.');
        let is_inches = text == "in" && next.starts_with(char::is_lowercase);
        (if is_inches { "inches" } else { text }, is_capitalised(next) && !goes_on)
    } else if let Some(spoken) = look_up(NUMBERED, text).filter(|_| number_follows) {
        (spoken, false)
    } else if is_initials(text) {
        // One letter is a name's initial only among capitals, so not in "vitamin C. Oranges have it".
        let is_label = text.len() == 1 && among(&last.to_lowercase(), "vitamin plan option type grade is gate");
        (text, starts_sentence && !(next == "A" && text.len() == 1) || (is_label && is_capitalised(next)))
    } else {
        (text, !next.starts_with(char::is_lowercase))
    };
    word.text = format!("{bracket}{spoken}");
    if word.mark == Some('.') && !ends_sentence && !next.is_empty() {
        word.mark = None;
    }
}
