//! The model's own Jinja chat template, rendered as Hugging Face's library would render it.

use clark_protocol::ToolSpec;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Kwargs, Serde};
use minijinja::{Environment, Error, ErrorKind};
use serde_json::{Value, json};

use crate::markup::{Markup, THINK_CLOSE, THINK_OPEN};
use crate::{ModelError, Output};

const NAME: &str = "chat";

/// What a template can express. Each level includes the ones before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Support {
    Turns,
    System,
    /// Calls in the form `<tool_call>{"name": ..., "arguments": ...}</tool_call>`.
    Tools,
}

pub struct Template {
    jinja: Environment<'static>,
    pub support: Support,
}

impl Template {
    pub fn new(source: &str, bos: &str, eos: &str) -> Result<Self, ModelError> {
        let mut jinja = Environment::new();
        jinja.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build().map_err(unusable)?);
        jinja.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        jinja.add_global("bos_token", bos.to_owned());
        jinja.add_global("eos_token", eos.to_owned());
        jinja.add_filter("tojson", to_json);
        jinja.add_function("raise_exception", |why: String| Err::<String, _>(invalid(why)));
        jinja.add_function("strftime_now", |format: &str| {
            jiff::fmt::strtime::format(format, &jiff::ZonedDateTime::now()).map_err(invalid)
        });
        // The `generation` block only marks text for training.
        let source = source.replace(" generation %}", " if true %}").replace(" endgeneration %}", " endif %}");
        let source = source.replace(" generation -%}", " if true -%}").replace(" endgeneration -%}", " endif -%}");
        jinja.add_template_owned(NAME, source).map_err(unusable)?;

        let mut template = Self { jinja, support: Support::System };
        template.support = template.probe()?;
        Ok(template)
    }

    /// Tries the template out, since what its source mentions says little about what it does.
    fn probe(&self) -> Result<Support, ModelError> {
        let arguments = json!({"a": 1});
        let call = json!({"id": "call00001", "type": "function", "function": {"name": "f", "arguments": arguments}});
        let messages = [
            json!({"role": "system", "content": "@system"}),
            json!({"role": "user", "content": "@user"}),
            json!({"role": "assistant", "content": "", "tool_calls": [call]}),
            json!({"role": "tool", "tool_call_id": "call00001", "content": "@result"}),
        ];
        let schema = json!({"type": "object", "properties": {"a": {"type": "integer", "description": "a"}}});
        let tool = tool_json(&ToolSpec { name: "f".into(), description: "@tool".into(), schema });
        let shows = |messages: &[Value], tools: &[Value], marks: &[&str]| {
            self.render(messages.to_vec(), tools).ok().filter(|text| marks.iter().all(|mark| text.contains(mark)))
        };
        let has_call = |text: String| {
            let outputs = Markup::default().push(text.split_once("@user").map_or("", |(_, after)| after));
            outputs.iter().any(|output| matches!(output, Output::Call(call) if call.arguments == arguments))
        };
        if shows(&messages, &[tool], &["@system", "@tool", "@result"]).is_some_and(has_call) {
            Ok(Support::Tools)
        } else if shows(&messages[..2], &[], &["@system", "@user"]).is_some() {
            Ok(Support::System)
        } else {
            shows(&messages[1..2], &[], &["@user"]).map(|_| Support::Turns).ok_or(ModelError::BadTemplate)
        }
    }

    /// The prompt, up to where the assistant starts its answer, with thinking off.
    pub fn render(&self, mut messages: Vec<Value>, tools: &[Value]) -> Result<String, ModelError> {
        if let (Support::Turns, [system, user, ..]) = (self.support, &mut messages[..]) {
            let texts = [&system, &user].map(|message| message["content"].as_str().unwrap_or_default());
            user["content"] = texts.join("\n\n").into();
            messages.remove(0);
        }
        let mut variables = json!({"messages": messages, "add_generation_prompt": true, "enable_thinking": false});
        if !tools.is_empty() {
            variables["tools"] = tools.into();
        }
        let mut text =
            self.jinja.get_template(NAME).and_then(|chat| chat.render(Serde(variables))).map_err(unusable)?;
        // Some templates open a thought whatever they are told.
        if text.trim_end().ends_with(THINK_OPEN) {
            text.extend(["\n", THINK_CLOSE, "\n\n"]);
        }
        Ok(text)
    }
}

pub fn tool_json(tool: &ToolSpec) -> Value {
    json!({"type": "function", "function": {"name": tool.name, "description": tool.description, "parameters": tool.schema}})
}

/// Python's `json.dumps`, which models were trained on. minijinja's filter also escapes for HTML.
fn to_json(value: &minijinja::Value, options: Kwargs) -> Result<String, Error> {
    let indent = options.get::<Option<minijinja::Value>>("indent")?;
    let escaped = minijinja::filters::tojson(value, indent, Kwargs::from_iter::<[(&str, _); 0]>([]))?;
    let unescape = |text: &str| {
        text.replace("\\u003c", "<").replace("\\u003e", ">").replace("\\u0026", "&").replace("\\u0027", "'")
    };
    // What follows an escaped backslash is no escape.
    Ok(escaped.to_string().split("\\\\").map(unescape).collect::<Vec<_>>().join("\\\\"))
}

fn invalid(why: impl ToString) -> Error {
    Error::new(ErrorKind::InvalidOperation, why.to_string())
}

fn unusable(error: Error) -> ModelError {
    tracing::debug!(%error, "the chat template failed");
    ModelError::BadTemplate
}
