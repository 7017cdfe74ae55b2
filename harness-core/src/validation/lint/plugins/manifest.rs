//! Checks a plugin's `plugin.json`, and the same fields in an entry of a marketplace.

use jsonc_parser::ast::{Object, StringLit, Value};

use super::schema::Shape::{Any, Boolean, List, Map, OneOf, Record, Required, Text, Url};
use super::schema::{Fields, ShapeChecker, get_text, list_values};
use crate::effects::is_word_in;
use crate::validation::lint::diagnostics::Diagnostics;
use crate::validation::lint::document::{JsonDocument, get_field};
use crate::validation::lint::rules::{PLUGIN_NAME, SETTINGS_SHAPE};
use crate::validation::lint::tree::{AgentDirectory, LintTree};

pub(super) const PERSON: Fields = &[("name", Required(&Text)), ("email", Text), ("url", Text)];
const USER_OPTION: Fields = &[
    ("type", Required(&OneOf(&["string", "number", "boolean", "directory", "file"]))),
    ("title", Required(&Text)),
    ("description", Required(&Text)),
];
const LANGUAGE_SERVER: Fields = &[("command", Required(&Text)), ("extensionToLanguage", Required(&Map(&Text)))];
const METADATA: Fields = &[
    ("name", Required(&Text)),
    ("displayName", Text),
    ("version", Text),
    ("description", Text),
    ("author", Record(PERSON)),
    ("homepage", Url),
    ("repository", Text),
    ("license", Text),
    ("keywords", List(&Text)),
    ("dependencies", List(&Any)),
    ("defaultEnabled", Boolean),
    ("settings", Map(&Any)),
    ("userConfig", Map(&Record(USER_OPTION))),
];

/// The keys whose values are paths, each with the extensions that it allows. An empty list allows any path.
const COMPONENTS: [(&str, &[&str]); 7] = [
    ("agents", &[".md"]),
    ("commands", &[]),
    ("skills", &[]),
    ("outputStyles", &[]),
    ("hooks", &[".json"]),
    ("mcpServers", &[".json", ".mcpb", ".dxt"]),
    ("lspServers", &[".json"]),
];

/// Checks the manifest `root`. The paths in it must exist if `plugin` gives their directory.
pub(super) fn check_manifest(
    tree: &LintTree<'_>,
    plugin: Option<&AgentDirectory>,
    document: &JsonDocument<'_>,
    root: &Object<'_>,
    diagnostics: &mut Diagnostics,
) {
    diagnostics.mark_checked(&[&SETTINGS_SHAPE]);
    let checker = ShapeChecker { document, effect: "rejects the plugin" };
    checker.check_fields("", root, METADATA, diagnostics);
    for (key, extensions) in COMPONENTS {
        for value in get_field(root, key).map(list_values).unwrap_or_default() {
            match (key, value) {
                ("mcpServers", Value::StringLit(bundle)) if bundle.value.contains("://") => {}
                (_, Value::StringLit(path)) => match describe_invalid_path(key, extensions, &path.value) {
                    Some(message) => checker.report(path, &message, diagnostics),
                    None => plugin
                        .into_iter()
                        .for_each(|plugin| check_target(tree, plugin, document, key, path, diagnostics)),
                },
                ("hooks", Value::Object(_)) => {}
                ("mcpServers", Value::Object(servers)) => super::check_servers(document, servers, diagnostics),
                ("commands", Value::Object(_)) => checker.check_value(key, value, &Map(&Map(&Any)), diagnostics),
                ("lspServers", Value::Object(_)) => {
                    checker.check_value(key, value, &Map(&Record(LANGUAGE_SERVER)), diagnostics);
                }
                _ => checker.report(value, &format!("`{key}` is not a path or a list of paths"), diagnostics),
            }
        }
    }
}

fn describe_invalid_path(key: &str, extensions: &[&str], path: &str) -> Option<String> {
    if (key, path) == ("skills", ".") {
        None
    } else if !extensions.is_empty() && !extensions.iter().any(|extension| path.ends_with(extension)) {
        Some(format!("`{key}` takes `{}` files, not `{path}`", extensions.join("` or `")))
    } else {
        describe_unanchored_path(key, path)
    }
}

/// Returns a message unless `path`, the value of `key`, starts with `./` and stays inside its directory.
pub(super) fn describe_unanchored_path(key: &str, path: &str) -> Option<String> {
    if path.split('/').any(|part| part == "..") {
        return Some(format!("the path `{path}` in `{key}` contains `..`"));
    }
    (!path.starts_with("./")).then(|| format!("the path `{path}` in `{key}` does not start with `./`"))
}

fn check_target(
    tree: &LintTree<'_>,
    plugin: &AgentDirectory,
    document: &JsonDocument<'_>,
    key: &str,
    path: &StringLit<'_>,
    diagnostics: &mut Diagnostics,
) {
    let target = plugin.join_path(&path.value);
    if !tree.path_exists(&target) {
        let message = format!("`{}` in `{key}` does not exist, so Claude Code cannot load it", path.value);
        document.add_violation(diagnostics, &SETTINGS_SHAPE, path, message).suppress_if_ignored(&target);
    } else if key == "skills" && tree.project.is_file(&target) {
        let message = format!("`skills` takes directories, and `{}` is a file", path.value);
        document.add_violation(diagnostics, &SETTINGS_SHAPE, path, message);
    }
}

/// Checks the `name` in `object`. `describe` returns why a name is invalid.
pub(super) fn check_name(
    document: &JsonDocument<'_>,
    object: &Object<'_>,
    describe: impl Fn(&str) -> Option<&'static str>,
    diagnostics: &mut Diagnostics,
) {
    let (Some(node), Some(name)) = (get_field(object, "name"), get_text(object, "name")) else { return };
    diagnostics.mark_checked(&[&PLUGIN_NAME]);
    if let Some(reason) = describe(name).filter(|_| !name.is_empty()) {
        document.add_violation(diagnostics, &PLUGIN_NAME, node, format!("the name `{name}` {reason}"));
    }
}

/// Returns why only Anthropic may give a plugin this `name`.
pub(super) fn describe_reserved_name(name: &str) -> Option<&'static str> {
    let name = name.to_lowercase();
    let words: Vec<&str> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let is_brand = |word: &str| is_word_in(word, &["claude", "anthropic", "anthropics"]);
    let is_reserved = words.first().is_some_and(|word| is_brand(word))
        || matches!(words.as_slice(), ["cc", "plugin", _, ..])
        || words
            .array_windows()
            .any(|[left, right]| (*left == "official" && is_brand(right)) || (is_brand(left) && *right == "official"));
    is_reserved.then_some("is reserved for Anthropic's own plugins")
}
