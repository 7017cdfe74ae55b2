//! The value types that `claude plugin validate` requires, and a check of a JSON value against them.

use jsonc_parser::ast::{Object, Value};

use crate::effects::is_word_in;
use crate::validation::lint::diagnostics::Diagnostics;
use crate::validation::lint::document::{JsonDocument, get_field};
use crate::validation::lint::rules::SETTINGS_SHAPE;

pub(super) type Fields = &'static [(&'static str, Shape)];

pub(super) enum Shape {
    Text,
    Url,
    CommitHash,
    Boolean,
    OneOf(&'static [&'static str]),
    List(&'static Shape),
    /// An object with any keys, whose values all have one shape.
    Map(&'static Shape),
    /// An object with these fields. Other keys are allowed.
    Record(Fields),
    /// A field that must be present and not an empty string.
    Required(&'static Shape),
    Any,
}

/// Checks the values of one file. `effect` completes each message, after "so Claude Code".
#[derive(Clone, Copy)]
pub(super) struct ShapeChecker<'a> {
    pub document: &'a JsonDocument<'a>,
    pub effect: &'a str,
}

impl ShapeChecker<'_> {
    pub(super) fn report(self, node: &impl jsonc_parser::common::Ranged, message: &str, diagnostics: &mut Diagnostics) {
        let message = format!("{message}, so Claude Code {}", self.effect);
        self.document.add_violation(diagnostics, &SETTINGS_SHAPE, node, message);
    }

    /// Checks `fields` in `object`. `prefix` is the key path of `object` with a trailing dot, or empty for the root.
    pub(super) fn check_fields(self, prefix: &str, object: &Object<'_>, fields: Fields, diagnostics: &mut Diagnostics) {
        for (key, shape) in fields {
            match (get_field(object, key), shape) {
                (Some(value), _) => self.check_value(&format!("{prefix}{key}"), value, shape, diagnostics),
                (None, Shape::Required(_)) => self.report(object, &format!("`{prefix}{key}` is missing"), diagnostics),
                (None, _) => {}
            }
        }
    }

    pub(super) fn check_value(self, key: &str, value: &Value<'_>, shape: &Shape, diagnostics: &mut Diagnostics) {
        let is_url =
            |text: &str| text.split_once(':').is_some_and(|(scheme, _)| scheme.chars().all(char::is_alphabetic));
        let is_hash = |text: &str| text.len() == 40 && text.bytes().all(|byte| b"0123456789abcdef".contains(&byte));
        let expected = match (shape, value) {
            (Shape::Required(_), Value::StringLit(text)) if text.value.is_empty() => {
                return self.report(value, &format!("`{key}` is empty"), diagnostics);
            }
            (Shape::Required(inner), _) => return self.check_value(key, value, inner, diagnostics),
            (Shape::Any, _) | (Shape::Text, Value::StringLit(_)) | (Shape::Boolean, Value::BooleanLit(_)) => return,
            (Shape::Url, Value::StringLit(text)) if is_url(&text.value) => return,
            (Shape::CommitHash, Value::StringLit(text)) if is_hash(&text.value) => return,
            (Shape::OneOf(names), Value::StringLit(text)) if is_word_in(&text.value, names) => return,
            (Shape::List(item), Value::Array(list)) => {
                for (index, element) in list.elements.iter().enumerate() {
                    self.check_value(&format!("{key}[{index}]"), element, item, diagnostics);
                }
                return;
            }
            (Shape::Map(item), Value::Object(object)) => {
                for property in &object.properties {
                    self.check_value(&format!("{key}.{}", property.name.as_str()), &property.value, item, diagnostics);
                }
                return;
            }
            (Shape::Record(fields), Value::Object(object)) => {
                return self.check_fields(&format!("{key}."), object, fields, diagnostics);
            }
            (Shape::Text, _) => "a string".into(),
            (Shape::Url, _) => "a URL".into(),
            (Shape::CommitHash, _) => "a commit hash of 40 lowercase digits".into(),
            (Shape::Boolean, _) => "`true` or `false`".into(),
            (Shape::OneOf(names), _) => format!("one of `{}`", names.join("`, `")),
            (Shape::List(_), _) => "a list".into(),
            (Shape::Map(_) | Shape::Record(_), _) => "an object".to_owned(),
        };
        self.report(value, &format!("`{key}` is not {expected}"), diagnostics);
    }
}

/// Returns the string value of `key`.
pub(super) fn get_text<'o>(object: &'o Object<'_>, key: &str) -> Option<&'o str> {
    get_field(object, key)?.as_string_lit().map(|text| &*text.value)
}

/// Returns the elements of `value` if it is a list, or else `value` itself.
pub(super) fn list_values<'o, 'a>(value: &'o Value<'a>) -> &'o [Value<'a>] {
    value.as_array().map_or(std::slice::from_ref(value), |list| &list.elements)
}
