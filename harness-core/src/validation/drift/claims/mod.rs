//! Compares what documents say with the facts.

mod document;
mod lists;
mod mismatch;
pub(super) mod number;
mod scalars;
mod segments;
mod view;

use std::collections::BTreeSet;
use std::ops::Range;

use self::document::{ClaimPattern, ClaimResults, Document};
pub use self::mismatch::{ClaimMismatch, ClaimOutcome, Difference};
use self::scalars::ExpectedScalar;
use super::facts::{self, FactItems, Facts};
use super::files::ProjectFiles;
use crate::config;
use crate::config::drift::{Claim, Drift, FactProperty};
use crate::error::{Error, ErrorKind, Result};
use crate::report::{CheckResult, Finding, Status};
use crate::util::glob::Glob;
use crate::util::{glob, path, text};

/// Returns one result for each configured claim. With `fix`, one more result lists the corrections.
pub(crate) fn check_claims(files: &ProjectFiles<'_>, config: &Drift, facts: &Facts, fix: bool) -> Vec<CheckResult> {
    let checker = ClaimChecker::new(files, config, facts);
    // Apply all corrections first, so that two claims that disagree about one number cannot both pass.
    let notes: Vec<_> =
        config.claims.iter().filter(|_| fix).flat_map(|claim| checker.apply_corrections(claim)).collect();
    let result = |(index, claim): (usize, &Claim)| {
        let name = format!("drift.claim.{}", claim.equals);
        let with_location =
            |error| facts::with_config_location(files, error, &["drift".into(), "claims".into(), index.into()]);
        match checker.check_claim(claim) {
            Err(error) => CheckResult::from_error(name, with_location(error)),
            Ok(ClaimOutcome { statement_count: 0, .. }) => {
                let error = Error::config(format!("no document states `{}`, so nothing is checked", claim.equals));
                let finding =
                    with_location(error.with_help("update the claim to match the prose, or remove it")).into();
                // An unstated count is harmless, but a missing list of names is a failure.
                let is_list = claim
                    .parse_target()
                    .is_ok_and(|target| matches!(target.property, FactProperty::Names | FactProperty::Sets));
                CheckResult::new(name, if is_list { Status::Fail } else { Status::Warn }, vec![finding])
            }
            Ok(ClaimOutcome { statement_count, mismatches }) => {
                CheckResult::fail_on_findings(name, mismatches.into_iter().map(Finding::from).collect())
                    .with_detail(text::format_count(statement_count, "claim"))
            }
        }
    };
    let fixed = (!notes.is_empty()).then(|| CheckResult::new("drift.fix", Status::Warn, notes));
    config.claims.iter().enumerate().map(result).chain(fixed).collect()
}

/// The value or names that a claim must state.
enum ExpectedValue<'a> {
    Scalar(ExpectedScalar<'a>),
    List { names: BTreeSet<&'a str>, sets: Option<&'a FactItems> },
}

pub(super) struct ClaimChecker<'a> {
    files: &'a ProjectFiles<'a>,
    facts: &'a Facts,
    history: &'a [Glob],
    /// The config, the log and the snapshot.
    internal_files: Vec<String>,
}

impl<'a> ClaimChecker<'a> {
    pub(super) fn new(files: &'a ProjectFiles<'a>, config: &'a Drift, facts: &'a Facts) -> Self {
        let project = files.project;
        let config_name = config::location::get_config_name(project);
        let internal_files =
            [config_name.as_str(), super::log::get_path(config)].into_iter().chain(config.snapshot.as_deref());
        let internal_files = internal_files.map(|file| project.relative_path(&project.path(file)).to_owned()).collect();
        Self { files, facts, history: &config.history, internal_files }
    }

    pub(super) fn check_claim(&self, claim: &Claim) -> Result<ClaimOutcome> {
        let mut combined = ClaimOutcome::default();
        self.for_each_document(claim, |_, results| {
            combined.statement_count += results.claim_count;
            combined.mismatches.extend(results.mismatches);
        })?;
        Ok(combined)
    }

