//! Spells out a group of words by an ordered list of rewrites.
//!
//! The special forms come first. Most leave their digits in place, for the last rules to read.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::super::{among, has_digit, is_capitalised, regex};
use super::abbreviations::full_date;
use super::numbers::{cardinal, digits, fraction, number, ordinal, pair, roman, year};
use super::{MONTHS, units};

/// A match and its surroundings.
struct Found<'a> {
    groups: &'a Captures<'a>,
    /// The word before the match, and the group's text on each side of it.
    previous: &'a str,
    left: &'a str,
    right: &'a str,
}

impl Found<'_> {
    fn text(&self, group: usize) -> &str {
        self.groups.get(group).map_or("", |found| found.as_str())
    }

    fn value(&self, group: usize) -> Option<u64> {
        self.text(group).replace(',', "").parse().ok()
    }

    fn follows(&self, words: &str) -> bool {
        among(&self.previous.to_lowercase(), words)
    }

    fn next(&self) -> &str {
        self.right.split_whitespace().next().unwrap_or("")
    }

    fn in_arithmetic(&self) -> bool {
        [self.left, self.right].iter().any(|side| side.contains(['=', '+', '×', '÷'])) || self.next() == "equals"
    }
}

/// Returns `None` to leave the match as it is.
type Rewrite = fn(&Found) -> Option<String>;

/// In a pattern, `NUM` is a number as written and `MONTH` a month's name.
const RULES: &[(&str, Rewrite)] = &[
    (r"[−‑]", |_| Some("-".into())),
    (r"[½⅓⅔¼¾⅛]", vulgar_fraction),
    (r"frac\{([^{}]+)\}\{([^{}]+)\}", |f| Some(format!("{}/{}", f.text(1), f.text(2)))),
    (r"\b(\d{4})-(\d\d)-(\d\d)(?:T|\b)", |f| date(f.value(2)?, f.value(3)?, f.value(1)?)),
    (r"\b(\d\d?)/(\d\d?)/(\d{4}|\d\d)\b", slashed_date),
    (r"(?:(\+\d{1,3}|\b1)[ .-]?)?(?:\(?\b(\d{3})\)?[ .-]+)?\b(\d{3})([ .-])(\d{4})\b", phone),
    (r"\+(\d{1,3}(?:[ -]\d{2,}){2,}|\d{8,})", |f| Some(format!(" plus {}", grouped_digits(f.text(1))))),
    (r"\b(\d\d?)(?::([0-5]\d))? ?[-–] ?(\d\d?(?::\d\d| ?[AaPp]\.?[Mm]\b))", time_range),
    (r"\b(\d\d?)(?:[:.]([0-5]\d))?(?::([0-5]\d))? ?([AaPp])\.?[Mm]\b( ?[-–] ?)?", time),
    (r"\b(\d\d?):([0-5]\d)(?::([0-5]\d))?\b", time),
    (r"(\d):(\d)", |f| Some(format!("{} to {}", f.text(1), f.text(2)))),
    (r"\b(MONTH) (\d\d?)(?:st|nd|rd|th)?(?: ?[-–] ?(\d\d?)(?:st|nd|rd|th)?)?\b(,? \d{4}\b)?", month_and_day),
    (r"\b(\d\d?)(?:st|nd|rd|th)? (MONTH)\b", day_and_month),
    (r"\b([vV])?(\d+(?:\.\d+)+)\b", version),
    (r"(^|[ (=×÷+])[-–]([$€£]?\.?\d)", |f| Some(format!("{} minus {}", f.text(1), f.text(2)))),
    (r"(?:US)?([$€£¥₹₩₫]) ?(NUM)(?:[-–][$€£]?(NUM))?(?:([kKmMBT]|bn)\b| (thousand|[mb]illion|trillion)\b)?", money),
    (r"\b(\d)'(\d\d?)\b", |f| Some(format!("{} foot {}", f.text(1), f.text(2)))),
    (r"'?\b(\d0|\d{3}0)'?s\b", decade),
    (r"\b(\d[\d,]*)(?:st|nd|rd|th)\b", |f| Some(ordinal(f.value(1)?))),
    (r"(NUM)([kKMB])\b", |f| (!among(f.text(0), "4K 8K 401k")).then(|| scaled(f))?),
    (r"(NUM|illion)([ -]?)(sq |square |fl )?(° ?[CF]\b|[°℃℉%¢€£$₫¥]|[µμ]?[A-Za-z]+\b)([²³]|\^[23])?", measure),
    (r"/([A-Za-z]+)\b([²³])?", per),
    (r"\b(\d+ (?:and )?)?(\d+)/(\d+)\b", slashed_numbers),
    (r"\b(1[1-9]\d\d|20\d\d)[-–](\d\d)\b", |f| Some(format!("{} to {}", f.text(1), pair(f.value(2)?)))),
    (r"\b([A-Z][a-z]{2,4})[-–]([A-Z][a-z]{2,4})\b", |f| {
        Some(format!("{} to {}", full_date(f.text(1))?, full_date(f.text(2))?))
    }),
    (r"[-–]", dash),
    (r"(\d) ?[xX]\b|(\d)[xX](\d)", product),
    (r"[<>!]=|[-=]>|[+=×÷±≈≠≤≥<>~^²³√π&@#%°/→∞]", sign),
    (r"\b(?:[A-Za-z]\.)+[A-Za-z]\b", |f| Some(f.text(0).to_uppercase().replace('.', "-"))),
    (r"\.([A-Za-z][a-z]+|[a-z])", dot),
    (r"\b(?:X{0,2}(?:IX|IV|V?I{1,3}|V)|XX)\b", numeral),
    (r"NUM", plain_number),
    (r"\bA(?: |$)", letter_a),
    (r"[^\pL\pM '(),|–—-]", |f| Some(if among(f.text(0), ". : ; ! ?") { " , " } else { " " }.into())),
];

