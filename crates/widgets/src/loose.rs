//! Field types that take what a model plainly meant.

use std::fmt;
use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{DeserializeOwned, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

const MOST_TEXT_BYTES: usize = 4000;
/// Far enough below the largest float that sums and ranges stay finite.
const LARGEST: f64 = 1e100;

/// A short string, which may be written as a number, a boolean or null.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub(crate) struct Text(String);

/// Without the control characters that would command a terminal.
pub(crate) fn printable(text: &str) -> String {
    let is_command = |c: char| c.is_control() && c != '\n' && c != '\t';
    if text.contains(is_command) { text.replace(is_command, "") } else { text.to_owned() }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(printable(text))
    }
}

impl std::ops::Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

struct TextVisitor;

impl Visitor<'_> for TextVisitor {
    type Value = Text;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a string or a number")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Text, E> {
        if text.len() > MOST_TEXT_BYTES {
            return Err(E::custom(format!("the text is longer than {MOST_TEXT_BYTES} bytes")));
        }
        Ok(text.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Text, E> {
        Ok(Text(number.to_string()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Text, E> {
        Ok(Text(number.to_string()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Text, E> {
        Ok(Text(Value::from(number).to_string()))
    }

    fn visit_bool<E>(self, yes: bool) -> Result<Text, E> {
        Ok(if yes { "Yes" } else { "No" }.into())
    }

    fn visit_unit<E>(self) -> Result<Text, E> {
        Ok(Text::default())
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(TextVisitor)
    }
}

/// A number, which may be written as a string: "1,200".
#[derive(Clone, Copy, Debug, PartialEq, JsonSchema)]
pub(crate) struct Number(pub f64);

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(source)?;
        let number = value.as_f64().or_else(|| crate::figures::quantity(value.as_str()?));
        let number = number.filter(|number| number.abs() <= LARGEST);
        number.map(Self).ok_or_else(|| D::Error::custom("expected a number, of at most 1e100"))
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let is_whole = self.0.fract() == 0.0 && self.0.abs() < 1e15;
        if is_whole { out.serialize_i64(self.0 as i64) } else { out.serialize_f64(self.0) }
    }
}

/// An item of a list, whose main field may stand for the whole of it.
pub(crate) trait Item: DeserializeOwned {
    const MAIN: &'static str = "text";
    /// The field that takes the value when the list is written as one object.
    const SECOND: &'static str = "value";
}

/// Reads `[{"text": "milk"}]`, `["milk"]`, `[["milk", true]]` and `{"milk": true}` alike.
pub(crate) fn items<'de, D: Deserializer<'de>, T: Item>(source: D) -> Result<Vec<T>, D::Error> {
    source.deserialize_any(Many(PhantomData))
}

struct Many<T>(PhantomData<T>);

impl<'de, T: Item> Visitor<'de> for Many<T> {
    type Value = Vec<T>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a list")
    }

    fn visit_unit<E>(self) -> Result<Vec<T>, E> {
        Ok(Vec::new())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<T>, A::Error> {
        std::iter::from_fn(|| list.next_element_seed(One(PhantomData)).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> Result<Vec<T>, A::Error> {
        std::iter::from_fn(|| pairs.next_entry::<String, Value>().transpose())
            .map(|pair| pair.and_then(|(main, second)| from_json(json!({ T::MAIN: main, T::SECOND: second }))))
            .collect()
    }
}

fn from_json<T: Item, E: Error>(fields: Value) -> Result<T, E> {
    T::deserialize(fields).map_err(E::custom)
}

struct One<T>(PhantomData<T>);

impl<'de, T: Item> serde::de::DeserializeSeed<'de> for One<T> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<T, D::Error> {
        source.deserialize_any(self)
    }
}

impl<'de, T: Item> Visitor<'de> for One<T> {
    type Value = T;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object or a string")
    }

    fn visit_str<E: Error>(self, main: &str) -> Result<T, E> {
        from_json(json!({ T::MAIN: main }))
    }

    fn visit_u64<E: Error>(self, main: u64) -> Result<T, E> {
        self.visit_str(&main.to_string())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, fields: A) -> Result<T, A::Error> {
        T::deserialize(SeqAccessDeserializer::new(fields))
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<T, A::Error> {
        T::deserialize(MapAccessDeserializer::new(fields))
    }
}
