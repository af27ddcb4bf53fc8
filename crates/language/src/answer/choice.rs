//! Which options an answer chooses.

use super::attempt::{Attempt, Picks, union};
use super::label::{Labels, NEGATIONS};
use super::piece::{By, Cue, Cutter, Mention, Piece};
use super::place::Wording;
use super::set::Set;
use super::term::Terms;
use super::{GRAMMAR, Response, consent};
use crate::Sentence;

/// A longer sentence of unknown words is about something else.
const MOST_NOISE_WORDS: usize = 3;

pub(super) struct Card<'a> {
    picks: Picks,
    options: &'a [String],
    labels: Labels,
    all: Set,
    among: Set,
}

impl<'a> Card<'a> {
    pub fn one(options: &'a [String], among: &[usize]) -> Option<Self> {
        let card = Self::many(options)?;
        Some(Self { picks: Picks::One, among: (card.all & among.iter().copied().collect()).or(card.all), ..card })
    }

    pub fn many(options: &'a [String]) -> Option<Self> {
        let all = (0..options.len()).collect();
        (options.len() <= Set::CAPACITY).then(|| Self {
            picks: Picks::Many,
            options,
            labels: Labels::new(options),
            all,
            among: all,
        })
    }

    /// Whether the sentence is a label, perhaps with a "please".
    pub fn has_label(&self, said: &str) -> bool {
        let mut pieces = self.cut(Terms::new(said));
        pieces.retain(|piece| !matches!(piece, Piece::Cue(Cue::Padding | Cue::Pause)));
        matches!(&pieces[..], [Piece::Mention(Mention { by: By::Label, .. })])
    }

    pub fn respond(&self, said: &str, sentence: &Sentence) -> Response {
        let typed: Set = (0..self.options.len()).filter(|&index| self.options[index].trim() == said.trim()).collect();
        if typed.len() == 1 && !said.trim().is_empty() {
            return Response::Chose(typed.indices());
        }
        let terms = Terms::new(said);
        let unpunctuated = self.labels.having(|label| label.len() > 0 && label.keys == terms.keys);
        let mut pieces = self.cut(terms);
        drop_reason(&mut pieces);
        let unknown = pieces.iter().filter(|piece| **piece == Piece::Cue(Cue::Unknown)).count();
        let is_question =
            GRAMMAR.accepts("question", sentence) && unpunctuated.is_empty() && !only_opens_like_a_question(&pieces);
        let response = match self.picks {
            _ if unknown > 0 || is_question => Response::Unsure(self.among.indices()),
            Picks::One => self.choose_one(&pieces),
            Picks::Many => self.choose_many(&pieces),
        };
        match response {
            // The comma in "No, sugar" is only the recogniser's guess.
            Response::Chose(chosen) if self.picks == Picks::One && !unpunctuated.is_empty() => {
                self.settle(unpunctuated | chosen.into_iter().collect())
            }
            Response::Unsure(_) if unpunctuated.len() == 1 && self.picks == Picks::One => self.settle(unpunctuated),
            Response::Unsure(among) => {
                let is_foreign = match unknown {
                    0 => is_question,
                    _ if GRAMMAR.accepts("pointing", sentence) => false,
                    _ => {
                        GRAMMAR.accepts("request", sentence)
                            || (unknown > 1 && sentence.words().len() > MOST_NOISE_WORDS)
                    }
                };
                let has_mention = pieces.iter().any(|piece| matches!(piece, Piece::Mention(_)));
                (self.by_verdict(said, sentence))
                    .or_else(|| (!has_mention && !is_question).then(|| self.by_small_words(said))?)
                    .unwrap_or(if is_foreign { Response::Unrelated } else { Response::Unsure(among) })
            }
            response => response,
        }
    }

    fn cut(&self, said: Terms) -> Vec<Piece> {
        Cutter { labels: &self.labels, among: self.among }.cut(said)
    }

    fn settle(&self, options: Set) -> Response {
        let options = (options & self.among).or(options);
        if options.len() == 1 { Response::Chose(options.indices()) } else { self.ask_again(options) }
    }

    fn ask_again(&self, options: Set) -> Response {
        Response::Unsure(options.or(self.among).indices())
    }

    /// "Yeah" for a label that begins with "Yes", or for the one option that is left.
    fn by_verdict(&self, said: &str, sentence: &Sentence) -> Option<Response> {
        let [yeses, noes] = ["yes_label", "no_label"].map(|rule| {
            self.labels.having(|label| label.len() > 0 && GRAMMAR.leading(rule, label.clause(0)).is_some())
        });
        if self.picks == Picks::Many || (self.among.len() > 1 && (yeses | noes).is_empty()) {
            return None;
        }
        let verdict = consent::verdict(said, sentence)?;
        let labelled = if verdict == Response::Yes { yeses } else { noes };
        match verdict {
            _ if !labelled.is_empty() => Some(self.settle(labelled)),
            _ if self.among.len() > 1 => None,
            Response::Yes => Some(self.settle(self.among)),
            _ => Some(self.ask_again(self.all)),
        }
    }

    /// Words that mostly link or pad are a part of a label when they are all that is said: "both" for "Keep both".
    fn by_small_words(&self, said: &str) -> Option<Response> {
        let said = Terms::new(said);
        let is_weak = |at: usize| GRAMMAR.leading("weak", &said.keys[at..=at]).is_some();
        let (first, last) = ((0..said.len()).find(|&at| !is_weak(at))?, (0..said.len()).rfind(|&at| !is_weak(at))?);
        let mut options = self.labels.named(&said, first).filter(|named| first + named.length > last)?.options;
        if NEGATIONS.contains(&said.key(last)) {
            options = options & self.labels.having(|label| label.key(0) == said.key(first));
        }
        Some(self.settle(options))
    }

