//! Finds changes to scripts and config files that let fewer failures through to the test result.

use std::collections::HashSet;
use std::ops::Range;

use super::hunks::{LineDiff, to_line_number};
use super::language::{contains_word, find_language, split_file_name};
use super::runner_commands::{
    compare_commands, find_dropped_command, find_narrowing_flag, find_runner_arguments, is_comment, is_narrower_path,
    split_words,
};
use super::{FileChange, Weakening};

const FILE_NAMES: &str = "package.json deno.json makefile gnumakefile justfile taskfile.yml pyproject.toml setup.cfg tox.ini \
    pytest.ini pytest.toml .coveragerc conftest.py cargo.toml pom.xml build.gradle build.gradle.kts gradle.properties \
    maven.config .gitlab-ci.yml";
const FILE_PREFIXES: [&str; 8] =
    ["jest.config.", "vitest.config.", "vite.config.", "playwright.config.", ".mocharc", ".nycrc", ".c8rc", "codecov."];
const EXCLUDE_KEYS: &str =
    "exclude excludes ignore testIgnore testPathIgnorePatterns norecursedirs collect_ignore collect_ignore_glob";
const INCLUDE_KEYS: &str = "include testpaths testMatch roots spec";
/// How many lines are searched for the key of a list, or for the command of a step.
pub(super) const MAX_CONTEXT_LINES: usize = 40;

pub(super) fn is_runner_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let (stem, extension) = split_file_name(&name);
    let is_script = (extension == "sh" || (extension.is_empty() && path.contains("scripts/")))
        && (stem.contains("test") || contains_word("ci check coverage verify", stem));
    is_script
        || contains_word(FILE_NAMES, &name)
        || FILE_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || (path.contains(".github/workflows/") && contains_word("yml yaml", extension))
}

pub(super) fn compare_runner_files(changes: &[&FileChange<'_>]) -> Vec<Weakening> {
    let files: Vec<_> = changes.iter().filter(|change| is_runner_file(change.path)).collect();
    // Beside other runner files, a new one may hold settings that moved.
    let compared = files.iter().filter(|file| file.before.is_some() || files.len() == 1);
    compared.flat_map(|file| Some(compare_runner_file(file.path, file.before, file.after?))).flatten().collect()
}

fn compare_runner_file(path: &str, before: Option<&str>, after: &str) -> Vec<Weakening> {
    let diff = LineDiff::new(before.unwrap_or_default(), after);
    let file = RunnerFile {
        path,
        raw_lines: after.lines().collect(),
        old_lines: diff.before.iter().copied().collect(),
        new_lines: diff.after.iter().copied().collect(),
        diff: &diff,
    };
    let mut findings = Vec::new();
    for (removed, added) in &diff.hunks {
        let found = match before {
            Some(_) => file
                .compare_commands(removed, added)
                .or_else(|| file.find_disabling_setting(removed, added))
                .or_else(|| file.compare_thresholds(removed, added))
                .or_else(|| file.compare_selection(removed, added)),
            None => file.find_excluded_file(added),
        };
        if let Some((index, message)) = found {
            let key = format!("{message}{}", join_lines(&diff.after, added));
            findings.push(Weakening::new(
                path,
                to_line_number(index.min(diff.after.len().saturating_sub(1))),
                message,
                &key,
            ));
        }
    }
    findings
}

/// The index of a line in the new version, and the message for it.
pub(super) type Problem = Option<(usize, String)>;

pub(super) struct RunnerFile<'a> {
    pub path: &'a str,
    pub diff: &'a LineDiff<'a>,
    /// The lines of the new version, with their indentation.
    pub raw_lines: Vec<&'a str>,
    pub old_lines: HashSet<&'a str>,
    pub new_lines: HashSet<&'a str>,
}

pub(super) fn list_lines<'a>(lines: &[&'a str], range: &Range<usize>) -> Vec<(usize, &'a str)> {
    range
        .clone()
        .filter_map(|index| Some((index, *lines.get(index)?)))
        .filter(|(_, line)| !line.is_empty() && !is_comment(line))
        .collect()
}

pub(super) fn join_lines(lines: &[&str], range: &Range<usize>) -> String {
    list_lines(lines, range).into_iter().map(|(_, line)| line).collect::<Vec<_>>().join(" ")
}

/// Returns the key of the setting that the line at `index` belongs to, and the index of the key's line.
fn find_list_key<'a>(lines: &[&'a str], index: usize) -> Option<(&'a str, usize)> {
    (0..=index).rev().take(MAX_CONTEXT_LINES).find_map(|index| {
        let line = lines.get(index).filter(|line| !is_comment(line))?;
        let key = line.split_once([':', '=', '>']).map(|(key, _)| key.trim_matches([' ', '"', '\'', '<', '+']))?;
        key.chars().all(|character| character.is_alphanumeric() || character == '_').then_some((key, index))
    })
}

