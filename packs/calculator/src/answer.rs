//! Working a question out, and saying the result.

use std::time::{Duration, Instant};

use clark_language::Language::{self, English, Vietnamese};
use clark_widgets::capitalised;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::question::{Question, Wanted};
use crate::term::{Term, grouped};
use crate::units::Unit;

const PATIENCE: Duration = Duration::from_millis(500);
/// How many are worked out.
const DECIMALS: usize = 40;
/// A whole number with more digits is given as a power of ten.
const MOST_DIGITS: usize = 21;
/// As many decimals as are given exactly, and as many as are kept when rounding.
const NUMBER_PLACES: (usize, usize) = (8, 4);
const MEASURE_PLACES: (usize, usize) = (3, 2);

/// A result, unrounded.
#[derive(Clone, Serialize, Deserialize)]
pub struct Amount {
    pub digits: String,
    pub unit: Option<String>,
}

impl Amount {
    pub fn as_term(&self, language: Language) -> Term {
        let unit = self.unit.as_deref().and_then(Unit::named);
        let said = rounded(&self.digits, if unit.is_some() { MEASURE_PLACES } else { NUMBER_PLACES }, language).0;
        let number = Term::new(format!("({})", self.digits), said);
        unit.into_iter().fold(number, |number, unit| number.quantity(unit, language))
    }
}

pub struct Answer {
    pub amount: Amount,
    pub sentence: String,
    /// The values of a `metrics` view.
    pub widget: Value,
}

struct Deadline(Instant);

impl fend_core::Interrupt for Deadline {
    fn should_interrupt(&self) -> bool {
        Instant::now() > self.0
    }
}

/// The error is a sentence.
pub fn work_out(Question { term, wanted, language }: &Question) -> Result<Answer, String> {
    let language = *language;
    let either =
        |english: &'static str, vietnamese: &'static str| if language == English { english } else { vietnamese };
    let (expression, unit, places) = match *wanted {
        Wanted::Number => (term.fend.clone(), None, NUMBER_PLACES),
        Wanted::Percentage => (format!("{} * 100", term.fend), None, MEASURE_PLACES),
        Wanted::Unit(to) => (conversion(term, to, language)?, Some(to), MEASURE_PLACES),
    };
    let (digits, is_exact) = evaluate(&expression).map_err(|fault| match fault {
        Fault::ByZero => either("I can't divide by zero.", "Không thể chia cho 0."),
        Fault::TooLarge => {
            either("That number is too large for me to work out.", "Số đó quá lớn, tôi không tính được.")
        }
        Fault::Undefined => {
            either("That has no answer among the real numbers.", "Phép tính đó không có kết quả là số thực.")
        }
    })?;
    let (figure, is_rounded) = rounded(&digits, places, language);
    let is_about = is_rounded || (!is_exact && digits == "0");
    let name = unit.map(|unit| unit.name(if figure.trim_start_matches('-') == "1" { 1.0 } else { 2.0 }, language));
    let (value, digits) = match wanted {
        Wanted::Percentage => (format!("{figure}%"), evaluate(&term.fend).map_or(digits, |share| share.0)),
        _ => (figure, digits),
    };
    let is = if is_about { either("is about", "xấp xỉ") } else { either("is", "bằng") };
    let asked = capitalised(&term.said);
    let result = [Some(&value), name.as_ref()].into_iter().flatten().cloned().collect::<Vec<_>>().join(" ");
    let title =
        if unit.is_some() { either("Conversion", "Đổi đơn vị") } else { either("Calculation", "Phép tính") };
    let value = if is_about { format!("≈ {value}") } else { value };
    Ok(Answer {
        sentence: format!("{asked} {is} {result}."),
        widget: json!({ "title": title, "items": [{ "label": asked, "value": value, "unit": name }] }),
        amount: Amount { digits, unit: unit.map(|unit| unit.name(1.0, English)) },
    })
}

