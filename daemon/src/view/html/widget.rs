//! The frame around a view, on the page and as a file of its own.

use clark_conductor::{Place, Widget};
use clark_protocol::WidgetId;
use clark_widgets::{Drawing, Mode};
use jiff::ZonedDateTime;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::icons::{self, icon};
use crate::view::assets::{FRAME_STYLE, TOKENS};

pub fn widget_id(id: &WidgetId) -> String {
    format!("widget-{id}")
}

pub fn widget(widget: &Widget, now: &ZonedDateTime, tiles: Option<&str>) -> Markup {
    let Widget { id, revision, view, state, place, .. } = widget;
    let element = widget_id(id);
    // A pack's widget has a name, and goes first.
    let order = id.as_str().parse::<u64>().unwrap_or(0);
    html! {
        section.widget.live[*place == Place::Live] id=(element) data-widget=(id) data-revision=(revision) data-order=(order)
            tabindex="0" aria-label=(view.title()) {
            header {
                (title(widget))
                @if *place != Place::Live {
                    @if view.has_csv() { button.tool data-export="csv" title="Save as CSV" { "CSV" } }
                    button.tool data-export="html" aria-label="Save as a page" title="Save as a page" { (icon(icons::SAVE)) }
                    button.tool data-pin aria-pressed=(*place == Place::Pinned) aria-label="Pin" title="Pin" { (icon(icons::PIN)) }
                }
            }
            (view.html(state, &Drawing { id: &element, mode: Mode::Live, now, tiles }))
        }
    }
}

fn title(widget: &Widget) -> Markup {
    html! {
        h3 { (widget.view.title()) }
        @if widget.is_sample { span.sample { "Sample" } }
    }
}

/// One file, with no actions, that runs and loads nothing.
pub fn exported(widget: &Widget, now: &ZonedDateTime) -> Markup {
    let drawing = Drawing { id: "widget", mode: Mode::Static, now, tiles: None };
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (widget.view.title()) }
                style { (PreEscaped([TOKENS, FRAME_STYLE, clark_widgets::CSS].concat())) }
            }
            body.exported {
                section.widget { header { (title(widget)) } (widget.view.html(&widget.state, &drawing)) }
                p { "Saved from Clark on " (now.strftime("%-d %B %Y at %H:%M")) "." }
            }
        }
    }
}
