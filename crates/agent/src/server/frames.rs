//! Assembles tool calls from the raw frames of a stream.
//!
//! genai trusts each fragment's `index`: it doubles a call that starts at 1, drops one with no
//! index, and merges calls that share 0. Real servers do all three.

use clark_protocol::ToolCall;
use serde_json::Value;

use crate::chat::CALL_EXTRAS;
use crate::markup::{argument_text, parse_arguments};
use crate::model::MAX_CALLS;
use crate::{ModelError, Output};

/// Some 60,000 tokens in the usual framing.
const MAX_STREAM_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct Frames {
    calls: Vec<PartialCall>,
    bytes: usize,
    finished: bool,
}

#[derive(Default)]
struct PartialCall {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
    extra: Value,
}

impl Frames {
    pub fn read(&mut self, data: &str) {
        self.bytes += data.len();
        self.finished |= data == "[DONE]";
        let Ok(frame) = serde_json::from_str::<Value>(data) else { return };
        let choice = &frame["choices"][0];
        self.finished |= choice["finish_reason"].as_str().is_some_and(|reason| !reason.is_empty());
        for fragment in choice["delta"]["tool_calls"].as_array().into_iter().flatten() {
            if !self.has_run_away() {
                self.add(fragment);
            }
        }
    }

    pub fn has_run_away(&self) -> bool {
        self.bytes > MAX_STREAM_BYTES || self.calls.len() > MAX_CALLS
    }

    fn add(&mut self, fragment: &Value) {
        let index = fragment["index"].as_u64();
        let id = fragment["id"].as_str().unwrap_or_default();
        let name = fragment["function"]["name"].as_str().unwrap_or_default();
        let arguments = argument_text(&fragment["function"]["arguments"]);

        let same_index = |call: &PartialCall| index.is_none() || call.index == index;
        let by_id = self.calls.iter().rposition(|call| !id.is_empty() && call.id == id && same_index(call));
        let latest = by_id.or_else(|| self.calls.iter().rposition(same_index));
        let position = latest.filter(|&at| !self.calls[at].is_followed_by(id, name, &arguments)).unwrap_or_else(|| {
            self.calls.push(PartialCall { index, ..PartialCall::default() });
            self.calls.len() - 1
        });

        let call = &mut self.calls[position];
        for (field, value) in [(&mut call.id, id), (&mut call.name, name)] {
            if field.is_empty() {
                field.push_str(value);
            }
        }
        call.arguments.push_str(&arguments);
        if let Some(extra) = fragment.get("extra_content").filter(|extra| !extra.is_null()) {
            call.extra = extra.clone();
        }
    }

    /// The calls, once the stream has ended. No call is given out from a stream that broke off.
    pub fn finish(mut self) -> Result<Vec<Output>, ModelError> {
        if !self.finished {
            return Err(if self.bytes == 0 { ModelError::NotAChatServer } else { ModelError::BrokenOff });
        }
        self.calls.retain(|call| !call.name.is_empty() || !call.arguments.trim().is_empty());
        let extras: Vec<_> = self.calls.iter_mut().map(|call| call.extra.take()).collect();
        let extras = (!extras.iter().all(Value::is_null))
            .then(|| Output::Opaque { provider: CALL_EXTRAS.into(), data: extras.into() });
        let calls = self.calls.into_iter().map(|PartialCall { id, name, arguments, .. }| {
            Output::Call(ToolCall { id, name, arguments: parse_arguments(&arguments) })
        });
        Ok(calls.chain(extras).collect())
    }
}

impl PartialCall {
    /// Whether a fragment starts another call. Only one with a name can; but some servers repeat the
    /// name on every fragment, and some give calls no id or the same one.
    fn is_followed_by(&self, id: &str, name: &str, arguments: &str) -> bool {
        if name.is_empty() || self.name.is_empty() {
            return false;
        }
        let other_id = !id.is_empty() && !self.id.is_empty() && id != self.id;
        let restarts = arguments.trim_start().starts_with('{') || (arguments.is_empty() && id.is_empty());
        name != self.name || other_id || (restarts && serde_json::from_str::<Value>(&self.arguments).is_ok())
    }
}
