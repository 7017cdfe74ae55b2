//! Checks Codex subagents: the TOML files in its `agents` directory and the `[agents.NAME]` tables of its config.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::diagnostics::Diagnostics;
use super::rules::{AGENT_DESCRIPTION, AGENT_FRONTMATTER, AGENT_MODEL};
use super::subagents::{MODEL_ALIASES, check_description, check_model};
use super::tree::{AgentDirectory, LintTree};
use crate::error::Error;
use crate::formats::json;
use crate::report::Finding;
use crate::util::{path, text};

/// Checks the subagents in `agent_dir` and returns the names of those that Codex loads.
pub(super) fn check_roles(
    tree: &LintTree<'_>,
    agent_dir: &AgentDirectory,
    diagnostics: &mut Diagnostics,
) -> BTreeSet<String> {
    let config_file = agent_dir.join_path("config.toml");
    // Parse errors in the config are reported by the settings check.
    let config = tree.project.read_text(&config_file).ok().and_then(|text| json::from_toml(&text).ok());
    let tables = config.as_ref().and_then(|config| config.get("agents")?.as_object()).into_iter().flatten();
    let (mut names, mut declared_files) = (BTreeSet::new(), BTreeSet::new());
    for (name, table) in tables.filter(|(_, table)| table.is_object()) {
        let file = get_string_field(table, "config_file").map(|file| agent_dir.join_path(file));
        declared_files.extend(file.clone());
        let role = match &file {
            // A path outside the project exists only on its author's machine.
            Some(file) if path::is_absolute(file) || file.contains('~') => continue,
            Some(file) if !tree.path_exists(file) => {
                let message = format!("Codex drops `{name}`, since `{file}` does not exist");
                diagnostics.add_violation(&AGENT_FRONTMATTER, &config_file, None, message).suppress_if_ignored(file);
                continue;
            }
            Some(file) => read_role(tree, file, diagnostics),
            None => Some(Value::Null),
        };
        let Some(role) = role else { continue };
        let name = get_string_field(&role, "name").unwrap_or(name);
        let description = get_string_field(&role, "description").or(get_string_field(table, "description"));
        validate_role(
            tree,
            file.as_ref().unwrap_or(&config_file),
            name,
            (description, get_string_field(&role, "model")),
            diagnostics,
        );
        names.insert(name.to_owned());
    }
    let mut files_by_name = BTreeMap::new();
    let files = tree.list_files(&agent_dir.join_path("agents"), true);
    for file in files.iter().filter(|file| file.ends_with(".toml") && !declared_files.contains(*file)) {
        let Some(role) = read_role(tree, file, diagnostics) else { continue };
        let (Some(name), Some(_)) =
            (get_string_field(&role, "name"), get_string_field(&role, "developer_instructions"))
        else {
            diagnostics.add_violation(
                &AGENT_FRONTMATTER,
                file,
                None,
                "Codex needs both `name` and `developer_instructions`",
            );
            continue;
        };
        if let Some(first) = files_by_name.insert(name.to_owned(), file) {
            let message = format!("`{first}` is named `{name}` too, and only one is loaded");
            diagnostics.add_violation(&AGENT_FRONTMATTER, file, None, message);
        }
        validate_role(
            tree,
            file,
            name,
            (get_string_field(&role, "description"), get_string_field(&role, "model")),
            diagnostics,
        );
    }
    names.extend(files_by_name.into_keys());
    names
}

fn read_role(tree: &LintTree<'_>, file: &str, diagnostics: &mut Diagnostics) -> Option<Value> {
    let bytes = tree.read(file, &AGENT_FRONTMATTER, diagnostics)?;
    diagnostics.mark_checked(&[&AGENT_FRONTMATTER]);
    let report_error =
        |error: Error| _ = diagnostics.add_violation(&AGENT_FRONTMATTER, file, error.line, error.message);
    json::from_toml(&text::decode_bytes(&bytes)).map_err(report_error).ok()
}

fn validate_role(
    tree: &LintTree<'_>,
    file: &str,
    name: &str,
    (description, model): (Option<&str>, Option<&str>),
    diagnostics: &mut Diagnostics,
) {
    let finding = |message| Finding::with_location(file, None, format!("`{name}`: {message}"));
    diagnostics.record_check(&AGENT_DESCRIPTION, check_description(tree, description).map(finding));
    // A Claude model alias in `lint.agents.models` applies to the Claude Code subagent of that name.
    let expected_model = tree.config.agents.models.get(name).filter(|model| !MODEL_ALIASES.contains(&model.as_str()));
    diagnostics.record_check(&AGENT_MODEL, check_model(model, expected_model, false).map(finding));
}

fn get_string_field<'v>(table: &'v Value, key: &str) -> Option<&'v str> {
    table.get(key)?.as_str().map(str::trim).filter(|text| !text.is_empty())
}
