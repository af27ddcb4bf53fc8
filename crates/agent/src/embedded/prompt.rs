//! From a request to tokens that fit the context.

use std::collections::HashSet;

use clark_protocol::{Author, Message, Part, ToolSpec};
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token_type::LlamaTokenAttr;
use serde_json::Value;

use super::engine::Engine;
use super::template::{Support, tool_json};
use crate::{ModelError, Request, chat};

// Unicode sets these two aside for a program's internal use.
/// Text on either side of this is tokenized apart, so no token spans it.
const SEAM: char = '\u{FDD0}';
/// Stands for the words that the person has yet to say.
const NEXT_WORDS: &str = "\u{FDD1}";

/// Room left for those words, so that old history is dropped before the person speaks, not after.
const NEXT_WORDS_TOKENS: usize = 64;
/// Far more than real text has. Past this a message is refused without being tokenized.
const MAX_BYTES_PER_TOKEN: usize = 12;
/// About what a template adds to a message.
const FRAMING_TOKENS: usize = 5;

/// Lets only the template write special tokens. llama.cpp's own switch for that is for a whole text,
/// and misses tokens such as `<tool_call>`.
pub struct Tokenizer {
    /// The first two characters of every special token.
    openings: HashSet<(char, char)>,
}

impl Tokenizer {
    pub fn new(model: &LlamaModel) -> Self {
        let vocab = model.vocab();
        let special = LlamaTokenAttr::Control | LlamaTokenAttr::UserDefined | LlamaTokenAttr::Unknown;
        let openings = vocab.tokens().filter(|&token| vocab.attr(token).intersects(special)).filter_map(|token| {
            let mut text = vocab.text(token)?.to_str().ok()?.chars();
            text.next().filter(|first| !first.is_whitespace()).zip(text.next())
        });
        Self { openings: openings.collect() }
    }

    /// Puts a seam into whatever could be read as a special token, in every string of `value`.
    fn guard(&self, value: Value) -> Value {
        match value {
            Value::String(text) => self.guard_text(&text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.guard(item)).collect(),
            Value::Object(map) => {
                map.into_iter().map(|(key, item)| (self.guard_text(&key), self.guard(item))).collect()
            }
            other => other,
        }
    }

    fn guard_text(&self, text: &str) -> String {
        let mut guarded = String::with_capacity(text.len());
        for next in text.chars() {
            if guarded.chars().next_back().is_some_and(|last| self.openings.contains(&(last, next))) {
                guarded.push(SEAM);
            }
            guarded.push(next);
        }
        guarded
    }
}

/// The tools that the model is told of.
pub fn offered<'r>(engine: &Engine, request: &'r Request) -> &'r [ToolSpec] {
    if engine.template.support == Support::Tools { &request.tools } else { &[] }
}

pub fn for_answer(engine: &Engine, request: &Request) -> Result<Vec<LlamaToken>, ModelError> {
    fit(engine, request, 0, |text| text)
}

/// What the prompt will start with once the person has spoken.
pub fn before_next_words(engine: &Engine, mut request: Request) -> Result<Vec<LlamaToken>, ModelError> {
    request.messages.push(Message::from_text(Author::Person, NEXT_WORDS));
    fit(engine, &request, NEXT_WORDS_TOKENS, |text| text.rsplit_once(NEXT_WORDS).map_or(text, |(before, _)| before))
}

/// Tokenizes `part` of the prompt, with as much history as leaves room for a reply and `spare` tokens.
fn fit(
    engine: &Engine,
    request: &Request,
    spare: usize,
    part: fn(&str) -> &str,
) -> Result<Vec<LlamaToken>, ModelError> {
    let budget = engine.context_tokens - engine.reply_tokens();
    let tools = offered(engine, request);
    let described: Vec<_> = tools.iter().map(|tool| engine.tokenizer.guard(tool_json(tool))).collect();
    for start in starts(engine, &request.messages, budget) {
        let messages = chat::messages(request, &request.messages[start..], tools);
        let messages = messages.into_iter().map(|message| engine.tokenizer.guard(message)).collect();
        let tokens = tokenize(&engine.model, part(&engine.template.render(messages, &described)?));
        if tokens.len() + spare <= budget {
            return Ok(tokens);
        }
    }
    Err(ModelError::TooLong)
}

/// Where the history may start, oldest first. The places lie a third of the budget apart and are
/// counted from the oldest message, so they stay put as the conversation grows and the cache lasts.
fn starts(engine: &Engine, history: &[Message], budget: usize) -> Vec<usize> {
    let sizes: Vec<_> = history.iter().map(|message| size(&engine.model, message, budget)).collect();
    let latest = history.iter().rposition(chat::is_user).unwrap_or(0);
    let total: usize = sizes.iter().sum();
    let (mut starts, mut before, mut due) = (Vec::new(), 0, 0);
    for (index, size) in sizes.iter().enumerate().take(latest + 1) {
        if index == 0 || index == latest || (before >= due && chat::is_user(&history[index])) {
            due = before + budget / 3;
            if total - before <= budget {
                starts.push(index);
            }
        }
        before += size;
    }
    if history.is_empty() { vec![0] } else { starts }
}

fn size(model: &LlamaModel, message: &Message, budget: usize) -> usize {
    let count = |text: &str| match text.len() / MAX_BYTES_PER_TOKEN {
        least if least > budget => least,
        _ => model.vocab().tokenize(text.as_bytes(), false, false).len(),
    };
    let parts = message.parts.iter().map(|part| match part {
        Part::Text { text } | Part::Note { text } => count(text),
        Part::Call(call) => count(&call.arguments.to_string()),
        Part::Result(result) => count(&result.text),
        Part::Opaque { .. } => 0,
    });
    FRAMING_TOKENS + parts.sum::<usize>()
}

fn tokenize(model: &LlamaModel, text: &str) -> Vec<LlamaToken> {
    let vocab = model.vocab();
    let mut tokens: Vec<_> = text.split(SEAM).flat_map(|piece| vocab.tokenize(piece.as_bytes(), false, true)).collect();
    if vocab.should_add_bos() && tokens.first() != Some(&vocab.bos()) {
        tokens.insert(0, vocab.bos());
    }
    tokens
}
