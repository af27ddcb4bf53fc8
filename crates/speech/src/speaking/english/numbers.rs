//! Numbers in words.

#[rustfmt::skip]
const SMALL: [&str; 20] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
];
const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const SCALES: [(u64, &str); 5] = [
    (1_000_000_000_000, "trillion"),
    (1_000_000_000, "billion"),
    (1_000_000, "million"),
    (1000, "thousand"),
    (100, "hundred"),
];

pub fn cardinal(n: u64) -> String {
    let (head, joint, rest) = match SCALES.iter().find(|scale| n >= scale.0) {
        Some((size, name)) => (format!("{} {name}", cardinal(n / size)), ' ', n % size),
        None if n >= 20 => (TENS[n as usize / 10 - 2].to_owned(), '-', n % 10),
        None => return SMALL[n as usize].to_owned(),
    };
    if rest == 0 { head } else { format!("{head}{joint}{}", cardinal(rest)) }
}

pub fn ordinal(n: u64) -> String {
    const ENDINGS: [(&str, &str); 8] = [
        ("one", "first"),
        ("two", "second"),
        ("three", "third"),
        ("five", "fifth"),
        ("eight", "eighth"),
        ("nine", "ninth"),
        ("twelve", "twelfth"),
        ("y", "ieth"),
    ];
    let words = cardinal(n);
    let irregular = ENDINGS.iter().find_map(|(ending, nth)| Some(words.strip_suffix(ending)?.to_owned() + nth));
    irregular.unwrap_or(words + "th")
}

/// One digit at a time.
pub fn digits(text: &str) -> String {
    text.chars().filter_map(|c| c.to_digit(10)).map(|digit| SMALL[digit as usize]).collect::<Vec<_>>().join(" ")
}

/// A number as written, such as `1,200.5`. Leading zeros or a great length mark a code, not an amount.
pub fn number(text: &str) -> String {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let is_code = whole.starts_with('0') || (whole.len() > 9 && !whole.contains(',') && !whole.ends_with("000"));
    let value = whole.replace(',', "").parse().ok().filter(|&n: &u64| !is_code && n < 1_000_000_000_000_000);
    let whole = value.map_or_else(|| digits(whole), cardinal);
    if fraction.is_empty() { whole } else { format!("{whole} point {}", digits(fraction)).trim_start().to_owned() }
}

/// The second half of a year or a time: "oh five", "thirty".
pub fn pair(n: u64) -> String {
    if n < 10 { format!("oh {}", cardinal(n)) } else { cardinal(n) }
}

pub fn year(n: u64) -> String {
    match (n / 100, n % 100) {
        (century, rest) if century < 10 || (century % 10 == 0 && rest < 10) => cardinal(n),
        (century, 0) => format!("{} hundred", cardinal(century)),
        (century, rest) => format!("{} {}", cardinal(century), pair(rest)),
    }
}

pub fn fraction(above: u64, below: u64) -> String {
    let part = match (below, above) {
        (2, 1) => "half".to_owned(),
        (2, _) => "halves".to_owned(),
        (4, 1) => "quarter".to_owned(),
        (4, _) => "quarters".to_owned(),
        (_, 1) => ordinal(below),
        _ => ordinal(below) + "s",
    };
    format!("{} {}", cardinal(above), part.trim_start_matches("one "))
}

/// The value of a numeral made of I, V and X.
pub fn roman(numeral: &str) -> u64 {
    let tens = numeral.len() - numeral.trim_start_matches('X').len();
    let ones = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"].iter().position(|&n| n == &numeral[tens..]);
    (tens * 10 + ones.unwrap_or(0)) as u64
}
