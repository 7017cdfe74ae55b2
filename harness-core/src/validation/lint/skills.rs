//! Checks skills: directories that contain a `SKILL.md`.

use std::collections::BTreeSet;

use super::diagnostics::Diagnostics;
use super::dialects::{CLAUDE, CODEX, LoaderOptions};
use super::header::{AgentLoader, ParsedFrontmatter};
use super::rules::{
    SKILL_BODY, SKILL_DESCRIPTION, SKILL_FILE, SKILL_FRONTMATTER, SKILL_LINK, SKILL_LOCATION, SKILL_NAME,
    SKILL_REQUIRED, SKILL_TRIGGER,
};
use super::tree::{AgentDirectory, LintTree};
use super::{plugins, skill_links};
use crate::formats::{markdown, yaml};
use crate::host::{Entry, FileKind};
use crate::report::Finding;
use crate::util::{path, text};

pub(super) const SKILL_FILE_NAME: &str = "SKILL.md";
const NAME_LIMIT: usize = 64;
const DESCRIPTION_LIMIT: usize = 1024;
/// The minimum number of skills per thread that justifies the cost of spawning it.
const SKILLS_PER_THREAD: usize = 64;

pub(super) fn check_skills(tree: &LintTree<'_>, diagnostics: &mut Diagnostics) {
    let (mut names, mut seen) = (BTreeSet::new(), BTreeSet::new());
    let mut check = |directory: &str, loaders: &[AgentLoader]| {
        if seen.insert(resolve_path(tree, directory)) {
            names.extend(check_skills_directory(tree, directory, loaders, diagnostics));
        }
    };
    find_skill_directories(tree).iter().for_each(|(directory, loaders)| check(directory, loaders));
    for plugin in &tree.get_plugin_index().plugins {
        let default = plugin.join_path("skills");
        check(&default, &[(CLAUDE.name, CLAUDE.skills)]);
        let declared = plugins::list_declared_paths(tree, plugin, "skills");
        // A path that is itself a skill has no entries to check, and the plugin's root has other directories too.
        let is_container = |directory: &&String| {
            **directory != plugin.directory && !tree.path_exists(&path::join(directory, SKILL_FILE_NAME))
        };
        let is_outside_default = |directory: &&String| path::strip_directory_prefix(&default, directory).is_none();
        for directory in declared.iter().filter(is_outside_default).filter(is_container) {
            check(directory, &[(CLAUDE.name, CLAUDE.skills)]);
        }
    }
    // A root `skills` directory may be a collection that is published for installation elsewhere.
    let is_skill = |entry: &Entry| tree.project.is_file(&format!("skills/{}/{SKILL_FILE_NAME}", entry.name));
    if tree.list_directory("skills").iter().any(is_skill) {
        check("skills", &[(CODEX.name, LoaderOptions { accepts_bom: true, ..CODEX.skills })]);
    }
    for name in &tree.config.skills.required {
        diagnostics.record_check(
            &SKILL_REQUIRED,
            (!names.contains(name)).then(|| Finding::new(format!("there is no skill `{name}`"))),
        );
    }
}

fn resolve_path(tree: &LintTree<'_>, name: &str) -> String {
    tree.project.host.resolve(&tree.project.path(name))
}

/// Checks each entry of `directory`, and returns the names of the skills.
fn check_skills_directory(
    tree: &LintTree<'_>,
    directory: &str,
    loaders: &[AgentLoader],
    diagnostics: &mut Diagnostics,
) -> Vec<String> {
    let entries = tree.list_directory(directory);
    let workers = (entries.len() / SKILLS_PER_THREAD).clamp(1, 4);
    let checked = tree.project.host.map_parallel(&entries, workers, |entry| {
        let (skill, mut diagnostics) = (path::join(directory, &entry.name), Diagnostics::default());
        let mut names = Vec::new();
        match entry.kind {
            FileKind::Folder => names = check_directory(tree, &skill, loaders, &mut diagnostics),
            FileKind::Link => _ = diagnostics.add_violation(&SKILL_FILE, &skill, None, "this symlink is broken"),
            _ => check_loose_file(tree, &skill, &mut diagnostics),
        }
        (names, diagnostics)
    });
    let (names, parts): (Vec<_>, Vec<_>) = checked.into_iter().unzip();
    diagnostics.merge(parts.into_iter().collect());
    names.concat()
}

/// Returns each agent's skills directory with the agents that load it.
fn find_skill_directories(tree: &LintTree<'_>) -> Vec<(String, Vec<AgentLoader>)> {
    let get_loader = |agent_dir: &AgentDirectory| (agent_dir.dialect.name, agent_dir.dialect.skills);
    // Every agent except Claude Code reads `.agents/skills`. Copilot counts as in use only if `.github/hooks` exists.
    let in_use = tree.agent_directories.iter().filter(|agent_dir| {
        !agent_dir.dialect.is_same_agent(&CLAUDE)
            && (agent_dir.directory != ".github" || tree.path_exists(".github/hooks"))
    });
    let shared = (".agents/skills".into(), in_use.map(get_loader).chain([(CODEX.name, CODEX.skills)]).collect());
    let own =
        tree.agent_directories.iter().map(|agent_dir| (agent_dir.join_path("skills"), vec![get_loader(agent_dir)]));
    own.chain([shared]).collect()
}

