//! Parses the field values of a slot. Notes in parentheses or after a dash are ignored.

use super::fields::{GROUP_FIELD, INTRODUCTION_FIELD, find_structure_errors, is_misspelling};
use crate::util::glob::Glob;
use crate::util::text::{collapse_whitespace, strip_parenthesized, truncate_with_ellipsis};
use crate::validation::constraints::slot::{Enforcement, Frequency, Scope, Slot, SlotKind, SlotLayout, SlotSource};
use crate::validation::constraints::tool::Tool;

const FREQUENCY_NAMES: &str = "daily, weekly, fortnightly, monthly, quarterly, yearly, manual";

pub(super) fn parse_slot(file: &str, kind: SlotKind, source: SlotSource) -> Slot {
    let mut errors = find_structure_errors(&source);
    let get_value = |name: &str| source.get_field(name).filter(|value| !value.is_empty());
    let mut reader = FieldReader { source: &source, errors: &mut errors };
    let tool = Tool::parse(get_value("tool").unwrap_or(""));
    let is_row = matches!(source.layout, SlotLayout::Row(_));
    let group = get_value(GROUP_FIELD);
    let declared = match get_value("enforcement") {
        // A heading such as `Agent safety` must not disable the command of a row.
        None => group.filter(|title| tool.is_err() || is_enforcement_name(title)).and_then(parse_enforcement),
        // Tables often have free text in this column, such as `CI` or `pre-commit hook`.
        Some(value) if is_row && !is_misspelled_enforcement(value) => parse_enforcement(value),
        Some(_) => reader.read("enforcement", parse_enforcement, &Enforcement::NAMES.join(", ")),
    };
    let enforcement_text = get_value("enforcement").or(group);
    let advisory = enforcement_text.into_iter().chain(get_value("scope")).any(is_advisory);
    let names_command = tool.is_ok() && (advisory || get_value("tool").is_some_and(|tool| tool.contains('`')));
    let only_advisory = enforcement_text.is_some_and(|value| split_lowercase_words(strip_notes(value)) == ["advisory"]);
    let enforcement = match declared.filter(|_| !only_advisory) {
        Some(declared) => declared,
        None if names_command => Enforcement::Deterministic,
        None => Enforcement::Unverified,
    };
    let is_gc_rule = kind == SlotKind::GarbageCollection;
    let scopes = match get_value("scope") {
        _ if is_gc_rule => vec![Scope::Weekly, Scope::Gc],
        None if get_value("frequency").is_some() => {
            reader.read("frequency", parse_frequency_as_scopes, FREQUENCY_NAMES).unwrap_or_default()
        }
        None => match group.and_then(parse_title_scopes) {
            Some(scopes) => scopes,
            None if is_row => vec![Scope::Commit, Scope::Pr],
            None => vec![Scope::Pr],
        },
        Some(_) => reader.read("scope", parse_scopes, "commit, pr, weekly, manual").unwrap_or_default(),
    };
    Slot {
        name: source.name.clone(),
        kind,
        file: file.into(),
        line: source.line,
        rule: collapse_whitespace(
            ["rule", "what it checks", INTRODUCTION_FIELD].into_iter().find_map(get_value).unwrap_or(&source.name),
        ),
        enforcement,
        advisory,
        tool,
        scopes,
        files: reader
            .read("files", parse_globs, "path patterns such as `src/**/*.rs`, separated by commas")
            .unwrap_or_default(),
        added_lines_only: reader.read("lines", parse_lines, "`added` or `all`").unwrap_or(false),
        frequency: is_gc_rule
            .then(|| reader.read("frequency", parse_frequency, FREQUENCY_NAMES))
            .flatten()
            .unwrap_or(Frequency::Days(7)),
        auto_fix: is_gc_rule
            && get_value("auto-fix").is_some_and(|value| {
                split_lowercase_words(value).first().is_some_and(|word| word == "true" || word == "yes")
            }),
        fix: get_value("fix").filter(|_| is_gc_rule).map(Tool::parse),
        timeout: reader.read("timeout", parse_seconds, "a number of seconds"),
        errors,
        source,
    }
}

/// Parses fields and collects an error for each invalid value.
struct FieldReader<'a> {
    source: &'a SlotSource,
    errors: &'a mut Vec<String>,
}

impl FieldReader<'_> {
    fn read<T>(&mut self, name: &str, parse: impl Fn(&str) -> Option<T>, expected: &str) -> Option<T> {
        let value = self.source.get_field(name).filter(|value| !value.is_empty())?;
        let parsed = parse(value);
        if parsed.is_none() {
            self.errors.push(format!(
                "cannot read the {name} `{}`; use {expected}",
                truncate_with_ellipsis(&collapse_whitespace(value), 60)
            ));
        }
        parsed
    }
}

/// Removes parenthesized notes from `value`, and everything after a dash or the end of the first clause.
pub(super) fn strip_notes(value: &str) -> String {
    let value = strip_parenthesized(value).replace('\n', " ");
    let end = ["—", "–", " - ", " -- ", ";", ". ", ": "].iter().filter_map(|separator| value.find(separator)).min();
    value.get(..end.unwrap_or(value.len())).unwrap_or("").into()
}

