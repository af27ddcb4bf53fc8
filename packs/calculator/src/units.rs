//! The units that can be spoken of. Nothing else reaches fend, which would take "C" for coulombs or a word for a function.

use std::collections::HashMap;
use std::sync::LazyLock;

use clark_language::Language::{self, English, Vietnamese};

use crate::tokens::Token;

/// In tokens.
const LONGEST_NAME: usize = 4;
const KINDS: [(&str, &str); 12] = [
    ("length", "độ dài"),
    ("area", "diện tích"),
    ("volume", "thể tích"),
    ("weight", "khối lượng"),
    ("temperature", "nhiệt độ"),
    ("time", "thời gian"),
    ("speed", "tốc độ"),
    ("energy", "năng lượng"),
    ("power", "công suất"),
    ("pressure", "áp suất"),
    ("data", "dung lượng"),
    ("angle", "góc"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    pub kind: &'static str,
    pub fend: &'static str,
    english: &'static str,
    vietnamese: &'static str,
}

static NAMES: LazyLock<HashMap<String, Unit>> = LazyLock::new(|| {
    let mut names = HashMap::new();
    for line in include_str!("units.txt").lines().filter(|line| !line.starts_with('#')) {
        let [kind, fend, english, vietnamese, others] = line.split(" | ").collect::<Vec<_>>()[..] else {
            panic!("`{line}` does not have five columns")
        };
        let unit = Unit { kind, fend, english, vietnamese };
        let own = [unit.name(1.0, English), unit.name(2.0, English), vietnamese.to_owned()];
        for name in own.iter().map(String::as_str).chain(others.split(", ")).map(str::to_lowercase) {
            let american = name.replace("metre", "meter").replace("litre", "liter");
            let plurals = [&name, &american].map(|name| format!("{name}s")).into_iter().filter(|name| name.len() > 2);
            names.extend(plurals.chain([name, american]).map(|name| (name, unit)));
        }
    }
    names
});

impl Unit {
    pub fn named(name: &str) -> Option<Self> {
        NAMES.get(&name.to_lowercase()).copied()
    }

    /// The longest name that the tokens begin with, and how many it takes.
    pub fn leading(tokens: &[Token]) -> Option<(Self, usize)> {
        (1..=tokens.len().min(LONGEST_NAME)).rev().find_map(|used| {
            let (name, last) = (&tokens[..used], &tokens[used - 1]);
            // "m2" is an area, and "1 m 2" and "1m2" are lengths.
            let is_power = last.is_joined && tokens.get(used).is_none_or(|next| !next.is_number);
            let words: Vec<_> = name.iter().map(|token| token.text.as_str()).collect();
            Some((*NAMES.get(&words.join(" ")).filter(|_| !last.is_number || is_power)?, used))
        })
    }

    pub fn name(self, count: f64, language: Language) -> String {
        let is_one = count.abs() == 1.0;
        match (language, self.english.split_once('/')) {
            (Vietnamese, _) => self.vietnamese.to_owned(),
            (English, Some((one, many))) => if is_one { one } else { many }.to_owned(),
            (English, None) => self.english.replace('+', if is_one { "" } else { "s" }),
        }
    }

    pub fn kind_in(self, language: Language) -> &'static str {
        KINDS.iter().find(|kind| language == Vietnamese && kind.0 == self.kind).map_or(self.kind, |kind| kind.1)
    }

    /// What a bare number after it counts: "5 foot 10".
    pub fn smaller(self) -> Option<Self> {
        let steps = [
            ("ft", "inch"),
            ("stone", "pound"),
            ("pound", "ounce"),
            ("hour", "minute"),
            ("minute", "second"),
            ("m", "cm"),
        ];
        Self::named(steps.iter().find(|step| step.0 == self.fend)?.1)
    }

    /// What the name means when it is set against `other`.
    pub fn beside(self, other: Self) -> Self {
        let meant = match (self.fend, other.kind, other.fend) {
            ("ounce" | "floz", _, "568.26125 mL" | "1136.5225 mL" | "4546.09 mL") => "imperial fluid ounce",
            ("pint", _, "4546.09 mL") => "imperial pint",
            ("ounce", "volume", _) => "fluid ounce",
            // As on a food label.
            ("cal", _, "kJ") => "kcal",
            ("pi/180", _, "celsius") => "fahrenheit",
            ("pi/180", _, "fahrenheit") => "celsius",
            _ => return self,
        };
        Self::named(meant).unwrap_or(self)
    }

    /// A month is a twelfth of a year, but no fixed number of days.
    pub fn is_vague_beside(self, other: Self) -> bool {
        self.english == "month+" && other.kind == "time" && !other.fend.starts_with("365")
    }
}
