//! A document that is checked for one claim: its search scopes and exempt lines.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::Range;

use super::mismatch::{ClaimMismatch, Difference};
use crate::config::drift::Claim;
use crate::error::Result;
use crate::formats::markdown;
use crate::formats::markdown::LineIndex;
use crate::validation::drift::pattern;
use crate::validation::drift::pattern::Pattern;

/// A claim's pattern, with a lowercase literal that every matching paragraph contains.
pub(crate) struct ClaimPattern {
    pub pattern: Pattern,
    /// Whether the pattern has a literal `\n`, which asks for a match across lines.
    pub has_newline: bool,
    /// Whether a group captures variable text. Otherwise the claim is the number in the whole match.
    pub has_variable_group: bool,
    /// The literal parts of the pattern. A number among them is not the claim.
    pub literals: String,
    needle: String,
}

impl ClaimPattern {
    pub(crate) fn new(pattern: &str) -> Result<Self> {
        let literals = pattern::extract_literals(pattern);
        Ok(Self {
            pattern: Pattern::case_insensitive(pattern)?,
            has_newline: literals.contains('\n'),
            has_variable_group: pattern::has_variable_group(pattern),
            literals,
            needle: pattern::extract_needle(pattern),
        })
    }
}

/// The results of comparing documents with a fact.
#[derive(Default)]
pub(crate) struct ClaimResults {
    /// The number of claims found, correct or not.
    pub claim_count: usize,
    pub mismatches: Vec<ClaimMismatch>,
    /// Replacements, sorted and non-overlapping.
    pub corrections: Vec<(Range<usize>, String)>,
}

pub(crate) struct Document<'a> {
    pub file: &'a str,
    pub text: &'a str,
    pub claim: &'a Claim,
    lines: OnceCell<LineIndex>,
    exempt_lines: OnceCell<BTreeSet<u32>>,
}

impl<'a> Document<'a> {
    pub(crate) fn new(file: &'a str, text: &'a str, claim: &'a Claim) -> Self {
        Self { file, text, claim, lines: OnceCell::new(), exempt_lines: OnceCell::new() }
    }

    pub(crate) fn text_in(&self, range: &Range<usize>) -> &'a str {
        self.text.get(range.clone()).unwrap_or("")
    }

    pub(crate) fn line_number(&self, offset: usize) -> u32 {
        self.lines.get_or_init(|| LineIndex::new(self.text)).line_number(offset)
    }

    pub(crate) fn build_mismatch(&self, line: u32, difference: Difference) -> ClaimMismatch {
        let target = self.claim.parse_target().ok();
        ClaimMismatch {
            file: self.file.into(),
            line,
            fact: target.map(|target| target.fact).unwrap_or_default().into(),
            item: target.and_then(|target| target.item).map(String::from),
            equals: self.claim.equals.clone(),
            excerpt: String::new(),
            difference,
        }
    }

    /// Returns the body range of each section named `claim.section`, or the whole text if that is unset.
    pub(crate) fn find_scopes(&self) -> Vec<Range<usize>> {
        let Some(section) = &self.claim.section else { return std::iter::once(0..self.text.len()).collect() };
        let normalize = |title: &str| title.replace(['*', '`'], "").trim_matches(['#', ' ', ':']).to_lowercase();
        let section = normalize(section);
        let named =
            markdown::parse_headings(self.text).into_iter().filter(|heading| normalize(heading.text) == section);
        let mut scopes: Vec<_> = named.map(|heading| heading.body).collect();
        scopes.dedup_by(|inner, outer| inner.start < outer.end);
        scopes
    }

    /// Returns the paragraphs (runs of non-blank lines) in `scope` that contain `search.needle`.
    pub(crate) fn find_paragraphs(&self, scope: &Range<usize>, search: &ClaimPattern) -> Vec<Range<usize>> {
        let lower = self.text_in(scope).to_ascii_lowercase();
        let needle = memchr::memmem::Finder::new(&search.needle);
        let mut paragraphs = Vec::new();
        if needle.find(lower.as_bytes()).is_none() {
            return paragraphs;
        }
        let (mut start, mut end) = (0, 0);
        for line in lower.split_inclusive('\n').chain([""]) {
            if line.trim_start().is_empty() {
                if lower.get(start..end).is_some_and(|text| !text.is_empty() && needle.find(text.as_bytes()).is_some())
                {
                    paragraphs.push(scope.start + start..scope.start + end);
                }
                start = end + line.len();
            }
            end += line.len();
        }
        paragraphs
    }

    /// Whether any line in `first..=last` has a `drift: ignore` marker, follows a line that starts with one, or
    /// contains a string from `claim.except`.
    pub(crate) fn is_exempt(&self, first: u32, last: u32) -> bool {
        let exempt = self.exempt_lines.get_or_init(|| {
            let mut exempt = BTreeSet::new();
            for (number, line) in (1..u32::MAX).zip(self.text.lines()) {
                let marked = line.contains("drift: ignore") || line.contains("drift:ignore");
                if marked || self.claim.except.iter().any(|text| line.contains(text.as_str())) {
                    exempt.insert(number);
                }
                if marked && line.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()) == Some("drift") {
                    exempt.insert(number + 1);
                }
            }
            exempt
        });
        exempt.range(first..).next().is_some_and(|line| *line <= last)
    }
}