static COMPILED: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let expand = |pattern: &str| {
        pattern
            .replace("NUM", r"(?:(?:\d{1,3}(?:,\d{3})+\b|\d+)(?:\.\d+)?|\.\d+)")
            .replace("MONTH", &MONTHS.replace(' ', "|"))
            .replace(r"\d", "[0-9]")
            .replace(r"\b", r"(?-u:\b)")
    };
    RULES.iter().map(|rule| regex(&expand(rule.0))).collect()
});

/// How `group` is said when the word `before` precedes it.
pub fn spell_out(before: &str, group: &str) -> String {
    if group.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return group.to_owned();
    }
    COMPILED.iter().zip(RULES).fold(group.to_owned(), |text, (pattern, (_, rewrite))| {
        let rewritten = pattern.replace_all(&text, |groups: &Captures| {
            let whole = groups.get_match();
            let (left, right) = (&text[..whole.start()], &text[whole.end()..]);
            let previous = left.split_whitespace().next_back().unwrap_or(before);
            rewrite(&Found { groups, previous, left, right }).unwrap_or_else(|| whole.as_str().to_owned())
        });
        rewritten.into_owned()
    })
}

fn vulgar_fraction(f: &Found) -> Option<String> {
    let forms = [("½", "1/2"), ("⅓", "1/3"), ("⅔", "2/3"), ("¼", "1/4"), ("¾", "3/4"), ("⅛", "1/8")];
    let space = if f.left.ends_with(|c: char| c.is_ascii_digit()) { " " } else { "" };
    forms.iter().find(|form| form.0 == f.text(0)).map(|form| format!("{space}{}", form.1))
}

fn date(month: u64, day: u64, in_year: u64) -> Option<String> {
    let month = MONTHS.split(' ').nth((month as usize).checked_sub(1)?)?;
    let in_year = if in_year < 100 { pair(in_year) } else { year(in_year) };
    (1..=31).contains(&day).then(|| format!("{month} {}, {in_year} ", ordinal(day)))
}

/// Month first, unless that cannot be.
fn slashed_date(f: &Found) -> Option<String> {
    let (first, second, in_year) = (f.value(1)?, f.value(2)?, f.value(3)?);
    date(first, second, in_year).or_else(|| date(second, first, in_year))
}

