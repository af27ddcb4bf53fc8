//! Text as numbers, words and signs. Unlike a `Sentence` it drops no mark that could change a sum.

use clark_language::Language::{self, English, Vietnamese};
use clark_language::{Sentence, is_filler, parse_number};

pub const MOST_TOKENS: usize = 200;
const MOST_BYTES: usize = 2000;
/// Vietnamese words of arithmetic that have none of the marks by which `Language::of` goes.
const UNMARKED: [&str; 14] =
    ["nhân", "chia", "tính", "bao", "nhiêu", "sang", "ra", "mét", "lít", "cân", "ký", "hai", "tám", "chín"];
const SCALES: [(&str, f64); 6] =
    [("trillion", 1e12), ("billion", 1e9), ("tỷ", 1e9), ("tỉ", 1e9), ("million", 1e6), ("triệu", 1e6)];
const SMALL_SCALES: [(&str, f64); 5] =
    [("thousand", 1e3), ("nghìn", 1e3), ("ngàn", 1e3), ("hundred", 1e2), ("dozen", 12.0)];
/// "Nine hundred and ninety nine thousand nine hundred and ninety nine point..."
const LONGEST_NUMBER: usize = 18;

#[derive(Clone, Debug)]
pub struct Token {
    /// A lower-case word, one sign, or a number with a decimal point and no grouping.
    pub text: String,
    pub is_number: bool,
    /// With no space before it.
    pub is_joined: bool,
    /// A number that was one word.
    pub was_word: bool,
}

pub fn language(text: &str) -> Language {
    let is_unmarked = |word: &str| UNMARKED.contains(&word);
    if text.to_lowercase().split(|letter: char| !letter.is_alphabetic()).any(is_unmarked) {
        Vietnamese
    } else {
        Language::of(text)
    }
}

/// `None` for what is too long, or holds a number that could be read in two ways.
pub fn tokens(text: &str) -> Option<Vec<Token>> {
    (text.len() <= MOST_BYTES).then_some(())?;
    let (mut rest, mut all) = (text.trim().trim_end_matches(['?', '.', '…']), Vec::<Token>::new());
    let mut is_joined = false;
    while let Some(first) = rest.chars().next() {
        let digit_at = |at: usize| rest.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
        let follows_word = is_joined && all.last().is_some_and(|last| last.text.ends_with(char::is_alphanumeric));
        let run = |belongs: &dyn Fn(usize, char) -> bool| {
            rest.char_indices().find(|&(at, it)| !belongs(at, it)).map_or(rest.len(), |(at, _)| at)
        };
        let mut push = |text: String, is_number| all.push(Token { text, is_number, is_joined, was_word: false });
        let (mut length, mut parts) = (first.len_utf8(), false);
        if first.is_ascii_digit() || (first == '.' && digit_at(1) && !follows_word) {
            length = run(&|at, it| it.is_ascii_digit() || (matches!(it, '.' | ',') && digit_at(at + 1)));
            push(digits(&rest[..length], || language(text))?, true);
        } else if first.is_alphabetic() {
            let letter_at = |at: usize| rest[at..].starts_with(char::is_alphabetic);
            let is_accent = |it| ('\u{300}'..='\u{36f}').contains(&it);
            // The hyphen of "twenty-five" is no minus.
            length = run(&|at, it| {
                it.is_alphabetic() || is_accent(it) || ("'’-".contains(it) && letter_at(at + it.len_utf8()))
            });
            let words = Sentence::new(&rest[..length])?;
            words
                .words()
                .iter()
                .filter(|word| *word == "mm" || !is_filler(word))
                .for_each(|word| push(word.clone(), false));
        } else if let Some((_, above, below)) =
            [('½', "1", "2"), ('¼', "1", "4"), ('¾', "3", "4"), ('⅓', "1", "3"), ('⅔', "2", "3")]
                .iter()
                .find(|it| it.0 == first)
        {
            let pieces = [(*above, true, false), ("/", false, true), (*below, true, true)];
            all.extend(pieces.map(|(text, is_number, is_joined)| Token {
                text: text.into(),
                is_number,
                is_joined,
                was_word: false,
            }));
        } else if first.is_whitespace()
            || ",.?".contains(first)
            || (matches!(first, '!' | ':') && all.last().is_none_or(|last| last.text.starts_with(char::is_alphabetic)))
        {
            parts = true;
        } else {
            all.push(Token { text: first.to_string(), is_number: false, is_joined, was_word: false });
        }
        (rest, is_joined) = (&rest[length..], !parts);
    }
    (all.len() <= MOST_TOKENS).then(|| with_numbers_joined(&all))
}

