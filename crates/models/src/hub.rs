//! Requests to huggingface.co or a mirror of it.

use std::error::Error;
use std::time::Duration;

use reqwest::header::{self, AsHeaderName, HeaderValue};
use reqwest::{Client, Response, StatusCode, Url, redirect};
use serde::Deserialize;
use tokio::sync::OnceCell;

use crate::check::Digest;
use crate::name::HubFile;
use crate::{ModelsError, blocking};

const CONNECT: Duration = Duration::from_secs(8);
const REDIRECTS: usize = 10;
const LISTING_PAGES: usize = 20;
const LISTING_PAGE_BYTES: usize = 8 << 20;

pub(crate) struct Hub {
    endpoint: Url,
    authorization: Option<HeaderValue>,
    patience: Duration,
    /// Made at the first request: it loads the system's certificates, which an offline start must not need.
    client: OnceCell<Client>,
}

/// A file's content, on its way.
pub(crate) struct Offer {
    pub response: Response,
    /// Where in the file the body starts.
    pub start: u64,
    pub size: Option<u64>,
    pub digest: Option<Digest>,
}

#[derive(Deserialize)]
pub(crate) struct Entry {
    pub path: String,
    oid: Option<String>,
    lfs: Option<Lfs>,
}

#[derive(Deserialize)]
struct Lfs {
    oid: String,
}

impl Hub {
    pub fn new(endpoint: &str, token: Option<&str>, patience: Duration) -> Result<Self, ModelsError> {
        let endpoint = Url::parse(endpoint)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or(ModelsError::Setting { name: "HF_ENDPOINT", problem: "it must be an http:// or https:// URL" })?;
        let mut authorization =
            token.map(|token| HeaderValue::try_from(format!("Bearer {token}"))).transpose().map_err(|_| {
                ModelsError::Setting { name: "HF_TOKEN", problem: "it holds a character that no token has" }
            })?;
        authorization.iter_mut().for_each(|value| value.set_sensitive(true));
        Ok(Self { endpoint, authorization, patience, client: OnceCell::new() })
    }

    /// The endpoint as messages name it: without a password that its URL may hold.
    pub fn host(&self) -> String {
        self.endpoint.origin().ascii_serialization()
    }

    /// Asks for `file` from byte `from` on. The server may send the whole of it all the same.
    pub async fn open(&self, file: &HubFile, revision: &str, from: u64) -> Result<Offer, ModelsError> {
        let what = file.to_string();
        let url = self.url(&[file.repo(), "resolve", revision, file.path()]);
        let (response, digest) = match self.get(&what, url.clone(), from).await {
            Err(ModelsError::Refused { status: 416, .. }) => self.get(&what, url, 0).await?,
            other => other?,
        };
        let (start, size) = match response.status() {
            StatusCode::PARTIAL_CONTENT => text(&response, header::CONTENT_RANGE)
                .and_then(content_range)
                .filter(|(start, _)| *start <= from)
                .ok_or_else(|| self.network(&what, "the server sent the wrong part of the file"))?,
            _ => (0, response.content_length()),
        };
        Ok(Offer { response, start, size, digest })
    }

    /// Every file in `repo`.
    pub async fn list(&self, repo: &str) -> Result<Vec<Entry>, ModelsError> {
        let no_listing = || ModelsError::NoListing { repo: repo.into(), host: self.host() };
        let mut url = self.url(&["api/models", repo, "tree/main"]);
        url.set_query(Some("recursive=true"));
        let mut entries = Vec::new();
        for _ in 0..LISTING_PAGES {
            let (mut response, _) = self.get(repo, url, 0).await.map_err(|error| match error {
                ModelsError::NotFound { .. } => no_listing(),
                other => other,
            })?;
            let mut page = Vec::new();
            while let Some(chunk) = response.chunk().await.map_err(|error| self.failure(repo, &error))? {
                page.extend_from_slice(&chunk);
                if page.len() > LISTING_PAGE_BYTES {
                    return Err(no_listing());
                }
            }
            entries.extend(serde_json::from_slice::<Vec<Entry>>(&page).map_err(|_| no_listing())?);
            match next_page(&response) {
                Some(next) => url = next,
                None => break,
            }
        }
        Ok(entries)
    }

