//! Builds the untyped tree of a document, with merge keys applied and alias growth bounded.

use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::{LocatedError, PathSegment, SIZE_LIMIT};
use crate::error::{Error, ErrorKind, Result};
use crate::util::text::strip_bom;

/// The maximum estimated size of a tree after alias expansion, in bytes.
const EXPANDED_SIZE_LIMIT: usize = 64 << 20;
const NODE_SIZE: usize = 64;
/// The library's scanner takes quadratic time in the bracket depth, and runs before its own depth limit of 128.
const BRACKET_LIMIT: usize = 1000;

/// Returns the tree and a warning for each duplicate key. The last value wins, as in PyYAML.
pub(crate) fn read(text: &str) -> Result<(Value, Vec<LocatedError>)> {
    // The library counts a byte-order mark as indentation.
    let text = strip_bom(text);
    let mut depths = text.bytes().scan(0_usize, |depth, byte| {
        *depth = match byte {
            b'[' | b'{' => *depth + 1,
            b']' | b'}' => depth.saturating_sub(1),
            _ => *depth,
        };
        Some(*depth)
    });
    if text.len() > SIZE_LIMIT || depths.any(|depth| depth > BRACKET_LIMIT) {
        let limits = format!("{} MiB and {BRACKET_LIMIT} open brackets", SIZE_LIMIT >> 20);
        return Err(Error::new(ErrorKind::Limit, format!("the YAML exceeds the limits of {limits}")));
    }
    let mut builder = TreeBuilder { expanded_size: 0, path: Vec::new(), duplicate_keys: Vec::new() };
    match builder.deserialize(serde_yaml::Deserializer::from_str(text)) {
        Ok(tree) => Ok((tree, builder.duplicate_keys)),
        Err(error) => {
            let line = error.location().map(|location| location.line());
            Err(Error::config(format!("not valid YAML: {error}"))
                .at_line(line.and_then(|line| u32::try_from(line).ok()))
                .with_help(syntax_help(text, line.unwrap_or(0)))
                .with_paste_hint(text)
                .with_source(error))
        }
    }
}

/// Returns help text for a syntax error at `line`. The parser often fails one line after the cause.
fn syntax_help(text: &str, line: usize) -> &'static str {
    let nearby_lines = || text.lines().take(line).skip(line.saturating_sub(2));
    if nearby_lines().any(|line| line.trim_start_matches(' ').starts_with('\t')) {
        "indent with spaces, not tabs"
    } else {
        "check the indentation, and quote values that contain `: ` or start with a symbol"
    }
}

struct TreeBuilder {
    expanded_size: usize,
    path: Vec<PathSegment>,
    duplicate_keys: Vec<LocatedError>,
}

impl TreeBuilder {
    fn add_size<E: de::Error>(&mut self, bytes: usize) -> Result<(), E> {
        self.expanded_size += bytes;
        if self.expanded_size > EXPANDED_SIZE_LIMIT {
            return Err(E::custom(format!(
                "the expanded document exceeds the limit of {} MiB",
                EXPANDED_SIZE_LIMIT >> 20
            )));
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut TreeBuilder {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, node: D) -> Result<Value, D::Error> {
        self.add_size(NODE_SIZE)?;
        node.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut TreeBuilder {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a value with no `!` tag")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Value, E> {
        self.add_size(value.len())?;
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        loop {
            self.path.push(PathSegment::Index(list.len()));
            let item = items.next_element_seed(&mut *self)?;
            self.path.pop();
            match item {
                Some(item) => list.push(item),
                None => return Ok(Value::Array(list)),
            }
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut map = Map::new();
        let mut merged = Vec::new();
        while let Some(key) = entries.next_key::<String>()? {
            self.add_size(NODE_SIZE + key.len())?;
            self.path.push(PathSegment::Key(key.clone()));
            match entries.next_value_seed(&mut *self)? {
                Value::Array(bases) if key == "<<" => merged.extend(bases),
                base if key == "<<" => merged.push(base),
                value => {
                    if map.contains_key(&key) {
                        let error =
                            Error::config(format!("`{key}` is a duplicate key, and the later value replaces this one"));
                        self.duplicate_keys.push((self.path.clone(), error.with_help("merge the two")));
                    }
                    map.insert(key, value);
                }
            }
            self.path.pop();
        }
        for base in merged {
            let Value::Object(base) = base else { return Err(de::Error::custom("`<<` needs a mapping to merge")) };
            for (key, value) in base {
                map.entry(key).or_insert(value);
            }
        }
        Ok(Value::Object(map))
    }
}
