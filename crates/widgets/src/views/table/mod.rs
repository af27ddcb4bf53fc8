//! Rows to sort, filter, page through and select.

mod draw;
mod order;

use order::{Key, cell, matching};

use super::prelude::*;
use crate::loose::printable;
use crate::state::{Order, Sort};

const MOST_ROWS: usize = 50_000;
const MOST_COLUMNS: usize = 30;
const MOST_FILTER_LETTERS: usize = 200;
const PAGE_ROWS: usize = 10;
/// Of a longer table the model is told only the page on show.
const MOST_DESCRIBED_ROWS: usize = 40;
/// A column's kind is judged by this many of its first cells.
const SAMPLE_ROWS: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Table {
    #[serde(alias = "headers")]
    columns: Vec<Text>,
    rows: Vec<Vec<Text>>,
}

impl Values for Table {
    /// Rows as objects, keyed by column. With no columns given, their keys are the columns.
    fn reshape(fields: &Fields) -> Result<Option<Fields>, Fault> {
        let Some(rows) = fields.get("rows").and_then(Value::as_array) else { return Ok(None) };
        at_most("rows", rows.len(), MOST_ROWS)?;
        if !rows.iter().any(Value::is_object) {
            return Ok(None);
        }
        let given = fields.get("columns").and_then(Value::as_array);
        let mut columns = given.cloned().unwrap_or_default();
        let mut lists = Vec::new();
        for (at, row) in rows.iter().enumerate() {
            let mut cells = Vec::new();
            for (key, value) in row.as_object().into_iter().flatten() {
                let is_it = |column: &Value| column.as_str().is_some_and(|name| name.eq_ignore_ascii_case(key));
                let known = columns.iter().position(|column| column == key).or_else(|| columns.iter().position(is_it));
                if known.is_none() && given.is_some() {
                    return Err(Fault::new(format!("rows[{at}].{}", brief(key)), "there is no such column"));
                }
                let column = known.unwrap_or(columns.len());
                columns.extend(known.is_none().then(|| json!(key)));
                if columns.len() > MOST_COLUMNS {
                    at_most("columns", columns.len(), MOST_COLUMNS)?;
                }
                cells.resize(cells.len().max(column + 1), Value::Null);
                cells[column] = value.clone();
            }
            lists.push(if row.is_object() { cells.into() } else { row.clone() });
        }
        let others =
            fields.iter().filter(|(name, _)| *name != "rows").map(|(name, field)| (name.clone(), field.clone()));
        Ok(Some(others.chain([("columns".to_owned(), columns.into()), ("rows".to_owned(), lists.into())]).collect()))
    }

    fn settle(&mut self) -> Result<(), Fault> {
        let width = self.columns.len();
        require(width > 0, "columns", "a table needs at least one column")?;
        at_most("columns", width, MOST_COLUMNS)?;
        if let Some(at) = self.rows.iter().position(|row| row.len() > width) {
            return Err(Fault::new(
                format!("rows[{at}]"),
                format!("the row has more cells than the {}", count(width, "column")),
            ));
        }
        self.rows.iter_mut().for_each(|row| row.resize(width, Text::default()));
        Ok(())
    }
}

struct Page {
    /// Every row that passes the filter, in order.
    all: Vec<usize>,
    /// Counted from 1.
    number: usize,
    count: usize,
}

impl Page {
    fn rows(&self) -> &[usize] {
        self.all.chunks(PAGE_ROWS).nth(self.number - 1).unwrap_or_default()
    }
}

impl Table {
    fn page(&self, part: &Part) -> Page {
        let all = order::shown(&self.rows, part);
        let count = all.len().div_ceil(PAGE_ROWS).max(1);
        Page { all, number: part.page.min(count - 1) + 1, count }
    }

    fn page_count(&self, part: &Part) -> usize {
        matching(&self.rows, &part.filter).count().div_ceil(PAGE_ROWS).max(1)
    }

    /// Whether most of the column's filled cells are of a kind.
    fn mostly(&self, column: usize, is_kind: fn(&Key) -> bool) -> bool {
        let keys = self.rows.iter().take(SAMPLE_ROWS).map(|row| Key::of(cell(row, column)));
        keys.filter(|key| *key != Key::Empty).map(|key| if is_kind(&key) { 1 } else { -1 }).sum::<i32>() > 0
    }