fn month_and_day(f: &Found) -> Option<String> {
    let day = f.value(2).filter(|day| (1..=31).contains(day))?;
    let until = f.value(3).map(|last| format!(" to {}", ordinal(last))).unwrap_or_default();
    let in_year = f.text(4).trim_start_matches([',', ' ']).parse().map(|n| format!(", {}", year(n)));
    Some(format!("{} {}{until}{}", f.text(1), ordinal(day), in_year.unwrap_or_default()))
}

fn day_and_month(f: &Found) -> Option<String> {
    let day = f.value(1).filter(|day| (1..=31).contains(day))?;
    Some(format!("{}{} of {}", if f.follows("the") { "" } else { "the " }, ordinal(day), f.text(2)))
}

fn grouped_digits(text: &str) -> String {
    let groups = text.split(|c: char| !c.is_ascii_digit()).filter(|group| !group.is_empty());
    groups.map(digits).collect::<Vec<_>>().join(", ")
}

fn phone(f: &Found) -> Option<String> {
    // Without an area code, "500-1000" is a range and "123.4567" a decimal.
    let is_round = f.value(3)? % 50 == 0 && f.value(5)? % 50 == 0;
    let is_phone = !f.text(2).is_empty() || (f.text(4) == "-" && !is_round);
    let plus = if f.text(1).starts_with('+') { "plus " } else { "" };
    is_phone.then(|| format!(" {plus}{}", grouped_digits(f.text(0))))
}

fn time_range(f: &Found) -> Option<String> {
    let minutes = if f.text(2).is_empty() { String::new() } else { format!(":{}", f.text(2)) };
    Some(format!("{}{minutes} to {}", f.text(1), f.text(3)))
}

fn time(f: &Found) -> Option<String> {
    let hour = f.value(1)?;
    let half = f.text(4).to_uppercase();
    let minutes = match f.value(2).unwrap_or(0) {
        0 if !half.is_empty() => String::new(),
        0 if (1..=12).contains(&hour) => "o'clock".into(),
        0 if hour == 0 => return Some("midnight".into()),
        0 => "hundred".into(),
        minutes => pair(minutes),
    };
    let half = if half.is_empty() { half } else { half + "-M" };
    let seconds = f.value(3).filter(|&n| n > 0).map(|n| format!(" and {n} sec")).unwrap_or_default();
    let until = if f.text(5).is_empty() { "" } else { " to " };
    Some(format!("{} {minutes} {half}", cardinal(hour)).trim_end().to_owned() + &seconds + until)
}

fn version(f: &Found) -> Option<String> {
    let is_named = !f.text(1).is_empty() || f.follows("version python ios macos ubuntu rust");
    let parts: Vec<String> = f.text(2).split('.').map(number).collect();
    let name = if f.text(1).is_empty() || f.follows("version") { "" } else { "version " };
    (is_named || parts.len() > 2)
        .then(|| format!("{name}{}", parts.join(if parts.len() > 3 { " dot " } else { " point " })))
}

fn scale(letters: &str) -> Option<&'static str> {
    let scales = [("k K", "thousand"), ("m M", "million"), ("B bn", "billion"), ("T", "trillion")];
    scales.iter().find(|scale| among(letters, scale.0) || letters == scale.1).map(|scale| scale.1)
}

fn scaled(f: &Found) -> Option<String> {
    let is_label = f.left.ends_with(char::is_alphabetic)
        || is_capitalised(f.next())
        || f.follows("seat gate room apartment flat row unit");
    (!is_label).then_some(format!("{} {}", number(f.text(1)), scale(f.text(2))?))
}

fn money(f: &Found) -> Option<String> {
    let currency = units::name(f.text(1))?;
    let (amount, until) = (f.text(2), f.text(3));
    let scale = scale(f.text(4)).or(scale(f.text(5)));
    let (whole, cents) = amount.split_once('.').unwrap_or((amount, "00"));
    if scale.is_some() || !until.is_empty() || cents.len() != 2 {
        let until = if until.is_empty() { String::new() } else { format!("to {}", number(until)) };
        return Some(format!(" {} {until} {} {}", number(amount), scale.unwrap_or(""), currency.after("")));
    }
    // "A $5 bill" is a five dollar bill.
    let main = format!(" {} {}", number(whole), currency.after(if f.follows("a an") { "1" } else { whole }));
    let coins = match (cents.parse().ok()?, f.text(1)) {
        (0, _) => return Some(main),
        (1, "£") => "one penny".into(),
        (1, _) => "one cent".into(),
        (n, "£") => format!("{} pence", cardinal(n)),
        (n, _) => format!("{} cents", cardinal(n)),
    };
    Some(if whole.is_empty() || whole == "0" { format!(" {coins}") } else { format!("{main} and {coins}") })
}

