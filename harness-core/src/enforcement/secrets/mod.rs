//! Keeps secret values out of the text that the model receives.
//!
//! Values are read from their files and from the environment for each call, and never stored.

pub(crate) mod commands;
pub(crate) mod files;
mod sources;

use std::collections::BTreeSet;

use serde_json::Value;
pub(crate) use sources::{SecretSources, list_environment_secrets};

use crate::config::policy::Policy;
use crate::effects::Effects;
use crate::host::project::Project;
use crate::util::redact::{KnownSecret, OutputRedactor};

/// A tool's response with its secrets replaced.
pub(crate) struct RedactedResponse {
    pub response: Value,
    pub names: BTreeSet<String>,
}

/// Returns `response` with a placeholder for each secret in its strings, or `None` if they contain none.
pub(crate) fn redact_response(response: &Value, secrets: &[KnownSecret]) -> Option<RedactedResponse> {
    let mut redactor = OutputRedactor::new(secrets);
    let response = redact_value(response, &mut redactor)?;
    Some(RedactedResponse { response, names: redactor.redacted_names.into_iter().map(String::from).collect() })
}

/// Redacts `texts`, the output of configured commands, before it is excerpted and stored.
pub(crate) fn redact_command_output<'t>(project: Project<'_>, texts: impl IntoIterator<Item = &'t mut String>) {
    let nested_files = &files::find_nested_secret_files(project, files::QUICK_SEARCH_ENTRIES);
    let (policy, effects) = (&Policy::default(), &Effects::default());
    let sources = SecretSources { project, policy, cwd: project.root, nested_files, effects };
    sources.redact_texts(texts);
}

/// Copies `value` only if it contains a secret.
fn redact_value(value: &Value, redactor: &mut OutputRedactor<'_>) -> Option<Value> {
    let mut copy = None;
    match value {
        Value::String(text) => return redactor.redact_text(text).map(Value::String),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                if let Some(redacted) = redact_value(item, redactor) {
                    *copy.get_or_insert_with(|| value.clone()).get_mut(index)? = redacted;
                }
            }
        }
        Value::Object(fields) if !is_binary_content(value) => {
            for (key, field) in fields {
                if let Some(redacted) = redact_value(field, redactor) {
                    *copy.get_or_insert_with(|| value.clone()).get_mut(key)? = redacted;
                }
            }
        }
        _ => {}
    }
    copy
}

/// Whether `value` is a content block with base64 data, which a replacement would corrupt.
fn is_binary_content(value: &Value) -> bool {
    matches!(value.get("type").and_then(Value::as_str), Some("image" | "audio" | "pdf"))
}

/// Returns the strings in `value`.
pub(crate) fn list_strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(list_strings).collect(),
        Value::Object(fields) => fields.values().flat_map(list_strings).collect(),
        _ => Vec::new(),
    }
}
