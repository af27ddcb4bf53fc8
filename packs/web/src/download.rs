//! One GET, with every hop checked before anything connects to it.

use std::error::Error;
use std::net::SocketAddr;

use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use reqwest::{Client, Response};
use url::Url;

use crate::{Fault, MOST_MEGABYTES, reach};

const MOST_REDIRECTS: usize = 10;

pub struct Page {
    /// After redirects.
    pub url: Url,
    /// In lower case, with its parameters. Empty if the server gave none.
    pub content_type: String,
    pub body: Vec<u8>,
}

impl From<reqwest::Error> for Fault {
    fn from(error: reqwest::Error) -> Self {
        let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
        Self::Connection(causes.last().map(ToString::to_string).unwrap_or_default())
    }
}

pub async fn get(mut url: Url, persons_words: &[&str]) -> Result<Page, Fault> {
    for _ in 0..=MOST_REDIRECTS {
        let client = client_for(&url, persons_words).await?;
        let response = client.get(url.clone()).header(ACCEPT, "text/html, text/*;q=0.9, */*;q=0.5").send().await?;
        let header = |name| response.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
        match (response.status(), header(LOCATION)) {
            (status, Some(next)) if status.is_redirection() => url = reach::fetchable(url.join(&next)?)?,
            (status, _) if status.is_success() => {
                let content_type = header(CONTENT_TYPE).unwrap_or_default().to_lowercase();
                require_text(&content_type)?;
                return Ok(Page { url, content_type, body: body(response).await? });
            }
            (status, _) => return Err(Fault::Status(status)),
        }
    }
    Err(Fault::Redirects)
}

/// A client that can connect only to the addresses checked here: a second look-up, or a proxy's, might give others.
async fn client_for(url: &Url, persons_words: &[&str]) -> Result<Client, Fault> {
    let (host, port) = url.host_str().zip(url.port_or_known_default()).ok_or(Fault::Scheme)?;
    let server = format!("{host}:{port}");
    let found = tokio::net::lookup_host(server.clone()).await.map_err(|_| Fault::Unknown(host.to_owned()))?;
    let addresses: Vec<SocketAddr> = found.collect();
    if !addresses.iter().all(|address| reach::is_public(address.ip())) && !reach::is_named(url, persons_words) {
        return Err(Fault::Private(server));
    }
    let mut builder = Client::builder()
        .resolve_to_addrs(host, &addresses)
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none())
        .user_agent(concat!("Clark/", env!("CARGO_PKG_VERSION")));
    if url.scheme() == "http" {
        builder = builder.tls_certs_only([]);
    }
    // Building reads the system's certificates from disk.
    let built = tokio::task::spawn_blocking(|| builder.build()).await;
    Ok(built.map_err(|error| Fault::Connection(error.to_string()))??)
}

fn require_text(content_type: &str) -> Result<(), Fault> {
    let kind = content_type.split(';').next().unwrap_or_default().trim();
    let is_text = kind.is_empty()
        || kind.starts_with("text/")
        || ["json", "xml", "javascript", "yaml", "toml", "octet-stream"].iter().any(|end| kind.ends_with(end));
    if is_text { Ok(()) } else { Err(Fault::NotText(kind.chars().take(80).collect())) }
}

async fn body(mut response: Response) -> Result<Vec<u8>, Fault> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > MOST_MEGABYTES * 1_000_000 {
            return Err(Fault::Huge);
        }
    }
    Ok(body)
}
