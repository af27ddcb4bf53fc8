//! An answer cut into mentions of options and the words that link them.

use super::GRAMMAR;
use super::label::{Labels, Likeness, Naming};
use super::place::{Place, Places, Wording};
use super::set::Set;
use super::term::{Kind, Term, Terms, misheard_number};

/// Past this many unknown words the sentence is no answer, so the costly search by sound ends.
const MOST_SOUNDED_WORDS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cue {
    /// "No, wait": what came before is withdrawn.
    TakeBack,
    /// "Actually": what came before is withdrawn if something follows.
    Rephrase,
    Not,
    /// "No coffee" may be "no, coffee".
    No,
    Except,
    But,
    And,
    Or,
    Only,
    All,
    Both,
    Any,
    None,
    Other,
    Doubt,
    Reason,
    Padding,
    Pause,
    Unknown,
}

/// Of two rules that take as many words, the later wins.
const CUES: [(&str, Cue); 17] = [
    ("padding", Cue::Padding),
    ("and", Cue::And),
    ("or", Cue::Or),
    ("but", Cue::But),
    ("only", Cue::Only),
    ("all", Cue::All),
    ("both", Cue::Both),
    ("any", Cue::Any),
    ("none", Cue::None),
    ("other", Cue::Other),
    ("reason", Cue::Reason),
    ("except", Cue::Except),
    ("not", Cue::Not),
    ("bare_no", Cue::No),
    ("rephrase", Cue::Rephrase),
    ("take_back", Cue::TakeBack),
    ("doubt", Cue::Doubt),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum By {
    Label,
    PartOfLabel,
    Place(Wording),
}

/// One of `options` is meant, or all of them for a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Mention {
    pub by: By,
    pub options: Set,
    /// What is meant when the mention is negated: "No sugar" for "I don't want sugar".
    pub denying: Set,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Piece {
    Mention(Mention),
    Cue(Cue),
}

impl Mention {
    pub fn is_by_label(self) -> bool {
        matches!(self.by, By::Label | By::PartOfLabel)
    }
}

impl From<Naming> for Mention {
    fn from(Naming { is_whole, options, denying, .. }: Naming) -> Self {
        Self { by: if is_whole { By::Label } else { By::PartOfLabel }, options, denying }
    }
}

pub(super) struct Cutter<'a> {
    pub labels: &'a Labels,
    pub among: Set,
}

