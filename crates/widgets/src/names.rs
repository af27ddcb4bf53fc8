//! Which item some spoken words mean. When they could mean two, they mean none.

use clark_language::{Sentence, parse_number};

use crate::widget::Choice;

const ARTICLES: [&str; 7] = ["the", "a", "an", "my", "dot", "cột", "thẻ"];
const NOUNS: [&str; 17] = [
    "the", "row", "line", "item", "card", "event", "point", "place", "bar", "number", "dòng", "hàng", "mục", "cái",
    "thẻ", "số", "thứ",
];
const ORDINALS: [&str; 12] = [
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh",
    "twelfth",
];
const JOINERS: [&str; 3] = ["and", "và", "với"];
/// Words too slight to pick an item out by being part of its name.
const SLIGHT: [&str; 16] =
    ["it", "that", "this", "to", "of", "for", "on", "in", "up", "and", "not", "no", "all", "one", "me", "và"];
/// Longer than any list of items that a person says in one breath.
const MOST_WORDS: usize = 30;

pub(crate) fn only<T>(mut found: impl Iterator<Item = T>) -> Option<T> {
    found.next().filter(|_| found.next().is_none())
}

/// Words as they are compared: no articles, no plural endings, and small numbers in digits.
fn stems(text: &str) -> Vec<String> {
    let stem = |word: &String| match word.as_str() {
        "two" | "three" | "four" | "five" | "six" | "seven" | "eight" | "nine" | "ten" => {
            parse_number(word).unwrap_or_default().to_string()
        }
        word if word.len() > 3 => singular(word),
        word => word.to_owned(),
    };
    let sentence = Sentence::new(text);
    let words = sentence.as_ref().map(Sentence::words).unwrap_or_default();
    // A leading article goes; a last "a" is a name, as in "plan A".
    let kept =
        words.iter().enumerate().filter(|(at, word)| at + 1 == words.len() || !ARTICLES.contains(&word.as_str()));
    kept.map(|(_, word)| stem(word)).collect()
}

/// The same for a noun and its plural, though not always a word: "cookies" and "cookie" are both "cooky".
fn singular(word: &str) -> String {
    let word = word.strip_suffix("'s").or(word.strip_suffix('s')).unwrap_or(word);
    let endings = [("ie", "y"), ("oe", "o"), ("che", "ch"), ("she", "sh"), ("xe", "x")];
    let changed = endings.iter().find_map(|(ending, plain)| Some(format!("{}{plain}", word.strip_suffix(ending)?)));
    changed.unwrap_or_else(|| word.to_owned())
}

/// Names, ready to be compared with what is said.
pub struct Names(Vec<(usize, Vec<String>)>);

impl Names {
    /// Each name with the number that stands for it.
    pub fn new(choices: &[(usize, &str)]) -> Self {
        Self(choices.iter().map(|&(item, name)| (item, stems(name))).collect())
    }

    pub fn push(&mut self, item: usize, name: &str) {
        self.0.push((item, stems(name)));
    }