pub(super) fn split_lowercase_words(text: impl AsRef<str>) -> Vec<String> {
    text.as_ref().split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

pub(super) fn parse_enforcement(value: &str) -> Option<Enforcement> {
    let words = split_lowercase_words(strip_notes(value));
    let has_word = |expected: &str| words.iter().any(|word| word == expected);
    match words.first()?.as_str() {
        "deterministic" | "agent" if has_word("deterministic") && has_word("agent") => Some(Enforcement::Mixed),
        "deterministic" => Some(Enforcement::Deterministic),
        "agent" => Some(Enforcement::Agent),
        "unverified" | "advisory" | "manual" | "human" | "none" => Some(Enforcement::Unverified),
        _ => None,
    }
}

/// Whether `value` is the name of an enforcement and nothing else, apart from notes.
pub(super) fn is_enforcement_name(value: &str) -> bool {
    let words = split_lowercase_words(strip_notes(value));
    let names = ["deterministic", "agent", "unverified", "advisory", "based", "backed", "checks", "constraints"];
    parse_enforcement(value).is_some() && words.iter().all(|word| names.contains(&word.as_str()))
}

pub(super) fn is_misspelled_enforcement(value: &str) -> bool {
    split_lowercase_words(value).first().is_some_and(|word| is_misspelling(word, "deterministic"))
}

/// Whether `value` or one of its notes starts with "advisory": true for `pr (advisory)`, false for `agent (no longer
/// advisory)`.
fn is_advisory(value: &str) -> bool {
    !value.contains('+')
        && value
            .split(['(', '—', '–', ',', ';'])
            .any(|part| split_lowercase_words(part).first().is_some_and(|word| word == "advisory"))
}

/// Whether `value` consists of scope names only, such as `commit + pr`.
pub(super) fn is_scope_list(value: &str) -> bool {
    let words = split_lowercase_words(value);
    !words.is_empty() && words.iter().all(|word| Scope::NAMES.contains(&word.as_str()))
}

/// Parses the scopes of a heading such as `Weekly` or `Per change (PR-scoped)`.
pub(super) fn parse_title_scopes(title: &str) -> Option<Vec<Scope>> {
    let is_explicit = split_lowercase_words(title).iter().any(|word| word == "scope" || word == "scoped");
    (is_explicit || is_scope_list(&strip_notes(title))).then(|| parse_scopes(&title.replace(['(', ')'], " ")))?
}

/// Returns the scopes of a constraint that has a frequency instead of a scope.
fn parse_frequency_as_scopes(value: &str) -> Option<Vec<Scope>> {
    parse_scopes(value).or_else(|| match parse_frequency(value)? {
        Frequency::Always => Some(vec![Scope::Commit, Scope::Pr]),
        Frequency::Manual => Some(vec![Scope::Manual]),
        Frequency::Days(_) | Frequency::Months(_) => Some(vec![Scope::Weekly]),
    })
}

fn parse_scopes(value: &str) -> Option<Vec<Scope>> {
    let parse_scope = |word: String| match word.as_str() {
        "commit" | "commits" => Some(Scope::Commit),
        "pr" | "prs" | "pull" | "ci" | "merge" | "push" => Some(Scope::Pr),
        "weekly" | "scheduled" | "daily" | "nightly" | "monthly" | "quarterly" => Some(Scope::Weekly),
        "manual" => Some(Scope::Manual),
        _ => None,
    };
    let mut scopes: Vec<_> = split_lowercase_words(strip_notes(value)).into_iter().filter_map(parse_scope).collect();
    scopes.sort_unstable();
    scopes.dedup();
    Some(scopes).filter(|scopes| !scopes.is_empty())
}

/// Returns whether only added lines count.
fn parse_lines(value: &str) -> Option<bool> {
    match split_lowercase_words(strip_notes(value)).join(" ").trim_end_matches(" only") {
        "added" => Some(true),
        "all" => Some(false),
        _ => None,
    }
}

fn parse_frequency(value: &str) -> Option<Frequency> {
    split_lowercase_words(strip_notes(value)).iter().find_map(|word| match word.as_str() {
        "session" | "always" | "change" | "commit" | "pr" => Some(Frequency::Always),
        "daily" | "nightly" => Some(Frequency::Days(1)),
        "weekly" => Some(Frequency::Days(7)),
        "fortnightly" | "biweekly" => Some(Frequency::Days(14)),
        "monthly" => Some(Frequency::Months(1)),
        "quarterly" => Some(Frequency::Months(3)),
        "yearly" | "annually" => Some(Frequency::Months(12)),
        "manual" | "demand" => Some(Frequency::Manual),
        _ => None,
    })
}

fn parse_seconds(value: &str) -> Option<u64> {
    let value = strip_notes(value);
    let (number, unit) = value.split_at_checked(value.find(|c: char| !c.is_ascii_digit()).unwrap_or(value.len()))?;
    let scale = match unit.trim() {
        "" | "s" | "sec" | "second" | "seconds" => 1,
        "m" | "min" | "minute" | "minutes" => 60,
        _ => return None,
    };
    number.parse::<u64>().ok().filter(|number| *number > 0)?.checked_mul(scale)
}

/// Each code span is a pattern. Without code spans, patterns are separated by commas and spaces outside braces.
fn parse_globs(value: &str) -> Option<Vec<Glob>> {
    let mut depth = 0_usize;
    let has_spans = value.contains('`');
    let mut is_separator = |c: char| {
        depth = (depth + usize::from(c == '{')).saturating_sub(usize::from(c == '}'));
        depth == 0 && (c == ',' || (!has_spans && c.is_whitespace()))
    };
    let list =
        if has_spans { value.split('`').skip(1).step_by(2).collect::<Vec<_>>().join(",") } else { strip_notes(value) };
    let patterns = list.split(&mut is_separator).map(|pattern| pattern.trim().trim_matches(['"', '\'']));
    let globs: Option<Vec<_>> =
        patterns.filter(|pattern| !pattern.is_empty()).map(|pattern| Glob::new(pattern).ok()).collect();
    globs.filter(|globs| !globs.is_empty())
}
