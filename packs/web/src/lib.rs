//! Fetching a web page as text.

mod download;
mod reach;
mod readable;

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use clark_pack::{Pack, Permit, Phrase, Site, Tool, ToolError, TypedTool, tool};
use clark_protocol::{DataClass, Effect};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

const MOST_SECONDS: u64 = 30;
const MOST_MEGABYTES: usize = 5;
/// Leaves room for the note that says how to get the rest.
const MOST_RESULT_BYTES: usize = 7_700;

pub struct Web;

#[async_trait]
impl Pack for Web {
    fn name(&self) -> &'static str {
        "web"
    }

    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        vec![tool(FetchPage)]
    }

    async fn phrase(&self, _sentence: &str, _asked: Option<&Value>) -> Option<Phrase> {
        None
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
enum Fault {
    #[error("that is not a web address ({0})")]
    Address(#[from] url::ParseError),
    #[error("only http and https addresses can be fetched")]
    Scheme,
    #[error("the address holds a user name or password, and I never send those")]
    Credentials,
    #[error("{0} is on this computer or a private network, where I only go if you give that host and port yourself")]
    Private(String),
    #[error("the name {0} was not found; check the spelling and the connection")]
    Unknown(String),
    #[error("the connection failed ({0})")]
    Connection(String),
    #[error("the server answered {0}")]
    Status(reqwest::StatusCode),
    #[error("it redirects too many times")]
    Redirects,
    #[error("it is larger than {MOST_MEGABYTES} MB")]
    Huge,
    #[error("it is {0}, not text")]
    NotText(String),
    #[error("its HTML is too tangled to read")]
    Tangled,
    #[error("its text ends at {0}, before the place asked for")]
    Shorter(usize),
    #[error("it took more than {MOST_SECONDS} seconds")]
    Late,
    #[error("I was stopped")]
    Stopped,
}

impl From<Fault> for ToolError {
    fn from(fault: Fault) -> Self {
        Self::Failed(format!("I couldn't fetch the page: {fault}."))
    }
}

struct FetchPage;

#[derive(Deserialize, JsonSchema)]
struct Fetching {
    url: String,
    from: Option<usize>,
}

#[async_trait]
impl TypedTool for FetchPage {
    const NAME: &'static str = "fetch_page";
    const DESCRIPTION: &'static str = "Read a web page.";
    const CUES: &'static str = "news uk io http https www com org net url link page site website web article trang_web";
    const CLASS: DataClass = DataClass::Public;
    const READS_OUTSIDE: bool = true;
    type Arguments = Fetching;

    fn plan(&self, fetching: &Fetching, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::fetch(reach::address(&fetching.url)?)])
    }

    async fn run(&self, Fetching { url, from }: Fetching, permit: Permit) -> Result<String, ToolError> {
        let (url, words) = (reach::address(&url)?, permit.persons_words());
        let deadline = Instant::now() + Duration::from_secs(MOST_SECONDS);
        let text = tokio::select! {
            text = read(url, &words, deadline) => text,
            () = tokio::time::sleep_until(deadline.into()) => Err(Fault::Late),
            () = permit.stopped() => Err(Fault::Stopped),
        }?;
        Ok(part(&text, from.unwrap_or(0))?)
    }
}

async fn read(url: Url, persons_words: &[&str], deadline: Instant) -> Result<String, Fault> {
    let page = download::get(url, persons_words).await?;
    tokio::task::spawn_blocking(move || readable::text(&page, deadline)).await.map_err(|_| Fault::Tangled)?
}

fn part(text: &str, from: usize) -> Result<String, Fault> {
    if text.is_empty() {
        return Ok("The page has no text. It may need a browser to run its scripts.".into());
    }
    let start = text.floor_char_boundary(from);
    match &text[start..] {
        "" => Err(Fault::Shorter(text.len())),
        rest if rest.len() <= MOST_RESULT_BYTES => Ok(rest.to_owned()),
        rest => {
            let most = rest.floor_char_boundary(MOST_RESULT_BYTES);
            // Between words, so that an address is not cut in two.
            let end = rest[..most].rfind([' ', '\n']).filter(|&end| end > most / 2).map_or(most, |end| end + 1);
            Ok(format!("{}\n[For more, set from to {}. It ends at {}.]", &rest[..end], start + end, text.len()))
        }
    }
}
