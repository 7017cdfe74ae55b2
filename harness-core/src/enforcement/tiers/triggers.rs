//! Determines which tier 2 entries a tool call or a prompt triggers.

use std::borrow::Cow;

use crate::config::gates::Gates;
use crate::config::policy::Index;
use crate::config::tiers::Tier2;
use crate::host::project::Project;
use crate::model::event::{Action, ToolCall};
use crate::util::{path, text};

/// Returns the `entries` that have a trigger in `text`, or a glob that matches one of the project-relative `paths`.
pub fn find_triggered_entries(project: Project<'_>, entries: &Index<Tier2>, text: &str, paths: &[&str]) -> Vec<Tier2> {
    if entries.is_empty() {
        return Vec::new();
    }
    let text = text.to_lowercase();
    let fold_case = project.is_case_insensitive();
    let mut entries =
        entries.find_candidates_in_lowercase(&[&text, &paths.join("\n").to_lowercase() as &str].join("\n"));
    entries.retain(|entry| {
        entry.triggers.iter().any(|trigger| contains_trigger(&text, &trigger.trim().to_lowercase()))
            || entry.paths.iter().any(|glob| paths.iter().any(|path| glob.matches_folded(path, fold_case)))
    });
    entries
}

/// Returns the parts of `call` to scan for triggers, with the project root replaced by `.`.
pub(crate) fn extract_scan_text(project: Project<'_>, gates: &Gates, cwd: &str, call: &ToolCall) -> String {
    let mut scanned = String::new();
    let mut add = |value: &str| {
        let value = if project.root.len() > 1 { value.replace(project.root, ".") } else { value.into() };
        scanned
            .push_str(gates.keyword_scan_max_chars.map_or(&value, |max_chars| text::truncate_chars(&value, max_chars)));
        // The separator prevents a phrase from matching across fields.
        scanned.push('\0');
    };
    for field in &gates.keyword_scan_fields {
        let mut from_action = false;
        // Agents name `command` and `file_path` differently, so read them from the normalised actions.
        for action in &call.actions {
            match (field.as_str(), action) {
                ("command", Action::Shell { command, .. }) => add(&replace_test_builtin(command)),
                ("file_path", Action::Write { path, .. } | Action::Delete { path }) => {
                    add(project.relative_path(&path::join(cwd, path)));
                }
                _ => continue,
            }
            from_action = true;
        }
        call.input.get(field).and_then(|value| value.as_str()).filter(|_| !from_action).map(&mut add);
    }
    scanned
}

/// Replaces the shell's `test` builtin with its synonym `[`, because a condition is not about tests.
fn replace_test_builtin(command: &str) -> Cow<'_, str> {
    let mut replaced = Cow::Borrowed(command);
    for (offset, word) in command.match_indices("test ") {
        let Some((before, after)) = command.get(..offset).zip(command.get(offset + word.len()..)) else { continue };
        let before = before.trim_end_matches([' ', '\t']);
        let keyword = before.rsplit([' ', '\t', '\n', ';']).next().unwrap_or("");
        let starts_command = before.ends_with([';', '&', '|', '(', '{', '!', '\n'])
            || ["", "if", "elif", "then", "else", "while", "until", "do"].contains(&keyword)
            || ["-c '", "-c \""].iter().any(|opening| before.ends_with(opening));
        if starts_command && after.starts_with(['-', '!', '"', '\'', '$']) {
            replaced.to_mut().replace_range(offset..offset + word.len(), "[    ");
        }
    }
    replaced
}

/// Whether a word after `before` is a format placeholder such as `%ci`, or a group of short options such as `-ci`.
fn is_abbreviated_syntax(before: &str, trigger: &str) -> bool {
    trigger.len() <= 3 && trigger.starts_with(is_word_char) && (before.ends_with('%') || before.ends_with(" -"))
}

/// Whether `text` contains `trigger` as whole words, optionally with a common suffix. Both must be lower case.
///
/// ```
/// use harness_core::tiers::contains_trigger;
/// assert!(contains_trigger("pytest tests/test_cart.py", "test"));
/// assert!(!contains_trigger("npm view left-pad@latest", "test"));
/// ```
pub fn contains_trigger(text: &str, trigger: &str) -> bool {
    let mut words = trigger.split_whitespace();
    let Some(last) = words.next_back() else { return false };
    let stem = last.strip_suffix(['e', 'y']).filter(|stem| stem.len() > 1).unwrap_or(last);
    let first = words.clone().next().unwrap_or(stem);
    let starts = memchr::memmem::find_iter(text.as_bytes(), first).filter_map(|offset| text.split_at_checked(offset));
    let starts = starts.filter(|(before, _)| !is_abbreviated_syntax(before, trigger));
    starts.filter(|(before, _)| !is_inside_word(before.chars().next_back(), first.chars().next())).any(
        |(_, candidate)| {
            let rest = words.clone().try_fold(candidate, |rest, word| {
                Some(rest.strip_prefix(word)?.trim_start_matches([' ', '\t', '\n', '_', '-']))
            });
            rest.and_then(|rest| rest.strip_prefix(stem)).is_some_and(|rest| matches_inflection(last, stem, rest))
        },
    )
}

/// Whether `stem` followed by `rest` starts with `word` or an inflection of it.
fn matches_inflection(word: &str, stem: &str, rest: &str) -> bool {
    let last = word.chars().next_back();
    if !last.is_some_and(is_word_char) {
        return true;
    }
    let suffix = rest.split(|c| !is_word_char(c)).next().unwrap_or("");
    let is_regular_suffix = |suffix: &str| ["", "s", "es", "ed", "ing", "er", "ers", "ment", "ments"].contains(&suffix);
    let is_doubling_suffix = |suffix: &str| ["ed", "ing", "er", "ers"].contains(&suffix);
    match word.strip_prefix(stem) {
        Some("e") => {
            ["e", "es", "ed", "ing", "er", "ers", "ement", "ements"].contains(&suffix)
                || (stem.ends_with('t') && stem.len() > 4 && ["ion", "ions"].contains(&suffix))
        }
        Some("y") => ["ies", "ied"].contains(&suffix) || suffix.strip_prefix('y').is_some_and(is_regular_suffix),
        // A stem such as `migrat` or `optimiz` stands for its verb.
        _ if word.len() > 4
            && (word.ends_with("at") || word.ends_with("iz"))
            && matches_inflection(&format!("{word}e"), stem, rest) =>
        {
            true
        }
        _ if word.len() <= 2 => ["", "s"].contains(&suffix),
        _ => {
            is_regular_suffix(suffix) || last.and_then(|last| suffix.strip_prefix(last)).is_some_and(is_doubling_suffix)
        }
    }
}

fn is_inside_word(left: Option<char>, right: Option<char>) -> bool {
    left.is_some_and(is_word_char) && right.is_some_and(is_word_char)
}

/// Excludes Chinese, Japanese and Korean characters, because those scripts do not delimit words with spaces.
fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() && c < '\u{2E80}'
}
