//! Parses file locations and messages from a tool's output.

use super::sarif;
use crate::host::Output;
use crate::host::project::Project;
use crate::report::Finding;
use crate::util::redact::{redact_secret_values, redact_secrets};
use crate::util::{path, text};

const MAX_MESSAGE_LENGTH: usize = 1000;
const MAX_PATH_LENGTH: usize = 1024;

/// Parses the findings in the `output` of the command `line`, which was run on `files`.
///
/// Supports SARIF, `file:line: message` and similar formats, and the default output of ESLint, ruff, tsc, rustc,
/// ast-grep and ShellCheck. Output without a file location yields no findings.
pub fn read_findings(project: Project<'_>, line: &str, files: &[&str], output: &Output) -> Vec<Finding> {
    let directory = line.strip_prefix("cd ").and_then(|rest| rest.split(['&', ';']).next()).unwrap_or("");
    let sole_file = files.first().copied().filter(|_| files.len() == 1);
    let resolver = PathResolver { project, working_directory: directory.trim().trim_matches(['"', '\'']), sole_file };
    let mut findings = sarif::parse_findings(&output.stdout)
        .unwrap_or_else(|| parse_text_findings(&resolver, &redact_secret_values(&combine_output(output))));
    for finding in &mut findings {
        finding.file = finding.file.as_deref().map(|file| resolver.resolve_path(file));
        finding.message =
            text::truncate_with_ellipsis(&redact_secrets(&finding.message), MAX_MESSAGE_LENGTH).into_owned();
    }
    findings
}

/// Joins stdout and stderr, and strips the color codes of a tool that ignores `NO_COLOR`.
pub(super) fn combine_output(output: &Output) -> String {
    text::strip_ansi_escapes(&[output.stdout.as_str(), &output.stderr].join("\n"))
}

/// Converts the paths that a tool prints to project-relative paths.
struct PathResolver<'a> {
    project: Project<'a>,
    /// The target of the command's leading `cd`, or empty if there is none.
    working_directory: &'a str,
    sole_file: Option<&'a str>,
}

impl PathResolver<'_> {
    fn resolve_path(&self, name: &str) -> String {
        let joined = path::join(&self.project.path(self.working_directory), name);
        let file = if self.working_directory.is_empty() || self.project.is_file(&joined) {
            joined
        } else {
            self.project.path(name)
        };
        match path::strip_directory_prefix(self.project.root, &file) {
            Some(name) => name.into(),
            // Tools print canonical paths, and the project root may contain a symlink.
            None => path::strip_directory_prefix(&self.project.host.resolve(self.project.root), &file)
                .unwrap_or(&file)
                .into(),
        }
    }

    fn file_exists(&self, name: &str) -> bool {
        !name.is_empty() && name.len() <= MAX_PATH_LENGTH && self.project.is_file(&self.resolve_path(name))
    }

    /// Returns the file name that `text` is or ends with, as in `[ERROR] src/Cart.java`.
    fn extract_file_name<'t>(&self, text: &'t str) -> Option<&'t str> {
        let last = text.rsplit(' ').next()?;
        let extension = last.rsplit_once('.').map_or("", |(_, extension)| extension);
        let looks_like_file = extension.starts_with(char::is_alphabetic)
            && extension.chars().all(char::is_alphanumeric)
            && !last.contains("://")
            && !last.starts_with(['(', '"', '\''])
            && !text.starts_with("at ");
        if last == text {
            return (looks_like_file || self.file_exists(text)).then_some(text);
        }
        [text, last].into_iter().find(|name| self.file_exists(name)).or(looks_like_file.then_some(last))
    }
}