    fn amount_columns(&self) -> Vec<usize> {
        (0..self.columns.len()).filter(|&column| self.mostly(column, |key| matches!(key, Key::Amount(_)))).collect()
    }

    /// "Price, lowest first", in English and Vietnamese.
    fn sort_words(&self, Sort { column, order }: Sort) -> Option<(String, String)> {
        let name = brief(self.columns.get(column)?);
        let ways = match () {
            () if self.mostly(column, |key| matches!(key, Key::Amount(_))) => ["lowest first", "highest first"],
            () if self.mostly(column, |key| matches!(key, Key::Moment(_))) => ["earliest first", "latest first"],
            () => ["A to Z", "Z to A"],
        };
        let way = usize::from(order == Order::Descending);
        // "Price" reads as a plain word in a sentence; "GDP" and "Price in Oslo" keep their capitals.
        let name = if name.chars().skip(1).any(char::is_uppercase) { name } else { name.to_lowercase() };
        Some((format!("{name}, {}", ways[way]), format!("{name}, {}", ["tăng dần", "giảm dần"][way])))
    }

    fn standing(&self, page: &Page, part: &Part) -> String {
        let mut words = count(page.all.len(), "row");
        if !part.filter.is_empty() {
            words += &format!(" of {} matching “{}”", self.rows.len(), brief(&part.filter));
        }
        if let Some((sort, _)) = part.sort.and_then(|sort| self.sort_words(sort)) {
            words += &format!(", by {sort}");
        }
        words
    }

    fn cells(&self, rows: &[usize]) -> Vec<Vec<String>> {
        let rows = std::iter::once(&self.columns).chain(rows.iter().map(|&at| &self.rows[at]));
        rows.map(|row| row.iter().map(Text::to_string).collect()).collect()
    }

    /// The ends of the first column of amounts that is not the rows' names.
    fn range(&self, part: &Part) -> Option<String> {
        let amounts = self.amount_columns();
        let column = part
            .sort
            .map(|sort| sort.column)
            .into_iter()
            .chain(amounts.clone())
            .find(|at| *at > 0 && amounts.contains(at))?;
        let rising =
            order::shown(&self.rows, &Part { sort: Some(Sort { column, order: Order::Ascending }), ..part.clone() });
        let mut rows =
            rising.iter().map(|&at| &self.rows[at]).filter(|row| matches!(Key::of(cell(row, column)), Key::Amount(_)));
        let [low, high] = [rows.next()?, rows.next_back()?]
            .map(|row| format!("{} for {}", brief(cell(row, column)), brief(cell(row, 0))));
        Some(format!("{} runs from {low} to {high}.", brief(&self.columns[column])))
    }
}

impl Sheet for Table {
    fn records(&self, part: &Part) -> Vec<Vec<String>> {
        self.cells(&self.page(part).all)
    }
}

impl Widget for Table {
    fn text(&self, part: &Part, _: Timestamp) -> String {
        let page = self.page(part);
        let grid = aligned(self.cells(page.rows()), &self.amount_columns());
        let marks = std::iter::once("  ").chain(page.rows().iter().map(|&at| pointer(part.selected, at)));
        let grid = lines(marks.zip(grid.split('\n')).map(|(mark, line)| format!("{mark}{line}")));
        let place = if page.count > 1 { format!("; page {} of {}", page.number, page.count) } else { String::new() };
        format!("{grid}\n{}{place}", self.standing(&page, part))
    }

    fn summary(&self, part: &Part, _: Timestamp) -> String {
        let page = self.page(part);
        let standing = self.standing(&page, part);
        match self.range(part) {
            Some(range) => format!("{standing}. {range}"),
            None if page.all.is_empty() => format!("{standing}."),
            None => format!("{standing}: {}.", some_of(page.all.iter().map(|&at| cell(&self.rows[at], 0)))),
        }
    }

    fn html(&self, part: &Part, canvas: &Canvas) -> Markup {
        self.draw(part, canvas)
    }