impl RunnerFile<'_> {
    fn compare_commands(&self, removed: &Range<usize>, added: &Range<usize>) -> Problem {
        let (old, new) = (list_lines(&self.diff.before, removed), list_lines(&self.diff.after, added));
        let mut edited_lines = old.iter().zip(&new).filter(|_| old.len() == new.len());
        if let Some(problem) = edited_lines.find_map(|((_, old), (index, new))| {
            let command = find_dropped_command(old, new)?;
            let is_moved = self.new_lines.iter().any(|line| line.contains(command) && !self.old_lines.contains(line));
            (!is_moved).then(|| (*index, format!("the test command no longer runs `{command}`")))
        }) {
            return Some(problem);
        }
        let is_command = |(_, line): &&(usize, &str)| find_runner_arguments(line).is_some();
        let old_commands: Vec<_> =
            old.iter().filter(is_command).filter(|(_, line)| !self.new_lines.contains(line)).collect();
        let new_commands: Vec<_> = new.iter().filter(is_command).collect();
        // A command that was split into several may run the same tests in parts.
        if old_commands.len() == new_commands.len() {
            return old_commands
                .iter()
                .zip(new_commands)
                .find_map(|((_, old), (index, new))| Some((*index, compare_commands(old, new)?)));
        }
        let is_no_op = |(_, line): &(usize, &str)| {
            let command = line.split_once(": ").map_or(*line, |(_, value)| value);
            split_words(command).first().is_some_and(|word| contains_word("echo @echo true @true exit :", word))
                && !command.contains("&&")
        };
        let is_commented_out = |(_, old): &&(usize, &str)| {
            self.diff
                .after
                .get(added.clone())
                .unwrap_or_default()
                .iter()
                .any(|line| is_comment(line) && line.ends_with(old))
        };
        let is_replaced = (new.len() == 1 && new.iter().all(is_no_op) && !old_commands.is_empty())
            || (new.is_empty() && old_commands.iter().any(is_commented_out));
        is_replaced.then(|| (added.start, "the test command no longer runs".into()))
    }

    /// Finds a test file that a new config excludes by name. Its other settings are those of a new project.
    fn find_excluded_file(&self, added: &Range<usize>) -> Problem {
        list_lines(&self.diff.after, added).into_iter().find_map(|(index, line)| {
            split_words(line).into_iter().find(|word| find_language(word).is_some() && !word.contains('*'))?;
            self.compare_selection(&(0..0), &(index..index + 1))
        })
    }

    fn compare_selection(&self, removed: &Range<usize>, added: &Range<usize>) -> Problem {
        let (old_text, new_text) = (join_lines(&self.diff.before, removed), join_lines(&self.diff.after, added));
        let (old_words, new_words) = (split_words(&old_text), split_words(&new_text));
        let (lines, range) =
            if new_words.is_empty() { (&self.diff.before, removed) } else { (&self.diff.after, added) };
        let (index, _) = *list_lines(lines, range).first()?;
        let (key, key_index) = find_list_key(lines, index)?;
        // The same key names also select files for coverage, linters and packages.
        let is_test_config = (self.path.contains("test") && !self.path.contains(".github/"))
            || self.path.contains("mocha")
            || !contains_word("exclude excludes ignore include roots spec", key)
            || self.path.ends_with("pom.xml");
        let is_coverage = lines
            .iter()
            .take(key_index)
            .rev()
            .take(8)
            .take_while(|line| !line.starts_with('}'))
            .any(|line| line.starts_with("coverage"));
        if !is_test_config || is_coverage {
            return None;
        }
        let names_tests = |word: &&str| *word != key && ["test", "spec", "Test"].iter().any(|part| word.contains(part));
        let is_new = |word: &&str| !old_words.contains(word);
        let cause = if key == "addopts" {
            find_narrowing_flag(&old_words, &new_words)
        } else if contains_word(EXCLUDE_KEYS, key) {
            new_words.iter().copied().filter(is_new).find(names_tests).filter(|_| added.len() <= removed.len() + 4)
        } else if contains_word(INCLUDE_KEYS, key) {
            let mut lost = old_words.iter().copied().filter(|word| {
                !new_words.contains(word)
                    && !self.new_lines.iter().any(|line| split_words(line).contains(word) && key != "testpaths")
            });
            let gained: Vec<&str> = new_words.iter().copied().filter(is_new).collect();
            lost.find(|old| names_tests(old) && gained.iter().all(|new| is_narrower_path(old, new))).map(|_| key)
        } else {
            None
        };
        let index = if new_words.is_empty() { added.start } else { index };
        Some((index, format!("the test config now selects fewer tests, because of `{}`", cause?)))
    }
}
