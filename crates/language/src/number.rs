//! Numbers, in digits or in the words of either language.

use crate::Sentence;

/// A value, and how many words it took.
pub(crate) type Parsed = (f64, usize);

const ENGLISH_SMALL: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const ENGLISH_TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const VIETNAMESE_DIGITS: [&str; 10] = ["không", "một", "hai", "ba", "bốn", "năm", "sáu", "bảy", "tám", "chín"];

/// The number that the whole text is: "twenty-five", "1.5", "hai mươi mốt". Words reach 999,999.
pub fn parse_number(text: &str) -> Option<f64> {
    let sentence = Sentence::new(text)?;
    leading_number(sentence.words()).filter(|&(_, used)| used == sentence.words().len()).map(|(value, _)| value)
}

/// The longest number that the words begin with.
pub(crate) fn leading_number(words: &[String]) -> Option<Parsed> {
    let (whole, used) = digits(word(words, 0)).map(|value| (value, 1)).or_else(|| scaled(words, 1000.0))?;
    if !matches!(word(words, used), "point" | "phẩy") {
        return Some((whole, used));
    }
    let decimals: Vec<f64> = words[used + 1..].iter().map_while(|word| digit(word)).collect();
    let fraction = decimals.iter().rev().fold(0.0, |rest, digit| (rest + digit) / 10.0);
    Some((whole + fraction, if decimals.is_empty() { used } else { used + 1 + decimals.len() }))
}

/// Empty past the end.
pub(crate) fn word(words: &[String], at: usize) -> &str {
    words.get(at).map_or("", String::as_str)
}

fn digits(word: &str) -> Option<f64> {
    if !word.starts_with(|c: char| c.is_ascii_digit()) || word.contains(char::is_alphabetic) {
        return None;
    }
    let value = if let Some((above, below)) = word.split_once('/') {
        above.parse::<f64>().ok()? / below.parse::<f64>().ok()?
    } else if !word.starts_with('0') && word.split(',').skip(1).all(|group| group.len() == 3) {
        word.replace(',', "").parse().ok()?
    } else {
        // The Vietnamese decimal comma.
        word.replace(',', ".").parse().ok()?
    };
    Some(value).filter(|value| value.is_finite())
}

fn place(table: &[&str], word: &str) -> Option<f64> {
    table.iter().position(|entry| *entry == word).map(|at| at as f64)
}

fn digit(word: &str) -> Option<f64> {
    place(&ENGLISH_SMALL[..10], word).or_else(|| place(&VIETNAMESE_DIGITS, if word == "bẩy" { "bảy" } else { word }))
}

/// After a Vietnamese ten, one, four and five have other names.
fn last_digit(word: &str) -> Option<f64> {
    match word {
        "mốt" => Some(1.0),
        "tư" => Some(4.0),
        "lăm" | "nhăm" => Some(5.0),
        _ => digit(word).filter(|&digit| digit > 0.0),
    }
}

fn below_hundred(words: &[String]) -> Option<Parsed> {
    let (first, second) = (word(words, 0), word(words, 1));
    let (tens, used) = match (place(&ENGLISH_TENS, first), digit(first)) {
        (Some(at), _) => (at + 2.0, 1),
        _ if first == "mười" => (1.0, 1),
        (_, Some(digit)) if matches!(second, "mươi" | "chục") => (digit, 2),
        // "Hai lăm" is short for "hai mươi lăm".
        (_, Some(digit)) if matches!(second, "mốt" | "tư" | "lăm" | "nhăm") => (digit, 1),
        (_, digit) => return digit.or_else(|| place(&ENGLISH_SMALL, first)).map(|value| (value, 1)),
    };
    Some(last_digit(word(words, used)).map_or((tens * 10.0, used), |digit| (tens * 10.0 + digit, used + 1)))
}

/// A count of hundreds or of thousands, and what follows it.
fn scaled(words: &[String], scale: f64) -> Option<Parsed> {
    let is_hundreds = scale < 1000.0;
    let smaller = |words| if is_hundreds { below_hundred(words) } else { scaled(words, 100.0) };
    let names: &[&str] = if is_hundreds { &["hundred", "trăm"] } else { &["thousand", "nghìn", "ngàn"] };
    let is_one = word(words, 0) == "a" && names.contains(&word(words, 1));
    let (count, used) = if is_one { (1.0, 1) } else { smaller(words)? };
    if !names.contains(&word(words, used)) {
        return Some((count, used));
    }
    let link = word(words, used + 1);
    let next = used + 1 + usize::from(matches!(link, "and" | "linh" | "lẻ"));
    let rest = match link {
        "rưỡi" => Some((scale / 2.0, 1)),
        "linh" | "lẻ" => last_digit(word(words, next)).map(|digit| (digit, 1)),
        // "Trăm hai", "trăm mốt" and "nghìn hai" are short for 120, 110 and 1,200.
        _ if word(words, used) != names[0] => match smaller(&words[next..]) {
            Some((value, length)) if value >= 10.0 || length > 1 => Some((value, length)),
            _ => last_digit(link).map(|digit| (digit * scale / 10.0, 1)),
        },
        _ => smaller(&words[next..]).filter(|&(value, _)| value < scale),
    };
    Some(rest.map_or((count * scale, used + 1), |(rest, length)| (count * scale + rest, next + length)))
}
