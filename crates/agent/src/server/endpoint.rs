//! Where the server is, and the connection to it.

use std::net::IpAddr;
use std::time::Duration;

use genai::adapter::AdapterKind;
use genai::chat::{ChatOptions, ChatRequest, ChatStream};
use genai::resolver::AuthData;
use genai::{ModelIden, ServiceTarget};
use reqwest::Url;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use serde_json::Value;

use super::failure::Failure;
use crate::ModelError;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);
const LIST_TIMEOUT: Duration = Duration::from_secs(8);

pub struct Endpoint {
    base: Url,
    http: reqwest::Client,
    genai: genai::Client,
}

impl Endpoint {
    pub fn new(base_url: &str, key: Option<&str>) -> Result<Self, ModelError> {
        let mut base = Url::parse(base_url.trim()).map_err(|_| ModelError::BadAddress)?;
        if !matches!(base.scheme(), "http" | "https") {
            return Err(ModelError::BadAddress);
        }
        let path = base.path().trim_end_matches('/').trim_end_matches("/chat/completions").to_owned();
        base.set_path(&path);

        let mut headers = HeaderMap::new();
        if let Some(key) = key.map(str::trim).filter(|key| !key.is_empty()) {
            let mut bearer = HeaderValue::try_from(format!("Bearer {key}")).map_err(|_| ModelError::BadKey)?;
            bearer.set_sensitive(true);
            headers.insert(AUTHORIZATION, bearer);
        }
        // A redirect would send the conversation somewhere that the person did not choose.
        let mut http = reqwest::Client::builder()
            .default_headers(headers)
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .tcp_nodelay(true);
        if is_this_machine(&base) {
            http = http.no_proxy();
        }
        if base.scheme() == "http" {
            // Plain HTTP must not wait for the system's certificates to load, or fail where there are none.
            http = http.tls_certs_only([]);
        }
        let http = http.build().map_err(|_| ModelError::Insecure)?;
        let genai = genai::Client::builder().with_reqwest(http.clone()).build().map_err(|_| ModelError::Insecure)?;
        Ok(Self { base, http, genai })
    }

    fn url(&self, route: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{route}", self.base.path().trim_end_matches('/')));
        url
    }

    pub async fn models(&self) -> Result<Vec<Value>, ModelError> {
        let error = |error: reqwest::Error| Failure::from(&error).error("");
        let response = self.http.get(self.url("models")).timeout(LIST_TIMEOUT).send().await.map_err(error)?;
        let (status, headers) = (response.status(), response.headers().clone());
        let body = response.text().await.map_err(error)?;
        if !status.is_success() {
            return Err(Failure::status(status, &headers, &body).error(""));
        }
        let mut list: Value = serde_json::from_str(&body).map_err(|_| ModelError::NotAChatServer)?;
        match list.get_mut("data").map(Value::take).unwrap_or(list) {
            Value::Array(models) => Ok(models),
            Value::Null => Ok(Vec::new()),
            _ => Err(ModelError::NotAChatServer),
        }
    }

    pub async fn chat(&self, request: ChatRequest, options: &ChatOptions) -> genai::Result<ChatStream> {
        let url = self.url("chat/completions").to_string();
        // With an override genai neither needs a key nor looks for one in the environment.
        let target = ServiceTarget {
            endpoint: genai::resolver::Endpoint::from_owned(url.clone()),
            auth: AuthData::RequestOverride { url, headers: genai::Headers::default() },
            model: ModelIden::new(AdapterKind::OpenAI, "server"),
        };
        Ok(self.genai.exec_chat_stream(target, request, Some(options)).await?.stream)
    }
}

pub(super) fn is_this_machine(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']', '.']);
    match host.parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host == "localhost" || host.ends_with(".localhost"),
    }
}
