//! Which rows show, and in what order.

use std::cmp::Ordering;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use crate::figures::quantity;
use crate::loose::Text;
use crate::state::{Order, Part};

/// What a cell sorts by. In a mixed column, kinds come in this order.
#[derive(PartialEq, PartialOrd)]
pub(super) enum Key {
    Amount(f64),
    Moment(Timestamp),
    Words(String),
    Empty,
}

impl Key {
    pub fn of(cell: &str) -> Self {
        let cell = cell.trim();
        if matches!(cell, "" | "-" | "–" | "—" | "n/a" | "N/A") {
            return Self::Empty;
        }
        let known = quantity(cell).map(Self::Amount).or_else(|| moment(cell).map(Self::Moment));
        known.unwrap_or_else(|| Self::Words(folded(cell)))
    }

    fn compare(&self, other: &Self, order: Order) -> Ordering {
        let rising = self.partial_cmp(other).unwrap_or(Ordering::Equal);
        let is_same_kind = std::mem::discriminant(self) == std::mem::discriminant(other);
        if order == Order::Descending && is_same_kind { rising.reverse() } else { rising }
    }
}

fn moment(cell: &str) -> Option<Timestamp> {
    if cell.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    let local = || Offset::UTC.to_timestamp(cell.parse::<DateTime>().ok()?).ok();
    cell.contains(':').then(|| cell.parse().ok()).flatten().or_else(local)
}

/// Without case or marks, so that "Éclair" sorts among the Es and "pho" finds "Phở".
fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    clark_language::fold(text)
}

pub(super) fn cell(row: &[Text], column: usize) -> &str {
    row.get(column).map_or("", |cell| cell)
}

/// The rows that hold every word of the filter.
pub(super) fn matching<'a>(rows: &'a [Vec<Text>], filter: &str) -> impl Iterator<Item = usize> + use<'a> {
    let words: Vec<String> = filter.split_whitespace().map(folded).collect();
    (0..rows.len()).filter(move |&at| words.iter().all(|word| rows[at].iter().any(|cell| folded(cell).contains(word))))
}

pub(super) fn shown(rows: &[Vec<Text>], part: &Part) -> Vec<usize> {
    let kept = matching(rows, &part.filter);
    let Some(sort) = part.sort else { return kept.collect() };
    let mut keyed: Vec<(Key, usize)> = kept.map(|at| (Key::of(cell(&rows[at], sort.column)), at)).collect();
    keyed.sort_by(|a, b| a.0.compare(&b.0, sort.order));
    keyed.into_iter().map(|(_, at)| at).collect()
}
