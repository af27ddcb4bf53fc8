//! The list last used, as a widget.

use clark_language::Language::{English, Vietnamese};
use clark_pack::{LiveView, TypedTool};
use clark_widgets::{Call, View, capitalised};
use serde_json::json;

use crate::change::{Action, ChangeList, Changing};
use crate::list::Shelf;

pub fn of(shelf: &Shelf) -> Option<LiveView> {
    let (list, shown) = shelf.shown()?;
    let name = list.name.said_in(shown.language);
    let (title, tick, untick) = match shown.language {
        English => (
            capitalised(&format!("{name} list")),
            format!("Tick off {{}} on my {name} list."),
            format!("Untick {{}} on my {name} list."),
        ),
        Vietnamese => (
            format!("Danh sách {name}"),
            format!("Đánh dấu {{}} trong danh sách {name}."),
            format!("Bỏ đánh dấu {{}} trong danh sách {name}."),
        ),
    };
    let calls = [(Action::Tick, tick), (Action::Untick, untick)].map(|(action, words)| Call {
        tool: ChangeList::NAME.into(),
        arguments: json!(Changing { action, list: Some(list.name.as_str().into()), items: Vec::new() }),
        words,
    });
    let items = list.items.iter().map(|item| (item.text.as_str(), item.done));
    Some(LiveView { view: View::list(title, items, calls, shown.turn.to_string()), at: shown.at })
}
