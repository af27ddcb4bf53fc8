//! A llama.cpp context, and the tokens that it has read.

use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token::data_array::LlamaTokenDataArray;

use super::engine::Engine;
use crate::ModelError;

pub struct Cache<'m> {
    context: LlamaContext<'m>,
    tokens: Vec<LlamaToken>,
}

impl<'m> Cache<'m> {
    pub fn new(engine: &'m Engine) -> Result<Self, ModelError> {
        Ok(Self { context: engine.new_context()?, tokens: Vec::new() })
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    /// Keeps what `prompt` starts with, short of its last token: reading that yields the first logits.
    pub fn rewind_for(&mut self, prompt: &[LlamaToken]) {
        let shared = self.tokens.iter().zip(prompt).take_while(|(cached, wanted)| cached == wanted).count();
        self.tokens.truncate(shared.min(prompt.len().saturating_sub(1)));
        // A recurrent model cannot forget only the end.
        if self.context.kv_cache_seq_rm(0, Some(self.tokens.len() as u32), None).is_err() {
            self.clear();
        }
    }

    fn clear(&mut self) {
        self.tokens.clear();
        self.context.clear_kv_cache();
    }

    /// Reads one more batch of `tokens`, which start with those already read. After the last batch it
    /// returns the candidates for the next token.
    pub fn read(&mut self, tokens: &[LlamaToken]) -> Result<Option<LlamaTokenDataArray>, ModelError> {
        let unread = self.len()..tokens.len().min(self.len() + self.context.n_batch() as usize);
        let mut batch = LlamaBatch::new(unread.len(), 1);
        for at in unread.clone() {
            batch.add(tokens[at], at as i32, &[0], at + 1 == tokens.len()).map_err(|_| ModelError::EngineFault)?;
        }
        if let Err(error) = self.context.decode(&mut batch) {
            tracing::warn!(%error, "llama.cpp could not read a batch");
            self.clear();
            return Err(ModelError::EngineFault);
        }
        self.tokens.extend_from_slice(&tokens[unread]);
        Ok((self.len() == tokens.len()).then(|| self.context.token_data_array_ith(batch.n_tokens() - 1)))
    }
}
