//! Sorting, filtering, paging and export.

use clark_widgets::{ActionError, Mode};
use serde_json::json;

use crate::Shown;

fn column(cells: &[&str]) -> Shown {
    Shown::new("table", json!({"columns": ["A"], "rows": cells.iter().map(|cell| [cell]).collect::<Vec<_>>()}))
}

fn sorted(cells: &[&str], order: &str) -> Vec<String> {
    let mut table = column(cells);
    table.click(json!({"do": "sort", "column": 0, "order": order})).unwrap();
    table.described().unwrap()["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row[0].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn cells_sort_by_value_with_empties_last() {
    for rising in [
        &["-3", "0.5", "9", "10", "1e3"][..],
        &["($40)", "-$5", "$.99", "$30", "$1,200.50", "$2k", "$1.5M"],
        &["−4%", "9%", "10.5%", "100%"],
        &["900 ₫", "45.000 ₫", "1.200.000 ₫"],
        &["3,5 €", "12 €", "1.200,50 €"],
        &["900 KB", "80 MB", "1.2 GB"],
        &["2030-12-31", "2031-01-01T23:00+09:00", "2031-01-01T15:00Z", "2031-02-01"],
        &["apple", "Banana", "Đào", "Éclair", "fig"],
    ] {
        let falling: Vec<&str> = rising.iter().rev().copied().collect();
        assert_eq!(sorted(&[&[""], &falling[..]].concat(), "ascending"), [rising, &[""]].concat());
        assert_eq!(sorted(&[&[""], rising].concat(), "descending"), [&falling[..], &[""]].concat());
    }
    assert_eq!(sorted(&["a", "B", "A", "b"], "descending"), ["B", "b", "a", "A"]);
}

#[test]
fn a_click_and_a_sentence_sort_to_the_same_state() {
    let (mut clicked, mut told) = (Shown::sample("table"), Shown::sample("table"));
    for sentence in ["Sort by price.", "Sort it by price, highest first."] {
        let header = clicked.offered().into_iter().find(|action| action["column"] == 2).unwrap();
        assert_eq!(clicked.click(header).ok(), told.hear(sentence));
        assert_eq!(clicked.state, told.state);
    }
    assert!(clicked.html().contains(r#"aria-sort="descending""#));
}

#[test]
fn a_selection_follows_its_row_until_a_filter_hides_it() {
    let mut table = Shown::sample("table");
    table.hear("select the third row").unwrap();
    table.hear("sort by price").unwrap();
    assert!(table.describe().starts_with(r#"Selected: {"Tea":"Low Tide","Kind":"Green""#), "{}", table.describe());
    table.click(json!({"do": "filter", "text": "OOLONG stair"})).unwrap();
    assert!(!table.describe().contains("Selected") && table.describe().contains("Only PART"));
    assert_eq!(
        table.text(),
        "  Tea           Kind    Price  Steep  In stock\n  Spiral Stair  Oolong  $8.20  4 min        26\n\
         1 row of 14 matching “OOLONG stair”, by price, lowest first"
    );
}

#[test]
fn a_long_table_shows_a_page_and_exports_every_row() {
    let rows: Vec<_> = (0..10_000).map(|at| json!([format!("row{at}"), at])).collect();
    let mut table = Shown::new("table", json!({"columns": ["Name", "Size"], "rows": rows}));
    table.hear("sort by size descending").unwrap();
    assert_eq!(table.hear("go to the last page").unwrap(), "Page 1000 of 1000.");
    assert_eq!(table.click(json!({"do": "page", "page": 1001})), Err(ActionError::NoSuchPage(1000)));
    assert_eq!(table.html().matches("<tr").count(), 11);
    assert!(table.describe().contains("Only PART") && table.describe().contains("row0"));
    assert_eq!(table.draw(Mode::Static, None).matches("<tr").count(), 10_001);
    assert!(table.csv().starts_with("\"Name\",\"Size\"\r\n\"row9999\",9999\r\n"));
    assert_eq!(table.csv().lines().count(), 10_001);
}

#[test]
fn an_export_holds_no_live_formula() {
    for formula in
        ["=1+1", "+A1", "-1+A1", "@SUM(A1)", "\tx", "  =1", "\n=1", "＝1", "＋1", "－A1", "＠x", "\u{feff}=1", "-inf"]
    {
        let table = Shown::new("table", json!({"columns": [formula], "rows": [[formula]]}));
        assert_eq!(table.csv(), format!("\"'{formula}\"\r\n").repeat(2));
        let chart = Shown::new("chart", json!({"kind": "bar", "labels": [formula], "series": [[formula, [-2.5]]]}));
        assert_eq!(chart.csv(), format!("\"Label\",\"'{formula}\"\r\n\"'{formula}\",-2.5\r\n"));
    }
    assert_eq!(
        column(&["\r=1", "a;=1", "-3", "-$1,200.50"]).csv(),
        "\"A\"\r\n\"'=1\"\r\n\"a;=1\"\r\n-3\r\n\"-$1,200.50\"\r\n"
    );
}
