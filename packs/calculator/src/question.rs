//! A whole sentence as a sum or a conversion.

use std::sync::LazyLock;

use clark_language::{Grammar, Language, Sentence};

use crate::answer::Amount;
use crate::parser::{Parser, THAT};
use crate::term::Term;
use crate::tokens::{self, Token};
use crate::units::Unit;

static MANNERS: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(&[include_str!("manners.grammar")]));

/// In words.
const LONGEST_LEAD: usize = 16;
const INTO: &str =
    "converted to|converted into|expressed in|in to|into|in|to|as|is in|are in|đổi sang|đổi ra|sang|ra|thành|theo";
const HOW_MANY: &str = "is how many|are how many|equals how many|is equal to how many|makes how many|in how many|how many|\
    is how much in|is what in|= how many|bằng bao nhiêu|là bao nhiêu|có bao nhiêu|được bao nhiêu|bao nhiêu|bằng mấy|là mấy|có mấy";
const HELD_BY: &str = "are there in|is there in|there are in|are in|is in|are equal to|is equal to|go into|goes into|fit in|make up|\
    does it take to make|makes|make|equals|equal|in|is|are|per|to|trong|thì bằng|bằng|là";
/// With no number and fewer than two units, a question holds one of these.
const COUNTING: [&str; 12] =
    ["many", "nhiêu", "that", "it", "result", "answer", "đó", "quả", "convert", "pi", "π", "half"];
/// Written like sums, but they are names.
const NAMES: [&str; 7] = ["9/11", "24/7", "7/11", "7-11", "20/20", "50/50", "50-50"];

pub struct Question {
    pub term: Term,
    pub wanted: Wanted,
    pub language: Language,
}

#[derive(Clone, Copy)]
pub enum Wanted {
    Number,
    Percentage,
    Unit(Unit),
}

/// A sentence that may be a question.
pub struct Text {
    tokens: Vec<Token>,
    /// Where the sum may begin, after the manners.
    starts: Vec<usize>,
}

impl Text {
    /// Quickly `None` for one with nothing to count.
    pub fn new(text: &str) -> Option<Self> {
        let tokens = tokens::tokens(text)?;
        let counts = |token: &Token| token.is_number || COUNTING.contains(&&*token.text);
        let units = tokens.iter().filter(|token| Unit::named(&token.text).is_some());
        (tokens.iter().any(counts) || units.count() > 1).then_some(())?;
        let longest = tokens.iter().take(LONGEST_LEAD).take_while(|token| is_word(token)).count();
        let starts = (0..=longest).filter(|&start| are_manners("lead", &tokens[..start])).collect();
        Some(Self { tokens, starts })
    }

    /// `language` is the one to say it back in.
    pub fn read(&self, previous: Option<&Amount>, language: Language) -> Option<Question> {
        let (tokens, previous) = (&self.tokens[..], previous.map(|amount| amount.as_term(language)));
        self.starts.iter().find_map(|&start| {
            let parser = Parser { tokens, at: start, language, previous: previous.as_ref(), target: None, depth: 0 };
            [how_many, what_percentage, calculation].into_iter().find_map(|rule| {
                let mut parser = parser.clone();
                let (term, wanted) = rule(&mut parser)?;
                let is_whole = are_manners("tail", &tokens[parser.at..]) && !is_name(&tokens[start..parser.at]);
                (is_whole && is_answerable(&term, wanted)).then_some(Question { term, wanted, language })
            })
        })
    }

    /// Whether it would be a question after some result.
    pub fn could_go_on(&self, language: Language) -> bool {
        let results = [None, Some("m".to_owned())].map(|unit| Amount { digits: "1".into(), unit });
        results.iter().any(|result| self.read(Some(result), language).is_some())
    }
}

fn is_word(token: &Token) -> bool {
    token.text.starts_with(char::is_alphabetic)
}

fn are_manners(rule: &str, tokens: &[Token]) -> bool {
    let words = tokens.iter().filter(|token| token.text != "=").map(|token| is_word(token).then_some(&*token.text));
    let sentence = words.collect::<Option<Vec<_>>>().and_then(|words| Sentence::new(&words.join(" ")));
    sentence.is_some_and(|sentence| MANNERS.accepts(rule, &sentence))
}

