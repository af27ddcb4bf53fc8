//! The page's markup. maud escapes every value, and only `markdown` writes tags from text.

mod card;
mod control;
mod form;
mod icons;
mod inbox;
mod markdown;
mod memory;
mod settings;
mod shell;
mod turn;
mod welcome;
mod widget;

pub use card::card;
pub use control::control;
pub use inbox::{inbox, inbox_button};
pub use memory::memory;
pub use settings::settings;
pub use shell::{earlier, shell};
pub use turn::{Turn, turn, turn_id, widgets_id};
pub use welcome::{health, welcome};
pub use widget::{exported, widget, widget_id};

fn moment(at: jiff::Timestamp) -> String {
    at.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%-d %b, %H:%M").to_string()
}

/// Errors are written as clauses, for the command line.
pub fn sentence(clause: &str) -> String {
    let clause = clause.trim_end_matches('.');
    let opens_with_name = clause.split(' ').next().is_some_and(|word| word.contains(['/', '_']));
    format!("{}.", if opens_with_name { clause.into() } else { clark_widgets::capitalised(clause) })
}
