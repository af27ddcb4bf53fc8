//! Which labels a run of words names.

use std::cell::OnceCell;

use super::set::Set;
use super::sound::{is_form_of, pronounce, sound_alike};
use super::term::{Kind, Terms, misheard_number};
use crate::duration::leading_duration;

const ARTICLES: [&str; 5] = ["the", "a", "an", "my", "your"];
pub(super) const NEGATIONS: [&str; 8] = ["no", "not", "never", "without", "non", "không", "đừng", "chưa"];
/// How many words a recogniser may make of one: "re design", "p d f".
const MOST_JOINED: usize = 3;

/// From worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Sound,
    /// A plural, or a word without its marks.
    Form,
    Exact,
}

/// The labels that fit best at one place in an answer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Naming {
    pub length: usize,
    pub likeness: Likeness,
    pub is_whole: bool,
    pub options: Set,
    /// Labels that have these words only to deny them, as "No sugar" has "sugar".
    pub denying: Set,
}

pub(super) struct Label {
    pub text: Terms,
    sounds: OnceCell<Vec<(usize, usize, Vec<u8>)>>,
}

pub(super) struct Labels(pub Vec<Label>);

impl Labels {
    pub fn new(options: &[String]) -> Self {
        Self(options.iter().map(|option| Label { text: Terms::new(option), sounds: OnceCell::new() }).collect())
    }

    pub fn having(&self, test: impl Fn(&Terms) -> bool) -> Set {
        (0..self.0.len()).filter(|&index| test(&self.0[index].text)).collect()
    }

    /// The longest run from `at` that is in a label, or that is the same length of time as one.
    pub fn named(&self, said: &Terms, at: usize) -> Option<Naming> {
        let spelled = self.best(|label, found| {
            let first = said.terms[at].letters.as_bytes().first();
            for (start, term) in label.text.terms.iter().enumerate() {
                if term.letters.as_bytes().first() == first || term.kind != Kind::Word {
                    found(label.run(said, (at, start), (0, 0, Likeness::Exact)));
                }
            }
        });
        let timed = leading_duration(said.clause(at)).and_then(|(seconds, length)| {
            let options = self.having(|label| leading_duration(&label.keys) == Some((seconds, label.len())));
            let naming = Naming { length, likeness: Likeness::Form, is_whole: true, options, denying: Set::EMPTY };
            (!options.is_empty() && spelled.is_none_or(|spelled| spelled.length < length)).then_some(naming)
        });
        timed.or(spelled)
    }

    /// The same for a run whose first words only sound like the label's.
    pub fn sounded(&self, said: &Terms, at: usize) -> Option<Naming> {
        let heard: Vec<_> = sounds_from(said, at).collect();
        self.best(|label, found| {
            let sounds = label.sounds.get_or_init(|| {
                let from = |start| sounds_from(&label.text, start).map(move |(length, sound)| (start, length, sound));
                (0..label.text.len()).flat_map(from).collect()
            });
            for (taken, heard) in &heard {
                for (start, length, sound) in sounds {
                    // Slack must not swallow a short word such as "no", so joined words end as the label does.
                    let ends_alike = (*taken == 1 && *length == 1) || heard.last() == sound.last();
                    if ends_alike && sound_alike(heard, sound) {
                        found(label.run(said, (at, *start), (*taken, *length, Likeness::Sound)));
                    }
                }
            }
        })
    }

    fn best(&self, search: impl Fn(&Label, &mut dyn FnMut(Option<Run>))) -> Option<Naming> {
        let mut best: Option<Naming> = None;
        let mut denials = Vec::new();
        // A whole label beats a part of another, unless it took a guess at the sound.
        let rank = |it: &Naming| {
            (it.length, it.likeness > Likeness::Sound, it.is_whole, it.is_whole && it.likeness == Likeness::Exact)
        };
        for (index, label) in self.0.iter().enumerate() {
            search(label, &mut |run| {
                let Some(Run { length, likeness, is_whole, is_denied }) = run else { return };
                let options = if is_denied { Set::EMPTY } else { Set::from_iter([index]) };
                denials.extend(is_denied.then_some((index, length)));
                let new = Naming { length, likeness, is_whole, options, denying: Set::EMPTY };
                best = Some(match best {
                    Some(old) if rank(&old) > rank(&new) => old,
                    Some(old) if rank(&old) == rank(&new) => Naming { options: old.options | options, ..old },
                    _ => new,
                });
            });
        }
        best.map(|best| {
            let denying = denials.iter().filter(|(_, length)| *length == best.length).map(|(index, _)| *index);
            Naming { denying: denying.collect(), ..best }
        })
    }
}

struct Run {
    length: usize,
    likeness: Likeness,
    is_whole: bool,
    is_denied: bool,
}

