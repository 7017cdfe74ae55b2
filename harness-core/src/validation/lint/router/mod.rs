//! The instruction files that an agent reads first.

mod nested;
mod references;
mod size;
mod tasks;

use std::collections::BTreeSet;

use super::diagnostics::Diagnostics;
use super::dialects::{self, CLAUDE};
use super::rules::{ROUTER_EXISTS, ROUTER_FORBIDDEN, ROUTER_LINES, ROUTER_LONG, ROUTER_SECTION, ROUTER_SIZE};
use super::tree::LintTree;
use crate::formats::markdown;
use crate::formats::markdown::LineIndex;
use crate::report::Finding;
use crate::util::{path, text};

/// The instruction files in the project root.
pub const ROUTERS: [&str; 3] = ["CLAUDE.md", "AGENTS.md", "GEMINI.md"];
/// The file that Codex reads instead of the `AGENTS.md` in the same directory.
const OVERRIDE_ROUTER: &str = "AGENTS.override.md";
const ADVISED_LINES: usize = 200;

pub(super) fn check_routers(tree: &LintTree<'_>, diagnostics: &mut Diagnostics) {
    let configured_file = tree.config.router.file.as_deref().map(path::normalize);
    let router_dirs = tree.agent_directories.iter().filter(|agent_dir| !agent_dir.dialect.router.0.is_empty());
    let mut files: Vec<String> = configured_file.iter().cloned().chain(ROUTERS.map(String::from)).collect();
    files.extend(router_dirs.map(|agent_dir| agent_dir.join_path(agent_dir.dialect.router.0)));
    files.push(OVERRIDE_ROUTER.into());
    files.retain(|file| tree.project.is_file(file));
    let missing = match &configured_file {
        Some(file) => (!files.contains(file)).then(|| Finding::with_location(file, None, "the router is missing")),
        None => files.is_empty().then(|| Finding::new(format!("there is none of {}", ROUTERS.join(", ")))),
    };
    diagnostics.record_check(&ROUTER_EXISTS, missing);

    let mut references = references::ReferenceChecker::new(tree);
    let mut checked_paths = BTreeSet::new();
    let mut nested_files = nested::find_nested_routers(tree, diagnostics);
    nested_files.retain(|nested| files.iter().all(|file| file != nested));
    for file in files.iter().map(String::as_str).chain(nested_files.iter().copied()) {
        let Some(bytes) = tree.read(file, &ROUTER_SIZE, diagnostics) else { continue };
        let text = text::decode_bytes(&bytes);
        let text = text::replace_bare_cr(&text);
        let is_nested = nested_files.contains(file);
        size::check_size(tree, file, is_nested, &bytes, diagnostics);
        nested::check_override(tree, file, diagnostics);
        // One router is often a symlink to another.
        let is_new = checked_paths.insert(tree.project.host.resolve(&tree.project.path(file)));
        if is_nested && !is_new {
            continue;
        }
        let headings = references.check_router(file, &text, diagnostics);
        if is_new && !is_nested && configured_file.as_ref().is_none_or(|configured_file| configured_file == file) {
            check_limits(tree, file, &text, &headings, diagnostics);
        }
    }
}

/// Describes the line or byte limit that a router `file` with the content `text` exceeds, if any.
pub fn check_router_limits(config: &crate::config::lint::Lint, file: &str, text: &str) -> Option<String> {
    let is_limited = config.router.file.as_ref().is_none_or(|configured_file| configured_file == file);
    let (line_count, max_lines) =
        (text.lines().count(), config.router.max_lines.filter(|_| is_limited).unwrap_or(ADVISED_LINES));
    if line_count > max_lines {
        return Some(format!("{line_count} lines, exceeding its limit of {max_lines}"));
    }
    let dialect = dialects::ALL.iter().find(|dialect| dialect.router.0 == path::file_name(file))?;
    let max_bytes = dialect.router.1.filter(|max_bytes| text.len() > *max_bytes)?;
    Some(format!("{} bytes, exceeding {}'s limit of {max_bytes}", text.len(), dialect.name))
}

fn check_limits(tree: &LintTree<'_>, file: &str, text: &str, headings: &[String], diagnostics: &mut Diagnostics) {
    let limits = &tree.config.router;
    let advised = (path::file_name(file) == CLAUDE.router.0).then_some((&ROUTER_LONG, ADVISED_LINES));
    if let Some((rule, max_lines)) = limits.max_lines.map(|max_lines| (&ROUTER_LINES, max_lines)).or(advised) {
        let line_count = text.lines().count();
        diagnostics.record_check(
            rule,
            (line_count > max_lines)
                .then(|| Finding::with_location(file, None, format!("it has {line_count} lines, over {max_lines}"))),
        );
    }
    for section in &limits.required_sections {
        let expected_words = normalize_heading(section);
        let has_section = headings.iter().any(|heading| normalize_heading(heading).starts_with(&expected_words));
        let message = format!("no heading starts with `{}`", section.trim_start_matches(['#', ' ']));
        diagnostics.record_check(&ROUTER_SECTION, (!has_section).then(|| Finding::with_location(file, None, message)));
    }
    let lines = LineIndex::new(text);
    for forbidden in &limits.forbidden {
        let build_finding = |(offset, _)| {
            Finding::with_location(file, lines.line_number(offset), format!("`{forbidden}` is forbidden"))
        };
        diagnostics.record_check(&ROUTER_FORBIDDEN, text.match_indices(forbidden.as_str()).map(build_finding));
    }
}

/// Splits `heading` into lowercase words, without emphasis, symbols and numbering.
fn normalize_heading(heading: &str) -> Vec<String> {
    let words = heading.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let all: Vec<String> = words.map(str::to_lowercase).collect();
    let numbering = all.iter().take_while(|word| word.chars().all(char::is_numeric)).count();
    if numbering == all.len() { all } else { all.into_iter().skip(numbering).collect() }
}

fn extract_headings(text: &str) -> impl Iterator<Item = String> {
    markdown::parse_headings(text).into_iter().map(|heading| heading.text.to_owned())
}