    fn values(&self, part: &Part) -> Value {
        let page = self.page(part);
        let rows = if page.all.len() <= MOST_DESCRIBED_ROWS { &page.all } else { page.rows() };
        json!({ "columns": self.columns, "rows": rows.iter().map(|&at| &self.rows[at]).collect::<Vec<_>>() })
    }

    fn is_abridged(&self, part: &Part) -> bool {
        self.rows.len() > MOST_DESCRIBED_ROWS || matching(&self.rows, &part.filter).count() < self.rows.len()
    }

    fn status(&self, part: &Part, _: Timestamp) -> Option<String> {
        let page = self.page(part);
        Some(format!(
            "{}; page {} of {}, {PAGE_ROWS} rows a page.",
            self.standing(&page, part),
            page.number,
            page.count
        ))
    }

    fn choices(&self, part: &Part) -> Vec<Choice<'_>> {
        self.page(part).rows().iter().map(|&at| (at, cell(&self.rows[at], 0))).collect()
    }

    fn selection(&self, item: usize, _: &Part) -> Option<Value> {
        Some(self.columns.iter().zip(self.rows.get(item)?).map(|(name, cell)| (name.to_string(), json(cell))).collect())
    }

    fn sheet(&self) -> Option<&dyn Sheet> {
        Some(self)
    }

    fn act(&self, part: &mut Part, verb: &Verb) -> Result<Done, ActionError> {
        match *verb {
            Verb::Sort { column, order } => {
                let (english, vietnamese) = self.sort_words(Sort { column, order }).ok_or(ActionError::Missing)?;
                (part.sort, part.page) = (Some(Sort { column, order }), 0);
                Ok(Done::Changed(format!("Sorted by {english}."), format!("Đã sắp xếp theo {vietnamese}.")))
            }
            Verb::Filter { ref text } if text.chars().count() > MOST_FILTER_LETTERS => {
                Err(ActionError::LongFilter(MOST_FILTER_LETTERS))
            }
            Verb::Filter { ref text } => {
                (part.filter, part.page) = (printable(text), 0);
                let kept: Vec<usize> = matching(&self.rows, &part.filter).collect();
                part.selected = part.selected.filter(|row| kept.contains(row));
                let (rows, name) = (count(kept.len(), "row"), brief(&part.filter));
                Ok(match name.as_str() {
                    "" => Done::Changed(format!("Showing all {rows}."), "Đã bỏ lọc.".to_owned()),
                    _ => Done::Changed(
                        format!("{rows} with {name}."),
                        format!("Có {} dòng khớp với {name}.", kept.len()),
                    ),
                })
            }
            Verb::Page { page } => {
                let pages = self.page_count(part);
                part.page = page.checked_sub(1).filter(|&page| page < pages).ok_or(ActionError::NoSuchPage(pages))?;
                Ok(Done::Changed(format!("Page {page} of {pages}."), format!("Trang {page} trên {pages}.")))
            }
            _ => Err(ActionError::NotOffered),
        }
    }

    fn understand(&self, part: &Part, request: &Request) -> Option<Verb> {
        let is_paged = self.rows.len() > PAGE_ROWS;
        Some(match *request {
            Request::Sort(ref said, order) => {
                let columns: Vec<Choice> = self.columns.iter().map(|name| &**name).enumerate().collect();
                Verb::Sort { column: Names::new(&columns).find(said)?, order }
            }
            Request::Reverse => {
                let Sort { column, order } = part.sort?;
                Verb::Sort {
                    column,
                    order: if order == Order::Ascending { Order::Descending } else { Order::Ascending },
                }
            }
            // Words that no row holds are a condition ("price under ten"), which is for the model.
            Request::Filter(ref said) => {
                let text = said.strip_prefix("the ").unwrap_or(said).to_owned();
                matching(&self.rows, &text).next().map(|_| Verb::Filter { text })?
            }
            Request::Unfilter if !part.filter.is_empty() => Verb::Filter { text: String::new() },
            Request::PagesOn(step) if is_paged => {
                Verb::Page { page: part.page.saturating_add(1).saturating_add_signed(step) }
            }
            Request::Page(page) if is_paged => Verb::Page { page },
            Request::LastPage if is_paged => Verb::Page { page: self.page_count(part) },
            _ => return None,
        })
    }
}
