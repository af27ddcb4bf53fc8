//! What a name means: on the hub, in the folder, or elsewhere on the disk.

use std::fs;
use std::path::Path;

use clark_models::{DEFAULT_CHAT, Library, ModelsError};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::tempdir;

use crate::server::{Reply, Server, content_for, library, names_in};

const WHISPER: [&str; 5] =
    ["config.json", "generation_config.json", "preprocessor_config.json", "tokenizer.json", "model.safetensors"];

fn offline(folder: impl AsRef<Path>) -> Library {
    library(folder, &[("HF_HUB_OFFLINE", "1")])
}

fn put(folder: &Path, names: &[&str]) {
    fs::create_dir_all(folder).unwrap();
    names.iter().for_each(|name| fs::write(folder.join(name), "x").unwrap());
}

#[test]
fn the_default_folder_is_in_the_cache_and_apart_from_clark_home() {
    let library = Library::from_vars(|name| match name {
        "XDG_CACHE_HOME" => Some("/cache".into()),
        "CLARK_HOME" => Some("/home".into()),
        _ => Some("".into()),
    });
    assert_eq!(library.unwrap().folder(), Path::new("/cache/clark/models"));
}

#[tokio::test]
async fn speech_models_are_fetched_once_by_any_of_their_names() {
    let (folder, server) = (tempdir().unwrap(), Server::listing(&[]));
    let library = server.library(&folder);
    for name in ["tiny.en", "whisper-tiny.en", "openai/whisper-tiny.en"] {
        assert_eq!(library.whisper(name, &|_| {}).await.unwrap(), folder.path().join("openai/whisper-tiny.en"));
        let voice = library.voice("pt_PT-tugão-medium", &|_| {}).await.unwrap();
        let path = "/rhasspy/piper-voices/resolve/main/pt/pt_PT/tug%C3%A3o/medium/pt_PT-tug%C3%A3o-medium.onnx";
        assert_eq!(fs::read(voice).unwrap(), content_for(path));
    }
    assert_eq!(server.requests().len(), 7);
    let names: Vec<_> = library.list().into_iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["openai/whisper-tiny.en", "pt_PT-tugão-medium"]);
}

#[tokio::test]
async fn files_put_in_the_folder_by_hand_are_used() {
    let folder = tempdir().unwrap();
    put(&folder.path().join("whisper-base"), &WHISPER);
    put(&folder.path().join("half"), &WHISPER[..2]);
    put(folder.path(), &["de_DE-own-low.onnx", "de_DE-own-low.onnx.json", "Qwen3-1.7B-Q8_0.gguf", "notes.txt"]);
    let library = offline(&folder);
    assert_eq!(library.whisper("base", &|_| {}).await.unwrap(), folder.path().join("whisper-base"));
    assert_eq!(library.voice_for("de").await.unwrap(), "de_DE-own-low");
    assert_eq!(library.voice("de_DE-own-low", &|_| {}).await.unwrap(), folder.path().join("de_DE-own-low.onnx"));
    assert_eq!(library.gguf(DEFAULT_CHAT, &|_| {}).await.unwrap(), folder.path().join("Qwen3-1.7B-Q8_0.gguf"));
    let listed = [("Qwen3-1.7B-Q8_0.gguf", 1), ("de_DE-own-low", 2), ("whisper-base", 5)];
    assert_eq!(library.list(), listed.map(|(name, size)| (name.into(), size)));
}

#[tokio::test]
async fn a_path_is_used_where_it_is_and_what_it_lacks_is_named() {
    let (folder, own) = (tempdir().unwrap(), tempdir().unwrap());
    let (library, at) = (offline(&folder), |name: &str| own.path().join(name).to_str().unwrap().to_owned());
    let all = async || {
        [
            library.whisper(&at(""), &|_| {}).await,
            library.voice(&at("v.onnx"), &|_| {}).await,
            library.gguf(&at("m-00001-of-00002.gguf"), &|_| {}).await,
        ]
    };
    put(own.path(), &WHISPER[..4]);
    put(own.path(), &["v.onnx", "m-00001-of-00002.gguf"]);
    let lacking = ["model.safetensors", "v.onnx.json", "m-00002-of-00002.gguf"];
    for (outcome, name) in all().await.into_iter().zip(lacking) {
        assert!(matches!(outcome, Err(ModelsError::Missing { path }) if path == own.path().join(name)), "{name}");
    }
    put(own.path(), &lacking);
    assert!(all().await.into_iter().all(|outcome| outcome.unwrap().starts_with(own.path())));
}

