//! The commands that do one thing and end.

pub mod ask;
pub mod automations;
pub mod backup;
mod client;
pub mod config;
pub mod doctor;
pub mod explain;
pub mod hear;
pub mod history;
pub mod inbox;
pub mod microphone;
pub mod model;
pub mod open;
pub mod say;
pub mod secret;
pub mod state;
pub mod workspace;

use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering};

use clark_models::Progress;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::engines;
use crate::terminal::printable;

/// Prints a line of text. Unlike `println!`, it reports a closed pipe rather than panicking.
fn print(line: impl AsRef<str>) -> std::io::Result<()> {
    writeln!(std::io::stdout(), "{}", printable(line.as_ref()))
}

fn local(at: Timestamp) -> String {
    at.to_zoned_datetime(TimeZone::system()).strftime("%F %R").to_string()
}

fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string(value)?)?)
}

/// On standard error, so that the result can be piped: one live line on a terminal, else one every tenth.
fn show_progress(progress: Progress) {
    static LAST_TENTH: AtomicU64 = AtomicU64::new(u64::MAX);
    let (line, tenth) = (printable(&engines::describe(&progress)), engines::percent(&progress) / 10);
    if std::io::stderr().is_terminal() {
        eprint!("\r\x1b[K{line}{}", if progress.done == progress.total { "\n" } else { "" });
    } else if LAST_TENTH.swap(tenth, Ordering::Relaxed) != tenth {
        eprintln!("{line}");
    }
}
