//! The list of views.

use serde::{Deserialize, Serialize};

use crate::composition::{Layout, Outline};
use crate::reading::{Fault, Fields, read};
use crate::shape::{Detail, shape};
use crate::views::plain::Plain;
use crate::views::timer::{NoValues, Timers};
use crate::views::*;
use crate::widget::Widget;

pub(crate) enum Content<'a> {
    Widget(&'a dyn Widget),
    Layout(&'a Layout),
}

/// The kinds written out here are not read straight from a model's values, so they stand outside the list.
macro_rules! catalog {
    ($($name:literal => $kind:ident($values:ty),)*) => {
        /// The views that a model may ask for.
        pub const NAMES: &[&str] = &[$($name,)* "timer", "layout"];

        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub(crate) enum Body {
            $($kind($values),)*
            Timer(Timers),
            Layout(Layout),
            Text(Plain),
            List(list::List),
            Weather(weather::Forecast),
        }

        impl Body {
            pub fn read(name: &str, fields: &Fields) -> Result<Self, Fault> {
                match name {
                    $($name => read(fields).map(Self::$kind),)*
                    "timer" => read(fields).map(|NoValues {}| Self::Timer(Timers::default())),
                    "layout" => Layout::new(read(fields)?).map(Self::Layout),
                    _ => Err(Fault::new("", format!("there is no such view; use one of {}", NAMES.join(", ")))),
                }
            }

            pub fn shape(name: &str, detail: Detail) -> Option<String> {
                match name {
                    $($name => Some(shape::<$values>(detail)),)*
                    "timer" => Some(shape::<NoValues>(detail)),
                    "layout" => Some(shape::<Outline>(detail)),
                    _ => None,
                }
            }

            /// The name, and the default title.
            pub fn names(&self) -> (&'static str, &'static str) {
                match self {
                    $(Self::$kind(_) => ($name, stringify!($kind)),)*
                    Self::Timer(_) => ("timer", "Timer"),
                    Self::Layout(_) => ("layout", "Layout"),
                    Self::Text(_) => ("text", "Text"),
                    Self::List(_) => ("list", "List"),
                    Self::Weather(_) => ("weather", "Weather"),
                }
            }

            pub fn content(&self) -> Content<'_> {
                match self {
                    $(Self::$kind(widget) => Content::Widget(widget),)*
                    Self::Timer(widget) => Content::Widget(widget),
                    Self::Layout(layout) => Content::Layout(layout),
                    Self::Text(widget) => Content::Widget(widget),
                    Self::List(widget) => Content::Widget(widget),
                    Self::Weather(widget) => Content::Widget(widget),
                }
            }
        }
    };
}

catalog! {
    "details" => Details(details::Details),
    "metrics" => Metrics(metrics::Metrics),
    "table" => Table(table::Table),
    "chart" => Chart(chart::Chart),
    "checklist" => Checklist(checklist::Checklist),
    "calendar" => Calendar(calendar::Calendar),
    "timeline" => Timeline(timeline::Timeline),
    "board" => Board(board::Board),
    "tree" => Tree(tree::Tree),
    "code" => Code(code::Code),
    "diff" => Diff(diff::Diff),
    "image" => Image(image::Image),
    "progress" => Progress(progress::Progress),
    "form" => Form(form::Form),
    "diagram" => Diagram(diagram::Diagram),
    "map" => Map(map::Map),
}

/// The shape of every view's values, drawn from the types, for a tool's description.
pub fn guide() -> String {
    let lines = NAMES.iter().filter_map(|name| Some(format!("{name} {}\n", Body::shape(name, Detail::Terse)?)));
    lines.collect::<String>() + "All take title?. ? is optional."
}
