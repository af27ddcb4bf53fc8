//! How lists are spoken of.

use clark_language::Language::{self, English, Vietnamese};
use clark_language::say_list;
use clark_pack::ToolError;

use crate::list::{Name, Shelf};

/// More than this many are too many to listen to.
pub const MOST_SPOKEN: usize = 10;

/// The noun decides, since the items may be in either language: "add nước mắm to my list".
pub fn language(text: &str) -> Language {
    let noun = crate::source::words(text).find_map(|word| match word.as_str() {
        "list" | "lists" | "note" | "notes" => Some(English),
        "sách" | "chú" => Some(Vietnamese),
        _ => None,
    });
    noun.unwrap_or_else(|| Language::of(text))
}

pub fn either(language: Language, english: impl Into<String>, vietnamese: impl Into<String>) -> String {
    language.either(english.into(), vietnamese.into())
}

pub fn failure(language: Language, english: impl Into<String>, vietnamese: impl Into<String>) -> ToolError {
    ToolError::Failed(either(language, english, vietnamese))
}

/// "Milk, eggs and 12 more".
pub fn some_of(names: &[impl AsRef<str>], most: usize, language: Language) -> String {
    // Two more names take no longer to say than "and 2 more".
    let kept = if names.len() > most.saturating_add(2) { most } else { names.len() };
    let mut said: Vec<_> = names[..kept].iter().map(|name| name.as_ref().to_owned()).collect();
    let rest = names.len() - kept;
    said.extend((rest > 0).then(|| either(language, format!("{rest} more"), format!("{rest} mục khác"))));
    language.listed(&said)
}

pub fn one_of(names: &[impl AsRef<str>], language: Language) -> String {
    let said: Vec<_> = names.iter().take(MOST_SPOKEN).map(|name| name.as_ref().to_owned()).collect();
    say_list(&said, language.either("or", "hay"))
}

/// "your shopping list".
pub fn yours(name: &Name, language: Language) -> String {
    let name = name.said_in(language);
    either(language, format!("your {name} list"), format!("danh sách {name}"))
}

fn names(shelf: &Shelf, language: Language) -> Vec<&str> {
    shelf.lists.iter().map(|list| list.name.said_in(language)).collect()
}

pub fn which_list(shelf: &Shelf, language: Language) -> String {
    match one_of(&names(shelf, language), language).as_str() {
        "" => either(
            language,
            "Which list: shopping, to-do or another?",
            "Danh sách nào: mua sắm, việc cần làm hay tên khác?",
        ),
        names => either(language, format!("Which list: {names}?"), format!("Danh sách nào: {names}?")),
    }
}

pub fn all_lists(shelf: &Shelf, language: Language) -> String {
    let names = some_of(&names(shelf, language), usize::MAX, language);
    match shelf.lists.len() {
        0 => either(language, "You have no lists yet.", "Bạn chưa có danh sách nào."),
        1 => either(language, format!("You have one list: {names}."), format!("Bạn có một danh sách: {names}.")),
        count => {
            either(language, format!("You have {count} lists: {names}."), format!("Bạn có {count} danh sách: {names}."))
        }
    }
}

/// Why the name, or the lack of one, led to no list.
pub fn no_list(name: Option<&Name>, shelf: &Shelf, language: Language) -> String {
    match name.map(|name| name.said_in(language)) {
        Some(name) => either(language, format!("You have no {name} list."), format!("Bạn chưa có danh sách {name}.")),
        None if shelf.lists.is_empty() => all_lists(shelf, language),
        None => which_list(shelf, language),
    }
}

pub fn not_on(items: &[impl AsRef<str>], name: &Name, language: Language) -> String {
    let (items, list) = (one_of(items, language), yours(name, language));
    either(language, format!("I can't find {items} on {list}."), format!("Không có {items} trong {list}."))
}
