//! Edits JSON in place, keeping its comments, order and indentation.

use std::fmt;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use crate::error::{Error, Result};

/// The initial content of a new JSON file.
pub(crate) const EMPTY_OBJECT: &str = "{}\n";

/// A JSON file whose root value is an object.
pub(crate) struct JsonDocument {
    path: String,
    root: CstRootNode,
    root_object: CstObject,
}

impl JsonDocument {
    pub(crate) fn parse(path: &str, text: &str) -> Result<Self> {
        let parse_error = |message: String| Error::config(message).in_file(path).with_help("fix it, then try again");
        let options = ParseOptions {
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        let root = CstRootNode::parse(text, &options).map_err(|error| {
            parse_error(format!("not valid JSON: {}", error.kind())).at_line(u32::try_from(error.line_display()).ok())
        })?;
        let root_object =
            root.object_value_or_create().ok_or_else(|| parse_error("this is not a JSON object".into()))?;
        Ok(Self { path: path.into(), root, root_object })
    }

    /// Returns the node at the key path `keys`.
    pub(crate) fn get(&self, keys: &[impl AsRef<str>]) -> Option<CstNode> {
        keys.iter()
            .try_fold(CstNode::from(self.root_object.clone()), |node, key| node.as_object()?.get(key.as_ref())?.value())
    }

    /// Returns the elements of the list at `keys`, each with its value.
    pub(crate) fn get_items(&self, keys: &[impl AsRef<str>]) -> Vec<(CstNode, Value)> {
        let elements = self.get(keys).and_then(|node| node.as_array()).map(|list| list.elements()).unwrap_or_default();
        elements.into_iter().filter_map(|node| node.to_serde_value().map(|value| (node, value))).collect()
    }

    /// Appends `value` to the list at `keys`, creating the list if it is missing.
    pub(crate) fn push(&self, keys: &[impl AsRef<str>], value: &Value) -> Result<()> {
        let list: Option<CstArray> =
            self.get_or_create_parent(keys).and_then(|(object, last)| object.array_value_or_create(last));
        list.map(|list| drop(list.append(to_cst_value(value)))).ok_or_else(|| self.build_type_error(keys, "a list"))
    }

    /// Adds a property with `value` at `keys`.
    pub(crate) fn insert(&self, keys: &[impl AsRef<str>], value: &Value) -> Result<()> {
        let (object, last) =
            self.get_or_create_parent(keys).ok_or_else(|| self.build_type_error(keys, "a property"))?;
        object.append(last, to_cst_value(value));
        Ok(())
    }

    /// Removes the property at `keys`.
    pub(crate) fn remove(&self, keys: &[impl AsRef<str>]) {
        if let Some(property) = self.get(keys).and_then(|node| node.parent()) {
            property.remove();
        }
    }

    /// Removes the empty objects and lists along `keys`, innermost first.
    pub(crate) fn prune_empty(&self, keys: &[impl AsRef<str>]) {
        for keys in (1..=keys.len()).rev().filter_map(|depth| keys.get(..depth)) {
            if self.get(keys).is_some_and(|node| is_empty_container(&node.to_string())) {
                self.remove(keys);
            }
        }
    }

    fn get_or_create_parent<'k>(&self, keys: &'k [impl AsRef<str>]) -> Option<(CstObject, &'k str)> {
        let (last, parent_keys) = keys.split_last()?;
        let object = parent_keys
            .iter()
            .try_fold(self.root_object.clone(), |object, key| object.object_value_or_create(key.as_ref()));
        Some((object?, last.as_ref()))
    }

    fn build_type_error(&self, keys: &[impl AsRef<str>], expected_type: &str) -> Error {
        let keys: Vec<_> = keys.iter().map(AsRef::as_ref).collect();
        let message = format!(
            "`{}` must be {expected_type} nested in objects, but a value on that path has another type",
            keys.join(".")
        );
        Error::config(message).in_file(&self.path).with_help("fix it, then try again")
    }
}

impl fmt::Display for JsonDocument {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.root.to_string();
        out.write_str(if is_empty_container(&text) { EMPTY_OBJECT } else { &text })
    }
}

/// Whether `json` is an object or list with no members and no comments.
fn is_empty_container(json: &str) -> bool {
    matches!(json.split_whitespace().collect::<String>().as_str(), "{}" | "[]")
}

/// Converts `value` for insertion into the syntax tree. The `type` key is ordered first, for readability.
pub(crate) fn to_cst_value(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(boolean) => CstInputValue::Bool(*boolean),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_cst_value).collect()),
        Value::Object(object) => {
            let mut properties: Vec<_> = object.iter().map(|(key, value)| (key.clone(), to_cst_value(value))).collect();
            properties.sort_by_key(|(key, _)| key != "type");
            CstInputValue::Object(properties)
        }
    }
}
