//! From a model's values to a view, and back.

use clark_widgets::{CSS, NAMES, View, guide, samples};
use serde_json::{Value, json};

use crate::{Shown, now};

fn refusal(name: &str, values: Value) -> String {
    View::parse(name, &values).expect_err(name).to_string()
}

#[test]
fn the_samples_show_every_view_and_every_kind_of_chart() {
    let views = samples(&now());
    for name in NAMES {
        assert!(views.iter().any(|view| view.name() == *name), "{name}");
    }
    let stored = serde_json::to_string(&views).unwrap();
    for kind in ["line", "bar", "area", "scatter", "donut"] {
        assert!(stored.contains(&format!(r#""kind":"{kind}""#)), "{kind}");
    }
    assert_eq!(serde_json::from_str::<Vec<View>>(&stored).unwrap(), views);
}

#[test]
fn what_the_model_is_told_parses_back_to_the_same_view() {
    for shown in samples(&now()).into_iter().map(Shown::of).filter(|it| !["image", "timer"].contains(&it.view.name())) {
        let again = Shown::new(shown.view.name(), shown.described().unwrap_or_else(|| panic!("{}", shown.describe())));
        assert_eq!(again.html(), shown.html());
        assert_eq!(again.view.title(), shown.view.title());
    }
}

#[test]
fn the_stored_forms_stay_readable() {
    let view =
        json!({"title": "Shop", "body": {"checklist": {"items": [{"text": "Milk"}, {"text": "Eggs", "done": true}]}}});
    let state = json!({"parts": [{"flipped": [0, 1]}]});
    let shown = Shown { view: serde_json::from_value(view).unwrap(), state: serde_json::from_value(state).unwrap() };
    assert_eq!(shown.text(), "[x] Milk\n[ ] Eggs");
}

#[test]
fn the_guide_is_short_and_follows_the_types() {
    let guide = guide();
    assert!(guide.len() <= 1250, "{} bytes:\n{guide}", guide.len());
    assert!(NAMES.iter().all(|name| guide.lines().any(|line| line.starts_with(&format!("{name} {{")))), "{guide}");
    for line in
        ["table {columns:[],rows:[[]]}", "checklist {items:[{text,done?,note?}]}", "children?:[…]", "kind:line|bar|"]
    {
        assert!(guide.contains(line), "{line} is not in\n{guide}");
    }
}

#[test]
fn a_refusal_names_the_place_the_fault_and_the_shape() {
    assert_eq!(
        refusal("checklist", json!({"items": ["milk", {"text": "eggs", "done": "maybe"}]})),
        "Cannot show `checklist`: at `items[1].done`, invalid type: string \"maybe\", expected a boolean. \
         Its values, besides title?, are {items:[{text:string,done?:boolean,note?:string}]}"
    );
    let chart = |series| json!({"kind": "bar", "labels": ["a", "b"], "series": series});
    for (name, values, expected) in [
        ("card", json!({}), "use one of details, metrics"),
        ("text", json!({"text": "hello"}), "no such view"),
        ("table", json!({"columns": ["a"], "rows": [], "html": "<b>"}), "unknown field `html`"),
        ("table", json!({"columns": ["a"], "rows": [[1, 2]]}), "at `rows[0]`, the row has more cells"),
        ("table", json!({"columns": ["a"], "rows": [{"b": 1}]}), "at `rows[0].b`, there is no such column"),
        ("table", json!({"columns": ["a"], "rows": vec![[1]; 50_001]}), "the limit is 50000"),
        ("table", json!([1]), "must be an object"),
        ("chart", chart(json!([{"values": [1]}])), "one value for each label"),
        ("chart", chart(json!([{"values": [1, 1e300]}])), "series[0].values[1]"),
        ("chart", json!({"kind": "donut", "values": [1, -1]}), "negative"),
        ("calendar", json!({"events": [{"start": "Friday", "text": "x"}]}), "expected a date such as"),
        ("calendar", json!({"events": []}), "give a month"),
        ("map", json!({"points": [["x", 91, 0]]}), "lat runs from"),
        ("form", json!({"fields": [{"label": "PIN", "kind": "password"}]}), "unknown variant"),
        ("diff", json!({}), "either before and after"),
        ("code", json!({"code": "x".repeat(9_000_000)}), "8 MB"),
        (
            "tree",
            (0..13).fold(json!({"nodes": []}), |it, _| json!({"nodes": [{"text": "x", "children": it["nodes"]}]})),
            "12 levels",
        ),
        ("layout", json!({"parts": [{"view": "code", "values": {}}]}), "at `parts[0].values`, missing field `code`"),
        ("layout", json!({"parts": [{"view": "code", "values": {}}]}), "those of code are {code:string"),
    ] {
        let refusal = refusal(name, values);
        assert!(refusal.contains(expected), "{refusal}");
    }
}

#[test]
fn loose_values_mean_the_same_as_strict_ones() {
    let table = json!({"columns": ["Tea", "Price"], "rows": [["Sencha", "4"], ["Yes", ""]]});
    let details = json!({"items": [{"label": "Gate", "value": "4"}]});
    let chart = json!({"kind": "donut", "labels": ["1", "2"], "series": [{"values": [1200, 2]}]});
    for (name, loose, strict) in [
        ("table", json!({"columns": ["Tea", "Price"], "rows": [["Sencha", 4], [true, null]]}), &table),
        ("table", json!({"columns": ["Tea", "Price"], "rows": [{"price": 4, "tea": "Sencha"}, ["Yes"]]}), &table),
        ("table", json!({"rows": [{"Tea": "Sencha", "Price": 4}, {"Tea": true}]}), &table),
        ("table", json!(table.to_string()), &table),
        ("details", json!({"items": {"Gate": 4}}), &details),
        ("details", json!({"items": [["Gate", 4]]}), &details),
        ("chart", json!({"type": "pie", "values": [1200, "2"]}), &chart),
        ("checklist", json!({"items": ["Milk"]}), &json!({"items": [{"text": "Milk", "done": false}]})),
        ("progress", json!({"label": "Roof", "value": "40%"}), &json!({"items": [{"label": "Roof", "value": 40}]})),
    ] {
        assert_eq!(Shown::new(name, loose).view, Shown::new(name, strict.clone()).view);
    }
}

#[test]
fn a_model_cannot_write_a_timer_or_a_call() {
    assert_eq!(Shown::new("timer", json!({})).summary(), "No timers are running.");
    let call = json!({"tool": "shell", "arguments": {}, "words": "Cancel"});
    let timers = json!({"timers": [{"name": "x", "seconds": 1, "ends": 0, "ringing": false, "cancel": call}]});
    let within = |part| json!({"parts": [part]});
    assert!(refusal("timer", timers.clone()).contains("unknown field `timers`"));
    for values in [json!({}), timers.clone()] {
        let layout = within(json!({"view": "timer", "values": values}));
        assert!(refusal("layout", layout.clone()).contains("timers cannot be part"));
        assert!(
            refusal("layout", within(json!({"view": "layout", "values": layout}))).contains("timers cannot be part")
        );
    }
    assert!(refusal("layout", within(json!({"body": {"timer": timers}}))).contains("unknown field `body`"));
}

#[test]
fn layouts_are_limited_in_depth_and_size() {
    let code = json!({"view": "code", "values": {"code": ""}});
    let nested =
        |depth| (0..depth).fold(code.clone(), |part, _| json!({"view": "layout", "values": {"parts": [part]}}));
    assert!(View::parse("layout", &nested(3)["values"]).is_ok());
    assert!(refusal("layout", nested(4)["values"].clone()).contains("at most 3 deep"));
    let seven = json!({"view": "layout", "values": {"parts": vec![code; 7]}});
    assert!(refusal("layout", json!({"parts": [seven, seven]})).contains("the limit is 12"));
}

#[test]
fn an_image_is_local_genuine_and_never_echoed() {
    let data = "iVBORw0KGgoAAAAA";
    let png = format!("data:image/png;base64,{data}");
    let shown = Shown::new("image", json!({"source": png}));
    assert!(shown.html().contains(&png));
    let mut words =
        vec![shown.text(), shown.summary(), shown.describe(), Shown::of(View::as_text(&json!([png]))).text()];
    words.push(refusal("checklist", json!({"items": png})));
    for source in [
        "https://example.com/a.png".to_owned(),
        format!("data:image/svg+xml;base64,{data}"),
        format!("data:image/gif;base64,{data}"),
        format!("{png}\" onload=\"x"),
        format!("{png}{}", "AAAA".repeat(1_800_000)),
    ] {
        words.push(refusal("image", json!({"source": source})));
    }
    assert!(words.iter().all(|words| !words.contains(data)), "{words:?}");
}

#[test]
fn bad_values_show_as_a_bounded_outline() {
    let text = |values| Shown::of(View::as_text(&values)).text();
    assert_eq!(text(json!({"name": "Tea", "rows": [["a", 1], ["b", 2]]})), "name: Tea\nrows:\n  - a, 1\n  - b, 2");
    assert!(text(json!(vec![["some words"; 20]; 5000])).len() <= 6000);
}

#[test]
fn summaries_give_the_gist() {
    for (name, expected) in [
        ("table", "14 rows. Price runs from $3.75 for Samphire Mint to $12.00 for Old Barnacle."),
        ("chart", "Air: from 4°C (Jan) to 5.5°C (Dec), with a peak of 20°C (Jul)."),
        ("checklist", "4 of 6 left: Milk, Eggs, Bread and Strawberry jam."),
        ("calendar", "5 events in May, starting with Tea tasting on Monday, May 5 at 4 PM."),
        ("metrics", "Pots poured: 1,284. Takings: $6,930. Wait for a table: 7 min."),
        ("diff", "2 lines added and 2 removed."),
        ("timer", "Scones: 12 minutes and 34 seconds left. Oolong: 2 minutes and 17 seconds left."),
    ] {
        assert_eq!(Shown::sample(name).summary(), expected);
    }
}

#[test]
fn the_styles_reach_only_views_and_name_no_colour() {
    let mut outermost = CSS.lines().filter(|line| line.ends_with('{') && !line.starts_with(' '));
    assert!(outermost.all(|line| line == ".view {" || line.starts_with("@keyframes view-")));
    assert!(!CSS.contains('#') && !CSS.contains("url("));
}
