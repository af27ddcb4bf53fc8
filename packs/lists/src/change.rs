//! The tool that changes a list.

use std::collections::BTreeSet;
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
use crate::source::{Said, tidy};
use crate::wording::{self, MOST_SPOKEN, either, failure, some_of, yours};

const MOST_LISTS: usize = 100;
const MOST_ITEMS: usize = 500;
const LONGEST_ITEM: usize = 200;
const LONGEST_NAME: usize = 40;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Add,
    Tick,
    Untick,
    Remove,
    RemoveTicked,
    Clear,
    DeleteList,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Changing {
    pub action: Action,
    pub list: Option<String>,
    #[serde(default)]
    pub items: Vec<String>,
}

pub struct ChangeList(pub Arc<Journal>);

#[async_trait]
impl TypedTool for ChangeList {
    const NAME: &'static str = "change_list";
    const DESCRIPTION: &'static str = "Change a stored list, such as shopping or to-do. add makes the list if need be.";
    const CUES: &'static str = "we_need ingredient list shopping grocery groceries todo to_do buy bought \
        out_of tick cross untick \
                                danh_sách mua đi_chợ cần_làm đánh_dấu";
    type Arguments = Changing;

    fn plan(&self, _: &Changing, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Lists::touches(Category::LocalWrite)
    }

    async fn run(&self, Changing { action, list, items }: Changing, permit: Permit) -> Result<String, ToolError> {
        let (asked, now) = (permit.asked(), self.0.host.now().timestamp());
        let (language, name) = (wording::language(&asked.text), list.as_deref().and_then(Name::new));
        let items: Vec<_> = items.iter().map(|item| tidy(item)).filter(|item| !item.is_empty()).collect();
        check_sizes(name.as_ref(), &items, language)?;
        let change = self.0.change(asked, |records| {
            let shelf = Shelf::of(records, now);
            let holding = || items.first().filter(|_| action != Action::Add).and_then(|item| shelf.holding(item));
            let found = name.as_ref().map_or_else(|| holding().or(shelf.current()), |name| shelf.named(name));
            let list = match (found, name, action) {
                (Some(list), ..) => list.clone(),
                (None, Some(_), Action::Add) if shelf.lists.len() >= MOST_LISTS => {
                    let english = format!("You already have {MOST_LISTS} lists. Delete one first.");
                    return Err(failure(
                        language,
                        english,
                        format!("Bạn đã có {MOST_LISTS} danh sách. Hãy xóa bớt trước."),
                    ));
                }
                (None, Some(name), Action::Add) => List { name, items: Vec::new() },
                (None, None, Action::Add) => return Err(ToolError::Failed(wording::which_list(&shelf, language))),
                (None, name, _) => return Err(ToolError::Failed(wording::no_list(name.as_ref(), &shelf, language))),
            };
            let mut edit = Edit { yours: yours(&list.name, language), list, language };
            let answer = match action {
                Action::Add if items.is_empty() => edit.begun(found.is_some()),
                Action::Add => edit.add(items, &Said::of(&permit))?,
                Action::Tick | Action::Untick | Action::Remove => edit.each(action, &items)?,
                // A model that names items means those, and must not lose the rest.
                Action::Clear | Action::DeleteList if !items.is_empty() => edit.each(Action::Remove, &items)?,
                Action::RemoveTicked => edit.remove_ticked(),
                Action::Clear => edit.clear(),
                Action::DeleteList => {
                    edit.list.delete(records);
                    return Ok(either(language, format!("Deleted {}.", edit.yours), format!("Đã xóa {}.", edit.yours)));
                }
            };
            edit.list.store(records);
            edit.list.show(records, asked, now);
            Ok(answer)
        });
        change.await
    }
}

fn check_sizes(name: Option<&Name>, items: &[String], language: Language) -> Result<(), ToolError> {
    if name.is_some_and(|name| name.as_str().chars().count() > LONGEST_NAME) {
        let english = format!("A list's name can have {LONGEST_NAME} characters at most.");
        return Err(failure(language, english, format!("Tên danh sách chỉ dài tối đa {LONGEST_NAME} ký tự.")));
    }
    if items.iter().any(|item| item.chars().count() > LONGEST_ITEM) {
        let english = format!("An item can have {LONGEST_ITEM} characters at most. A note can be longer.");
        return Err(failure(language, english, format!("Mỗi mục chỉ dài tối đa {LONGEST_ITEM} ký tự.")));
    }
    if items.len() > MOST_ITEMS { Err(too_many(language)) } else { Ok(()) }
}

fn too_many(language: Language) -> ToolError {
    let english = format!("A list holds {MOST_ITEMS} items at most, so I changed nothing.");
    failure(language, english, format!("Mỗi danh sách chỉ chứa tối đa {MOST_ITEMS} mục, nên tôi chưa thay đổi gì."))
}

/// A list being changed. Each change returns what to say of it.
struct Edit {
    list: List,
    yours: String,
    language: Language,
}

impl Edit {
    fn begun(&self, existed: bool) -> String {
        let Self { yours, language, .. } = self;
        match existed {
            true => either(*language, format!("You already have {yours}."), format!("Bạn đã có {yours} rồi.")),
            false => either(*language, format!("I've started {yours}."), format!("Đã tạo {yours}.")),
        }
    }