    /// The digest in the repository's listing, for a server that sends none with the file. A plain mirror has neither.
    pub async fn listed_digest(&self, file: &HubFile) -> Option<Digest> {
        let entry = self.list(file.repo()).await.ok()?.into_iter().find(|entry| entry.path == file.path())?;
        Digest::parse(&entry.lfs.map(|lfs| lfs.oid).or(entry.oid)?)
    }

    pub fn failure(&self, what: &str, error: &reqwest::Error) -> ModelsError {
        if error.is_timeout() {
            let waited = if error.is_connect() { self.patience.min(CONNECT) } else { self.patience };
            return ModelsError::Silent { what: what.into(), host: self.host(), seconds: waited.as_secs_f32() };
        }
        let mut cause: &dyn Error = error;
        while let Some(deeper) = cause.source() {
            cause = deeper;
        }
        self.network(what, &cause.to_string())
    }

    pub fn network(&self, what: &str, cause: &str) -> ModelsError {
        ModelsError::Network { what: what.into(), host: self.host(), cause: cause.into() }
    }

    fn url(&self, parts: &[&str]) -> Url {
        let mut url = self.endpoint.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(parts.iter().flat_map(|part| part.split('/')));
        }
        url
    }

    /// Follows redirects itself, because the hub puts a large file's digest on the redirect to its storage.
    async fn get(&self, what: &str, mut url: Url, from: u64) -> Result<(Response, Option<Digest>), ModelsError> {
        let client = self.client().await.map_err(|error| self.failure(what, &error))?;
        let mut digest = None;
        for _ in 0..REDIRECTS {
            let at_endpoint = url.origin() == self.endpoint.origin();
            let mut request = client.get(url.clone()).header(header::ACCEPT_ENCODING, "identity");
            if let Some(authorization) = self.authorization.as_ref().filter(|_| at_endpoint) {
                request = request.header(header::AUTHORIZATION, authorization);
            }
            if from > 0 {
                request = request.header(header::RANGE, format!("bytes={from}-"));
            }
            let response = request.send().await.map_err(|error| self.failure(what, &error))?;
            digest = digest.or_else(|| text(&response, "x-linked-etag").and_then(Digest::parse));
            let target = text(&response, header::LOCATION).and_then(|location| url.join(location).ok());
            if let Some(target) = target.filter(|_| response.status().is_redirection()) {
                url = target;
                continue;
            }
            self.accept(what, &response)?;
            // The ETag of the storage behind a redirect is a hash too, but not of the content.
            let etag = text(&response, header::ETAG).filter(|_| at_endpoint).and_then(Digest::parse);
            return Ok((response, digest.or(etag)));
        }
        Err(self.network(what, "too many redirects"))
    }

    fn accept(&self, what: &str, response: &Response) -> Result<(), ModelsError> {
        let is_page = text(response, header::CONTENT_TYPE).is_some_and(|kind| kind.starts_with("text/html"));
        let (what, host) = (what.to_owned(), self.host());
        Err(match response.status().as_u16() {
            200 | 206 if is_page => ModelsError::NotTheFile { what, host },
            200 | 206 => return Ok(()),
            404 => ModelsError::NotFound { what, host },
            status @ (408 | 429 | 500..) => ModelsError::Busy { what, host, status },
            status => ModelsError::Refused { what, host, status },
        })
    }

    async fn client(&self) -> reqwest::Result<&Client> {
        let builder = Client::builder()
            .user_agent(concat!("clark/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT)
            .read_timeout(self.patience);
        self.client.get_or_try_init(|| blocking(|| builder.build())).await
    }
}

fn text(response: &Response, name: impl AsHeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

/// The start and the whole size in `bytes 100-199/200`.
fn content_range(text: &str) -> Option<(u64, Option<u64>)> {
    let (range, size) = text.strip_prefix("bytes ")?.split_once('/')?;
    Some((range.split_once('-')?.0.parse().ok()?, size.parse().ok()))
}

/// Only the link's query is used, so that a mirror which passes the hub's own links along is not bypassed.
fn next_page(response: &Response) -> Option<Url> {
    let link = text(response, header::LINK)?.split(',').find(|link| link.contains("rel=\"next\""))?;
    let mut url = response.url().clone();
    url.set_query(Some(link.split_once('?')?.1.split_once('>')?.0));
    Some(url)
}
