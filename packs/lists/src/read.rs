//! The tool that reads a list.

use std::sync::Arc;

use async_trait::async_trait;
use clark_language::Language;
use clark_pack::{Permit, Site, ToolError, TypedTool};
use clark_protocol::{Category, Effect};
use clark_widgets::capitalised;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Lists;
use crate::journal::{Journal, Undoable};
use crate::list::{Item, List, Name, Shelf};
use crate::wording::{self, MOST_SPOKEN, either, some_of, yours};

/// `COPIED` is whether it reads what was copied too: see [`crate::source`].
pub struct ReadList<const COPIED: bool>(pub Arc<Journal>);

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Reading {
    pub list: Option<String>,
    #[serde(default)]
    pub find: Vec<String>,
    // A model is given every item, and a listener the first few.
    #[serde(default)]
    #[schemars(skip)]
    pub briefly: bool,
}

#[async_trait]
impl<const COPIED: bool> TypedTool for ReadList<COPIED> {
    const NAME: &'static str = if COPIED { "read_list" } else { "read_own_list" };
    const DESCRIPTION: &'static str = "Read a stored list. With no list, names them all.";
    const FOR_MODEL: bool = COPIED;
    const READS_OUTSIDE: bool = COPIED;
    const CUES: &'static str =
        "supermarket list shopping grocery groceries todo to_do buy danh_sách mua đi_chợ cần_làm";
    type Arguments = Reading;

    fn plan(&self, _: &Reading, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Lists::touches(Category::Read)
    }

    async fn run(&self, Reading { list, find, briefly }: Reading, permit: Permit) -> Result<String, ToolError> {
        let (asked, now) = (permit.asked(), self.0.host.now().timestamp());
        let (language, name) = (wording::language(&asked.text), list.as_deref().and_then(Name::new));
        let read = self.0.change(asked, |records| {
            let shelf = Shelf::of(records, now);
            let found = match (&name, find.first()) {
                (Some(name), _) => shelf.named(name),
                (None, Some(item)) => shelf.holding(item).or(shelf.current()),
                (None, None) => return Ok(wording::all_lists(&shelf, language)),
            };
            let Some(mut list) = found.cloned() else { return Ok(wording::no_list(name.as_ref(), &shelf, language)) };
            list.show(records, asked, now);
            list.items.retain(|item| COPIED || !item.is_copied);
            Ok(match &find[..] {
                [_, ..] => find
                    .iter()
                    .take(MOST_SPOKEN)
                    .map(|item| look_for(item, &list, language))
                    .collect::<Vec<_>>()
                    .join(" "),
                [] => read_out(&list, if briefly { MOST_SPOKEN } else { usize::MAX }, language),
            })
        });
        read.await
    }
}

fn left<'a>(items: impl Iterator<Item = &'a Item>) -> Vec<&'a str> {
    items.filter(|item| !item.done).map(|item| item.text.as_str()).collect()
}

fn read_out(list: &List, most: usize, language: Language) -> String {
    let (left, yours) = (left(list.items.iter()), yours(&list.name, language));
    let items = some_of(&left, most, language);
    capitalised(&match left.len() {
        0 if list.items.is_empty() => either(language, format!("{yours} is empty."), format!("{yours} đang trống.")),
        0 => either(language, format!("Everything on {yours} is ticked off."), format!("{yours} đã xong hết.")),
        1..4 => either(language, format!("{yours} has {items}."), format!("{yours} có {items}.")),
        count => either(
            language,
            format!("{yours} has {count} items: {items}."),
            format!("{yours} có {count} mục: {items}."),
        ),
    })
}

fn look_for(said: &str, list: &List, language: Language) -> String {
    let (fitting, yours) = (list.fitting(&list.names(), said), yours(&list.name, language));
    let left = some_of(&left(fitting.iter().map(|&at| &list.items[at])), MOST_SPOKEN, language);
    match fitting.first().map(|&at| &list.items[at].text) {
        None => either(language, "No, ", "Không. ") + &wording::not_on(&[said], &list.name, language),
        Some(item) if left.is_empty() => either(
            language,
            format!("You've ticked off {item} on {yours}."),
            format!("Bạn đã đánh dấu xong {item} trong {yours}."),
        ),
        Some(_) => either(language, format!("Yes, {yours} has {left}."), format!("Có, {yours} có {left}.")),
    }
}
