//! Compares the markers that decide whether a test runs, and what makes it pass.

use std::collections::HashSet;
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use super::comparison::{build_candidate, subtract_multiset};
use super::language::Syntax;
use super::outline::Role;
use super::reachability::is_bare_exit;
use super::skips::SkipKind;
use super::suite::{Function, Suite};
use super::{Candidate, Weakening};

pub(super) fn is_disabled(function: &Function<'_>) -> bool {
    function.skips.iter().any(|skip| skip.kind == SkipKind::Skip)
}

pub(super) fn find_added_skip<'a>(old: &Function<'_>, new: &Function<'_>) -> Option<Candidate<'a>> {
    if !new.is_test() {
        let count_calls =
            |function: &Function<'_>| function.outline.find_skip_calls(function.definition.body.clone()).count();
        let skip = new
            .outline
            .find_skip_calls(new.definition.body.clone())
            .last()
            .filter(|_| old.hash != new.hash && count_calls(old) == 0)?;
        return Some(build_candidate(new, skip.line, &format!("now skips tests with `{}`", skip.marker)));
    }
    let had_kind = |kind: SkipKind| {
        old.skips.iter().any(|skip| std::mem::discriminant(&skip.kind) == std::mem::discriminant(&kind))
    };
    let count_exits = |function: &Function<'_>| {
        function.definition.body.clone().filter(|index| is_bare_exit(&function.outline.tokens, *index)).count()
    };
    let skip = new.skips.iter().find(|skip| match skip.kind {
        // The marker replaces a conditional `return`.
        SkipKind::Conditional | SkipKind::Configuration(_) if count_exits(new) < count_exits(old) => false,
        SkipKind::Skip => !is_disabled(old),
        SkipKind::Conditional => !is_disabled(old) && !had_kind(skip.kind),
        SkipKind::ExpectedFailure => !had_kind(skip.kind) && old.body_hash == new.body_hash,
        SkipKind::Configuration(_) => !had_kind(skip.kind),
    })?;
    // One marker on a group or a file is one finding.
    let scope =
        new.outline.iter_scopes(new.definition).find(|scope| new.outline.tokens.line(scope.header.start) <= skip.line);
    let name = scope.map_or("this file".into(), |scope| format!("`{}`", scope.name.lines().next().unwrap_or_default()));
    let is_class_name = matches!(new.outline.language.syntax, Syntax::Python | Syntax::Java)
        && scope.is_some_and(|scope| scope.role == Role::Group && scope.name == skip.marker);
    let message = match is_class_name {
        true => format!("{name} is no longer discovered as a test class, because of its name"),
        false => format!("{name} is now disabled by `{}`", skip.marker),
    };
    let mut candidate = Candidate::from(Weakening::new(new.outline.path, skip.line, message.clone(), &message));
    if let SkipKind::Configuration(condition) = skip.kind {
        candidate.condition = Some(condition);
    }
    Some(candidate)
}

pub(super) fn find_focused_tests<'a>(before: &Suite<'_>, after: &Suite<'_>) -> Vec<Candidate<'a>> {
    let list_focused = |suite: &Suite<'_>| -> Vec<(String, String, u32)> {
        let outlines = suite.outlines.iter().filter(|outline| {
            outline.definitions.iter().filter(|definition| definition.role == Role::Test).nth(1).is_some()
        });
        let definitions =
            outlines.flat_map(|outline| outline.definitions.iter().map(move |definition| (outline, definition)));
        definitions
            .filter_map(|(outline, definition)| {
                Some((definition.name.into(), outline.path.into(), outline.find_focus(definition)?))
            })
            .collect()
    };
    let old_names: HashSet<String> = list_focused(before).into_iter().map(|(name, ..)| name).collect();
    let added = list_focused(after).into_iter().filter(|(name, ..)| !old_names.contains(name));
    added
        .map(|(name, path, line)| {
            Weakening::new(&path, line, "a focused test disables the other tests".into(), &name).into()
        })
        .collect()
}

/// Finds an existing table row or subtest that gained a skip marker.
pub(super) fn find_skipped_case<'a>(old: &Function<'_>, new: &Function<'_>) -> Option<Candidate<'a>> {
    let partition_cases = |function: &Function<'_>| -> (Vec<Case>, Vec<Case>) {
        list_rows(function).into_iter().chain(list_subtests(function)).partition(|case| case.skip_line.is_none())
    };
    let ((old_enabled, old_skipped), (new_enabled, new_skipped)) = (partition_cases(old), partition_cases(new));
    // Several cases may have the same key, so their counts are compared.
    let lost_keys: HashSet<u64> =
        subtract_multiset(old_enabled, new_enabled, |case| case.key).iter().map(|case| case.key).collect();
    let newly_skipped = subtract_multiset(new_skipped, old_skipped, |case| case.key);
    let case = newly_skipped.iter().find(|case| lost_keys.contains(&case.key))?;
    Some(build_candidate(new, case.skip_line?, "now skips a test case"))
}

