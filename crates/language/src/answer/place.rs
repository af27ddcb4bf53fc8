//! Options named by where they stand on the card.

use super::GRAMMAR;
use super::set::Set;
use super::term::{Kind, Terms};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wording {
    /// "Two", "first" and "last" may as well be words of a label.
    Bare,
    /// "Number two", "the first one".
    Marked,
    /// "The first two", "one to three": all of these are meant.
    Group,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub end: usize,
    pub wording: Wording,
    /// Empty if the card has no such place.
    pub options: Set,
}

/// Reads one clause of an answer, up to `end`.
pub(super) struct Places<'a> {
    pub said: &'a Terms,
    pub end: usize,
    pub count: usize,
    pub among: Set,
}

impl Places<'_> {
    pub fn at(&self, at: usize) -> Option<Place> {
        self.range(at).or_else(|| self.group(at)).or_else(|| self.typed_list(at)).or_else(|| self.single(at))
    }

    fn past(&self, rule: &str, at: usize) -> Option<usize> {
        GRAMMAR.leading(rule, &self.said.keys[at..self.end]).map(|length| at + length)
    }

    fn kind(&self, at: usize) -> Kind {
        self.said.terms[..self.end].get(at).map_or(Kind::Word, |term| term.kind)
    }

    fn cardinal(&self, at: usize) -> Option<usize> {
        match self.kind(at) {
            Kind::Cardinal(value) => Some(if value.fract() == 0.0 { value as usize } else { 0 }),
            _ => None,
        }
    }

    /// The options with these numbers, which begin at one.
    fn numbered(&self, first: usize, last: usize) -> Set {
        if first == 0 || last > self.count { Set::EMPTY } else { (first - 1..last).collect() }
    }

    /// The number of an option, and where the words for it end.
    fn number(&self, at: usize) -> Option<(usize, usize)> {
        match self.kind(at) {
            Kind::Ordinal(number) => Some((number, at + 1)),
            _ => (self.cardinal(at).map(|number| (number, at + 1)))
                .or_else(|| Some((self.count.saturating_sub(1), self.past("before_last", at)?)))
                .or_else(|| Some((1, self.past("top", at)?)))
                .or_else(|| Some((self.count, self.past("bottom", at)?))),
        }
    }

    fn single(&self, start: usize) -> Option<Place> {
        let at = self.past("marker", start).unwrap_or(start);
        let past_noun = |end| if self.cardinal(at).is_some() { end } else { self.past("counted", end).unwrap_or(end) };
        let pair = self.among.indices();
        let (options, end) = if let Some(end) = self.past("before_last", at) {
            (self.numbered(self.count.saturating_sub(1), self.count.saturating_sub(1)), end)
        } else if let Some(end) = self.past("middle", at) {
            (self.numbered(self.count.div_ceil(2), self.count / 2 + 1), end)
        } else if let Some(side) = ["former", "latter"].iter().position(|word| *word == self.said.key(at)) {
            (pair.get(side).filter(|_| pair.len() == 2).copied().into_iter().collect(), at + 1)
        } else {
            let (number, end) = self.number(at)?;
            let from_bottom = self.past("from_bottom", past_noun(end)).filter(|_| self.kind(at) != Kind::Word);
            let number = if from_bottom.is_some() { (self.count + 1).saturating_sub(number) } else { number };
            (self.numbered(number, number), from_bottom.or(self.past("from_top", past_noun(end))).unwrap_or(end))
        };
        let end = past_noun(end);
        Some(Place { end, wording: if end == start + 1 { Wording::Bare } else { Wording::Marked }, options })
    }

    /// "The last two", "all three", "hai cái đầu".
    fn group(&self, at: usize) -> Option<Place> {
        if let ("all" | "cả", Some(size)) = (self.said.key(at), self.cardinal(at + 1)) {
            let options = if size == self.count { self.numbered(1, size) } else { Set::EMPTY };
            return Some(Place { end: at + 2, wording: Wording::Group, options });
        }
        let (side, size, end) = match self.cardinal(at) {
            Some(size) => {
                let side = self.past("marker", at + 1)?;
                (side, size, self.past("top", side).or_else(|| self.past("bottom", side))?)
            }
            None => (at, self.cardinal(at + 1).filter(|&size| size > 1)?, at + 2),
        };
        let options = if self.kind(side) == Kind::Ordinal(1) || self.past("top", side).is_some() {
            self.numbered(1, size)
        } else {
            self.past("bottom", side)?;
            self.numbered((self.count + 1).saturating_sub(size), self.count)
        };
        Some(Place { end: self.past("counted", end).unwrap_or(end), wording: Wording::Group, options })
    }

    fn range(&self, start: usize) -> Option<Place> {
        let bound = |at| {
            let (number, end) = self.number(self.past("marker", at).unwrap_or(at))?;
            Some((number, self.past("counted", end).unwrap_or(end)))
        };
        let opened = self.past("range_start", start);
        let (first, link) = bound(opened.unwrap_or(start))?;
        // "Second to last" is one option.
        if opened.is_none()
            && matches!(self.kind(start), Kind::Ordinal(2..))
            && self.past("from_bottom", link).is_some()
        {
            return None;
        }
        let (last, end) = bound(self.past("through", link)?)?;
        Some(Place { end, wording: Wording::Group, options: self.numbered(first, last) })
    }

    /// "1,3", which is one word.
    fn typed_list(&self, at: usize) -> Option<Place> {
        let written = Some(&self.said.terms[at].letters).filter(|letters| letters.contains(','))?;
        let options = written.split(',').try_fold(Set::EMPTY, |options, number| {
            let number = number.parse().ok()?;
            Some(self.numbered(number, number)).filter(|one| !one.is_empty()).map(|one| options | one)
        })?;
        Some(Place { end: at + 1, wording: Wording::Group, options })
    }
}
