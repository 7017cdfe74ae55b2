//! Finds Claude Code plugins and marketplaces at any depth, and checks them as `claude plugin validate` does.

mod manifest;
mod marketplace;
mod schema;
mod servers;

use std::collections::BTreeSet;

use jsonc_parser::ast::{Object, Value};
pub(super) use servers::check_servers;

use super::diagnostics::Diagnostics;
use super::dialects::CLAUDE;
use super::document::{JsonDocument, JsonSyntax, get_field};
use super::rules::{HOOK_SHAPE, PLUGIN_NAME, Rule, SETTINGS_PARSE, SETTINGS_SHAPE};
use super::tree::{AgentDirectory, ConfigScope, LintTree};
use super::{hooks, listing};
use crate::formats::json;
use crate::util::path;

const MANIFEST_FILE: &str = ".claude-plugin/plugin.json";
const MARKETPLACE_FILE: &str = ".claude-plugin/marketplace.json";
const SYNTAX: JsonSyntax =
    JsonSyntax { agent_name: "Claude Code", comments: false, trailing_commas: false, bom: true, empty: false };

/// The plugins and marketplaces of a tree.
#[derive(Default)]
pub(super) struct PluginIndex {
    pub plugins: Vec<AgentDirectory>,
    pub marketplace_directories: BTreeSet<String>,
    /// The directories of the plugins that one of Anthropic's marketplaces lists.
    anthropic_plugins: BTreeSet<String>,
}

impl PluginIndex {
    pub(super) fn load(tree: &LintTree<'_>) -> Self {
        // The plugins under a user-level directory are installed copies of other people's.
        if tree.is_user_level {
            return Self::default();
        }
        let find_directories = |manifest: &str| -> BTreeSet<String> {
            let is_own = |file: &&str| !listing::is_foreign(file) && !listing::has_directory(file, &["test", "tests"]);
            let files = tree.list_visible_files().filter(|file| file.ends_with(manifest)).filter(is_own);
            let nested = files.filter_map(|file| file.strip_suffix(manifest)?.strip_suffix('/'));
            let exists = |directory: &&str| tree.project.is_file(&path::join(directory, manifest));
            nested.chain([""]).filter(exists).map(String::from).collect()
        };
        let mut directories = find_directories(MANIFEST_FILE);
        let mut index = Self { marketplace_directories: find_directories(MARKETPLACE_FILE), ..Self::default() };
        for directory in &index.marketplace_directories {
            let marketplace = read_json(tree, &path::join(directory, MARKETPLACE_FILE));
            let get_text = |pointer| marketplace.pointer(pointer).and_then(|value| value.as_str());
            let entries = marketplace.get("plugins").and_then(|plugins| plugins.as_array()).into_iter().flatten();
            for source in entries.filter_map(|entry| entry.get("source")?.as_str()) {
                let plugin = marketplace::resolve_source(directory, get_text("/metadata/pluginRoot"), source);
                if marketplace::is_anthropic_marketplace(get_text("/name")) {
                    index.anthropic_plugins.insert(plugin.clone());
                }
                directories.extend(Some(plugin).filter(|plugin| is_inside_tree(plugin)));
            }
        }
        let mut real_paths = BTreeSet::new();
        directories.retain(|directory| real_paths.insert(tree.project.host.resolve(&tree.project.path(directory))));
        let to_plugin = |directory| AgentDirectory { dialect: &CLAUDE, directory, scope: ConfigScope::Plugin };
        Self { plugins: directories.into_iter().map(to_plugin).collect(), ..index }
    }
}

/// Returns the paths that the manifest of `agent_dir` gives for `key`. Only a plugin has any.
pub(super) fn list_declared_paths(tree: &LintTree<'_>, agent_dir: &AgentDirectory, key: &str) -> Vec<String> {
    if agent_dir.scope != ConfigScope::Plugin {
        return Vec::new();
    }
    let manifest = read_json(tree, &agent_dir.join_path(MANIFEST_FILE));
    let values = manifest.get(key).map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    let paths = values.into_iter().flatten().filter_map(|value| value.as_str());
    paths.map(|path| agent_dir.join_path(path)).filter(|path| is_inside_tree(path)).collect()
}

