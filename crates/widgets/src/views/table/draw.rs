//! A table as HTML.

use super::{MOST_FILTER_LETTERS, PAGE_ROWS, Page, Table};
use crate::canvas::select;
use crate::state::Order;
use crate::views::prelude::*;

/// A table this short is read faster than it is filtered.
const MOST_ROWS_WITHOUT_FILTER: usize = 8;

impl Table {
    pub(super) fn draw(&self, part: &Part, canvas: &Canvas) -> Markup {
        let page = self.page(part);
        let rows = if canvas.is_live() { page.rows() } else { &page.all };
        let amounts = self.amount_columns();
        let has_tools = self.rows.len() > MOST_ROWS_WITHOUT_FILTER || !part.filter.is_empty();
        html! {
            @if has_tools { (self.draw_tools(&page, part, canvas)) }
            div.v-scroll {
                table {
                    thead {
                        tr {
                            @for column in 0..self.columns.len() { (self.draw_header(column, &amounts, part, canvas)) }
                        }
                    }
                    tbody {
                        @for &at in rows {
                            tr.v-on[part.selected == Some(at)] data-action=[canvas.action(select(part, at))] {
                                @for (column, cell) in self.rows[at].iter().enumerate() {
                                    td.v-amount[amounts.contains(&column)].v-prose[cell.len() > 28] {
                                        // The whole row takes a click; the keyboard needs a button.
                                        @if column == 0 && canvas.is_live() {
                                            (canvas.choice("v-row", part, at, html! { (cell) }))
                                        } @else {
                                            (cell)
                                        }
                                    }
                                }
                            }
                        }
                    }
                }
            }
            (when_empty(rows, if part.filter.is_empty() { "No rows" } else { "No rows match" }))
        }
    }

    fn draw_header(&self, column: usize, amounts: &[usize], part: &Part, canvas: &Canvas) -> Markup {
        let (sorted, order) = match part.sort.filter(|sort| sort.column == column).map(|sort| sort.order) {
            Some(Order::Ascending) => (Some("ascending"), Order::Descending),
            Some(Order::Descending) => (Some("descending"), Order::Ascending),
            None => (None, Order::Ascending),
        };
        let label = html! { (self.columns[column]) span.v-chevron {} };
        html! {
            th.v-amount[amounts.contains(&column)] scope="col" aria-sort=[sorted] {
                @if let Some(action) = canvas.action(Verb::Sort { column, order }) {
                    button type="button" id=(canvas.id(format!("sort-{column}"))) data-action=(action) { (label) }
                } @else {
                    span { (label) }
                }
            }
        }
    }

    fn draw_tools(&self, page: &Page, part: &Part, canvas: &Canvas) -> Markup {
        let turn = |to: usize| (1..=page.count).contains(&to).then_some(Verb::Page { page: to });
        let is_paged = canvas.is_live() && page.count > 1;
        let first = (page.number - 1) * PAGE_ROWS;
        html! {
            div.v-tools {
                @if let Some(action) = canvas.action(Verb::Filter { text: String::new() }) {
                    input.field type="search" id=(canvas.id("filter")) placeholder="Filter" aria-label="Filter the rows"
                        autocomplete="off" maxlength=(MOST_FILTER_LETTERS) value=(part.filter) data-action=(action)
                            data-value="text";
                } @else if !part.filter.is_empty() {
                    span { "Filtered by “" (part.filter) "”" }
                }
                span.v-range {
                    @if is_paged {
                        (figure(first as f64 + 1.0)) "–" (figure((first + page.rows().len()) as f64))
                        " of " (figure(page.all.len() as f64))
                    } @else {
                        (count(page.all.len(), "row"))
                    }
                }
                @if is_paged { (canvas.stepper("page", turn(page.number - 1), turn(page.number + 1))) }
            }
        }
    }
}
