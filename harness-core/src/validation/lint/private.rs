//! Checks commits against a user's private patterns. A finding gives the pattern's line number, never its text.

use unicode_normalization::UnicodeNormalization;

use super::diagnostics::Diagnostics;
use super::rules::{PRIVATE_LIST, PRIVATE_PATTERN};
use super::tree::LintTree;
use crate::effects::is_word_in;
use crate::error::{Error, Result};
use crate::report::Finding;
use crate::util::{path, regex, text};

/// The default locations of the pattern list, used unless `lint.hygiene.private_patterns` is set.
pub const PATTERN_FILES: [&str; 2] = [".harness/private-patterns.txt", "tests/sensitive-patterns.txt"];

#[rustfmt::skip]
const BINARY_EXTENSIONS: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "webp", "ico", "woff", "woff2", "ttf", "db", "mp3", "mp4", "mov", "zip", "gz",
];
/// The number of paths per git command, chosen to stay within the command-line length limit of every platform.
const PATHS_PER_COMMAND: usize = 100;
/// Stands for an accented letter in text of a legacy encoding. It is a letter without case, so that `\b` still matches.
const UNDECODED_LETTER: char = '\u{1c2}';

struct PrivatePatterns {
    file: String,
    by_line: Vec<(u32, fancy_regex::Regex)>,
}

pub(super) fn check_private_patterns(tree: &LintTree<'_>, message_file: Option<&str>, diagnostics: &mut Diagnostics) {
    let configured_file = tree.config.hygiene.private_patterns.as_deref();
    let Some(file) = configured_file.or_else(|| PATTERN_FILES.into_iter().find(|file| tree.path_exists(file))) else {
        return;
    };
    if !tree.is_rule_enabled(&PRIVATE_LIST) && !tree.is_rule_enabled(&PRIVATE_PATTERN) {
        return;
    }
    let Some(bytes) = tree.read(file, &PRIVATE_PATTERN, diagnostics) else {
        return diagnostics.mark_unchecked(&PRIVATE_PATTERN, format!("`{file}` is not on this machine"));
    };
    let absolute = tree.project.path(file);
    let file = tree.project.relative_path(&absolute);
    if tree.git.is_some() && !path::is_absolute(file) {
        let exposed = tree.find_ignored_paths([file]).is_empty();
        diagnostics.record_check(
            &PRIVATE_LIST,
            exposed.then(|| Finding::with_location(file, None, "git does not ignore this list")),
        );
    }
    let patterns = PrivatePatterns::parse(file, &text::replace_bare_cr(&text::decode_bytes(&bytes)), diagnostics);
    let message_findings = message_file.map(|file| patterns.scan_commit_message(tree, file));
    for outcome in tree.git.map(|_| patterns.scan_staged_files(tree)).into_iter().chain(message_findings) {
        match outcome {
            Ok(findings) => diagnostics.record_check(&PRIVATE_PATTERN, findings),
            Err(error) => diagnostics.add_error(&PRIVATE_PATTERN, error),
        }
    }
}

impl PrivatePatterns {
    fn parse(file: &str, text: &str, diagnostics: &mut Diagnostics) -> Self {
        let mut by_line = Vec::new();
        for (pattern, line) in
            text.lines().map(str::trim).zip(1..).filter(|(trimmed, _)| !trimmed.is_empty() && !trimmed.starts_with('#'))
        {
            let pattern: String = pattern.nfc().collect();
            let is_accented = |character: char| ('\u{c0}'..='\u{17f}').contains(&character);
            if pattern.contains(is_accented) {
                let undecoded = pattern.replace(is_accented, &UNDECODED_LETTER.to_string());
                by_line.extend(regex::compile_python_regex(&format!("(?i){undecoded}")).map(|pattern| (line, pattern)));
            }
            let (expected, help) = match regex::compile_python_regex(&format!("(?i){pattern}")) {
                _ if pattern.contains(char::REPLACEMENT_CHARACTER) => ("UTF-8", "save the file as UTF-8"),
                Ok(pattern) => {
                    by_line.push((line, pattern));
                    continue;
                }
                Err(_) => ("a regular expression", "escape its symbols with `\\`"),
            };
            let error = Error::config(format!("line {line} is not {expected}, so it has no effect"));
            diagnostics.add_error(&PRIVATE_PATTERN, error.in_file(file).with_help(help));
        }
        Self { file: file.into(), by_line }
    }