    fn add(&mut self, items: Vec<String>, said: &Said) -> Result<String, ToolError> {
        let Self { list, yours, language } = self;
        let (mut added, mut there, mut names) = (Vec::new(), Vec::new(), list.names());
        for text in items {
            match list.items.iter().position(|item| item.text == text).or_else(|| names.whole(&text)) {
                Some(at) if !list.items[at].done => there.push(text),
                // What was bought last week is wanted again.
                Some(at) => {
                    list.items[at].done = false;
                    added.push(text);
                }
                None if list.items.len() >= MOST_ITEMS => return Err(too_many(*language)),
                None => {
                    names.push(list.items.len(), &text);
                    list.items.push(Item { is_copied: said.lacks(&text), text: text.clone(), done: false });
                    added.push(text);
                }
            }
        }
        there.retain(|text| !added.contains(text));
        let [new, old] = [&added, &there].map(|items| some_of(items, MOST_SPOKEN, *language));
        let is = if there.len() == 1 { "is" } else { "are" };
        let done = either(*language, format!("Added {new} to {yours}."), format!("Đã thêm {new} vào {yours}."));
        let place = if added.is_empty() { yours.clone() } else { either(*language, "it", "đó") };
        let already =
            either(*language, format!("{old} {is} already on {place}."), format!("{old} đã có trong {place} rồi."));
        let sentences = [(!added.is_empty()).then_some(done), (!there.is_empty()).then(|| capitalised(&already))];
        Ok(sentences.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }

    fn each(&mut self, action: Action, items: &[String]) -> Result<String, ToolError> {
        let Self { list, yours, language } = self;
        let (language, names) = (*language, list.names());
        let (mut chosen, mut called, mut missing) = (BTreeSet::new(), Vec::new(), Vec::new());
        for said in items {
            let mut fitting = list.fitting(&names, said);
            // Of "oat milk", which is bought, and "soy milk", only one can be ticked off.
            if fitting.len() > 1 && action != Action::Remove {
                let changes = |&at: &usize| list.items[at].done != (action == Action::Tick);
                fitting = Some(fitting.iter().copied().filter(changes).collect::<Vec<_>>())
                    .filter(|it| !it.is_empty())
                    .unwrap_or(fitting);
            }
            match fitting[..] {
                [] => missing.push(said),
                [at] if chosen.insert(at) => {
                    called.push(if list.items[at].is_copied { said } else { &list.items[at].text })
                }
                [_] => {}
                _ => return Err(ambiguous(said, fitting.iter().map(|&at| &list.items[at]).collect(), language)),
            }
        }
        if chosen.is_empty() {
            return Err(match items {
                [] => failure(language, "Say which item you mean.", "Hãy nói rõ mục nào."),
                _ => ToolError::Failed(wording::not_on(&missing, &list.name, language)),
            });
        }
        let what = some_of(&called, MOST_SPOKEN, language);
        for &at in chosen.iter().rev() {
            match action {
                Action::Remove => drop(list.items.remove(at)),
                _ => list.items[at].done = action == Action::Tick,
            }
        }
        let mut answer = match action {
            Action::Remove => {
                either(language, format!("Removed {what} from {yours}."), format!("Đã xóa {what} khỏi {yours}."))
            }
            Action::Tick => {
                either(language, format!("Ticked off {what} on {yours}."), format!("Đã đánh dấu {what} trong {yours}."))
            }
            _ => either(
                language,
                format!("Unticked {what} on {yours}."),
                format!("Đã bỏ đánh dấu {what} trong {yours}."),
            ),
        };
        if !missing.is_empty() {
            let missing = wording::one_of(&missing, language);
            answer +=
                &either(language, format!(" I can't find {missing} on it."), format!(" Trong đó không có {missing}."));
        } else if action == Action::Tick && list.items.iter().all(|item| item.done) {
            answer += &either(language, " That's everything.", " Xong hết rồi.");
        }
        Ok(answer)
    }

    fn remove_ticked(&mut self) -> String {
        let Self { list, yours, language } = self;
        match list.items.extract_if(.., |item| item.done).count() {
            0 => either(
                *language,
                format!("Nothing on {yours} is ticked off."),
                format!("Chưa có mục nào trong {yours} được đánh dấu."),
            ),
            count => {
                let items = if count == 1 { "item" } else { "items" };
                either(
                    *language,
                    format!("Removed {count} ticked {items} from {yours}."),
                    format!("Đã xóa {count} mục đã xong khỏi {yours}."),
                )
            }
        }
    }

    fn clear(&mut self) -> String {
        let Self { list, yours, language } = self;
        match std::mem::take(&mut list.items).len() {
            0 => capitalised(&either(*language, format!("{yours} is already empty."), format!("{yours} đang trống."))),
            _ => either(
                *language,
                format!("Cleared {yours}. Say undo to get it back."),
                format!("Đã xóa hết {yours}. Nói hoàn tác để lấy lại."),
            ),
        }
    }
}

fn ambiguous(said: &str, items: Vec<&Item>, language: Language) -> ToolError {
    let count = items.len();
    let own: Vec<_> = items.iter().filter(|item| !item.is_copied).map(|item| &item.text).collect();
    let which = if own.len() == count { format!(": {}", some_of(&own, MOST_SPOKEN, language)) } else { String::new() };
    let english = format!("{count} items fit {said}{which}. Say it again with the whole name.");
    failure(language, english, format!("Có {count} mục khớp với {said}{which}. Hãy nói lại với tên đầy đủ."))
}
