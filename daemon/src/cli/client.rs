//! The command line's way to Clark: the running daemon, or else an assistant of its own.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clark_clock::TimerInfo;
use clark_models::ModelsError;
use clark_protocol::{Author, EndpointId, Input, Manner, Reply};
use eventsource_stream::Eventsource;
use futures::StreamExt;
use futures::stream::BoxStream;
use reqwest::{Method, Response};
use serde::de::DeserializeOwned;

use crate::assistant::Assistant;
use crate::chat_model::{self, Choice};
use crate::gateway::Problem;
use crate::gateway::messages::NewMessage;
use crate::home::{Access, Holder, Home};
use crate::screens::Controls;
use crate::settings::{Config, Settings};
use crate::status::Status;

/// The daemon sends a keep-alive every 15 s, so a longer silence means that it is stuck.
const SILENCE: Duration = Duration::from_secs(40);

pub struct Daemon {
    pub address: SocketAddr,
    token: String,
}

impl Daemon {
    pub fn find(home: &Home) -> Result<Option<Self>> {
        home.daemon().map(|address| Self::at(home, address)).transpose()
    }

    fn at(home: &Home, address: SocketAddr) -> Result<Self> {
        Ok(Self { address, token: home.token(Holder::CommandLine)? })
    }

    pub async fn status(&self) -> Result<Status> {
        self.json(Method::GET, "/status").await
    }

    pub async fn listen(&self) -> Result<()> {
        self.call(Method::POST, "/listen", None).await.map(drop)
    }

    pub async fn stop(&self) -> Result<()> {
        self.call(Method::POST, "/stop", None).await.map(drop)
    }

    pub async fn link(&self) -> Result<String> {
        self.json(Method::POST, "/view/links").await
    }

    pub async fn json<T: DeserializeOwned>(&self, method: Method, path: &str) -> Result<T> {
        Ok(self.call(method, path, None).await?.json().await?)
    }

    async fn call(&self, method: Method, path: &str, body: Option<NewMessage>) -> Result<Response> {
        // Loopback needs no certificates, and reading the system's takes longer than the whole call.
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]);
        // Deleting years of history takes minutes.
        let client = if method == Method::DELETE { client } else { client.read_timeout(SILENCE) }.build()?;
        let mut request = client.request(method, format!("http://{}{path}", self.address)).bearer_auth(&self.token);
        if let Some(body) = body {
            request = request.json(&body);
        }
        let response = request.send().await.context("the daemon does not answer; restart `clark`")?;
        if !response.status().is_success() {
            bail!(response.json::<Problem>().await?.error);
        }
        Ok(response)
    }
}

pub enum Client {
    Daemon(Daemon),
    Alone(Assistant),
}

impl Client {
    pub async fn open(home: &Home) -> Result<Self> {
        Ok(match home.access().await? {
            Access::Daemon(address) => Self::Daemon(Daemon::at(home, address)?),
            Access::Store(store) => {
                Self::Alone(Assistant::new(store, home, Controls { config: Config::load(home)?, screens: None })?)
            }
        })
    }

    pub async fn ask(&self, home: &Home, text: String, manner: Manner) -> Result<BoxStream<'static, Result<Reply>>> {
        let folder = std::env::current_dir().ok().and_then(|folder| folder.into_os_string().into_string().ok());
        match self {
            Self::Daemon(daemon) => {
                let message = NewMessage { id: None, text, manner: Some(manner), folder };
                let response = daemon.call(Method::POST, "/conversations/main/messages/stream", Some(message)).await?;
                let events = response.bytes_stream().eventsource();
                Ok(events.map(|event| Ok(serde_json::from_str(&event?.data)?)).boxed())
            }
            Self::Alone(assistant) => {
                tokio::spawn(open_model_when_wanted(assistant.clone(), Settings::load(home)?));
                let mut input = Input { manner, ..Input::typed(EndpointId::new("cli"), Author::Person, text) };
                input.grounds.folder = folder;
                Ok(assistant.conductor.connect().ask(input).await.map(Ok).boxed())
            }
        }
    }

    pub async fn timers(&self) -> Result<Vec<TimerInfo>> {
        match self {
            Self::Daemon(daemon) => daemon.json(Method::GET, "/timers").await,
            Self::Alone(assistant) => Ok(assistant.timers().await?),
        }
    }

    pub async fn inbox(&self) -> Result<clark_inbox::Contents> {
        match self {
            Self::Daemon(daemon) => daemon.json(Method::GET, "/inbox").await,
            Self::Alone(assistant) => Ok(assistant.inbox.contents().await?),
        }
    }

    pub async fn is_muted(&self) -> Result<bool> {
        match self {
            Self::Daemon(daemon) => Ok(daemon.status().await?.muted),
            Self::Alone(assistant) => Ok(assistant.is_muted().await?),
        }
    }
}

/// Asking the time should not load a model, let alone download one.
async fn open_model_when_wanted(assistant: Assistant, settings: Settings) {
    assistant.conductor.model_wanted().await;
    let opened = Choice::of(&settings).open(&super::show_progress).await;
    let opened = opened.map(|model| chat_model::ready(model, &settings)).unwrap_or_else(|error| {
        if error.is::<ModelsError>() {
            eprintln!("clark: {error}");
        }
        chat_model::absent(&error)
    });
    assistant.models.send_replace(opened);
}
