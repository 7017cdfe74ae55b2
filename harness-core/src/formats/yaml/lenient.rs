//! A lenient deserializer that tracks the path of each error, so that config types need to implement neither.

use std::cell::RefCell;
use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::value::{MapDeserializer, SeqAccessDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};
use serde_json::Value;

use super::{LocatedError, PathSegment};
use crate::error::Error;
use crate::util::text;

/// Deserializes `tree`, and returns the value with a warning for each unknown key.
pub(crate) fn deserialize_tree<T: DeserializeOwned>(tree: &Value) -> Result<(T, Vec<LocatedError>), LocatedError> {
    let unknown = RefCell::default();
    match T::deserialize(Node { value: tree, parent: None, unknown_keys: &unknown }) {
        Ok(value) => Ok((value, unknown.into_inner())),
        Err(DeserializeError { message, path }) => {
            let path = path.unwrap_or_default();
            let error =
                Error::config(if path.is_empty() { message } else { format!("`{}`: {message}", format_path(&path)) });
            Err((path, error))
        }
    }
}

/// The newtype name with which [`deserialize_one_or_many`] identifies itself to the lenient deserializer.
const ONE_OR_MANY: &str = "$OneOrMany";

/// Deserializes a list. In YAML, a single mapping is a list of one item, and its unknown keys are still reported.
pub(crate) fn deserialize_one_or_many<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    struct ListVisitor<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for ListVisitor<T> {
        type Value = Vec<T>;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("a list")
        }

        fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<Vec<T>, D::Error> {
            Vec::deserialize(deserializer)
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Vec<T>, A::Error> {
            Vec::deserialize(SeqAccessDeserializer::new(items))
        }
    }
    deserializer.deserialize_newtype_struct(ONE_OR_MANY, ListVisitor(PhantomData))
}

fn format_path(path: &[PathSegment]) -> String {
    let segment = |segment: &PathSegment| match segment {
        PathSegment::Key(key) => format!(".{key}"),
        PathSegment::Index(index) => format!("[{index}]"),
    };
    path.iter().map(segment).collect::<String>().trim_start_matches('.').to_owned()
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
struct DeserializeError {
    message: String,
    path: Option<Vec<PathSegment>>,
}

impl de::Error for DeserializeError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self { message: message.to_string(), path: None }
    }

    fn missing_field(key: &'static str) -> Self {
        Self::custom(format!("`{key}` is missing; add it"))
    }

    fn unknown_variant(word: &str, known: &'static [&'static str]) -> Self {
        Self::custom(format!("`{word}` is not known; use one of {}", known.join(", ")))
    }
}

#[derive(Clone, Copy)]
enum Edge<'a> {
    Key(&'a str),
    Index(usize),
}

#[derive(Clone, Copy)]
struct Node<'a> {
    value: &'a Value,
    parent: Option<(&'a Node<'a>, Edge<'a>)>,
    unknown_keys: &'a RefCell<Vec<LocatedError>>,
}

impl<'a> Node<'a> {
    fn child_node(&'a self, edge: Edge<'a>, value: &'a Value) -> Self {
        Self { value, parent: Some((self, edge)), unknown_keys: self.unknown_keys }
    }

    fn build_path(&self) -> Vec<PathSegment> {
        let Some((parent, edge)) = self.parent else { return Vec::new() };
        let mut path = parent.build_path();
        path.push(match edge {
            Edge::Key(key) => key.into(),
            Edge::Index(index) => index.into(),
        });
        path
    }

    fn deserialize_with_path<'de, T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, DeserializeError> {
        seed.deserialize(self)
            .map_err(|error| DeserializeError { path: error.path.or_else(|| Some(self.build_path())), ..error })
    }

    fn type_error(&self, expected: &str) -> DeserializeError {
        let actual = match self.value {
            Value::Null => "nothing".into(),
            Value::Array(_) => "a list".into(),
            Value::Object(_) => "keys and values".into(),
            Value::String(text) => format!("`{}`", text::truncate_with_ellipsis(text, 60)),
            other => format!("`{other}`"),
        };
        de::Error::custom(format!("expected {expected}, found {actual}"))
    }

    fn deserialize_entries<'de, V: Visitor<'de>>(
        self,
        known: Option<&[&str]>,
        visitor: V,
    ) -> Result<V::Value, DeserializeError> {
        if self.value.is_null() {
            return visitor.visit_map(MapDeserializer::new(std::iter::empty::<((), ())>()));
        }
        let map = self.value.as_object().ok_or_else(|| self.type_error("keys and values"))?;
        let mut entries = Vec::with_capacity(map.len());
        for (key, value) in map {
            let node = self.child_node(Edge::Key(key), value);
            match known {
                Some(known) if !known.contains(&key.as_str()) => node.record_unknown_key(key, known),
                Some(_) if value.is_null() => {}
                _ => entries.push((key.as_str(), node)),
            }
        }
        visitor.visit_map(ChildAccess { rest: entries.into_iter(), value: None })
    }

    fn record_unknown_key(&self, key: &str, known: &[&str]) {
        let mut unknown = self.unknown_keys.borrow_mut();
        if !key.starts_with("x-") && unknown.len() < super::WARNING_LIMIT {
            let path = self.build_path();
            let help = text::find_closest_match(key, known.iter().copied())
                .map(|closest| format!("the nearest known key is `{closest}`"));
            let error = Error { help, ..Error::config(format!("unknown key `{}`", format_path(&path))) };
            unknown.push((path, error));
        }
    }

    fn deserialize_integer<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DeserializeError> {
        let quoted = || self.value.as_str()?.trim().parse().ok();
        let number = self.value.as_i64().or_else(quoted).ok_or_else(|| self.type_error("a whole number"))?;
        visitor.visit_i64::<DeserializeError>(number).map_err(|_| self.type_error("a whole number in range"))
    }
}