fn decade(f: &Found) -> Option<String> {
    // "Wait 30s" is a time.
    let is_seconds = f.text(0).len() == 3 && f.follows("in for wait after every takes took about within");
    let words = year(f.value(1)?);
    (!is_seconds).then(|| words.strip_suffix('y').map_or(format!("{words}s"), |stem| format!("{stem}ies")))
}

fn measure(f: &Found) -> Option<String> {
    let (amount, written) = (f.text(1), f.text(4).replace(' ', ""));
    let is_bare_temperature = among(&written, "C F") && (f.value(1).is_none_or(|n| n > 40) || f.text(2) == " ");
    let unit = units::name(&if is_bare_temperature { format!("°{written}") } else { written })?;
    if f.left.ends_with(char::is_alphabetic) && amount != "illion" && !f.left.ends_with('x') {
        return None;
    }
    let kind = match (f.text(3), f.text(5)) {
        ("fl ", _) => "fluid ",
        ("", "") => "",
        (_, "³" | "^3") => "cubic ",
        _ => "square ",
    };
    // "A 5 kg bag", "a 10-min walk" and "1/2 tsp" take the singular.
    let is_singular =
        f.text(2) == "-" || f.follows("a an") || (f.left.ends_with('/') && !has_digit(before_last(f.left)));
    let amount = if amount.len() == 4 && f.value(1).is_some() { number(amount) } else { amount.to_owned() };
    Some(format!("{amount} {kind}{} ", unit.after(if is_singular { "1" } else { &amount })))
}

fn before_last(text: &str) -> &str {
    text.split_whitespace().nth_back(1).unwrap_or("")
}

fn per(f: &Found) -> Option<String> {
    let is_rate = has_digit(f.left) && f.left.ends_with(' ')
        || among(f.text(1), "h hr hour s day night week month mo year yr person");
    let unit = units::name(f.text(1)).map_or(f.text(1).to_owned(), units::Name::singular);
    is_rate.then(|| format!(" per {unit}{}", f.text(2)))
}

fn slashed_numbers(f: &Found) -> Option<String> {
    let (above, below) = (f.value(2)?, f.value(3)?);
    let whole = f.text(1).trim_end_matches("and ");
    let is_fraction = above < below && (below <= 10 || among(f.text(3), "12 16 32 64 100"));
    Some(match (above, below) {
        (24, 7) | (50, 50) | (9, 11) | (20, 20) => format!("{}{above} {below}", f.text(1)),
        (_, 5 | 10 | 100) if above == below || f.follows("rated scored score rating it") => {
            format!("{above} out of {below}")
        }
        (1..=12, 1..=31) if f.follows("on due until") || (below > 12 && !is_fraction && !f.in_arithmetic()) => {
            format!("{} {}", MONTHS.split(' ').nth(above as usize - 1)?, ordinal(below))
        }
        _ if !is_fraction && f.in_arithmetic() => format!("{}{above} ÷ {below}", f.text(1)),
        _ if !is_fraction => format!("{}{above} over {below}", f.text(1)),
        (1, 2 | 4) if !whole.is_empty() => format!("{whole}and a {}", &fraction(1, below)[4..]),
        _ if !whole.is_empty() => format!("{whole}and {}", fraction(above, below)),
        _ => fraction(above, below),
    })
}

/// A dash before a number makes a range or a difference, except in a name such as "COVID-19".
fn dash(f: &Found) -> Option<String> {
    let is_unspaced_range = f.text(0) == "–" && f.left.ends_with(char::is_alphanumeric);
    let number_follows = f.right.trim_start().starts_with(|c: char| c.is_ascii_digit());
    let follows_amount = has_digit(f.previous) || (has_digit(f.left) && f.left.ends_with(' '));
    if (number_follows && follows_amount) || is_unspaced_range {
        let is_difference = f.in_arithmetic() || (f.right.ends_with(" is") && f.left.ends_with(' '));
        return Some(if is_difference { " minus " } else { " to " }.into());
    }
    let is_digit = |c: char| c.is_ascii_digit();
    (f.left.ends_with(is_digit) || f.right.starts_with(is_digit)).then(|| " ".into())
}

