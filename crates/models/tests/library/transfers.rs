//! Downloads that succeed, in spite of the network and of each other.

use std::fs;
use std::sync::Mutex;

use clark_models::{Library, ModelsError, Progress};
use tempfile::tempdir;
use tokio::sync::Notify;

use crate::server::{Reply, Server, gguf_of_size, library, names_in, sha256};

pub const MODEL: &str = "owner/repo/model.gguf";
const LARGE: usize = 6 << 20;
const CUT: usize = 5 << 20;

async fn arrives(library: &Library, content: &[u8]) {
    let path = library.gguf(MODEL, &|_| {}).await.unwrap();
    assert!(fs::read(path).unwrap() == content);
    assert_eq!(names_in(library.folder()), ["owner"]);
}

/// Leaves the first `CUT` bytes of a large model in `folder`.
async fn interrupt(folder: &std::path::Path) -> ModelsError {
    let server = Server::start(|request, earlier| match earlier {
        0 => Reply::file(request, &gguf_of_size(LARGE)).cut_after(CUT),
        _ => Reply::new(503, ""),
    });
    server.library(folder).gguf(MODEL, &|_| {}).await.unwrap_err()
}

#[tokio::test]
async fn a_model_arrives_with_progress_and_is_never_asked_for_again() {
    let (folder, server) = (tempdir().unwrap(), Server::start(|request, _| Reply::file(request, &gguf_of_size(LARGE))));
    let (library, reports) = (server.library(&folder), Mutex::new(Vec::<Progress>::new()));
    library.gguf(MODEL, &|progress| reports.lock().unwrap().push(progress)).await.unwrap();
    arrives(&library, &gguf_of_size(LARGE)).await;

    let reports = reports.into_inner().unwrap();
    assert!(reports.iter().all(|report| report.file == "model.gguf" && report.total == LARGE as u64));
    assert!(reports.is_sorted_by_key(|report| report.done));
    assert_eq!(reports.last().unwrap().done, LARGE as u64);
    assert_eq!(server.requests().len(), 1);
    assert_eq!(server.requests()[0].path, "/owner/repo/resolve/main/model.gguf");
    assert_eq!(library.list(), [(MODEL.into(), LARGE as u64)]);
}

#[tokio::test]
async fn the_token_stays_with_the_endpoint_and_the_digest_comes_from_its_redirect() {
    let storage = Server::start(|request, _| Reply::plain(request, b"GGUF1").with("ETag", sha256(b"its own hash")));
    for (promised, is_good) in [(b"GGUF1", true), (b"GGUF2", false)] {
        let target = format!("{}/blob", storage.url);
        let hub = Server::start(move |_, earlier| match earlier {
            0 => Reply::new(307, "").with("Location", "/renamed"),
            _ => Reply::new(302, "").with("Location", &target).with("X-Linked-Etag", sha256(promised)),
        });
        let folder = tempdir().unwrap();
        let library = library(&folder, &[("HF_ENDPOINT", &hub.url), ("HF_TOKEN", "secret\n")]);
        assert_eq!(library.gguf(MODEL, &|_| {}).await.is_ok(), is_good);
        assert!(hub.requests().iter().all(|request| request.authorization.as_deref() == Some("Bearer secret")));
    }
    assert_eq!(storage.requests().iter().filter(|request| request.authorization.is_none()).count(), 2);
}

#[tokio::test]
async fn a_plain_mirror_under_a_path_is_enough() {
    let server = Server::start(|request, _| match request.path.as_str() {
        "/hub/owner/repo/resolve/main/model.gguf" => Reply::plain(request, b"GGUF1").with("ETag", "\"65a1-5\""),
        _ => Reply::new(404, ""),
    });
    let folder = tempdir().unwrap();
    let library = library(&folder, &[("HF_ENDPOINT", &format!("{}/hub/", server.url))]);
    assert!(matches!(library.gguf("owner/repo", &|_| {}).await, Err(ModelsError::NoListing { .. })));
    arrives(&library, b"GGUF1").await;
}

#[tokio::test]
async fn a_dropped_connection_is_resumed_in_place() {
    let server = Server::start(|request, _| Reply::file(request, &gguf_of_size(2500)).cut_after(1000));
    let folder = tempdir().unwrap();
    arrives(&server.library(&folder), &gguf_of_size(2500)).await;
    assert_eq!(server.requests().iter().map(|request| request.from).collect::<Vec<_>>(), [None, Some(999), Some(1998)]);
}

#[tokio::test]
async fn a_server_without_ranges_starts_again() {
    let server = Server::start(|_, earlier| Reply::new(200, gguf_of_size(2500)).cut_after(1000 + 1500 * earlier));
    let folder = tempdir().unwrap();
    arrives(&server.library(&folder), &gguf_of_size(2500)).await;
}

#[tokio::test]
async fn a_large_download_that_is_cut_off_is_hidden_and_resumes_later() {
    let folder = tempdir().unwrap();
    let error = interrupt(folder.path()).await;
    assert!(error.is_transient() && error.to_string().contains("will resume"), "{error}");
    assert_eq!(names_in(&folder), [".partial"]);

    let server = Server::start(|request, _| Reply::file(request, &gguf_of_size(LARGE)));
    let library = server.library(&folder);
    assert_eq!((library.find_gguf(MODEL), library.list()), (None, vec![]));
    arrives(&library, &gguf_of_size(LARGE)).await;
    assert_eq!(server.requests().iter().map(|request| request.from).collect::<Vec<_>>(), [Some(CUT - 1)]);
}

#[tokio::test]
async fn what_is_left_of_an_older_version_is_replaced() {
    for size in [100, LARGE] {
        let folder = tempdir().unwrap();
        interrupt(folder.path()).await;
        let mut newer = gguf_of_size(size);
        newer[50] ^= 1;
        let served = newer.clone();
        arrives(&Server::start(move |request, _| Reply::file(request, &served)).library(&folder), &newer).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn simultaneous_fetches_share_one_download() {
    let (folder, server) = (tempdir().unwrap(), Server::start(|request, _| Reply::file(request, &gguf_of_size(LARGE))));
    let tasks = [(); 6]
        .map(|()| server.library(&folder))
        .map(|library| tokio::spawn(async move { fs::read(library.gguf(MODEL, &|_| {}).await.unwrap()).unwrap() }));
    for task in tasks {
        assert!(task.await.unwrap() == gguf_of_size(LARGE));
    }
    assert_eq!(names_in(&folder), ["owner"]);
}

#[tokio::test]
async fn a_waiting_fetch_shows_progress_and_takes_over_when_the_first_is_cancelled() {
    let server = Server::start(|request, earlier| match earlier {
        0 => Reply::file(request, &gguf_of_size(2500)).cut_after(1000).then_hang(),
        _ => Reply::file(request, &gguf_of_size(2500)),
    });
    let (folder, started, seen) = (tempdir().unwrap(), Notify::new(), Notify::new());
    let library = server.library(&folder);
    let on_start = |_| started.notify_one();
    let first = async {
        tokio::select! {
            outcome = library.gguf(MODEL, &on_start) => panic!("the first fetch ended: {outcome:?}"),
            () = seen.notified() => {}
        }
    };
    let second = async {
        started.notified().await;
        library.gguf(MODEL, &|progress| (progress.total == 2500).then(|| seen.notify_one()).unwrap()).await.unwrap()
    };
    let ((), path) = tokio::join!(first, second);
    assert_eq!(fs::read(path).unwrap(), gguf_of_size(2500));
}