macro_rules! forward {
    ($target:ident: $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DeserializeError> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Node<'_> {
    type Error = DeserializeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DeserializeError> {
        match self.value {
            Value::Array(_) => self.deserialize_seq(visitor),
            Value::Object(_) => self.deserialize_entries(None, visitor),
            scalar => scalar.clone().deserialize_any(visitor).map_err(de::Error::custom),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DeserializeError> {
        let word = self.value.as_str().map_or_else(|| self.value.to_string(), String::from);
        visitor.visit_bool(super::parse_bool(&word).ok_or_else(|| self.type_error("true or false"))?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DeserializeError> {
        match self.value {
            Value::String(text) => visitor.visit_str(text),
            Value::Bool(_) | Value::Number(_) => visitor.visit_string(self.value.to_string()),
            _ => Err(self.type_error("text")),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DeserializeError> {
        if self.value.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DeserializeError> {
        let Value::Array(items) = self.value else {
            return match self.value {
                Value::Null => visitor.visit_seq(SeqDeserializer::new(std::iter::empty::<()>())),
                Value::Object(_) => Err(self.type_error("a list, each item starting with `- `")),
                _ => visitor.visit_seq(ChildAccess { rest: std::iter::once(self), value: None }),
            };
        };
        let present = items.iter().enumerate().filter(|(_, item)| !item.is_null());
        visitor.visit_seq(ChildAccess {
            rest: present.map(|(index, item)| self.child_node(Edge::Index(index), item)),
            value: None,
        })
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DeserializeError> {
        self.deserialize_entries(None, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        keys: &[&str],
        visitor: V,
    ) -> Result<V::Value, DeserializeError> {
        self.deserialize_entries(Some(keys), visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &str, visitor: V) -> Result<V::Value, DeserializeError> {
        if name == ONE_OR_MANY && self.value.is_object() {
            return visitor.visit_seq(ChildAccess { rest: std::iter::once(self), value: None });
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &[&str],
        visitor: V,
    ) -> Result<V::Value, DeserializeError> {
        let word = self.value.as_str().ok_or_else(|| self.type_error(&format!("one of {}", variants.join(", "))))?;
        let known = variants.iter().copied().find(|known| known.eq_ignore_ascii_case(word.trim()));
        visitor.visit_enum(known.unwrap_or(word).into_deserializer())
    }

    forward!(deserialize_str: deserialize_string);
    forward!(deserialize_integer: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_i32 deserialize_i64);
    serde::forward_to_deserialize_any! {
        i8 i16 f32 f64 char bytes byte_buf unit unit_struct tuple tuple_struct identifier ignored_any
    }
}

/// The children of a list or mapping. Each adds its own path to an error.
struct ChildAccess<'a, I> {
    rest: I,
    value: Option<Node<'a>>,
}

impl<'de, 'a, I: Iterator<Item = Node<'a>>> de::SeqAccess<'de> for ChildAccess<'a, I> {
    type Error = DeserializeError;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, DeserializeError> {
        self.rest.next().map(|node| node.deserialize_with_path(seed)).transpose()
    }
}

impl<'de, 'a, I: Iterator<Item = (&'a str, Node<'a>)>> de::MapAccess<'de> for ChildAccess<'a, I> {
    type Error = DeserializeError;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, DeserializeError> {
        let Some((key, node)) = self.rest.next() else { return Ok(None) };
        self.value = Some(node);
        let with_path = |error| DeserializeError { path: Some(node.build_path()), ..error };
        seed.deserialize(key.into_deserializer()).map(Some).map_err(with_path)
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, DeserializeError> {
        self.value
            .take()
            .ok_or_else(|| <DeserializeError as de::Error>::custom("a value has no key"))?
            .deserialize_with_path(seed)
    }
}