/// Also a date or a telephone number.
fn is_name(tokens: &[Token]) -> bool {
    let written: String = tokens.iter().map(|token| token.text.as_str()).collect();
    let lengths =
        |sign| written.split(sign).map(|part| part.parse::<u32>().map_or(0, |_| part.len())).collect::<Vec<_>>();
    let is_date = |sign| matches!(lengths(sign)[..], [4, 1 | 2, 1 | 2] | [1 | 2, 1 | 2, 4]);
    let is_telephone = matches!(lengths('-')[..], [3, 4] | [3, 3, 4] | [1, 3, 3, 4]);
    tokens.iter().skip(1).all(|token| token.is_joined)
        && (NAMES.contains(&&*written) || is_date('/') || is_date('-') || is_telephone)
}

fn is_answerable(term: &Term, wanted: Wanted) -> bool {
    let is_one_temperature = |unit: &Unit| unit.kind != "temperature" || (term.units.len() == 1 && !term.is_sum);
    let fits = |to: Unit| !term.units.iter().any(|&from| from.is_vague_beside(to) || to.is_vague_beside(from));
    term.units.iter().all(is_one_temperature)
        && match wanted {
            Wanted::Unit(to) => !term.units.is_empty() && fits(to),
            Wanted::Number | Wanted::Percentage => term.units.is_empty(),
        }
}

/// Reads the quantity again now that the other unit is known, which settles what "ounces" or "degrees" are.
fn converted(mut from: Parser, rule: fn(&mut Parser) -> Option<Term>, to: Unit) -> Option<(Term, Wanted)> {
    from.target = Some(to);
    let term = rule(&mut from)?;
    let to = to.beside(*term.units.first()?);
    Some((term, Wanted::Unit(to)))
}

/// "How many cups are in a litre?", "how many times does 4 go into 100?"
fn how_many(parser: &mut Parser) -> Option<(Term, Wanted)> {
    if parser.eat("how many times does") {
        let part = parser.factor()?.bracketed();
        parser.need("go into|fit into|fit in")?;
        let whole = parser.sum()?.bracketed();
        return Some((parser.scale(whole, "/", part)?, Wanted::Number));
    }
    parser.need("how many|có bao nhiêu|bao nhiêu")?;
    let to = parser.unit()?;
    parser.need(HELD_BY)?;
    let from = parser.clone();
    parser.sum()?;
    converted(from, |parser| parser.sum(), to)
}

/// "What percentage of 80 is 20?", "20 is what percent of 80?"
fn what_percentage(parser: &mut Parser) -> Option<(Term, Wanted)> {
    let (part, whole) = if parser.eat("what percent of|what percentage of|what % of") {
        let whole = parser.sum()?;
        parser.need("is")?;
        (parser.sum()?, whole)
    } else {
        parser.eat("what percent is|what percentage is");
        let part = parser.sum()?;
        let is_asked = parser.eat(
            "is what percent of|is what percentage of|is what % of|as a percentage of|as a percent of|\
            là bao nhiêu phần trăm của|bằng bao nhiêu phần trăm của|là bao nhiêu % của",
        );
        (is_asked
            || parser.eat("out of")
            || (!part.is_percentage
                && parser.tokens.iter().any(|it| it.text.starts_with("percent"))
                && parser.eat("of")))
        .then_some(())?;
        let whole = parser.sum()?;
        parser.eat("as a percentage|as a percent|in percent");
        (part, whole)
    };
    Some((part.bracketed().joined("/", parser.either("out of", "trên"), whole.bracketed()), Wanted::Percentage))
}

fn calculation(parser: &mut Parser) -> Option<(Term, Wanted)> {
    let from = parser.clone();
    let term = any_sum(parser)?;
    if let Some(to) = parser.attempt(|parser| (parser.eat(HOW_MANY) || parser.eat(INTO)).then(|| parser.unit())?) {
        return converted(from, any_sum, to);
    }
    if parser.eat("as a percentage|as a percent|in percent|to a percentage|to percent|ra phần trăm") {
        return Some((term, Wanted::Percentage));
    }
    let is_asked = parser.eat("as a decimal|in decimal|to a decimal|to decimal") || term.is_sum;
    let plain = if term.is_percentage && term.is_sum { Wanted::Percentage } else { Wanted::Number };
    let wanted = term.units.first().map_or(plain, |&unit| Wanted::Unit(unit));
    is_asked.then_some((term, wanted))
}