    /// Spaces do not count: "to do" is "Todo".
    fn equal<'a>(&'a self, said: &'a [String]) -> impl Iterator<Item = usize> {
        fn letters(words: &[String]) -> impl Iterator<Item = u8> {
            words.iter().flat_map(|word| word.bytes())
        }
        self.0.iter().filter(move |(_, name)| !said.is_empty() && letters(name).eq(letters(said))).map(|name| name.0)
    }

    pub fn whole(&self, said: &str) -> Option<usize> {
        only(self.equal(&stems(said)))
    }

    pub fn find(&self, said: &str) -> Option<usize> {
        only(self.fitting(said).into_iter())
    }

    /// By the whole name, else by a run of its words, else by its sound.
    pub fn fitting(&self, said: &str) -> Vec<usize> {
        let said = stems(said);
        if self.equal(&said).next().is_some() || said.iter().all(|word| SLIGHT.contains(&word.as_str())) {
            return self.equal(&said).collect();
        }
        let containing = || self.0.iter().filter(|(_, name)| name.windows(said.len()).any(|run| run == said));
        // A recogniser writes "prize" for "price". Shorter words a letter apart are mostly other words.
        let is_near = |name: &[String]| matches!((name, &said[..]), ([name], [said]) if said.is_ascii() && said.len() >= 5 && strsim::levenshtein(name, said) == 1);
        match containing().next() {
            Some(_) => containing().map(|name| name.0).collect(),
            None => self.0.iter().filter(|(_, name)| is_near(name)).map(|name| name.0).collect(),
        }
    }

    /// By whole name, by place ("the second row"), or by part of a name.
    pub fn pick(&self, said: &str) -> Option<usize> {
        let place = if is_last(said) { Some(self.0.len()) } else { ordinal(said) };
        // "Pick one" leaves the choice to Clark.
        self.whole(said).or_else(|| match place.filter(|_| !SLIGHT.contains(&said)) {
            Some(place) => Some(self.0.get(place.checked_sub(1)?)?.0),
            None => self.find(said),
        })
    }

    /// "Eggs, bread and milk", whose commas are gone by now. Longer names are tried first.
    pub fn several(&self, said: &str) -> Option<Vec<usize>> {
        if is_everything(said) {
            return Some(self.0.iter().map(|name| name.0).collect());
        }
        if let Some(item) = self.pick(said) {
            return Some(vec![item]);
        }
        let words: Vec<&str> = said.split(' ').collect();
        let is_list = words.iter().any(|word| JOINERS.contains(word));
        let (mut rest, mut items) = (Some(words.as_slice()).filter(|words| words.len() <= MOST_WORDS)?, Vec::new());
        while !rest.is_empty() {
            // With no "and", parts of two names side by side are more likely one name that is not here.
            let find = |name: &str| if is_list { self.find(name) } else { self.whole(name) };
            let (item, used) = (1..=rest.len()).rev().find_map(|used| Some((find(&rest[..used].join(" "))?, used)))?;
            items.push(item);
            rest = match &rest[used..] {
                [joiner, more @ ..] if JOINERS.contains(joiner) && !more.is_empty() => more,
                more => more,
            };
        }
        Some(items)
    }
}

pub(crate) fn pick(choices: &[Choice], said: &str) -> Option<usize> {
    Names::new(choices).pick(said)
}

pub(crate) fn is_everything(said: &str) -> bool {
    ["all", "everything", "them all", "all of them", "it all", "tất cả", "hết", "toàn bộ"].contains(&said)
}

/// Words that point at the selection.
pub(crate) fn is_that(said: &str) -> bool {
    let said = said.strip_suffix(" one").or(said.strip_suffix(" card")).unwrap_or(said);
    ["it", "that", "this", "nó", "cái này", "cái đó", "thẻ này", "thẻ đó"].contains(&said)
}

fn without_nouns(said: &str) -> String {
    let mut words: Vec<&str> = said.split(' ').filter(|word| !NOUNS.contains(word)).collect();
    if words.len() == 2 && words[1] == "one" && parse_number(words[0]).is_none() {
        words.pop();
    }
    words.join(" ")
}

pub(crate) fn is_last(said: &str) -> bool {
    ["last", "final", "bottom", "cuối", "cuối cùng"].contains(&without_nouns(said).as_str())
}

/// Counted from 1: "the second row", "row 2", "2nd", "dòng thứ hai".
pub(crate) fn ordinal(said: &str) -> Option<usize> {
    let said = without_nouns(said);
    match said.as_str() {
        "top" | "đầu" | "đầu tiên" | "nhất" => Some(1),
        "to" | "too" | "nhì" => Some(2),
        "for" | "tư" => Some(4),
        word => ORDINALS.iter().position(|&ordinal| ordinal == word).map(|at| at + 1).or_else(|| {
            let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending)?.parse().ok());
            digits.or_else(|| parse_number(word).filter(|number| number.fract() == 0.0).map(|number| number as usize))
        }),
    }
}
