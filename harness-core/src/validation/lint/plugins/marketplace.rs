//! Checks a `marketplace.json`.

use std::collections::BTreeSet;

use jsonc_parser::ast::{Object, Value};

use super::manifest::{PERSON, check_manifest, check_name, describe_reserved_name, describe_unanchored_path};
use super::schema::Shape::{Any, Boolean, CommitHash, List, OneOf, Record, Required, Text};
use super::schema::{Fields, ShapeChecker, get_text};
use crate::effects::is_word_in;
use crate::util::path;
use crate::validation::lint::diagnostics::Diagnostics;
use crate::validation::lint::document::{JsonDocument, get_field};
use crate::validation::lint::rules::SETTINGS_SHAPE;
use crate::validation::lint::tree::LintTree;

/// The marketplaces whose plugins may have reserved names.
#[rustfmt::skip]
const ANTHROPIC_MARKETPLACES: &[&str] = &[
    "anthropic-agent-skills", "anthropic-marketplace", "anthropic-plugins", "claude-code-marketplace",
    "claude-code-plugins", "claude-plugins-official", "knowledge-work-plugins",
];
const MARKETPLACE: Fields = &[
    ("name", Required(&Text)),
    ("owner", Required(&Record(PERSON))),
    ("plugins", Required(&List(&Record(&[])))),
    ("version", Text),
    ("description", Text),
    ("metadata", Record(&[("pluginRoot", Text), ("version", Text), ("description", Text)])),
];
const ENTRY: Fields = &[("source", Required(&Any)), ("category", Text), ("tags", List(&Text)), ("strict", Boolean)];
const REMOTE_SOURCE: Fields = &[
    ("source", Required(&OneOf(&["github", "url", "git-subdir", "npm", "archive", "command"]))),
    ("ref", Text),
    ("sha", CommitHash),
];

/// Whether the marketplace called `name` is Anthropic's.
pub(super) fn is_anthropic_marketplace(name: Option<&str>) -> bool {
    name.is_some_and(|name| is_word_in(name, ANTHROPIC_MARKETPLACES))
}

/// Returns the directory of the plugin whose `source` the marketplace in `directory` gives.
pub(super) fn resolve_source(directory: &str, plugin_root: Option<&str>, source: &str) -> String {
    let is_bare_name = source != "." && !source.contains('/');
    path::join(&path::join(directory, plugin_root.filter(|_| is_bare_name).unwrap_or("")), source)
}

pub(super) fn check_marketplace(
    tree: &LintTree<'_>,
    directory: &str,
    document: &JsonDocument<'_>,
    root: &Object<'_>,
    diagnostics: &mut Diagnostics,
) {
    diagnostics.mark_checked(&[&SETTINGS_SHAPE]);
    ShapeChecker { document, effect: "rejects the marketplace" }.check_fields("", root, MARKETPLACE, diagnostics);
    check_name(document, root, describe_invalid_identifier, diagnostics);
    let allows_reserved = is_anthropic_marketplace(get_text(root, "name"));
    let plugin_root = get_field(root, "metadata").and_then(|metadata| get_text(metadata.as_object()?, "pluginRoot"));
    let checker = ShapeChecker { document, effect: "cannot install the plugin" };
    let mut names = BTreeSet::new();
    let entries = get_field(root, "plugins").and_then(Value::as_array).into_iter().flat_map(|list| &list.elements);
    for entry in entries.filter_map(Value::as_object) {
        check_manifest(tree, None, document, entry, diagnostics);
        checker.check_fields("", entry, ENTRY, diagnostics);
        let is_duplicate = get_text(entry, "name").is_some_and(|name| !names.insert(name));
        let describe = |name: &str| {
            describe_invalid_identifier(name)
                .or(describe_reserved_name(name).filter(|_| !allows_reserved))
                .or(is_duplicate.then_some("is also that of an earlier plugin"))
        };
        check_name(document, entry, describe, diagnostics);
        match get_field(entry, "source") {
            Some(Value::StringLit(source)) => {
                let is_name = source.value == "." || (plugin_root.is_some() && !source.value.contains('/'));
                let target = resolve_source(directory, plugin_root, &source.value);
                if let Some(message) = describe_unanchored_path("source", &source.value).filter(|_| !is_name) {
                    checker.report(source, &message, diagnostics);
                } else if !tree.path_exists(&target) {
                    let message = format!("`{}` does not exist, so Claude Code {}", source.value, checker.effect);
                    document.add_violation(diagnostics, &SETTINGS_SHAPE, source, message).suppress_if_ignored(&target);
                }
            }
            Some(source) => {
                checker.check_value("source", source, &Record(REMOTE_SOURCE), diagnostics);
                if let Some(source) = source.as_object() {
                    checker.check_fields("source.", source, get_source_fields(get_text(source, "source")), diagnostics);
                }
            }
            None => {}
        }
    }
}

fn get_source_fields(kind: Option<&str>) -> Fields {
    match kind {
        Some("github") => &[("repo", Required(&Text))],
        Some("url" | "archive") => &[("url", Required(&Text))],
        Some("git-subdir") => &[("url", Required(&Text)), ("path", Required(&Text))],
        Some("npm") => &[("package", Required(&Text))],
        Some("command") => &[("command", Required(&Text))],
        _ => &[],
    }
}

fn describe_invalid_identifier(name: &str) -> Option<&'static str> {
    let is_valid = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    (!is_valid).then_some("must start with a letter or a digit, and contain only those, `.`, `_` and `-`")
}
