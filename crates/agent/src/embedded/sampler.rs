//! Chooses each token. Once the model opens a tool call, a grammar holds it to the tools' schemas.

use clark_protocol::ToolSpec;
use llama_cpp_2::json_schema_to_grammar;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::sampling::LlamaSampler;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token::data::LlamaTokenData;
use llama_cpp_2::token::data_array::LlamaTokenDataArray;
use serde_json::{Value, json};

use crate::ModelError;
use crate::markup::{CALL_CLOSE, CALL_OPEN};

pub struct Sampler {
    chooser: LlamaSampler,
    grammar: Option<LlamaSampler>,
}

impl Sampler {
    pub fn new(model: &LlamaModel, tools: &[ToolSpec], seed: u32) -> Self {
        // Qwen3's advice for answers without thinking, and ordinary values for other models.
        let chooser = LlamaSampler::chain_simple([
            LlamaSampler::top_k(20),
            LlamaSampler::temp(0.7),
            LlamaSampler::top_p(0.8, 1),
            LlamaSampler::dist(seed),
        ]);
        // Without a grammar a call is still validated before it runs.
        let grammar = call_grammar(tools).and_then(|grammar| {
            LlamaSampler::grammar_lazy(model, &grammar, "tool-calls", [CALL_OPEN], &[])
                .inspect_err(|error| tracing::warn!(%error, "tool calls are not held to their schemas"))
                .ok()
        });
        Self { chooser, grammar }
    }

    pub fn choose(&mut self, mut candidates: LlamaTokenDataArray) -> Result<LlamaToken, ModelError> {
        if let Some(grammar) = &mut self.grammar {
            // Testing a whole vocabulary against a grammar is slow, and the free choice usually fits.
            let free = candidates.clone().with_sampler(&mut self.chooser).selected_token();
            if let Some(token) = free.filter(|&token| allows(grammar, token)) {
                return Ok(token);
            }
            candidates.apply_sampler(grammar);
            candidates.data.retain(|candidate| candidate.logit().is_finite());
            if candidates.data.is_empty() {
                return Err(ModelError::EngineFault);
            }
        }
        candidates.with_sampler(&mut self.chooser).selected_token().ok_or(ModelError::EngineFault)
    }

    pub fn accept(&mut self, token: LlamaToken) {
        // The token that completes the opening tag may run on into something that is no call.
        if self.grammar.as_mut().is_some_and(|grammar| grammar.try_accept(token).is_err()) {
            self.grammar = None;
        }
    }
}

fn allows(grammar: &mut LlamaSampler, token: LlamaToken) -> bool {
    let alone = LlamaTokenDataArray::new(vec![LlamaTokenData::new(token, 0.0, 0.0)], false).with_sampler(grammar);
    alone.data.iter().all(|candidate| candidate.logit().is_finite())
}

fn call_grammar(tools: &[ToolSpec]) -> Option<String> {
    if tools.is_empty() {
        return None;
    }
    let calls = tools.iter().enumerate().map(|(index, tool)| {
        // One schema that llama.cpp cannot express must not free the other tools.
        let expressible = json_schema_to_grammar(&tool.schema.to_string()).is_ok();
        let mut arguments = if expressible { tool.schema.clone() } else { json!({"type": "object"}) };
        rebase(&mut arguments, &format!("#/anyOf/{index}/properties/arguments"));
        json!({
            "type": "object",
            "properties": {"name": {"const": tool.name}, "arguments": arguments},
            "required": ["name", "arguments"],
            "additionalProperties": false,
        })
    });
    let call = json_schema_to_grammar(&json!({"anyOf": calls.collect::<Value>()}).to_string()).ok()?;
    Some(format!("{call}\ntool-calls ::= (\"{CALL_OPEN}\" space root space \"{CALL_CLOSE}\" space)+\n"))
}

/// Keeps a schema's references to itself right when it is nested at `base`.
fn rebase(schema: &mut Value, base: &str) {
    if let Some(Value::String(reference)) = schema.get_mut("$ref")
        && reference.starts_with('#')
    {
        reference.replace_range(..1, base);
    }
    match schema {
        Value::Array(items) => items.iter_mut().for_each(|item| rebase(item, base)),
        Value::Object(map) => map.values_mut().for_each(|item| rebase(item, base)),
        _ => {}
    }
}
