//! `manifest.json`: the rules that a session was given, for users and scripts. The harness never reads it back.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::PreparedEntry;
use crate::config::policy::Policy;
use crate::error::Result;
use crate::host::project::Project;

/// Writes the manifest and returns its path.
pub(crate) fn write_manifest(
    project: Project<'_>,
    policy: &Policy,
    session_id: &str,
    tier1: &[PreparedEntry],
) -> Result<String> {
    let describe = |PreparedEntry { entry, file, .. }: &PreparedEntry| {
        let source = if entry.source.is_empty() { entry.kind.as_str() } else { &entry.source };
        json!({
            "name": entry.name, "path": file.path, "lines": file.line_count,
            "description": entry.description, "source": source,
        })
    };
    let config = &policy.config;
    let mut manifest = json!({
        "version": 1,
        "session_id": session_id,
        "tier1": tier1.iter().map(describe).collect::<Vec<_>>(),
        "tier2": policy.tier2.decode_all(),
        "gates": config.gates,
        "stop": config.stop,
        "cross_check": config.cross_check,
    });
    let path = project.session_path(session_id, "manifest.json");
    redact_strings(&mut manifest);
    let content = crate::formats::json::to_pretty_json(&manifest)?;
    // Skip identical content: replacing a file forces a flush on some file systems, and the manifest of a resumed or
    // compacted session rarely changes.
    if project.read(&path).ok().as_ref() != Some(&content) {
        project.write(&path, content)?;
    }
    Ok(path)
}

fn redact_strings(value: &mut Value) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(redacted) = crate::util::redact::redact_secrets(text) {
                *text = redacted;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(redact_strings),
        Value::Object(map) => map.values_mut().for_each(redact_strings),
        _ => {}
    }
}
