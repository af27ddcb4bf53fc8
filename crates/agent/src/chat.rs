//! Turns stored messages into the Chat Completions form that servers and chat templates share.
//!
//! Whatever was stored, the result starts with a system and a user message, alternates roles,
//! follows each call with its result, and ends where the assistant is due to speak.

use clark_protocol::{Author, Message, Part, ToolCall, ToolResult, ToolSpec};
use serde_json::{Value, json};

use crate::Request;

/// Marks the opaque part that holds, for each call of its message, the server's `extra_content`.
pub const CALL_EXTRAS: &str = "chat-completions/extra_content";

const OPENING: &str = "(The conversation begins.)";
const ACKNOWLEDGED: &str = "Okay.";
const INTERRUPTED: &str = "(I was interrupted.)";
const NO_RESULT: &str = "The call was interrupted. Whether it took effect is unknown.";

pub fn is_user(message: &Message) -> bool {
    !matches!(message.author, Author::Model | Author::Host) && !message.text().trim().is_empty()
}

/// Builds the messages from `history`, which is the request's own or the end of it. With no `tools`
/// on offer, the short instructions are used and no message has a call or the tool role. Arguments
/// are objects, as templates want them.
pub fn messages(request: &Request, history: &[Message], tools: &[ToolSpec]) -> Vec<Value> {
    let latest = history.iter().rposition(is_user);
    let mut chat = Chat::default();
    for (index, message) in history.iter().enumerate() {
        let text = message.text();
        let text = text.trim();
        if is_user(message) {
            chat.user(&[text].into_iter().chain(message.notes()).collect::<Vec<_>>().join("\n\n"));
            if Some(index) == latest && !request.context.trim().is_empty() {
                chat.tell_beforehand(request.context.trim());
            }
            continue;
        }
        let age = if Some(index) > latest { Age::Current } else { Age::Past };
        let calls = calls(message, &history[index + 1..], age);
        if !tools.is_empty() {
            chat.assistant(text, calls);
            continue;
        }
        chat.assistant(text, Vec::new());
        // Past results are already told in past answers, and a small model would imitate them.
        for Call { call, result, .. } in calls.iter().filter(|_| age == Age::Current) {
            chat.user(&format!("(The tool {} was called with {}. Result: {result})", call.name, call.arguments));
        }
    }
    let instructions = &request.instructions;
    chat.finish(if tools.is_empty() { &instructions.without_tools } else { &instructions.with_tools })
}

/// Whether a message came after the person's latest words.
#[derive(Clone, Copy, PartialEq)]
enum Age {
    Past,
    Current,
}

struct Call<'a> {
    call: &'a ToolCall,
    result: String,
    extra: &'a Value,
}

/// The calls of `message`. Ids repeat between steps, so results are sought only up to the next step.
fn calls<'a>(message: &'a Message, later: &'a [Message], age: Age) -> Vec<Call<'a>> {
    let result_of = |call: &ToolCall| {
        let later = later.iter().flat_map(|message| &message.parts).take_while(|part| !matches!(part, Part::Call(_)));
        message.parts.iter().chain(later).find_map(|part| match part {
            Part::Result(ToolResult { call: id, text, failed }) if *id == call.id => {
                Some(if *failed { format!("Failed: {text}") } else { text.clone() })
            }
            _ => None,
        })
    };
    // Only the current exchange needs its extras, and the past may be another server's.
    let extras = message.parts.iter().find_map(|part| match part {
        Part::Opaque { provider, data } if provider == CALL_EXTRAS && age == Age::Current => Some(data),
        _ => None,
    });
    message
        .calls()
        .enumerate()
        .map(|(index, call)| Call {
            call,
            result: result_of(call).unwrap_or_else(|| NO_RESULT.into()),
            extra: &extras.unwrap_or(&Value::Null)[index],
        })
        .collect()
}

#[derive(Default)]
struct Chat {
    messages: Vec<Value>,
    calls: usize,
}

impl Chat {
    fn ends_with(&self, role: &str) -> bool {
        self.messages.last().is_some_and(|last| last["role"] == role)
    }

    fn say(&mut self, role: &str, text: &str) {
        let same_role = self.messages.last_mut().filter(|last| last["role"] == role);
        match same_role.map(|last| &mut last["content"]) {
            Some(Value::String(content)) if !text.is_empty() => content.extend(["\n\n", text]),
            Some(_) => {}
            None => self.messages.push(json!({"role": role, "content": text})),
        }
    }

    fn user(&mut self, text: &str) {
        if self.ends_with("tool") {
            self.say("assistant", INTERRUPTED);
        }
        self.say("user", text);
    }

    /// Puts `context` in an exchange of its own before the last user message. Many templates reject a
    /// late system message, and a small model repeats whatever shares a message with the question.
    fn tell_beforehand(&mut self, context: &str) {
        let words = self.messages.pop();
        self.say("user", context);
        self.say("assistant", ACKNOWLEDGED);
        self.messages.extend(words);
    }

    fn assistant(&mut self, text: &str, calls: Vec<Call>) {
        if text.is_empty() && calls.is_empty() {
            return;
        }
        if self.messages.is_empty() {
            self.say("user", OPENING);
        }
        self.say("assistant", text);
        let (mut requests, mut results) = (Vec::new(), Vec::new());
        for Call { call, result, extra } in calls {
            // Nine letters and digits, unique in the request, is the form that every server accepts.
            self.calls += 1;
            let id = format!("call{:05}", self.calls);
            // A server would reject the whole history over one malformed call.
            let name = if is_tool_name(&call.name) { &call.name } else { "unknown" };
            let arguments = if call.arguments.is_object() { call.arguments.clone() } else { json!({}) };
            let mut request = json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments}});
            if !extra.is_null() {
                request["extra_content"] = extra.clone();
            }
            requests.push(request);
            results.push(json!({"role": "tool", "tool_call_id": id, "content": result}));
        }
        if let Some(last) = self.messages.last_mut().filter(|_| !requests.is_empty()) {
            last["tool_calls"] = requests.into();
        }
        self.messages.extend(results);
    }

    fn finish(mut self, instructions: &str) -> Vec<Value> {
        // A server would continue a final assistant message, such as "I have no model yet", not answer.
        if self.ends_with("assistant") {
            self.messages.pop();
        }
        if self.messages.is_empty() {
            self.say("user", OPENING);
        }
        self.messages.insert(0, json!({"role": "system", "content": instructions}));
        self.messages
    }
}

fn is_tool_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
}
