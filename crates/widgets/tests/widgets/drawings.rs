//! What is drawn, above all from awkward data.

use clark_widgets::Mode;
use serde_json::json;

use crate::Shown;
use crate::properties::check_everything;

fn between<'a>(html: &'a str, start: &str, end: char) -> Vec<&'a str> {
    html.split(start).skip(1).map(|rest| rest.split(end).next().unwrap()).collect()
}

#[test]
fn awkward_numbers_make_sound_charts() {
    let rows =
        [json!([]), json!([null]), json!([5]), json!([0, 0]), json!([7, 7, 7]), json!([-3, -9]), json!([1, null, -1])];
    let extremes =
        [json!([1e100, -1e100]), json!([1e-300, 2e-300]), json!([1e18, 1.000000000000001e18]), json!([1e-9, 3e-9])];
    for values in rows.iter().chain(&extremes) {
        let x = vec![1; values.as_array().unwrap().len()];
        check_everything(&Shown::new("chart", json!({"kind": "scatter", "series": [{"x": x, "values": values}]})));
        for kind in ["line", "bar", "area", "donut"]
            .into_iter()
            .filter(|&kind| kind != "donut" || !values.to_string().contains('-'))
        {
            check_everything(&Shown::new("chart", json!({"kind": kind, "series": [{"values": values}]})));
        }
    }
}

#[test]
fn axes_end_on_round_numbers() {
    for (kind, values, ticks) in [
        ("bar", json!([12, 94]), "0 20 40 60 80 100"),
        ("line", json!([0.1, 0.3]), "0.1 0.15 0.2 0.25 0.3"),
        ("area", json!([-12_000, 31_000]), "-20k -10k 0 10k 20k 30k 40k"),
    ] {
        let html = Shown::new("chart", json!({"kind": kind, "values": values})).html();
        let labels = between(&html, "class=\"v-up\"", '<').into_iter().map(|tag| tag.split_once('>').unwrap().1);
        assert_eq!(labels.collect::<Vec<_>>().join(" "), ticks);
    }
}

#[test]
fn empty_views_say_so() {
    for (name, list) in [
        ("details", "items"),
        ("metrics", "items"),
        ("checklist", "items"),
        ("progress", "items"),
        ("timeline", "events"),
        ("board", "columns"),
        ("tree", "nodes"),
        ("diagram", "edges"),
        ("map", "points"),
    ] {
        let shown = Shown::new(name, json!({list: []}));
        check_everything(&shown);
        assert!(shown.html().contains("v-empty"), "{name}");
    }
}

#[test]
fn diagrams_take_cycles_loops_repeats_and_many_paths() {
    let ladder: Vec<_> = (0..29).flat_map(|at| [json!([at, at + 1]), json!([at, at + 2])]).collect();
    for (edges, boxes) in [
        (json!([["a", "a", "again"]]), 1),
        (json!([["a", "b"], ["b", "c"], ["c", "a", "retry"]]), 3),
        (json!([["a", "b", "x"], ["a", "b", "y"], ["b", "a"], ["c", "d"]]), 4),
        (json!(ladder), 31),
    ] {
        let shown = Shown::new("diagram", json!({"edges": edges}));
        check_everything(&shown);
        assert_eq!(shown.html().matches("v-step").count(), boxes, "{edges}");
    }
}

#[test]
fn a_map_crosses_the_antimeridian_the_short_way() {
    let html = Shown::new("map", json!({"points": [["West", -17, 179], ["East", -17, -179]]})).html();
    assert_eq!(between(&html, "class=\"v-pin\" x=\"", '%'), ["15.00", "85.00"]);
    assert!(html.contains(">180°<") && html.contains(">50 km<"), "{html}");
    for points in
        [json!([["Pole", 90, 0]]), json!([["N", 90, 180], ["S", -90, -180]]), json!([["A", 0, 0], ["A", 0, 0]])]
    {
        check_everything(&Shown::new("map", json!({"points": points})));
    }
}

#[test]
fn tiles_come_only_from_the_given_source_and_never_in_an_export() {
    let map = Shown::new("map", json!({"points": [["Greenwich", 51.4779, -0.0015]]}));
    let tiles = Some("https://tiles.example/{z}/{x}/{y}.png");
    let html = map.draw(Mode::Live, tiles);
    assert!(between(&html, "href=\"", '"').contains(&"https://tiles.example/15/16383/10900.png"), "{html}");
    assert!(!map.html().contains("href") && !map.draw(Mode::Static, tiles).contains("href"));
}

#[test]
fn code_is_coloured_until_it_is_large() {
    let html = |lines: usize| {
        Shown::new("code", json!({"language": "Rust", "code": "let x = \"<b>\";\n".repeat(lines)})).html()
    };
    assert!(html(1).contains(r#"<span class="v-keyword">let</span>"#));
    assert!(!html(2000).contains("v-keyword"));
}

#[test]
fn a_diff_shows_changes_with_a_little_context() {
    let diff = Shown::new("diff", json!({"before": "1\n2\n3\n4\n5\nadd 80 g", "after": "1\n2\n3\n4\n5\nadd 90 g"}));
    assert_eq!(diff.text(), "  ⋯\n  3\n  4\n  5\n- add 80 g\n+ add 90 g");
    assert!(diff.html().contains("add <mark>90</mark> g"));
    let patch = Shown::new("diff", json!({"patch": "--- a\n+++ b\n@@ -1,2 +1 @@\n--- a comment\n kept"}));
    assert_eq!(patch.summary(), "0 lines added and 1 removed.");
}
