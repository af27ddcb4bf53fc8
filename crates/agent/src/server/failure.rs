//! What a failed request means. Servers share no error codes, so their wording is read too.

use std::error::Error;
use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::{HeaderMap, RETRY_AFTER};

use crate::ModelError;

const RETRY_PAUSE: Duration = Duration::from_millis(200);
/// Beyond this, telling the person is better than keeping them waiting.
const LONGEST_RETRY_PAUSE: Duration = Duration::from_secs(2);

const OVERFLOW: &[&str] = &["context length", "context_length", "context size", "context window", "prompt is too long"];
const NO_CREDIT: &[&str] = &["insufficient_quota", "spend_limit", "credit balance"];
const MISSING: &[&str] =
    &["not found", "not_found", "not exist", "invalid model", "not a valid model", "unknown model"];
const TOOLS: &[&str] = &["tool", "function call"];
const UNSUPPORTED: &[&str] = &[
    "not support",
    "n't support",
    "unsupported",
    "that support",
    "not enabled",
    "not allowed",
    "not permitted",
    "unrecognized",
    "unknown field",
    "unknown parameter",
    "--jinja",
    "--enable-auto-tool-choice",
];

pub enum Failure {
    /// The server's own complaint, in lower case. It may quote the key, so it is never shown or logged.
    Complaint {
        status: u16,
        body: String,
        retry_after: Option<Duration>,
    },
    Other(ModelError),
}

impl Failure {
    pub fn status(status: StatusCode, headers: &HeaderMap, body: &str) -> Self {
        // The header may also be a date, which is never meant for a short wait.
        let retry_after = headers.get(RETRY_AFTER).map(|value| {
            value.to_str().ok().and_then(|seconds| seconds.parse().ok()).map_or(Duration::MAX, Duration::from_secs)
        });
        Self::Complaint { status: status.as_u16(), body: body.to_lowercase(), retry_after }
    }

    pub fn mentions(&self, phrases: &[&str]) -> bool {
        matches!(self, Self::Complaint { body, .. } if phrases.iter().any(|phrase| body.contains(phrase)))
    }

    pub fn refuses_tools(&self) -> bool {
        matches!(self, Self::Complaint { status: 400 | 404 | 422 | 500 | 501, .. })
            && self.mentions(TOOLS)
            && self.mentions(UNSUPPORTED)
    }

    /// `model` is the name that was asked for, or empty.
    pub fn error(&self, model: &str) -> ModelError {
        let status = match self {
            Self::Other(error) => return error.clone(),
            Self::Complaint { status, .. } => *status,
        };
        match status {
            401 | 403 => ModelError::Unauthorized,
            402 => ModelError::OutOfCredit,
            413 => ModelError::TooLong,
            _ if self.mentions(NO_CREDIT) => ModelError::OutOfCredit,
            429 => ModelError::RateLimited,
            _ if self.mentions(OVERFLOW) => ModelError::TooLong,
            400 if self.mentions(&["api key"]) => ModelError::Unauthorized,
            400 | 404 if !model.is_empty() && self.mentions(&["model"]) && self.mentions(MISSING) => {
                ModelError::NoSuchModel(model.to_owned())
            }
            300..400 | 404 | 405 | 501 => ModelError::NotAChatServer,
            503 if self.mentions(&["loading"]) => ModelError::Loading,
            408 | 500.. => ModelError::ServerFault,
            _ => ModelError::Refused(status),
        }
    }

    /// How long to wait, if asking again at once could help. A pooled connection that the server has
    /// closed shows as a reply that broke off.
    pub fn retry_pause(&self, error: &ModelError) -> Option<Duration> {
        match (error, self) {
            (ModelError::BrokenOff, _) => Some(Duration::ZERO),
            (ModelError::ServerFault | ModelError::RateLimited, Self::Complaint { retry_after, .. }) => {
                Some(retry_after.unwrap_or(RETRY_PAUSE)).filter(|pause| *pause <= LONGEST_RETRY_PAUSE)
            }
            _ => None,
        }
    }
}

impl From<&reqwest::Error> for Failure {
    fn from(error: &reqwest::Error) -> Self {
        // The TLS library's errors arrive wrapped as invalid data.
        let tls = std::iter::successors(error.source(), |&cause| cause.source())
            .filter_map(|cause| cause.downcast_ref::<std::io::Error>())
            .flat_map(|outer| [Some(outer), outer.get_ref().and_then(|inner| inner.downcast_ref())])
            .flatten()
            .any(|cause| cause.kind() == std::io::ErrorKind::InvalidData);
        Self::Other(match (error.is_connect(), error.is_timeout()) {
            (true, _) if tls => ModelError::Insecure,
            (true, _) => ModelError::Unreachable,
            (false, true) => ModelError::Stalled,
            (false, false) => ModelError::BrokenOff,
        })
    }
}

impl From<&genai::Error> for Failure {
    fn from(error: &genai::Error) -> Self {
        match error {
            genai::Error::HttpError { status, headers, body, .. } => Self::status(*status, headers, body),
            // An error sent within a stream that began well.
            genai::Error::ChatResponse { body, .. } => {
                let code = body["code"].as_u64().and_then(|code| StatusCode::from_u16(code.try_into().ok()?).ok());
                Self::status(code.unwrap_or(StatusCode::INTERNAL_SERVER_ERROR), &HeaderMap::new(), &body.to_string())
            }
            genai::Error::WebStream { error, .. } => (error.downcast_ref::<genai::Error>().map(Self::from))
                .or_else(|| error.downcast_ref::<reqwest::Error>().map(Self::from))
                .unwrap_or(Self::Other(ModelError::BrokenOff)),
            _ => Self::Other(ModelError::BrokenOff),
        }
    }
}

impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        Self::Other(error)
    }
}
