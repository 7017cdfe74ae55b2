//! Finds the source location of a YAML node.
//!
//! The YAML library reports locations only in errors, so this module traverses to the node and returns an error there.

use std::fmt;

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::util::text::strip_bom;

/// One segment of the path from the document root to a node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PathSegment {
    /// A mapping key.
    Key(String),
    /// A list index.
    Index(usize),
}

impl From<&str> for PathSegment {
    fn from(key: &str) -> Self {
        Self::Key(key.into())
    }
}

impl From<usize> for PathSegment {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

/// Returns the line of the key or item at `path`, or of its nearest existing ancestor.
pub fn find_line(text: &str, path: &[PathSegment]) -> Option<u32> {
    u32::try_from(find_location(strip_bom(text), NodeLocator { path, stop_at_key: true })?.line()).ok()
}

/// Returns the byte offset of the value at `path`, or of its nearest existing ancestor.
pub fn find_offset(text: &str, path: &[PathSegment]) -> Option<usize> {
    let body = strip_bom(text);
    Some(text.len() - body.len() + find_location(body, NodeLocator { path, stop_at_key: false })?.index())
}

fn find_location(text: &str, locator: NodeLocator<'_>) -> Option<serde_yaml::Location> {
    locator.deserialize(serde_yaml::Deserializer::from_str(text)).err()?.location()
}

#[derive(Clone, Copy)]
struct NodeLocator<'a> {
    path: &'a [PathSegment],
    stop_at_key: bool,
}

impl<'de> DeserializeSeed<'de> for NodeLocator<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, node: D) -> Result<(), D::Error> {
        node.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for NodeLocator<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a node further down")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        if let Some((PathSegment::Index(index), path)) = self.path.split_first() {
            for _ in 0..*index {
                items.next_element::<IgnoredAny>()?;
            }
            items.next_element_seed(NodeLocator { path, ..self })?;
        }
        Err(de::Error::custom("here"))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        if let Some((PathSegment::Key(expected), path)) = self.path.split_first() {
            let key = KeyMatcher { expected, fail_on_match: self.stop_at_key && path.is_empty() };
            while let Some(is_match) = entries.next_key_seed(key)? {
                if is_match {
                    return entries.next_value_seed(NodeLocator { path, ..self });
                }
                entries.next_value::<IgnoredAny>()?;
            }
        }
        Err(de::Error::custom("here"))
    }
}

#[derive(Clone, Copy)]
struct KeyMatcher<'a> {
    expected: &'a str,
    fail_on_match: bool,
}

impl<'de> DeserializeSeed<'de> for KeyMatcher<'_> {
    type Value = bool;

    fn deserialize<D: de::Deserializer<'de>>(self, node: D) -> Result<bool, D::Error> {
        node.deserialize_str(self)
    }
}

impl Visitor<'_> for KeyMatcher<'_> {
    type Value = bool;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<bool, E> {
        if self.fail_on_match && key == self.expected { Err(E::custom("here")) } else { Ok(key == self.expected) }
    }
}
