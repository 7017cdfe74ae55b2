//! Finds the versions in the documents that a manifest declares.

use std::ops::Range;

use super::documents::SourceDocument;
use super::manifests::{self, DeclaredVersion, VersionKind};
use super::{Candidate, escape_pattern};
use crate::error::Result;
use crate::util::path;
use crate::validation::drift::files::ProjectFiles;

/// The most bytes between the name of a package and its version.
const MAX_GAP_BYTES: usize = 40;
/// The words that may stand between a name and its version.
const GAP_WORDS: &str = "at badge currently download git is least minimum of releases required requires rev \
    supported tag toolchain v version versions";
/// Words before a version that make it a point in the project's history, which must not change with the manifest.
const HISTORY_WORDS: &str =
    "added after before deprecated e.g fixed from introduced new prior removed since starting until upgraded";
/// Text in a line that shows that it states which toolchain the project needs.
const REQUIREMENT_WORDS: &str =
    "above badge higher language later least minimum msrv need newer requir runtime support version >= ≥";
/// Words that may precede a bare `version` when it means the package's own.
const OWN_VERSION_WORDS: [&str; 7] = ["", "badge", "current", "latest", "plugin", "project", "stable"];

pub(super) fn find_candidates(files: &ProjectFiles<'_>, documents: &[SourceDocument]) -> Result<Vec<Candidate>> {
    let versions = manifests::list_declared_versions(files)?;
    let mut candidates = Vec::new();
    for document in documents {
        // The manifest nearest to the document comes first.
        let mut versions: Vec<_> = versions.iter().collect();
        versions.sort_by_key(|version| {
            std::cmp::Reverse(contains_file(version, document).then_some(version.directory.len()))
        });
        for (line_index, line) in document.lines.iter().enumerate() {
            let line = line.to_ascii_lowercase();
            for range in find_version_ranges(&line) {
                let matched = versions
                    .iter()
                    .find_map(|version| Some((version, build_patterns(version, document, &line, &range)?)));
                candidates.extend(matched.map(|(version, patterns)| Candidate {
                    name: version.name.clone(),
                    fact: version.fact.clone(),
                    property: "value",
                    statement: document.build_statement(line_index, range.start),
                    patterns,
                }));
            }
        }
    }
    Ok(candidates)
}

fn contains_file(version: &DeclaredVersion, document: &SourceDocument) -> bool {
    version.directory.is_empty() || path::strip_directory_prefix(&version.directory, &document.file).is_some()
}

/// Whether the package in `directory` is a main part of the project, such as `frontend`, and not a test or a tool.
fn is_component(directory: &str) -> bool {
    !directory.starts_with('.')
        && !["test", "example", "sample", "demo", "bench", "doc", "script", "tool", "template"]
            .iter()
            .any(|word| directory.contains(word))
}

/// Returns the range of each run of digits and dots in `line`.
fn find_version_ranges(line: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut end = 0;
    while let Some(start) = line.get(end..).and_then(|rest| Some(end + rest.find(|c: char| c.is_ascii_digit())?)) {
        let run = line.get(start..).and_then(|rest| rest.split(|c: char| !c.is_ascii_digit() && c != '.').next());
        end = start + run.unwrap_or_default().trim_end_matches('.').len();
        ranges.push(start..end);
    }
    ranges
}

