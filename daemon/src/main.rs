//! The `clark` binary: the command line, the wiring of the parts, and the gateway.

mod assistant;
mod backup;
mod chat_model;
mod cli;
mod desk;
mod endpoints;
mod engines;
mod gateway;
mod history;
mod home;
mod loading;
mod screens;
mod serve;
mod settings;
mod status;
mod terminal;
mod view;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};

use home::Home;

/// A voice-first assistant that runs on this computer. With no command, it listens until it is stopped.
#[derive(Parser)]
#[command(name = "clark", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Send one message and print the answer
    Ask(cli::ask::Ask),
    /// Print a one-time link to the companion view, and open it
    Open {
        /// Only print the link
        #[arg(long)]
        print: bool,
    },
    /// List, read and change the settings
    Config(cli::config::Config),
    /// Read, search, export and delete conversations
    History(cli::history::History),
    /// Stop every reply, command and task
    Stop,
    /// List the automations, or print a webhook's address and secret
    Automations(cli::automations::Automations),
    /// Say what the policy would do with a shell command in this folder
    Explain(cli::explain::Explain),
    /// Choose the folders that Clark works in
    #[command(subcommand)]
    Workspace(cli::workspace::Workspace),
    /// Keep keys and passwords for commands
    #[command(subcommand)]
    Secret(cli::secret::Secret),
    /// Show what Clark makes of recordings
    Hear {
        /// WAV, FLAC, MP3, Ogg or M4A
        #[arg(required = true)]
        files: Vec<PathBuf>,
        #[command(flatten)]
        format: Format,
    },
    /// Speak a text
    Say {
        #[arg(required = true, allow_negative_numbers = true)]
        text: Vec<String>,
        /// Write the speech to this WAV file instead
        #[arg(short, long, value_name = "FILE.wav")]
        output: Option<PathBuf>,
    },
    /// List the running timers
    Timers(Format),
    /// List what waits on you, then the notices
    Inbox(Format),
    /// Write the database and the settings to one file
    Backup(cli::backup::Backup),
    /// Go back to a backup, keeping a safety copy of what it replaces
    Restore {
        /// A backup, or the folder of a safety copy
        file: PathBuf,
    },
    /// Show the daemon's state, and how long recent turns took
    Status(Format),
    /// Check the devices and models, and say how to fix each
    Doctor,
    /// Listen for one request without the wake phrase; bind this to a hotkey
    Listen,
    /// Close the microphone
    Mute {
        /// Such as "an hour"; without it, until `clark unmute`
        length: Vec<String>,
    },
    /// Open the microphone again
    Unmute,
    /// Get and list model files
    #[command(subcommand)]
    Model(cli::model::Model),
}

#[derive(Args, Clone, Copy)]
struct Format {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn main() -> ExitCode {
    clark_sandbox::helper_main();
    let command = Cli::parse().command;
    let outcome = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build().map(|runtime| {
        let outcome = runtime.block_on(run(command));
        // All that matters is on disk already, so there is no reason to wait for a model to finish loading.
        runtime.shutdown_background();
        outcome
    });
    outcome.unwrap_or_else(|error| Err(error.into())).unwrap_or_else(|error| {
        // Whoever was reading the output has had enough.
        if error.downcast_ref::<std::io::Error>().is_none_or(|error| error.kind() != std::io::ErrorKind::BrokenPipe) {
            eprintln!("clark: {error:#}");
        }
        ExitCode::FAILURE
    })
}

async fn run(command: Option<Command>) -> Result<ExitCode> {
    let home = Home::locate()?;
    match command {
        None => serve::serve(home).await?,
        Some(Command::Ask(ask)) => ask.run(&home).await?,
        Some(Command::Open { print }) => cli::open::open(&home, print).await?,
        Some(Command::Config(config)) => config.run(&home)?,
        Some(Command::History(history)) => history.run(&home).await?,
        Some(Command::Stop) => cli::state::stop(&home).await?,
        Some(Command::Automations(automations)) => automations.run(&home).await?,
        Some(Command::Explain(explain)) => explain.run(&home)?,
        Some(Command::Workspace(workspace)) => workspace.run(&home)?,
        Some(Command::Secret(secret)) => secret.run(&home)?,
        Some(Command::Hear { files, format }) => return cli::hear::hear(&home, files, format).await,
        Some(Command::Say { text, output }) => cli::say::say(&home, text.join(" "), output).await?,
        Some(Command::Timers(format)) => cli::state::timers(&home, format).await?,
        Some(Command::Inbox(format)) => cli::inbox::inbox(&home, format).await?,
        Some(Command::Backup(backup)) => backup.run(&home).await?,
        Some(Command::Restore { file }) => cli::backup::restore(&home, &file).await?,
        Some(Command::Status(format)) => return cli::state::status(&home, format).await,
        Some(Command::Doctor) => return cli::doctor::doctor(&home).await,
        Some(Command::Listen) => cli::microphone::listen(&home).await?,
        Some(Command::Mute { length }) => cli::microphone::mute(&home, &length.join(" ")).await?,
        Some(Command::Unmute) => cli::microphone::unmute(&home).await?,
        Some(Command::Model(model)) => model.run(&home).await?,
    }
    Ok(ExitCode::SUCCESS)
}
