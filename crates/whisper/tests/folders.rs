//! Model folders in each form that can be loaded, and broken ones.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use clark_whisper::{Hints, Prompt, Whisper};
use half::{bf16, f16};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use tempfile::TempDir;

const SAID: &str = " Can you pass me the salt, please?";

async fn model(size: &str) -> PathBuf {
    clark_models::Library::from_env().unwrap().whisper(&format!("openai/whisper-{size}"), &|_| {}).await.unwrap()
}

fn assert_hears(whisper: &Whisper) {
    let clip = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/room/clips/chatter/04.flac");
    let hints = Hints { language: None, prompt: &|_| Prompt::default(), opening: None, earlier: None };
    let heard = whisper.transcribe(&clark_audio::read_recording(&clip).unwrap(), hints, &AtomicBool::new(false));
    assert_eq!(heard.unwrap().text.replace(',', ""), SAID.replace(',', ""));
}

fn without_weights(folder: &Path) -> TempDir {
    let copy = TempDir::new().unwrap();
    for name in ["config.json", "generation_config.json", "tokenizer.json"] {
        fs::write(copy.path().join(name), fs::read(folder.join(name)).unwrap()).unwrap();
    }
    copy
}

#[tokio::test]
async fn shards_of_f16_and_bf16_are_heard_through() {
    let original = model("tiny").await;
    let (copy, bytes) = (without_weights(&original), fs::read(original.join("model.safetensors")).unwrap());
    let tensors = SafeTensors::deserialize(&bytes).unwrap().tensors();
    let mut index = serde_json::Map::new();
    for (dtype, tensors) in [Dtype::F16, Dtype::BF16].into_iter().zip(tensors.chunks(tensors.len().div_ceil(2))) {
        let narrow = |bytes: &[u8; 4]| match (dtype, f32::from_le_bytes(*bytes)) {
            (Dtype::F16, value) => f16::from_f32(value).to_le_bytes(),
            (_, value) => bf16::from_f32(value).to_le_bytes(),
        };
        let data: Vec<Vec<u8>> =
            tensors.iter().map(|(_, view)| view.data().as_chunks().0.iter().flat_map(narrow).collect()).collect();
        let views = (tensors.iter().zip(&data))
            .map(|((name, view), data)| (name, TensorView::new(dtype, view.shape().to_vec(), data).unwrap()));
        let file = format!("{dtype:?}.safetensors");
        safetensors::serialize_to_file(views, None, &copy.path().join(&file)).unwrap();
        index.extend(tensors.iter().map(|(name, _)| (name.clone(), file.clone().into())));
    }
    let index = serde_json::json!({ "weight_map": index });
    fs::write(copy.path().join("model.safetensors.index.json"), index.to_string()).unwrap();
    assert_hears(&Whisper::load(copy.path()).unwrap());
}

#[tokio::test]
async fn an_english_only_model_hears_english_and_knows_no_other_language() {
    let whisper = Whisper::load(&model("tiny.en").await).unwrap();
    assert_hears(&whisper);
    assert_eq!((whisper.language("en"), whisper.language("vi")), (Some(whisper.english()), None));
}

#[tokio::test]
async fn a_broken_folder_is_an_error_that_names_the_fault() {
    let original = model("tiny").await;
    let (copy, weights) = (without_weights(&original), fs::read(original.join("model.safetensors")).unwrap());
    let config = fs::read_to_string(original.join("config.json")).unwrap();
    let fails_after = |name: &str, content: &[u8], fault: &str| {
        fs::write(copy.path().join(name), content).unwrap();
        let error = Whisper::load(copy.path()).err().unwrap().to_string();
        assert!(error.contains(fault), "{error}");
    };
    fails_after("config.json", b"{}", "config.json");
    fails_after("config.json", config.replace(": 384", ": 0").as_bytes(), "attention heads");
    fails_after("config.json", config.replace("1536", "1024").as_bytes(), "model.safetensors");
    fails_after("model.safetensors", &weights[..100_000], "model.safetensors");
    fails_after("model.safetensors", &weights, "fc1.weight has the shape [1536, 384]");
    fs::write(copy.path().join("config.json"), config).unwrap();
    fails_after("tokenizer.json", b"<html>", "tokenizer.json");
}