/// Returns the claim patterns for the text at `range` of the lowercase `line`, if it states `version`.
fn build_patterns(
    version: &DeclaredVersion,
    document: &SourceDocument,
    line: &str,
    range: &Range<usize>,
) -> Option<Vec<String>> {
    let (before, stated, after) = (line.get(..range.start)?, line.get(range.clone())?, line.get(range.end..)?);
    let is_short_form = stated.matches('.').count() == 1
        && version.value.strip_prefix(stated).is_some_and(|rest| rest.starts_with('.'));
    let is_exact = version.value == stated
        || (version.value.starts_with(stated)
            && line.get(range.start..)?.starts_with(&version.value.to_ascii_lowercase())
            && version.value.contains('-'));
    if !(is_exact || is_short_form) || (!version.value.contains('-') && after.starts_with(char::is_alphanumeric)) {
        return None;
    }
    let is_subject = version.directory == document.get_subject_directory();
    let named = version.keywords.iter().find_map(|keyword| find_keyword(before, keyword));
    let gap = named.and_then(|start| before.get(start..)).unwrap_or_default();
    let is_supported = match version.kind {
        // `Shop 2.0` names a generation of the product, and `shop = "2.0"` its current release.
        VersionKind::Package => is_exact || gap.contains(['=', '@']),
        kind => {
            let is_requirement = after.starts_with('+') || REQUIREMENT_WORDS.split(' ').any(|word| line.contains(word));
            document.is_introduction()
                && (is_subject || (document.get_subject_directory().is_empty() && is_component(&version.directory)))
                && (is_requirement || kind == VersionKind::Dependency)
        }
    };
    if !is_supported {
        return None;
    }
    let labelled = || {
        let start = find_keyword(before, "version")
            .filter(|_| version.kind == VersionKind::Package && is_subject && is_exact)?;
        let label = before
            .get(..start)?
            .rsplit(|c: char| !c.is_alphanumeric())
            .find(|word| !word.is_empty())
            .unwrap_or_default();
        // `version = "1.0.0"` and `"version": "1.0.0"` are usually examples of another file.
        let is_prose = !before.get(start..)?.contains(['"', '\'', '=']);
        (is_prose && (OWN_VERSION_WORDS.contains(&label) || version.keywords.iter().any(|name| name == label)))
            .then_some(start)
    };
    let start = named.or_else(labelled)?;
    let mut recent_words = before.get(..start)?.rsplit([' ', '(']).filter(|word| !word.is_empty()).take(3);
    if recent_words.any(|word| HISTORY_WORDS.split(' ').any(|known| known == word.trim_end_matches(['.', ',']))) {
        return None;
    }
    let group = match (version.value.contains('-'), version.value.contains('.')) {
        (true, _) => r"(\d[\w.-]*\w)",
        (false, true) => r"(\d+(?:\.\d+)+)",
        (false, false) => r"(\d+)",
    };
    let core = [&escape_pattern(before.get(start..)?), group].concat();
    let head = before.get(..start)?;
    let previous = head.trim_end_matches(|c: char| !c.is_alphanumeric()).trim_end_matches(char::is_alphabetic);
    let prefix = head.strip_prefix(previous).filter(|prefix| !prefix.is_empty()).map(escape_pattern);
    let suffix = ["+", " or ", " and "].into_iter().find(|suffix| after.starts_with(suffix)).map(escape_pattern);
    let patterns = [
        suffix.map(|suffix| format!("{core}{suffix}")),
        Some(core.clone()),
        prefix.map(|prefix| format!("{prefix}{core}")),
    ];
    Some(patterns.into_iter().flatten().collect())
}

/// Returns the offset of `keyword` in `before`, if only punctuation and [`GAP_WORDS`] follow it.
fn find_keyword(before: &str, keyword: &str) -> Option<usize> {
    let window_start = before.floor_char_boundary(before.len().saturating_sub(MAX_GAP_BYTES + keyword.len()));
    let start = window_start + before.get(window_start..)?.rfind(keyword)?;
    let (head, gap) = (before.get(..start)?, before.get(start + keyword.len()..)?);
    let mut words = gap.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_whole_name =
        !head.ends_with(|c: char| c.is_alphanumeric() || c == '-') && !gap.starts_with(char::is_alphanumeric);
    (is_whole_name
        && !gap.contains([',', ';'])
        && !gap.contains(". ")
        && words.all(|word| GAP_WORDS.split(' ').any(|known| known == word)))
    .then_some(start)
}
