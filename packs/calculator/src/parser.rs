//! Expressions, spoken or written. The usual precedence holds, and each rule returns `None` for what it cannot read.

use clark_language::Language::{self, English, Vietnamese};

use crate::term::Term;
use crate::tokens::Token;
use crate::units::Unit;

const PLUS: &str = "+|plus|added to|add|cộng với|cộng thêm|cộng";
const MINUS: &str = "-|−|–|minus|take away|subtract|less|trừ đi|trừ cho|trừ";
const TIMES: &str = "*|×|·|x|times by|times|multiplied by|multiplied with|multiply by|nhân với|nhân cho|nhân";
const DIVIDED: &str = "/|÷|divided by|divided in|divide by|over|split between|split by|chia cho|chia|trên";
const MODULO: &str = "modulo|mod|chia lấy dư cho|chia lấy dư";
const POWER: &str = "^|* *|raised to the power of|to the power of|raised to the power|to the power|raised to|power|mũ|lũy thừa|luỹ thừa";
const PERCENT: &str = "%|percent|per cent|phần trăm";
const OF: &str = "of|của";
pub const THAT: &str = "that|it|the result|the answer|kết quả đó|kết quả|số đó";
/// From a third, and from "to the third".
const ORDINALS: [&str; 8] = ["third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];
const DEEPEST: usize = 30;

/// The words, then the frames for fend, English and Vietnamese.
type Form = [&'static str; 4];

const PREFIXES: [Form; 15] = [
    ["-|−|minus|negative|âm", "-{}", "minus {}", "âm {}"],
    [
        "cube root of|cubed root of|cubic root of|cube root|cbrt|∛|căn bậc 3 của|căn bậc 3",
        "{}^(1/3)",
        "the cube root of {}",
        "căn bậc ba của {}",
    ],
    [
        "square root of|square root|squareroot of|sqrt of|sqrt|root of|root|√|căn bậc 2 của|căn bậc 2|căn của|căn",
        "{}^(1/2)",
        "the square root of {}",
        "căn bậc hai của {}",
    ],
    ["square of|bình phương của|bình phương", "{}^2", "{} squared", "{} bình phương"],
    ["cube of|lập phương của", "{}^3", "{} cubed", "{} lập phương"],
    ["factorial of|giai thừa của", "{}!", "{} factorial", "{} giai thừa"],
    ["double|twice|gấp đôi", "2 * {}", "double {}", "gấp đôi {}"],
    ["triple", "3 * {}", "triple {}", "gấp ba {}"],
    ["halve", "{} / 2", "half of {}", "một nửa của {}"],
    ["natural log of|natural logarithm of|ln of|ln", "ln {}", "the natural log of {}", "lôgarit tự nhiên của {}"],
    ["log of|logarithm of|log", "log10 {}", "the base 10 log of {}", "lôgarit cơ số 10 của {}"],
    ["absolute value of|abs", "abs {}", "the absolute value of {}", "giá trị tuyệt đối của {}"],
    ["sine of|sin of|sine|sin", "sin {}", "the sine of {}", "sin của {}"],
    ["cosine of|cos of|cosine|cos", "cos {}", "the cosine of {}", "cos của {}"],
    ["tangent of|tan of|tan", "tan {}", "the tangent of {}", "tang của {}"],
];
const SUFFIXES: [Form; 3] = [
    ["squared|²|bình phương", "{}^2", "{} squared", "{} bình phương"],
    ["cubed|³|lập phương", "{}^3", "{} cubed", "{} lập phương"],
    ["factorial|!|giai thừa", "{}!", "{} factorial", "{} giai thừa"],
];

#[derive(Clone)]
pub struct Parser<'a> {
    pub tokens: &'a [Token],
    pub at: usize,
    /// Of what is said back.
    pub language: Language,
    /// What "that" means.
    pub previous: Option<&'a Term>,
    /// The unit at the other side of the conversion.
    pub target: Option<Unit>,
    pub depth: usize,
}

impl Parser<'_> {
    /// Takes the first of the phrases, parted by `|`, that comes next.
    pub fn eat(&mut self, phrases: &str) -> bool {
        let rest = &self.tokens[self.at..];
        let Some(next) = rest.first() else { return false };
        let fits = |phrase: &&str| {
            phrase.starts_with(&next.text)
                && phrase.split(' ').enumerate().all(|(at, word)| rest.get(at).is_some_and(|it| it.text == word))
        };
        let found = phrases.contains(&next.text).then(|| phrases.split('|').find(fits)).flatten();
        found.inspect(|phrase| self.at += phrase.split(' ').count()).is_some()
    }

    pub fn need(&mut self, phrases: &str) -> Option<()> {
        self.eat(phrases).then_some(())
    }

    /// Takes nothing unless the whole rule can be read.
    pub fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut trial = self.clone();
        rule(&mut trial).inspect(|_| self.at = trial.at)
    }

    pub fn either(&self, english: &'static str, vietnamese: &'static str) -> &'static str {
        match self.language {
            English => english,
            Vietnamese => vietnamese,
        }
    }

    pub fn unit(&mut self) -> Option<Unit> {
        let (unit, used) = Unit::leading(&self.tokens[self.at..]).or_else(|| {
            // "Năm" is both a year and five.
            let is_year = self.tokens.get(self.at).is_some_and(|token| token.was_word && token.text == "5");
            Some((Unit::named("năm").filter(|_| is_year && self.language == Vietnamese)?, 1))
        })?;
        self.at += used;
        Some(self.target.map_or(unit, |target| unit.beside(target)))
    }

    pub fn sum(&mut self) -> Option<Term> {
        let first = self.product()?;
        self.sum_from(first)
    }

    /// `first` is the first factor.
    pub fn sum_from(&mut self, first: Term) -> Option<Term> {
        let mut left = self.product_from(first)?;
        loop {
            let sign = if self.eat(PLUS) {
                "+"
            } else if self.eat(MINUS) {
                "-"
            } else {
                return Some(left);
            };
            let right = self.product()?;
            left = self.add(left, sign, right)?;
        }
    }

    pub fn add(&self, left: Term, sign: &str, right: Term) -> Option<Term> {
        let word = if sign == "+" { self.either("plus", "cộng") } else { self.either("minus", "trừ") };
        let are_shares = left.is_percentage && right.is_percentage;
        if right.is_percentage && !are_shares {
            // "80 plus 15%" is 92.
            let factor = Term { fend: format!("(1 {sign} {})", right.fend), ..right };
            return Some(left.joined("*", word, factor));
        }
        (left.units.is_empty() == right.units.is_empty())
            .then(|| Term { is_percentage: are_shares, ..left.joined(sign, word, right) })
    }

    /// Only a number scales a quantity: an area or a rate would need a unit that was not said.
    pub fn scale(&self, left: Term, sign: &str, right: Term) -> Option<Term> {
        let word = match sign {
            "*" => self.either("times", "nhân"),
            "/" => self.either("divided by", "chia"),
            _ => self.either("modulo", "chia lấy dư cho"),
        };
        (right.units.is_empty() || (left.units.is_empty() && sign == "*")).then(|| left.joined(sign, word, right))
    }

    fn product(&mut self) -> Option<Term> {
        let first = self.factor()?;
        self.product_from(first)
    }

    fn product_from(&mut self, mut left: Term) -> Option<Term> {
        loop {
            let is_bracket = self.tokens.get(self.at).is_some_and(|next| next.text == "(");
            let signs = [(MODULO, "mod"), (TIMES, "*"), (DIVIDED, "/")];
            let sign = signs.into_iter().find(|(words, _)| self.eat(words)).map(|(_, sign)| sign);
            let Some(sign) = sign.or(is_bracket.then_some("*")) else { return Some(left) };
            let has_article = self.clone().eat("a|an");
            // "3 times a day" is how often.
            let right = self.factor().filter(|right| !has_article || right.units.is_empty())?;
            left = self.scale(left, sign, right)?;
        }
    }

    pub fn factor(&mut self) -> Option<Term> {
        self.depth += 1;
        let factor = if self.depth > DEEPEST { None } else { self.prefixed() };
        self.depth -= 1;
        factor
    }

    fn prefixed(&mut self) -> Option<Term> {
        if !self.tokens.get(self.at + 1).is_some_and(|next| ["result", "answer"].contains(&next.text.as_str())) {
            self.eat("the");
        }
        let Some(form) = PREFIXES.iter().find(|form| self.eat(form[0])) else { return self.share() };
        // In "sqrt(4)^3" the root comes first, and in "-(4)^2" the power.
        let is_call = form[1].contains(char::is_alphabetic) && self.tokens.get(self.at)?.text == "(";
        let mut inner = if is_call { self.atom() } else { self.factor() }?;
        if ["sin {}", "cos {}", "tan {}"].contains(&form[1]) {
            match std::mem::take(&mut inner.units).first() {
                Some(unit) => (unit.kind == "angle").then_some(())?,
                None => {
                    inner = Term {
                        is_compound: false,
                        said: format!("{} {}", inner.clone().bracketed().said, self.either("radians", "radian")),
                        ..inner
                    }
                }
            }
        }
        let is_sign = form[1] == "-{}";
        let is_scaling = is_sign || form[1].contains(" * ") || form[1].contains(" / ");
        (is_scaling || inner.units.is_empty()).then_some(())?;
        let is_sum = !is_sign || inner.is_sum;
        let term = Term { is_sum, ..inner.within(form[1], self.either(form[2], form[3])) };
        if is_call { self.raised(term) } else { Some(term) }
    }

    /// "15% of 80", "two thirds of a mile", or else a plain power.
    fn share(&mut self) -> Option<Term> {
        let fraction = self.attempt(Self::fraction);
        let is_fraction = fraction.is_some();
        let base = fraction.or_else(|| self.atom())?;
        let share = self.raised(base)?;
        let is_half = share.fend == "(1/2)";
        if share.is_percentage && self.eat("off of|off") {
            let whole = self.factor()?.bracketed();
            return Some(Term { fend: format!("(1 - {})", share.fend), ..share }.joined(
                "*",
                self.either("off", "giảm từ"),
                whole,
            ));
        }
        let is_of = (share.is_percentage || is_fraction) && self.eat(OF)
            || share.is_percentage && self.eat("tip on|tip for|tax on");
        let starts_whole = self
            .tokens
            .get(self.at)
            .is_some_and(|next| next.is_number || ["a", "an", "that"].contains(&next.text.as_str()));
        if is_of || (is_half && starts_whole) {
            let whole = self.factor()?.bracketed();
            return Some(Term { is_compound: false, ..share.joined("*", self.either("of", "của"), whole) });
        }
        self.measured(share)
    }

    /// With its suffixes and its exponent.
    fn raised(&mut self, mut base: Term) -> Option<Term> {
        while let Some(form) = SUFFIXES.iter().find(|form| self.eat(form[0])) {
            // "5!!" is another function.
            (base.units.is_empty() && !base.fend.ends_with("!)")).then_some(())?;
            base = base.within(form[1], self.either(form[2], form[3]));
        }
        if self.eat(PERCENT) {
            return Some(Term { is_percentage: true, is_sum: false, ..base.within("{} / 100", "{}%") });
        }
        let exponent = if self.eat(POWER) { Some(self.factor()?) } else { self.attempt(Self::ordinal_power) };
        let Some(exponent) = exponent else { return Some(base) };
        (base.units.is_empty() && exponent.units.is_empty()).then_some(())?;
        let word = self.either("to the power of", "mũ");
        Some(Term { is_compound: false, ..base.bracketed().joined("^", word, exponent.bracketed()) })
    }

    /// "To the fifth", "to the 10th power".
    fn ordinal_power(&mut self) -> Option<Term> {
        self.need("raised to the|to the")?;
        let named =
            ORDINALS.iter().position(|word| self.eat(word)).map(|at| at + 3).or(self.eat("second").then_some(2));
        let digits = named
            .map(|number| number.to_string())
            .or_else(|| self.digits().filter(|_| self.eat("th|st|nd|rd|power")))?;
        self.eat("power");
        Some(Term::number(&digits, self.language))
    }

    fn digits(&mut self) -> Option<String> {
        let token = self.tokens.get(self.at).filter(|token| token.is_number)?;
        self.at += 1;
        Some(token.text.clone())
    }

    /// "Half", "two thirds", "3/4", "một phần ba".
    fn fraction(&mut self) -> Option<Term> {
        let start = self.at;
        let above = self.digits().unwrap_or_else(|| {
            self.eat("an|a");
            "1".to_owned()
        });
        let parts = ORDINALS.iter().position(|word| self.eat(word) || self.eat(&format!("{word}s"))).map(|at| at + 3);
        let named = parts.or_else(|| {
            [("half|halves|nửa", 2), ("quarters|quarter|phần tư", 4)].iter().find(|it| self.eat(it.0)).map(|it| it.1)
        });
        let below = match named {
            Some(below) => below.to_string(),
            None if self.eat("phần") => self.digits()?,
            None => {
                // In "2^1/2" and "8/2/2" the stroke is a division like any other.
                let text = |at: usize| self.tokens.get(at).map_or("", |token| token.text.as_str());
                let binds = |at| {
                    ["^", "/", "÷", "*", "!", "²", "³", "%", "√", "squared", "cubed", "factorial"].contains(&text(at))
                };
                let is_tight = self.tokens.get(self.at..self.at + 2)?.iter().all(|token| token.is_joined);
                (self.at > start && is_tight && !binds(start.wrapping_sub(1)) && !binds(self.at + 2)).then_some(())?;
                self.need("/")?;
                self.digits()?
            }
        };
        let is_proper = above.parse::<f64>().ok()? < below.parse().ok()? && below.len() < 3;
        let [top, bottom] = [&above, &below].map(|digits| Term::number(digits, self.language).said);
        let said = match (&*above, &*below, self.language) {
            ("1", "2", _) if named.is_some() => self.either("half", "một nửa").to_owned(),
            (.., English) if is_proper => format!("{top}/{bottom}"),
            (.., Vietnamese) if is_proper => format!("{top} phần {bottom}"),
            _ => format!("{top} {} {bottom}", self.either("over", "trên")),
        };
        Some(Term { is_sum: named.is_none(), ..Term::new(format!("({above}/{below})"), said) })
    }

    fn atom(&mut self) -> Option<Term> {
        if let Some(digits) = self.digits() {
            let whole = Term::number(&digits, self.language);
            // "2 and a half", "2 1/2".
            let part = self.attempt(|parser| {
                parser.eat("and");
                parser.fraction()
            });
            let Some(part) = part.or_else(|| self.eat("rưỡi").then(|| Term::new("(1/2)", "một nửa"))) else {
                return Some(whole);
            };
            let part = Term { said: part.said.replace("half", "a half"), ..part };
            let mixed = whole.joined("+", self.either("and", "và"), part);
            return Some(Term::new(mixed.fend, mixed.said));
        }
        if self.eat("(") {
            let inner = self.sum()?;
            return self.need(")").map(|()| inner.bracketed());
        }
        if self.eat("pi|π|số pi") {
            return Some(Term::new("(pi)", "pi"));
        }
        if self.eat(THAT) {
            return self.previous.cloned();
        }
        // "A mile", or the "miles" of "miles to kilometres".
        self.eat("an|a");
        self.clone().unit().map(|_| Term::number("1", self.language))
    }

    /// With its unit, and any smaller ones: "5 foot 10", "1 hour and 30 minutes".
    fn measured(&mut self, count: Term) -> Option<Term> {
        let is_inches = |parser: &Self| {
            parser
                .tokens
                .get(parser.at..parser.at + 2)
                .is_some_and(|next| next[0].text == "in" && ["in", "to"].contains(&&*next[1].text))
        };
        let unit = if is_inches(self) && self.eat("in") { Unit::named("inch") } else { self.unit() };
        let Some(mut unit) = unit else { return Some(count) };
        let mut whole =
            Some(count).filter(|count| count.units.is_empty() && !count.is_percentage)?.quantity(unit, self.language);
        while let Some(part) = self.attempt(|parser| {
            if parser.eat("and a half|rưỡi") {
                return Some(Term::number("0.5", parser.language).quantity(unit, parser.language));
            }
            parser.eat("and");
            let mut digits = parser.digits()?;
            let is_short = is_inches(parser) && parser.eat("in");
            let named = if is_short { None } else { parser.unit() };
            // "1m7" is 1 metre 70.
            if named.is_none() && unit.fend == "m" && digits.len() == 1 {
                digits.push('0');
            }
            unit = named
                .or(unit.smaller())
                .filter(|next| next.kind == unit.kind && *next != unit && next.kind != "temperature")?;
            Some(Term::number(&digits, parser.language).quantity(unit, parser.language))
        }) {
            whole = Term { is_sum: false, is_compound: false, ..whole.joined("+", "", part) };
        }
        Some(whole)
    }
}