/// How many terms of the answer and of the label are alike, and how alike.
type Step = (usize, usize, Likeness);

impl Label {
    /// Follows the answer and the label together, from these places and after a first step.
    fn run(&self, said: &Terms, (from, start): (usize, usize), first: Step) -> Option<Run> {
        let label = &self.text;
        let (mut at, mut end, mut likeness) = (from + first.0, start + first.1, first.2);
        let past_article = |text: &Terms, at| at + usize::from(ARTICLES.contains(&text.key(at)));
        loop {
            let next = |at: usize, end: usize| {
                let (heard, written) = (said.terms.get(at)?, label.terms.get(end)?);
                // "Chocolate, milk" is not "Chocolate milk".
                let is_parted = at > from && heard.opens_clause && !written.opens_clause;
                let sounded = || {
                    let goes_on = at > from && heard.letters.chars().next() == written.letters.chars().next();
                    let sound = |text, at| Some(sounds_from(text, at).next()?.1);
                    (goes_on && sound_alike(&sound(said, at)?, &sound(label, end)?)).then_some((1, 1, Likeness::Sound))
                };
                let (taken, length, likeness) = step(said, at, label, end).or_else(sounded).filter(|_| !is_parted)?;
                Some((at + taken, end + length, likeness))
            };
            let skipping = || {
                let goes_on = at > from && said.terms.get(at).is_some_and(|term| !term.opens_clause);
                goes_on.then(|| next(past_article(said, at), past_article(label, end)))?
            };
            let Some(step) = next(at, end).or_else(skipping) else { break };
            (at, end, likeness) = (step.0, step.1, likeness.min(step.2));
        }
        if at == from || (said.previous(from) == "this" && matches!(label.previous(start), "next" | "last")) {
            return None;
        }
        let before = (1..=start).rev().map(|at| label.previous(at)).take_while(|key| !key.is_empty());
        Some(Run {
            length: at - from,
            likeness,
            is_whole: start <= past_article(label, 0) && end == label.len(),
            is_denied: before.into_iter().any(|key| NEGATIONS.contains(&key)) || label.key(end) == "free",
        })
    }
}

fn step(said: &Terms, at: usize, label: &Terms, start: usize) -> Option<Step> {
    let (heard, written) = (&said.terms[at], &label.terms[start]);
    let same_letters = heard.letters == written.letters;
    if said.keys[at] == label.keys[start] || (same_letters && heard.marks == written.marks) {
        return Some((1, 1, Likeness::Exact));
    }
    let is_form = if same_letters {
        // Without its marks "dung" may be "yes", "stop" or "don't".
        let may_steer = heard.letters == "dung"
            && (written.opens_clause
                || [said.key(at), label.key(start)].iter().any(|key| ["đúng", "dừng", "đừng"].contains(key)));
        (heard.marks.is_empty() || written.marks.is_empty()) && !may_steer
    } else {
        let follows = !heard.opens_clause && said.previous(at) == label.previous(start);
        let leads = at + 1 < said.len() && said.key(at + 1) == label.key(start + 1);
        misheard_number(said.key(at)).is_some_and(|value| written.kind == Kind::Cardinal(value) && (follows || leads))
            || is_form_of(said.key(at), label.key(start))
            || is_form_of(label.key(start), said.key(at))
    };
    if is_form {
        return Some((1, 1, Likeness::Form));
    }
    let spaced = || spells(said, at, &written.letters).map(|taken| (taken, 1, Likeness::Form));
    spaced().or_else(|| spells(label, start, &heard.letters).map(|length| (1, length, Likeness::Form)))
}

/// How many terms from `at` make up this one word: "back end" for "backend".
fn spells(text: &Terms, at: usize, word: &str) -> Option<usize> {
    let mut rest = word;
    for (count, term) in text.terms[at..].iter().take(MOST_JOINED + 1).enumerate() {
        let is_digits = term.letters.starts_with(|c: char| c.is_ascii_digit());
        rest = rest.strip_prefix(&term.letters).filter(|_| !is_digits && (count == 0 || !term.opens_clause))?;
        if count > 0 && matches!(rest, "" | "s") {
            return Some(count + 1);
        }
    }
    None
}

/// The sounds of the first one, two and three words. Numbers, negations and Vietnamese have to be exact.
fn sounds_from(text: &Terms, at: usize) -> impl Iterator<Item = (usize, Vec<u8>)> {
    let is_loose = move |&next: &usize| {
        let term = &text.terms[next];
        let is_exact = term.kind != Kind::Word || !text.key(next).is_ascii() || NEGATIONS.contains(&text.key(next));
        !is_exact && (next == at || !term.opens_clause)
    };
    let ends = (at..text.len()).take(MOST_JOINED).take_while(is_loose);
    ends.map(move |end| (end + 1 - at, pronounce(&text.keys[at..=end].concat())))
}