    fn choose_one(&self, pieces: &[Piece]) -> Response {
        let Some(attempts) = self.picks.attempts(pieces) else { return self.ask_again(self.among) };
        let Some((last, earlier)) = attempts.split_last() else { return self.ask_again(self.among) };
        let mut refused = union(&last.refused);
        if last.has(Cue::Other) {
            refused = earlier.iter().fold(refused, |all, it| all | union(&it.wanted) | union(&it.refused));
        }
        if last.has(Cue::None) && last.wanted.is_empty() {
            return self.ask_again(self.among);
        }
        if last.wanted.is_empty() {
            let rest = (self.among - refused).or(self.all - refused);
            let takes_the_rest = last.has_any(&[Cue::Other, Cue::Any]) && !refused.is_empty();
            return if takes_the_rest && !last.has(Cue::Doubt) { self.settle(rest) } else { self.ask_again(rest) };
        }
        let named = union(&last.wanted) - refused;
        let common = last.wanted.iter().fold(named, |common, mention| common & mention.options);
        let is_loose = last.has_any(&[Cue::Or, Cue::Doubt, Cue::All, Cue::Both, Cue::None])
            || (last.has(Cue::Other) && refused.is_empty())
            || (last.has(Cue::And) && last.wanted.len() > 1)
            || last.wanted.iter().any(|mention| mention.by == By::Place(Wording::Group));
        if is_loose || common.is_empty() { self.ask_again(named) } else { self.settle(common) }
    }

    fn choose_many(&self, pieces: &[Piece]) -> Response {
        let attempts = self.picks.attempts(pieces).unwrap_or_default();
        let chosen = attempts.iter().try_fold(None, |before, attempt| self.amend(before, attempt).map(Some));
        match (chosen.flatten(), &attempts[..]) {
            (Some(chosen), _) => Response::Chose(chosen.indices()),
            (None, [only]) if only.wanted.is_empty() => self.ask_again(self.all - union(&only.refused)),
            (None, _) => self.ask_again(self.all),
        }
    }

    /// What is chosen after this attempt, if that is clear.
    fn amend(&self, before: Option<Set>, attempt: &Attempt) -> Option<Set> {
        let (wanted, refused) = (union(&attempt.wanted), union(&attempt.refused));
        let is_clear = |mention: &Mention| mention.options.len() == 1 || mention.by == By::Place(Wording::Group);
        let is_sweeping = attempt.has_any(&[Cue::All, Cue::Both]) && attempt.wanted.len() == 1;
        let are_clear = (is_sweeping || attempt.wanted.iter().all(is_clear)) && attempt.refused.iter().all(is_clear);
        if !are_clear || attempt.has_any(&[Cue::Doubt, Cue::Or]) {
            return None;
        }
        let chosen = match before {
            _ if attempt.has(Cue::Other) => Some(self.all).filter(|_| wanted.is_empty() && !refused.is_empty())?,
            _ if attempt.has(Cue::Both) => Some(wanted.or(self.all)).filter(|both| both.len() == 2)?,
            // "All the fruit" is several, and "milk, all of it" is unclear.
            _ if attempt.has(Cue::All) => {
                Some(wanted.or(self.all)).filter(|&all| all == self.all || all.len() > attempt.wanted.len())?
            }
            _ if attempt.has(Cue::None) => {
                Some(wanted).filter(|_| wanted.is_empty() || attempt.has_any(&[Cue::Except, Cue::But, Cue::Only]))?
            }
            Some(before) if wanted.is_empty() => Some(before).filter(|_| !refused.is_empty())?,
            Some(before) if attempt.has(Cue::And) && attempt.wanted.len() == 1 => before | wanted,
            Some(before) if !(before & refused).is_empty() => before | wanted,
            // "Milk and eggs, no, bread" may replace the eggs or both.
            Some(before) if before.len() > 1 && wanted.len() == 1 && !attempt.has(Cue::Only) => return None,
            None if wanted.is_empty() => Some(self.all).filter(|_| attempt.has(Cue::Except) && !refused.is_empty())?,
            _ => wanted,
        };
        Some(chosen - refused).filter(|rest| !rest.is_empty() || wanted.is_empty())
    }
}

/// "When it's done" may be a label, and "what about the app" is a half-made choice.
fn only_opens_like_a_question(pieces: &[Piece]) -> bool {
    let first = pieces.iter().find(|piece| !matches!(piece, Piece::Cue(Cue::Pause)));
    matches!(first, Some(Piece::Mention(_) | Piece::Cue(Cue::Doubt))) && !pieces.contains(&Piece::Cue(Cue::Unknown))
}

/// "The app, because it is urgent": a reason changes nothing, unless it names an option or takes one back.
fn drop_reason(pieces: &mut Vec<Piece>) {
    let Some(at) = pieces.iter().position(|piece| *piece == Piece::Cue(Cue::Reason)) else { return };
    let is_idle = |piece: &Piece| matches!(piece, Piece::Cue(Cue::Padding | Cue::Unknown | Cue::And));
    if pieces[at + 1..].iter().all(is_idle) {
        pieces.truncate(at);
    } else {
        pieces[at] = Piece::Cue(Cue::Doubt);
    }
}
