//! `clark inbox`

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::client::Client;
use super::{print, print_json};
use crate::Format;
use crate::home::Home;

pub async fn inbox(home: &Home, format: Format) -> Result<()> {
    let contents = Client::open(home).await?.inbox().await?;
    if format.json {
        return print_json(&contents);
    }
    let line = |label: &str, at: Timestamp, text: &str| {
        let at = at.to_zoned_datetime(TimeZone::system());
        print(format!("{label}\t{}\t{}", at.strftime("%F %R"), text.split_whitespace().collect::<Vec<_>>().join(" ")))
    };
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
