//! The loaded weights, and what is read from the file once.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::num::NonZeroU32;
use std::path::Path;
use std::sync::LazyLock;

use llama_cpp_2::LogOptions;
use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;
use llama_cpp_2::token::LlamaToken;

use super::prompt::Tokenizer;
use super::template::Template;
use crate::ModelError;

/// For Qwen3-1.7B this is about 940 MB of cache. Half as much would not hold the core of tools and one file.
const CONTEXT_TOKENS: usize = 8192;
pub const MAX_REPLY_TOKENS: usize = 768;
/// Reading can be cancelled only between batches. A GPU needs large ones, and is quick with them.
const CPU_BATCH: u32 = 32;
const GPU_BATCH: u32 = 256;

static BACKEND: LazyLock<Option<LlamaBackend>> = LazyLock::new(|| {
    llama_cpp_2::send_logs_to_tracing(LogOptions::default().with_logs_enabled(false));
    LlamaBackend::init().ok()
});

fn backend() -> Result<&'static LlamaBackend, ModelError> {
    BACKEND.as_ref().ok_or(ModelError::EngineFault)
}

pub struct Engine {
    pub model: LlamaModel,
    pub template: Template,
    pub tokenizer: Tokenizer,
    pub context_tokens: usize,
}

impl Engine {
    pub fn load(path: &Path) -> Result<Self, ModelError> {
        let mut magic = [0; 4];
        match File::open(path).and_then(|mut file| file.read_exact(&mut magic)) {
            Err(error) if error.kind() != ErrorKind::UnexpectedEof => return Err(ModelError::Unreadable(error.kind())),
            _ if &magic != b"GGUF" => return Err(ModelError::NotGguf),
            _ => {}
        }
        // llama.cpp is built with these instructions, and would crash without them.
        #[cfg(target_arch = "x86_64")]
        if !is_x86_feature_detected!("avx2") {
            return Err(ModelError::OldProcessor);
        }
        // By default every layer goes to the GPU, where the build and the machine have one.
        let model = LlamaModel::load_from_file(backend()?, path, &LlamaModelParams::default())
            .map_err(|_| ModelError::Unloadable)?;
        let source = model.chat_template(None).ok().and_then(|template| template.to_string().ok());
        let source = source.ok_or(ModelError::BadTemplate)?;
        let vocab = model.vocab();
        // A model without such a token reports -1.
        let text = |token: LlamaToken| match token.0 {
            0.. => String::from_utf8_lossy(&vocab.token_to_piece(token, true, None)).into_owned(),
            _ => String::new(),
        };
        Ok(Self {
            template: Template::new(&source, &text(vocab.bos()), &text(vocab.eos()))?,
            tokenizer: Tokenizer::new(&model),
            context_tokens: CONTEXT_TOKENS.min(model.n_ctx_train() as usize),
            model,
        })
    }

    pub fn reply_tokens(&self) -> usize {
        MAX_REPLY_TOKENS.min(self.context_tokens / 4)
    }

    pub fn new_context(&self) -> Result<LlamaContext<'_>, ModelError> {
        let batch = if backend()?.supports_gpu_offload() { GPU_BATCH } else { CPU_BATCH };
        let cpus = std::thread::available_parallelism().map_or(1, usize::from);
        // llama.cpp's threads spin until the slowest is done, so one that loses its CPU to speech holds
        // up all the rest.
        let threads = (cpus / 2).clamp(1, 8) as i32;
        let params = LlamaContextParams::default()
            .with_n_ctx(NonZeroU32::new(self.context_tokens as u32))
            .with_n_batch(batch)
            .with_n_ubatch(batch)
            .with_n_threads(threads)
            .with_n_threads_batch(threads);
        self.model.new_context(backend()?, params).map_err(|_| ModelError::OutOfMemory)
    }
}
