//! From a model's JSON to checked values.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::de::value::MapDeserializer;
use serde_json::Value;

use crate::wording::clip;

const MOST_BYTES: usize = 8_000_000;
const MOST_DEPTH: usize = 40;

pub(crate) type Fields = serde_json::Map<String, Value>;

/// Says what is wrong, where, and what the view takes, so that a model can correct itself.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("Cannot show `{view}`: {fault}.{advice}")]
pub struct ViewError {
    pub(crate) view: String,
    pub(crate) fault: Fault,
    /// Empty when there is no such view.
    pub(crate) advice: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fault {
    path: String,
    reason: String,
    /// The view at fault, when it is a part of a layout.
    pub part: Option<String>,
}

impl Fault {
    pub fn new(path: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { path: path.into(), reason: reason.into(), part: None }
    }

    pub fn in_part(self, at: usize, view: &str) -> Self {
        let path = format!("parts[{at}].values.{}", self.path).trim_end_matches('.').to_owned();
        Self { path, reason: self.reason, part: self.part.or_else(|| Some(view.to_owned())) }
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        if !self.path.is_empty() {
            write!(out, "at `{}`, ", clip(&self.path, 200))?;
        }
        // Serde quotes the value that it refuses, which may be a whole picture.
        let reason = match self.reason.split_once(";base64,") {
            Some((start, rest)) => format!("{start}…{}", rest.find(['"', '`']).map_or("", |end| &rest[end..])),
            None => self.reason.clone(),
        };
        out.write_str(&clip(&reason, 300))
    }
}

/// The values of a view as a model writes them. The type is the schema.
pub(crate) trait Values: DeserializeOwned + JsonSchema {
    /// What the shape alone does not tell a model.
    const HINT: &'static str = "";

    /// The usual shape, for values written in another whose meaning is plain.
    fn reshape(_fields: &Fields) -> Result<Option<Fields>, Fault> {
        Ok(None)
    }

    /// Checks the limits and fills in what follows from the rest.
    fn settle(&mut self) -> Result<(), Fault>;
}

pub(crate) fn read<T: Values>(fields: &Fields) -> Result<T, Fault> {
    let reshaped = T::reshape(fields)?;
    let entries = reshaped.as_ref().unwrap_or(fields).iter().filter(|(name, _)| *name != "title");
    let source = MapDeserializer::<_, serde_json::Error>::new(entries.map(|(name, value)| (name.as_str(), value)));
    let mut values: T = serde_path_to_error::deserialize(source)
        .map_err(|error| Fault::new(error.path().to_string().trim_start_matches('.'), error.inner().to_string()))?;
    values.settle()?;
    Ok(values)
}

pub(crate) fn at_most(path: &str, count: usize, most: usize) -> Result<(), Fault> {
    require(count <= most, path, &format!("there are {count}, and the limit is {most}"))
}

pub(crate) fn require(holds: bool, path: &str, reason: &str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault::new(path, reason)) }
}

/// Refuses values that are too large or too deep, before anything is built from them.
pub(crate) fn check_size(values: &Value) -> Result<(), Fault> {
    fn spend(value: &Value, depth: usize, left: usize) -> Option<usize> {
        let (depth, left) = (depth.checked_sub(1)?, left.checked_sub(4)?);
        match value {
            Value::String(text) => left.checked_sub(text.len()),
            Value::Array(items) => items.iter().try_fold(left, |left, item| spend(item, depth, left)),
            Value::Object(fields) => {
                fields.iter().try_fold(left, |left, (name, field)| spend(field, depth, left.checked_sub(name.len())?))
            }
            _ => Some(left),
        }
    }
    let fits = spend(values, MOST_DEPTH, MOST_BYTES).is_some();
    require(fits, "", &format!("the values pass the limit of {} MB or {MOST_DEPTH} levels", MOST_BYTES / 1_000_000))
}
