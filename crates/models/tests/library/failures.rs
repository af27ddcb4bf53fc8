//! Downloads that fail: each names its cause and leaves nothing.

use std::net::TcpListener;

use clark_models::{Library, ModelsError};
use tempfile::tempdir;

use crate::server::{Reply, Request, Server, content_for, gguf_of_size, git_blob, library, names_in, sha256};
use crate::transfers::MODEL;

async fn failure(vars: &[(&str, &str)]) -> ModelsError {
    let folder = tempdir().unwrap();
    let error = library(&folder, vars).gguf(MODEL, &|_| {}).await.unwrap_err();
    assert_eq!(names_in(&folder), [""; 0], "after: {error}");
    error
}

async fn failure_with(answer: impl Fn(&Request) -> Reply + Send + 'static) -> ModelsError {
    failure(&[("HF_ENDPOINT", &Server::start(move |request, _| answer(request)).url)]).await
}

#[tokio::test]
async fn a_refusal_is_asked_once_and_names_the_next_step() {
    for (status, step, is_transient) in [
        (401, "HF_TOKEN", false),
        (403, "HF_TOKEN", false),
        (404, "Check the name", false),
        (429, "again later", true),
        (503, "again later", true),
    ] {
        let server = Server::start(move |_, _| Reply::new(status, "<html>no</html>"));
        let error = failure(&[("HF_ENDPOINT", &server.url)]).await;
        let message = error.to_string();
        assert!([MODEL, step, &format!("HTTP {status}")].iter().all(|part| message.contains(part)), "{message}");
        assert_eq!((error.is_transient(), server.requests().len()), (is_transient, 1));
    }
}

#[tokio::test]
async fn a_dead_endpoint_is_named_without_its_password() {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let error = failure(&[("HF_ENDPOINT", &format!("http://me:hunter2@{address}"))]).await;
    let message = error.to_string();
    assert!(
        error.is_transient() && message.contains(&address.to_string()) && !message.contains("hunter2"),
        "{message}"
    );
}

#[tokio::test]
async fn silence_before_or_during_the_body_ends_the_download() {
    let answers: [fn(&Request, usize) -> Reply; 2] =
        [|_, _| Reply::silence(), |request, _| Reply::file(request, &gguf_of_size(100)).cut_after(10).then_hang()];
    for server in answers.map(Server::start) {
        let error = failure(&[("HF_ENDPOINT", &server.url), ("CLARK_DOWNLOAD_TIMEOUT", "0.3")]).await;
        assert!(matches!(error, ModelsError::Silent { .. }), "{error}");
    }
}

#[tokio::test]
async fn a_connection_that_always_drops_is_given_up() {
    let error = failure_with(|request| Reply::file(request, &gguf_of_size(9000)).cut_after(10)).await;
    assert!(matches!(error, ModelsError::Network { .. }), "{error}");
}

#[tokio::test]
async fn a_redirect_loop_ends() {
    let error = failure_with(|_| Reply::new(302, "").with("Location", "/again")).await;
    assert!(error.to_string().contains("too many redirects"), "{error}");
}

#[tokio::test]
async fn a_page_a_pointer_or_nothing_is_not_taken_for_a_model() {
    for (kind, body) in [
        ("text/html", "<html>Sign in</html>"),
        ("application/octet-stream", "<!doctype html>"),
        ("text/plain", "version https://git-lfs.github.com/spec/v1"),
        ("application/octet-stream", ""),
    ] {
        let error = failure_with(move |_| Reply::new(200, body).with("Content-Type", kind)).await;
        assert!(matches!(error, ModelsError::NotTheFile { .. }), "{error}");
    }
}

#[tokio::test]
async fn every_source_of_a_digest_is_checked() {
    type EtagAndListing = (String, serde_json::Value);
    let sources: [fn(&[u8]) -> EtagAndListing; 4] = [
        |content| (format!("\"{}\"", sha256(content)), serde_json::json!([])),
        |content| (format!("W/\"{}\"", git_blob(content)), serde_json::json!([])),
        |content| ("0".into(), serde_json::json!([{"path": "model.gguf", "oid": git_blob(content)}])),
        |content| {
            let entry =
                serde_json::json!({"path": "model.gguf", "oid": git_blob(b""), "lfs": {"oid": sha256(content)}});
            ("0".into(), vec![entry].into())
        },
    ];
    for source in sources {
        let serve = |content: &'static str| {
            let (etag, listing) = source(b"GGUF right");
            move |request: &Request| match request.path.starts_with("/api/") {
                true => Reply::new(200, listing.to_string()),
                false => Reply::new(200, content).with("ETag", &etag),
            }
        };
        let error = failure_with(serve("GGUF wrong")).await;
        assert!(matches!(error, ModelsError::WrongDigest { .. }) && !error.is_transient(), "{error}");
        let right = serve("GGUF right");
        let server = Server::start(move |request, _| right(request));
        let folder = tempdir().unwrap();
        server.library(&folder).gguf(MODEL, &|_| {}).await.unwrap();
    }
}

#[tokio::test]
async fn a_default_model_is_held_to_its_pin_whatever_the_server_says() {
    for size in [10, 1983] {
        let (folder, server) =
            (tempdir().unwrap(), Server::start(move |request, _| Reply::file(request, &vec![b'{'; size])));
        let error = server.library(&folder).whisper("base", &|_| {}).await.unwrap_err();
        assert!(matches!(error, ModelsError::WrongDigest { .. }), "{error}");
        assert!(server.requests()[1].path.contains("/resolve/e37978b9"), "the pinned commit is the second try");
        assert!(names_in(&folder).is_empty());
    }
}

#[tokio::test]
async fn a_model_whose_last_file_is_refused_leaves_none_of_the_others() {
    let server = Server::start(|request, _| match request.path.ends_with(".json") {
        true => Reply::file(request, &content_for(&request.path)),
        false => Reply::new(403, ""),
    });
    let folder = tempdir().unwrap();
    assert!(matches!(server.library(&folder).whisper("small", &|_| {}).await, Err(ModelsError::Refused { .. })));
    assert!(names_in(&folder).is_empty());
}

#[tokio::test]
async fn a_file_larger_than_the_disk_is_refused_before_it_is_read() {
    let error = failure_with(|_| Reply::new(200, "GGUF").claiming(1 << 60).then_hang()).await;
    assert!(matches!(error, ModelsError::DiskFull { .. }), "{error}");
}

#[tokio::test]
async fn a_folder_that_cannot_be_made_is_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let error = Server::listing(&[]).library(file.path().join("models")).gguf(MODEL, &|_| {}).await.unwrap_err();
    assert!(matches!(error, ModelsError::Disk { .. }) && error.to_string().contains("CLARK_MODELS_DIR"), "{error}");
}

#[tokio::test]
async fn offline_makes_no_request() {
    let server = Server::listing(&[]);
    let error = failure(&[("HF_ENDPOINT", &server.url), ("HF_HUB_OFFLINE", "TRUE")]).await;
    assert!(matches!(error, ModelsError::Offline { .. }) && server.requests().is_empty(), "{error}");
}

#[test]
fn a_bad_setting_is_named() {
    for (name, value) in [
        ("HF_ENDPOINT", "localhost:8080"),
        ("HF_TOKEN", "one\ntwo"),
        ("CLARK_DOWNLOAD_TIMEOUT", "-1"),
        ("CLARK_DOWNLOAD_TIMEOUT", "inf"),
    ] {
        let error = Library::from_vars(|asked| (asked == name).then(|| value.into())).err().unwrap();
        assert!(error.to_string().starts_with(name), "{error}");
    }
}
