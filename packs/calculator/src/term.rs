//! A part of a sum, both for fend and in words.

use clark_language::Language::{self, English, Vietnamese};

use crate::units::Unit;

#[derive(Clone, Debug)]
pub struct Term {
    /// Safe to use as an operand.
    pub fend: String,
    pub said: String,
    /// Each unit that it mentions, first first.
    pub units: Vec<Unit>,
    /// Whether it needs working out, unlike "5" or "5 miles".
    pub is_sum: bool,
    pub is_percentage: bool,
    /// Whether it is a sum that needs brackets to be said as a part of another.
    pub is_compound: bool,
}

impl Term {
    pub fn new(fend: impl Into<String>, said: impl Into<String>) -> Self {
        Self {
            fend: fend.into(),
            said: said.into(),
            units: Vec::new(),
            is_sum: false,
            is_percentage: false,
            is_compound: false,
        }
    }

    pub fn number(digits: &str, language: Language) -> Self {
        Self::new(format!("({digits})"), grouped(digits, language))
    }

    /// A temperature is left a bare number, since it converts by more than a factor.
    pub fn quantity(self, unit: Unit, language: Language) -> Self {
        let count = self.fend.trim_matches(['(', ')']).parse().unwrap_or(if self.is_sum { 1.0 } else { 2.0 });
        let fend = if unit.kind == "temperature" { self.fend } else { format!("({} * ({}))", self.fend, unit.fend) };
        Self { units: vec![unit], ..Self::new(fend, format!("{} {}", self.said, unit.name(count, language))) }
    }

    /// The term in place of each `{}`.
    pub fn within(self, fend: &str, said: &str) -> Self {
        let [fend, said] =
            [(fend, &self.fend), (said, &self.operand())].map(|(frame, inner)| frame.replace("{}", inner));
        Self { units: self.units, is_sum: true, ..Self::new(format!("({fend})"), said) }
    }

    pub fn joined(self, sign: &str, word: &str, right: Self) -> Self {
        let (fend, said) =
            (format!("({} {sign} {})", self.fend, right.fend), format!("{} {word} {}", self.said, right.said));
        Self {
            units: [self.units, right.units].concat(),
            is_sum: true,
            is_compound: true,
            ..Self::new(fend, said.replace("  ", " "))
        }
    }

    pub fn bracketed(self) -> Self {
        Self { said: self.operand(), is_compound: false, ..self }
    }

    fn operand(&self) -> String {
        if self.is_compound { format!("({})", self.said) } else { self.said.clone() }
    }
}

/// "-1250.5" as "-1,250.5", or in Vietnamese "-1.250,5".
pub fn grouped(digits: &str, language: Language) -> String {
    let (group, point) = match language {
        English => (",", "."),
        Vietnamese => (".", ","),
    };
    let (sign, digits) = digits.strip_prefix('-').map_or(("", digits), |rest| ("-", rest));
    let (whole, decimals) =
        digits.split_once('.').map_or((digits, String::new()), |(whole, rest)| (whole, format!("{point}{rest}")));
    let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{sign}{}{decimals}", groups.join(group))
}