impl Cutter<'_> {
    pub fn cut(&self, mut said: Terms) -> Vec<Piece> {
        self.restore_numbers(&mut said);
        let mut pieces = Vec::new();
        let (mut at, mut unknown) = (0, 0);
        while at < said.len() {
            if at > 0 && said.terms[at].opens_clause {
                pieces.push(Piece::Cue(Cue::Pause));
            }
            let (mut piece, length) = match pieces.last() {
                Some(Piece::Mention(last)) if last.is_by_label() && self.is_afterword(&said, at) => {
                    (Piece::Cue(Cue::Padding), 1)
                }
                _ => self.piece(&said, at, unknown),
            };
            // "Three hours" is neither the third option nor "2 hours".
            if let (Some(Piece::Mention(last)), Piece::Mention(next)) = (pieces.last_mut(), &mut piece) {
                for (place, label) in [(*last, *next), (*next, *last)] {
                    if place.by == By::Place(Wording::Bare) && label.is_by_label() {
                        (last.options, next.options) = (Set::EMPTY, Set::EMPTY);
                    }
                }
            }
            unknown += usize::from(piece == Piece::Cue(Cue::Unknown));
            pieces.push(piece);
            at += length;
        }
        pieces
    }

    /// "The blue one", "the website first".
    fn is_afterword(&self, said: &Terms, at: usize) -> bool {
        said.terms[at].letters == "one" || (said.clause(at) == ["1st"] && self.with_ordinals().is_empty())
    }

    fn with_ordinals(&self) -> Set {
        self.labels.having(|label| label.terms.iter().any(|term| matches!(term.kind, Kind::Ordinal(_))))
    }

    /// Of "2 people", "4 people" and "6 people", "three" may ask for what is not offered.
    fn is_amount_between_labels(&self, said: Kind) -> bool {
        let (Kind::Cardinal(said), Some(first)) = (said, self.labels.0.first()) else { return false };
        let amounts = |test: fn(&f64, &f64) -> bool| {
            self.labels.having(|label| {
                let is_amount =
                    matches!(label.terms.first(), Some(Term { kind: Kind::Cardinal(it), .. }) if test(it, &said));
                is_amount && label.key(1).get(..3) == first.text.key(1).get(..3)
            })
        };
        !amounts(f64::lt).is_empty() && !amounts(f64::gt).is_empty()
    }

    /// "To" and "for" are numbers where nothing else could stand: alone, after "number", or in a list.
    fn restore_numbers(&self, said: &mut Terms) {
        for at in 0..said.len() {
            let Some(value) = misheard_number(said.key(at)) else { continue };
            let opens = match at.checked_sub(1) {
                None => true,
                Some(before) if said.terms[at].opens_clause && said.terms[before].kind != Kind::Word => true,
                Some(before) => GRAMMAR.leading("before_number", &said.keys[before..at]).is_some(),
            };
            let closes = matches!(said.clause(at).get(1).map(String::as_str), None | Some("and" | "or" | "please"));
            let is_marked = matches!(said.previous(at), "number" | "option");
            if opens
                && closes
                && (is_marked || self.labels.having(|label| label.keys.contains(&said.keys[at])).is_empty())
            {
                said.keys[at] = value.to_string();
                said.terms[at].kind = Kind::Cardinal(value);
            }
        }
    }

    /// The reading that takes most words. Of equals: a whole label, a place, a cue, a part of a label.
    fn piece(&self, said: &Terms, at: usize, unknown: usize) -> (Piece, usize) {
        let clause = said.clause(at);
        let cues = CUES.iter().filter_map(|&(rule, cue)| Some((Piece::Cue(cue), GRAMMAR.leading(rule, clause)?)));
        let cue = cues.max_by_key(|&(_, length)| length);
        let places = Places { said, end: at + clause.len(), count: self.labels.0.len(), among: self.among };
        let place = places.at(at);
        let named = self.labels.named(said, at);
        let is_new = cue.is_none() && place.is_none() && unknown < MOST_SOUNDED_WORDS;
        let named = named.or_else(|| is_new.then(|| self.labels.sounded(said, at))?);

        let is_certain = |naming: &Naming| naming.is_whole && naming.likeness == Likeness::Exact;
        let as_piece = |naming: Naming| (Piece::Mention(naming.into()), naming.length);
        let place = place.map(|place| (Piece::Mention(self.place_or_label(said, at, place, named)), place.end - at));
        let readings = [named.map(as_piece), cue, place, named.filter(is_certain).map(as_piece)];
        readings.into_iter().flatten().max_by_key(|&(_, length)| length).unwrap_or((Piece::Cue(Cue::Unknown), 1))
    }

    /// Settles words that are both a place and in a label.
    fn place_or_label(&self, said: &Terms, at: usize, place: Place, named: Option<Naming>) -> Mention {
        let mention = |options| Mention { by: By::Place(place.wording), options, denying: Set::EMPTY };
        let is_ordinal = |at: usize| matches!(said.terms[at].kind, Kind::Ordinal(_));
        let Some(named) = named.filter(|named| at + named.length == place.end && !named.options.is_empty()) else {
            let last = place.end - 1;
            return match place.wording {
                // Among dates or weekdays, "the third" may be a day that is not offered.
                Wording::Bare if is_ordinal(at) && self.with_ordinals().len() == self.labels.0.len() => {
                    mention(Set::EMPTY)
                }
                Wording::Bare if self.is_amount_between_labels(said.terms[at].kind) => mention(Set::EMPTY),
                // "Cái thứ hai" is the second one, and also the Monday one.
                Wording::Marked if said.key(last).starts_with("thứ ") => {
                    mention(place.options | self.labels.having(|label| label.keys.contains(&said.keys[last])))
                }
                _ => mention(place.options),
            };
        };
        let opens_label = self.labels.having(|label| label.key(0) == said.key(at));
        let numbered = self.labels.having(|label| label.terms.iter().any(|term| term.kind != Kind::Word));
        let is_what_differs = named.options == opens_label || numbered.len() == self.labels.0.len();
        let is_label = place.wording == Wording::Bare && named.options.len() == 1 && said.previous(at) != "the";
        if named.is_whole || place.options.is_empty() || (is_label && is_what_differs) {
            named.into()
        } else {
            Mention { by: By::Place(Wording::Bare), ..mention(place.options | named.options) }
        }
    }
}