    /// Applies the claim's corrections, and returns a finding for each correction or error.
    fn apply_corrections(&self, claim: &Claim) -> Vec<Finding> {
        let mut notes = Vec::new();
        let correct = |document: &Document<'_>, ClaimResults { corrections, .. }| {
            let note = |(range, new): &(Range<usize>, String)| {
                let message =
                    format!("corrected \"{}\" to \"{new}\"", text::collapse_whitespace(document.text_in(range)));
                Finding::with_location(document.file, document.line_number(range.start), message)
            };
            if !corrections.is_empty() {
                match self.rewrite_file(document.file, &corrections) {
                    Ok(()) => notes.extend(corrections.iter().map(note)),
                    Err(error) => notes.push(error.into()),
                }
            }
        };
        // Ignore the error: `check_claim` runs afterwards and reports the same one.
        self.for_each_document(claim, correct).ok();
        notes
    }

    /// Changes no byte outside the corrections.
    fn rewrite_file(&self, file: &str, corrections: &[(Range<usize>, String)]) -> Result<()> {
        let project = self.files.project;
        let rewrite_error = |cause: &str| {
            Error::config(format!("not corrected, since {cause}")).in_file(file).with_help("edit it by hand")
        };
        let text = project.read_for_edit(file)?.unwrap_or_default();
        project.contains_path(file).then_some(()).ok_or_else(|| rewrite_error("it is outside the project"))?;
        let (mut corrected, mut end) = (String::with_capacity(text.len()), 0);
        for (range, replacement) in corrections {
            corrected.extend([text.get(end..range.start).unwrap_or(""), replacement]);
            end = range.end;
        }
        corrected.push_str(text.get(end..).unwrap_or(""));
        project.write_edited(file, &corrected)
    }

    fn for_each_document(&self, claim: &Claim, mut visit: impl FnMut(&Document<'_>, ClaimResults)) -> Result<()> {
        let expected = self.resolve_expected_value(claim)?;
        let search = claim.pattern.as_deref().map(ClaimPattern::new).transpose()?;
        let mut files = self.files.select_files(&claim.files, &claim.exclude)?;
        files.retain(|file| !self.is_exempt(file));
        if files.is_empty() {
            return Err(Error::new(ErrorKind::NotFound, "every file of this claim is excluded, or is history"));
        }
        for file in &files {
            let text = self.files.project.read_text(file)?;
            let text = text::replace_bare_cr(&text);
            let document = Document::new(file, &text, claim);
            let results = match (&expected, &search) {
                (ExpectedValue::Scalar(scalar), Some(search)) => scalars::check_scalars(&document, search, scalar),
                (ExpectedValue::Scalar(_), None) => Ok(ClaimResults::default()),
                (ExpectedValue::List { names, sets }, search) => {
                    lists::check_lists(&document, search.as_ref(), names, *sets)
                }
            };
            visit(&document, results.map_err(|error| error.in_file(file))?);
        }
        Ok(())
    }

    fn resolve_expected_value(&self, claim: &Claim) -> Result<ExpectedValue<'_>> {
        let target = claim.parse_target()?;
        let comparison_error = |cause: String| Error::config(format!("`{}` cannot be compared: {cause}", claim.equals));
        let fact =
            self.facts.get(target.fact).ok_or_else(|| comparison_error("its fact must be fixed first".into()))?;
        let items = &fact.items;
        let names: BTreeSet<&str> = match target.item {
            None => items.keys().map(String::as_str).collect(),
            Some(item) => {
                let set = items.get(item).ok_or_else(|| comparison_error(format!("the fact has no item `{item}`")))?;
                set.iter().map(String::as_str).collect()
            }
        };
        Ok(match (target.property, names.first()) {
            (FactProperty::Count, _) => ExpectedValue::Scalar(ExpectedScalar::Count(names.len() as u64)),
            (FactProperty::Value, Some(value)) if names.len() == 1 => {
                ExpectedValue::Scalar(ExpectedScalar::Value(value))
            }
            (FactProperty::Value, _) => {
                let values = text::format_list(&Vec::from_iter(names), 5);
                return Err(
                    comparison_error(format!("the fact has several values, {values}")).with_help("narrow it to one")
                );
            }
            (FactProperty::Names, _) => ExpectedValue::List { names, sets: None },
            (FactProperty::Sets, _) => ExpectedValue::List { names, sets: Some(items) },
        })
    }

    /// Whether `file` is a historical document, or the config, the log or the snapshot.
    pub(super) fn is_exempt(&self, file: &str) -> bool {
        let stem = path::file_name(file).split('.').next().unwrap_or("");
        let is_changelog = |name: &str| text::truncate_chars(name, 9).eq_ignore_ascii_case("changelog");
        self.internal_files.iter().any(|internal_file| internal_file == file)
            || file.split('/').any(is_changelog)
            || matches!(stem, "CHANGES" | "HISTORY" | "NEWS")
            || glob::any_matches(self.history, file)
    }
}
