//! Slash commands, and the phrases that mean the same.

use std::sync::LazyLock;

use clark_language::{Grammar, Sentence};
use clark_protocol::AnsweredBy;
use clark_store::{Ending, StoreError};

use crate::board::Place;
use crate::turn::{Conclusion, Turn};
use crate::{Shared, board, cards, route, work};

/// Each command, and what it does.
pub const COMMANDS: [(&str, &str); 5] = [
    ("/new", "Start a new conversation"),
    ("/stop", "Stop everything"),
    ("/model", "Name the model, or change it: /model NAME, /model next"),
    ("/help", "List the commands"),
    ("/demo", "Show a sample of every view"),
];

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(&[include_str!("commands.grammar")]));

#[derive(Clone, Copy)]
pub enum Command {
    New,
    Stop,
    Help,
    Demo,
    Unknown,
    Pin,
    Unpin,
}

/// What no card or ring may swallow: a slash command, or "stop everything".
pub fn urgent(text: &str) -> Option<Command> {
    slash(text).or_else(|| is("stop_everything", text).then_some(Command::Stop))
}

pub fn is_undo(text: &str) -> bool {
    is("undo", text)
}

fn is(rule: &str, text: &str) -> bool {
    Sentence::new(text).is_some_and(|sentence| GRAMMAR.accepts(rule, &sentence))
}

/// A slash and one word. "/etc/hosts" and "/new york" are messages.
fn slash(text: &str) -> Option<Command> {
    let word = text.trim().strip_prefix('/').filter(|word| word.chars().all(|letter| letter.is_ascii_alphabetic()))?;
    Some(match &*word.to_lowercase() {
        "new" => Command::New,
        "stop" => Command::Stop,
        "help" | "" => Command::Help,
        "demo" => Command::Demo,
        // A pack answers this one.
        "model" => return None,
        _ => Command::Unknown,
    })
}

pub fn phrase(text: &str) -> Option<Command> {
    let rules = [("new", Command::New), ("pin", Command::Pin), ("unpin", Command::Unpin)];
    rules.into_iter().find(|(rule, _)| is(rule, text)).map(|(_, command)| command)
}

pub async fn run(shared: &Shared, turn: &Turn, command: Command) -> Result<Conclusion, StoreError> {
    let store = &shared.surroundings.store;
    let list = || COMMANDS.map(|(name, about)| format!("- `{name}`: {about}\n")).concat();
    let words = match command {
        Command::New | Command::Pin | Command::Unpin if !turn.input.owns_screen() => {
            "Only the person can do that here.".into()
        }
        Command::New => {
            route::interrupt_others(shared, turn, |_| true);
            cards::dismiss(shared, &turn.input).await?;
            shared.board.look_away();
            store.start_afresh(turn.input.turn.clone()).await?;
            "This is a new conversation.".into()
        }
        Command::Stop => {
            work::stop_everything(shared, &turn.input).await?;
            "Stopped.".into()
        }
        Command::Help => {
            format!("{}\nIn the view, type `@` to refer to a file, a folder or an earlier conversation.", list())
        }
        Command::Unknown => format!("I have no such command. I have these:\n\n{}", list().trim_end()),
        Command::Demo => {
            let label = turn.say("These are samples, and their contents are made up.\n\n");
            board::show_samples(shared, turn).await?;
            return Ok(Conclusion { messages: vec![label], ending: Ending::Done(AnsweredBy::Host, None) });
        }
        Command::Pin | Command::Unpin => pin(shared, turn, command).await?.into(),
    };
    Ok(turn.host_answer(&words, None))
}

async fn pin(shared: &Shared, turn: &Turn, command: Command) -> Result<&'static str, StoreError> {
    let focused = shared.board.focused(&turn.input.conversation).await?;
    let Some(widget) = focused else { return Ok("There is no widget on the screen.") };
    if widget.place == Place::Live {
        return Ok("That stays on the screen for as long as it is running.");
    }
    let is_pinned = matches!(command, Command::Pin);
    shared.board.pin(widget.id, is_pinned).await?;
    Ok(if is_pinned { "Pinned." } else { "Unpinned." })
}
