//! Finds runner settings that disable tests, ignore their failure or lower a coverage threshold.

use std::collections::HashSet;
use std::ops::Range;

use super::language::contains_word;
use super::runner_commands::find_runner_arguments;
use super::runner_config::{MAX_CONTEXT_LINES, Problem, RunnerFile, join_lines, list_lines};

/// The ends of settings, in lowercase and without punctuation, that disable tests or accept their failure.
const DISABLING_SETTINGS: &str = "skipteststrue skipitstrue testfailureignoretrue maventestskiptrue ignorefailurestrue \
    testenabledfalse autotestsfalse haltonfailurefalse jacocoskiptrue checkcoveragefalse ignoreoutcometrue \
    ignoreunhandlederrorstrue sessionexitstatus0";
/// Settings that disable the CI step or job around them.
const STEP_SETTINGS: &str = "continueonerrortrue allowfailuretrue iffalse";
const THRESHOLD_KEYS: &str = "fail_under fail-under fail-under-lines lines branches functions statements minimum";

fn normalize_setting(line: &str) -> String {
    line.split("</")
        .next()
        .unwrap_or(line)
        .split('#')
        .next()
        .unwrap_or(line)
        .to_lowercase()
        .replace(|character: char| !character.is_alphanumeric(), "")
}

fn has_suffix(suffixes: &str, text: &str) -> bool {
    suffixes.split(' ').any(|suffix| text.ends_with(suffix))
}

impl RunnerFile<'_> {
    pub(super) fn find_disabling_setting(&self, removed: &Range<usize>, added: &Range<usize>) -> Problem {
        let old_settings: HashSet<String> =
            list_lines(&self.diff.before, removed).iter().map(|(_, line)| normalize_setting(line)).collect();
        // A long hunk is a new module or profile, with settings of its own.
        let is_edit = added.len() <= removed.len() + 4;
        list_lines(&self.diff.after, added).into_iter().find_map(|(index, line)| {
            let setting = normalize_setting(line);
            let is_disabling = has_suffix(DISABLING_SETTINGS, &setting)
                || (contains_word("testfalse enabledfalse skiptrue", &setting)
                    && self.is_in_test_section(index, added))
                || (line.contains("go list") && setting.contains("grepv") && self.has_unfiltered_list(removed))
                || (contains_word(STEP_SETTINGS, &setting) && self.is_in_test_step(index, added));
            (is_edit && is_disabling && !old_settings.contains(&setting))
                .then(|| (index, "this setting disables tests or ignores their failure".into()))
        })
    }

    /// Whether the line at `index` is in an existing Cargo test target, Gradle test task or Maven test plugin.
    fn is_in_test_section(&self, index: usize, added: &Range<usize>) -> bool {
        let is_header = |line: &&str| line.starts_with('[') || line.ends_with('{') || line.starts_with("<artifactId>");
        let header = (0..index)
            .rev()
            .take(MAX_CONTEXT_LINES)
            .find_map(|other| self.diff.after.get(other).copied().filter(is_header).map(|line| (other, line)));
        header.is_some_and(|(other, line)| {
            !added.contains(&other) && (matches!(line, "[[test]]" | "test {") || line.contains("surefire-plugin"))
        })
    }

    /// Whether the lines in `removed` list Go packages without a filter.
    fn has_unfiltered_list(&self, removed: &Range<usize>) -> bool {
        let text = join_lines(&self.diff.before, removed);
        text.contains("go list") && !text.contains("grep")
    }

    /// Whether the YAML mapping that contains the line at `index` has a test command outside `added`.
    fn is_in_test_step(&self, index: usize, added: &Range<usize>) -> bool {
        let get_indent = |index: usize| {
            self.raw_lines
                .get(index)
                .filter(|line| !line.trim().is_empty())
                .map(|line| line.len() - line.trim_start().len())
        };
        let is_inside = |other: &usize| get_indent(*other).is_none_or(|indent| Some(indent) >= get_indent(index));
        let start = (0..index).rev().take(MAX_CONTEXT_LINES).find(|other| !is_inside(other)).unwrap_or(index);
        let mut lines =
            (start..index).chain((index..self.raw_lines.len()).take(MAX_CONTEXT_LINES).take_while(is_inside));
        lines.any(|other| {
            !added.contains(&other)
                && self
                    .diff
                    .after
                    .get(other)
                    .is_some_and(|line| self.old_lines.contains(line) && find_runner_arguments(line).is_some())
        })
    }

    pub(super) fn compare_thresholds(&self, removed: &Range<usize>, added: &Range<usize>) -> Problem {
        let list_thresholds = |text: &str| -> Vec<(String, f64)> {
            let words: Vec<&str> = text
                .split(|character: char| character.is_whitespace() || "\"',:=<>{}%".contains(character))
                .filter(|word| !word.is_empty())
                .collect();
            let pairs = words.iter().zip(words.iter().skip(1)).filter(|(key, _)| {
                contains_word(THRESHOLD_KEYS, key.trim_start_matches("--").trim_start_matches("cov-"))
                    || key.ends_with("Ratio")
                    || (**key == "target" && self.path.contains("codecov"))
            });
            pairs
                .filter_map(|(key, value)| {
                    Some(((*key).to_owned(), value.parse().ok().filter(|value| *value > 0.0 || value == &0.0)?))
                })
                .collect()
        };
        let new = list_thresholds(&join_lines(&self.diff.after, added));
        list_thresholds(&join_lines(&self.diff.before, removed)).into_iter().find_map(|(key, old_value)| {
            let message =
                match new.iter().filter(|(new_key, _)| *new_key == key).map(|(_, value)| *value).reduce(f64::max) {
                    Some(value) if value < old_value => {
                        format!("the coverage threshold `{key}` was lowered from {old_value} to {value}")
                    }
                    None if key.contains("under") && !self.new_lines.iter().any(|line| line.contains("under")) => {
                        format!("the coverage threshold `{key}` was removed")
                    }
                    _ => return None,
                };
            Some((added.start, message))
        })
    }
}
