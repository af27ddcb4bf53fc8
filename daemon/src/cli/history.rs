//! `clark history`

use std::io::{BufWriter, IsTerminal, Write};

use anyhow::{Result, anyhow, bail, ensure};
use clark_protocol::Author;
use clark_store::{Chat, Found, ListedChat, PastTurn};
use clark_widgets::one_line;
use reqwest::Method;
use serde_json::json;
use url::form_urlencoded::{Serializer, byte_serialize};

use super::client::Client;
use super::{local, print, print_json};
use crate::history::{PAGE, Sought, chosen};
use crate::home::Home;
use crate::terminal::printable;

const LONGEST_LINE: usize = 200;

#[derive(clap::Args)]
pub struct History {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the conversations, the latest first
    List,
    /// Print a conversation; with no command, the current one is printed
    Show {
        /// As `clark history list` names it
        #[arg(default_value = "current")]
        name: String,
    },
    /// Find the messages that have all these words
    Search {
        #[arg(required_unless_present = "when")]
        words: Vec<String>,
        /// Such as "yesterday", "last week", "in March" or 2027-01-31
        #[arg(long)]
        when: Option<String>,
        /// How many to print: 20 unless given
        #[arg(long)]
        most: Option<u32>,
    },
    /// Print every conversation, or one; the JSON has tool calls too
    Export {
        #[arg(default_value = "all")]
        name: String,
    },
    /// Delete a conversation for good, or `all`
    Delete {
        name: String,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}

impl History {
    pub async fn run(self, home: &Home) -> Result<()> {
        let client = Client::open(home).await?;
        match self.command.unwrap_or(Command::Show { name: "current".into() }) {
            Command::List if self.json => print_json(&list(&client).await?)?,
            Command::List => {
                for ListedChat { name, began, turns, title } in list(&client).await? {
                    print(format!("{:<9} {}  {turns:>5} turns  {}", name.to_string(), local(began), one_line(&title)))?;
                }
            }
            Command::Show { name } | Command::Export { name } => export(&client, name, self.json).await?,
            Command::Search { words, when, most } => {
                let found = search(&client, Sought { words: Some(words.join(" ")), when, most }).await?;
                if self.json {
                    return print_json(&found);
                }
                ensure!(!found.is_empty(), "nothing was found");
                for Found { conversation, at, author, text, .. } in found {
                    let text = clark_conductor::excerpt_about(&text, &words.join(" "), LONGEST_LINE);
                    print(format!("{:<9} {}  {}: {text}", conversation.to_string(), local(at), speaker(author)))?;
                }
            }
            Command::Delete { name, yes } => {
                let turns: u32 = named(&client, name.clone()).await?.iter().map(|chat| chat.turns).sum();
                ensure!(yes || agrees(&format!("Delete {name} ({turns} turns) for good?"))?, "nothing was deleted");
                let deleted = delete(&client, name).await?;
                let said = format!("Deleted {deleted} turns. Backups that you made earlier still hold them.");
                if self.json { print_json(&json!({ "deleted": deleted }))? } else { print(said)? }
            }
        }
        Ok(())
    }
}

fn agrees(question: &str) -> Result<bool> {
    ensure!(std::io::stdin().is_terminal(), "this cannot be undone; add --yes to go ahead");
    eprint!("{} [y/N] ", printable(question));
    Ok(std::io::stdin()
        .lines()
        .next()
        .transpose()?
        .is_some_and(|line| ["y", "yes"].contains(&&*line.trim().to_lowercase())))
}

/// Oldest first. The current conversation is there even while it is empty.
async fn named(client: &Client, name: String) -> Result<Vec<ListedChat>> {
    let (mut chats, chat) = (list(client).await?, chosen(name.clone()));
    chats.retain(|listed| chat.as_ref().is_none_or(|chat| *chat == listed.name));
    if chats.is_empty() && chat.is_some_and(|chat| chat != Chat::Current) {
        bail!("there is no conversation called {name}; see `clark history list`");
    }
    chats.reverse();
    Ok(chats)
}

/// A page at a time, however long the history. The JSON is one list of turns.
async fn export(client: &Client, name: String, as_json: bool) -> Result<()> {
    let chats = named(client, name).await?;
    let (mut out, mut separator) = (BufWriter::new(std::io::stdout()), "");
    write!(out, "{}", if as_json { "[" } else { "" })?;
    for ListedChat { name, .. } in chats {
        if !as_json {
            writeln!(out, "# Conversation {}\n", printable(&name.to_string()))?;
        }
        let mut after = 0;
        while let turns @ [.., last] = &read(client, &name, after).await?[..] {
            after = last.position;
            for PastTurn { at, messages, .. } in turns {
                if as_json {
                    let turn = json!({ "conversation": name, "at": at, "messages": messages });
                    writeln!(out, "{}{turn}", std::mem::replace(&mut separator, ","))?;
                    continue;
                }
                let (request, reply) = (&messages[0], messages[1..].iter().map(|it| it.text()).collect::<String>());
                let [asked, reply] = [request.text(), reply].map(|text| printable(text.trim()).replace('\n', "\n  "));
                writeln!(out, "{}\n{}: {asked}\nClark: {reply}\n", local(*at), speaker(request.author))?;
            }
        }
    }
    write!(out, "{}", if as_json { "]\n" } else { "" })?;
    Ok(out.flush()?)
}

fn speaker(author: Author) -> &'static str {
    match author {
        Author::Person => "You",
        Author::Host | Author::Model => "Clark",
        Author::Automation => "A task",
        Author::Program | Author::Peer => "A program",
    }
}

fn path_of(name: &str) -> String {
    format!("/history/{}", byte_serialize(name.as_bytes()).collect::<String>().replace('+', "%20"))
}

async fn list(client: &Client) -> Result<Vec<ListedChat>> {
    match client {
        Client::Daemon(daemon) => daemon.json(Method::GET, "/history").await,
        Client::Alone(assistant) => Ok(assistant.surroundings.store.chats().await?),
    }
}

async fn read(client: &Client, chat: &Chat, after: i64) -> Result<Vec<PastTurn>> {
    match client {
        Client::Daemon(daemon) => {
            daemon.json(Method::GET, &format!("{}?after={after}", path_of(&chat.to_string()))).await
        }
        Client::Alone(assistant) => Ok(assistant.surroundings.store.read_chat(chat.clone(), after, PAGE).await?),
    }
}

async fn search(client: &Client, sought: Sought) -> Result<Vec<Found>> {
    match client {
        Client::Daemon(daemon) => {
            let given =
                [("words", sought.words), ("when", sought.when), ("most", sought.most.map(|most| most.to_string()))];
            let pairs = given.into_iter().filter_map(|(name, value)| Some((name, value?)));
            let path = format!("/search?{}", Serializer::new(String::new()).extend_pairs(pairs).finish());
            daemon.json(Method::GET, &path).await
        }
        Client::Alone(assistant) => {
            let search = sought.search(&assistant.surroundings).map_err(|why| anyhow!(why))?;
            Ok(assistant.surroundings.store.search(search).await?)
        }
    }
}

async fn delete(client: &Client, name: String) -> Result<usize> {
    match client {
        Client::Daemon(daemon) => daemon.json(Method::DELETE, &path_of(&name)).await,
        Client::Alone(assistant) => Ok(assistant.surroundings.store.delete_chat(chosen(name), None).await?),
    }
}