/// Returns the Markdown files in the directory `key` of `agent_dir`, and those that its manifest gives for `key`.
pub(super) fn list_component_files(
    tree: &LintTree<'_>,
    agent_dir: &AgentDirectory,
    key: &str,
    recursive: bool,
) -> BTreeSet<String> {
    let declared = list_declared_paths(tree, agent_dir, key);
    let directories = declared.iter().cloned().chain([agent_dir.join_path(key)]);
    let listed = directories.flat_map(|directory| tree.list_files(&directory, recursive));
    listed.chain(declared.iter().cloned()).filter(|file| file.ends_with(".md")).collect()
}

pub(super) fn check_plugins(tree: &LintTree<'_>, diagnostics: &mut Diagnostics) {
    // The commit hook checks only the private patterns, and must not wait for a listing.
    let is_relevant =
        |rule: &Rule| rule.section == "hooks" || [PLUGIN_NAME, SETTINGS_PARSE, SETTINGS_SHAPE].contains(rule);
    if !tree.rules.iter().any(is_relevant) {
        return;
    }
    let index = tree.get_plugin_index();
    for directory in &index.marketplace_directories {
        let file = path::join(directory, MARKETPLACE_FILE);
        JsonDocument::open_with_syntax(tree, SYNTAX, &file, diagnostics, |document, root, diagnostics| {
            marketplace::check_marketplace(tree, directory, document, root, diagnostics);
        });
    }
    for plugin in &index.plugins {
        let file = plugin.join_path(MANIFEST_FILE);
        JsonDocument::open_with_syntax(tree, SYNTAX, &file, diagnostics, |document, root, diagnostics| {
            manifest::check_manifest(tree, Some(plugin), document, root, diagnostics);
            let allows_reserved = index.anthropic_plugins.contains(&plugin.directory);
            let describe = |name: &str| {
                let reserved = manifest::describe_reserved_name(name).filter(|_| !allows_reserved);
                name.contains(' ').then_some("contains a space").or(reserved)
            };
            manifest::check_name(document, root, describe, diagnostics);
            if let Some(Value::Object(inline)) = get_field(root, "hooks") {
                let parent = if get_field(inline, "hooks").is_some() { inline } else { root };
                hooks::check_hooks(tree, plugin, document, parent, diagnostics);
            }
        });
        let list_json_files = |key, default_file| -> BTreeSet<String> {
            let files = list_declared_paths(tree, plugin, key).into_iter().chain([plugin.join_path(default_file)]);
            files.filter(|file| file.ends_with(".json")).collect()
        };
        for file in list_json_files("hooks", "hooks/hooks.json") {
            JsonDocument::open_with_syntax(tree, SYNTAX, &file, diagnostics, |document, root, diagnostics| {
                check_hook_file(tree, plugin, document, root, diagnostics);
            });
        }
        for file in list_json_files("mcpServers", ".mcp.json") {
            JsonDocument::open(tree, &CLAUDE, &file, diagnostics, check_servers);
        }
    }
}

fn check_hook_file(
    tree: &LintTree<'_>,
    plugin: &AgentDirectory,
    document: &JsonDocument<'_>,
    root: &Object<'_>,
    diagnostics: &mut Diagnostics,
) {
    let violation_count = diagnostics.violations.len();
    hooks::check_hooks(tree, plugin, document, root, diagnostics);
    let is_empty = get_field(root, "hooks").or(get_field(root, "modules")).is_none();
    if is_empty && diagnostics.violations.len() == violation_count {
        document.add_violation(diagnostics, &HOOK_SHAPE, root, "`hooks` is missing, so Claude Code rejects the file");
    }
}

/// Returns null for a file that is missing or invalid, which the settings check reports.
fn read_json(tree: &LintTree<'_>, file: &str) -> serde_json::Value {
    tree.project.read(file).and_then(|bytes| json::parse(&bytes)).unwrap_or_default()
}

fn is_inside_tree(path: &str) -> bool {
    !path.starts_with("..") && !path::is_absolute(path)
}
