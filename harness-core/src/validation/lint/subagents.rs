//! Checks subagents: Markdown files in an `agents` directory.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::diagnostics::Diagnostics;
use super::dialects::{CLAUDE, CLAUDE_TOOLS, CODEX, LoaderOptions};
use super::header::ParsedFrontmatter;
use super::rules::{
    AGENT_DESCRIPTION, AGENT_FRONTMATTER, AGENT_MEMORY, AGENT_MODEL, AGENT_REQUIRED, AGENT_STRAY, AGENT_TOOLS,
};
use super::tree::{AgentDirectory, ConfigScope, LintTree};
use crate::effects::is_word_in;
use crate::report::Finding;
use crate::util::{path, text};

pub(super) const MODEL_ALIASES: [&str; 4] = ["haiku", "sonnet", "opus", "inherit"];

pub(super) fn check_subagents(tree: &LintTree<'_>, diagnostics: &mut Diagnostics) {
    let mut loaded_names = BTreeSet::new();
    for agent_dir in tree.list_all_directories() {
        if agent_dir.dialect.is_same_agent(&CODEX) {
            loaded_names.extend(super::roles::check_roles(tree, agent_dir, diagnostics));
        }
        let Some(mut options) = agent_dir.dialect.subagents else { continue };
        // A plugin's subagent defaults to its file name.
        options.needs_name &= agent_dir.scope != ConfigScope::Plugin;
        let mut files_by_name = BTreeMap::new();
        for file in super::plugins::list_component_files(tree, agent_dir, "agents", options.searches_subdirectories) {
            let Some(name) = check_file(tree, agent_dir, options, &file, diagnostics) else { continue };
            if let Some(first) = files_by_name.insert(name.clone(), file.clone()).filter(|_| options.needs_name) {
                diagnostics.add_violation(
                    &AGENT_FRONTMATTER,
                    &file,
                    None,
                    format!("`{first}` is named `{name}` too, and only one is loaded"),
                );
            }
        }
        loaded_names.extend(files_by_name.into_keys());
    }
    let required_names: BTreeSet<_> =
        tree.config.agents.required.iter().chain(tree.config.agents.models.keys()).collect();
    for name in required_names {
        diagnostics.record_check(
            &AGENT_REQUIRED,
            (!loaded_names.contains(name)).then(|| Finding::new(format!("no subagent `{name}` is loaded"))),
        );
    }
}

/// Checks `file` and returns the name under which the subagent is loaded.
fn check_file(
    tree: &LintTree<'_>,
    agent_dir: &AgentDirectory,
    options: LoaderOptions,
    file: &str,
    diagnostics: &mut Diagnostics,
) -> Option<String> {
    let agent = agent_dir.dialect.name;
    let stem = path::file_name(file).trim_end_matches(".md").trim_end_matches(".agent");
    let bytes = tree.read(file, &AGENT_FRONTMATTER, diagnostics)?;
    let text = text::decode_bytes(&bytes);
    diagnostics.mark_checked(&[&AGENT_STRAY]);
    if stem.starts_with('_') || !text.trim_start().starts_with("---") {
        // Uppercase names such as `README.md` are documentation.
        if !stem.starts_with('_') && stem.contains(char::is_lowercase) {
            diagnostics.add_violation(&AGENT_STRAY, file, None, "there is no frontmatter");
        }
        return None;
    }
    diagnostics.mark_checked(&[&AGENT_FRONTMATTER]);
    let frontmatter =
        ParsedFrontmatter::read((file, &bytes, &text), &[(agent, options)], &AGENT_FRONTMATTER, diagnostics)?;
    let Some(name) = frontmatter.get_text("name").or_else(|| (!options.needs_name).then(|| stem.into())) else {
        diagnostics.add_violation(&AGENT_FRONTMATTER, file, 1, format!("{agent} drops a subagent with no `name`"));
        return None;
    };
    let finding = |key: &str, message: String| Finding::with_location(file, frontmatter.get_line_number(key), message);
    let description = frontmatter.get_text("description");
    let is_mistyped = frontmatter.get("description").is_some_and(|value| value.is_array() || value.is_object());
    if description.is_none()
        && !is_mistyped
        && agent_dir.scope == ConfigScope::Plugin
        && tree.config.agents.min_description.is_none()
    {
        diagnostics.add_violation(&AGENT_STRAY, file, 1, "it is loaded, but has no description to be chosen by");
    } else {
        let violation = check_description(tree, description.as_deref());
        diagnostics.record_check(&AGENT_DESCRIPTION, violation.map(|message| finding("description", message)));
    }
    let is_claude = agent_dir.dialect.is_same_agent(&CLAUDE);
    let wrong_model =
        check_model(frontmatter.get_text("model").as_deref(), tree.config.agents.models.get(&name), is_claude);
    diagnostics.record_check(&AGENT_MODEL, wrong_model.map(|message| finding("model", message)));
    // Copilot installs the same plugins, and its `*.agent.md` profiles have its own tool names.
    if is_claude && !(agent_dir.scope == ConfigScope::Plugin && file.ends_with(".agent.md")) {
        let violations = ["tools", "disallowedTools"]
            .into_iter()
            .flat_map(|key| check_tools(frontmatter.get(key)).into_iter().map(move |message| (key, message)));
        diagnostics.record_check(&AGENT_TOOLS, violations.map(|(key, message)| finding(key, message)));
    }
    if is_claude && tree.config.agents.require_memory && agent_dir.scope != ConfigScope::Plugin {
        let directory = match frontmatter.get_text("memory").as_deref() {
            Some("user") if agent_dir.scope == ConfigScope::Project => "~/.claude/agent-memory".into(),
            Some("local") => agent_dir.join_path("agent-memory-local"),
            _ => agent_dir.join_path("agent-memory"),
        };
        let memory = format!("{directory}/{name}/MEMORY.md");
        diagnostics.record_check(
            &AGENT_MEMORY,
            (!tree.project.is_file(&memory)).then(|| finding("memory", format!("`{memory}` is missing"))),
        );
    }
    Some(name)
}