fn parse_text_findings(resolver: &PathResolver<'_>, output: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut listed = Vec::new();
    // The file (ESLint) or location (ShellCheck) that the following lines refer to.
    let mut heading: Option<(&str, Option<u32>)> = None;
    let mut previous = "";
    for line in output.lines() {
        let trimmed = line.trim();
        let location = trimmed.strip_prefix("--> ").or(trimmed.strip_prefix("┌─ "));
        if let Some((file, number, _)) = location.and_then(|location| split_location(location).next()) {
            // rustc, ruff and ast-grep print the message above the location; a note belongs to the previous finding.
            if !previous.starts_with("note") && !previous.starts_with("help") {
                findings.push(Finding::with_location(file, number, previous));
            }
        } else if let Some((file, number)) = parse_shellcheck_location(line) {
            heading = Some((file, Some(number)));
        } else if let Some((file, Some(number))) = heading.filter(|_| !trimmed.is_empty()) {
            let message = trimmed.strip_prefix('^').map(|rest| rest.trim_start_matches(['-', '^', ' ']));
            findings.extend(message.map(|message| Finding::with_location(file, number, message)));
        } else if let (Some((file, _)), Some((number, message))) = (heading, parse_eslint_row(line)) {
            findings.push(Finding::with_location(file, number, text::collapse_whitespace(message)));
        } else if is_excerpt(trimmed) {
        } else if let Some(finding) = parse_located_finding(resolver, trimmed) {
            findings.push(finding);
        } else if trimmed == line && resolver.file_exists(line) {
            heading = Some((line, None));
            listed.push(line);
        } else if trimmed.is_empty() {
            heading = None;
        }
        previous = trimmed;
    }
    if findings.is_empty() {
        return listed.into_iter().map(|file| Finding::with_location(file, None, "listed by the tool")).collect();
    }
    findings
}

/// Parses `file:12: message` and similar formats, or the `12:text` that grep prints for a single file.
fn parse_located_finding(resolver: &PathResolver<'_>, line: &str) -> Option<Finding> {
    let named = split_location(line)
        .find_map(|(before, number, rest)| Some((resolver.extract_file_name(before)?, number, rest)));
    let (file, number, rest) =
        match resolver.sole_file.zip(split_leading_number(line).filter(|(_, rest)| rest.starts_with(':'))) {
            Some((file, (number, rest))) => (file, number, rest),
            None => named?,
        };
    let is_column = |(_, after): &(u32, &str)| !after.starts_with(char::is_alphanumeric);
    let rest = rest
        .strip_prefix([':', ','])
        .and_then(self::split_leading_number)
        .filter(is_column)
        .map_or(rest, |(_, after)| after);
    let message = rest.strip_prefix([')', ']']).unwrap_or(rest).trim_start_matches([':', ' ']);
    let message = message.strip_prefix("- ").unwrap_or(message).trim();
    Some(Finding::with_location(
        file,
        Some(number).filter(|number| *number > 0),
        if message.is_empty() { line } else { message },
    ))
}

/// Yields the first three ways to split `line` into a file name, a line number and the remaining text.
fn split_location(line: &str) -> impl Iterator<Item = (&str, u32, &str)> {
    let split_at = move |(offset, _)| {
        let (name, rest) = line.split_at_checked(offset)?;
        let (number, rest) = [": line ", ":[", ":", "("]
            .iter()
            .find_map(|separator| split_leading_number(rest.strip_prefix(separator)?))?;
        (rest.is_empty() || rest.starts_with([':', ',', ')', ']', ' '])).then_some((name, number, rest))
    };
    line.match_indices([':', '(']).filter_map(split_at).take(3)
}

fn split_leading_number(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at_checked(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()))?;
    Some((digits.parse().ok()?, rest))
}

/// Parses a line such as `In deploy.sh line 3:`.
fn parse_shellcheck_location(line: &str) -> Option<(&str, u32)> {
    let (file, number) = line.strip_prefix("In ")?.strip_suffix(':')?.rsplit_once(" line ")?;
    Some((file, number.parse().ok()?))
}

/// Parses a line such as `  3:7  error  message  rule`.
fn parse_eslint_row(line: &str) -> Option<(u32, &str)> {
    let (row, rest) = split_leading_number(line.strip_prefix(' ')?.trim_start())?;
    Some((row, split_leading_number(rest.strip_prefix(':')?)?.1.strip_prefix(' ')?))
}

/// Whether `line` is source code quoted by a compiler, which may itself look like a location.
fn is_excerpt(line: &str) -> bool {
    split_leading_number(line).map_or(line, |(_, rest)| rest).trim_start().starts_with(['|', '│'])
        || line.starts_with(":::")
}