    /// Returns a message if `text` matches a pattern. A regex evaluation error counts as a match.
    fn describe_match(&self, subject: &str, text: &str) -> Option<String> {
        let replace_undecoded =
            |character| if character == char::REPLACEMENT_CHARACTER { UNDECODED_LETTER } else { character };
        let normalized: Option<String> = (!text.is_ascii()).then(|| text.nfc().map(replace_undecoded).collect());
        // A pattern without accents also matches the base letters of decomposed text.
        let is_match = |pattern: &fancy_regex::Regex| {
            normalized.as_deref().into_iter().chain([text]).any(|text| pattern.is_match(text).unwrap_or(true))
        };
        let (line, _) = self.by_line.iter().find(|(_, pattern)| is_match(pattern))?;
        Some(format!("{subject} matches the pattern on line {line} of `{}`", self.file))
    }

    fn scan_staged_files(&self, tree: &LintTree<'_>) -> Result<Vec<Finding>> {
        let Some(git) = tree.git else { return Ok(Vec::new()) };
        let diff_arguments =
            ["diff", "--cached", "--name-only", "-z", "--no-renames", "--no-relative", "--diff-filter=d"];
        let names = tree.read_git_output(&diff_arguments, &[0])?;
        let names: Vec<&str> = names.split_terminator('\0').collect();
        let check_name = |name: &&str| {
            Some(Finding::with_location(git.to_project_path(name), None, self.describe_match("the name", name)?))
        };
        let mut findings: Vec<Finding> = names.iter().filter_map(check_name).collect();
        let is_text_file = |name: &&&str| {
            !name
                .rsplit_once('.')
                .is_some_and(|(_, extension)| is_word_in(&extension.to_lowercase(), BINARY_EXTENSIONS))
        };
        let specs: Vec<String> =
            names.iter().filter(is_text_file).map(|name| format!(":(top,literal){name}")).collect();
        for specs in specs.chunks(PATHS_PER_COMMAND) {
            // Every staged line, as `name NUL number NUL text`.
            let flags = "grep --cached --text -z -n --no-column --no-color --full-name --no-recurse-submodules -e ^ --";
            let lines = tree.read_git_output(
                &flags.split(' ').chain(specs.iter().map(String::as_str)).collect::<Vec<_>>(),
                &[0, 1],
            )?;
            let mut rest = lines.as_str();
            while let Some((name, number, text, after)) = split_grep_record(rest) {
                // Removing NUL bytes makes the Latin text of a UTF-16 file matchable.
                let message = self.describe_match("the staged line", text.replace('\0', "").trim_end_matches('\r'));
                findings
                    .extend(message.map(|message| {
                        Finding::with_location(git.to_project_path(name), number.parse().ok(), message)
                    }));
                rest = after;
            }
        }
        Ok(findings)
    }

    fn scan_commit_message(&self, tree: &LintTree<'_>, file: &str) -> Result<Vec<Finding>> {
        let message = tree.project.read_text(file)?;
        // Git strips comments, and the diff below the scissors, only from a message that went through an editor.
        let was_edited = tree.project.host.env("GIT_EDITOR").as_deref() != Some(":");
        let lines = message.lines().zip(1..).take_while(|(line, _)| !(was_edited && line.contains("-- >8 --")));
        let kept = lines.filter(|(line, _)| !(was_edited && line.starts_with('#')));
        let check_line =
            |(line, number): (&str, u32)| self.describe_match(&format!("line {number} of the commit message"), line);
        Ok(kept.filter_map(check_line).map(Finding::new).collect())
    }
}

fn split_grep_record(lines: &str) -> Option<(&str, &str, &str, &str)> {
    let (name, rest) = lines.split_once('\0')?;
    let (number, rest) = rest.split_once('\0')?;
    let (text, rest) = rest.split_once('\n').unwrap_or((rest, ""));
    Some((name, number, text, rest))
}
