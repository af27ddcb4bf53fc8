//! A view's schema, written short enough for a small model.

use schemars::schema_for;
use serde_json::Value;

use crate::reading::Values;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    /// Names only: `{items:[{label,value}]}`.
    Terse,
    /// With the type of every field.
    Full,
}

pub(crate) fn shape<T: Values>(detail: Detail) -> String {
    let schema = schema_for!(T).to_value();
    let outline = Writer { root: &schema, detail }.write(&schema, &[]);
    format!("{outline} {}", T::HINT).trim_end().to_owned()
}

struct Writer<'a> {
    root: &'a Value,
    detail: Detail,
}

impl Writer<'_> {
    /// `within` holds the definitions being written, so that one that contains itself ends.
    fn write(&self, schema: &Value, within: &[&str]) -> String {
        if let Some(target) = schema["$ref"].as_str() {
            return match self.root.pointer(target.trim_start_matches('#')) {
                Some(defined) if !within.contains(&target) => self.write(defined, &[within, &[target]].concat()),
                _ => "…".to_owned(),
            };
        }
        if let Some(present) = schema["anyOf"].get(0) {
            return self.write(present, within);
        }
        if let Some(words) = schema["enum"].as_array() {
            return words.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("|");
        }
        match schema["type"].as_str().or(schema["type"][0].as_str()).unwrap_or("object") {
            "array" => format!("[{}]", self.write(&schema["items"], within)),
            "object" => {
                let fields = schema["properties"].as_object().into_iter().flatten().map(|(name, field)| {
                    let is_required =
                        schema["required"].as_array().is_some_and(|all| all.iter().any(|one| one == name));
                    let kind = self.write(field, within);
                    format!(
                        "{name}{}{}{kind}",
                        if is_required { "" } else { "?" },
                        if kind.is_empty() { "" } else { ":" }
                    )
                });
                format!("{{{}}}", fields.collect::<Vec<_>>().join(","))
            }
            scalar if self.detail == Detail::Full => scalar.to_owned(),
            _ => String::new(),
        }
    }
}
