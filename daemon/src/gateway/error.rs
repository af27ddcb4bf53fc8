//! Every refusal has one shape.

use axum::Json;
use axum::extract::rejection::{JsonRejection, PathRejection, QueryRejection};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use clark_protocol::{Refusal, RefusalCause};
use clark_store::StoreError;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Problem {
    pub error: String,
}

pub struct Rejection(StatusCode, String);

impl Rejection {
    pub fn new(status: StatusCode, error: impl Into<String>) -> Self {
        Self(status, error.into())
    }
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        (self.0, Json(Problem { error: self.1 })).into_response()
    }
}

impl From<Refusal> for Rejection {
    fn from(Refusal { cause, reason }: Refusal) -> Self {
        let status = match cause {
            RefusalCause::Empty => StatusCode::BAD_REQUEST,
            RefusalCause::Secret => StatusCode::UNPROCESSABLE_ENTITY,
            RefusalCause::TooLong => StatusCode::PAYLOAD_TOO_LARGE,
            RefusalCause::IdTaken | RefusalCause::Stale => StatusCode::CONFLICT,
            RefusalCause::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self(status, reason)
    }
}

impl From<StoreError> for Rejection {
    fn from(error: StoreError) -> Self {
        Self(StatusCode::SERVICE_UNAVAILABLE, error.to_string())
    }
}

macro_rules! from_axum {
    ($($rejection:ty),*) => {$(
        impl From<$rejection> for Rejection {
            fn from(rejection: $rejection) -> Self {
                Self(rejection.status(), rejection.body_text())
            }
        }
    )*};
}

from_axum!(JsonRejection, PathRejection, QueryRejection);
