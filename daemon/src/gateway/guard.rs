//! Who may call.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use clark_protocol::Author;
use subtle::ConstantTimeEq;

use super::{Gateway, Rejection, Shared};

/// A tunnel or a proxy may rewrite the Host header to this machine's, but it adds one of these.
const FORWARDING: [&str; 5] = ["forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "cf-connecting-ip"];

/// A page elsewhere can point its own name at this machine, or post to it; neither gets in.
pub async fn check_host_and_origin(request: Request, next: Next) -> Response {
    let headers = request.headers();
    let Some(host) = headers.get(header::HOST).and_then(|host| host.to_str().ok()).filter(|host| is_loopback(host))
    else {
        return Rejection::new(StatusCode::FORBIDDEN, "The Host header must name this machine.").into_response();
    };
    if FORWARDING.iter().any(|name| headers.contains_key(*name)) {
        return Rejection::new(StatusCode::FORBIDDEN, "Only webhooks may come through a proxy.").into_response();
    }
    if headers.get_all(header::ORIGIN).iter().any(|origin| *origin != format!("http://{host}")) {
        return Rejection::new(StatusCode::FORBIDDEN, "Pages from other origins may not call Clark.").into_response();
    }
    next.run(request).await
}

fn is_loopback(host: &str) -> bool {
    let Ok(authority) = host.parse::<Authority>() else { return false };
    let name = authority.host().trim_matches(['[', ']']);
    name.eq_ignore_ascii_case("localhost") || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

/// Tells the route whose token it was, as an `Author` extension.
pub async fn check_token(State(gateway): Shared, mut request: Request, next: Next) -> Response {
    let credentials =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let given =
        credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map_or("", |(_, token)| token.trim());
    let Some(author) = author_of(&gateway, given) else {
        return unauthorised();
    };
    request.extensions_mut().insert(author);
    next.run(request).await
}

pub fn unauthorised() -> Response {
    let rejection =
        Rejection::new(StatusCode::UNAUTHORIZED, "Send the bearer token from the file `token` in CLARK_HOME.");
    ([(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))], rejection).into_response()
}

pub fn author_of(gateway: &Gateway, given: &str) -> Option<Author> {
    let known = gateway.tokens.iter().find(|(_, token)| token.as_bytes().ct_eq(given.as_bytes()).into());
    known.map(|(author, _)| *author)
}

/// Comes after [`check_token`].
pub async fn check_person(request: Request, next: Next) -> Response {
    if request.extensions().get() != Some(&Author::Person) {
        return Rejection::new(StatusCode::FORBIDDEN, "Only the person can use the view.").into_response();
    }
    next.run(request).await
}
