//! `clark inbox`

use anyhow::Result;
use clark_widgets::one_line;

use super::client::Client;
use super::{local, print, print_json};
use crate::Format;
use crate::home::Home;

pub async fn inbox(home: &Home, format: Format) -> Result<()> {
    let contents = Client::open(home).await?.inbox().await?;
    if format.json {
        return print_json(&contents);
    }
    let line = |label: &str, at, text: &str| print(format!("{label}\t{}\t{}", local(at), one_line(text)));
    for waiting in &contents.waiting {
        line("waiting", waiting.at, &format!("{}: {}", waiting.kind.label(), waiting.text))?;
    }
    for (number, notice) in (1..).zip(&contents.notices) {
        line(&number.to_string(), notice.at, &notice.text)?;
    }
    if contents.waiting.is_empty() && contents.notices.is_empty() {
        print("The inbox is empty.")?;
    }
    Ok(())
}
