//! Detects an edit whose topic belongs in a consolidated file.

use crate::config::edits::RuleZero;
use crate::formats::markdown;
use crate::host::project::Project;
use crate::util::glob::Glob;
use crate::util::{path, text};

const MIN_FILE_CHARS: usize = 50;
const MAX_HEADINGS: usize = 10;
const MIN_KEYWORD_MATCHES: usize = 3;

/// Returns a warning that names the consolidated file sharing the most keywords with `edited`, if it shares at least
/// `MIN_KEYWORD_MATCHES`.
pub(crate) fn check_rule_zero(project: Project<'_>, section: &RuleZero, edited: &str) -> Option<String> {
    let patterns = section.consolidated_files.to_entries();
    let directory = path::parent(edited).filter(|_| !patterns.is_empty())?;
    let content = project.read_text(edited).ok().filter(|text| text.chars().nth(MIN_FILE_CHARS - 1).is_some())?;
    let content = content.to_lowercase();
    let mut best = (String::new(), Vec::new());
    for (pattern, keywords) in patterns {
        // A pattern that contains `/` may also be relative to the project root.
        let from_root = pattern.contains('/').then_some(project.root);
        for candidate in [directory].into_iter().chain(from_root).flat_map(|base| expand_glob(project, base, pattern)) {
            let is_literal_path = !pattern.contains(['*', '?']);
            let mut matched_keywords = collect_topic_keywords(project, &candidate, keywords, is_literal_path);
            matched_keywords.retain(|keyword| content.contains(keyword));
            if matched_keywords.len() > best.1.len() && path::file_name(&candidate) != path::file_name(edited) {
                best = (candidate, matched_keywords);
            }
        }
    }
    let (file, matched_keywords) =
        Some(best).filter(|(_, matched_keywords)| matched_keywords.len() >= MIN_KEYWORD_MATCHES)?;
    let (edited, file, matched_keywords) =
        (project.relative_path(edited), project.relative_path(&file), text::format_list(&matched_keywords, 4));
    Some(format!(
        "RULE ZERO: {edited} covers the subject of {file} ({matched_keywords}). If it belongs there, move it there."
    ))
}

fn expand_glob(project: Project<'_>, base: &str, pattern: &str) -> Vec<String> {
    let pattern = path::join(base, pattern);
    let (Some(directory), Ok(name_glob)) = (path::parent(&pattern), Glob::new(path::file_name(&pattern))) else {
        return Vec::new();
    };
    let entries = project.host.list(directory).unwrap_or_default();
    entries
        .iter()
        .filter(|entry| name_glob.matches(&entry.name))
        .map(|entry| path::join(directory, &entry.name))
        .collect()
}

/// Returns the headings of `file` and its `keywords`. Unless `is_literal_path`, only keywords that occur in it count.
fn collect_topic_keywords(project: Project<'_>, file: &str, keywords: &[String], is_literal_path: bool) -> Vec<String> {
    let Ok(content) = project.read_text(file).map(|content| content.to_lowercase()) else { return Vec::new() };
    let keywords =
        keywords.iter().map(|word| word.to_lowercase()).filter(|word| is_literal_path || content.contains(word));
    let headings =
        markdown::parse_headings(&content).into_iter().filter(|heading| heading.level <= 2).take(MAX_HEADINGS);
    let mut topics: Vec<String> = keywords.chain(headings.map(|heading| heading.text.into())).collect();
    topics.retain(|word| !word.is_empty());
    topics.sort();
    topics.dedup();
    topics
}