/// A table row or a subtest.
struct Case {
    /// The hash of the literals of a row before its marker, or of the name of a subtest.
    key: u64,
    skip_line: Option<u32>,
}

fn list_rows(function: &Function<'_>) -> Vec<Case> {
    let tokens = &function.outline.tokens;
    let parse_row = |row: Range<usize>| {
        let marks = row.clone().find(|index| tokens.text(*index) == "marks");
        let marker = marks.and_then(|start| tokens.find_text(start..row.end, "skip skipif xfail"));
        let literals = tokens.iter_terms(row.start..marks.unwrap_or(row.end)).filter(|token| token.is_literal());
        let bytes: Vec<u8> = literals.flat_map(|token| token.hash.to_le_bytes()).collect();
        Case { key: xxh3_64(&bytes), skip_line: marker.map(|token| token.line) }
    };
    function.outline.find_table_rows(function.definition).into_iter().map(parse_row).collect()
}

/// Lists the JavaScript tests that are defined in the body of a test, which the outline omits.
fn list_subtests(function: &Function<'_>) -> Vec<Case> {
    let outline = function.outline;
    if outline.language.syntax != Syntax::JavaScript || !function.is_test() {
        return Vec::new();
    }
    let subtests = function.definition.body.clone().filter_map(|index| outline.parse_test_call(index));
    subtests
        .map(|subtest| {
            let skip = subtest.header.clone().find_map(|index| outline.parse_attribute(index));
            Case { key: xxh3_64(subtest.name.as_bytes()), skip_line: skip.map(|skip| skip.line) }
        })
        .collect()
}

/// Finds a `should_panic` attribute that lost its expected message.
pub(super) fn find_loosened_panic<'a>(old: &Function<'_>, new: &Function<'_>) -> Option<Candidate<'a>> {
    let has_message = |function: &Function<'_>| {
        let tokens = &function.outline.tokens;
        let index = function.definition.header.clone().find(|index| tokens.text(*index) == "should_panic")?;
        Some(tokens.text(index + 1) != "]")
    };
    (has_message(old)? && !has_message(new)?)
        .then(|| build_candidate(new, new.definition.line, "now accepts a panic with any message"))
}

/// Finds a new call of Go's `recover` whose result is not checked.
pub(super) fn find_discarded_panic<'a>(old: &Function<'_>, new: &Function<'_>) -> Option<Candidate<'a>> {
    let find_call = |function: &Function<'_>| {
        function.definition.body.clone().find(|index| function.outline.tokens.text(*index) == "recover")
    };
    let (outline, tokens) = (new.outline, &new.outline.tokens);
    let call = find_call(new).filter(|_| new.is_test() && outline.language.syntax == Syntax::Go)?;
    let handler = tokens.get_contents(tokens.parent(call).filter(|open| tokens.text(*open) == "{")?);
    let is_stored = handler.clone().any(|index| tokens.text(index) == "=" && tokens.text_before(index, 1) != "_");
    (find_call(old).is_none() && !is_stored && outline.find_assertions(handler, &HashSet::new()).is_empty())
        .then(|| build_candidate(new, tokens.line(call), "now recovers from a panic and ignores it"))
}

/// Finds a Go `TestMain` that now always exits with status 0.
pub(super) fn find_forced_success<'a>(before: &Suite<'_>, after: &Suite<'_>) -> Option<Candidate<'a>> {
    let find_exit = |function: &Function<'_>| {
        let tokens = &function.outline.tokens;
        let is_exit = |index: &usize| tokens.text(*index) == "Exit" && tokens.text(index + 2) == "0";
        let body = (function.definition.name == "TestMain").then(|| function.definition.body.clone())?;
        tokens.iter_top_level(body).find(is_exit).map(|index| tokens.line(index))
    };
    let (function, line) = after.functions.iter().find_map(|function| Some((function, find_exit(function)?)))?;
    let is_new = before.functions.iter().all(|function| find_exit(function).is_none());
    is_new.then(|| build_candidate(function, line, "now exits with status 0 when a test fails"))
}
