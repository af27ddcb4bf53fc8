//! Small helpers for text that is printed or spoken.

use std::fmt::Display;

/// At most `most` bytes, with an ellipsis where it was cut.
pub(crate) fn clip(text: &str, most: usize) -> String {
    if text.len() <= most {
        return text.to_owned();
    }
    format!("{}…", text[..text.floor_char_boundary(most.saturating_sub('…'.len_utf8()))].trim_end())
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Short enough to be one name in a spoken sentence.
pub(crate) fn brief(text: &str) -> String {
    clip(one_line(text).trim_end_matches('.'), 60)
}

/// "1 row", "1,200 rows".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", crate::figures::figure(number as f64), if number == 1 { "" } else { "s" })
}

/// "Milk, eggs, bread and 2 more".
pub(crate) fn some_of(names: impl IntoIterator<Item = impl Display>) -> String {
    listed(names, "and", "more")
}

pub(crate) fn some_of_in_vietnamese(names: impl IntoIterator<Item = impl Display>) -> String {
    listed(names, "và", "mục khác")
}

fn listed(names: impl IntoIterator<Item = impl Display>, and: &str, more: &str) -> String {
    let mut names = names.into_iter();
    let mut said: Vec<String> = names.by_ref().take(3).map(|name| brief(&name.to_string())).collect();
    // One more name takes no longer to say than "1 more".
    said.extend(names.next().map(|fourth| match names.count() {
        0 => brief(&fourth.to_string()),
        rest => format!("{} {more}", rest + 1),
    }));
    clark_language::say_list(&said, and)
}

/// "Wind: 14 knots. Tide: high." for the first few pairs.
pub(crate) fn readings(pairs: impl Iterator<Item = (impl Display, impl Display)>) -> String {
    let said =
        pairs.take(3).map(|(name, value)| format!("{}: {}. ", brief(&name.to_string()), brief(&value.to_string())));
    said.collect()
}

/// The sentence about a list, or that the list is empty.
pub(crate) fn unless_empty<T>(items: &[T], sentence: String) -> String {
    if items.is_empty() { "There is nothing in it.".to_owned() } else { sentence }
}

pub(crate) fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().collect::<Vec<_>>().join("\n")
}

/// "Milk (oat)".
pub(crate) fn noted(text: &str, note: Option<&str>) -> String {
    one_line(&note.map_or_else(|| text.to_owned(), |note| format!("{text} ({note})")))
}

/// Marks the selected line of a text form.
pub(crate) fn pointer(selected: Option<usize>, item: usize) -> &'static str {
    if selected == Some(item) { "> " } else { "  " }
}

/// Rows in columns. Those that `right` names are set flush right.
pub(crate) fn aligned(rows: impl IntoIterator<Item = Vec<String>>, right: &[usize]) -> String {
    /// Past this a cell juts out, so that one long cell does not pad every row.
    const WIDEST: usize = 48;
    let flat = |row: Vec<String>| row.iter().map(|cell| cell.replace(['\n', '\t'], " ")).collect();
    let rows: Vec<Vec<String>> = rows.into_iter().map(flat).collect();
    let width = |column| rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.chars().count()).max();
    let widths: Vec<usize> = (0..).map_while(width).map(|width| width.min(WIDEST)).collect();
    lines(rows.iter().map(|row| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            if right.contains(&column) { format!("{cell:>width$}  ") } else { format!("{cell:<width$}  ") }
        });
        cells.collect::<String>().trim_end().to_owned()
    }))
}

/// A bar of text for a share from 0 to 1.
pub(crate) fn bar(share: f64) -> String {
    "█".repeat((share.clamp(0.0, 1.0) * 24.0).round() as usize)
}
