//! Finds proofs and formatters that can never run, or whose placeholders cannot be expanded.

use crate::config::edits::Formatter;
use crate::config::stop::Proof;
use crate::config::{self, Config};
use crate::enforcement::stop::expansion::CommandTemplate;
use crate::formats::yaml::{self, PathSegment};
use crate::host::git;
use crate::host::project::Project;
use crate::report::{CheckResult, Finding};
use crate::util::glob::Glob;
use crate::util::path;

/// Checks the proofs and the formatters of `config`, whose source is `config_text`.
pub(super) fn check_proofs(project: Project<'_>, config: &Config, config_text: &str) -> Vec<CheckResult> {
    let formatters: Vec<_> = config.edits.fix.iter().map(Formatter::to_proof).collect();
    let lists = [("proof", ["stop", "proof"], &config.stop.proof), ("formatter", ["edits", "fix"], &formatters)];
    lists.into_iter().filter_map(|(noun, keys, proofs)| check_list(project, config_text, noun, keys, proofs)).collect()
}

/// Checks the list at the keys `section` and `list`. Returns `None` if it is empty.
fn check_list(
    project: Project<'_>,
    config_text: &str,
    noun: &str,
    [section, list]: [&str; 2],
    proofs: &[Proof],
) -> Option<CheckResult> {
    if proofs.is_empty() {
        return None;
    }
    let files = git::list_files(project).unwrap_or_default();
    let mut findings = Vec::new();
    for (index, proof) in proofs.iter().enumerate() {
        let mut add_finding = |key: &str, problem: &str| {
            let key_path: [PathSegment; 4] = [section.into(), list.into(), index.into(), key.into()];
            let message = format!("{noun} `{}`: {problem}", proof.name);
            findings.push(Finding::with_location(
                config::location::get_config_name(project),
                yaml::find_line(config_text, &key_path),
                message,
            ));
        };
        // Git lists a submodule as one entry, and omits an ignored nested repository.
        let is_in_nested_repository = |pattern: &Glob| {
            let mut directories = path::ancestors(pattern.as_str().trim_start_matches("./"));
            directories.any(|directory| project.host.stat(&project.path(&format!("{directory}/.git"))).is_some())
        };
        let is_in_submodule = || {
            files.iter().filter(|file| project.is_directory(file)).any(|directory| {
                let inner_files = project.host.walk(&project.path(directory)).unwrap_or_default();
                inner_files.iter().any(|file| proof.covers_file(&path::join(directory, file)))
            })
        };
        if !files.iter().any(|file| proof.covers_file(file))
            && !proof.paths.iter().any(is_in_nested_repository)
            && !is_in_submodule()
        {
            add_finding("paths", "no file matches its `paths`, so it never runs; correct `paths` or `exclude`");
        }
        if !proof.runs_command() && !proof.changed.iter().any(|pattern| can_match_file(project, &files, pattern)) {
            let problem = "no file or directory outside `.gitignore` matches its `changed`; correct or create it";
            add_finding("changed", problem);
        }
        let template = CommandTemplate::parse(&proof.command);
        template.errors.iter().for_each(|error| add_finding("command", error));
        if template.list_runners(project).contains(&None) {
            add_finding("command", "the runner for `{affected}` is unknown; name it, as in `{affected:pytest}`");
        }
    }
    Some(CheckResult::fail_on_findings(format!("{noun}s"), findings))
}

/// Whether `pattern` matches one of `files`, or is for new files in a directory that exists and is not ignored.
fn can_match_file(project: Project<'_>, files: &[String], pattern: &Glob) -> bool {
    let directory = pattern.base_directory().trim_start_matches("./");
    let has_wildcard = pattern.as_str().contains(['*', '?', '[', '{']);
    let is_in_directory = |file: &String| path::strip_directory_prefix(directory, file).is_some();
    let is_empty = || project.host.list(&project.path(directory)).is_ok_and(|entries| entries.is_empty());
    files.iter().any(|file| pattern.matches(file))
        || (has_wildcard && (directory.is_empty() || files.iter().any(is_in_directory) || is_empty()))
}
