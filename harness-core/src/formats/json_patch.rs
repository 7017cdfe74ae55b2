//! Applies the difference between two values to JSON text, and preserves every byte that it does not affect.

use std::collections::{HashMap, VecDeque};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Map, Value};

use crate::error::{Error, Result};

/// Returns `text`, which is the object `before`, edited to be the object `after`.
///
/// `before` may omit properties of `text`, which are then preserved. List elements are matched by their `identity_key`
/// property, or else by value, and are not reordered.
pub(crate) fn patch_json(text: &str, before: &Value, after: &Value, identity_key: &str) -> Result<String> {
    let root = CstRootNode::parse(text, &ParseOptions::default()).map_err(|error| {
        Error::config(format!("cannot be edited in place: {}", error.kind()))
            .at_line(u32::try_from(error.line_display()).ok())
    })?;
    let is_multiline = text.trim().contains('\n');
    let node = root.value().ok_or_else(|| Error::config("contains no JSON value"))?;
    Patcher { identity_key, is_multiline }.patch_container(&node, before, after)?;
    Ok(root.to_string())
}

struct Patcher<'a> {
    identity_key: &'a str,
    /// Whether a new container gets one line per member.
    is_multiline: bool,
}

impl Patcher<'_> {
    /// Returns false, and changes nothing, unless `node` and `after` are both objects or both lists.
    fn patch_container(&self, node: &CstNode, before: &Value, after: &Value) -> Result<bool> {
        match (node.as_object(), node.as_array(), after) {
            (Some(object), _, Value::Object(after)) => {
                self.patch_object(&object, before.as_object().unwrap_or(&Map::new()), after)?;
            }
            (_, Some(array), Value::Array(after)) => {
                self.patch_array(&array, before.as_array().map_or(&[], Vec::as_slice), after)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn patch_object(&self, object: &CstObject, before: &Map<String, Value>, after: &Map<String, Value>) -> Result<()> {
        if self.is_multiline && !after.is_empty() && object.properties().is_empty() {
            object.ensure_multiline();
        }
        let keys = after.keys().chain(before.keys().filter(|key| !after.contains_key(*key)));
        for key in keys.filter(|key| before.get(*key) != after.get(*key)) {
            let mut properties = object.properties();
            properties.retain(|property| property.decoded_name().as_ref() == Some(key));
            if properties.len() > 1 {
                return Err(Error::config(format!("an object has the key `{key}` twice")).with_help("remove one"));
            }
            let Some(value) = after.get(key) else {
                properties.into_iter().for_each(|property| property.remove());
                continue;
            };
            let property = properties.pop().unwrap_or_else(|| object.append(key, CstInputValue::Null));
            let old_value = before.get(key).unwrap_or(&Value::Null);
            if !property.value().map_or(Ok(false), |node| self.patch_container(&node, old_value, value))? {
                property.set_value(to_shallow_value(value));
                property.value().map(|node| self.patch_container(&node, &Value::Null, value)).transpose()?;
            }
        }
        Ok(())
    }

    fn patch_array(&self, array: &CstArray, before: &[Value], after: &[Value]) -> Result<()> {
        if self.is_multiline && !after.is_empty() && before.is_empty() {
            array.ensure_multiline();
        }
        let get_identity = |value: &Value| value.get(self.identity_key).unwrap_or(value).to_string();
        let mut unmatched = HashMap::<_, VecDeque<_>>::new();
        for (node, value) in array.elements().into_iter().zip(before) {
            unmatched.entry(get_identity(value)).or_default().push_back((node, value));
        }
        let matches: Vec<_> = after.iter().map(|value| unmatched.get_mut(&get_identity(value))?.pop_front()).collect();
        unmatched.into_values().flatten().for_each(|(node, _)| node.remove());
        for (index, (value, matched)) in after.iter().zip(matches).enumerate() {
            let (node, old_value) =
                matched.unwrap_or_else(|| (array.insert(index, to_shallow_value(value)), &Value::Null));
            if old_value != value {
                self.patch_container(&node, old_value, value)?;
            }
        }
        Ok(())
    }
}

/// Converts a scalar, or returns an empty container of the type of `value`.
fn to_shallow_value(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(boolean) => CstInputValue::Bool(*boolean),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(_) => CstInputValue::Array(Vec::new()),
        Value::Object(_) => CstInputValue::Object(Vec::new()),
    }
}