fn conversion(term: &Term, to: Unit, language: Language) -> Result<String, String> {
    if let Some(from) = term.units.iter().find(|from| from.kind != to.kind) {
        let [(from, its), (to, theirs)] = [*from, to].map(|unit| (unit.name(2.0, language), unit.kind_in(language)));
        return Err(match language {
            English => format!("I can't convert {from} to {to}: one measures {its} and the other {theirs}."),
            Vietnamese => format!("Không thể đổi {from} sang {to}: một bên đo {its}, một bên đo {theirs}."),
        });
    }
    Ok(match term.units.first().filter(|from| from.kind == "temperature") {
        Some(from) => format!("({} {}) to {}", term.fend, from.fend, to.fend),
        None => format!("({} / ({})) to unitless", term.fend, to.fend),
    })
}

enum Fault {
    ByZero,
    TooLarge,
    Undefined,
}

/// The result in plain digits, and whether they are all of it.
fn evaluate(expression: &str) -> Result<(String, bool), Fault> {
    // fend 1.5 rounds a last decimal of 0 up in the wrong place, making 8 of 7.00…06, so it is asked for no decimals.
    let expression = format!("(({expression}) * 10^{DECIMALS}) to mixed_fraction");
    let deadline = Deadline(Instant::now() + PATIENCE);
    let result = fend_core::evaluate_with_interrupt(&expression, &mut fend_core::Context::new(), &deadline);
    let result = result.map_err(|error| match error.as_str() {
        _ if error.contains("by zero") => Fault::ByZero,
        _ if error.contains("interrupted") || error.contains("too large") => Fault::TooLarge,
        _ => Fault::Undefined,
    })?;
    let exact = result.get_main_result();
    let written = exact.trim_start_matches("approx. ");
    let (sign, size) = written.strip_prefix('-').map_or(("", written), |size| ("-", size));
    // The root of a negative number is written "2i" or "1 + 2i".
    let is_imaginary =
        |piece: &str| piece == "i" || piece.contains(['+', '-']) || piece.split('/').any(|it| it.ends_with('i'));
    if size.split(' ').any(is_imaginary) {
        return Err(Fault::Undefined);
    }
    let whole = size.split(' ').next().filter(|whole| whole.bytes().all(|it| it.is_ascii_digit())).unwrap_or("0");
    let padded = "0".repeat((DECIMALS + 1).saturating_sub(whole.len())) + whole;
    let (before, after) = padded.split_at(padded.len() - DECIMALS);
    let sign = if whole == "0" { "" } else { sign };
    Ok((trimmed(&format!("{sign}{before}.{after}")), exact == written && !size.contains('/')))
}

/// For the ear, and whether that lost anything.
fn rounded(digits: &str, (exact_places, places): (usize, usize), language: Language) -> (String, bool) {
    let value: f64 = digits.parse().unwrap_or_default();
    let (whole, decimals) = digits.split_once('.').unwrap_or((digits, ""));
    let (sign, whole) = whole.strip_prefix('-').map_or(("", whole), |whole| ("-", whole));
    if whole.len() <= MOST_DIGITS && decimals.trim_end_matches('0').len() <= exact_places {
        return (grouped(&trimmed(digits), language), false);
    }
    let zeros = decimals.len() - decimals.trim_start_matches('0').len();
    let (significant, exponent) =
        if whole == "0" { (&decimals[zeros..], -1 - zeros as i64) } else { (whole, whole.len() as i64 - 1) };
    if !(-6..15).contains(&exponent) {
        let mantissa = format!("{sign}{}.{}0", &significant[..1], &significant[1..significant.len().min(17)]);
        let mantissa = trimmed(&format!("{:.places$}", mantissa.parse::<f64>().unwrap_or_default()));
        let is_rounded = !significant.starts_with(&mantissa.replace(['-', '.'], ""))
            || significant.trim_end_matches('0').len() > places + 1;
        let times_ten = if language == English { "times 10 to the power of" } else { "nhân 10 mũ" };
        return (format!("{} {times_ten} {exponent}", grouped(&mantissa, language)), is_rounded);
    }
    // A small number keeps three figures that count.
    let places = places.max(if whole == "0" { zeros + 3 } else { 0 });
    let short = trimmed(&format!("{value:.places$}"));
    // Roots and logarithms are approximated, so the square of a root of 2 comes back a hair off.
    let is_rounded = (short.parse::<f64>().unwrap_or_default() - value).abs() > (value.abs() * 1e-12).min(1e-9);
    (grouped(&short, language), is_rounded)
}

fn trimmed(digits: &str) -> String {
    if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits }.to_owned()
}
