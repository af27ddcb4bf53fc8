//! What the daemon shows: the conversation, changes in what works, and on a terminal one live line of state.

use std::io::{IsTerminal, Write};
use std::net::SocketAddr;
use std::sync::mpsc::{SyncSender, sync_channel};

use clark_conductor::Exchange;
use clark_protocol::{Author, Event, Reply};
use futures::StreamExt;
use tokio::sync::watch;

use crate::assistant::Assistant;
use crate::settings::{AUTONOMY, Config};
use crate::status::{Condition, State, Status};

const ERASE_LINE: &str = "\r\x1b[K";
/// The live line must not wrap, or erasing it would leave its start behind.
const NO_WRAP: (&str, &str) = ("\x1b[?7l", "\x1b[?7h");

enum Output {
    Line(String),
    Live(String),
}

/// Output that nobody reads is dropped; it never holds up the daemon.
#[derive(Clone)]
struct Screen(SyncSender<Output>);

/// Text from a person or a model, made unable to move the cursor or retitle the window.
pub fn printable(text: &str) -> String {
    text.chars().filter(|&c| !c.is_control() || c == '\n' || c == '\t').collect()
}

pub fn show(address: SocketAddr, assistant: &Assistant, mut status: watch::Receiver<Status>, config: &Config) {
    let screen = Screen::open();
    screen.line(
        "Clark",
        &format!("version {}, at http://{address}; `clark open` shows its screen", env!("CARGO_PKG_VERSION")),
    );
    if config.get().given("mode").is_none() {
        screen.line("Mode", &format!("{AUTONOMY} `clark config set mode guarded` changes that."));
    }
    let mut mistake = config.watch_mistake();
    let mut exchanges = assistant.conductor.watch();
    let mut news = assistant.conductor.connect().with_news();
    tokio::spawn(async move {
        let mut shown = Status::default();
        loop {
            tokio::select! {
                Ok(()) = status.changed() => {
                    let now = status.borrow_and_update().clone();
                    screen.status(&shown, &now);
                    shown = now;
                }
                Ok(()) = mistake.changed() => if let Some(mistake) = &*mistake.borrow_and_update() {
                    screen.line("Settings", &format!("{mistake}\nThe earlier settings stay in force."));
                },
                Ok(exchange) = exchanges.recv() => drop(tokio::spawn(screen.clone().exchange(exchange))),
                event = news.next() => match event {
                    Event::Notice(notice) => screen.line("Clark", &notice.text),
                    Event::Ringing(all) => all.iter().for_each(|notice| screen.line("Ringing", &notice.text)),
                    Event::Reply { .. } | Event::Hush { .. } => {}
                },
            }
        }
    });
}

pub fn leave() {
    if std::io::stdout().is_terminal() {
        let _ = write!(std::io::stdout(), "{ERASE_LINE}");
    }
}

impl Screen {
    fn open() -> Self {
        let (outputs, queue) = sync_channel(1024);
        std::thread::spawn(move || {
            let mut out = std::io::stdout();
            let (is_terminal, mut live) = (out.is_terminal(), String::new());
            for output in queue {
                let mut text = if is_terminal { ERASE_LINE.to_owned() } else { String::new() };
                match output {
                    Output::Line(line) => text += &format!("{line}\n"),
                    Output::Live(line) => live = line,
                }
                if is_terminal {
                    text += &format!("{}● {live}{}", NO_WRAP.0, NO_WRAP.1);
                }
                let _ = out.write_all(text.as_bytes()).and_then(|()| out.flush());
            }
        });
        Self(outputs)
    }

    fn line(&self, label: &str, text: &str) {
        let text = printable(text.trim()).replace('\n', &format!("\n{:12}", ""));
        let _ = self.0.try_send(Output::Line(format!("{label:>10}  {text}")));
    }

    async fn exchange(self, exchange: Exchange) {
        let input = exchange.input();
        self.line(
            match input.author {
                Author::Person => "You",
                Author::Automation => "Task",
                _ => "Program",
            },
            &input.text,
        );
        let mut replies = exchange.replies();
        while let Some(reply) = replies.next().await {
            match reply {
                Reply::Delayed { reason } => self.line("Clark", &reason),
                Reply::View { title, .. } => self.line("View", &title),
                Reply::Done(answer) if answer.text.trim().is_empty() => {}
                Reply::Done(answer) => self.line("Clark", &answer.text),
                _ => {}
            }
        }
    }

    fn status(&self, before: &Status, now: &Status) {
        let is_terminal = std::io::stdout().is_terminal();
        let mut live = now.headline();
        for ((name, was), (_, is)) in before.parts().into_iter().zip(now.parts()) {
            match is {
                Condition::Downloading(detail) if is_terminal => {
                    live += &format!("  {name} {}", detail.rsplit(", ").next().unwrap_or(detail))
                }
                // A log gets ten lines of a download, and not hundreds.
                Condition::Downloading(_) if tens(was) == tens(is) => {}
                Condition::Starting => {}
                _ if was != is => self.line(name, now.describe(is)),
                _ => {}
            }
        }
        let lasting = |state| matches!(state, State::Starting | State::Muted | State::Deaf).then_some(state);
        let in_passing = matches!(now.state, State::Thinking | State::Speaking);
        if !is_terminal && !in_passing && lasting(before.state) != lasting(now.state) {
            self.line("State", &now.headline());
        }
        let _ = self.0.try_send(Output::Live(printable(&live)));
    }
}

fn tens(condition: &Condition) -> Option<u8> {
    Some(condition.percent()? / 10)
}
