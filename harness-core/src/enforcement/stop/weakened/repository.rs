//! Applies the analysis to a git repository, with a number of git processes that does not depend on the file count.

use std::collections::{BTreeSet, HashSet};

use super::language::LANGUAGES;
use super::{FileChange, Weakening, find_weakenings, is_relevant_path};
use crate::error::{Error, Optional, Result};
use crate::host::git::Git;
use crate::host::project::Project;
use crate::host::{Command, Exit};
use crate::report::{CheckResult, Finding};
use crate::util::text;

impl From<Weakening> for Finding {
    fn from(weakening: Weakening) -> Self {
        Self::with_location(weakening.path, weakening.line, weakening.message)
    }
}

/// Returns those of `symbols` that occur in the source files of `project`. If git cannot search, returns all of them,
/// so that no finding is dropped.
pub(super) fn find_project_symbols(project: Project<'_>, symbols: &BTreeSet<&str>) -> HashSet<String> {
    let extensions = LANGUAGES.iter().flat_map(|language| language.extensions.split(' '));
    let pathspecs: Vec<String> = extensions.map(|extension| format!("*.{extension}")).collect();
    let flags = ["grep", "--untracked", "--no-color", "--no-line-number", "--no-column", "-howIF", "-f", "-", "--"];
    let arguments: Vec<&str> = flags.into_iter().chain(pathspecs.iter().map(String::as_str)).collect();
    let stdin = symbols.iter().flat_map(|symbol| [symbol, "\n"]).collect::<String>().into_bytes();
    let output =
        Git::discover(project).map(|git| project.host.run(&Command { stdin, ..git.build_command(&arguments) }));
    // Exit code 1 means that nothing matched.
    match output.filter(|output| matches!(output.exit, Exit::Code(0 | 1))) {
        Some(output) => output.stdout.lines().map(String::from).collect(),
        None => symbols.iter().map(|symbol| (*symbol).to_owned()).collect(),
    }
}

/// Compares the working tree of `project` with the merge base of `HEAD` and `reference`.
pub(crate) fn check_weakened_tests(project: Project<'_>, reference: &str) -> Result<CheckResult> {
    let git = Git::discover(project).ok_or_else(|| Error::input("`--since` needs a git repository"))?;
    let base = git.find_merge_base(reference)?;
    let records = git.list_names(&["diff-index", "--raw", "-z", "--relative", "--no-renames", &base, "--"])?;
    // Each path, and the id of its blob if it was a regular file at `base`.
    let mut files = std::collections::BTreeMap::new();
    for [summary, path] in records.as_chunks().0.iter().filter(|[_, path]| is_relevant_path(path)) {
        files.insert(path.as_str(), summary.split(' ').nth(2).filter(|_| summary.starts_with(":100")));
    }
    let untracked = git.list_names(&["ls-files", "-z", "--others", "--exclude-standard"])?;
    for path in untracked.iter().filter(|path| is_relevant_path(path)) {
        files.entry(path).or_default();
    }
    let mut old_texts = git.read_blobs(files.values().flatten().copied())?.into_iter();
    let mut versions = Vec::new();
    for (path, blob) in files {
        let content = if project.is_directory(path) { None } else { project.read(path).optional()? };
        let after = content.map(|bytes| text::decode_bytes(&bytes).into_owned());
        versions.push((path, blob.and_then(|_| old_texts.next()), after));
    }
    let changes: Vec<_> = versions
        .iter()
        .map(|(path, before, after)| FileChange { path, before: before.as_deref(), after: after.as_deref() })
        .collect();
    let mut weakenings = find_weakenings(&changes, &|symbols| find_project_symbols(project, symbols));
    // Weakenings that differ only in `identity` would print the same text.
    weakenings.dedup_by(|next, previous| {
        (&next.path, next.line, &next.message) == (&previous.path, previous.line, &previous.message)
    });
    Ok(CheckResult::fail_on_findings("weakened-tests", weakenings.into_iter().map(Finding::from).collect()))
}