#[tokio::test]
async fn a_repository_gives_a_sensible_quantisation_or_the_one_named() {
    let usual = ["mmproj-Q4_K_M.gguf", "m-BF16.gguf", "m-F16.gguf", "m-Q2_K.gguf", "m-Q4_K_M.gguf", "m-Q8_0.gguf"];
    for (files, name, chosen) in [
        (&usual[..], "o/r", "m-Q4_K_M.gguf"),
        (&usual[..], "o/r:q8_0", "m-Q8_0.gguf"),
        (&usual[..], "o/r:F16", "m-F16.gguf"),
        (&["mmproj-f16.gguf", "imatrix.gguf", "README.md", "the-model.gguf"][..], "o/r", "the-model.gguf"),
        (&["../../m-Q4_K_M.gguf", "/m-Q4_K_S.gguf", "m.q8_0.gguf"][..], "o/r", "m.q8_0.gguf"),
        (&["Q4_0/m-00002-of-00002.gguf", "Q4_0/m-00001-of-00002.gguf"][..], "o/r", "Q4_0/m-00001-of-00002.gguf"),
    ] {
        let folder = tempdir().unwrap();
        let path = Server::listing(files).library(&folder).gguf(name, &|_| {}).await.unwrap();
        assert_eq!(path, folder.path().join("o/r").join(chosen));
        assert_eq!(offline(&folder).gguf(name, &|_| {}).await.unwrap(), path);
    }
}

#[tokio::test]
async fn a_repository_without_the_model_says_what_it_has() {
    let folder = tempdir().unwrap();
    let library = Server::listing(&["m-Q4_K_M.gguf"]).library(&folder);
    let message = library.gguf("o/r:Q4_K", &|_| {}).await.unwrap_err().to_string();
    assert!(message.contains("m-Q4_K_M.gguf"), "{message}");
    let library = Server::listing(&["model.safetensors", "mmproj-F16.gguf"]).library(&folder);
    assert!(matches!(library.gguf("o/r", &|_| {}).await, Err(ModelsError::NoGguf { .. })));
}

#[tokio::test]
async fn a_listing_is_read_to_its_last_page() {
    let server = Server::start(|request, earlier| match earlier {
        0 => Reply::new(200, r#"[{"path": "m-F16.gguf"}]"#).with("Link", "</tree?cursor=2>; rel=\"next\""),
        1 => Reply::new(200, r#"[{"path": "m-Q4_K_M.gguf"}]"#),
        _ => Reply::file(request, b"GGUF"),
    });
    let folder = tempdir().unwrap();
    assert!(server.library(&folder).gguf("o/r", &|_| {}).await.unwrap().ends_with("m-Q4_K_M.gguf"));
    assert_eq!(server.requests()[1].path, "/api/models/o/r/tree/main?cursor=2");
}

#[tokio::test]
async fn other_languages_get_a_voice_from_the_catalogue_which_is_kept() {
    let catalogue = r#"{"de_DE-a-low": {}, "de_DE-b-medium": {"num_speakers": 236}, "de_DE-c-medium": {},
        "pt_BR-a-medium": {}, "pt_PT-b-medium": {}}"#;
    let (folder, server) = (tempdir().unwrap(), Server::start(|request, _| Reply::file(request, catalogue.as_bytes())));
    assert_eq!(offline(&folder).voice_for("vi").await.unwrap(), "vi_VN-vais1000-medium");
    assert_eq!(server.library(&folder).voice_for("de").await.unwrap(), "de_DE-c-medium");
    assert_eq!(offline(&folder).voice_for("pt").await.unwrap(), "pt_PT-b-medium");
    assert_eq!(offline(&folder).voice_for("pt-BR").await.unwrap(), "pt_BR-a-medium");
    assert!(matches!(offline(&folder).voice_for("xx").await, Err(ModelsError::NoVoice { .. })));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_name_panics_or_writes_outside_the_folder(
        name in r"(a|é|\.\.|%2e%2e|a-b|\.\.-\.\.)([/\\:-](a|\.\.|\.|é|%2f|)){0,4}(|\.gguf|-00001-of-00002\.gguf)"
    ) {
        static SERVER: std::sync::LazyLock<Server> = std::sync::LazyLock::new(|| Server::listing(&["a.gguf"]));
        let outer = tempdir().unwrap();
        let library = SERVER.library(outer.path().join("1/2/models"));
        fs::create_dir_all(library.folder()).unwrap();
        let outcomes = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
            [
                library.whisper(&name, &|_| {}).await,
                library.voice(&name, &|_| {}).await,
                library.gguf(&name, &|_| {}).await,
            ]
        });
        for path in outcomes.into_iter().flatten() {
            prop_assert!(path.canonicalize().unwrap().starts_with(library.folder().canonicalize().unwrap()));
        }
        prop_assert_eq!([".", "1", "1/2"].map(|level| names_in(outer.path().join(level))), [["1"], ["2"], ["models"]]);
    }
}
