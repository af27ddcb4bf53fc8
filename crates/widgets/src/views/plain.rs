//! Values that no view would take, shown as an outline.

use super::prelude::*;
use crate::loose::printable;

const MOST_BYTES: usize = 6000;
const MOST_DEPTH: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plain {
    text: String,
}

impl Plain {
    pub fn new(values: &Value) -> Self {
        let mut text = String::new();
        outline("", values, 0, &mut text);
        Self { text: clip(printable(&text).trim_end(), MOST_BYTES) }
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Array(_) | Value::Object(_) => None,
        Value::String(text) if text.contains(";base64,") || (text.len() > 300 && !text.contains(' ')) => {
            Some(format!("({} of data)", count(text.len(), "byte")))
        }
        Value::String(text) => Some(clip(text, MOST_BYTES)),
        other => Some(other.to_string()),
    }
}

fn outline(label: &str, value: &Value, depth: usize, out: &mut String) {
    let row = || Some(value.as_array()?.iter().take(200).map(scalar).collect::<Option<Vec<_>>>()?.join(", "));
    let inline = scalar(value).or_else(row).or_else(|| (depth == MOST_DEPTH).then(|| "…".to_owned()));
    let line = format!("{label} {}", inline.as_deref().unwrap_or_default());
    if !line.trim().is_empty() {
        *out += &format!("{}{}\n", "  ".repeat(depth.saturating_sub(1)), line.trim());
    }
    let listed = value.as_array().into_iter().flatten().map(|item| ("-".to_owned(), item));
    let named = value.as_object().into_iter().flatten().map(|(name, field)| (format!("{}:", brief(name)), field));
    for (label, inner) in listed.chain(named) {
        if inline.is_some() || out.len() > MOST_BYTES {
            break;
        }
        outline(&label, inner, depth + 1, out);
    }
}

impl Widget for Plain {
    fn text(&self, _: &Part, _: Timestamp) -> String {
        self.text.clone()
    }

    fn summary(&self, _: &Part, _: Timestamp) -> String {
        "I couldn't lay that out, so it is shown as plain text.".to_owned()
    }

    fn html(&self, _: &Part, _: &Canvas) -> Markup {
        html! { p.v-plain { (self.text) } }
    }

    fn values(&self, _: &Part) -> Value {
        json(self)
    }
}
