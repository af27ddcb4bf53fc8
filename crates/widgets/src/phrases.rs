//! Sentences that ask something of a view. Whether the view has what they name is for the view to say.

use std::sync::LazyLock;

use clark_language::{Grammar, Match, Sentence};

use crate::action::Tongue;
use crate::names;
use crate::state::Order;

/// Both grammars define the rules that [`request`] looks for.
static GRAMMARS: LazyLock<[(Grammar, Tongue); 2]> = LazyLock::new(|| {
    let grammar = |rules| Grammar::new(&["name = _+;", rules, include_str!("grammars/request.grammar")]);
    [
        (grammar(include_str!("grammars/english.grammar")), Tongue::English),
        (grammar(include_str!("grammars/vietnamese.grammar")), Tongue::Vietnamese),
    ]
});

/// Each string holds the words that name a target.
pub(crate) enum Request {
    Select(String),
    Deselect,
    Sort(String, Order),
    Reverse,
    Filter(String),
    Unfilter,
    /// Pages or months, forward or back.
    PagesOn(isize),
    MonthsOn(i32),
    Page(usize),
    LastPage,
    Tick(String),
    /// "Take off milk", which is how a recogniser often writes "tick off milk".
    MisheardTick(String),
    Untick(String),
    /// The item and the column together, since either name may hold a "to".
    Move(String),
    Fold(String),
    Unfold(String),
}

pub(crate) fn read(text: &str) -> Option<(Request, Tongue)> {
    let sentence = Sentence::new(text)?.without_fillers();
    GRAMMARS.iter().find_map(|(grammar, tongue)| Some((request(&grammar.read("request", &sentence)?)?, *tongue)))
}

fn request(found: &Match) -> Option<Request> {
    let name = found.get("name").unwrap_or_default();
    let step = if found.has("back") { -1 } else { 1 };
    Some(match () {
        () if found.has("deselect") => Request::Deselect,
        () if found.has("select") => Request::Select(name),
        () if found.has("sort") && found.has("down") => Request::Sort(name, Order::Descending),
        () if found.has("sort") => Request::Sort(name, Order::Ascending),
        () if found.has("reverse") => Request::Reverse,
        () if found.has("unfilter") => Request::Unfilter,
        () if found.has("filter") => Request::Filter(name),
        () if found.has("turn_page") => Request::PagesOn(step as isize),
        () if found.has("turn_month") => Request::MonthsOn(step),
        () if found.has("page") && names::is_last(&name) => Request::LastPage,
        () if found.has("page") => Request::Page(names::ordinal(&name)?),
        () if found.has("untick") => Request::Untick(name),
        () if found.has("tick") => Request::Tick(name),
        () if found.has("misheard_tick") => Request::MisheardTick(name),
        () if found.has("move") => Request::Move(name),
        () if found.has("fold") => Request::Fold(name),
        () if found.has("unfold") => Request::Unfold(name),
        () => return None,
    })
}