/// "1,250.5" in English is "1.250,5" in Vietnamese. A mark that does not part groups of three is a decimal one.
fn digits(written: &str, language: impl Fn() -> Language) -> Option<String> {
    // A leading zero is a date's or a telephone number's.
    if written.starts_with('0') && written[1..].starts_with(|next: char| next.is_ascii_digit()) {
        return None;
    }
    if !written.contains(['.', ',']) {
        return Some(written.to_owned());
    }
    let read = |group: char, point: char| {
        let (whole, decimals) = written.split_once(point).unwrap_or((written, ""));
        let mut groups = whole.split(group);
        let lead = groups.next()?;
        let is_grouped = (1..=3).contains(&lead.len()) && lead != "0" && groups.all(|group| group.len() == 3);
        let whole = if whole.is_empty() {
            "0".to_owned()
        } else {
            Some(whole.replace(group, "")).filter(|_| is_grouped || lead == whole)?
        };
        (!decimals.contains(['.', ',']))
            .then(|| if decimals.is_empty() { whole } else { format!("{whole}.{decimals}") })
    };
    match language() {
        English => read(',', '.'),
        Vietnamese => read('.', ',').or_else(|| read(',', '.')),
    }
}

fn with_numbers_joined(mut rest: &[Token]) -> Vec<Token> {
    let mut all = Vec::new();
    while let Some(first) = rest.first() {
        let (token, used) = match number(rest) {
            Some((_, 1)) if first.is_number => (first.clone(), 1),
            Some((value, used)) => {
                (Token { text: plain(value), is_number: true, is_joined: first.is_joined, was_word: used == 1 }, used)
            }
            None => (first.clone(), 1),
        };
        all.push(token);
        rest = &rest[used..];
    }
    all
}

/// Without the noise that binary fractions leave in the last places.
fn plain(value: f64) -> String {
    format!("{value:.14e}").parse::<f64>().unwrap_or(value).to_string()
}

fn scale(tokens: &[Token], at: usize, scales: &[(&str, f64)]) -> Option<f64> {
    scales.iter().find(|(name, _)| tokens.get(at).is_some_and(|token| token.text == *name)).map(|(_, scale)| *scale)
}

/// "Two million three hundred thousand", "1.5 billion", "2 triệu rưỡi".
fn number(tokens: &[Token]) -> Option<(f64, usize)> {
    let is_one =
        tokens.first()?.text == "a" && scale(tokens, 1, &SCALES).or(scale(tokens, 1, &SMALL_SCALES[4..])).is_some();
    let (mut count, mut used) = if is_one { (1.0, 1) } else { below_million(tokens)? };
    let is_half_more = tokens[used..].iter().map(|token| &token.text).take(3).eq(["and", "a", "half"]);
    if is_half_more && scale(tokens, used + 3, &SCALES).or(scale(tokens, used + 3, &SMALL_SCALES)).is_some() {
        (count, used) = (count + 0.5, used + 3);
    }
    if let Some(small) = scale(tokens, used, &SMALL_SCALES) {
        (count, used) = (count * small, used + 1);
    }
    let Some(large) = scale(tokens, used, &SCALES) else { return Some((count, used)) };
    let rest = &tokens[used + 1..];
    let (more, length) = match (rest.first().map(|token| token.text.as_str()), number(rest)) {
        (Some("rưỡi"), _) => (large / 2.0, 1),
        // "Hai triệu ba" is short for 2.3 million.
        (_, Some((digit, 1))) if digit < 10.0 && !tokens[used].text.is_ascii() => (digit * large / 10.0, 1),
        (_, more) => more.filter(|&(more, _)| more < large).unwrap_or((0.0, 0)),
    };
    Some((count * large + more, used + 1 + length))
}

fn below_million(tokens: &[Token]) -> Option<(f64, usize)> {
    let first = tokens.first()?;
    if first.is_number && tokens.get(1).is_none_or(|next| !["point", "phẩy"].contains(&next.text.as_str())) {
        return Some((first.text.parse().ok()?, 1));
    }
    // "3 point 5", as a recogniser may write it.
    if let [whole, _, decimals, ..] = tokens
        && whole.is_number
        && decimals.is_number
    {
        return Some((format!("{}.{}", whole.text, decimals.text).parse().ok()?, 3));
    }
    let lead = if first.text == "point" { "zero " } else { "" };
    if lead.is_empty() && scale(tokens, 1, &SMALL_SCALES).is_none() {
        parse_number(&first.text)?;
    }
    let is_word = |(at, token): &(usize, &Token)| *at == 0 || token.text.starts_with(char::is_alphabetic);
    let words: Vec<_> = tokens
        .iter()
        .enumerate()
        .take(LONGEST_NUMBER)
        .take_while(is_word)
        .map(|(_, token)| token.text.as_str())
        .collect();
    (1..=words.len()).rev().find_map(|used| Some((parse_number(&format!("{lead}{}", words[..used].join(" ")))?, used)))
}