/// Checks the skill in `directory`, or the skills nested under it, and returns their names.
fn check_directory(
    tree: &LintTree<'_>,
    directory: &str,
    loaders: &[AgentLoader],
    diagnostics: &mut Diagnostics,
) -> Vec<String> {
    if check_skill(tree, directory, loaders, diagnostics) {
        return vec![path::file_name(directory).into()];
    }
    let mut names = Vec::new();
    for file in tree
        .list_files(directory, true)
        .iter()
        .filter(|file| path::file_name(file).eq_ignore_ascii_case(SKILL_FILE_NAME))
    {
        let skill = path::parent(file).unwrap_or("");
        if path::file_name(file) != SKILL_FILE_NAME {
            diagnostics.add_violation(
                &SKILL_FILE,
                file,
                None,
                "on a case-sensitive file system, a file with this name is not loaded",
            );
        } else if let Some((agent, _)) = loaders
            .iter()
            .find(|(_, options)| !options.searches_subdirectories)
            .filter(|_| !tree.is_listed_by_plugin(skill))
        {
            diagnostics.add_violation(
                &SKILL_LOCATION,
                file,
                None,
                format!("{agent} does not search nested directories, so the skill is not loaded"),
            );
        } else if check_skill(tree, skill, loaders, diagnostics) {
            names.push(path::file_name(skill).into());
        }
    }
    names
}

fn check_loose_file(tree: &LintTree<'_>, file: &str, diagnostics: &mut Diagnostics) {
    let is_skill = |text: String| {
        markdown::split_frontmatter(&text).is_some_and(|frontmatter| frontmatter.yaml.contains("description:"))
    };
    if file.ends_with(".md")
        && path::file_name(file) != SKILL_FILE_NAME
        && tree.project.read_text(file).is_ok_and(is_skill)
    {
        diagnostics.add_violation(
            &SKILL_LOCATION,
            file,
            None,
            "a skill that has no directory of its own is not loaded",
        );
    }
}

/// Checks the skill in `directory`. Returns `false` if there is no `SKILL.md`.
fn check_skill(tree: &LintTree<'_>, directory: &str, loaders: &[AgentLoader], diagnostics: &mut Diagnostics) -> bool {
    let file = [directory, SKILL_FILE_NAME].join("/");
    let Some(bytes) = tree.read(&file, &SKILL_FRONTMATTER, diagnostics) else { return tree.path_exists(&file) };
    let text = text::decode_bytes(&bytes);
    diagnostics.mark_checked(&[&SKILL_FILE, &SKILL_LOCATION, &SKILL_FRONTMATTER, &SKILL_LINK]);
    skill_links::check_references(tree, directory, &file, &text, diagnostics);
    let Some(frontmatter) = ParsedFrontmatter::read((&file, &bytes, &text), loaders, &SKILL_FRONTMATTER, diagnostics)
    else {
        return true;
    };
    diagnostics.mark_checked(&[&SKILL_NAME, &SKILL_DESCRIPTION, &SKILL_BODY]);
    let only_claude = loaders.iter().all(|(agent, _)| *agent == CLAUDE.name);
    let expected_name = path::file_name(directory);
    match (frontmatter.get_text("name"), loaders.iter().find(|(_, options)| options.needs_name)) {
        (name, _) if name.as_deref().unwrap_or(expected_name).chars().count() > NAME_LIMIT => {
            let message = format!("the name has over {NAME_LIMIT} characters, so Codex and Copilot CLI drop the skill");
            diagnostics.add_violation(&SKILL_NAME, &file, frontmatter.get_line_number("name"), message);
        }
        // `plugin:skill` gives the skill in other agents the name that Claude Code gives it in a plugin.
        (Some(name), _)
            if name != expected_name && name.split_once(':').is_none_or(|(_, name)| name != expected_name) =>
        {
            let message = format!("it is named `{name}` in the directory `{expected_name}`");
            diagnostics.add_violation(&SKILL_NAME, &file, frontmatter.get_line_number("name"), message);
        }
        (None, Some((agent, _))) => {
            diagnostics.add_violation(&SKILL_NAME, &file, 1, format!("{agent} drops a skill with no `name`"));
        }
        _ => {}
    }
    let is_manual_only = only_claude
        && frontmatter.get_text("disable-model-invocation").as_deref().and_then(yaml::parse_bool) == Some(true);
    check_description(tree, &file, &frontmatter, is_manual_only, diagnostics);
    let min_lines = tree.config.skills.min_body_lines.unwrap_or(1);
    let line_count = frontmatter.body.lines().filter(|line| !line.trim().is_empty()).take(min_lines).count();
    if line_count < min_lines {
        diagnostics.add_violation(
            &SKILL_BODY,
            &file,
            None,
            format!("the body has {} of text, fewer than {min_lines}", text::format_count(line_count, "line")),
        );
    }
    true
}

fn check_description(
    tree: &LintTree<'_>,
    file: &str,
    frontmatter: &ParsedFrontmatter<'_>,
    is_manual_only: bool,
    diagnostics: &mut Diagnostics,
) {
    let description = frontmatter.get_text("description").unwrap_or_default();
    let violation = match description.chars().count() {
        0 if is_manual_only => None,
        0 => Some("`description` is missing or is not text, so the agent cannot tell when the skill applies".into()),
        length if length > DESCRIPTION_LIMIT => Some(format!(
            "the description has {length} characters; above {DESCRIPTION_LIMIT}, Copilot CLI drops the skill"
        )),
        _ => None,
    };
    if let Some(message) = violation {
        diagnostics.add_violation(&SKILL_DESCRIPTION, file, frontmatter.get_line_number("description"), message);
    }
    if let Some(prefix) = &tree.config.skills.description_prefix {
        let has_prefix = text::collapse_whitespace(&description).to_lowercase().starts_with(&prefix.to_lowercase());
        let finding = || {
            Finding::with_location(
                file,
                frontmatter.get_line_number("description"),
                format!("the description does not start with `{prefix}`"),
            )
        };
        diagnostics.record_check(&SKILL_TRIGGER, (!has_prefix).then(finding));
    }
}