fn product(f: &Found) -> Option<String> {
    let word = if f.text(3).is_empty() || f.in_arithmetic() { "times" } else { "by" };
    // In "2x + 1" it is the unknown.
    let is_unknown = f.text(3).is_empty() && among(f.next(), "+ - = minus");
    (!is_unknown).then(|| format!("{}{} {word} {}", f.text(1), f.text(2), f.text(3)))
}

fn sign(f: &Found) -> Option<String> {
    let number_follows = f.right.trim_start().starts_with(|c: char| c.is_ascii_digit()) || f.right.starts_with(' ');
    let is_in_path = match f.left.rsplit(' ').next().unwrap_or("") {
        "" => f.right.starts_with(char::is_alphabetic),
        start => start.starts_with(['/', '~']),
    };
    let word = match f.text(0) {
        "+" => "plus",
        "=" if f.left.ends_with('=') => "",
        "=" => "equals",
        "×" => "times",
        "÷" => "divided by",
        "±" => "plus or minus",
        "≈" => "is about",
        "≠" | "!=" => "is not equal to",
        "≤" | "<=" => "is at most",
        "≥" | ">=" => "is at least",
        "->" | "=>" | "→" => "to",
        "<" if number_follows => "less than",
        ">" if number_follows && has_digit(f.right) => "greater than",
        "~" if number_follows => "about",
        "²" => "squared",
        "³" => "cubed",
        "^" => "to the power of",
        "√" => "the square root of",
        "π" => "pi",
        "∞" => "infinity",
        "&" => "and",
        "@" => "at",
        "#" if f.right.starts_with(|c: char| c.is_ascii_digit()) => "number",
        "#" if f.left.ends_with(char::is_uppercase) => "sharp",
        "%" => "percent",
        "°" => "degrees",
        "/" if has_digit(f.left) && number_follows => "divided by",
        "/" if is_in_path => "slash",
        _ => "",
    };
    Some(format!(" {word} "))
}

/// "example.com" and "notes.txt", but not two sentences that lack their space.
fn dot(f: &Found) -> Option<String> {
    (!is_capitalised(f.text(1))).then(|| format!(" dot {}", f.text(1)))
}

fn numeral(f: &Found) -> Option<String> {
    let is_counted = f.follows("war chapter part act phase type stage level volume book bowl title section");
    match f.text(0) {
        numeral if is_counted && (numeral != "I" || is_capitalised(f.previous)) => Some(cardinal(roman(numeral))),
        "I" | "V" => None,
        _ if f.left.ends_with('-') || f.right.starts_with('-') => None,
        numeral if is_capitalised(f.previous) || f.follows("henry elizabeth louis charles george") => {
            Some(format!("the {}", ordinal(roman(numeral))))
        }
        _ => None,
    }
}

/// espeak takes a lone "A" for the article, but not with a hyphen.
fn letter_a(f: &Found) -> Option<String> {
    let is_letter = f.follows("vitamin plan option type grade class group gate series point letter an hepatitis");
    is_letter.then(|| "A- ".into())
}

fn plain_number(f: &Found) -> Option<String> {
    let text = f.text(0);
    let counts_things =
        f.next().ends_with('s') && f.next().starts_with(char::is_lowercase) && !among(f.next(), "was is has as")
            || among(f.next(), "people feet men women children plus minus divided")
            || f.follows("plus minus times equals");
    let is_year = f.follows("in since year until") || !counts_things;
    let words = match f.value(0) {
        Some(n @ 1100..=2099) if text.len() == 4 && is_year => year(n),
        Some(911 | 999 | 112) if f.follows("call dial") => digits(text),
        Some(_) if text.len() >= 4 && f.follows("code pin zip extension") => digits(text),
        _ => number(text),
    };
    Some(format!(" {words} "))
}
