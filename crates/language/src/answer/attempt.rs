//! How far a negation or a correction reaches.

use super::piece::{By, Cue, Mention, Piece};
use super::set::Set;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Picks {
    One,
    Many,
}

/// What is said between two corrections.
#[derive(Default)]
pub(super) struct Attempt {
    pub wanted: Vec<Mention>,
    pub refused: Vec<Mention>,
    cues: Vec<Cue>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Wanting,
    /// A negation waits for its mention.
    Negating(Cue),
    /// It has had one, and "or" would carry it on to the next.
    Negated(Mention),
    Carried,
    Excepting,
}

impl Picks {
    /// `None` if a negation has no clear reach, or a mention fits nothing.
    pub fn attempts(self, pieces: &[Piece]) -> Option<Vec<Attempt>> {
        let mut attempts = Vec::new();
        for part in pieces.split_inclusive(|piece| matches!(piece, Piece::Cue(Cue::TakeBack | Cue::Rephrase))) {
            let attempt = self.attempt(&join_parts(part))?;
            if attempt.says_something() {
                attempts.push(attempt);
            }
        }
        let last_withdrawal = pieces.iter().rposition(|piece| *piece == Piece::Cue(Cue::TakeBack));
        let is_withdrawn =
            last_withdrawal.is_some_and(|at| self.attempt(&pieces[at..]).is_some_and(|it| !it.says_something()));
        (!is_withdrawn).then_some(attempts)
    }

    fn attempt(self, pieces: &[Piece]) -> Option<Attempt> {
        let mut attempt = Attempt::default();
        let mut scope = Scope::Wanting;
        let mut previous = Piece::Cue(Cue::Pause);
        for &piece in pieces {
            scope = match (piece, scope) {
                (Piece::Mention(mention), _) => self.take(&mut attempt, mention, scope, previous)?,
                (Piece::Cue(Cue::Padding), _) => scope,
                (Piece::Cue(Cue::Any), Scope::Negating(_)) => scope,
                (Piece::Cue(_), Scope::Negating(_)) => return None,
                (Piece::Cue(cue @ (Cue::Not | Cue::No)), Scope::Excepting) if attempt.refused.is_empty() => {
                    Scope::Negating(cue)
                }
                // "All but milk but eggs" may keep the eggs or leave them.
                (Piece::Cue(Cue::But), Scope::Excepting) => return None,
                (Piece::Cue(cue @ (Cue::Not | Cue::No)), _) => Scope::Negating(cue),
                (Piece::Cue(Cue::Or | Cue::And), Scope::Negated(_)) => Scope::Carried,
                (Piece::Cue(Cue::Or | Cue::And | Cue::Pause), Scope::Excepting) => scope,
                (Piece::Cue(cue), _) => {
                    let is_sweeping = attempt.has_any(&[Cue::All, Cue::Both, Cue::Any]);
                    attempt.cues.push(cue);
                    match cue {
                        Cue::Except | Cue::But if attempt.has(Cue::None) => Scope::Wanting,
                        Cue::Except => Scope::Excepting,
                        Cue::But if is_sweeping => Scope::Excepting,
                        _ => Scope::Wanting,
                    }
                }
            };
            previous = piece;
        }
        let is_cut_short =
            matches!(scope, Scope::Negating(_)) || (scope == Scope::Excepting && attempt.refused.is_empty());
        (!is_cut_short).then_some(attempt)
    }

    fn take(self, attempt: &mut Attempt, mention: Mention, scope: Scope, previous: Piece) -> Option<Scope> {
        let is_one = self == Picks::One;
        let (list, mention, scope) = match scope {
            Scope::Negating(_) if !mention.denying.is_empty() => {
                (&mut attempt.wanted, Mention { options: mention.denying, ..mention }, Scope::Wanting)
            }
            Scope::Negating(Cue::No) if is_one && !attempt.wanted.is_empty() => return None,
            Scope::Negating(_) | Scope::Carried => (&mut attempt.refused, mention, Scope::Negated(mention)),
            Scope::Excepting => (&mut attempt.refused, mention, scope),
            // "Don't delete archive it" turns to another option, and "don't delete the archive" does not.
            Scope::Negated(last) => {
                let turns = !last.is_by_label() || (mention.by == By::Label && matches!(previous, Piece::Mention(_)));
                ((is_one && turns).then_some(&mut attempt.wanted)?, mention, Scope::Wanting)
            }
            Scope::Wanting => (&mut attempt.wanted, mention, scope),
        };
        list.push(mention);
        (!mention.options.is_empty()).then_some(scope)
    }
}

impl Attempt {
    pub fn has(&self, cue: Cue) -> bool {
        self.cues.contains(&cue)
    }

    pub fn has_any(&self, cues: &[Cue]) -> bool {
        cues.iter().any(|&cue| self.has(cue))
    }

    fn says_something(&self) -> bool {
        let telling = [Cue::All, Cue::Both, Cue::Any, Cue::None, Cue::Other, Cue::Doubt];
        !self.wanted.is_empty() || !self.refused.is_empty() || self.has_any(&telling)
    }
}

pub(super) fn union(mentions: &[Mention]) -> Set {
    mentions.iter().fold(Set::EMPTY, |all, mention| all | mention.options)
}

/// Parts of one label are one mention, in any order: "the redesign of the website".
fn join_parts(pieces: &[Piece]) -> Vec<Piece> {
    let mut joined: Vec<Piece> = Vec::new();
    for &piece in pieces {
        let last = joined.iter_mut().rfind(|piece| **piece != Piece::Cue(Cue::Padding));
        match (last, piece) {
            (Some(Piece::Mention(last)), Piece::Mention(next))
                if [last.by, next.by] == [By::PartOfLabel; 2] && !(last.options & next.options).is_empty() =>
            {
                last.options = last.options & next.options;
                last.denying = last.denying & next.denying;
            }
            _ => joined.push(piece),
        }
    }
    joined
}