fn any_sum(parser: &mut Parser) -> Option<Term> {
    let first = parser.attempt(order).or_else(|| parser.attempt(of_several)).or_else(|| parser.attempt(going_on));
    match first {
        Some(first) => parser.sum_from(first.bracketed()).map(|sum| {
            let bare = sum
                .said
                .strip_prefix('(')
                .and_then(|said| said.strip_suffix(')'))
                .filter(|said| !said.contains(['(', ')']));
            Term { said: bare.unwrap_or(&sum.said).to_owned(), ..sum }
        }),
        None => parser.sum(),
    }
}

/// "Times 3", after a result.
fn going_on(parser: &mut Parser) -> Option<Term> {
    let previous = parser.previous?.clone();
    let start = parser.at;
    // "What is minus 5 times 3?" and "-5 * 3" begin afresh.
    let is_afresh =
        parser.tokens[..start].iter().any(|token| token.text == "is") || parser.tokens.get(start)?.text == "-";
    (!is_afresh && !parser.clone().eat("(")).then_some(())?;
    let mut trial = parser.clone();
    let is_short = trial.eat("minus")
        && trial.factor().is_some_and(|taken| taken.units.is_empty())
        && trial.clone().sum_from(previous.clone()).is_some_and(|rest| !rest.is_sum);
    (is_short || !parser.clone().eat("minus")).then_some(())?;
    parser.sum_from(previous).filter(|_| parser.at > start)
}

/// "Multiply 3 by 4", "take 5 from 9", "square that".
fn order(parser: &mut Parser) -> Option<Term> {
    let forms = [
        ("add|cộng", "to|vào", "+"),
        ("subtract|take away|take|trừ", "away from|from|khỏi", "-"),
        ("multiply|times|nhân", "by|and|with|với", "*"),
        ("divide|split|chia", "by|between|among|cho", "/"),
    ];
    if parser.eat("square") {
        return Some(
            parser
                .attempt(|parser| parser.clone().need(THAT).and_then(|()| parser.factor()))
                .filter(|it| it.units.is_empty())?
                .within("{}^2", parser.either("{} squared", "{} bình phương")),
        );
    }
    let (_, link, sign) = forms.into_iter().find(|form| parser.eat(form.0))?;
    let first = parser.sum()?.bracketed();
    parser.need(link)?;
    let second = parser.factor()?.bracketed();
    if sign == "/" {
        parser.eat("people|người");
    }
    match sign {
        "+" | "-" => parser.add(second, sign, first),
        _ => parser.scale(first, sign, second),
    }
}

/// "The sum of 3, 4 and 5", "the difference between 9 and 4".
fn of_several(parser: &mut Parser) -> Option<Term> {
    parser.eat("the");
    let forms = [
        ("sum of|total of|add up|add together|add|tổng của|tổng|cộng", "+"),
        ("product of|tích của", "*"),
        ("difference between|difference of|hiệu của", "-"),
        ("average of|mean of|trung bình cộng của|trung bình của", "average"),
    ];
    let (_, sign) = forms.into_iter().find(|form| parser.eat(form.0))?;
    let mut terms = vec![parser.factor()?];
    while let Some(term) = parser.attempt(|parser| {
        (parser.eat("and|và|với") || parser.tokens.get(parser.at)?.is_number).then_some(())?;
        parser.factor()
    }) {
        terms.push(term);
    }
    parser.eat("together|up");
    let count = Some(terms.len()).filter(|&count| count == 2 || (count > 2 && sign != "-"))?;
    let mut terms = terms.into_iter();
    let first = terms.next()?;
    let (link, frame, said) = match sign {
        "+" => return terms.try_fold(first, |sum, term| parser.add(sum, sign, term)),
        "*" => return terms.try_fold(first, |product, term| parser.scale(product, sign, term)),
        "-" => ("-", "abs {}".to_owned(), parser.either("the difference between {}", "hiệu của {}")),
        _ => ("+", format!("{{}} / {count}"), parser.either("the average of {}", "trung bình của {}")),
    };
    let and = parser.either("and", "và");
    let all = terms.try_fold(first, |all, term| {
        (all.units.is_empty() == term.units.is_empty()).then(|| all.joined(link, and, term))
    })?;
    Some(Term { is_compound: false, ..all }.within(&frame, said))
}
