//! `clark ask`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clark_protocol::{Answer, AnsweredBy, Card, Manner, Reply};
use clark_voice::Recording;
use futures::StreamExt;
use serde::Serialize;

use super::client::Client;
use super::{print, print_json, say, show_progress};
use crate::home::Home;
use crate::settings::Settings;
use crate::terminal::printable;
use crate::{Format, engines};

#[derive(clap::Args)]
pub struct Ask {
    /// The message
    #[arg(required_unless_present = "audio", allow_negative_numbers = true)]
    text: Vec<String>,
    /// Take the message from a recording; the wake phrase is optional
    #[arg(long, value_name = "FILE", conflicts_with = "text")]
    audio: Option<PathBuf>,
    /// Also write the spoken answer to this WAV file
    #[arg(long, value_name = "FILE.wav")]
    speak_to: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
pub struct Output {
    #[serde(flatten)]
    answer: Answer,
    #[serde(skip_serializing_if = "Option::is_none")]
    heard: Option<String>,
    /// The text form of each widget that was shown.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    views: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    card: Option<Card>,
}

impl Ask {
    pub async fn run(self, home: &Home) -> Result<()> {
        let (text, manner) = match self.audio {
            Some(file) => transcribe(home, file).await?,
            None => (self.text.join(" "), Manner::Typed),
        };
        let heard = (manner != Manner::Typed).then(|| text.clone());
        let output = if heard.as_deref() == Some("") {
            let text = "I heard no request in that recording.".to_owned();
            show(self.format, &text)?;
            Output {
                answer: Answer { text, answered_by: AnsweredBy::Nobody },
                heard: None,
                views: Vec::new(),
                card: None,
            }
        } else {
            if let Some(heard) = heard.as_ref().filter(|_| !self.format.json) {
                eprintln!("Heard: {}", printable(heard));
            }
            converse(home, text, manner, self.format).await?
        };
        let text = output.answer.text.clone();
        if self.format.json {
            print_json(&Output { heard, ..output })?
        } else {
            print("")?
        }
        match self.speak_to {
            Some(file) => say::say(home, text, Some(file)).await,
            None => Ok(()),
        }
    }
}

/// Prints the answer as it comes, unless JSON is wanted.
pub async fn converse(home: &Home, text: String, manner: Manner, format: Format) -> Result<Output> {
    let client = Client::open(home).await?;
    let mut replies = client.ask(home, text, manner).await?;
    let (mut views, mut card) = (Vec::new(), None);
    while let Some(Ok(reply)) = replies.next().await {
        match reply {
            Reply::Accepted | Reply::Working => {}
            Reply::Delta { text } => show(format, &text)?,
            Reply::Delayed { reason } => eprintln!("({reason})"),
            Reply::View { title, text, .. } => {
                let text = format!("{title}\n{}", text.trim_end());
                show(format, &format!("{text}\n\n"))?;
                views.push(text);
            }
            Reply::Card { card: asked } => card = Some(asked),
            Reply::Done(answer) => return Ok(Output { answer, heard: None, views, card }),
            Reply::Refused(refusal) => bail!(refusal.reason),
        }
    }
    bail!("the daemon stopped before it had answered. Your message is saved; start `clark` again")
}

fn show(format: Format, text: &str) -> std::io::Result<()> {
    if format.json {
        return Ok(());
    }
    let mut out = std::io::stdout();
    out.write_all(printable(text).as_bytes()).and_then(|()| out.flush())
}

async fn transcribe(home: &Home, file: PathBuf) -> Result<(String, Manner)> {
    let samples = clark_audio::read_recording(&file)?;
    let hearing = engines::hearing(&Settings::load(home)?, &show_progress).await?;
    let recording = Recording::listen(&hearing, &samples)?;
    let manner = if recording.has_wake_phrase() { Manner::SpokenWithWake } else { Manner::SpokenWithoutWake };
    Ok((recording.request()?, manner))
}