pub(super) fn check_description(tree: &LintTree<'_>, description: Option<&str>) -> Option<String> {
    let min_length = tree.config.agents.min_description.unwrap_or(1);
    match description.map_or(0, |description| description.chars().count()) {
        0 => Some("`description` is missing or is not text".into()),
        length => {
            (length < min_length).then(|| format!("the description has {length} characters, fewer than {min_length}"))
        }
    }
}

pub(super) fn check_model(model: Option<&str>, expected: Option<&String>, is_claude: bool) -> Option<String> {
    let Some(model) = model.map(str::to_lowercase) else {
        return expected.map(|expected| format!("it runs on the session's model, not on `{expected}`"));
    };
    if let Some(expected) = expected {
        let expected_lowercase = expected.to_lowercase();
        let is_pinned = model == expected_lowercase
            || model.split(|c: char| !c.is_alphanumeric()).any(|word| word == expected_lowercase);
        return (!is_pinned).then(|| format!("it runs on `{model}`, not on `{expected}`"));
    }
    // A gateway may serve any model name, so only a name at edit distance 1 from an alias is reported as a typo.
    let suggestion = MODEL_ALIASES
        .iter()
        .find(|alias| is_claude && strsim::osa_distance(alias, text::truncate_chars(&model, 20)) == 1)?;
    Some(format!("`{model}` is not a model (did you mean `{suggestion}`?)"))
}

/// `tools` is a list, or a string of names separated by commas or spaces, each with an optional `(pattern)`.
fn check_tools(tools: Option<&Value>) -> Vec<String> {
    let tool_list = match tools {
        Some(Value::String(names)) => names.clone(),
        Some(Value::Array(names)) => names.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(","),
        Some(_) => return vec!["the tools are not a list of names".into()],
        None => return Vec::new(),
    };
    let names = text::strip_parenthesized(&tool_list);
    let unknown = names
        .split([',', ' ', '\n'])
        .filter(|name| !["", "*"].contains(name) && !name.starts_with("mcp__") && !is_word_in(name, CLAUDE_TOOLS));
    let describe = |name: &str| {
        let nearest = text::find_closest_match(name, CLAUDE_TOOLS.iter().copied());
        let suggestion = nearest.filter(|tool| {
            strsim::osa_distance(&tool.to_lowercase(), &text::truncate_chars(name, 40).to_lowercase()) <= 2
        });
        format!(
            "`{name}` is not a tool{}",
            suggestion.map(|tool| format!(" (did you mean `{tool}`?)")).unwrap_or_default()
        )
    };
    unknown.map(describe).collect()
}
